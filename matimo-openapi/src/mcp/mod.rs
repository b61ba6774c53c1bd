//! Writes definitions for the tools of an MCP server. `matimo import mcp` lists them, and calls this.

mod provider;
mod tool;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use matimo_spec::naming::tool_path;
use matimo_spec::{Definition, Execution};
use serde_json::Value;

pub use self::provider::{PROVIDER_FILE, Provider, Server};
use crate::names::{self, MAX_NAME};
use crate::schema_writer::TYPES_FOLDER;
use crate::verify::Verdict;
use crate::{Error, FileSet, Import, Remark, Tool, matching};

/// What a file's first line says that it came from. A folder has one server, whose own name may vary.
const SOURCE: &str = "an MCP server";

/// Expresses the tools that `tools/list` gave, or only those that one of the globs matches by
/// either of their names. The provider file is not among the import's files.
///
/// # Errors
///
/// If a glob matches nothing, or the provider's prefix is unfit.
pub fn import(provider: &Provider, listed: &[Value], globs: &[String]) -> Result<Import, Error> {
    let mut seen = HashSet::new();
    let listed: Vec<_> = listed.iter().filter(|tool| seen.insert(listed_name(tool))).collect();
    let names = assign_names(&listed, provider.prefix()?.as_deref());
    let spellings: Vec<_> =
        listed.iter().zip(&names).map(|(tool, (name, _))| vec![listed_name(tool).to_owned(), name.clone()]).collect();
    let chosen = matching("tool", globs, &spellings)?;

    let (mut drafts, mut files) = (Vec::new(), Vec::new());
    for (index, (name, file)) in names.iter().enumerate().filter(|(index, _)| chosen[*index]) {
        let (text, notes) = tool::express(listed[index], name);
        drafts.push((listed[index], notes));
        files.push((file.clone(), text));
    }
    let content_type = (PathBuf::from(tool::CONTENT_FILE), tool::CONTENT_TYPE.to_owned());
    let shared = [content_type.clone(), (PROVIDER_FILE.into(), provider.text.clone())];
    let mut verdict = Verdict::of(&[&files[..], &shared[..]].concat());

    let (mut tools, mut skipped, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    for ((listed, remarks), (file, text)) in drafts.into_iter().zip(files) {
        let place = listed_name(listed);
        match verdict.take_definition(&file).filter(|definition| is_pinned(definition, listed)) {
            Some(definition) => {
                let all = remarks.iter().map(String::as_str).chain(verdict.warnings(&file));
                notes.extend(all.map(|note| Remark::new(place, note)));
                tools.push(Tool { operation: place.to_owned(), file, text, definition });
            }
            None => {
                let cause = verdict.error(&file, &text).unwrap_or_else(|| "YAML can't hold its contract".to_owned());
                skipped.push(Remark::new(place, &cause));
            }
        }
    }
    let planned = names.into_iter().map(|(_, file)| file).chain(shared.map(|(file, _)| file)).collect();
    let own = tools.iter().map(|tool| (tool.file.clone(), tool.text.clone()));
    let files = FileSet { api: SOURCE.to_owned(), files: own.chain([content_type]).collect(), planned };
    Ok(Import { tools, skipped, notes, without_credentials: Vec::new(), unfit_examples: Vec::new(), files })
}

fn listed_name(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or_default()
}

fn is_pinned(definition: &Definition, listed: &Value) -> bool {
    matches!(&definition.execution, Execution::Mcp(mcp) if mcp.tool == listed_name(listed) && mcp.changes(listed).is_empty())
}

/// Each tool's name and file. All are named, chosen or not, so that a filter renames nothing.
fn assign_names(listed: &[&Value], prefix: Option<&str>) -> Vec<(String, PathBuf)> {
    let prefix = prefix.map(|prefix| format!("{prefix}_")).unwrap_or_default();
    let room = MAX_NAME - prefix.len();
    let stem = |tool: &&Value| {
        let words = names::identifier(listed_name(tool)).unwrap_or_else(|| "tool".to_owned());
        let words = words.strip_prefix(&prefix).unwrap_or(&words).trim_start_matches('_');
        let lead = if words.starts_with(|c: char| c.is_ascii_digit()) { "tool_" } else { "" };
        names::shorten(&format!("{lead}{words}"), room)
    };
    let stems: Vec<_> = listed.iter().map(stem).collect();
    // `types` is taken by the module of shared types.
    let mut counts = HashMap::from([(vec![TYPES_FOLDER.to_owned()], 1)]);
    stems.iter().for_each(|stem| *counts.entry(tool_path([], stem)).or_default() += 1);
    let name = |(stem, tool): (&String, &&Value)| {
        let stem = match counts[&tool_path([], stem)] {
            1 => stem.clone(),
            _ => format!("{}_{}", names::shorten(stem, room - 7), names::digest(listed_name(tool))),
        };
        (format!("{prefix}{stem}"), Path::new(&names::type_file(&stem)).with_extension("yaml"))
    };
    stems.iter().zip(listed).map(name).collect()
}
