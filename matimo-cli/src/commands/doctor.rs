//! `matimo doctor`.

use std::process::ExitCode;

use matimo::tools::postgres;
use matimo::{Client, Result, Tool, Toolset, json};
use matimo_spec::{Authentication, Credential, Definition, Grant};
use serde::Serialize;

use super::run_until_interrupted;
use crate::client::ClientFlags;
use crate::output::{Output, counted};
use crate::selection::Selection;

/// A row that would name more tools than this counts them instead.
const MAX_NAMED: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    client: ClientFlags,
    #[command(flatten)]
    selection: Selection,
}

/// A credential's status for some tools. It may differ for others, since each tool has a variable
/// of its own too.
#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    status: Status,
    tools: Vec<String>,
}

#[derive(PartialEq, Serialize)]
struct Status {
    name: String,
    required: bool,
    found: bool,
    /// The provider that `matimo login` would get it from.
    #[serde(skip_serializing_if = "Option::is_none")]
    login: Option<String>,
    /// Why looking it up failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let tools = self.selection.toolset()?.with(&self.client.builder()?.build()?);
        let findings = run_until_interrupted(async {
            let mut findings = examine(&tools).await;
            findings.extend(try_postgres(&tools).await);
            Ok(findings)
        })?;
        let blocking = findings.iter().filter(|finding| finding.status.fails_calls());
        let blocked: std::collections::HashSet<_> = blocking.flat_map(|finding| &finding.tools).collect();
        let ready = tools.count() - blocked.len();
        output.result(&json!({"tools": tools.count(), "ready": ready, "credentials": findings}), || {
            let width = findings.iter().map(|finding| finding.status.name.chars().count()).max().unwrap_or_default();
            let rows: String = findings.iter().map(|finding| finding.row(width) + "\n").collect();
            format!("{rows}{ready} of {} ready", counted(tools.count(), "tool"))
        })?;
        Ok(if blocked.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

async fn examine(tools: &Toolset) -> Vec<Finding> {
    let client = tools.client();
    let mut findings = Vec::<Finding>::new();
    for tool in tools.list() {
        for credential in &tool.definition().credentials {
            let status = Status::of(credential, tool, &client).await;
            let name = tool.name().to_owned();
            match findings.iter_mut().find(|finding| finding.status == status) {
                Some(finding) => finding.tools.push(name),
                None => findings.push(Finding { status, tools: vec![name] }),
            }
        }
    }
    findings.sort_by(|left, right| left.status.name.cmp(&right.status.name));
    findings
}

/// Each of that pack's variables is optional, so only a connection shows whether they are enough.
async fn try_postgres(tools: &Toolset) -> Option<Finding> {
    let name = "postgres-execute-sql";
    // A folder's tool of that name is not the pack's, and may do anything.
    let is_the_packs = |tool: &&Tool| postgres::toolset().list().any(|own| own.definition() == tool.definition());
    let outcome = tools.find(name).ok().filter(is_the_packs)?.execute(json!({"sql": "SELECT 1"})).with(&tools.client());
    let error = outcome.await.err().map(|error| error.message().to_owned());
    let status =
        Status { name: "Postgres connection".to_owned(), required: true, found: error.is_none(), login: None, error };
    Some(Finding { status, tools: vec![name.to_owned()] })
}

impl Status {
    /// Looks up one credential alone, so that a failure hides none of the tool's others.
    async fn of(credential: &Credential, tool: &Tool, client: &Client) -> Self {
        let definition = tool.definition();
        let mut probe = Definition::default();
        probe.name = definition.name.clone();
        probe.credentials = vec![credential.clone()];
        let oauth = definition.oauth().filter(|oauth| definition.credentials[oauth.credential] == *credential);
        if let Some(mut oauth) = oauth.cloned() {
            oauth.credential = 0;
            probe.authentication = Some(Authentication::OAuth(oauth.into()));
        }
        let probe = Tool::new(probe);
        let lookup = client.credential_status(&probe).await;
        Self {
            name: credential.name.clone(),
            required: !credential.optional,
            found: lookup.iter().flatten().any(|it| it.found),
            login: oauth.filter(|oauth| oauth.grant != Grant::ClientCredentials).map(|oauth| oauth.provider.clone()),
            error: lookup.err().map(|error| error.message().to_owned()),
        }
    }

    fn fails_calls(&self) -> bool {
        self.error.is_some() || (self.required && !self.found)
    }
}

impl Finding {
    fn row(&self, width: usize) -> String {
        let Status { name, required, found, login, error } = &self.status;
        let state = match (error, found, required) {
            (Some(_), ..) => "FAILED",
            (_, true, _) => "found",
            (_, false, true) => "MISSING",
            (_, false, false) => "optional",
        };
        let tools = match self.tools.len() {
            ..=MAX_NAMED => self.tools.join(", "),
            count => counted(count, "tool"),
        };
        let advice =
            login.as_ref().filter(|_| !found).map(|provider| format!("set it, or run `matimo login {provider}`"));
        let reason = error.clone().or(advice).map(|error| format!("\n  {error}")).unwrap_or_default();
        format!("{state:8}  {name:width$}  {tools}{reason}")
    }
}
