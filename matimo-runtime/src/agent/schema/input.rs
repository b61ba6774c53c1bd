//! The JSON Schema of a tool's arguments. A constraint that a form has no keyword for is told to
//! the model in the description, and the validator checks it either way.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use matimo_spec::{Definition, Field, Kind, Schema, TypeId, Types};
use serde_json::{Map, Value};

use super::pattern;
use crate::agent::names::{Direction, aliases};

/// The formats that every API knows.
const FORMATS: [&str; 9] = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

/// How many schemas the named types may add to a tool's arguments, where they have to be copied in.
const MAX_INLINED: usize = 2_000;

/// Which part of JSON Schema may be used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// All of it, with the real names.
    Plain,
    /// The same for an output, whose objects are open, as replies are read.
    Output,
    /// What every API takes when it is not strict.
    Portable,
    /// Every key is required, and `null` stands for one that is left out.
    OpenAiStrict,
    /// Optional keys stay optional, but there are hardly any bounds. Bedrock's is the same.
    AnthropicStrict,
}

impl Form {
    pub(super) fn is_strict(self) -> bool {
        matches!(self, Self::OpenAiStrict | Self::AnthropicStrict)
    }

    fn uses_aliases(self) -> bool {
        !matches!(self, Self::Plain | Self::Output)
    }

    /// The schema of a tool's arguments, whose root is always a plain object.
    pub(super) fn arguments(self, definition: &Definition) -> Value {
        let Definition { parameters, types, .. } = definition;
        // Not every API knows `$ref`, though all the strict forms do.
        let inlined = (self == Self::Portable && parameters.iter().any(|field| has_references(&field.schema)))
            .then(|| types.inline(&Kind::Object(parameters.clone()).into(), MAX_INLINED));
        let parameters = match &inlined {
            Some(Schema { kind: Kind::Object(fields), .. }) => fields,
            _ => parameters,
        };
        let mut writer = Writer::new(self, types);
        let root = writer.object(parameters, None, None).into();
        writer.with_definitions(root)
    }

    pub(super) fn output(types: &Types, schema: &Schema) -> Value {
        let mut writer = Writer::new(Self::Output, types);
        let root = Node::expanded(&mut writer, schema, None).finish(false);
        writer.with_definitions(root)
    }

    fn allows(self, keyword: &str, value: &Value) -> bool {
        let text = value.as_str().unwrap_or_default();
        match (self, keyword) {
            (Self::AnthropicStrict, "pattern") => pattern::is_simple(text),
            (_, "pattern") => pattern::is_standard(text),
            (Self::Plain | Self::Output, _) => true,
            (_, "examples" | "contentEncoding") => false,
            (_, "format") => FORMATS.contains(&text) || (text == "uri" && self != Self::OpenAiStrict),
            (Self::OpenAiStrict, "minLength" | "maxLength" | "default") => false,
            (Self::AnthropicStrict, "minItems") => *value == 0 || *value == 1,
            (Self::AnthropicStrict, _) => keyword == "default",
            _ => true,
        }
    }
}

fn has_references(schema: &Schema) -> bool {
    matches!(schema.kind, Kind::Ref(_)) || schema.children().any(has_references)
}

pub(super) fn without_references<'a>(types: &Types, schema: &'a Schema, max_schemas: usize) -> Cow<'a, Schema> {
    if has_references(schema) { Cow::Owned(types.inline(schema, max_schemas)) } else { Cow::Borrowed(schema) }
}

/// A discriminator's property, and the values that select one form.
type Tag<'a> = (&'a str, &'a [Value]);

/// Writes one document, in which each named type that holds other schemas appears once, under `$defs`.
struct Writer<'a> {
    form: Form,
    types: &'a Types,
    keys: HashMap<TypeId, String>,
    taken: HashSet<String>,
    unwritten: Vec<TypeId>,
}

impl<'a> Writer<'a> {
    fn new(form: Form, types: &'a Types) -> Self {
        Self { form, types, keys: HashMap::new(), taken: HashSet::new(), unwritten: Vec::new() }
    }

    fn value(&mut self, schema: &'a Schema) -> Value {
        Node::new(self, schema, None).finish(false)
    }

    fn object(
        &mut self,
        fields: &'a [Field],
        additional: Option<&'a Schema>,
        tag: Option<Tag<'a>>,
    ) -> Map<String, Value> {
        let (form, types) = (self.form, self.types);
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (field, alias) in fields.iter().zip(aliases(fields)) {
            if field.read_only && form.uses_aliases() || field.write_only && form == Form::Output {
                continue;
            }
            let name = if form.uses_aliases() { &*alias } else { &field.name };
            let mut node = Node::new(self, &field.schema, None);
            if form.uses_aliases() && types.resolve(&field.schema).is_any() {
                // Some APIs refuse a parameter without a type.
                node.set("type", ["string", "number", "boolean", "object", "array"]);
                node.set("items", Map::new());
            }
            let tag = tag.filter(|(property, _)| *property == field.name);
            if let Some((_, values)) = tag {
                node.set("enum", values);
            }
            if *name != field.name {
                node.hints.push(format!("also called `{}`", field.name));
            }
            node.hints.extend(field.deprecated.then(|| "deprecated".to_owned()));
            let is_required = field.required || tag.is_some() && form != Form::Output;
            let null_is_absent = form == Form::OpenAiStrict && !is_required;
            properties.insert(name.to_owned(), node.finish(null_is_absent));
            if is_required || null_is_absent {
                required.push(Value::from(name));
            }
        }
        let mut object = Map::new();
        object.insert("type".into(), "object".into());
        object.insert("properties".into(), properties.into());
        if !required.is_empty() || form.is_strict() {
            object.insert("required".into(), required.into());
        }
        object.extend(self.others(additional).map(|others| ("additionalProperties".to_owned(), others)));
        object
    }

    /// What `additionalProperties` is, for these values of the keys that are not listed.
    fn others(&mut self, values: Option<&'a Schema>) -> Option<Value> {
        match values {
            Some(values) if *values != Schema::default() => Some(self.value(values)),
            // Some clients close an object that doesn't say that it is open.
            _ => (self.form != Form::Output).then(|| values.is_some().into()),
        }
    }

    fn reference(&mut self, id: TypeId) -> String {
        let key = self.keys.entry(id).or_insert_with(|| {
            self.unwritten.push(id);
            let name = self.types.get(id).map_or("", |named| &named.name);
            let mut key = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            while key.is_empty() || !self.taken.insert(key.clone()) {
                key = format!("{key}_{}", self.taken.len());
            }
            key
        });
        format!("#/$defs/{key}")
    }

    fn with_definitions(mut self, mut root: Value) -> Value {
        let (types, mut definitions) = (self.types, Map::new());
        while let Some(id) = self.unwritten.pop() {
            let Some(named) = types.get(id) else { continue };
            let mut node = Node::expanded(&mut self, &named.schema, None);
            // Each reference says for itself whether it takes `null`.
            node.nullable = false;
            definitions.insert(self.keys[&id].clone(), node.finish(false));
        }
        if !definitions.is_empty() {
            root["$defs"] = definitions.into();
        }
        root
    }
}

/// One schema as it is being written.
struct Node<'a> {
    form: Form,
    types: &'a Types,
    /// The schema whose type and constraints are written, which is never a reference.
    schema: &'a Schema,
    description: &'a str,
    nullable: bool,
    keywords: Map<String, Value>,
    hints: Vec<String>,
}

impl<'a> Node<'a> {
    fn empty(writer: &Writer<'a>, site: &'a Schema, description: &'a str) -> Self {
        let (form, types, schema) = (writer.form, writer.types, writer.types.resolve(site));
        Self { form, types, schema, description, nullable: site.nullable, keywords: Map::new(), hints: Vec::new() }
    }

    fn new(writer: &mut Writer<'a>, site: &'a Schema, tag: Option<Tag<'a>>) -> Self {
        let holds_schemas = writer.types.resolve(site).children().next().is_some();
        let (Kind::Ref(id), true) = (&site.kind, holds_schemas) else {
            return Self::expanded(writer, site, tag);
        };
        let mut node = Self::empty(writer, site, &site.description);
        node.set("$ref", writer.reference(*id));
        if let Some((property, values)) = tag {
            node.hints.push(format!("`{property}` must be one of {}", Value::from(values)));
        }
        node.write_literals(site);
        node
    }

    /// With the keywords of the type that `site` refers to, if it is a reference.
    fn expanded(writer: &mut Writer<'a>, site: &'a Schema, tag: Option<Tag<'a>>) -> Self {
        let mut node = Self::empty(writer, site, writer.types.description(site));
        node.write_type(writer, tag);
        node.write_constraints();
        node.write_literals(site);
        node
    }

    fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.keywords.insert(keyword.to_owned(), value.into());
    }

    /// Sets the keyword if the form has it, and else hints at it.
    fn constrain(&mut self, keyword: &str, value: impl Into<Value>) {
        let value = value.into();
        let beside_variants =
            self.form.is_strict() && ["anyOf", "$ref"].iter().any(|it| self.keywords.contains_key(*it));
        match &value {
            _ if self.form.allows(keyword, &value) && !beside_variants => self.set(keyword, value),
            Value::String(text) if keyword != "default" => self.hints.push(format!("{keyword}: {text}")),
            _ => self.hints.push(format!("{keyword}: {value}")),
        }
    }

    fn write_type(&mut self, writer: &mut Writer<'a>, tag: Option<Tag<'a>>) {
        let (types, schema) = (self.types, self.schema);
        match &schema.kind {
            Kind::Any if schema.choices.is_empty() => {}
            Kind::Any => {
                let mut types: Vec<_> = schema.choices.iter().map(type_of).collect();
                types.sort_unstable();
                types.dedup();
                if types.contains(&"array") {
                    self.set("items", Map::new());
                }
                self.set("type", if let [only] = types[..] { Value::from(only) } else { types.into() });
            }
            Kind::Union(forms) => {
                let written = forms.iter().enumerate().map(|(position, form)| {
                    let tag = schema.discriminator.as_ref().map(|tag| (&*tag.property, &*tag.values[position]));
                    // Mostly a form's own `const` says it already.
                    let is_stated = |(property, values): &Tag<'_>| {
                        let field = types.resolve(form).field(property);
                        field.is_none_or(|field| types.resolve(&field.schema).choices == *values)
                    };
                    Node::new(writer, form, tag.filter(|tag| !is_stated(tag))).finish(false)
                });
                self.set("anyOf", Value::from_iter(written));
            }
            Kind::Object(fields) => self.keywords = writer.object(fields, schema.additional.as_deref(), tag),
            kind => self.set("type", kind.name()),
        }
        match &schema.kind {
            Kind::Array(item) => self.set("items", writer.value(item)),
            Kind::Map(values) => {
                self.keywords.extend(writer.others(Some(values)).map(|it| ("additionalProperties".to_owned(), it)));
            }
            Kind::Binary => self.constrain("contentEncoding", "base64"),
            _ => {}
        }
    }

    fn write_constraints(&mut self) {
        let schema = self.schema;
        let is_open = matches!(schema.kind, Kind::Any | Kind::Union(_));
        let is_text = matches!(schema.kind, Kind::String | Kind::Binary);
        let min = if schema.exclusive_min { "exclusiveMinimum" } else { "minimum" };
        let max = if schema.exclusive_max { "exclusiveMaximum" } else { "maximum" };
        let measures = [
            (matches!(schema.kind, Kind::Number | Kind::Integer), false, [min, max]),
            (is_text, true, ["minLength", "maxLength"]),
            (matches!(schema.kind, Kind::Array(_)), true, ["minItems", "maxItems"]),
        ];
        for (_, is_count, keywords) in measures.into_iter().filter(|(applies, ..)| *applies || is_open) {
            for (keyword, bound) in keywords.into_iter().zip([&schema.min, &schema.max]) {
                if let Some(bound) = bound.as_ref().filter(|bound| !is_count || bound.is_u64()) {
                    self.constrain(keyword, bound.clone());
                }
            }
        }
        if let Some(pattern) = schema.pattern.as_ref().filter(|_| is_text || is_open) {
            self.constrain("pattern", pattern.as_str());
        }
        if let Some(format) = schema.format.as_deref().filter(|_| schema.kind == Kind::String) {
            self.constrain("format", format);
        }
        if !schema.choices.is_empty() {
            self.set("enum", self.literals(&schema.choices));
        }
    }

    fn write_literals(&mut self, site: &Schema) {
        if let Some(default) = &site.default {
            self.constrain("default", self.literal(default));
        }
        let is_expanded = !self.keywords.contains_key("$ref");
        let examples = if site.examples.is_empty() && is_expanded { &self.schema.examples } else { &site.examples };
        if !examples.is_empty() {
            self.constrain("examples", self.literals(examples));
        }
    }

    fn literal(&self, value: &Value) -> Value {
        let mut value = value.clone();
        if self.form.uses_aliases() {
            Direction::ToModel.rename(self.types, self.schema, &mut value);
        }
        value
    }

    fn literals(&self, values: &[Value]) -> Value {
        values.iter().map(|value| self.literal(value)).collect()
    }

    fn finish(mut self, null_is_absent: bool) -> Value {
        if self.nullable || null_is_absent {
            self.allow_null();
        }
        if null_is_absent {
            self.hints.push("null to leave it out".to_owned());
        }
        let description = self.description.trim();
        if self.form.is_strict()
            && self.keywords.contains_key("$ref")
            && !(description.is_empty() && self.hints.is_empty())
        {
            // The strict forms take nothing beside a `$ref`.
            self.wrap();
        }
        match self.hints.join("; ") {
            hints if hints.is_empty() && description.is_empty() => {}
            hints if hints.is_empty() => self.set("description", description),
            hints => self.set("description", format!("{description} ({hints})").trim_start()),
        }
        self.keywords.into()
    }

    /// Makes what is written so far the only form of a union.
    fn wrap(&mut self) {
        let only_form = Value::from(std::mem::take(&mut self.keywords));
        self.set("anyOf", [only_form]);
    }

    fn allow_null(&mut self) {
        // Anthropic's strict form takes no enum beside a list of types.
        if self.keywords.contains_key("$ref")
            || self.form == Form::AnthropicStrict && !self.keywords.contains_key("anyOf")
        {
            self.wrap();
        }
        let nulls = [("type", "null".into()), ("enum", Value::Null), ("anyOf", Value::from_iter([("type", "null")]))];
        for (keyword, null) in nulls {
            match self.keywords.get_mut(keyword) {
                Some(Value::Array(listed)) if listed.contains(&null) => {}
                Some(Value::Array(listed)) => listed.push(null),
                Some(single) if *single != null => *single = [single.take(), null].into(),
                _ => {}
            }
        }
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
