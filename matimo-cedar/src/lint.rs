//! Misspellings that Cedar's validator lets pass, each of which would turn a control off in silence:
//! `has` with a name that no tool has, and a comparison with a value that is never there.

use std::collections::HashSet;

use glob::Pattern;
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
            "like" => unmatched_pattern(self.shapes(left), &operands["pattern"]),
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

/// What is wrong with a policy's annotations or scope, given the `tools` that its action names.
pub(crate) fn scope_mistake(policy: &Value, tools: Option<&HashSet<String>>) -> Option<Mistake> {
    let mut annotations = policy["annotations"].as_object().into_iter().flatten();
    if let Some((name, _)) = annotations.find(|(name, _)| *name != "reason" && nearest(name, ["reason"]).is_some()) {
        let (message, help) = (format!("`@{name}` has no effect"), "did you mean `@reason`?".to_owned());
        return Some(Mistake { word: format!("@{name}"), message, help });
    }
    let resource =
        policy["resource"]["entity"]["id"].as_str().filter(|id| tools.is_some_and(|it| !it.contains(*id)))?;
    Some(Mistake {
        word: format!("Tool::\"{resource}\""),
        message: "the resource is another tool than the action, so this policy never applies".to_owned(),
        help: "write a plain `resource`; the action already names the tool".to_owned(),
    })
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

/// The usual values of these texts or sets of texts, and whether there can be no others.
fn known_values(shapes: Vec<&Shape>) -> (Vec<&str>, bool) {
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
    (known, is_closed)
}

fn unmatched_pattern(shapes: Vec<&Shape>, pattern: &Value) -> Option<Mistake> {
    let (known, is_closed) = known_values(shapes);
    let mut elements: Vec<_> = pattern.as_array()?.iter().map(|element| element["Literal"].as_str()).collect();
    elements.dedup_by(|next, previous| next.is_none() && previous.is_none());
    let glob: String = elements.iter().map(|literal| literal.map_or("*".to_owned(), Pattern::escape)).collect();
    let glob = Pattern::new(&glob).ok()?;
    let written: String = elements.iter().map(|literal| literal.unwrap_or("*")).collect();
    let example = nearest(&written, known.iter().copied()).or(known.first().copied())?;
    (is_closed && !known.iter().any(|value| glob.matches(value))).then(|| Mistake {
        word: format!("\"{written}\""),
        message: format!("`{written}` matches no value that this can have"),
        help: format!("write a pattern for a value such as `{example}`"),
    })
}

fn unknown_value<'a>(shapes: Vec<&Shape>, values: impl IntoIterator<Item = &'a str>) -> Option<Mistake> {
    let ((known, is_closed), values) = (known_values(shapes), Vec::from_iter(values));
    // Everywhere else, tags that differ in case are one tag.
    let mut others = known.iter().filter(|other| !is_closed && !values.contains(other));
    let twin = |other: &&str| {
        Some((values.iter().find(|it| known.contains(it) && it.eq_ignore_ascii_case(other))?, other.to_string()))
    };
    if let Some((value, other)) = others.find_map(twin) {
        return Some(Mistake {
            word: format!("\"{value}\""),
            message: format!("some tools spell this `{other}`, and would not match"),
            help: "spell it alike in all definitions, or list both spellings with `containsAny`".to_owned(),
        });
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
