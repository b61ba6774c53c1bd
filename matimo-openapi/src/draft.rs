//! A tool while it is put together, and the definition that it ends as.

use indexmap::IndexMap;
use matimo_spec::load::literal_template;
use matimo_spec::{Field, Schema, Types, nearest};

use crate::json::Json;
use crate::names;
use crate::schema_writer::SchemaWriter;

/// Where an argument is sent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Server,
    Path,
    Query,
    Header,
    Cookie,
    Body,
}

impl Place {
    pub fn name(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Path => "path",
            Self::Query => "query",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Body => "body",
        }
    }
}

#[derive(Default)]
pub struct Draft {
    types: Types,
    parameters: IndexMap<String, Field>,
    /// Each parameter's name, by its place and its name on the wire.
    names: IndexMap<(Place, String), String>,
    pub url: String,
    pub query: IndexMap<String, Json>,
    /// By name in lower case.
    headers: IndexMap<String, (String, Json)>,
    pub cookies: IndexMap<String, Json>,
    pub body: Json,
    pub pagination: Json,
    pub authentication: Json,
    /// The secrets that it sends, and whether each is required.
    pub secrets: IndexMap<String, bool>,
    /// The placeholder of the token in `Authorization`.
    pub token: Option<String>,
    /// The sets of parameters of which a call needs one.
    pub combinations: Vec<Json>,
    /// Sentences for the tool's description.
    pub hints: Vec<String>,
    /// What the user should know was left out or changed.
    pub notes: Vec<String>,
}

impl Draft {
    pub fn new(types: Types) -> Self {
        Self { types, ..Self::default() }
    }

    /// Adds a parameter for the field, whose name is as on the wire, and gives its placeholder.
    ///
    /// The name is in lower case, so it is never taken for a credential.
    pub fn declare(&mut self, place: Place, mut field: Field) -> String {
        let plain = names::identifier(&field.name).unwrap_or_else(|| "value".to_owned());
        let placed = format!("{}_{}", place.name(), plain.trim_start_matches('_'));
        let numbered = (2..).map(|number| format!("{placed}_{number}"));
        let mut candidates =
            [plain, placed.clone()].into_iter().chain(numbered).map(|name| names::shorten(&name, names::MAX_NAME));
        let name = candidates.find(|name| !self.parameters.contains_key(name)).unwrap_or_default();
        let wire = std::mem::replace(&mut field.name, name.clone());
        self.names.insert((place, wire), name.clone());
        self.parameters.insert(name.clone(), field);
        format!("{{{name}}}")
    }

    /// The template for a field: its only possible value if it must be sent, or else a parameter.
    pub fn template(&mut self, place: Place, field: Field) -> Json {
        let is_template = |text: &str| text.is_empty() || text.contains(['{', '}']);
        match self.types.resolve(&field.schema).choices.as_slice() {
            [only] if field.required && !field.schema.nullable && !only.as_str().is_some_and(is_template) => {
                only.into()
            }
            _ => self.declare(place, field).into(),
        }
    }

    /// The parameter that is sent in this place under this name.
    pub fn parameter(&self, place: Place, wire: &str) -> Option<&Field> {
        self.parameters.get(self.names.get(&(place, wire.to_owned()))?)
    }

    /// The query or body parameter whose name on the wire reads like `name`.
    pub fn sent_as(&self, name: &str) -> Option<&Field> {
        let reads_so = |(place, wire): &(Place, String)| {
            matches!(place, Place::Query | Place::Body) && names::identifier(wire).is_some_and(|wire| wire == name)
        };
        self.names.iter().find(|(key, _)| reads_so(key)).map(|(_, name)| &self.parameters[name])
    }

    /// The placeholder for a secret.
    pub fn secret(&mut self, name: String, required: bool) -> String {
        let placeholder = format!("{{{name}}}");
        self.secrets.insert(name, required);
        placeholder
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.headers.contains_key(&name.to_ascii_lowercase())
    }

    /// Adds a header, unless there is one of that name.
    pub fn header(&mut self, name: &str, value: impl Into<Json>) {
        self.headers.entry(name.to_ascii_lowercase()).or_insert((name.to_owned(), value.into()));
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.parameters.values().map(|field| &field.schema)
    }

    pub fn parameters(&self, writer: &mut SchemaWriter<'_>) -> Json {
        Json::object(self.parameters.iter().map(|(name, it)| (name, writer.field(it)))).unless_empty()
    }

    /// A secret needs listing if it is optional, or if it could be a misspelled parameter.
    pub fn credentials(&self) -> Json {
        let is_near = |name| nearest(name, self.parameters.keys().map(String::as_str)).is_some();
        let listed = self.secrets.iter().filter_map(|(name, required)| match required {
            false => Some(Json::object([("name", name.as_str().into()), ("required", Json::Bool(false))])),
            true => is_near(name).then(|| name.as_str().into()),
        });
        listed.collect::<Json>().unless_empty()
    }

    pub fn execution(&self, method: &str) -> Json {
        let keyed = |map: &IndexMap<String, Json>| {
            Json::object(map.iter().map(|(key, value)| (literal_template(key), value.clone()))).unless_empty()
        };
        Json::object([
            ("type", "http".into()),
            ("method", method.into()),
            ("url", self.url.as_str().into()),
            ("headers", Json::object(self.headers.values().cloned()).unless_empty()),
            ("cookies", keyed(&self.cookies)),
            ("query_params", keyed(&self.query)),
            ("body", self.body.clone()),
            ("pagination", self.pagination.clone()),
        ])
    }
}
