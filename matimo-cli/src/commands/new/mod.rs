//! `matimo new`.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use matimo::{Error, Result, json};
use matimo_spec::load::{self, Report};
use matimo_spec::{Filter, naming};

use super::editor::format_schema;
use crate::output::Output;
use crate::selection::DEFAULT_ROOT;

/// Hidden, so that the loader passes over it.
const SCHEMA_FILE: &str = ".matimo.schema.json";

#[derive(clap::Args)]
pub struct Args {
    /// The tool's name; `FOLDER/NAME` puts it in a module
    #[arg(value_parser = place)]
    name: Place,
    /// What the tool does when it is called
    #[arg(long, value_enum, default_value_t = Kind::Http)]
    kind: Kind,
    /// The folder of definitions
    #[arg(long = "tools", value_name = "DIR", default_value = DEFAULT_ROOT)]
    root: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// It sends a request
    Http,
    /// It runs a program
    Command,
    /// It calls a Rust handler
    Function,
}

#[derive(Clone)]
struct Place {
    folders: Vec<String>,
    name: String,
}

fn place(text: &str) -> Result<Place, &'static str> {
    let is_name = |part: &str| {
        part.len() <= 64
            && part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
    };
    let mut folders: Vec<_> = text.split('/').map(str::to_owned).collect();
    let is_valid = folders.iter().all(|part| is_name(part) && part != "node_modules");
    match folders.pop() {
        Some(name) if is_valid => Ok(Place { folders, name }),
        _ => Err("a name starts with a letter, and has at most 64 ASCII letters, digits, `_` and `-`"),
    }
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let Place { folders, name } = &self.name;
        let folder = self.root.join(folders.iter().chain([name]).collect::<PathBuf>());
        let path = naming::tool_path(folders.iter().map(String::as_str), name);
        self.check_room(&folder, &path)?;

        let template = match self.kind {
            Kind::Http => include_str!("http.yaml"),
            Kind::Command => include_str!("command.yaml"),
            Kind::Function => include_str!("function.yaml"),
        };
        let schema = format!("{}{SCHEMA_FILE}", "../".repeat(folders.len() + 1));
        let definition = format!("# yaml-language-server: $schema={schema}\nname: {}\n{template}", quoted(name));
        let mut files =
            vec![(folder.join("definition.yaml"), definition), (self.root.join(SCHEMA_FILE), format_schema() + "\n")];
        if self.kind == Kind::Function {
            files.insert(1, (folder.join("handler.rs"), include_str!("handler.rs.txt").to_owned()));
        }
        let at = |path: &Path, error| Error::failed(format!("{}: {error}", path.display()));
        fs::create_dir_all(&folder).map_err(|error| at(&folder, error))?;
        let (script, advice) = watch(&self.root)?;
        files.extend(script);
        for (file, text) in &files {
            fs::write(file, text).map_err(|error| at(file, error))?;
        }

        let files: Vec<_> = files.iter().map(|(file, _)| file.to_string_lossy()).collect();
        let path = path.join("::");
        output.result(&json!({"name": name, "path": path, "files": files, "advice": advice}), || {
            let written = files.iter().map(|file| format!("wrote {file}"));
            written.chain([format!("In Rust it is `{path}`.")]).chain(advice.clone()).collect::<Vec<_>>().join("\n")
        })
    }

    /// Refuses to overwrite anything, or to take a name or a Rust path that a tool has.
    fn check_room(&self, folder: &Path, path: &[String]) -> Result<()> {
        if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::failed(format!("{} already exists", folder.display())));
        }
        let Report { tools, .. } = load::check(std::slice::from_ref(&self.root), &Filter::default());
        let clashes = |tool: &&load::CheckedTool| {
            tool.definition.name == self.name.name || tool.path.starts_with(path) || path.starts_with(&tool.path)
        };
        match tools.iter().find(clashes) {
            Some(tool) => Err(Error::failed(format!("{} already has that name or Rust path", tool.file.display()))),
            None => Ok(()),
        }
    }
}

/// Quotes the names that YAML would not read as text.
fn quoted(name: &str) -> String {
    match name.to_lowercase().as_str() {
        "null" | "true" | "false" | "yes" | "no" | "on" | "off" => format!("'{name}'"),
        _ => name.to_owned(),
    }
}

type File = (PathBuf, String);

/// Cargo notices a new definition only if a build script watches the folder. Gives the script to
/// write, or else what the user has to add, since a script of theirs is never edited.
fn watch(root: &Path) -> Result<(Option<File>, Option<String>)> {
    let real = root.canonicalize()?;
    let package = real.ancestors().find_map(|folder| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        Some((folder, manifest)).filter(|(_, manifest)| manifest.contains("[package]"))
    });
    let relative = package.as_ref().and_then(|(folder, _)| real.strip_prefix(folder).ok()).unwrap_or(root);
    let parts: Vec<_> = relative
        .components()
        .filter(|part| *part != Component::CurDir)
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    let watched = if parts.is_empty() { ".".to_owned() } else { parts.join("/").replacen("//", "/", 1) };
    let line =
        format!("println!({:?});", format!("cargo::rerun-if-changed={watched}").replace('{', "{{").replace('}', "}}"));
    let advice = format!("For Cargo to notice new definitions, add this to `main` in your build script:\n    {line}");
    let Some((package, manifest)) = package else {
        return Ok((None, Some(advice)));
    };
    let here = Path::new(".").canonicalize()?;
    let script = package.strip_prefix(here).unwrap_or(package).join("build.rs");
    let names_script = manifest.lines().any(|line| line.split('=').next().is_some_and(|key| key.trim() == "build"));
    Ok(match fs::read_to_string(&script) {
        Ok(text) if text.contains("matimo_codegen") || text.contains(&format!("rerun-if-changed={watched}\"")) => {
            (None, None)
        }
        _ if names_script || script.symlink_metadata().is_ok() => (None, Some(advice)),
        _ => (Some((script, format!("fn main() {{\n    {line}\n}}\n"))), None),
    })
}
