//! Each dialect's schemas against that API's rules, and against the validator.

mod agreement;
mod forms;
mod random;
mod rules;

use matimo_runtime::{Dialect, Result, Tool, Toolset, Value, json};
use matimo_spec::{Definition, Field, Schema};

/// The tool, with a handler if it needs one to be offered.
fn offered(definition: Definition) -> Tool {
    let tool = Tool::new(definition);
    tool.bind(|arguments: Value, _| async { Result::Ok(arguments) }).unwrap_or(tool)
}

fn set_of(tools: impl IntoIterator<Item = Tool>) -> Toolset {
    let mut set = Toolset::new().offer_deprecated().offer_drafts();
    tools.into_iter().for_each(|tool| set.register(tool).unwrap());
    set
}

fn check(tools: &[Tool], random: &mut fastrand::Rng) {
    tools.chunks(128).for_each(|tools| rules::check(&set_of(tools.iter().cloned())));
    let allowed: usize = tools.iter().map(|tool| agreement::check(tool, random)).sum();
    assert!(allowed > tools.len() * 20, "only {allowed} of the generated arguments were allowed");
}

#[test]
fn random_tools_obey_every_api_and_agree_with_the_validator() {
    let mut random = fastrand::Rng::with_seed(7);
    let tools: Vec<_> = (0..250).map(|number| offered(random::definition(&mut random, number))).collect();
    check(&tools, &mut random);
}

#[test]
#[ignore = "needs a folder of definitions in MATIMO_TEST_TOOLS"]
fn a_folders_tools_obey_every_api_and_agree_with_the_validator() {
    let loaded = Toolset::load(std::env::var("MATIMO_TEST_TOOLS").unwrap()).unwrap();
    let tools: Vec<_> = loaded.list().map(|tool| offered(tool.definition().clone())).collect();
    check(&tools, &mut fastrand::Rng::with_seed(7));
}

#[test]
fn a_huge_cycle_of_types_gives_schemas_of_bounded_size() {
    let count = 600;
    let link =
        |from: usize, step| (format!("p{step}"), json!({"$ref": format!("#/$defs/T{}", (from * 7 + step) % count)}));
    let object = |n| (format!("T{n}"), json!({"properties": Value::from_iter((1..9).map(|step| link(n, step)))}));
    let (schema, types) =
        Schema::from_json_schema(&json!({"$ref": "#/$defs/T0", "$defs": Value::from_iter((0..count).map(object))}));
    let parameters = vec![Field { name: "p".into(), schema: schema.clone(), ..Field::default() }];
    let mut definition = Definition::default();
    definition.name = "t".into();
    definition.parameters = parameters;
    definition.output = Some(schema);
    definition.types = types;
    let tool = offered(definition);
    for &dialect in Dialect::ALL {
        assert!(tool.schema(dialect).to_string().len() < 300_000, "{dialect}");
        assert!(tool.strict_schema(dialect).is_err(), "{dialect}");
    }
    assert_eq!(tool.input_schema()["$defs"].as_object().unwrap().len(), count);
}
