//! Misspellings that Cedar's validator lets pass, each of which would turn a control off in silence:
//! `has` with a name that no tool has, and a comparison with a value that is never there.

use matimo_spec::nearest;
use serde_json::Value;

use crate::shape::Shape;

pub(crate) struct Mistake {
    /// The word to point at.
    pub word: String,
    pub message: String,
    pub help: String,
}

/// What a policy's variables may be.
pub(crate) struct Variables<'a> {
    pub principal: &'a Shape,
    pub resource: &'a Shape,
    /// One for each tool that the policy applies to.
    pub contexts: Vec<&'a Shape>,
}

impl<'a> Variables<'a> {
    /// Looks through a policy, or a part of one, in Cedar's JSON form.
    pub fn find_mistakes(&self, node: &Value, found: &mut Vec<Mistake>) {
        match node {
            Value::Array(items) => items.iter().for_each(|item| self.find_mistakes(item, found)),
            Value::Object(entries) => {
                for (operator, operands) in entries {
                    found.extend(self.mistake(operator, operands));
                    self.find_mistakes(operands, found);
                }
            }
            _ => {}
        }
        // A tool is named in the scope as `{"type", "id"}`, and in a condition the same way, nested.
        if node["type"] == "Tool" {
            found.extend(unknown_value(self.resource.attribute("name").into_iter().collect(), node["id"].as_str()));
        }
    }

    fn mistake(&self, operator: &str, operands: &Value) -> Option<Mistake> {
        let (left, right) = (&operands["left"], &operands["right"]);
        let compared = |variable, literal| unknown_value(self.shapes(variable), literals(literal));
        match operator {
            "has" => unknown_attribute(self.shapes(left), &operands["attr"]),
            "==" | "!=" | "contains" | "containsAll" | "containsAny" => {
                compared(left, right).or_else(|| compared(right, left))
            }
            _ => None,
        }
    }

    /// The shapes of an expression such as `context.input.state`; none for any other kind.
    fn shapes(&self, expression: &Value) -> Vec<&'a Shape> {
        match (expression["Var"].as_str(), expression["."]["attr"].as_str()) {
            (Some("principal"), _) => vec![self.principal],
            (Some("resource"), _) => vec![self.resource],
            (Some("context"), _) => self.contexts.clone(),
            (_, Some(name)) => {
                self.shapes(&expression["."]["left"]).into_iter().filter_map(|shape| shape.attribute(name)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The strings of a string literal or a literal set.
fn literals(expression: &Value) -> impl Iterator<Item = &str> {
    let items = expression["Set"].as_array().map_or(std::slice::from_ref(expression), Vec::as_slice);
    items.iter().filter_map(|item| item["Value"].as_str())
}

fn unknown_attribute(mut shapes: Vec<&Shape>, path: &Value) -> Option<Mistake> {
    for name in path.as_array().map_or(std::slice::from_ref(path), Vec::as_slice).iter().filter_map(Value::as_str) {
        let inner: Vec<_> = shapes.iter().filter_map(|shape| shape.attribute(name)).collect();
        if inner.is_empty() && !shapes.is_empty() {
            let help = match nearest(name, shapes.iter().flat_map(|shape| shape.names())) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "name a declared parameter or field; a policy can't look inside a map or a free-form value"
                    .to_owned(),
            };
            return Some(Mistake {
                word: name.to_owned(),
                message: format!("`{name}` is never there, so this test is always false"),
                help,
            });
        }
        shapes = inner;
    }
    None
}

fn unknown_value<'a>(shapes: Vec<&Shape>, values: impl IntoIterator<Item = &'a str>) -> Option<Mistake> {
    let (mut known, mut is_closed) = (Vec::new(), !shapes.is_empty());
    for shape in shapes {
        match if let Shape::Set(item) = shape { item } else { shape } {
            Shape::Text { known: more, closed } => {
                known.extend(more.iter().map(String::as_str));
                is_closed &= closed;
            }
            _ => is_closed = false,
        }
    }
    values.into_iter().filter(|value| !known.contains(value)).find_map(|value| {
        let help = match nearest(value, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if is_closed => format!("write a value that it can have, such as `{}`", known.first()?),
            None => return None,
        };
        Some(Mistake { word: format!("\"{value}\""), message: format!("no tool has the value `{value}` here"), help })
    })
}
