//! A function's arguments: their schemas, and their values in a call.

use matimo_spec::validate::Problem;
use matimo_spec::{Field, Schema, Types};
use schemars::JsonSchema;
use schemars::generate::Contract;
use serde::Serialize;
use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde_json::Value;

use super::schema;
use crate::context::Context;
use crate::error::{Error, Result};

/// A type that a tool function may take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be read from a tool's JSON arguments",
    label = "this type needs `serde::Deserialize` and `schemars::JsonSchema`",
    note = "derive both; or, for a client or a key, take a `matimo::Context` and use its `state` or `credential`",
    note = "if the signature can't change, describe it as a bound tool: see `matimo::bound`"
)]
pub trait Argument: Sized {
    /// The schema, and whether a caller must give the argument. `None` if callers never do.
    fn describe() -> Option<((Schema, Types), bool)>;

    /// Takes the argument `name` out of a call's valid arguments.
    fn take(name: &str, arguments: &mut Value, context: &Context) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Argument for T {
    fn describe() -> Option<((Schema, Types), bool)> {
        Some((schema::of::<T>(Contract::Deserialize), T::deserialize(Absent).is_err()))
    }

    fn take(name: &str, arguments: &mut Value, context: &Context) -> Result<Self> {
        let given = arguments.get_mut(name).map(Value::take).unwrap_or_default();
        serde_json::from_value(given).map_err(|error| unreadable(name, &error, context))
    }
}

#[diagnostic::do_not_recommend]
impl Argument for Context {
    fn describe() -> Option<((Schema, Types), bool)> {
        None
    }

    fn take(_: &str, _: &mut Value, context: &Context) -> Result<Self> {
        Ok(context.clone())
    }
}

/// A type may be stricter than its schema, as an IP address is.
fn unreadable(name: &str, error: &serde_json::Error, context: &Context) -> Error {
    let problem = Problem { path: name.to_owned(), message: format!("is not valid: {error}") };
    Error::validation(context.tool().name(), &[problem])
}

/// An argument that was left out. Only an `Option`, under any alias, can be read from it.
struct Absent;

impl<'de> Deserializer<'de> for Absent {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("absent"))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// What the author wrote about an argument.
pub struct Parameter {
    /// Its name in JSON.
    pub name: &'static str,
    /// Its doc comment, which wins over its type's.
    pub description: &'static str,
    /// Its value when it is left out.
    pub default: Option<Value>,
    /// The minimum value, length or number of items, as JSON.
    pub min: Option<&'static str>,
    /// The maximum, likewise.
    pub max: Option<&'static str>,
}

impl Parameter {
    /// The field for an argument that [`Argument::describe`] described.
    pub fn field(self, described: Option<((Schema, Types), bool)>) -> Option<(Field, Types)> {
        let ((mut schema, types), required) = described?;
        let number = |bound: Option<&str>| bound?.parse().ok();
        if !self.description.is_empty() {
            schema.description = self.description.to_owned();
        }
        // The validator already reads `null` for an optional argument as absent.
        schema.nullable &= required;
        schema.default = self.default;
        schema.min = number(self.min).or(schema.min);
        schema.max = number(self.max).or(schema.max);
        let required = required && schema.default.is_none();
        Some((Field { name: self.name.to_owned(), required, schema, ..Field::default() }, types))
    }
}

/// An argument's default as JSON.
pub fn default<T: Serialize>(value: T) -> Option<Value> {
    // Through text, in which an `f32` keeps the digits that its author wrote.
    serde_json::from_str(&serde_json::to_string(&value).ok()?).ok().flatten()
}
