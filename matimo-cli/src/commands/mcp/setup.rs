//! `matimo mcp setup`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{Args as _, CommandFactory};
use matimo::{Error, Result, Value, json};

use super::Served;
use crate::config_flags::{AUDIT_KEY_VARIABLE, STORE_VARIABLE};
use crate::output::Output;
use crate::refresh;
use crate::selection::DEFAULT_ROOT;

#[derive(clap::Args)]
pub struct Args {
    /// The application to configure
    #[arg(long = "client", value_name = "CLIENT", default_value = "claude-desktop")]
    application: Application,
    #[command(flatten)]
    served: Served,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Application {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
}

impl Application {
    fn file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".mcp.json",
            Self::ClaudeDesktop => "claude_desktop_config.json",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
        }
    }

    /// What passes a variable on from the application's environment. A value is never printed.
    fn reference(self, variable: &str) -> String {
        match self {
            Self::ClaudeCode => format!("${{{variable}:-}}"),
            Self::ClaudeDesktop => String::new(),
            Self::Cursor | Self::Vscode => format!("${{env:{variable}}}"),
        }
    }
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let (application, tools) =
            (self.application, self.served.load()?.0.with(&self.served.client.builder()?.build()?).offered());
        let credentials = tools.list().flat_map(|tool| &tool.definition().credentials);
        let mut variables: BTreeSet<_> = credentials.map(|credential| credential.name.clone()).collect();
        variables.extend(variables.iter().flat_map(|name| refresh::variables_for(name)).collect::<Vec<_>>());
        // A user who signs in needs the application's credentials instead of a token.
        let oauth = tools.list().filter_map(|tool| tool.definition().oauth());
        let application_names = oauth.flat_map(|oauth| [oauth.client_id.clone(), oauth.client_secret.clone()]);
        let names = application_names
            .chain(["MATIMO_TOKEN_DIR", "MATIMO_TOKEN_KEY", AUDIT_KEY_VARIABLE, STORE_VARIABLE].map(String::from));
        variables.extend(names.filter(|name| std::env::var_os(name).is_some()));
        let environment: Value = variables.iter().map(|name| (name, application.reference(name))).collect();
        let command = text(std::env::current_exe()?.into())?;
        let arguments = server_arguments(&self.served)?;
        let server = json!({"type": "stdio", "command": command, "args": arguments, "env": environment});
        let key = if application == Application::Vscode { "servers" } else { "mcpServers" };
        let configuration = json!({key: {"matimo": server}});
        let must_fill = application == Application::ClaudeDesktop && !variables.is_empty();
        eprintln!("Merge this into {}{}.", application.file(), if must_fill { ", and fill in `env`" } else { "" });
        output.result(&configuration, || format!("{configuration:#}"))
    }
}

/// The [`Served`] flags as they were given, with absolute folders, since a client starts its
/// servers anywhere.
fn server_arguments(Served { selection, client, .. }: &Served) -> Result<Vec<String>> {
    let matches = crate::Cli::command().get_matches();
    let given =
        std::iter::successors(Some(&matches), |matches| Some(matches.subcommand()?.1)).last().unwrap_or(&matches);
    let folder = |path: OsString| text(std::path::absolute(path)?.into());
    let mut arguments = vec!["mcp".to_owned()];
    for flag in Served::augment_args(clap::Command::new("mcp")).get_arguments() {
        let (id, name) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
        if given.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        for value in given.get_raw(id).into_iter().flatten() {
            arguments.push(match name {
                "tools" | "skills" | "audit" | "policy" | "ca-file" | "client-cert" | "client-key" => {
                    format!("--{name}={}", folder(value.into())?)
                }
                "config" => continue,
                "store" => format!("--store={}", with_absolute_path(text(value.into())?)?),
                _ if flag.get_action().takes_values() => format!("--{name}={}", text(value.into())?),
                _ => format!("--{name}"),
            });
        }
    }
    for file in given.get_raw("env_file").into_iter().flatten() {
        arguments.push(format!("--env-file={}", folder(file.into())?));
    }
    if let Some(file) = &client.config.config()?.file {
        arguments.push(format!("--config={}", folder(file.into())?));
    }
    if selection.roots.is_empty() && selection.packs.is_empty() {
        arguments.push(format!("--tools={}", folder(DEFAULT_ROOT.into())?));
    }
    Ok(arguments)
}

fn with_absolute_path(store: String) -> Result<String> {
    let Some(path) = store.strip_prefix("sqlite://").or(store.strip_prefix("sqlite:")) else { return Ok(store) };
    Ok(format!("sqlite:{}", text(std::path::absolute(path)?.into())?))
}

fn text(argument: OsString) -> Result<String> {
    argument
        .into_string()
        .map_err(|argument| Error::failed(format!("{argument:?} is not UTF-8, so JSON can't hold it")))
}
