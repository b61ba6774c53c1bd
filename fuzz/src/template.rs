//! Any text as a command's argument, and as a URL.

use matimo_spec::{Definition, Execution, Part, Template};
use serde_json::{Value, json};
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::checker::{assert_sound, check};

const PARAMETERS: [&str; 4] = ["id", "name", "$top", "a.b"];

pub fn run(text: &str) {
    if let Some(tool) = accepted(json!({"type": "command", "command": "echo", "args": [text]}))
        && let Execution::Command(command) = &tool.execution
    {
        assert_eq!(print(&tool, &command.args[0]), text);
    }
    if let Some(tool) = accepted(json!({"type": "http", "method": "GET", "url": text}))
        && let Execution::Http(http) = &tool.execution
    {
        let address = text.trim().split(['?', '#']).next().unwrap();
        assert_eq!(print(&tool, &http.origin) + &print(&tool, &http.path), address);
        assert!(!http.open_origin || tool.credentials.is_empty(), "a caller picks who gets the credentials");
    }
}

fn accepted(execution: Value) -> Option<Definition> {
    let parameters = Value::from_iter(PARAMETERS.map(|name| (name, json!({"type": "string", "required": true}))));
    let source = json!({"name": "t", "parameters": parameters, "execution": execution});
    let definition = check(&source.to_string()).tools.pop()?.definition;
    assert_sound(&definition);
    Some(definition)
}

/// The template as an author writes it.
fn print(tool: &Definition, template: &Template) -> String {
    let escape = |piece: &str| match piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{')) {
        Some((before, name)) if is_name(name) => format!("{before}{{{{{name}}}}}"),
        _ => piece.to_owned(),
    };
    let part = |part: &Part| match part {
        Part::Text(text) => text.split_inclusive('}').map(escape).collect(),
        placeholder => tool.spell(&Template(vec![placeholder.clone()])),
    };
    template.0.iter().map(part).collect()
}

/// An identifier, a parameter, or a parameter that is mistyped with a `-`.
fn is_name(name: &str) -> bool {
    let is_identifier =
        |name: &str| name.starts_with(|c| c == '_' || is_xid_start(c)) && name.chars().all(is_xid_continue);
    let folded = name.replace(['-', '_'], "").to_lowercase();
    is_identifier(name)
        || PARAMETERS.contains(&name)
        || is_identifier(&name.replace('-', "_")) && PARAMETERS.contains(&&*folded)
}
