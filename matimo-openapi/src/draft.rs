//! A tool while it is put together, and the definition that it ends as.

use indexmap::IndexMap;
use matimo_spec::load::literal_template;
use matimo_spec::{Field, Kind, Schema, Style, nearest};

use crate::json::Json;
use crate::names;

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
    parameters: IndexMap<String, Field>,
    /// Each parameter's name, by its place and its name on the wire.
    names: IndexMap<(Place, String), String>,
    pub url: String,
    pub query: IndexMap<String, Json>,
    /// By name in lower case.
    headers: IndexMap<String, (String, Json)>,
    pub cookies: IndexMap<String, String>,
    pub body: Json,
    pub pagination: Json,
    pub authentication: Json,
    /// The secrets that it sends, and whether each is required.
    pub secrets: IndexMap<String, bool>,
    /// Sentences for the tool's description.
    pub hints: Vec<String>,
    /// What the user should know was left out or changed.
    pub notes: Vec<String>,
}

impl Draft {
    /// Adds a parameter for the field, whose name is as on the wire, and gives its placeholder.
    ///
    /// The name is in lower case, so it is never taken for a credential.
    pub fn declare(&mut self, place: Place, mut field: Field) -> String {
        let plain = names::identifier(&field.name).unwrap_or_else(|| "value".to_owned());
        let placed = format!("{}_{}", place.name(), plain.trim_start_matches('_'));
        let numbered = (2..).map(|number| format!("{placed}_{number}"));
        let mut candidates =
            [plain, placed.clone()].into_iter().chain(numbered).map(|name| names::shorten(&name, names::LONGEST));
        let name = candidates.find(|name| !self.parameters.contains_key(name)).unwrap_or_default();
        let wire = std::mem::replace(&mut field.name, name.clone());
        self.names.insert((place, wire), name.clone());
        self.parameters.insert(name.clone(), field);
        format!("{{{name}}}")
    }

    /// The template for a field: its only possible value if it must be sent, or else a parameter.
    pub fn template(&mut self, place: Place, field: Field) -> Json {
        let is_template = |text: &str| text.is_empty() || text.contains(['{', '}']);
        match field.schema.choices.as_slice() {
            [only] if field.required && !field.schema.nullable && !only.as_str().is_some_and(is_template) => {
                only.into()
            }
            _ => self.declare(place, field).into(),
        }
    }

    /// The parameter that is sent in this place under this name.
    pub fn name_of(&self, place: Place, wire: &str) -> Option<&str> {
        self.names.get(&(place, wire.to_owned())).map(String::as_str)
    }

    /// The query or body parameter whose name on the wire reads like `name`.
    pub fn sent_as(&self, name: &str) -> Option<&str> {
        let reads_so = |(place, wire): &(Place, String)| {
            matches!(place, Place::Query | Place::Body) && names::identifier(wire).is_some_and(|wire| wire == name)
        };
        self.names.iter().find(|(key, _)| reads_so(key)).map(|(_, name)| name.as_str())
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

    pub fn parameters(&self) -> Json {
        Json::object(self.parameters.iter().map(|(name, it)| (name, field(it)))).unless_empty()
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
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let cookie = ("Cookie".to_owned(), Json::from(cookies.join("; ")).unless_empty());
        let headers = self.headers.values().cloned().chain((!self.has_header("cookie")).then_some(cookie));
        Json::object([
            ("type", "http".into()),
            ("method", method.into()),
            ("url", self.url.as_str().into()),
            ("headers", Json::object(headers).unless_empty()),
            (
                "query_params",
                Json::object(self.query.iter().map(|(key, value)| (literal_template(key), value.clone())))
                    .unless_empty(),
            ),
            ("body", self.body.clone()),
            ("pagination", self.pagination.clone()),
        ])
    }
}

/// A schema as a definition writes it, for a reply or for the items of an array.
pub fn schema(schema: &Schema) -> Json {
    described(schema, &Field::default())
}

fn field(field: &Field) -> Json {
    described(&field.schema, field)
}

fn described(it: &Schema, field: &Field) -> Json {
    let (min, max) = match it.kind {
        Kind::String => ("minLength", "maxLength"),
        Kind::Array(_) => ("minItems", "maxItems"),
        _ => ("minimum", "maximum"),
    };
    let inner = |inner: &Schema| (inner.kind != Kind::Any || !inner.description.is_empty()).then(|| schema(inner));
    let nested = match &it.kind {
        Kind::Array(items) => ("items", inner(items).into()),
        Kind::Map(values) => ("additionalProperties", inner(values).into()),
        Kind::Object(fields) => {
            ("properties", Json::object(fields.iter().map(|it| (&it.name, self::field(it)))).unless_empty())
        }
        _ => ("", Json::Null),
    };
    let style = field.style.map(Style::name);
    Json::object([
        ("type", it.kind.name().into()),
        ("format", if it.kind == Kind::Binary { Some("binary") } else { it.format.as_deref() }.into()),
        ("required", Json::flag(field.required)),
        ("nullable", Json::flag(it.nullable)),
        ("description", Json::from(it.description.as_str()).unless_empty()),
        ("default", it.default.as_ref().into()),
        ("enum", it.choices.iter().collect::<Json>().unless_empty()),
        (min, it.min.clone().map(Json::Number).into()),
        (max, it.max.clone().map(Json::Number).into()),
        ("pattern", it.pattern.as_ref().map(|pattern| pattern.as_str()).into()),
        ("example", it.examples.first().into()),
        ("style", style.into()),
        ("path_segments", Json::flag(field.path_segments)),
        nested,
    ])
}
