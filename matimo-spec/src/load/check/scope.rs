//! What placeholders can name, and the splitting of text into templates.

use std::collections::{HashMap, HashSet};

use super::credentials::{Credentials, is_credential_name};
use crate::load::braces::{Piece, is_identifier, pieces};
use crate::load::findings::{Findings, Warning};
use crate::load::source::Span;
use crate::load::table::Item;
use crate::suggest::{fold, near_miss};
use crate::{Credential, EncodingFormat, Field, Kind, Part, Template, nearest};

/// A parameter, or the target of an encoding.
pub(super) struct Slot {
    pub at: Span,
    /// Something sends its value.
    pub is_sent: bool,
    /// The encoding that fills it.
    pub encoded: Option<EncodingFormat>,
}

pub(super) struct Scope<'a> {
    /// One for each slot: the parameters, then stand-ins for the encodings' targets.
    fields: Vec<Field>,
    pub slots: Vec<Slot>,
    parameter_count: usize,
    by_name: HashMap<String, usize>,
    /// The slots' names without case, `_` and `-`.
    folded: HashSet<String>,
    pub credentials: Credentials<'a>,
    findings: &'a Findings<'a>,
}

impl<'a> Scope<'a> {
    pub fn new(parameters: Vec<(Field, Span)>, credentials: Credentials<'a>, findings: &'a Findings<'a>) -> Self {
        let mut scope = Self {
            fields: Vec::new(),
            slots: Vec::new(),
            parameter_count: parameters.len(),
            by_name: HashMap::new(),
            folded: HashSet::new(),
            credentials,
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

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The slot of the parameter that `item` names outright, without braces.
    pub fn parameter(&self, item: Item<'_>) -> Option<usize> {
        let name = item.word()?;
        let slot = self.slot(name).filter(|slot| *slot < self.parameter_count);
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

    pub fn require(&mut self, slot: usize) {
        self.fields[slot].required = true;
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
        let schema = &self.field(slot).schema;
        let is_listed = match &schema.kind {
            Kind::Array(items) => !items.choices.is_empty(),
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
        let pieces = self.pieces(text).into_iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Placeholder(name) => {
                let message = format!("the placeholder `{{{name}}}` can't stand in {what}");
                self.findings.error(at, message, help);
                name
            }
        });
        pieces.collect()
    }

    fn pieces<'t>(&self, text: &'t str) -> Vec<Piece<'t>> {
        // `{user-id}` beside a parameter `user_id` is a typo, not text.
        let is_misspelled = |name: &str| {
            name.contains('-') && is_identifier(&name.replace('-', "_")) && self.folded.contains(&fold(name))
        };
        pieces(text, |name| {
            is_identifier(name) || self.by_name.contains_key(name) || self.credentials.has(name) || is_misspelled(name)
        })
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
        let is_credential = is_credential_name(name);
        if self.credentials.has(name) || is_credential && near_miss(name, self.names()).is_none() {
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
