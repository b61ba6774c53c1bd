//! Lays YAML out as a person would: short maps and lists on one line, long text in blocks.
//! `serde_yaml` has no such styles, and its files are three times as long.

use std::fmt::Write;

use crate::json::Json;

const WIDTH: usize = 100;
/// The keys whose maps read better with an entry on each line, however short.
const TABLES: [&str; 8] =
    ["$defs", "parameters", "properties", "execution", "headers", "query_params", "cookies", "body"];

/// A document of the entries of an object.
pub fn document(object: &Json) -> String {
    let mut out = String::new();
    entries(&mut out, object, 0);
    out
}

fn entries(out: &mut String, object: &Json, indent: usize) {
    for (key, value) in object.entries() {
        let start = format!("{:indent$}{}:", "", scalar(key, false));
        out.push_str(&start);
        let line = inline(value, false).filter(|line| match value {
            Json::Object(map) if TABLES.contains(&key) => map.is_empty(),
            _ => start.len() + line.len() < WIDTH,
        });
        match (line, value) {
            (Some(line), Json::String(text)) if text.contains('\n') && !is_block(text) => push_line(out, 1, &line),
            (_, Json::String(text)) if text.contains('\n') && is_block(text) => {
                out.push_str(" |-\n");
                text.split('\n').for_each(|line| push_line(out, indent + 2, line));
            }
            (Some(line), _) => push_line(out, 1, &line),
            (None, Json::String(text)) if key == "description" && is_block(text) && !text.contains("  ") => {
                out.push_str(" >-\n");
                fill(out, indent + 2, text.split(' '), "");
            }
            (None, Json::Object(map)) if !map.is_empty() => {
                out.push('\n');
                entries(out, value, indent + 2);
            }
            (None, Json::Array(items)) if items.iter().any(Json::is_object) => {
                out.push('\n');
                items.iter().for_each(|item| list_item(out, item, indent + 2));
            }
            (None, Json::Array(items)) if !items.is_empty() => {
                out.push_str(" [\n");
                let items: Vec<_> = items.iter().map(flow).collect();
                fill(out, indent + 2, items.iter().map(String::as_str), ",");
                push_line(out, indent + 2, "]");
            }
            (None, Json::String(text)) => push_line(out, 1, &scalar(text, false)),
            (None, _) => push_line(out, 1, &flow(value)),
        }
    }
}

fn list_item(out: &mut String, item: &Json, indent: usize) {
    match inline(item, true) {
        Some(line) if indent + line.len() < WIDTH || item.entries().next().is_none() => {
            push_line(out, indent, &format!("- {line}"))
        }
        _ if !item.is_object() => push_line(out, indent, &format!("- {}", flow(item))),
        _ => {
            let start = out.len();
            entries(out, item, indent + 2);
            out.replace_range(start + indent..start + indent + 1, "-");
        }
    }
}

fn push_line(out: &mut String, indent: usize, line: &str) {
    let _ = writeln!(out, "{:indent$}{line}", "", indent = if line.is_empty() { 0 } else { indent });
}

/// Writes as many words on each line as fit.
fn fill<'a>(out: &mut String, indent: usize, words: impl Iterator<Item = &'a str>, after: &str) {
    let mut line = String::new();
    for word in words {
        if !line.is_empty() && indent + line.len() + word.len() + after.len() >= WIDTH {
            push_line(out, indent, &std::mem::take(&mut line));
        }
        let _ = write!(line, "{}{word}{after}", if line.is_empty() { "" } else { " " });
    }
    push_line(out, indent, &line);
}

/// The value on one line, unless it holds a table.
fn inline(value: &Json, in_flow: bool) -> Option<String> {
    Some(match value {
        Json::String(text) => scalar(text, in_flow),
        Json::Object(_) if !value["properties"].is_null() => return None,
        Json::Object(_) => {
            let entry = |(key, value)| Some(format!("{}: {}", scalar(key, true), inline(value, true)?));
            format!("{{{}}}", value.entries().map(entry).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Json::Array(items) if items.iter().any(|item| inline(item, true).is_none()) => return None,
        _ => flow(value),
    })
}

/// The value on one line.
pub fn flow(value: &Json) -> String {
    match value {
        Json::String(text) => scalar(text, true),
        Json::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Json::Object(_) => {
            let entries: Vec<_> =
                value.entries().map(|(key, value)| format!("{}: {}", scalar(key, true), flow(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        _ => value.to_text().unwrap_or_else(|| "null".to_owned()),
    }
}

/// Whether YAML takes the character as it stands, and not as a line break.
pub fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn is_block(text: &str) -> bool {
    !text.is_empty() && text.trim() == text && text.chars().all(|c| c == '\n' || is_printable(c))
}

/// Text that every YAML version reads back as the same text.
fn scalar(text: &str, in_flow: bool) -> String {
    const NOT_TEXT: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    if !text.chars().all(is_printable) {
        let escape = |c| match c {
            '\n' => "\\n".to_owned(),
            '"' | '\\' => format!("\\{c}"),
            c if is_printable(c) => c.to_string(),
            c => format!("\\u{:04x}", c as u32),
        };
        return format!("\"{}\"", text.chars().map(escape).collect::<String>());
    }
    let needs_quotes = !text.starts_with(|c: char| c.is_alphabetic() || c == '/' || c == '$')
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains('#')
        || in_flow && text.contains([',', '[', ']', '{', '}', ':', '?'])
        || NOT_TEXT.iter().any(|word| text.eq_ignore_ascii_case(word));
    if needs_quotes { format!("'{}'", text.replace('\'', "''")) } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back_unchanged() {
        let pieces = [
            "a",
            "word",
            " ",
            "  ",
            "\n",
            "\n\n",
            "\t",
            "\r",
            ":",
            ": ",
            "#",
            " #",
            "'",
            "\"",
            "\\",
            "{",
            "}",
            "[",
            "]",
            ",",
            "-",
            "- ",
            "?",
            "|",
            ">",
            "&",
            "*",
            "!",
            "%",
            "@",
            "`",
            "~",
            "1",
            ".",
            "e3",
            "null",
            "no",
            "inf",
            "é",
            "\u{85}",
            "\u{a0}",
            "\u{2028}",
            "\u{feff}",
            "\0",
            "---",
            "/",
            "a rather long stretch of ordinary words that takes up room",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5_000 {
            let mut text =
                || -> String { (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect() };
            let inner = Json::object([(text(), text().into()), ("description".to_owned(), text().into())]);
            let list = [text(), text(), text()].into_iter().collect();
            let forms = Json::Array(vec![inner.clone(), text().into(), Json::object([("properties", inner.clone())])]);
            let json =
                Json::object([("description", text().into()), ("inner", inner), ("list", list), ("oneOf", forms)]);
            let written = document(&json);
            assert_eq!(serde_yaml::from_str(&written).ok().as_ref(), Some(&json), "{written}");
            assert_eq!(Json::from_yaml(&written), Ok(json), "{written}");
        }
    }
}
