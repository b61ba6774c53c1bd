//! Names for tools, folders, parameters and credentials.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use matimo_spec::naming::{camel_case, snake_case, tool_path};

use crate::operation::Operation;
use crate::schema_writer::TYPES_FOLDER;
use crate::{Document, Error, prose};

/// The longest tool or parameter name that every model API accepts.
pub const MAX_NAME: usize = 64;
const MAX_TYPE_NAME: usize = 120;
const MAX_PREFIX: usize = 24;

const FILLERS: [&str; 9] = ["a", "an", "the", "for", "of", "in", "by", "on", "all"];
const ABBREVIATIONS: [(&str, &str); 8] = [
    ("application", "app"),
    ("authenticated", "authed"),
    ("configuration", "config"),
    ("environment", "env"),
    ("organization", "org"),
    ("organizations", "orgs"),
    ("repositories", "repos"),
    ("repository", "repo"),
];
const TITLE_NOISE: [&str; 18] = [
    "AN",
    "API",
    "APIS",
    "COM",
    "DEFINITION",
    "DOCS",
    "DOCUMENTATION",
    "FASTAPI",
    "HTTP",
    "MY",
    "OPENAPI",
    "REFERENCE",
    "REST",
    "SPECIFICATION",
    "SWAGGER",
    "THE",
    "WEB",
    "WWW",
];

/// What a tool is called, and where its file goes.
pub struct Name {
    pub tool: String,
    pub folder: Option<String>,
    pub file: PathBuf,
}

/// Names every operation, chosen or not, so that a filter renames nothing.
pub fn assign(operations: &[Operation<'_>], prefix: Option<&str>) -> Vec<Name> {
    let prefix = prefix.map(|prefix| format!("{prefix}_")).unwrap_or_default();
    let room = MAX_NAME - prefix.len();
    let folders: Vec<_> = operations.iter().map(|operation| operation.tags().find_map(|tag| folder(&tag))).collect();
    let bases: Vec<_> = operations.iter().map(base).collect();
    let mut stems: Vec<_> = bases.iter().map(|base| shorten(base, room)).collect();
    // All that clash are renamed, so a new operation never takes over the name of an old one.
    let suffixes: [fn(usize, &Operation<'_>) -> String; 3] = [
        |_, operation| operation.method.to_lowercase(),
        |_, operation| digest(&operation.label()),
        |index, _| index.to_string(),
    ];
    for suffix in suffixes {
        for index in clashing(&stems, &folders) {
            let suffix = suffix(index, &operations[index]);
            stems[index] = format!("{}_{suffix}", shorten(&bases[index], room - suffix.len() - 1));
        }
    }
    let name = |(stem, folder): (String, Option<String>)| Name {
        tool: format!("{prefix}{stem}"),
        file: folder.iter().cloned().chain([format!("{}.yaml", file_name(stem))]).collect(),
        folder,
    };
    stems.into_iter().zip(folders).map(name).collect()
}

/// The positions of the tools that share a name or a Rust path with a tool or a module.
fn clashing(stems: &[String], folders: &[Option<String>]) -> Vec<usize> {
    let paths: Vec<_> = stems.iter().zip(folders).map(|(stem, folder)| tool_path(folder.as_deref(), stem)).collect();
    let modules: HashSet<_> = paths.iter().map(|path| &path[..path.len() - 1]).collect();
    let (mut by_name, mut by_path) = (HashMap::new(), HashMap::new());
    for (stem, path) in stems.iter().zip(&paths) {
        *by_name.entry(stem).or_insert(0) += 1;
        *by_path.entry(path).or_insert(0) += 1;
    }
    let clashes = |&index: &usize| {
        by_name[&stems[index]] > 1
            || by_path[&paths[index]] > 1
            || modules.contains(&paths[index][..])
            || paths[index] == [TYPES_FOLDER]
    };
    (0..stems.len()).filter(clashes).collect()
}

fn base(operation: &Operation<'_>) -> String {
    let method = operation.method.to_lowercase();
    let id = operation.id().and_then(|id| identifier(&id));
    let name = match id {
        // FastAPI ends every id with the path and the method.
        Some(id) => {
            let route = identifier(&format!("{} {method}", operation.path)).unwrap_or_default();
            id.strip_suffix(&format!("_{route}")).unwrap_or(&id).to_owned()
        }
        None => identifier(&format!("{method} {}", operation.path.replace('{', " by "))).unwrap_or_default(),
    };
    match name.strip_prefix('_') {
        Some(digits) => format!("{method}_{digits}"),
        None => name,
    }
}

fn folder(tag: &str) -> Option<String> {
    let name = identifier(tag)?;
    let is_release = |word: &str| {
        let digits = word.strip_prefix("api").or(word.strip_prefix('v'));
        digits.is_some_and(|digits| digits.parse::<u64>().is_ok())
    };
    let name = match name.split_once('_') {
        Some((first, rest)) if is_release(first) => rest,
        _ => &name,
    };
    Some(if name == TYPES_FOLDER { "type_tools".to_owned() } else { file_name(shorten(name, MAX_NAME)) })
}

/// A type's name in camel case, numbered if it is among those `taken`, which are in lower case.
pub fn type_name(written: &str, taken: &mut HashSet<String>) -> String {
    let words = match identifier(written) {
        Some(words) if !words.starts_with('_') => words,
        digits => format!("type{}", digits.unwrap_or_default()),
    };
    let plain = camel_case(&shorten(&words, MAX_TYPE_NAME)).replace('_', "");
    // Many types may want one name, so counting from 2 each time would be quadratic.
    let numbered = (2..10).chain(taken.len()..).map(|number| format!("{plain}{number}"));
    [plain.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

/// The name of a type's file, without its extension.
pub fn type_file(name: &str) -> String {
    match snake_case(name).trim_end_matches('_') {
        "provider" => "provider_".to_owned(),
        name => file_name(name.to_owned()),
    }
}

/// Steers clear of the names that mean something to the loader or to Windows.
fn file_name(name: String) -> String {
    let is_device = matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "com" | "lpt");
    match name.as_str() {
        "definition" | "tool" | "node_modules" | "con" | "prn" | "aux" | "nul" => name + "_",
        _ if is_device => name + "_",
        _ => name,
    }
}

/// The text in ASCII snake case, unless nothing is left of it.
pub fn identifier(text: &str) -> Option<String> {
    let ascii: String = text.chars().take(1_000).map(|c| if c.is_ascii() { c } else { ' ' }).collect();
    let name = ascii.contains(|c: char| c.is_ascii_alphanumeric()).then(|| snake_case(&ascii))?;
    Some(name.trim_end_matches('_').to_owned())
}

/// Fits an [`identifier`] into `room`, giving up as little as it can.
pub fn shorten(name: &str, room: usize) -> String {
    if name.len() <= room {
        return name.to_owned();
    }
    let abbreviate = |word| ABBREVIATIONS.iter().find(|(long, _)| *long == word).map_or(word, |(_, short)| *short);
    let mut words: Vec<_> = name.split('_').map(abbreviate).collect();
    if words.join("_").len() > room {
        words = [&words[..1], &words[1..].iter().copied().filter(|word| !FILLERS.contains(word)).collect::<Vec<_>>()]
            .concat();
    }
    let short = words.join("_");
    if short.len() <= room {
        return short;
    }
    let digest = digest(name);
    let head = &short[..room - digest.len()];
    let whole_words = head.rsplit_once('_').map(|(words, _)| words).filter(|words| words.len() > room / 2);
    format!("{}_{digest}", whole_words.unwrap_or(&head[..head.len() - 1]).trim_end_matches('_'))
}

pub fn digest(text: &str) -> String {
    format!("{:06x}", crc32fast::hash(text.as_bytes()) >> 8)
}

/// What tells this API from others: its title without any version, and its host as well if the
/// title is one that many have.
pub fn api(document: &Document) -> String {
    let title = prose::one_line(&document.root["info"]["title"].to_text().unwrap_or_default());
    let mut words: Vec<_> = title.split_whitespace().filter(|word| !is_version(word)).collect();
    let url = document.root["servers"].items().iter().find_map(|server| server["url"].as_str()?.split_once("://"));
    let host = prose::one_line(url.and_then(|(_, rest)| rest.split(['/', ':']).next()).unwrap_or_default());
    if telling_words(&title).is_empty() && !host.is_empty() {
        words.push(&host);
    }
    if words.is_empty() { "an API".to_owned() } else { words.join(" ") }
}

/// What the names of credentials start with: `Notion API` gives `NOTION`.
pub fn service(api: &str) -> String {
    let words = telling_words(api);
    words[..if words.len() > 3 { 1 } else { words.len() }]
        .iter()
        .cloned()
        .reduce(|name, word| name + "_" + &word)
        .unwrap_or("API".to_owned())
}

fn telling_words(title: &str) -> Vec<String> {
    let words = title.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    words
        .map(|word| word.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_uppercase())
        .filter(|word| {
            (2..=MAX_PREFIX).contains(&word.len()) && !is_version(word) && !TITLE_NOISE.contains(&word.as_str())
        })
        .collect()
}

fn is_version(word: &str) -> bool {
    word.trim_start_matches(['(', 'v', 'V']).starts_with(|c: char| c.is_ascii_digit())
}

/// A credential's name, as in `NOTION_TOKEN`.
pub fn credential(service: &str, what: &str) -> String {
    let what = identifier(what).unwrap_or_else(|| "value".to_owned());
    format!("{service}_{}", shorten(what.trim_start_matches('_'), MAX_NAME).to_uppercase())
}

/// A user's prefix as it starts the name of a tool.
///
/// # Errors
///
/// If it does not start with a letter, is not ASCII, or is too long.
pub fn prefix(given: &str) -> Result<String, Error> {
    let is_fit = given.starts_with(|c: char| c.is_ascii_alphabetic()) && given.is_ascii() && given.len() <= MAX_PREFIX;
    let words: Vec<_> = given.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    is_fit.then(|| words.join("_").to_lowercase()).ok_or_else(|| {
        Error(format!("the prefix `{given}` must start with a letter and have at most {MAX_PREFIX} ASCII characters"))
    })
}
