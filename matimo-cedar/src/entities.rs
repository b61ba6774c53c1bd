//! The principal, the action, the resource and the context: their shapes, and their values.

use std::collections::HashSet;
use std::sync::LazyLock;

use cedar_policy::{Entity, EntityId, EntityTypeName, EntityUid, RestrictedExpression};
use matimo_spec::{Definition, Execution, Method, RISK_LEVELS};
use serde_json::{Value, json};

use crate::shape::Shape;

/// Cedar's decimal is a 64-bit count of ten-thousandths.
const DECIMAL_PLACES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum EntityType {
    Action,
    User,
    Tool,
    Opaque,
}

impl EntityType {
    pub fn uid(self, id: &str) -> EntityUid {
        static NAMES: LazyLock<[EntityTypeName; 4]> =
            LazyLock::new(|| ["Action", "User", "Tool", "Opaque"].map(|name| name.parse().expect("an identifier")));
        EntityUid::from_type_name_and_id(NAMES[self as usize].clone(), EntityId::new(id))
    }
}

pub(crate) fn user_shape() -> Shape {
    Shape::record([("id", Shape::TEXT), ("roles", Shape::Set(Shape::TEXT.into()))])
}

/// The attributes of a `Tool`, with the names and tags that these tools have.
pub(crate) fn tool_shape(tools: &[&Definition]) -> Shape {
    let tags: HashSet<_> = tools.iter().flat_map(|tool| &tool.tags).map(String::as_str).collect();
    let risks = tools.iter().filter_map(|tool| tool.risk.as_deref()).chain(RISK_LEVELS);
    Shape::record([
        ("name", Shape::text(tools.iter().map(|tool| tool.name.as_str()), true)),
        ("kind", Shape::text(["http", "command", "function", "mcp"], true)),
        ("method", Shape::text(Method::ALL.map(Method::as_str).into_iter().chain([""]), true)),
        ("read_only", Shape::Boolean),
        ("idempotent", Shape::Boolean),
        ("requires_approval", Shape::Boolean),
        ("risk", Shape::text(risks, false)),
        ("status", Shape::text(["active", "draft", "deprecated"], true)),
        ("tags", Shape::Set(Shape::text(tags, false).into())),
    ])
}

pub(crate) fn context_shape(input: Shape) -> Shape {
    let caller = Shape::text(["code", "model"], true);
    Shape::record([("approved", Shape::Boolean), ("caller", caller), ("environment", Shape::TEXT), ("input", input)])
}

pub(crate) fn user<'a>(id: &str, roles: impl Iterator<Item = &'a str>) -> Entity {
    let text = |text: &str| RestrictedExpression::new_string(text.to_owned());
    entity(
        EntityType::User.uid(id),
        [("id".to_owned(), text(id)), ("roles".to_owned(), RestrictedExpression::new_set(roles.map(text)))],
    )
}

pub(crate) fn tool(tool: &Definition) -> Entity {
    let (kind, method) = match &tool.execution {
        Execution::Http(http) => ("http", http.method.as_str()),
        Execution::Command(_) => ("command", ""),
        Execution::Mcp(_) => ("mcp", ""),
        _ => ("function", ""),
    };
    let status = if tool.deprecated.is_some() {
        "deprecated"
    } else if tool.draft {
        "draft"
    } else {
        "active"
    };
    let facts = json!({
        "name": tool.name,
        "kind": kind,
        "method": method,
        "read_only": tool.read_only,
        "idempotent": tool.idempotent,
        "requires_approval": tool.requires_approval,
        "risk": tool.risk.as_deref().unwrap_or(tool.risk_level()),
        "status": status,
        "tags": tool.tags,
    });
    entity(EntityType::Tool.uid(&tool.name), attributes(&tool_shape(&[]), |name| facts.get(name)))
}

fn entity(uid: EntityUid, attributes: impl IntoIterator<Item = (String, RestrictedExpression)>) -> Entity {
    Entity::new(uid, attributes.into_iter().collect(), HashSet::new()).expect("literals evaluate")
}

/// The attributes of a record that have a value. `null` counts as none.
fn attributes<'a>(shape: &Shape, get: impl Fn(&str) -> Option<&'a Value>) -> Vec<(String, RestrictedExpression)> {
    let Shape::Record(declared) = shape else { return Vec::new() };
    let given = declared.iter().filter_map(|(name, attribute)| {
        Some((name.clone(), value(&attribute.shape, get(name).filter(|value| !value.is_null())?)))
    });
    given.collect()
}

pub(crate) fn record<'a>(shape: &Shape, get: impl Fn(&str) -> Option<&'a Value>) -> RestrictedExpression {
    RestrictedExpression::new_record(attributes(shape, get)).expect("a map's keys are distinct")
}

/// What Cedar can't hold exactly is never rounded. It becomes a value that equals nothing a policy
/// can write, and that fails any comparison, which denies the call.
fn value(shape: &Shape, json: &Value) -> RestrictedExpression {
    let exact = match (shape, json) {
        (Shape::Boolean, Value::Bool(flag)) => Some(RestrictedExpression::new_bool(*flag)),
        (Shape::Long, Value::Number(number)) => number.as_i64().map(RestrictedExpression::new_long),
        (Shape::Decimal, Value::Number(number)) => decimal(number).map(RestrictedExpression::new_decimal),
        (Shape::Text { .. }, Value::String(text)) => Some(RestrictedExpression::new_string(text.clone())),
        (Shape::Set(item), Value::Array(items)) => {
            Some(RestrictedExpression::new_set(items.iter().map(|json| value(item, json))))
        }
        (Shape::Record(_), Value::Object(entries)) => Some(record(shape, |name| entries.get(name))),
        _ => None,
    };
    exact.unwrap_or_else(|| RestrictedExpression::new_entity_uid(EntityType::Opaque.uid("")))
}

fn decimal(number: &serde_json::Number) -> Option<String> {
    // Rust writes a float in full, with the digits that a request would carry.
    let text = if number.is_f64() { number.as_f64()?.to_string() } else { number.to_string() };
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, "0"));
    let fits =
        fraction.len() <= DECIMAL_PLACES && format!("{whole}{fraction:0<DECIMAL_PLACES$}").parse::<i64>().is_ok();
    fits.then(|| format!("{whole}.{fraction}"))
}
