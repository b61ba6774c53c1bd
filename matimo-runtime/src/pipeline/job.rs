//! The state of one call. Each step takes from it the plain inputs of the module that does the work.

use std::time::Duration;

use matimo_spec::{DEFAULT_TIMEOUT_MS, Execution};
use serde_json::Value;

use super::ending::Record;
use super::invocation::{Arguments, Invocation, Options};
use crate::auth::{Credentials, Lookup};
use crate::call_info::{CallInfo, Caller};
use crate::client::Client;
use crate::context::Review;
use crate::error::{Effect, Result};
use crate::preview::Preview;
use crate::render::{self, Values};
use crate::tool::Tool;

pub(super) struct Job {
    pub setup: Setup,
    /// What the definition's encodings made, by slot.
    pub encoded: Vec<(usize, Value)>,
    pub credentials: Credentials,
    pub review: Review,
    pub record: Record,
}

/// What stays the same from the call's start.
pub(super) struct Setup {
    pub tool: Tool,
    pub client: Client,
    pub call: CallInfo,
    pub options: Options,
}

impl Job {
    pub fn new(mut invocation: Invocation) -> (Self, Arguments) {
        let client = invocation.client().clone();
        let Invocation { tool, arguments, mut options } = invocation;
        let tool = tool.current().with(&client);
        if let Some(parent) = &options.parent {
            options.caller = if parent.caller() == Caller::Model { Caller::Model } else { options.caller };
            options.approver = options.approver.or_else(|| parent.0.approver.clone());
        }
        let parent = options.parent.as_ref().map(|parent| parent.info().clone());
        let call = CallInfo::new(
            options.id.take(),
            parent,
            tool.shared_definition(),
            client.shared_principal(),
            options.caller,
        );
        let job = Self {
            encoded: Vec::new(),
            credentials: Credentials::new(tool.definition()),
            review: Review::Unapproved,
            record: Record::start(call.clone(), client.clone()),
            setup: Setup { tool, client, call, options },
        };
        (job, arguments)
    }

    pub fn values(&self, masked: bool) -> Values<'_> {
        Values {
            definition: self.setup.tool.definition(),
            slots: self.setup.call.slots(),
            encoded: &self.encoded,
            credentials: self.credentials.values(),
            masked,
        }
    }

    pub fn preview(&self) -> Result<Preview> {
        let (values, addressing) = (self.values(true), &self.setup.client.config().network.addressing);
        match &values.definition.execution {
            Execution::Http(http) => {
                let request = render::request(http, &values)?;
                // An origin with a masked or missing credential in it is no URL yet.
                let url = match http.origin.0.iter().any(|part| matches!(part, matimo_spec::Part::Credential(_))) {
                    true => addressing.rebase(&request.url).unwrap_or_else(|| request.url.clone()),
                    false => addressing.target(&request.url, request.caller_picks_host)?.url.into(),
                };
                Ok(request.preview(http, url))
            }
            #[cfg(not(feature = "commands"))]
            Execution::Command(_) => unreachable!("`features::check` refuses the tool"),
            #[cfg(feature = "commands")]
            Execution::Command(template) => {
                let render::CommandLine { argv, cwd, env } = render::command(template, &values)?;
                Ok(Preview::Command { argv, cwd, env: env.into_iter().collect() })
            }
            Execution::Function { .. } | Execution::Mcp(_) => {
                Ok(Preview::Function { arguments: self.setup.call.arguments().clone() })
            }
        }
    }

    pub async fn fetch_secrets(&mut self) -> Result<()> {
        let lookup = self.setup.lookup();
        let fetched = self.credentials.fetch(&lookup, false).await.and_then(|()| self.credentials.require(&lookup));
        // An argument that can't be sent is the earlier fault.
        fetched.map_err(|error| self.preview().err().unwrap_or(error).with_effect(Effect::None))
    }
}

impl Setup {
    pub fn lookup(&self) -> Lookup<'_> {
        let Options { parent, credentials, is_delegated, .. } = &self.options;
        Lookup {
            on_parent: parent.as_ref().filter(|parent| parent.client().is(&self.client)).map(|parent| &parent.0.given),
            step_of: parent.as_ref().filter(|_| *is_delegated).map(|parent| parent.tool().name()),
            ..self.client.lookup(&self.tool, credentials)
        }
    }

    pub fn timeout(&self) -> Duration {
        let declared = self.tool.definition().timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS);
        self.options.timeout.unwrap_or(Duration::from_millis(declared))
    }
}
