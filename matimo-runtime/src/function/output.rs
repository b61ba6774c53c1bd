//! What a function returns: its schema, and its JSON.

use std::fmt::Display;
use std::marker::PhantomData;

use matimo_spec::{Kind, Schema, Types};
use matimo_types::finite_json;
use schemars::JsonSchema;
use schemars::generate::Contract;
use serde::Serialize;

use super::schema;
use crate::context::Context;
use crate::error::Result;
use crate::handler::foreign_error;

/// A type that a tool function may return, alone or in a `Result`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a tool's output",
    label = "this type needs `serde::Serialize` and `schemars::JsonSchema`",
    note = "derive both, or return a `matimo::Value`",
    note = "if the signature can't change, describe it as a bound tool: see `matimo::bound`"
)]
pub trait Output {
    /// The schema, if it says anything.
    fn describe(description: &str) -> Option<(Schema, Types)>;

    /// The value as JSON text.
    fn encode(&self) -> Result<String>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> Output for T {
    fn describe(description: &str) -> Option<(Schema, Types)> {
        let (mut schema, types) = schema::of::<T>(Contract::Serialize);
        if !description.is_empty() {
            schema.description = description.to_owned();
        }
        (schema.kind != Kind::Any).then_some((schema, types))
    }

    fn encode(&self) -> Result<String> {
        Ok(finite_json::to_string(self)?)
    }
}

/// Tells a `Result` from a plain value by its type, so that aliases work: the inherent functions
/// win where they apply, and [`Plain`]'s serve everywhere else.
pub struct Returns<T>(PhantomData<T>);

impl<T, E> Returns<Result<T, E>> {
    /// Stands for the type of a successful output.
    pub fn success() -> PhantomData<T> {
        PhantomData
    }

    /// The output, or the error as ours.
    pub fn outcome(returned: Result<T, E>, context: &Context) -> Result<T>
    where
        E: Display + 'static,
    {
        returned.map_err(|error| foreign_error::adopt(&error, context))
    }
}

/// [`Returns`] for a function that can't fail.
pub trait Plain<T> {
    /// Stands for the type of the output.
    fn success() -> PhantomData<T> {
        PhantomData
    }

    /// The output.
    fn outcome(returned: T, _: &Context) -> Result<T> {
        Ok(returned)
    }
}

impl<T> Plain<T> for Returns<T> {}

/// The schema of the type that `success` stood for.
pub fn describe<T: Output>(_: PhantomData<T>, description: &str) -> Option<(Schema, Types)> {
    T::describe(description)
}
