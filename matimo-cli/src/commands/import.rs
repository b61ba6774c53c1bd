//! `matimo import`.

pub mod mcp;
mod secrets;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;

use matimo::{Error, ErrorCode, Result, json};
use matimo_openapi::{Document, Import, Options, Outcome, Overwrite, Remark};

use self::secrets::SecretFlags;
use crate::destinations::destinations;
use crate::output::{Output, counted};

#[derive(clap::Subcommand)]
pub enum Format {
    /// Write a definition for each operation of an OpenAPI 3.0 or 3.1 description, or a Swagger 2.0 one.
    Openapi(Box<Args>),
    /// Write a definition for each tool of an MCP server.
    Mcp(Box<mcp::Args>),
}

#[derive(clap::Args)]
pub struct Args {
    /// The description: a JSON or YAML file
    spec: PathBuf,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Only the operations with this tag; repeatable
    #[arg(long = "tag", value_name = "GLOB")]
    tags: Vec<String>,
    /// Only the operations with this path, as in '/pets/*'; repeatable
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<String>,
    /// Only the operations with this operationId or tool name; repeatable
    #[arg(long = "operation", value_name = "GLOB")]
    operations: Vec<String>,
    /// Start the name of every tool and credential with this
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,
    /// Call this server, not the description's; it may hold a setting such as {API_URL}
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Send this header from every tool, as in 'Authorization: Bearer {API_TOKEN}'; repeatable
    #[arg(long = "header", value_name = "NAME: TEMPLATE", value_parser = header)]
    headers: Vec<(String, String)>,
    /// Use this security scheme where there is a choice, or where an operation names none
    #[arg(long, value_name = "SCHEME")]
    security: Option<String>,
    /// Make every field of a reply optional, for a description that is wrong about what is required
    #[arg(long)]
    optional_outputs: bool,
    /// Type only the top level of a reply that has more fields than this; 0 writes no output schemas
    #[arg(long, value_name = "N")]
    output_fields: Option<usize>,
    /// Replace files that were edited
    #[arg(long)]
    force: bool,
    /// Remove untouched files whose operation or type is gone
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    secrets: SecretFlags,
}

impl Format {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Openapi(args) => args.run(output),
            Self::Mcp(args) => args.run(output),
        }
    }
}

impl Args {
    fn run(self, output: Output) -> Result<ExitCode> {
        let Self {
            spec,
            out,
            tags,
            paths,
            operations,
            prefix,
            server,
            headers,
            security,
            optional_outputs,
            output_fields,
            force,
            prune,
            secrets,
        } = self;
        secrets.check(&headers, &server)?;
        if spec.to_string_lossy().contains("://") {
            return Err(Error::failed("the description must be a file; download it first"));
        }
        let options =
            Options { tags, paths, operations, prefix, server, headers, security, output_fields, optional_outputs };
        let import = Document::read(&spec).and_then(|document| matimo_openapi::import(&document, &options));
        let import = import.map_err(invalid)?;
        // An import in which nothing worked is no sign that the old files are obsolete.
        let overwrite = Overwrite { force, prune: prune && !import.tools.is_empty() };
        let outcomes = import.write(&out, overwrite).map_err(Error::failed)?;
        let files: Vec<_> = outcomes.into_iter().map(|(file, outcome)| (out.join(file), outcome)).collect();
        output.result(&as_json(&import, &files), || {
            print_remarks(&import, &files);
            summary(&import, &files)
        })?;
        let failed = import.tools.is_empty() || files.iter().any(|(_, outcome)| *outcome == Outcome::Conflict);
        Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(':').ok_or("write it as `Name: value`")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn invalid(error: matimo_openapi::Error) -> Error {
    Error::new(ErrorCode::InvalidSchema, error.to_string())
}

fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Created => "created",
        Outcome::Updated => "updated",
        Outcome::Unchanged => "unchanged",
        Outcome::Edited => "edited",
        Outcome::Conflict => "conflict",
        Outcome::Stale => "stale",
        Outcome::Removed => "removed",
    }
}

fn as_json(import: &Import, files: &[(PathBuf, Outcome)]) -> serde_json::Value {
    let files = files.iter().enumerate().map(|(index, (file, outcome))| {
        let tool = import.tools.get(index);
        json!({
            "file": file.to_string_lossy(),
            "outcome": word(*outcome),
            "name": tool.map(|tool| &tool.definition.name),
            "operation": tool.map(|tool| &tool.operation),
        })
    });
    json!({
        "operations": import.tools.len() + import.skipped.len(),
        "expressed": import.tools.len(),
        "files": files.collect::<Vec<_>>(),
        "skipped": import.skipped,
        "notes": notes(import),
        "without_credentials": import.without_credentials,
        "unfit_examples": import.unfit_examples,
    })
}

/// Everything that the user should know of the tools, but that is no failure.
fn notes(import: &Import) -> Vec<Remark> {
    let advice = "if the service needs one, add --header 'Authorization: Bearer {API_TOKEN}' or --security SCHEME";
    let remark = |place: &str, message: String| Remark { place: place.to_owned(), message };
    let mut notes = [&import.notes[..], &import.unfit_examples].concat();
    match &import.without_credentials[..] {
        [] => {}
        all if all.len() == import.tools.len() => {
            notes.push(remark("security", format!("no operation got a credential; {advice}")));
        }
        some => {
            notes.extend(some.iter().map(|operation| remark(operation, "it got no credential".to_owned())));
            notes.push(remark("security", format!("{} got no credential; {advice}", counted(some.len(), "operation"))));
        }
    }
    notes
}

fn print_remarks(import: &Import, files: &[(PathBuf, Outcome)]) {
    notes(import).iter().for_each(|note| eprintln!("note: {note}"));
    import.skipped.iter().for_each(|skipped| eprintln!("skipped: {skipped}"));
    for (file, outcome) in files {
        let advice = match outcome {
            Outcome::Edited => "it is kept, and the description of it has not changed; --force replaces it",
            Outcome::Conflict => {
                "it was edited, or is not from this API, so the new definition is not written; --force replaces it"
            }
            Outcome::Stale => {
                "the description no longer has it; --prune removes it unless it was edited or is still needed"
            }
            _ => continue,
        };
        eprintln!("{}: {}: {advice}", word(*outcome), file.display());
    }
}

/// As in `, 2 created, 1 updated`.
fn outcome_counts(files: &[(PathBuf, Outcome)]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for (_, outcome) in files {
        *counts.entry(word(*outcome)).or_default() += 1;
    }
    counts.iter().map(|(word, count)| format!(", {count} {word}")).collect()
}

/// The counts, and which credentials go where: a description decides that, and may be anyone's.
fn summary(import: &Import, files: &[(PathBuf, Outcome)]) -> String {
    let operations = counted(import.tools.len() + import.skipped.len(), "operation");
    let mut text = format!("{} of {operations} imported", import.tools.len());
    if let types @ 1.. = import.files.files.len() - import.tools.len() {
        text += &format!(" with {}", counted(types, "shared type"));
    }
    text += &outcome_counts(files);
    let mut servers = BTreeMap::<_, BTreeSet<_>>::new();
    for tool in import.tools.iter().map(|tool| &tool.definition) {
        for origin in destinations(tool) {
            servers.entry(origin).or_default().extend(tool.credentials.iter().map(|it| it.name.as_str()));
        }
    }
    for (origin, credentials) in servers {
        let with =
            if credentials.is_empty() { "no credentials".to_owned() } else { Vec::from_iter(credentials).join(", ") };
        text += &format!("\ncalls {origin} with {with}");
    }
    text
}
