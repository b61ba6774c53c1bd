//! Schemas as a definition writes them. Nothing here is particular to OpenAPI.

use indexmap::IndexMap;
use matimo_spec::{Field, Kind, Schema, Style, TypeId, Types, validate};
use serde_json::{Number, Value};

use crate::json::Json;
use crate::operation::MAX_PARAMETERS;
use crate::schemas::{FILE_FORMAT, file_name};

/// The folder of the shared types, which is also their Rust module.
pub const TYPES_FOLDER: &str = "types";
/// An object below this many levels of schemas gets a name, so that its file stays readable.
const MAX_INLINE_LEVELS: usize = 8;

/// Writes the schemas of one file.
pub struct SchemaWriter<'a> {
    types: &'a Types,
    /// The way from the file to the folder of types: empty, or ending in `/`. `None` if the named types are the file's own.
    folder: Option<String>,
    /// What the names of the file's own types start with.
    owner: &'a str,
    /// The file's own types.
    pub definitions: IndexMap<String, Json>,
}

impl<'a> SchemaWriter<'a> {
    pub fn new(types: &'a Types, folder: String, owner: &'a str) -> Self {
        Self { folder: Some(folder), ..Self::with_own_types(types, owner) }
    }

    /// A writer for a file that holds the named types itself, under `$defs`.
    pub fn with_own_types(types: &'a Types, owner: &'a str) -> Self {
        Self { types, folder: None, owner, definitions: IndexMap::new() }
    }

    pub fn schema(&mut self, schema: &Schema) -> Json {
        self.described(schema, &Field::default(), 0)
    }

    pub fn field(&mut self, field: &Field) -> Json {
        self.described(&field.schema, field, 0)
    }

    fn reference(&self, id: TypeId) -> Json {
        let Some(named) = self.types.get(id) else { return Json::Null };
        let file = self.folder.as_ref().map(|folder| format!("{folder}{}", file_name(named))).unwrap_or_default();
        format!("{file}#/$defs/{}", named.name).into()
    }

    fn described(&mut self, schema: &Schema, field: &Field, level: usize) -> Json {
        let mut keys = IndexMap::from([("type", Json::Null), ("$ref", Json::Null), ("format", Json::Null)]);
        keys.extend([
            ("required", Json::flag(field.required)),
            ("nullable", Json::flag(schema.nullable)),
            ("readOnly", Json::flag(field.read_only)),
            ("writeOnly", Json::flag(field.write_only)),
            ("description", Json::from(schema.description.as_str()).unless_empty()),
            ("default", schema.default.as_ref().into()),
            ("example", self.example(schema)),
            ("style", field.style.map(Style::name).into()),
            ("path_segments", Json::flag(field.path_segments)),
        ]);
        // A named type may have more properties than a parameter.
        let is_wide = (level > 0 || !field.name.is_empty())
            && matches!(&schema.kind, Kind::Object(fields) if fields.len() > MAX_PARAMETERS);
        match &schema.kind {
            Kind::Ref(id) => drop(keys.insert("$ref", self.reference(*id))),
            Kind::Object(_) | Kind::Union(_) | Kind::Array(_) | Kind::Map(_)
                if level >= MAX_INLINE_LEVELS || is_wide =>
            {
                let name = format!("{}_part{}", self.owner, self.definitions.len() + 1);
                self.definitions.insert(name.clone(), Json::Null);
                let structure = Json::object(self.structure(schema, 0));
                keys.insert("$ref", format!("#/$defs/{name}").into());
                self.definitions.insert(name, structure);
            }
            _ => keys.extend(self.structure(schema, level)),
        }
        Json::object(keys)
    }

    fn example(&self, schema: &Schema) -> Json {
        let resolved = self.types.resolve(schema);
        let is_telling =
            resolved.choices.is_empty() && matches!(resolved.kind, Kind::String | Kind::Integer | Kind::Number);
        let conforming = schema
            .examples
            .iter()
            .filter(|_| is_telling)
            .cloned()
            .find_map(|mut example| validate::value(self.types, schema, &mut example).is_ok().then_some(example));
        conforming.as_ref().into()
    }

    /// The keys that say which values are allowed.
    fn structure(&mut self, schema: &Schema, level: usize) -> Vec<(&'static str, Json)> {
        let (min, max) = match schema.kind {
            Kind::String | Kind::Binary => ("minLength", "maxLength"),
            Kind::Array(_) => ("minItems", "maxItems"),
            _ => (
                if schema.exclusive_min { "exclusiveMinimum" } else { "minimum" },
                if schema.exclusive_max { "exclusiveMaximum" } else { "maximum" },
            ),
        };
        let format = if schema.kind == Kind::Binary { Some("binary") } else { schema.format.as_deref() };
        // Bounds that no value is within are a mistake in the description, which the service won't share.
        let are_reversed = schema.min.as_ref().zip(schema.max.as_ref()).is_some_and(|(least, most)| {
            let order = validate::compare(least, most);
            order.is_some_and(|order| order.is_gt() || order.is_eq() && (schema.exclusive_min || schema.exclusive_max))
        });
        let bound = |bound: &Option<Number>| bound.clone().filter(|_| !are_reversed).map(Json::Number).into();
        let mut keys = vec![
            ("type", (!matches!(schema.kind, Kind::Union(_))).then(|| schema.kind.name()).into()),
            ("format", format.filter(|format| *format != FILE_FORMAT).into()),
            match schema.constant() {
                Some(value) => ("const", value.into()),
                None => {
                    ("enum", schema.choices.iter().filter(|choice| !choice.is_null()).collect::<Json>().unless_empty())
                }
            },
            (min, bound(&schema.min)),
            (max, bound(&schema.max)),
            ("pattern", schema.pattern.as_ref().map(|pattern| pattern.as_str()).into()),
        ];
        let mut inner =
            |inner: &Schema| (*inner != Schema::default()).then(|| self.described(inner, &Field::default(), level + 1));
        match &schema.kind {
            Kind::Array(items) => keys.push(("items", inner(items).into())),
            Kind::Map(values) => keys.push(("additionalProperties", inner(values).into())),
            Kind::Object(fields) => {
                let others = schema.additional.as_deref().map(|values| inner(values).unwrap_or(Json::Bool(true)));
                let others = others.or(fields.is_empty().then_some(Json::Bool(false)));
                let fields = fields.iter().map(|field| (&field.name, self.described(&field.schema, field, level + 1)));
                keys.extend([
                    ("properties", Json::object(fields).unless_empty()),
                    ("additionalProperties", others.into()),
                ]);
            }
            Kind::Union(forms) => keys.extend(self.union(schema, forms, level)),
            _ => {}
        }
        keys
    }

    fn union(&mut self, schema: &Schema, forms: &[Schema], level: usize) -> [(&'static str, Json); 2] {
        let (mut written, mut mapping) = (Vec::new(), Vec::new());
        for (index, form) in forms.iter().enumerate() {
            let mut form = form.clone();
            if let Some(discriminator) = &schema.discriminator {
                let values = &discriminator.values[index];
                let own_tag = self.types.resolve(&form).field(&discriminator.property);
                let says_so = own_tag.is_some_and(|tag| self.types.resolve(&tag.schema).choices == *values);
                match &mut form.kind {
                    _ if says_so => {}
                    Kind::Ref(id) => {
                        mapping.extend(values.iter().filter_map(|it| Some((it.as_str()?, self.reference(*id)))))
                    }
                    // A mapping can't name a form that is written in place, so the form says it.
                    Kind::Object(fields) if !values.is_empty() => {
                        let tag = fields.iter_mut().find(|field| field.name == discriminator.property);
                        if let Some(tag) = tag.filter(|_| values.iter().all(Value::is_string)) {
                            (tag.schema.kind, tag.schema.choices) = (Kind::String, values.clone());
                        }
                    }
                    _ => {}
                }
            }
            // A form's title names its variant.
            let is_titled = !form.title.is_empty() && !matches!(form.kind, Kind::Ref(_));
            let title = is_titled.then(|| ("title".to_owned(), form.title.as_str().into()));
            let described = self.described(&form, &Field::default(), level + 1);
            written.push(Json::object(title.into_iter().chain(described.into_entries())));
        }
        let discriminator = schema.discriminator.as_ref().map(|discriminator| {
            Json::object([
                ("propertyName", discriminator.property.as_str().into()),
                ("mapping", Json::object(mapping).unless_empty()),
            ])
        });
        [("discriminator", discriminator.into()), ("oneOf", Json::Array(written))]
    }
}
