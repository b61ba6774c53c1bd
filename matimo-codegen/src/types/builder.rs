//! A struct's `new` and setters. Each required field has a type parameter, which is a marker until
//! its setter is called, so that a forgotten one is a compile error that names it.

use std::collections::HashSet;

use matimo_spec::naming::camel_case;
use matimo_spec::{Kind, Schema};

use super::reference::{BOX, Null, Target};
use super::structs::Member;
use super::{Form, Item, Markers, Plan};
use crate::{docs, path_to};

pub(super) struct Builder<'b, 'a> {
    plan: &'b Plan<'a>,
    item: &'b Item<'a>,
    members: &'b [Member<'a>],
    /// For each field that must be set, its type parameter and the path of its marker.
    tracked: Vec<Option<(String, String)>>,
}

impl<'a> Plan<'a> {
    pub(super) fn builder<'b>(
        &'b self,
        index: usize,
        members: &'b [Member<'a>],
        neighbours: &HashSet<&str>,
        markers: &mut Markers,
    ) -> Builder<'b, 'a> {
        let item = &self.items[index];
        let (mut parameters, to_markers) = (HashSet::new(), path_to(item.module, &markers.module));
        let track = |member: &Member<'a>| {
            member
                .field
                .filter(|field| field.required && self.has_builder(index) && !self.starts_empty(index, field))?;
            let stem = camel_case(member.name.trim_start_matches("r#")).replace('_', "");
            let (mut parameter, marker) = (format!("{stem}Type"), format!("Missing{stem}"));
            while neighbours.contains(parameter.as_str()) || !parameters.insert(parameter.clone()) {
                parameter.push('_');
            }
            let path = format!("{to_markers}{marker}");
            markers.names.insert(marker);
            Some((parameter, path))
        };
        Builder { plan: self, item, members, tracked: members.iter().map(track).collect() }
    }
}

impl<'a> Builder<'_, 'a> {
    pub fn parameter(&self, position: usize) -> Option<&str> {
        self.tracked[position].as_ref().map(|(parameter, _)| parameter.as_str())
    }

    pub fn declared_parameters(&self) -> String {
        let declared = |position: usize, parameter: &str, _: &str| {
            format!("{parameter} = {}", self.members[position].set_type.text)
        };
        self.angled(self.id("const ID: usize"), declared)
    }

    /// The struct's const parameter in this spelling, if it has one.
    fn id<'t>(&self, spelling: &'t str) -> Option<&'t str> {
        self.item.is_shared().then_some(spelling)
    }

    /// In angle brackets, `first` and what `each` makes of every tracked field's position, parameter
    /// and marker.
    fn angled(&self, first: Option<&str>, each: impl Fn(usize, &str, &str) -> String) -> String {
        let mut list = first.map(|first| format!("<{first}")).unwrap_or_default();
        for (position, tracked) in self.tracked.iter().enumerate() {
            if let Some((parameter, marker)) = tracked {
                list.push_str(if list.is_empty() { "<" } else { ", " });
                list.push_str(&each(position, parameter, marker));
            }
        }
        if list.is_empty() { list } else { list + ">" }
    }

    fn parameters(&self, first: Option<&str>) -> String {
        self.angled(first, |_, parameter, _| parameter.to_owned())
    }

    /// A tool's `Params` as number `id` of a struct that it shares. The type parameters stay open for `new`.
    pub fn write_alias(&self, shared: &Item<'_>, id: usize, code: &mut String) {
        let (path, arguments) = (path_to(self.item.module, shared.module), self.parameters(Some(&id.to_string())));
        emit!(code, "pub type Params{} = {path}Params{arguments};\n", self.declared_parameters());
    }

    pub fn write(&self, code: &mut String) {
        let (name, id) = (&self.item.name, self.id("ID"));
        let markers = self.angled(id, |_, _, marker| marker.to_owned());
        emit!(code, "impl{} {name}{markers} {{\n", self.id("<const ID: usize>").unwrap_or_default());
        code.push_str("/// Starts with nothing set.\n#[inline]\npub fn new() -> Self {\nSelf { ");
        for (member, tracked) in self.members.iter().zip(&self.tracked) {
            let empty = if member.is_optional() { "None" } else { "Default::default()" };
            emit!(code, "{}: {}, ", member.name, tracked.as_ref().map_or(empty, |(_, marker)| marker));
        }
        code.push_str("}\n}\n");
        let is_generic = self.tracked.iter().any(Option::is_some);
        if is_generic {
            emit!(code, "}}\nimpl{} {name}{} {{\n", self.parameters(self.id("const ID: usize")), self.parameters(id));
        }
        for position in 0..self.members.len() {
            self.write_setters(position, is_generic, code);
        }
        code.push_str("}\n");
    }

    /// A field's setter and, if it is nullable, the one that sets it to `null`.
    fn write_setters(&self, position: usize, is_generic: bool, code: &mut String) {
        let member @ Member { name, docs, .. } = &self.members[position];
        let inline = if is_generic { "" } else { "#[inline]\n" };
        let (accepted, mut value) = match member.field {
            Some(_) => self.conversion(member.schema),
            None => self.map_conversion(member.schema),
        };
        if member.is_boxed {
            value = format!("{BOX}::new({value})");
        }
        let null = member.null.map(|null| {
            let (some, none) = match null {
                Null::Nullable => ("__matimo::Nullable::Value", "__matimo::Nullable::Null"),
                Null::Option => ("Some", "None"),
            };
            value = format!("{some}({value})");
            none
        });
        emit!(code, "{docs}{inline}pub fn {name}");
        self.write_setter(position, &format!(", value: {accepted}"), &value, code);
        if let (Some(null), Some(field)) = (null, member.field) {
            let mut clear = format!("clear_{}", name.trim_start_matches("r#").trim_start_matches('_'));
            while self.members.iter().any(|other| other.name == clear) {
                clear.push('_');
            }
            emit!(code, "{}{inline}pub fn {clear}", docs::comment(&format!("Sends `null` for `{}`.", field.name)));
            self.write_setter(position, "", null, code);
        }
    }

    /// A setter from its arguments on.
    fn write_setter(&self, position: usize, argument: &str, value: &str, code: &mut String) {
        let (owner, member @ Member { name, .. }) = (&self.item.name, &self.members[position]);
        if self.tracked[position].is_none() {
            let (open, close) = if member.is_optional() { ("Some(", ")") } else { ("", "") };
            return emit!(code, "(mut self{argument}) -> Self {{\nself.{name} = {open}{value}{close};\nself\n}}\n");
        }
        let types = self.angled(self.id("ID"), |at, parameter, _| {
            if at == position { &member.set_type.text } else { parameter }.to_owned()
        });
        emit!(code, "(self{argument}) -> {owner}{types} {{\n{owner} {{ {name}");
        if name != value {
            emit!(code, ": {value}");
        }
        for other in self.members.iter().filter(|other| other.name != *name) {
            code.extend([", ", &other.name, ": self.", &other.name]);
        }
        code.push_str(" }\n}\n");
    }

    /// Integers, structs and enums are taken as they are: any literal fits, and a plain mismatch is
    /// the clearest error. A union takes any of its forms.
    fn is_exact(&self, schema: &'a Schema) -> bool {
        match self.plan.target(schema) {
            Target::Item(index) => self.plan.items[index].form != Form::Union,
            Target::Format(_) => true,
            Target::Plain(schema) => matches!(schema.kind, Kind::Boolean | Kind::Integer),
        }
    }

    /// What a setter accepts, and the field's value in terms of that `value`.
    fn conversion(&self, schema: &'a Schema) -> (String, String) {
        match self.plan.target(schema) {
            Target::Plain(Schema { kind: Kind::Array(item), .. }) => (
                format!("impl IntoIterator<Item = {}>", self.element(item)),
                "__matimo::__private::list(value)".to_owned(),
            ),
            Target::Plain(Schema { kind: Kind::Map(values), .. }) if !values.is_any() => self.map_conversion(values),
            _ => match self.plan.value_type(schema, self.item).text {
                exact if self.is_exact(schema) => (exact, "value".to_owned()),
                other => (format!("impl Into<{other}>"), "value.into()".to_owned()),
            },
        }
    }

    fn map_conversion(&self, values: &'a Schema) -> (String, String) {
        let accepted = format!("impl IntoIterator<Item = (impl Into<String>, {})>", self.element(values));
        (accepted, "__matimo::__private::map(value)".to_owned())
    }

    /// What a setter accepts for each item of a list or value of a map.
    fn element(&self, schema: &'a Schema) -> String {
        let element = self.plan.nullable_type(schema, self.item).text;
        if self.is_exact(schema) { element } else { format!("impl Into<{element}>") }
    }
}
