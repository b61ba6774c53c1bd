//! Security schemes, as credentials that the operator supplies.

use crate::draft::Draft;
use crate::json::Json;
use crate::tool::Context;
use crate::{Document, Error, Options, names, prose};

/// What descriptions call a parameter that carries the caller's token.
pub const TOKEN_NAMES: [&str; 5] = ["token", "access_token", "auth_token", "api_token", "oauth_token"];

enum Scheme<'a> {
    /// A token in `Authorization`, after this word.
    Token(&'static str),
    Basic,
    Key {
        place: &'a str,
        name: &'a str,
    },
}

/// Refuses a scheme that the user asked for and the description does not have.
pub fn check_choice(document: &Document, options: &Options) -> Result<(), Error> {
    let known: Vec<_> = document.root["components"]["securitySchemes"].entries().map(|(name, _)| name).collect();
    let Some(unknown) = options.security.as_deref().filter(|wanted| !known.contains(wanted)) else {
        return Ok(());
    };
    let known = if known.is_empty() { "none".to_owned() } else { prose::names(known.into_iter()) };
    Err(Error::at(&document.path, format!("there is no security scheme `{unknown}`; it has {known}")))
}

/// Sends the first of the operation's alternatives that can be expressed.
pub fn apply(context: &Context<'_>, draft: &mut Draft) -> Result<(), String> {
    if draft.has_header("authorization") {
        return Ok(());
    }
    let own = context.operation.node;
    let level = if own["security"].is_null() { &context.document.root } else { own };
    if let Some(wrong) = level.list("security")?.iter().find(|requirement| !requirement.is_object()) {
        return Err(format!("`security` must list maps, not {}", wrong.kind()));
    }
    let names = |requirement| Json::entries(requirement).map(|(name, _)| name).collect::<Vec<_>>();
    let mut alternatives: Vec<_> = level["security"].items().iter().map(names).collect();
    let required = !alternatives.iter().any(Vec::is_empty);
    alternatives.retain(|names| !names.is_empty());
    if let Some(wanted) = context.options.security.as_deref() {
        alternatives.sort_by_key(|names| !names.contains(&wanted));
        if alternatives.is_empty() {
            alternatives.push(vec![wanted]);
        }
    }
    let mut refusal = None;
    for names in alternatives {
        let read = |name| scheme(context, name).map_err(|cause| format!("the security scheme `{name:.100}` {cause}"));
        let schemes = names.iter().map(|name| read(name)).collect::<Result<Vec<_>, _>>().and_then(compatible);
        match schemes {
            Ok(schemes) => {
                names.iter().zip(schemes).for_each(|(name, scheme)| send(context, draft, name, scheme, required));
                return Ok(());
            }
            Err(cause) => refusal = refusal.or(Some(cause)),
        }
    }
    if let Some(cause) = refusal.as_ref().filter(|_| required) {
        return Err(format!("{cause}; give the header yourself with `--header 'Authorization: …'`"));
    }
    draft.notes.extend(refusal.map(|cause| format!("no credentials are sent: {cause}")));
    Ok(())
}

fn compatible(schemes: Vec<Scheme<'_>>) -> Result<Vec<Scheme<'_>>, String> {
    match schemes.iter().any(|it| matches!(it, Scheme::Basic))
        && schemes.iter().any(|it| matches!(it, Scheme::Token(_)))
    {
        true => Err("two security schemes need the `Authorization` header at once".to_owned()),
        false => Ok(schemes),
    }
}

fn scheme<'a>(context: &Context<'a>, name: &str) -> Result<Scheme<'a>, String> {
    let node = &context.document.root["components"]["securitySchemes"][name];
    if node.is_null() {
        return Err("is not under `components.securitySchemes`".to_owned());
    }
    let node = context.document.resolve(node)?;
    let word = |key| node[key].as_str().unwrap_or_default().to_ascii_lowercase();
    match (word("type").as_str(), word("scheme").as_str()) {
        ("oauth2" | "openidconnect", _) | ("http", "bearer") => Ok(Scheme::Token("Bearer")),
        ("http", "token") => Ok(Scheme::Token("Token")),
        ("http", "basic") => Ok(Scheme::Basic),
        ("apikey", _) => match (node["in"].as_str(), node["name"].as_str()) {
            (Some(place @ ("header" | "query" | "cookie")), Some(name)) => Ok(Scheme::Key { place, name }),
            _ => Err("needs a `name`, and an `in` of header, query or cookie".to_owned()),
        },
        ("http", other) | (other, _) => Err(format!("is of the kind `{other:.40}`, which is not supported")),
    }
}

fn send(context: &Context<'_>, draft: &mut Draft, scheme_name: &str, scheme: Scheme<'_>, required: bool) {
    let named = |what| names::credential(context.service, &qualified(context, scheme_name, &scheme, what));
    match scheme {
        Scheme::Token(_) if draft.has_header("authorization") => {}
        Scheme::Token(word) => {
            let token = draft.secret(named("token"), required);
            draft.header("Authorization", format!("{word} {token}"));
            draft.token = Some(token);
        }
        Scheme::Basic => {
            draft.authentication = Json::object([
                ("type", "basic".into()),
                ("username_env", named("username").into()),
                ("password_env", named("password").into()),
                ("required", (!required).then_some(Json::Bool(false)).into()),
            ]);
        }
        Scheme::Key { place: "header", name } if draft.has_header(name) => {}
        Scheme::Key { place, name } => {
            let key = draft.secret(named(&key_name(name)), required);
            match place {
                "header" => draft.header(name, key),
                "query" => drop(draft.query.insert(name.to_owned(), key.into())),
                _ => drop(draft.cookies.insert(name.to_owned(), key.into())),
            }
        }
    }
}

/// Whether a query parameter or a body's property is another place for the token that is sent already.
/// One that is not said to authenticate may be a token that the operation is about.
pub fn repeats_token(name: &str, description: &str, draft: &Draft) -> bool {
    let description = description.to_lowercase();
    let authenticates = ["authentication token", "auth token", "oauth access token.", "oauth 2.0 token for"];
    draft.token.is_some()
        && names::identifier(name).is_some_and(|name| TOKEN_NAMES.contains(&name.as_str()))
        && authenticates.iter().any(|words| description.starts_with(words))
}

/// Two schemes that are sent alike hold different secrets, such as a user's token and an admin's.
fn qualified(context: &Context<'_>, name: &str, own: &Scheme<'_>, what: &str) -> String {
    let is_alike = |other: Scheme<'_>| match (own, other) {
        (Scheme::Key { name: own, .. }, Scheme::Key { name, .. }) => key_name(own) == key_name(name),
        (own, other) => std::mem::discriminant(own) == std::mem::discriminant(&other),
    };
    let schemes = context.document.root["components"]["securitySchemes"].entries();
    let mut others = schemes.take(100).filter(|(other, _)| *other != name);
    match names::identifier(name).filter(|_| others.any(|(other, _)| scheme(context, other).is_ok_and(is_alike))) {
        Some(name) if name.ends_with(what) => name,
        Some(name) => format!("{name}_{what}"),
        None => what.to_owned(),
    }
}

/// What to call the secret in a header or query key. The ending makes sure that it is masked.
pub fn key_name(wire: &str) -> String {
    let name = names::identifier(wire).unwrap_or_default();
    match name.strip_prefix("x_").unwrap_or(&name) {
        "" | "key" | "apikey" | "authorization" => "api_key".to_owned(),
        name if ["key", "token", "secret", "password"].iter().any(|end| name.ends_with(end)) => name.to_owned(),
        name => format!("{name}_key"),
    }
}
