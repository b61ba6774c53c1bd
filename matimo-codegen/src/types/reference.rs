//! The Rust type of a schema, as it is written where the schema is used.

use matimo_spec::{Kind, Schema};

use super::{Form, Item, Plan, Root, ToolSchemas};
use crate::path_to;
use crate::substitutes::Substitutes;

/// What a schema comes to once references and aliases are followed.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Item(usize),
    /// The user's own type for a `format`, by its position in [`Substitutes`].
    Format(usize),
    Plain(&'a Schema),
}

impl Target<'_> {
    pub fn item(self) -> Option<usize> {
        if let Self::Item(index) = self { Some(index) } else { None }
    }
}

/// What holds a value that may be `null`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Null {
    Nullable,
    Option,
}

pub(crate) struct Type {
    pub text: String,
    /// It is the user's own type, or a list, map or `Option` of one.
    pub is_foreign: bool,
}

impl Type {
    fn ours(text: &str) -> Self {
        Self { text: text.to_owned(), is_foreign: false }
    }

    pub(super) fn inside(self, opening: &str) -> Self {
        Self { text: format!("{opening}{}>", self.text), ..self }
    }

    /// What must hold this type for it to take `null`, which a `Value` already does.
    pub(super) fn holder(&self, null: Null) -> Option<Null> {
        Some(null).filter(|_| null == Null::Nullable || self.text != VALUE)
    }

    pub(super) fn held_by(self, holder: Option<Null>) -> Self {
        match holder {
            Some(Null::Nullable) => self.inside("__matimo::Nullable<"),
            Some(Null::Option) => self.inside("Option<"),
            None => self,
        }
    }
}

const VALUE: &str = "__matimo::Value";
// In full, since a parameter named `box` has a type named `Box`.
pub(super) const BOX: &str = "::std::boxed::Box";
const MAP: &str = "::std::collections::BTreeMap<String, ";

impl<'a> Plan<'a> {
    pub(super) fn target(&self, schema: &'a Schema) -> Target<'a> {
        // Most schemas are plain values, which need no look-up unless they are a named type.
        let may_be_item = !schema.choices.is_empty() || matches!(schema.kind, Kind::Object(_) | Kind::Union(_));
        if may_be_item { self.target_of_root(schema) } else { self.follow(schema) }
    }

    fn target_of_root(&self, schema: &'a Schema) -> Target<'a> {
        match self.by_schema.get(&std::ptr::from_ref(schema)) {
            Some(&index) if self.items[index].form != Form::Alias => Target::Item(index),
            _ => self.follow(schema),
        }
    }

    fn follow(&self, schema: &'a Schema) -> Target<'a> {
        match (self.substitutes.for_format(schema), &schema.kind) {
            (Some(substitute), _) => Target::Format(substitute),
            (None, Kind::Ref(id)) => {
                self.types.get(*id).map_or(Target::Plain(schema), |it| self.target_of_root(&it.schema))
            }
            _ => Target::Plain(schema),
        }
    }

    /// The type of a value that is present and not `null`, as `user` writes it.
    pub(super) fn value_type(&self, schema: &'a Schema, user: &Item<'_>) -> Type {
        match self.target(schema) {
            Target::Item(index) => {
                let item = &self.items[index];
                Type {
                    text: path_to(user.module, item.module) + &item.name,
                    is_foreign: matches!(item.form, Form::Replaced(_)),
                }
            }
            Target::Format(substitute) => Type { text: Substitutes::alias(substitute, user.module), is_foreign: true },
            Target::Plain(schema) => self.plain_type(schema, user),
        }
    }

    pub(super) fn plain_type(&self, schema: &'a Schema, user: &Item<'_>) -> Type {
        match &schema.kind {
            Kind::String => Type::ours("String"),
            Kind::Binary => Type::ours("__matimo::Binary"),
            Kind::Number => Type::ours("__matimo::Number"),
            Kind::Integer => Type::ours("i64"),
            Kind::Boolean => Type::ours("bool"),
            Kind::Array(item) => self.nullable_type(item, user).inside("Vec<"),
            Kind::Map(values) if !values.is_any() => self.map_type(values, user),
            Kind::Any | Kind::Object(_) | Kind::Map(_) | Kind::Union(_) | Kind::Ref(_) => Type::ours(VALUE),
        }
    }

    pub(super) fn map_type(&self, values: &'a Schema, user: &Item<'_>) -> Type {
        self.nullable_type(values, user).inside(MAP)
    }

    /// The type of a value that is present.
    pub(super) fn nullable_type(&self, schema: &'a Schema, user: &Item<'_>) -> Type {
        let value = self.value_type(schema, user);
        let holder = value.holder(user.null()).filter(|_| schema.nullable);
        value.held_by(holder)
    }

    pub(super) fn aliased_type(&self, alias: &Item<'a>) -> Type {
        let resolved = self.types.resolve(alias.schema);
        match alias.root {
            // A whole reply that is binary is the body's bytes.
            Root::Output if resolved.kind == Kind::Binary || resolved.format.as_deref() == Some("binary") => {
                Type::ours("__matimo::Binary")
            }
            Root::Output => self.nullable_type(alias.schema, alias),
            _ => self.value_type(alias.schema, alias),
        }
    }

    /// Whether a tool's `Output` is read through serde, and the type of its items if it is paged.
    pub fn reply_types(&self, tool: &'a ToolSchemas<'a>) -> (bool, Option<Type>) {
        let index = self.by_schema[&std::ptr::from_ref::<Schema>(&tool.output)];
        // An output that may be `null` has an alias just before its own type.
        let output = &self.items[index - usize::from(self.items[index].name != "Output")];
        let is_foreign = match output.form {
            Form::Alias => self.aliased_type(output).is_foreign,
            form => matches!(form, Form::Replaced(_)),
        };
        let item = tool.definition.pagination().map(|pagination| {
            match self.types.at(&tool.output, &pagination.items).map(|list| &self.types.resolve(list).kind) {
                Some(Kind::Array(item)) => self.nullable_type(item, output),
                _ => Type::ours(VALUE),
            }
        });
        (is_foreign, item)
    }
}
