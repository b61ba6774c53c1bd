//! The Cedar schema of a set of tools.

use cedar_policy::SchemaFragment;
use matimo_spec::Definition;
use serde_json::{Map, Value, json};

use crate::entities::{context_shape, tool_shape, user_shape};
use crate::shape::Shape;

/// The schema in Cedar's own syntax, for people and for Cedar's tools.
///
/// # Errors
/// Cedar's message, if it can't write one of the names.
pub fn schema_text(tools: &[&Definition]) -> Result<String, String> {
    let contexts: Vec<_> =
        tools.iter().map(|tool| (tool.name.as_str(), context_shape(Shape::of_arguments(tool)))).collect();
    let fragment = SchemaFragment::from_json_value(schema_json(&contexts)).map_err(|error| error.to_string())?;
    fragment.to_cedarschema().map_err(|error| error.to_string())
}

/// One action for each tool's name and context.
pub(crate) fn schema_json(contexts: &[(&str, Shape)]) -> Value {
    let actions = contexts.iter().map(|(name, context)| {
        let applies_to = json!({"principalTypes": ["User"], "resourceTypes": ["Tool"], "context": cedar_type(context)});
        ((*name).to_owned(), json!({"appliesTo": applies_to}))
    });
    let entity_types = json!({"User": {"shape": cedar_type(&user_shape())}, "Tool": {"shape": cedar_type(&tool_shape(&[]))}, "Opaque": {}});
    json!({"": {"entityTypes": entity_types, "actions": actions.collect::<Map<_, _>>()}})
}

fn cedar_type(shape: &Shape) -> Value {
    match shape {
        Shape::Boolean => json!({"type": "Boolean"}),
        Shape::Long => json!({"type": "Long"}),
        Shape::Decimal => json!({"type": "Extension", "name": "decimal"}),
        Shape::Text { .. } => json!({"type": "String"}),
        Shape::Set(item) => json!({"type": "Set", "element": cedar_type(item)}),
        Shape::Opaque => json!({"type": "Entity", "name": "Opaque"}),
        Shape::Record(attributes) => {
            let attributes = attributes.iter().map(|(name, attribute)| {
                let mut described = cedar_type(&attribute.shape);
                described["required"] = attribute.required.into();
                (name.clone(), described)
            });
            json!({"type": "Record", "attributes": attributes.collect::<Map<_, _>>()})
        }
    }
}
