//! The start of a tool's URL, and the `{name}` syntax that servers and paths share.

use matimo_spec::{Field, Kind, Schema};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::draft::{Draft, Place};
use crate::json::{Json, NULL};
use crate::tool::Context;
use crate::{names, prose};

/// With the braces among these, nothing that is left can be read as a placeholder.
const NOT_IN_URLS: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\').add(b'`').add(b'{').add(b'}').add(b'#');

/// A URL's template, with each `{name}` replaced by what `variable` gives for the text so far and
/// the name.
pub fn expand(text: &str, mut variable: impl FnMut(&str, &str) -> Result<String, String>) -> Result<String, String> {
    let mut url = String::new();
    for piece in text.split_inclusive('}') {
        match piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{')) {
            Some((before, name)) if !name.is_empty() => {
                url += &encode(before);
                url += &variable(&url, name)?;
            }
            _ => url += &encode(piece),
        }
    }
    Ok(url)
}

pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, NOT_IN_URLS).to_string()
}

/// What comes before the operation's path, with no `/` at its end.
pub fn base(context: &Context<'_>, draft: &mut Draft) -> Result<String, String> {
    if let Some(server) = &context.options.server {
        return Ok(server.trim_end_matches('/').to_owned());
    }
    let mut servers: &[Json] = &[];
    for level in [&context.document.root, context.operation.item, context.operation.node] {
        servers = Some(level.list("servers")?).filter(|list| !list.is_empty()).unwrap_or(servers);
    }
    let is_absolute = |server: &&Json| server["url"].as_str().is_some_and(|url| url.contains("://"));
    let server = servers.iter().find(is_absolute).or(servers.first());
    let secure = server.and_then(|server| Some(server["url"].as_str()?.replacen("http://", "https://", 1)));
    let server = servers.iter().find(|other| other["url"].as_str() == secure.as_deref()).or(server);
    let written = match server {
        Some(server) => server["url"].as_str().ok_or("the server has no `url`")?.trim(),
        None => "/",
    };
    let variables = server.map_or(&NULL, |server| &server["variables"]);
    let url = expand(written, |before, name| Ok(variable(context, draft, before, name, &variables[name])))?;
    let url = url.trim_end_matches('/');
    let first = url.split('/').next().unwrap_or_default();
    Ok(if url.contains("://") || url.starts_with('{') && !first.contains('.') {
        url.to_owned()
    } else if let Some(host) = url.strip_prefix("//") {
        format!("https://{host}")
    } else if first.contains('.') && !first.starts_with('.') {
        format!("https://{url}")
    } else {
        // Relative to wherever the description is served, which only the operator knows.
        let path = url.trim_start_matches(['.', '/']);
        format!(
            "{{{}}}{}{path}",
            names::credential(context.service, "base_url"),
            if path.is_empty() { "" } else { "/" }
        )
    })
}

/// A caller may pick among listed values. Any other variable is fixed, since free text there would
/// let a model choose who receives the credentials.
fn variable(context: &Context<'_>, draft: &mut Draft, before: &str, name: &str, variable: &Json) -> String {
    if let Some(declared) = draft.parameter(Place::Server, name) {
        return format!("{{{}}}", declared.name);
    }
    let listed: Vec<_> = variable["enum"].items().iter().filter_map(Json::to_text).collect();
    let Some(default) = variable["default"].to_text().or(listed.first().cloned()) else {
        return format!("{{{}}}", names::credential(context.service, name));
    };
    let is_label = |text: &String| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let in_host_or_path = before.contains("://") && !before.ends_with(':');
    if listed.len() < 2 || !listed.contains(&default) || !listed.iter().all(is_label) || !in_host_or_path {
        return encode(&default);
    }
    let schema = Schema {
        description: prose::clip(variable["description"].as_str().unwrap_or("Which server to call."), prose::PARAMETER),
        choices: listed.into_iter().map(Into::into).collect(),
        default: Some(default.into()),
        ..Kind::String.into()
    };
    draft.declare(Place::Server, Field { name: name.to_owned(), schema, ..Field::default() })
}
