//! A description's files, and the references between their parts.

use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use matimo_spec::pointer_keys;
use percent_encoding::percent_decode_str;

use crate::json::Json;
use crate::{Error, MAX_BYTES, swagger};

const MAX_REFERENCES: usize = 32;

/// An OpenAPI 3.0 or 3.1 description, or a Swagger 2.0 one.
#[derive(Debug)]
pub struct Document {
    pub(crate) path: PathBuf,
    pub(crate) root: Json,
    /// The files that references name, by their path from the description's folder. One that
    /// can't be read fails only the operations that need it.
    others: IndexMap<String, Result<Json, String>>,
}

impl Document {
    /// Reads a description, with the files in or below its folder that it refers to.
    ///
    /// # Errors
    ///
    /// If the file can't be read, is past a limit, or is not a description of a supported version.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut allowance = MAX_BYTES;
        let mut root = read_file(path, &mut allowance).map_err(|cause| Error::at(path, cause))?;
        check_version(&root).map_err(|cause| Error::at(path, cause))?;
        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path.with_file_name(".");
        let mut wanted = IndexSet::new();
        anchor_references(&mut root, "", &own_name, &mut wanted);
        let mut others = IndexMap::new();
        while let Some(name) = wanted.get_index(others.len()).cloned() {
            let mut file = inside(&folder, &name).and_then(|path| read_file(&path, &mut allowance));
            if let Ok(json) = &mut file {
                anchor_references(json, &name, &own_name, &mut wanted);
            }
            others.insert(name, file);
        }
        let mut document = Self { path: path.to_owned(), root, others };
        if !document.root["swagger"].is_null() {
            let upgraded = swagger::upgrade(&document).map_err(|cause| Error::at(path, cause))?;
            let kept = std::mem::take(&mut document.root).into_entries();
            document.root = Json::object(kept.chain(upgraded.map(|(key, value)| (key.to_owned(), value))));
        }
        Ok(document)
    }

    /// What a `$ref` points to.
    pub(crate) fn target(&self, reference: &str) -> Result<&Json, String> {
        let problem = |cause: &str| format!("`$ref: {reference:.200}` {cause}");
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let root = match self.others.get(file) {
            _ if file.is_empty() => &self.root,
            Some(Ok(json)) => json,
            Some(Err(cause)) => return Err(problem(&format!("can't be followed: {cause}"))),
            None => return Err(problem("is remote, and nothing is fetched; save it beside the description")),
        };
        let pointer = percent_decode_str(pointer).decode_utf8_lossy();
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return Err(problem("names an anchor; only JSON pointers are followed"));
        }
        let target = pointer_keys(&pointer).try_fold(root, |node, key| match node {
            Json::Array(items) => items.get(key.parse::<usize>().ok()?),
            Json::Object(entries) => entries.get(&key),
            _ => None,
        });
        target.ok_or_else(|| problem("points to nothing"))
    }

    /// The map that a node is, or that it refers to.
    pub(crate) fn resolve<'a>(&'a self, mut node: &'a Json) -> Result<&'a Json, String> {
        for _ in 0..=MAX_REFERENCES {
            match node["$ref"].as_str() {
                Some(reference) => node = self.target(reference)?,
                None if node.is_object() => return Ok(node),
                None => return Err(format!("must be a map, not {}", node.kind())),
            }
        }
        Err(format!("leads round in a circle, or through more than {MAX_REFERENCES} references"))
    }
}

fn read_file(path: &Path, allowance: &mut u64) -> Result<Json, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(*allowance + 1).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    let left = allowance.checked_sub(bytes.len() as u64);
    *allowance = left.unwrap_or(0);
    left.ok_or_else(|| format!("a description may be at most {} MiB", MAX_BYTES >> 20))?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
        return Err(format!("line {line} is not {}; save the file as UTF-8", encoding.name()));
    }
    let named_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    if text.trim_start().starts_with(['{', '[']) && !named_yaml {
        Json::from_json(&text)
    } else {
        Json::from_yaml(&text)
    }
}

fn check_version(root: &Json) -> Result<(), String> {
    if let Some(version) = root["swagger"].to_text() {
        return match version.trim() {
            "2" | "2.0" | "2.0.0" => Ok(()),
            _ => Err(format!("`swagger: {version:.20}` is not supported; 2.0 is")),
        };
    }
    let Some(version) = root["openapi"].to_text() else {
        return Err("not an OpenAPI description: it has no `openapi` or `swagger` version at the top".to_owned());
    };
    match version.trim().split('.').collect::<Vec<_>>()[..] {
        ["3"] | ["3", "0" | "1", ..] => Ok(()),
        _ => Err(format!("`openapi: {version:.20}` is not supported; 3.0 and 3.1 are")),
    }
}

/// A description is someone else's text, so it may not pull the user's other files into tools.
fn inside(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let outside = || "the file is outside the description's folder".to_owned();
    if name.starts_with("../") || name.starts_with('/') || name.contains(['\\', ':']) {
        return Err(outside());
    }
    let real = |path: &Path| path.canonicalize().map_err(|error| error.to_string());
    let path = real(&folder.join(name))?;
    match path.starts_with(real(folder)?) {
        true if path.is_file() => Ok(path),
        true => Err("it is not a file".to_owned()),
        false => Err(outside()),
    }
}

/// Rewrites each reference in the file `from` to start at the description's folder, so that it
/// can be followed without knowing where it stood.
fn anchor_references(node: &mut Json, from: &str, root_name: &str, wanted: &mut IndexSet<String>) {
    match node {
        Json::Array(items) => {
            for item in items {
                anchor_references(item, from, root_name, wanted);
            }
        }
        Json::Object(entries) => {
            for (key, value) in entries.iter_mut() {
                match value {
                    Json::String(reference) if key == "$ref" => {
                        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
                        if file.contains(':') || file.starts_with("//") {
                            continue;
                        }
                        let mut file = join(from, &percent_decode_str(file).decode_utf8_lossy());
                        if file == root_name {
                            file.clear();
                        } else if !file.is_empty() {
                            wanted.insert(file.clone());
                        }
                        *reference = format!("{file}#{pointer}");
                    }
                    value => anchor_references(value, from, root_name, wanted),
                }
            }
        }
        _ => {}
    }
}

fn join(from: &str, relative: &str) -> String {
    if relative.is_empty() {
        return from.to_owned();
    }
    let mut segments: Vec<_> = from.split('/').collect();
    segments.pop();
    for segment in relative.split('/') {
        match segment {
            "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            segment => segments.push(segment),
        }
    }
    segments.join("/")
}
