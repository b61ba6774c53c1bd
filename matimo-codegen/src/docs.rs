//! Descriptions as rustdoc. They are someone else's text, so nothing in them may become a
//! doctest, an intra-doc link or HTML. Code spans and web links are kept.

use std::ops::RangeInclusive;

use matimo_spec::{Definition, Execution, Field, Kind, Types};

/// Characters that hide or reorder text, which rustc and clippy refuse in source code.
pub(crate) const INVISIBLE: [RangeInclusive<char>; 4] =
    ['\u{ad}'..='\u{ad}', '\u{200b}'..='\u{200f}', '\u{202a}'..='\u{202e}', '\u{2060}'..='\u{2069}'];

pub(crate) fn tool(definition: &Definition) -> String {
    let action = match &definition.execution {
        Execution::Http(http) => format!("sends an HTTP {}", http.method.as_str()),
        Execution::Command(command) => format!("runs `{}`", command.program),
        Execution::Function { handler } => format!("is handled by `{handler}`"),
        Execution::Mcp(mcp) => format!("calls `{}` on an MCP server", mcp.tool),
    };
    let mut text = format!("{}\n\nThe tool `{}` {action}.", definition.description, definition.name);
    let credentials: Vec<_> =
        definition.credentials.iter().map(|credential| format!("`{}`", credential.name)).collect();
    if !credentials.is_empty() {
        text += &format!(" It uses {}.", credentials.join(", "));
    }
    if definition.requires_approval {
        text += " A call requires approval.";
    } else if definition.model_requires_approval {
        text += " A model's call requires approval.";
    }
    comment(&text)
}

pub(crate) fn field(field: &Field, types: &Types) -> String {
    let schema = types.resolve(&field.schema);
    let mut facts = Vec::new();
    facts.extend(field.schema.default.as_ref().map(|default| format!("Default: `{default}`.")));
    if (schema.kind != Kind::String || schema.is_const) && !schema.choices.is_empty() {
        let choices: Vec<_> = schema.choices.iter().map(ToString::to_string).collect();
        facts.push(format!("One of {}.", choices.join(", ")));
    }
    let of = if matches!(schema.kind, Kind::Number | Kind::Integer) { "" } else { " length" };
    facts.extend(schema.min.as_ref().map(|min| format!("Minimum{of}: {min}.")));
    facts.extend(schema.max.as_ref().map(|max| format!("Maximum{of}: {max}.")));
    facts.extend(schema.pattern.as_ref().map(|pattern| format!("Pattern: `{}`.", pattern.as_str())));
    facts.extend(field.deprecated.then(|| "Deprecated.".to_owned()));
    match types.description(&field.schema).trim() {
        "" => comment(&format!("`{}`. {}", field.name, facts.join(" "))),
        description => comment(&format!("{description}\n\n{}", facts.join(" "))),
    }
}

/// The text as lines of a doc comment.
pub(crate) fn comment(text: &str) -> String {
    let mut comment = String::new();
    for line in escape(text) {
        comment.extend([if line.is_empty() { "///" } else { "/// " }, &line, "\n"]);
    }
    comment
}

/// The lines of `text` as Markdown that shows the same words.
pub(crate) fn escape(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut in_list = false;
    for line in text.trim().lines() {
        let line = single_spaced(line);
        let first_word = line.split(' ').next().unwrap_or_default();
        let is_number = |marker: &str| marker.parse::<u32>().is_ok();
        let is_item =
            matches!(first_word, "-" | "*" | "+") || first_word.strip_suffix(['.', ')']).is_some_and(is_number);
        match lines.last_mut() {
            Some(item) if in_list && !is_item && !line.is_empty() => *item += &format!(" {}", escape_line(&line)),
            _ => {
                in_list = is_item;
                lines.push(escape_line(&line));
            }
        }
    }
    lines
}

/// Four spaces, even after a list's marker, would start a code block.
fn single_spaced(line: &str) -> String {
    if find_byte(line, |byte| !matches!(byte, b' '..=b'~')).is_none() && !line.contains("  ") {
        return line.trim_ascii().to_owned();
    }
    let shown = line.replace(|c: char| c.is_control() || INVISIBLE.iter().any(|range| range.contains(&c)), " ");
    shown.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `str::find` as a plain loop, which is ten times as fast in an unoptimized macro.
fn find_byte(text: &str, is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if is_wanted(bytes[at]) {
            return Some(at);
        }
        at += 1;
    }
    None
}

fn escape_line(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    let mut rest = line;
    let is_markup = |byte| matches!(byte, b'`' | b'[' | b']' | b'<' | b'>' | b'\\' | b'~' | b'|' | b':' | b'#');
    while let Some(start) = find_byte(rest, is_markup) {
        let scheme = ["https", "http"]
            .into_iter()
            .find(|scheme| rest[..start].ends_with(scheme) && rest[start..].starts_with("://"));
        let start = start - scheme.map_or(0, str::len);
        escaped.push_str(&rest[..start]);
        rest = &rest[start..];
        let (text, length) = match rest.as_bytes()[0] {
            b'h' => {
                let url = rest.split([' ', '<', '>', '"', '`', ')', ']', '\'']).next().unwrap_or(rest);
                let url = url.trim_end_matches(['.', ',', ';']);
                (format!("<{url}>"), url.len())
            }
            b':' => (":".to_owned(), 1),
            b'#' if !escaped.is_empty() => ("#".to_owned(), 1),
            mark => match code_span(rest).or_else(|| web_link(rest)) {
                Some(kept) => (kept.to_owned(), kept.len()),
                None => (format!("\\{}", char::from(mark)), 1),
            },
        };
        escaped.push_str(&text);
        rest = &rest[length..];
    }
    escaped + rest
}

/// A span between single backticks, with no other backtick next to it.
fn code_span(text: &str) -> Option<&str> {
    let (code, after) = text.strip_prefix('`')?.split_once('`')?;
    (!code.is_empty() && !after.starts_with('`')).then(|| &text[..code.len() + 2])
}

/// `[label](https://…)`, with nothing in either part that means something else.
fn web_link(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?;
    let (label, after) = inside.split_at(inside.find(['[', ']', '<', '\\', '`'])?);
    let target = after.strip_prefix("](")?;
    let (url, after) = target.split_at(target.find([')', '(', ' ', '<', '\\', '`'])?);
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    (is_web && after.starts_with(')')).then(|| &text[..label.len() + url.len() + 4])
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn nothing_becomes_a_code_block() {
        let lines = escape("Use:\n\n    indented()\n\n```rust\npanic!()\n```\n~~~\n\n-      deep\n  more");
        assert_eq!(
            lines,
            ["Use:", "", "indented()", "", r"\`\`\`rust", "panic!()", r"\`\`\`", r"\~\~\~", "", "- deep more"]
        );
    }

    #[test]
    fn code_and_web_links_stay_and_other_markup_goes() {
        assert_eq!(
            escape("`a[0]<b>` [x] <br> [docs](https://example.com/a) or https://example.com/b."),
            [r"`a[0]<b>` \[x\] \<br\> [docs](https://example.com/a) or <https://example.com/b>."]
        );
    }
}
