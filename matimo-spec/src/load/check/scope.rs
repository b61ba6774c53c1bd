//! What placeholders can name, and the splitting of text into templates.

use std::collections::{HashMap, HashSet};

use super::credentials::{Credentials, is_all_caps, is_credential_name};
use super::expressions;
use crate::load::braces::{Piece, is_identifier, pieces};
use crate::load::findings::{Findings, Warning};
use crate::load::source::Span;
use crate::load::table::{Item, quoted};
use crate::suggest::{fold, near_miss};
use crate::{Credential, EncodingFormat, Field, Kind, Member, Part, Schema, Template, Types, nearest};

/// A parameter, a field of one, or the target of an encoding.
pub(super) struct Slot {
    pub at: Span,
    /// Something sends its value.
    pub is_sent: bool,
    /// The encoding that fills it.
    pub encoded: Option<EncodingFormat>,
}

pub(super) struct Scope<'a> {
    /// One for each slot: the parameters, then the encodings' targets and the members.
    fields: Vec<Field>,
    pub slots: Vec<Slot>,
    pub members: Vec<Member>,
    parameter_count: usize,
    by_name: HashMap<String, usize>,
    /// The slots' names without case, `_` and `-`.
    folded: HashSet<String>,
    pub credentials: Credentials<'a>,
    pub types: Types,
    findings: &'a Findings<'a>,
}

impl<'a> Scope<'a> {
    pub fn new(
        parameters: Vec<(Field, Span)>,
        credentials: Credentials<'a>,
        types: Types,
        findings: &'a Findings<'a>,
    ) -> Self {
        let mut scope = Self {
            fields: Vec::new(),
            slots: Vec::new(),
            members: Vec::new(),
            parameter_count: parameters.len(),
            by_name: HashMap::new(),
            folded: HashSet::new(),
            credentials,
            types,
            findings,
        };
        for (field, at) in parameters {
            scope.add_slot(field, at);
        }
        scope
    }

    pub fn add_slot(&mut self, field: Field, at: Span) -> usize {
        let slot = self.slots.len();
        self.by_name.insert(field.name.clone(), slot);
        self.folded.insert(fold(&field.name));
        self.fields.push(field);
        self.slots.push(Slot { at, is_sent: false, encoded: None });
        slot
    }

    pub fn parameters(&self) -> &[Field] {
        &self.fields[..self.parameter_count]
    }

    pub fn field(&self, slot: usize) -> &Field {
        &self.fields[slot]
    }

    /// What a slot holds, with a reference followed.
    pub fn schema(&self, slot: usize) -> &Schema {
        self.types.resolve(&self.field(slot).schema)
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The slot of the parameter that `item` names outright, without braces.
    pub fn parameter(&self, item: Item<'_>) -> Option<usize> {
        let name = item.word()?;
        let slot = self.slot(name).filter(|slot| self.is_parameter(*slot));
        if slot.is_none() && !self.findings.is_full() {
            let names = self.parameters().iter().map(|field| field.name.as_str());
            let help = match nearest(name.trim_matches(['{', '}']), names) {
                _ if self.credentials.has(name) => "it is a credential, which can't be used here".to_owned(),
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "declare it under `parameters`".to_owned(),
            };
            item.error(format!("`{name}` is not a parameter"), help);
        }
        slot
    }

    /// Whether a call may leave this slot without a value.
    pub fn may_be_absent(&self, slot: usize) -> bool {
        let field = self.field(slot);
        let has_default = field.schema.default.is_some() || field.default_setting.is_some();
        !field.required && !has_default && self.slots[slot].encoded.is_none()
    }

    pub fn is_parameter(&self, slot: usize) -> bool {
        slot < self.parameter_count
    }

    pub fn require(&mut self, slot: usize) {
        self.fields[slot].required = true;
    }

    /// Makes `null` a value of the slot, unless a call needs it, and of every property inside it.
    pub fn send_as_merge_patch(&mut self, slot: usize, is_whole_body: bool) {
        let field = &mut self.fields[slot];
        field.merge_patch = true;
        field.schema.nullable |= !field.required && !is_whole_body;
    }

    /// Whether the template has placeholders, and a call may leave all of them without a value.
    pub fn may_be_dropped(&self, template: &Template) -> bool {
        template.as_text().is_none()
            && template.0.iter().all(|part| match part {
                Part::Text(_) => true,
                Part::Argument(slot) => self.may_be_absent(*slot),
                Part::Credential(position) => self.credentials.is_optional(*position),
            })
    }

    /// Whether the caller may write anything here, not just pick one of the author's values.
    pub fn is_free(&self, slot: usize) -> bool {
        let schema = self.schema(slot);
        let is_listed = match &schema.kind {
            Kind::Array(items) => !self.types.resolve(items).choices.is_empty(),
            kind => *kind == Kind::Boolean || !schema.choices.is_empty(),
        };
        !is_listed || self.slots[slot].encoded.is_some()
    }

    /// Where a slot's placeholder stands in `item`.
    pub fn place(&self, item: Item<'_>, slot: usize) -> Span {
        (self.findings).narrow(item.node.at, &format!("{{{}}}", self.field(slot).name))
    }

    pub fn template(&mut self, item: Item<'_>) -> Template {
        self.split(item.text().unwrap_or_default(), item.node.at)
    }

    /// Splits text, and notes what it uses.
    pub fn split(&mut self, text: &str, at: Span) -> Template {
        self.warn_of_expression(text, at);
        self.split_quietly(text, at)
    }

    /// Splits text in a language that has braces of its own.
    pub fn split_quietly(&mut self, text: &str, at: Span) -> Template {
        let mut parts = Vec::new();
        let mut literal = String::new();
        for piece in self.pieces(text) {
            let name = match piece {
                Piece::Text(text) => {
                    literal.push_str(text);
                    continue;
                }
                Piece::Placeholder(name) => name,
            };
            let Some(part) = self.resolve(name, at) else {
                literal.push_str(name);
                continue;
            };
            if literal.ends_with('$') && matches!(part, Part::Credential(_)) {
                self.findings.warn(
                    Warning::DollarPlaceholder,
                    self.findings.narrow(at, &format!("${{{name}}}")),
                    format!("the `$` before `{{{name}}}` is sent too"),
                    format!("write `{{{name}}}` for the credential, or `${{{{{name}}}}}` for plain text"),
                );
            }
            if !literal.is_empty() {
                parts.push(Part::Text(std::mem::take(&mut literal)));
            }
            parts.push(part);
        }
        if !literal.is_empty() {
            parts.push(Part::Text(literal));
        }
        Template(parts)
    }

    /// Text that must not vary, such as a key. `what` and `help` are for when it would.
    pub fn literal(&self, text: &str, at: Span, what: &str, help: &str) -> String {
        let pieces = pieces(text, |name| self.is_name(name)).into_iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Placeholder(name) => {
                let message = format!("the placeholder `{{{name}}}` can't be used in {what}");
                self.findings.error(at, message, help);
                name
            }
        });
        pieces.collect()
    }

    pub fn first_placeholder<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.pieces(text).into_iter().find_map(|piece| match piece {
            Piece::Placeholder(name) => Some(name),
            Piece::Text(_) => None,
        })
    }

    fn warn_of_expression(&self, text: &str, at: Span) {
        let is_declared = |name: &str| {
            self.by_name.contains_key(name) || self.credentials.has(name) || name.len() > 3 && is_all_caps(name)
        };
        let written = self.pieces(text).into_iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Placeholder(_) => "",
        });
        // An escaped placeholder is text too, but is not in the source as it stands.
        let written: String = written.collect();
        let found = expressions::find(&written, is_declared)
            .filter(|it| text.contains(it) && !self.is_member(&it[1..it.len() - 1]));
        if let Some(expression) = found {
            self.findings.warn(
                Warning::TemplateExpression,
                self.findings.narrow(at, expression),
                format!("`{expression}` is not a placeholder, and is sent as it is written"),
                "a placeholder is only a name, as in `{id}` or `{user.email}`; pass a computed value as a parameter",
            );
        }
    }

    fn pieces<'t>(&self, text: &'t str) -> Vec<Piece<'t>> {
        pieces(text, |name| self.is_name(name) || self.is_member(name))
    }

    /// Whether this is a parameter's name, a dot and more.
    fn is_member(&self, name: &str) -> bool {
        name.split_once('.').is_some_and(|(parameter, keys)| {
            let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-$@".contains(c));
            self.slot(parameter).is_some_and(|slot| self.is_parameter(slot)) && keys.split('.').all(is_key)
        })
    }

    fn is_name(&self, name: &str) -> bool {
        // `{user-id}` beside a parameter `user_id` is a typo, not text.
        let is_misspelled = |name: &str| {
            name.contains('-') && is_identifier(&name.replace('-', "_")) && self.folded.contains(&fold(name))
        };
        is_identifier(name) || self.by_name.contains_key(name) || self.credentials.has(name) || is_misspelled(name)
    }

    /// The names that the file declares.
    fn names(&self) -> impl Iterator<Item = &str> {
        let credentials = self.credentials.known().iter();
        let declared = credentials.filter(|known| known.declared_at.is_some());
        let parameters = self.fields.iter().map(|field| field.name.as_str());
        parameters.chain(declared.map(|known| known.name.as_str()))
    }

    fn resolve(&mut self, name: &str, at: Span) -> Option<Part> {
        if let Some(slot) = self.slot(name) {
            self.slots[slot].is_sent = true;
            return Some(Part::Argument(slot));
        }
        if self.findings.is_full() {
            return None;
        }
        if self.is_member(name) && !self.credentials.has(name) {
            return self.add_member(name, self.findings.narrow(at, &format!("{{{name}}}"))).map(Part::Argument);
        }
        let is_credential = is_credential_name(name);
        if self.credentials.has(name) || is_credential && near_miss(name, self.names()).is_none() {
            if !self.credentials.has(name) && !is_all_caps(name) {
                self.findings.warn(
                    Warning::UndeclaredCredential,
                    self.findings.narrow(at, &format!("{{{name}}}")),
                    format!("`{{{name}}}` names no parameter, so it is taken for a credential"),
                    format!(
                        "declare `{name}` under `parameters`; or, if it is a credential, list it under `credentials`"
                    ),
                );
            }
            return Some(Part::Credential(self.credentials.position(name, at)));
        }
        let help = match nearest(name, self.names()) {
            Some(meant) if is_credential => {
                format!("did you mean `{{{meant}}}`? If it is a credential, list it under `credentials`")
            }
            Some(meant) => format!("did you mean `{{{meant}}}`?"),
            None => format!(
                "declare it under `parameters`; or write `{{{}}}` for a credential, or `{{{{{name}}}}}` for plain text",
                name.to_uppercase()
            ),
        };
        let at = self.findings.narrow(at, &format!("{{{name}}}"));
        let message = format!("the placeholder `{{{name}}}` names no parameter");
        self.findings.error(at, message, help);
        None
    }

    /// Gives a slot to the declared field that a name such as `user.email` leads to.
    fn add_member(&mut self, name: &str, at: Span) -> Option<usize> {
        let mut keys: Vec<_> = name.split('.').map(str::to_owned).collect();
        let mut reached = keys.remove(0);
        let parameter = self.slot(&reached)?;
        let (mut field, mut is_certain) = (self.field(parameter), !self.may_be_absent(parameter));
        for key in &keys {
            let Kind::Object(fields) = &self.types.resolve(&field.schema).kind else {
                let help = format!(
                    "declare `{reached}` as an object with `properties`, or write `{{{{{name}}}}}` for plain text"
                );
                self.findings.error(
                    at,
                    format!("`{reached}` has no declared fields, so `{{{name}}}` names nothing"),
                    help,
                );
                return None;
            };
            let Some(inner) = fields.iter().find(|inner| inner.name == *key) else {
                let names = fields.iter().map(|inner| inner.name.as_str());
                let help = match nearest(key, names.clone()) {
                    Some(meant) => format!("did you mean `{reached}.{meant}`?"),
                    None => format!("its fields are {}", quoted(names)),
                };
                self.findings.error(at, format!("`{reached}` has no field `{key}`"), help);
                return None;
            };
            is_certain &= !field.schema.nullable && (inner.required || inner.schema.default.is_some());
            (field, reached) = (inner, format!("{reached}.{key}"));
        }
        let mut field = Field { name: reached, required: is_certain, ..field.clone() };
        field.schema.default.take_if(|_| !is_certain);
        let slot = self.add_slot(field.clone(), at);
        (self.slots[slot].is_sent, self.slots[parameter].is_sent) = (true, true);
        self.members.push(Member { slot, parameter, keys, field });
        Some(slot)
    }

    pub fn report_unsent(&self) {
        let slots = self.fields.iter().zip(&self.slots);
        let unsent = slots.filter(|(_, slot)| !slot.is_sent);
        let credentials = self.credentials.known().iter();
        let unused = credentials.filter(|known| known.position.is_none());
        for (name, at) in (unsent.map(|(field, slot)| (&field.name, slot.at)))
            .chain(unused.filter_map(|known| Some((&known.name, known.declared_at?))))
        {
            self.findings.warn(
                Warning::UnsentParameter,
                at,
                format!("`{name}` is declared but never sent"),
                format!("write `'{{{name}}}'` where it belongs under `execution`, or remove it"),
            );
        }
    }

    pub fn finish(mut self) -> (Vec<Field>, Vec<Credential>) {
        self.fields.truncate(self.parameter_count);
        (self.fields, self.credentials.finish())
    }
}

/// The text that the author wrote in a template.
pub(super) fn literal_parts(template: &Template) -> impl Iterator<Item = &str> {
    template.0.iter().filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        _ => None,
    })
}

/// The text before the first placeholder.
pub(super) fn leading_text(template: &Template) -> &str {
    match template.0.first() {
        Some(Part::Text(text)) => text,
        _ => "",
    }
}
