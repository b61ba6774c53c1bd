//! Parameters in the path, the query, headers and cookies.

use indexmap::IndexMap;
use matimo_spec::{Field, Kind, Schema, Style, validate};

use crate::draft::{Draft, Place};
use crate::json::Json;
use crate::operation::MAX_PARAMETERS;
use crate::schemas::{annotate, forms};
use crate::tool::Context;
use crate::{media, names, prose, security, server};

/// OpenAPI says to ignore the first two, and the HTTP client writes the rest.
const NOT_PARAMETERS: [&str; 8] = [
    "accept",
    "content-type",
    "accept-encoding",
    "connection",
    "content-length",
    "host",
    "transfer-encoding",
    "cookie",
];
/// Descriptions often list these as parameters, but a model must not be asked for a secret.
const SECRET_NAMES: [&str; 9] = [
    "authorization",
    "api_key",
    "apikey",
    "x_api_key",
    "x_apikey",
    "x_auth_token",
    "x_access_token",
    "x_api_token",
    "private_token",
];

struct Parameter<'a> {
    name: String,
    place: Place,
    node: &'a Json,
}

/// Adds the operation's parameters, and gives the template of its path.
pub fn apply(context: &Context<'_>, draft: &mut Draft) -> Result<String, String> {
    let mut parameters = collect(context)?;
    let path = path(context, draft, &mut parameters)?;
    for parameter in parameters.values() {
        let required = parameter.node["required"].is_true();
        let added = match parameter.place {
            Place::Query if draft.query.contains_key(&parameter.name) => Ok(()),
            Place::Query => query(context, draft, parameter),
            Place::Header => header(context, draft, parameter),
            Place::Cookie if draft.cookies.contains_key(&parameter.name) => Ok(()),
            Place::Cookie => cookie(context, draft, parameter),
            _ => {
                draft.notes.push(format!("{} is left out: the path has no place for it", parameter.label()));
                continue;
            }
        };
        match added {
            Err(cause) if required => return Err(format!("{}: {cause}", parameter.label())),
            Err(cause) => draft.notes.push(format!("{} is left out: {cause}", parameter.label())),
            Ok(()) => {}
        }
    }
    Ok(path)
}

impl Parameter<'_> {
    fn label(&self) -> String {
        format!("the {} parameter `{:.100}`", self.place.name(), self.name)
    }

    fn style(&self) -> Option<&str> {
        self.node["style"].as_str()
    }

    fn explodes(&self) -> bool {
        self.node["explode"].is_true()
    }
}

/// The path's parameters, then the operation's, which replace those of the same place and name.
fn collect<'a>(context: &Context<'a>) -> Result<IndexMap<(Place, String), Parameter<'a>>, String> {
    let mut parameters = IndexMap::new();
    for level in [context.operation.item, context.operation.node] {
        for (index, node) in level.list("parameters")?.iter().enumerate() {
            let at = |cause: String| format!("`parameters[{index}]` {cause}");
            let node = context.document.resolve(node).map_err(at)?;
            let name =
                node["name"].to_text().filter(|name| !name.is_empty()).ok_or_else(|| at("has no `name`".to_owned()))?;
            let written = node["in"].as_str().unwrap_or_default();
            let place = [Place::Path, Place::Query, Place::Header, Place::Cookie]
                .into_iter()
                .find(|place| place.name() == written);
            let place =
                place.ok_or_else(|| at(format!("has `in: {written:.40}`, not path, query, header or cookie")))?;
            let key = if place == Place::Header { name.to_ascii_lowercase() } else { name.clone() };
            parameters.insert((place, key), Parameter { name, place, node });
            if parameters.len() > MAX_PARAMETERS {
                return Err(format!("it has more than {MAX_PARAMETERS} parameters"));
            }
        }
    }
    Ok(parameters)
}

fn field(context: &Context<'_>, parameter: &Parameter<'_>, draft: &mut Draft) -> Field {
    let (node, types) = (parameter.node, &context.schemas.stated);
    let content = media::choose(context.document, &node["content"]);
    let written = content.map_or(&node["schema"], |chosen| &chosen.content["schema"]);
    let mut schema = context.schema(written, draft);
    let written = context.document.resolve(written).unwrap_or(written);
    if let Some(description) = node["description"].as_str() {
        schema.description = prose::clip(description, prose::PARAMETER);
        annotate(&mut schema.description, written, true);
    }
    annotate(&mut schema.description, node, true);
    let is_json = content.is_some_and(|chosen| chosen.content_type.contains("json"));
    let is_structured = forms(types, &schema).into_iter().all(is_structured);
    if *context.schemas.kind(&schema) == Kind::Any || content.is_some() && !(is_json && is_structured) {
        schema = Schema { description: types.description(&schema).to_owned(), ..Kind::String.into() };
        if is_json {
            prose::append(&mut schema.description, "Give it as JSON text.");
        }
    }
    // A URL or header has no `null`.
    schema.nullable = false;
    schema.examples.splice(..0, node["example"].to_scalar().filter(|example| example.to_string().len() <= 200));
    let required = node["required"].is_true() || parameter.place == Place::Path;
    // A header that must be sent and has a default is a version or the like.
    let default = written["default"].to_scalar().filter(|_| required && parameter.place == Place::Header);
    schema.default = default.and_then(|mut value| validate::value(types, &schema, &mut value).is_ok().then_some(value));
    Field {
        name: parameter.name.clone(),
        required: required && schema.default.is_none(),
        style: (is_json && is_structured).then_some(Style::Json),
        path_segments: parameter.place == Place::Path && holds_slashes(node, written),
        schema,
        ..Field::default()
    }
}

fn is_structured(form: &Schema) -> bool {
    matches!(form.kind, Kind::Array(_) | Kind::Object(_) | Kind::Map(_))
}

/// Whether a schema allows a list, and whether it allows an object.
fn structures(context: &Context<'_>, schema: &Schema) -> (bool, bool) {
    let forms = forms(&context.schemas.stated, schema);
    let allows = |name| forms.iter().any(|form| form.kind == Kind::Any || form.kind.name() == name);
    (allows("array"), allows("object"))
}

/// Whether a path parameter is a name such as `projects/p/topics/t`, whose slashes are the path's own.
fn holds_slashes(parameter: &Json, schema: &Json) -> bool {
    let is_marked = ["x-multi-segment", "x-ms-skip-url-encoding", "allowReserved"]
        .into_iter()
        .any(|key| parameter[key].is_true() || schema[key].is_true());
    // A slash in a class such as `[^/]` is not one that a value must have.
    let pattern = schema["pattern"].as_str().filter(|pattern| !pattern.starts_with("/^")).unwrap_or_default();
    let mut outside_classes = pattern.split(']').map(|piece| piece.split('[').next().unwrap_or_default());
    let is_format = |word: &str| {
        let word = word.trim_start_matches(['`', '"', '\'']);
        word.split_once('/').is_some_and(|(collection, rest)| {
            !collection.is_empty()
                && collection.chars().all(|c| c.is_ascii_alphabetic())
                && rest.starts_with(['{', '*', '['])
        })
    };
    is_marked
        || outside_classes.any(|piece| piece.contains('/'))
        || parameter["description"].as_str().is_some_and(|text| text.split_whitespace().any(is_format))
}

fn path(
    context: &Context<'_>,
    draft: &mut Draft,
    parameters: &mut IndexMap<(Place, String), Parameter<'_>>,
) -> Result<String, String> {
    // Some descriptions add a fragment to tell operations on one path apart.
    let written = context.operation.path.split('#').next().unwrap_or_default();
    let mut templates = IndexMap::<String, String>::new();
    let path = server::expand(written, |_, name| {
        // `{+name}` is a URI template's way to keep slashes.
        let (name, keeps_slashes) = name.strip_prefix('+').map_or((name, false), |name| (name, true));
        if let Some(template) = templates.get(name) {
            return Ok(template.clone());
        }
        let template = match parameters.shift_remove(&(Place::Path, name.to_owned())) {
            Some(parameter) => segment(context, draft, &parameter, keeps_slashes)
                .map_err(|cause| format!("{}: {cause}", parameter.label()))?,
            None if templates.len() > MAX_PARAMETERS => {
                return Err(format!("it has more than {MAX_PARAMETERS} parameters"));
            }
            None => {
                draft.notes.push(format!("the path's `{{{name:.100}}}` is not declared, so it is taken to be text"));
                draft.declare(
                    Place::Path,
                    Field { name: name.to_owned(), required: true, schema: Kind::String.into(), ..Field::default() },
                )
            }
        };
        templates.insert(name.to_owned(), template.clone());
        Ok(template)
    })?;
    Ok(if path.starts_with('/') || path.is_empty() { path } else { format!("/{path}") })
}

fn segment(
    context: &Context<'_>,
    draft: &mut Draft,
    parameter: &Parameter<'_>,
    keeps_slashes: bool,
) -> Result<String, String> {
    let mut field = field(context, parameter, draft);
    field.path_segments |= keeps_slashes;
    field.style = field.style.or(simple_style(context, &field.schema, parameter));
    let start = match parameter.style().unwrap_or("simple") {
        "simple" => String::new(),
        "label" => ".".to_owned(),
        "matrix" if field.style == Some(Style::Spread) => ";".to_owned(),
        "matrix" => format!(";{}=", server::encode(&parameter.name)),
        other => {
            field.style =
                Some(delimited(other).ok_or_else(|| format!("`style: {other:.40}` is not a style for a path"))?);
            String::new()
        }
    };
    if start.is_empty() && field.style == Some(Style::Repeat) {
        field.style = Some(Style::Comma);
    }
    Ok(start + &draft.declare(Place::Path, field))
}

/// The style of a value in a path or header.
fn simple_style(context: &Context<'_>, schema: &Schema, parameter: &Parameter<'_>) -> Option<Style> {
    match (structures(context, schema), parameter.explodes()) {
        ((false, false), _) => None,
        ((_, true), true) => Some(Style::Spread),
        (_, true) if parameter.place == Place::Path => Some(Style::Repeat),
        _ => Some(Style::Comma),
    }
}

/// `tabDelimited` is no style of OpenAPI 3: it stands for Swagger's `tsv`.
fn delimited(style: &str) -> Option<Style> {
    let styles = [("spaceDelimited", Style::Space), ("pipeDelimited", Style::Pipe), ("tabDelimited", Style::Tab)];
    styles.into_iter().find(|(name, _)| *name == style).map(|(_, style)| style)
}

fn query(context: &Context<'_>, draft: &mut Draft, parameter: &Parameter<'_>) -> Result<(), String> {
    if security::repeats_token(&parameter.name, parameter.node["description"].as_str().unwrap_or_default(), draft) {
        return Ok(());
    }
    if let Some(secret) = secret(context, draft, parameter) {
        draft.query.insert(parameter.name.clone(), secret.into());
        return Ok(());
    }
    for field in styled(context, field(context, parameter, draft), parameter.node)? {
        if draft.query.contains_key(&field.name) {
            draft.notes.push(format!("the query key `{:.100}` is declared twice, and is sent once", field.name));
            continue;
        }
        let (key, value) = (field.name.clone(), draft.template(Place::Query, field));
        draft.query.insert(key, value);
    }
    Ok(())
}

/// The style of a value in a query, a form or a cookie, given the `style` and `explode` of `node`.
pub fn pair_style(context: &Context<'_>, schema: &Schema, node: &Json) -> Result<Option<Style>, String> {
    let style = node["style"].as_str().unwrap_or("form");
    let explodes = node["explode"].as_bool().unwrap_or(style == "form");
    Ok(Some(match (structures(context, schema), style, delimited(style)) {
        ((false, false), ..) => return Ok(None),
        (_, "deepObject", _) => Style::Brackets,
        ((_, true), "form", _) if explodes => Style::Spread,
        (_, "form", _) | ((true, false), _, Some(_)) if explodes => Style::Repeat,
        (_, "form" | "simple", _) => Style::Comma,
        (.., Some(delimited)) => delimited,
        _ => return Err(format!("`style: {style:.40}` is not a style for a query or a form")),
    }))
}

/// The fields that are sent for a query parameter or a form's property. The properties of an
/// exploded object are pairs like any other, so each becomes a field.
pub fn styled(context: &Context<'_>, mut field: Field, node: &Json) -> Result<Vec<Field>, String> {
    if field.style.is_none() {
        field.style = pair_style(context, &field.schema, node)?;
    }
    let schema = context.schemas.stated.resolve(&field.schema);
    let (Kind::Object(properties), Some(Style::Spread), None) = (&schema.kind, field.style, &schema.additional) else {
        return Ok(vec![field]);
    };
    let pair = |property: &Field| Field {
        name: property.name.clone(),
        required: property.required && field.required,
        style: structures(context, &property.schema).0.then_some(Style::Repeat),
        schema: Schema { nullable: false, ..property.schema.clone() },
        ..Field::default()
    };
    Ok(properties.iter().filter(|property| !property.read_only).map(pair).collect())
}

fn header(context: &Context<'_>, draft: &mut Draft, parameter: &Parameter<'_>) -> Result<(), String> {
    let name = parameter.name.as_str();
    let is_basic = name.eq_ignore_ascii_case("authorization") && !draft.authentication.is_null();
    if is_basic || draft.has_header(name) || NOT_PARAMETERS.iter().any(|it| name.eq_ignore_ascii_case(it)) {
        return Ok(());
    }
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c)) {
        return Err("no header can have that name".to_owned());
    }
    let value = match secret(context, draft, parameter) {
        Some(secret) => secret.into(),
        None => {
            let mut field = field(context, parameter, draft);
            field.style = field.style.or(parameter.style().and_then(delimited)).or(simple_style(
                context,
                &field.schema,
                parameter,
            ));
            draft.template(Place::Header, field)
        }
    };
    draft.header(name, value);
    Ok(())
}

fn secret(context: &Context<'_>, draft: &mut Draft, parameter: &Parameter<'_>) -> Option<String> {
    let name = names::identifier(&parameter.name)?;
    let is_token = parameter.place == Place::Header && security::TOKEN_NAMES.contains(&name.as_str());
    if is_token && draft.token.is_some() {
        return draft.token.clone();
    }
    if !is_token && !SECRET_NAMES.contains(&name.as_str()) {
        return None;
    }
    // Beside a scheme, the key in the query may be what is asked about, not who asks.
    if parameter.place == Place::Query
        && (!draft.secrets.is_empty() || !draft.authentication.is_null() || draft.has_header("authorization"))
    {
        return None;
    }
    let what = if name == "authorization" { name } else { security::key_name(&name) };
    Some(draft.secret(names::credential(context.service, &what), parameter.node["required"].is_true()))
}

fn cookie(context: &Context<'_>, draft: &mut Draft, parameter: &Parameter<'_>) -> Result<(), String> {
    if draft.has_header("cookie") {
        return Ok(());
    }
    for field in styled(context, field(context, parameter, draft), parameter.node)? {
        if !draft.cookies.contains_key(&field.name) {
            let (name, value) = (field.name.clone(), draft.declare(Place::Cookie, field));
            draft.cookies.insert(name, value.into());
        }
    }
    Ok(())
}
