//! Objects as structs.

use std::collections::HashSet;

use matimo_spec::naming::field_names;
use matimo_spec::{Field, Kind, Schema};

use super::reference::{BOX, Null, Type};
use super::usage::Usage;
use super::{Markers, Plan};
use crate::{docs, ident};

/// The most fields that the runtime takes as one tuple.
const MAX_TUPLE: usize = 12;

/// A struct's field.
pub(super) struct Member<'a> {
    /// The property; none for the field that holds all other keys.
    pub field: Option<&'a Field>,
    pub schema: &'a Schema,
    pub name: String,
    pub docs: String,
    pub is_boxed: bool,
    /// What holds its value, if that may be `null`.
    pub null: Option<Null>,
    /// Its type once it is set.
    pub set_type: Type,
}

impl Member<'_> {
    pub fn is_optional(&self) -> bool {
        self.field.is_some_and(|field| !field.required)
    }

    /// The runtime's wrapper for a field that holds the user's own type.
    fn adapter(&self) -> Option<&'static str> {
        self.set_type.is_foreign.then_some(if self.is_optional() { "OptionalSerde" } else { "Serde" })
    }
}

impl<'a> Plan<'a> {
    pub(super) fn write_struct(
        &self,
        index: usize,
        neighbours: &HashSet<&str>,
        markers: &mut Markers,
        code: &mut String,
    ) {
        let (item, (members, keys)) = (&self.items[index], self.members(index));
        let (name, builder) = (&item.name, self.builder(index, &members, neighbours, markers));
        if item.usage.has(Usage::SENT) {
            code.push_str("#[must_use]\n");
        }
        emit!(code, "pub struct {name}{} {{\n", builder.declared_parameters());
        for (position, member) in members.iter().enumerate() {
            let Member { name, docs, set_type: Type { text, .. }, .. } = member;
            match builder.parameter(position) {
                Some(parameter) => emit!(code, "{docs}pub {name}: {parameter},\n"),
                None if member.is_optional() => emit!(code, "{docs}pub {name}: Option<{text}>,\n"),
                None => emit!(code, "{docs}pub {name}: {text},\n"),
            }
        }
        code.push_str("}\n");
        let (declared_id, id) = if item.is_shared() { ("<const ID: usize>", "<ID>") } else { ("", "") };
        // An argument's required fields are never made up.
        let is_all_optional = members.iter().all(|member| member.field.is_none_or(|field| !field.required));
        if is_all_optional || (!item.usage.has(Usage::SENT) && self.has_blank(index)) {
            emit!(code, "impl{declared_id} Default for {name}{id} {{\n#[inline]\nfn default() -> Self {{\n");
            code.push_str("__matimo::__private::blank()\n}\n}\n");
        }
        if self.has_builder(index) {
            builder.write(code);
        }
        emit!(code, "__matimo::__private::record!({} {name}{id} ", item.usage.word());
        let parameters: Vec<_> = (0..members.len()).filter_map(|position| builder.parameter(position)).collect();
        if !parameters.is_empty() {
            emit!(code, "({}) ", parameters.join(", "));
        }
        match &item.tools[..] {
            [] => {}
            [tool] => emit!(code, "for {tool:?}, "),
            tools => emit!(code, "for {tools:?}[ID], "),
        }
        emit!(code, "{keys:?} {{ ");
        for (position, member) in members.iter().enumerate() {
            emit!(code, "{}{}", if position == 0 { "" } else { ", " }, member.name);
            member.adapter().into_iter().for_each(|adapter| emit!(code, " as {adapter}"));
        }
        emit!(code, " }} {}", item.origin());
        if members.len() > MAX_TUPLE {
            emit!(code, ", {}", pattern(&members));
        }
        code.push_str(");\n");
    }

    /// A struct's fields, and its keys in the runtime's notation.
    pub(super) fn members(&self, index: usize) -> (Vec<Member<'a>>, String) {
        let item = &self.items[index];
        let fields: &'a [Field] = if let Kind::Object(fields) = &item.schema.kind { fields } else { &[] };
        let (mut members, mut keys) = (Vec::new(), String::new());
        for (field, name) in fields.iter().zip(field_names(fields)) {
            let (length, key) = (field.name.len(), &field.name);
            if let Some(json) = self.filled_in(field).map(ToString::to_string) {
                emit!(keys, "{length}{}{key}{}:{json}", if field.required { '=' } else { '~' }, json.len());
            } else {
                emit!(keys, "{length}{}{key}", if field.required { '!' } else { '?' });
                members.push(self.member(index, field, ident(&name)));
            }
        }
        if let Some(schema) = item.schema.additional.as_deref() {
            let mut name = "additional_properties".to_owned();
            while members.iter().any(|member| member.name == name) {
                name.push('_');
            }
            let (docs, set_type) = (docs::comment("Every other key, and its value."), self.map_type(schema, item));
            members.push(Member { field: None, schema, name, docs, is_boxed: false, null: None, set_type });
            keys.push_str("0*");
        }
        (members, keys)
    }

    fn member(&self, owner: usize, field: &'a Field, name: String) -> Member<'a> {
        let (item, schema) = (&self.items[owner], &field.schema);
        let is_boxed = self.target(schema).item().is_some_and(|held| self.is_boxed(owner, held));
        let mut value = self.value_type(schema, item);
        if is_boxed {
            value = value.inside(&format!("{BOX}<"));
        }
        let null = match field.required {
            true => value.holder(item.null()).filter(|_| schema.nullable),
            // In a reply, `null` and absent mean the same.
            false => Some(Null::Nullable)
                .filter(|_| item.usage.has(Usage::PATCH) || schema.nullable && item.usage.has(Usage::SENT)),
        };
        let docs = docs::field(field, self.types);
        Member { field: Some(field), schema, name, docs, is_boxed, null, set_type: value.held_by(null) }
    }
}

/// The fields as a balanced tree of tuples.
fn pattern(members: &[Member<'_>]) -> String {
    if members.len() > MAX_TUPLE {
        let (left, right) = members.split_at(members.len().div_ceil(MAX_TUPLE) / 2 * MAX_TUPLE);
        return format!("__matimo::__private::Join({}, {})", pattern(left), pattern(right));
    }
    let mut tuple = "(".to_owned();
    for member in members {
        match member.adapter() {
            Some(adapter) => emit!(tuple, "__matimo::__private::{adapter}({}), ", member.name),
            None => emit!(tuple, "{}, ", member.name),
        }
    }
    tuple + ")"
}
