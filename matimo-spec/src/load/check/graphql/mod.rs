//! The key `graphql`, and GraphQL text that stands in a template instead.

mod document;

use serde_json::Value;

use super::scope::Scope;
use crate::load::table::{Item, Table};
use crate::{
    Body, Encoding, EncodingFormat, Field, Http, Kind, Method, Node, Part, QueryPair, SuccessWhen, Template, Types,
    nearest,
};
use document::{Operation, Variable};

const KEYWORDS: [&str; 4] = ["query", "mutation", "subscription", "fragment"];

/// Makes the request from the operation's text, with the parameters as its variables.
pub(super) fn read(item: Item<'_>, execution: Table<'_>, scope: &mut Scope<'_>, http: &mut Http) {
    if let Some(body) = execution.get("body") {
        body.error("`graphql` makes the body, so `body` can't be given too", "remove `body`");
    }
    let Some(text) = item.word() else { return };
    let operation = match Operation::read(text) {
        Ok(operation) => operation,
        Err(problem) => return item.error(format!("the GraphQL text {problem}"), "write one whole operation"),
    };
    for name in operation.undeclared() {
        let help = match nearest(name, operation.variables.iter().map(|variable| variable.name)) {
            Some(meant) => format!("did you mean `${meant}`?"),
            None => format!("declare it, as in `query(${name}: String)`"),
        };
        let at = item.findings.narrow(item.node.at, &format!("${name}"));
        item.findings.error(at, format!("the GraphQL variable `${name}` is not declared"), help);
    }
    let variables: Vec<_> =
        operation.variables.iter().filter_map(|variable| Some((variable.name, bind(variable, item, scope)?))).collect();
    if http.method == Method::Get {
        if operation.is_mutation {
            item.error("a GraphQL mutation can't be sent with GET", "write `method: POST`");
        }
        return in_query(text, &variables, item, scope, http);
    }
    let mut body = vec![("query".to_owned(), Node::Literal(text.into()))];
    if !variables.is_empty() {
        let variables =
            variables.into_iter().map(|(name, part)| (name.to_owned(), Node::Template(Template(vec![part]))));
        body.push(("variables".to_owned(), Node::Object(variables.collect())));
    }
    http.body = Some(Body::Json(Node::Object(body)));
}

/// A GraphQL service reports failure with status 200 and a list of `errors`.
pub(super) fn has_no_errors() -> SuccessWhen {
    SuccessWhen { pointer: "/errors/0".to_owned(), equals: Value::Null, error: Some("/errors".to_owned()) }
}

fn in_query(text: &str, variables: &[(&str, Part)], item: Item<'_>, scope: &mut Scope<'_>, http: &mut Http) {
    http.query.push(QueryPair("query".to_owned(), Some(Template::text(text))));
    let sources = variables.iter().filter_map(|(name, part)| match part {
        Part::Argument(slot) => Some(*slot),
        _ => {
            item.error(format!("the credential `{name}` can't be a variable of a GET"), "write `method: POST`");
            None
        }
    });
    let sources: Vec<_> = sources.collect();
    if !sources.is_empty() {
        let stand_in = Field { name: "$variables".to_owned(), schema: Kind::String.into(), ..Field::default() };
        let (target, format) = (scope.add_slot(stand_in, item.node.at), EncodingFormat::JsonCompact);
        (scope.slots[target].encoded, scope.slots[target].is_sent) = (Some(format), true);
        http.encodings.push(Encoding { format, sources, target });
        http.query.push(QueryPair("variables".to_owned(), Some(Template(vec![Part::Argument(target)]))));
    }
}

/// The parameter or declared credential that gives a variable its value.
fn bind(variable: &Variable<'_>, item: Item<'_>, scope: &mut Scope<'_>) -> Option<Part> {
    let Variable { name, kind, .. } = variable;
    let at = item.findings.narrow(item.node.at, &format!("${name}"));
    if scope.credentials.has(name) {
        return Some(Part::Credential(scope.credentials.position(name, at)));
    }
    let Some(slot) = scope.slot(name) else {
        let help = match nearest(name, scope.parameters().iter().map(|field| field.name.as_str())) {
            Some(meant) => format!("did you mean `${meant}`?"),
            None => format!("declare `{name}` under `parameters`"),
        };
        item.findings.error(at, format!("the GraphQL variable `${name}` names no parameter"), help);
        return None;
    };
    scope.slots[slot].is_sent = true;
    let schema = &scope.field(slot).schema;
    let declared = &scope.schema(slot).kind;
    if !fits(&scope.types, kind, declared) {
        let message = format!("the GraphQL variable `${name}` is `{kind}`, but its parameter is `{}`", declared.name());
        item.findings.error(at, message, "give both the same type");
    } else if kind.ends_with('!') && !variable.has_default && scope.may_be_absent(slot) {
        let message = format!("the GraphQL variable `${name}` is `{kind}`, but its parameter is optional");
        item.findings.error(at, message, format!("give `{name}` a `default`, or `required: true`"));
    } else if kind.ends_with('!') && schema.nullable {
        let message = format!("the GraphQL variable `${name}` is `{kind}`, but its parameter may be `null`");
        item.findings.error(at, message, format!("remove `nullable` from `{name}`"));
    }
    Some(Part::Argument(slot))
}

/// Whether GraphQL accepts this kind of value for a type. Only its built-in types are known.
fn fits(types: &Types, graphql: &str, kind: &Kind) -> bool {
    let graphql = graphql.trim_end_matches('!');
    if let Some(item) = graphql.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        // One value stands for a list of one.
        return fits(types, item, if let Kind::Array(items) = kind { &types.resolve(items).kind } else { kind });
    }
    let accepted: &[&str] = match graphql {
        "String" => &["string"],
        "ID" => &["string", "integer", "number"],
        "Int" | "Float" => &["integer", "number"],
        "Boolean" => &["boolean"],
        _ => return true,
    };
    kind.name() == "any" || accepted.contains(&kind.name())
}

/// Refuses a placeholder in GraphQL text, where `orders{id}` is a selection and a value would be
/// code. True if the item is such text, or JSON text that holds some as its `query`.
pub(super) fn check_template(item: Item<'_>, scope: &Scope<'_>) -> bool {
    let text = item.node.spelling().unwrap_or_default();
    let graphql = match embedded_query(text) {
        Some(query) => Some(query).filter(|query| is_graphql(query, true)),
        None => Some(text).filter(|text| is_graphql(text, item.name == "query" || item.name == "body")),
    };
    if let Some(name) = graphql.and_then(|graphql| scope.first_placeholder(graphql)) {
        item.findings.error(
            item.findings.narrow(item.node.at, &format!("{{{name}}}")),
            format!("`{{{name}}}` is used in GraphQL text, where it would be replaced by a value"),
            "write the text under `graphql` in place of `body`, and pass values as variables such as `$id`",
        );
    }
    graphql.is_some()
}

/// The content of the string under `"query"` in JSON text.
fn embedded_query(json: &str) -> Option<&str> {
    let (_, rest) = json.trim_start().strip_prefix(['{', '['])?.split_once("\"query\"")?;
    let content = rest.trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
    let end = content.match_indices('"').find(|(at, _)| !content[..*at].ends_with('\\'))?.0;
    Some(&content[..end])
}

/// `may_be_anonymous` allows for the short form, `{ viewer { id } }`, which has no keyword to go by.
fn is_graphql(text: &str, may_be_anonymous: bool) -> bool {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let lines = text.lines().map(str::trim).skip_while(|line| line.is_empty() || line.starts_with('#'));
    let text = lines.collect::<Vec<_>>().join(" ").replace("\\n", " ");
    let text = text.trim();
    // A lone pair of braces is a placeholder in prose, as in `query {term}`.
    let is_nested = text.split('}').any(|piece| piece.matches('{').count() > 1);
    if !text.ends_with('}') || !is_nested {
        return false;
    }
    let (head, selection) = text.split_at(text.find(['{', '(', '@']).unwrap_or_default());
    match head.split_whitespace().collect::<Vec<_>>()[..] {
        [keyword] | [keyword, _] | [keyword @ "fragment", _, "on", _] => KEYWORDS.contains(&keyword),
        [] if may_be_anonymous => {
            let field = selection.strip_prefix('{').unwrap_or_default().trim_start();
            let rest = field.trim_start_matches(is_name);
            // After an alias comes a field, where a map would have a value.
            let rest = rest.strip_prefix(':').map_or(rest, |aliased| {
                let after = aliased.trim_start().trim_start_matches(is_name);
                if after.len() < aliased.trim_start().len() && after.trim_start().starts_with(['(', '{']) {
                    after
                } else {
                    ""
                }
            });
            field.starts_with(is_name) && rest.trim_start().starts_with(|c| c == '(' || c == '{' || is_name(c))
        }
        _ => false,
    }
}
