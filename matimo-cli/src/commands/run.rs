//! `matimo run`.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use matimo::MAX_ARGUMENT_BYTES;
use matimo::{ApprovalRequest, Error, ErrorCode, NextPage, Response, Result, Tool, Value, json};
use matimo_policy::policy::PolicyExt;
use matimo_spec::validate::parse_exact;
use matimo_spec::{Definition, Kind};
use serde::Serialize;
use serde_json::value::RawValue;

use super::key_and_value;
use crate::client::ClientFlags;
use crate::output::{Output, print};
use crate::policy::{PolicyFlag, explain};
use crate::selection::Selection;
use crate::signals::run_call;
use crate::streaming;

#[derive(clap::Args)]
pub struct Args {
    /// The tool's name
    name: String,
    /// Arguments; a value is text, read as its parameter's type
    #[arg(value_name = "KEY=VALUE", value_parser = argument)]
    pairs: Vec<(String, String)>,
    /// Arguments as a JSON object, or `-` to read one from stdin
    #[arg(long, value_name = "JSON")]
    args: Option<String>,
    /// Approve the call without being asked
    #[arg(long, short)]
    yes: bool,
    /// Print what would be sent, with secrets masked, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Follow every page, and print the items of all of them as one array
    #[arg(long)]
    all_pages: bool,
    /// Print each server-sent event as it arrives, as a line of JSON
    #[arg(long, conflicts_with = "all_pages")]
    events: bool,
    /// Download the reply's body, of any size, to a new file, or to stdout for `-`
    #[arg(long, short, value_name = "FILE", conflicts_with_all = ["all_pages", "events"])]
    output: Option<PathBuf>,
    /// Download the exact bytes, even if they hold one of the tool's secrets
    #[arg(long, requires = "output")]
    unmasked: bool,
    #[command(flatten)]
    client: ClientFlags,
    #[command(flatten)]
    policy: PolicyFlag,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Success<'a> {
    success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_code: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    headers: Option<BTreeMap<&'a str, String>>,
    data: Box<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<Value>,
    /// What the policy says of a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Value>,
}

impl<'a> Success<'a> {
    fn new(data: String, reply: Option<&'a Response>) -> Result<Self> {
        let next_page = reply.and_then(Response::next_page).map(|next| match next {
            NextPage::Arguments(arguments) => arguments.into(),
            NextPage::LinkOnly => true.into(),
        });
        let data = RawValue::from_string(data)?;
        Ok(Self {
            success: true,
            status_code: reply.map(Response::status),
            headers: reply.map(headers),
            data,
            next_page,
            decision: None,
        })
    }
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let mut client = self.client.builder()?;
        if std::io::stdin().is_terminal() {
            client = client.approver(ask_on_terminal);
        }
        let tools = self.selection.toolset_with(&self.name)?;
        let policy = self.policy.load(self.client.config.config()?, &self.selection, &tools)?;
        let has_policy = policy.is_some();
        let tools = tools.with(&policy.into_iter().fold(client, PolicyExt::policy).build()?);
        let definition = tools.find(&self.name)?.definition();
        self.client.config.config()?.check_budgets(tools.iter().map(Tool::definition), &self.selection)?;
        let arguments = self.arguments(definition)?;
        let to_decide = (self.dry_run && has_policy).then(|| tools.execute(&self.name, arguments.clone()));
        let mut call = tools.execute(&self.name, arguments);
        if self.yes {
            call = call.approved();
        }
        if self.dry_run {
            let preview = call.dry_run().blocking()?;
            let mut success = Success::new(serde_json::to_string(&preview)?, None)?;
            if let Some((decision, line)) = to_decide.map(|call| run_call(definition, explain(call))).transpose()? {
                eprintln!("{}", crate::output::printable(&line));
                success.decision = Some(decision);
            }
            return output.result(&success, || format!("{:#}", json!(preview)));
        }
        self.client.config.require_store_for(definition)?;
        if self.all_pages && definition.pagination().is_none() {
            eprintln!("warning: `{}` has no `pagination`, so --all-pages fetches only one reply", definition.name);
        }
        if self.output.is_some() && definition.pagination().is_some() {
            eprintln!("warning: --output saves only one page of `{}`; --all-pages fetches them all", definition.name);
        }
        if self.events {
            return run_call(definition, streaming::print_events(call.events()))
                .map(|()| ExitCode::SUCCESS)
                .map_err(advise);
        }
        if let Some(path) = &self.output {
            let chunks = if self.unmasked { call.unmasked_bytes_stream() } else { call.bytes_stream() };
            let may_be_masked = !self.unmasked && !definition.credentials.is_empty();
            let size = run_call(definition, streaming::download(chunks, path, may_be_masked)).map_err(advise)?;
            if path.as_os_str() == "-" {
                return Ok(ExitCode::SUCCESS);
            }
            let saved = json!({"file": path.to_string_lossy(), "bytes": size}).to_string();
            return output.result(&Success::new(saved, None)?, || format!("Saved {size} bytes to {}", path.display()));
        }
        if self.all_pages && definition.pagination().is_some() {
            let pages = run_call(definition, call.pages().all()).map_err(advise)?;
            let items = pages.iter().map(Response::raw_items).collect::<Result<Vec<_>>>()?;
            let data = format!("[{}]", items.concat().join(","));
            return output.result(&Success::new(data.clone(), pages.last())?, || data);
        }
        let reply = run_call(definition, call).map_err(advise)?;
        if let Some(gap) = reply.listing_gap() {
            eprintln!("The listing is not whole: {gap}.");
        }
        if output.json {
            return print(serde_json::to_string(&Success::new(reply.json().into_owned(), Some(&reply))?)?);
        }
        if reply.next_page().is_some() {
            eprintln!("There are more pages; --all-pages fetches them.");
        }
        print(reply.raw().strip_suffix('\n').unwrap_or(reply.raw()))
    }

    fn arguments(&self, definition: &Definition) -> Result<Value> {
        let invalid = |message| Error::new(ErrorCode::ValidationFailed, message);
        let text = match self.args.as_deref() {
            Some("-") => read_stdin().map_err(|problem| invalid(format!("--args {problem}")))?,
            text => text.unwrap_or("{}").to_owned(),
        };
        let parsed =
            parse_exact(text.trim_start_matches('\u{feff}')).map_err(|problem| invalid(format!("--args {problem}")))?;
        let Value::Object(mut arguments) = parsed else {
            return Err(invalid("--args must be a JSON object".to_owned()));
        };
        for (key, value) in &self.pairs {
            let is_list = definition
                .parameters
                .iter()
                .any(|it| it.name == *key && matches!(definition.resolve(&it.schema).kind, Kind::Array(_)));
            if is_list && !value.trim_start().starts_with('[') && value != "null" {
                return Err(invalid(format!("`{key}` is a list; write it as JSON, as in {key}='[\"a\", \"b\"]'")));
            }
            if arguments.insert(key.clone(), value.as_str().into()).is_some() {
                return Err(invalid(format!("`{key}` is given twice")));
            }
        }
        Ok(arguments.into())
    }
}

fn read_stdin() -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MAX_ARGUMENT_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| format!("can't be read: {error}"))? > MAX_ARGUMENT_BYTES {
        return Err(format!("is over {} MiB", MAX_ARGUMENT_BYTES >> 20));
    }
    String::from_utf8(bytes).map_err(|_| "is not UTF-8".to_owned())
}

fn argument(text: &str) -> Result<(String, String), &'static str> {
    if text.starts_with('{') { Err("give a JSON object after --args") } else { key_and_value(text) }
}

/// Cookies are credentials that the service hands out, so they are not printed.
fn headers(reply: &Response) -> BTreeMap<&str, String> {
    let joined = |name| {
        let values = reply.headers().get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    let shown = |name| {
        if name == "set-cookie" { "***".to_owned() } else { joined(name) }
    };
    reply.headers().keys().map(|name| (name.as_str(), shown(name.as_str()))).collect()
}

/// Adds what only holds on the command line.
fn advise(error: Error) -> Error {
    match error.code() {
        ErrorCode::ApprovalRequired => eprintln!("To approve the call, pass --yes or run it on a terminal."),
        ErrorCode::FileNotFound if error.details().contains_key("file") => {
            eprintln!("This command can't compile Rust, so only your own program can run a folder's function tool.");
        }
        _ => {}
    }
    error
}

async fn ask_on_terminal(request: ApprovalRequest) -> bool {
    let ask = move || -> std::io::Result<bool> {
        eprint!("{request}\nGo ahead? [y/N] ");
        std::io::stderr().flush()?;
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    };
    matches!(tokio::task::spawn_blocking(ask).await, Ok(Ok(true)))
}
