//! What a schema allows, the validator accepts; and what MCP promises of a result, it keeps.

use fastrand::Rng;
use matimo_runtime::{Dialect, Result, Tool, Value};
use matimo_spec::{Definition, Field, Kind, Schema, Types, validate};

use crate::{random, rules};

const TRIES: usize = 30;

/// Removes from a schema what a form has no keyword for.
type Relax = fn(&mut Schema);

fn relax_ordinary(schema: &mut Schema) {
    if schema.kind == Kind::Binary {
        schema.kind = Kind::String;
    }
    schema.pattern.take_if(|pattern| ["(?i", r"\A"].iter().any(|syntax| pattern.as_str().contains(syntax)));
}

fn relax_openai(schema: &mut Schema) {
    relax_ordinary(schema);
    if matches!(schema.kind, Kind::String | Kind::Union(_)) {
        (schema.min, schema.max) = (None, None);
    }
}

fn relax_anthropic(schema: &mut Schema) {
    relax_ordinary(schema);
    schema.pattern.take_if(|pattern| pattern.as_str().contains('{'));
    let is_array = matches!(schema.kind, Kind::Array(_));
    schema.min.take_if(|min| !is_array || min.as_u64() > Some(1));
    schema.max = None;
}

fn relax_all(schema: &mut Schema, relax: Relax) {
    relax(schema);
    schema.children_mut().for_each(|child| relax_all(child, relax));
}

/// Returns how many of the arguments that it made up were allowed.
pub fn check(tool: &Tool, random: &mut Rng) -> usize {
    check_results(tool, random);
    let strict = |dialect| tool.strict_schema(dialect).ok().map(|it| rules::parts(dialect, &it).input.clone());
    let forms: [(_, Relax); 4] = [
        (Some(tool.input_schema()), relax_ordinary),
        (Some(tool.input_schema_for_model()), relax_ordinary),
        (strict(Dialect::OpenAiChat), relax_openai),
        (strict(Dialect::Anthropic), relax_anthropic),
    ];
    let mut allowed = 0;
    for (schema, relax) in forms.into_iter().filter_map(|(schema, relax)| Some((schema?, relax))) {
        // Where a type is left out, the schema allows more than the validator.
        if ["like the one that holds it", "not spelled out", "must be one of"]
            .iter()
            .any(|note| schema.to_string().contains(note))
        {
            continue;
        }
        let mut definition = tool.definition().clone();
        definition.parameters.iter_mut().for_each(|Field { schema, .. }| relax_all(schema, relax));
        let mut types: Vec<_> = definition.types.iter().map(|(_, named)| named.clone()).collect();
        types.iter_mut().for_each(|named| relax_all(&mut named.schema, relax));
        definition.types = Types::new(types);
        let relaxed = Tool::new(definition);
        let judge = jsonschema::draft202012::new(&schema).unwrap();
        for arguments in (0..TRIES).map(|_| random::value(random, &schema)).filter(|it| judge.is_valid(it)) {
            let real = relaxed.arguments_from_model(arguments.clone());
            if let Err(problems) =
                validate::arguments(&relaxed.definition().types, &relaxed.definition().parameters, real)
            {
                panic!("{}: {problems:?}\narguments: {arguments}\nschema: {schema}", tool.name());
            }
            allowed += 1;
        }
    }
    allowed
}

fn check_results(tool: &Tool, random: &mut Rng) {
    // The same output from a function, since the tool's own service must not be called.
    let mut definition = Definition::default();
    definition.output = tool.definition().output_schema().map(|schema| schema.into_owned());
    definition.types = tool.definition().types.clone();
    let Some(declared) = tool.output_schema() else { return };
    let promised = tool.schema(Dialect::Mcp)["outputSchema"].take();
    let judge = jsonschema::draft202012::new(&promised).unwrap();
    for reply in (0..TRIES).map(|_| random::value(random, &declared)) {
        let sent = reply.clone();
        let echo = Tool::new(definition.clone()).bind(move |_: Value, _| std::future::ready(Result::Ok(sent.clone())));
        let shown = echo.unwrap().execute(Value::Null).blocking().unwrap().structured_for_model().unwrap();
        let structured: Value = serde_json::from_str(&shown.data).unwrap();
        assert!(judge.is_valid(&structured), "{}: {structured} breaks {promised}", tool.name());
        assert_eq!(leaves(&structured), leaves(&reply), "{structured} lost part of {reply}");
    }
}

fn leaves(value: &Value) -> usize {
    match value {
        Value::Null => 0,
        Value::Array(items) => items.iter().map(leaves).sum(),
        Value::Object(entries) => entries.values().map(leaves).sum(),
        _ => 1,
    }
}
