//! Swagger 2.0, rewritten as OpenAPI 3. Schemas stay under `definitions`, where references find them.

use indexmap::IndexMap;

use crate::Document;
use crate::json::Json;
use crate::operation::{MAX_PARAMETERS, METHODS, limit_operations};

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
/// What a parameter says of itself. Its other keys are those of its schema.
const PARAMETER_KEYS: [&str; 7] =
    ["name", "in", "description", "required", "collectionFormat", "x-ms-skip-url-encoding", "x-multi-segment"];
/// Each operation gets a copy of what it refers to and of a body for each media type.
const MAX_COPIED_NODES: usize = 5_000_000;
const MAX_MEDIA_TYPES: usize = 16;

/// The keys that OpenAPI 3 has in place of Swagger's, or spells otherwise.
pub fn upgrade(document: &Document) -> Result<[(&'static str, Json); 3], String> {
    let root = &document.root;
    let mut paths = IndexMap::new();
    let (mut operations, mut copied) = (0, 0);
    for (path, item) in root["paths"].entries() {
        let Some(item) = document.resolve(item).ok().filter(|_| !path.starts_with("x-")) else {
            paths.insert(path, item.clone());
            continue;
        };
        let mut upgraded = IndexMap::new();
        for (key, node) in item.entries().filter(|(key, _)| *key != "parameters") {
            let resolved = document.resolve(node).ok().filter(|_| METHODS.contains(&key.to_lowercase().as_str()));
            let node = resolved.map_or_else(|| node.clone(), |node| operation(document, item, node));
            (operations, copied) = (operations + usize::from(resolved.is_some()), copied + node.size());
            limit_operations(operations)?;
            if copied > MAX_COPIED_NODES {
                return Err(format!(
                    "its operations come to over {MAX_COPIED_NODES} values once their references are followed"
                ));
            }
            upgraded.insert(key, node);
        }
        paths.insert(path, Json::object(upgraded));
    }
    let paths = if root["paths"].is_object() { Json::object(paths) } else { root["paths"].clone() };
    let schemes = root["securityDefinitions"].entries().map(|(name, scheme)| match scheme["type"].as_str() {
        Some("basic") => (name, Json::object([("type", "http".into()), ("scheme", "basic".into())])),
        _ => (name, scheme.clone()),
    });
    let components = Json::object([("securitySchemes", Json::object(schemes))]);
    Ok([("paths", paths), ("servers", servers(root, &root["schemes"])), ("components", components)])
}

fn servers(root: &Json, schemes: &Json) -> Json {
    let base_path = root["basePath"].as_str().unwrap_or_default().trim_start_matches('/');
    let allows =
        |scheme| schemes.items().iter().any(|listed| listed.as_str().is_some_and(|it| it.eq_ignore_ascii_case(scheme)));
    let url = match root["host"].as_str().map(|host| host.trim().trim_end_matches('/')).filter(|host| !host.is_empty())
    {
        Some(host) if host.contains("://") => format!("{host}/{base_path}"),
        Some(host) => {
            format!("{}://{host}/{base_path}", if allows("http") && !allows("https") { "http" } else { "https" })
        }
        None => format!("/{base_path}"),
    };
    [Json::object([("url", url.into())])].into_iter().collect()
}

fn operation(document: &Document, item: &Json, node: &Json) -> Json {
    let mut upgraded: IndexMap<_, _> = node.entries().map(|(key, value)| (key, value.clone())).collect();
    let media_types = |key| {
        let listed = if node[key].items().is_empty() { &document.root[key] } else { &node[key] };
        listed.items().iter().filter_map(Json::as_str).take(MAX_MEDIA_TYPES).collect::<Vec<_>>()
    };
    if let Some(malformed) = [item, node].into_iter().find(|level| level.list("parameters").is_err()) {
        upgraded.insert("parameters", malformed["parameters"].clone());
        return Json::object(upgraded);
    }
    let (mut parameters, mut body, mut fields) = (Vec::new(), None, IndexMap::new());
    for written in
        [item, node].into_iter().flat_map(|level| level["parameters"].items().iter().take(MAX_PARAMETERS + 1))
    {
        // One that can't be read is left as it is, and reported with its operation.
        match document
            .resolve(written)
            .map(|parameter| (parameter, parameter["in"].as_str(), parameter["name"].to_text()))
        {
            Ok((parameter, Some("body"), _)) => body = Some(parameter),
            Ok((parameter, Some("formData"), Some(name))) => drop(fields.insert(name, parameter)),
            Ok((written, ..)) => parameters.push(parameter(written)),
            Err(_) => parameters.push(written.clone()),
        }
    }
    upgraded.insert("parameters", Json::Array(parameters));
    upgraded.insert(
        "requestBody",
        match body {
            Some(body) => Json::object([
                ("description", body["description"].clone()),
                ("required", body["required"].clone()),
                ("content", content(&media_types("consumes"), &body["schema"], &Json::Null)),
            ]),
            None if fields.is_empty() => Json::Null,
            None => form(&fields, &media_types("consumes")),
        },
    );
    let responses =
        node["responses"].entries().filter(|(status, _)| status.starts_with('2')).map(|(status, written)| {
            let Ok(response) = document.resolve(written) else { return (status, written.clone()) };
            let has_body = !response["schema"].is_null();
            let content =
                has_body.then(|| content(&media_types("produces"), &response["schema"], &response["examples"]));
            (status, Json::object([("headers", response["headers"].clone()), ("content", content.into())]))
        });
    upgraded.insert("responses", Json::object(responses));
    upgraded.insert(
        "servers",
        (!node["schemes"].items().is_empty()).then(|| servers(&document.root, &node["schemes"])).into(),
    );
    Json::object(upgraded)
}

fn content(media_types: &[&str], schema: &Json, examples: &Json) -> Json {
    let media_types = if media_types.is_empty() { &["application/json"] } else { media_types };
    let entry =
        |media_type: &&str| Json::object([("schema", schema.clone()), ("example", examples[*media_type].clone())]);
    Json::object(media_types.iter().map(|media_type| (*media_type, entry(media_type))))
}

fn schema(parameter: &Json) -> Json {
    if parameter["schema"].is_object() {
        return parameter["schema"].clone();
    }
    Json::object(
        parameter.entries().filter(|(key, _)| !PARAMETER_KEYS.contains(key)).map(|(key, it)| (key, it.clone())),
    )
}

fn has_type(node: &Json, name: &str) -> bool {
    node["type"].as_str().is_some_and(|written| written.trim().eq_ignore_ascii_case(name))
}

fn style(parameter: &Json) -> [(&'static str, Json); 2] {
    let format = parameter["collectionFormat"].as_str().unwrap_or("csv").trim().to_ascii_lowercase();
    let (style, explodes) = match format.as_str() {
        _ if !has_type(parameter, "array") => return [("style", Json::Null), ("explode", Json::Null)],
        "csv" => (None, has_type(&parameter["items"], "file")),
        "multi" => (None, true),
        "ssv" => (Some("spaceDelimited"), false),
        "pipes" => (Some("pipeDelimited"), false),
        "tsv" => (Some("tabDelimited"), false),
        // It is refused, by name, where the style is read.
        unknown => (Some(unknown), false),
    };
    [("style", style.into()), ("explode", Json::Bool(explodes))]
}

fn parameter(written: &Json) -> Json {
    let own = PARAMETER_KEYS.into_iter().map(|key| (key, written[key].clone()));
    Json::object(own.chain(style(written)).chain([("schema", schema(written))]))
}

fn form(fields: &IndexMap<String, &Json>, consumes: &[&str]) -> Json {
    let accepts = |wanted| consumes.iter().any(|listed| listed.starts_with(wanted));
    let has_file = fields.values().any(|field| has_type(field, "file") || has_type(&field["items"], "file"));
    let media_type = if has_file || accepts(MULTIPART) && !accepts(FORM) { MULTIPART } else { FORM };
    let described = |field: &Json| {
        let schema = schema(field);
        Json::object(
            schema.entries().map(|(key, it)| (key, it.clone())).chain([("description", field["description"].clone())]),
        )
    };
    let required: Json =
        fields.iter().filter(|(_, field)| field["required"].is_true()).map(|(name, _)| name.as_str()).collect();
    let properties = Json::object(fields.iter().map(|(name, field)| (name, described(field))));
    let encoding = Json::object(fields.iter().map(|(name, field)| (name, Json::object(style(field)))));
    let is_required = Json::flag(!required.items().is_empty());
    let schema = Json::object([("type", "object".into()), ("required", required), ("properties", properties)]);
    let content = Json::object([(media_type, Json::object([("schema", schema), ("encoding", encoding)]))]);
    Json::object([("required", is_required), ("content", content)])
}
