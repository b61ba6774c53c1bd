//! The JSON Schema of a generated type, so that it can be used in a function's signature.

use matimo_spec::{Definition, Field, Kind, Schema, TypeId, Types};
use schemars::SchemaGenerator;
use serde_json::Value;

use crate::embedded::{Embedded, TypeTable};
use crate::tool::Tool;

/// Where a generated type is declared.
pub enum Origin {
    /// In a tool's parameters.
    Params(&'static Embedded),
    /// In a tool's output.
    Output(&'static Embedded),
    /// In the named type with this id.
    Named(TypeTable, u32),
}

impl Origin {
    fn root(self) -> (Schema, Types) {
        match self {
            Self::Named(table, id) => (Kind::Ref(TypeId(id)).into(), Types::lazy(table)),
            Self::Params(embedded) | Self::Output(embedded) => {
                let tool = embedded.tool();
                let root = match self {
                    Self::Params(_) => Kind::Object(tool.definition().parameters.clone()).into(),
                    _ => tool.definition().output_schema().unwrap_or_default().into_owned(),
                };
                (root, tool.definition().types.clone())
            }
        }
    }

    /// The schema that these positions among children lead to. The types that it refers to are
    /// defined under `rust_path`, where no other type's can clash with them.
    pub fn json_schema(self, steps: &[usize], rust_path: &str, generator: &mut SchemaGenerator) -> schemars::Schema {
        let (root, types) = self.root();
        let schema = steps.iter().try_fold(&root, |schema, step| types.resolve(schema).children().nth(*step));
        // Whether it may be `null` or left out is up to the Rust type around it.
        let schema = Schema { nullable: false, default: None, ..schema.cloned().unwrap_or_default() };
        let field = Field { name: "value".to_owned(), required: true, schema, ..Field::default() };
        let mut document = if generator.contract().is_serialize() {
            let output = Some(Kind::Object(vec![field]).into());
            let mut definition = Definition::default();
            definition.output = output;
            definition.types = types;
            Tool::new(definition).output_schema().unwrap_or_default()
        } else {
            let mut definition = Definition::default();
            definition.parameters = vec![field];
            definition.types = types;
            Tool::new(definition).input_schema()
        };
        let scope = rust_path.replace("r#", "").replace("::", ".");
        move_references(
            &mut document,
            &format!("#{}/{scope}", generator.settings().definitions_path.trim_matches('#').trim_end_matches('/')),
        );
        if let Some(definitions) = document.get_mut("$defs").map(Value::take) {
            generator.definitions_mut().insert(scope, Value::from_iter([("$defs", definitions)]));
        }
        document["properties"]["value"].take().try_into().unwrap_or_default()
    }
}

fn move_references(node: &mut Value, scope: &str) {
    if let Some(Value::String(reference)) = node.get_mut("$ref") {
        *reference = reference.replacen('#', scope, 1);
    }
    match node {
        Value::Array(items) => items.iter_mut().for_each(|item| move_references(item, scope)),
        Value::Object(entries) => entries.values_mut().for_each(|entry| move_references(entry, scope)),
        _ => {}
    }
}
