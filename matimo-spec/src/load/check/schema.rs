//! Reading a schema wherever it stands, and reporting each mistake in it. What the keywords mean
//! together is the [resolver](crate::resolve)'s to say.

use super::{bounds, literals};
use crate::load::findings::Warning;
use crate::load::keys::{self, Section};
use crate::load::library::{Library, Origin, TOOL, ToolFile, Unread, place};
use crate::load::source::Span;
use crate::load::table::{Item, Table};
use crate::load::yaml::Yaml;
use crate::resolve::IssueKind;
use crate::resolve::draft::{Additional, Draft, DraftId, Place, Tag, Type};
use crate::{Field, Style};

/// Names are compared with one another, in time that grows with the square of their number.
const MAX_PARAMETERS: usize = 2_000;
/// Of an output or a named type, whose shape is the service's to choose.
const MAX_FIELDS: usize = 50_000;
const COMBINATIONS: [&str; 3] = ["allOf", "oneOf", "anyOf"];

/// What a schema describes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Parameter,
    /// A reply, which is never held to bounds or patterns.
    Output,
    /// A named type, which may be either.
    Type,
}

/// What a schema is to the one around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Parameter,
    /// A property, an item, an output or a named type.
    Value,
    /// An entry of `allOf`, `oneOf` or `anyOf`, which may leave its type to the others.
    Part,
}

pub(super) struct Reader<'r, 'f> {
    pub library: &'r mut Library<'f>,
    pub origin: Origin<'r>,
    pub usage: Usage,
}

/// Reads the named types that were reached so far, and those that they reach, and builds them.
pub(in crate::load) fn read_types(library: &mut Library<'_>, tool: Option<&ToolFile<'_>>) {
    while let Some(Unread { id, file, name, node, is_output }) = library.unread.pop() {
        let document = library.document(file);
        let own = document.as_ref().map(|document| document.findings());
        let Some(findings) = own.as_ref().or(tool.map(|tool| tool.findings)) else { continue };
        let origin = Origin { tool, file, within: Some(id), is_output };
        let mut reader = Reader { library, origin, usage: if is_output { Usage::Output } else { Usage::Type } };
        let draft = reader.value(Item::new(&name, &node, findings), Position::Value);
        library.resolver.define(id, draft);
        if let Some(own) = own {
            library.keep(file, Some(id), own);
        }
    }
    library.resolver.build_types();
    report_issues(library, tool);
}

/// Reports what the resolver found, each issue in the file that it points into.
pub(super) fn report_issues(library: &mut Library<'_>, tool: Option<&ToolFile<'_>>) {
    for issue in library.resolver.take_issues() {
        let document = library.document(issue.at.file);
        let own = document.as_ref().map(|document| document.findings());
        let Some(findings) = own.as_ref().or(tool.map(|tool| tool.findings)) else { continue };
        let at = Span { start: issue.at.start, end: issue.at.end };
        match issue.kind {
            IssueKind::Error => findings.error(at, &issue.message, &issue.help),
            IssueKind::InvalidExample => findings.warn(Warning::InvalidExample, at, &issue.message, &issue.help),
            IssueKind::NoEffect => findings.warn(Warning::NoEffect, at, &issue.message, &issue.help),
        }
        let Some(own) = own else { continue };
        library.keep(issue.at.file, None, own);
        match (issue.kind, issue.within, tool) {
            (IssueKind::Error, Some(id), _) => library.fail(id),
            // The shared type may be fine by itself, and only clash with what the tool adds to it.
            (IssueKind::Error, None, Some(tool)) => {
                let message = format!("a type that this tool builds on has an error: {}", issue.message);
                tool.findings.error(tool.node.at, message, issue.help);
            }
            _ => {}
        }
    }
}

/// The entries of a map of names, up to the limit.
pub(super) fn limited(map: Item<'_>, usage: Usage) -> impl Iterator<Item = (Span, Item<'_>)> {
    let max = if usage == Usage::Parameter { MAX_PARAMETERS } else { MAX_FIELDS };
    if map.node.entries().len() > max {
        let message = format!("`{}` has more than {max} entries", map.name);
        map.error(message, "group them into objects, or split the tool");
    }
    map.map().take(max)
}

impl<'r, 'f> Reader<'r, 'f> {
    pub fn of_tool(library: &'r mut Library<'f>, tool: &'r ToolFile<'r>, usage: Usage) -> Self {
        Self {
            library,
            origin: Origin { tool: Some(tool), file: TOOL, within: None, is_output: usage == Usage::Output },
            usage,
        }
    }

    pub fn place(&self, item: Item<'_>) -> Place {
        place(self.origin.file, item.node.at)
    }

    /// The keys of a schema, after reporting the unknown ones.
    pub fn table<'a>(&self, item: Item<'a>) -> Option<Table<'a>> {
        let name = item.name;
        let section: &'static Section = if self.usage == Usage::Parameter { &keys::PARAMETER } else { &keys::SCHEMA };
        let help = match &item.node.value {
            Yaml::Map(_) => return item.table(section),
            Yaml::Text(kind)
                if kind.bytes().all(|byte| byte.is_ascii_lowercase())
                    && (keys::TOP.key(name).is_none() || Type::named(kind).is_some()) =>
            {
                format!("write `{name}: {{type: {kind}}}`")
            }
            Yaml::Text(reference) if reference.contains("#/") => format!("write `{name}: {{$ref: '{reference}'}}`"),
            _ if section.key(name).is_some() => {
                format!("indent it more if it describes the entry above, or write `{name}: {{type: string}}`")
            }
            _ if keys::TOP.key(name).is_some() => "indent it less: it goes at the top level".to_owned(),
            _ => format!("write `{name}: {{type: string}}`"),
        };
        item.mismatch("a map with a `type`", help)
    }

    pub fn value(&mut self, item: Item<'_>, position: Position) -> DraftId {
        let table = self.table_unless_true(item);
        for key in ["readOnly", "writeOnly"] {
            let flag = table.and_then(|table| table.get(key)).filter(|flag| flag.node.as_flag() == Some(true));
            if let Some(flag) = flag.filter(|_| self.usage != Usage::Output) {
                let help = "put it on each property that has this type, beside its `$ref`";
                flag.warn(Warning::NoEffect, format!("`{key}` applies only to a property"), help);
            }
        }
        self.draft(table, position)
    }

    /// In JSON Schema, `true` is the schema that takes anything.
    fn table_unless_true<'a>(&self, item: Item<'a>) -> Option<Table<'a>> {
        let is_true = matches!(item.node.value, Yaml::Bool(_)) && item.node.as_flag() == Some(true);
        let is_stray_flag = matches!(item.name, "required" | "nullable" | "secret" | "requires_approval");
        if is_true && !is_stray_flag && self.usage != Usage::Parameter { None } else { self.table(item) }
    }

    /// A parameter or a property.
    pub fn field(&mut self, name: &str, table: Option<Table<'_>>, position: Position) -> (Field, DraftId) {
        let draft = self.draft(table, position);
        let Some(table) = table else {
            return (Field { name: name.to_owned(), ..Field::default() }, draft);
        };
        let is = |key| table.flag(key) == Some(true);
        let required = table.get("required").filter(|it| !matches!(it.node.value, Yaml::List(_)));
        let field = Field {
            name: name.to_owned(),
            required: required.and_then(Item::flag) == Some(true),
            style: table.choice("style").and_then(Style::named),
            path_segments: is("path_segments"),
            allow_flag: is("allow_flag"),
            read_only: is("readOnly") && position != Position::Parameter,
            write_only: is("writeOnly") && position != Position::Parameter,
            deprecated: is("deprecated"),
            ..Field::default()
        };
        (field, draft)
    }

    pub fn draft(&mut self, table: Option<Table<'_>>, position: Position) -> DraftId {
        let Some(table) = table else {
            return self.library.resolver.add(Draft::default());
        };
        if position != Position::Parameter {
            refuse_parameter_keys(table);
        }
        if self.usage == Usage::Type {
            for item in keys::UNCHECKED.iter().filter_map(|key| table.get(key)) {
                let message = format!("`{}` is not checked", item.name);
                item.warn(Warning::NoEffect, message, "say it in the `description`, or remove it");
            }
        }
        let mut draft = Draft {
            at: self.place(table.item),
            title: table.text("title").unwrap_or_default().trim().to_owned(),
            description: table.text("description").unwrap_or_default().trim().to_owned(),
            nullable: table.flag("nullable") == Some(true),
            format: table.text("format").map(str::to_owned),
            ..Draft::default()
        };
        let Some(types) = self.types(table, position) else {
            return self.library.resolver.add(draft);
        };
        draft.types = types;
        self.read_insides(table, &mut draft);
        self.read_combinations(table, &mut draft);
        bounds::read(table, &mut draft, self.usage);
        let id = self.library.resolver.add(draft);
        literals::read(self, table, id);
        id
    }

    /// The types that are stated or implied, or `None` after an error.
    fn types(&self, table: Table<'_>, position: Position) -> Option<Vec<Type>> {
        let has = |key| table.get(key).is_some();
        let named = |item: Item<'_>| match item.node.value {
            Yaml::Null => Some(Type::Null),
            _ => item.choice_of(&Type::NAMES).and_then(Type::named),
        };
        if let Some(item) = table.entry("type").filter(|it| !it.node.is_null() || position == Position::Part) {
            let types: Vec<_> = item.one_or_more().into_iter().map(named).collect();
            if types.is_empty() {
                item.error("`type` lists no type", "write one, as in `type: string`");
            }
            return types.into_iter().collect();
        }
        let is_combined =
            COMBINATIONS.into_iter().any(has) || ["const", "$ref"].iter().any(|key| table.entry(key).is_some());
        Some(match position {
            _ if is_combined => Vec::new(),
            Position::Parameter => {
                table.missing("type", "string");
                return None;
            }
            _ if has("properties") => vec![Type::Object],
            _ if has("items") => vec![Type::Array],
            Position::Value if self.usage == Usage::Parameter && !has("additionalProperties") => vec![Type::Any],
            _ => Vec::new(),
        })
    }

    fn read_insides(&mut self, table: Table<'_>, draft: &mut Draft) {
        let types = draft.types.clone();
        let may_be = |owner| types.is_empty() || types.contains(&owner);
        let only_for = |key: &'static str, owner: Type| {
            let item = table.get(key)?;
            if may_be(owner) {
                return Some(item);
            }
            let (owner, stated) = (owner.name(), types[0].name());
            let help = match types[0] {
                Type::Array => "move it under `items`, with `type: object`".to_owned(),
                _ => format!("write `type: {owner}`, or remove `{key}`"),
            };
            item.error(format!("`{key}` describes an {owner}, but the type is `{stated}`"), help);
            None
        };
        draft.items = match (only_for("items", Type::Array), only_for("prefixItems", Type::Array)) {
            // A tuple's places all get the union of their schemas.
            (Some(places), None) if matches!(places.node.value, Yaml::List(_)) && self.usage != Usage::Parameter => {
                Some(self.union(places, None))
            }
            (_, Some(_)) => None,
            (items, None) => items.map(|item| self.value(item, Position::Value)),
        };
        let usage = self.usage;
        for (_, item) in only_for("properties", Type::Object).into_iter().flat_map(|map| limited(map, usage)) {
            let table = self.table_unless_true(item);
            draft.properties.push(self.field(item.name, table, Position::Value));
        }
        if let Some(item) = only_for("additionalProperties", Type::Object) {
            draft.additional = match item.node.as_flag() {
                Some(false) => Additional::Forbidden,
                Some(true) => Additional::Allowed(self.draft(None, Position::Value)),
                None => Additional::Allowed(self.value(item, Position::Value)),
            };
        }
        if table.get("patternProperties").is_some() && self.usage != Usage::Parameter {
            draft.additional = Additional::Allowed(self.draft(None, Position::Value));
        }
        match table.get("required").filter(|item| matches!(item.node.value, Yaml::List(_))) {
            Some(listed) if may_be(Type::Object) => {
                let names = listed.list().take(MAX_FIELDS);
                draft.required = names.filter_map(|item| Some((item.text()?.to_owned(), self.place(item)))).collect();
            }
            Some(listed) => drop(listed.flag()),
            None => {}
        }
    }

    fn read_combinations(&mut self, table: Table<'_>, draft: &mut Draft) {
        if let Some(item) = table.entry("$ref") {
            draft.reference = match item.node.value {
                Yaml::Null => item.mismatch("a reference", "put it in quotes, since `#` starts a comment in YAML"),
                _ => item.word().and_then(|reference| self.library.reference(self.origin, item, reference)),
            };
        }
        if let Some(parts) = table.get("allOf") {
            draft.all_of = self.parts(parts);
        }
        let discriminator = table.table("discriminator", &keys::DISCRIMINATOR);
        let mut unions = ["oneOf", "anyOf"].into_iter().filter_map(|key| table.get(key)).peekable();
        if let Some(discriminator) = discriminator.filter(|_| unions.peek().is_none() && self.usage != Usage::Output) {
            let help = "list the forms under `oneOf` beside it";
            discriminator.item.warn(Warning::NoEffect, "there are no forms for `discriminator` to tell apart", help);
        }
        for forms in unions {
            draft.all_of.push(self.union(forms, discriminator));
        }
    }

    fn parts(&mut self, listed: Item<'_>) -> Vec<DraftId> {
        if matches!(&listed.node.value, Yaml::List(items) if items.is_empty()) {
            listed.error(format!("`{}` lists no schema", listed.name), "list at least one, or remove it");
        }
        listed.list().map(|item| self.value(item, Position::Part)).collect()
    }

    fn union(&mut self, listed: Item<'_>, discriminator: Option<Table<'_>>) -> DraftId {
        let forms = self.parts(listed);
        let tag = discriminator.and_then(|table| self.tag(table, &forms));
        self.library.resolver.add(Draft { at: self.place(listed), forms, tag, ..Draft::default() })
    }

    fn tag(&mut self, table: Table<'_>, forms: &[DraftId]) -> Option<Box<Tag>> {
        let property = table.get("propertyName")?;
        let targets: Vec<_> = forms.iter().filter_map(|form| self.library.resolver.draft(*form).reference).collect();
        let mut mapping = Vec::new();
        for (_, item) in table.get("mapping").into_iter().flat_map(|map| limited(map, Usage::Parameter)) {
            let Some(target) = item.word() else { continue };
            let types = self.library.resolver.types();
            let by_name = targets.iter().copied().find(|id| types.get(*id).is_some_and(|named| named.name == target));
            match by_name.or_else(|| self.library.reference(self.origin, item, target)) {
                Some(id) if targets.contains(&id) => mapping.push((item.name.to_owned(), id)),
                Some(_) => {
                    item.error(format!("`{target}` is not one of the forms"), "add it to the union with a `$ref`")
                }
                None => {}
            }
        }
        Some(Box::new(Tag { at: self.place(property), property: property.word()?.to_owned(), mapping }))
    }
}

fn refuse_parameter_keys(table: Table<'_>) {
    if table.flag("secret") == Some(true) {
        table.item.error(
            "only a whole parameter can be `secret`",
            "make it a parameter of its own, with a placeholder of its own",
        );
    }
    if let Some(setting) = table.get("default_setting") {
        setting.error("only a whole parameter can have a `default_setting`", "make it a parameter of its own");
    }
}
