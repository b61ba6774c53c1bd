//! A call as its caller described it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::approval::Approver;
use crate::auth::Given;
use crate::call_info::{Approval, Caller};
use crate::client::Client;
use crate::context::Context;
use crate::error::Result;
use crate::execute::KeepsOpen;
use crate::preview::ApprovalRequest;
use crate::reply::{Decoders, Reply};
use crate::tool::Tool;
use crate::util::BoxFuture;

#[derive(Clone)]
pub(crate) struct Invocation {
    pub tool: Tool,
    pub arguments: Arguments,
    pub options: Options,
}

#[derive(Clone)]
pub(crate) enum Arguments {
    /// From a typed call: one for each parameter.
    Slots(Vec<Option<Value>>),
    /// From a call by name.
    Json(Value),
}

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub client: Option<Client>,
    pub id: Option<String>,
    pub caller: Caller,
    pub timeout: Option<Duration>,
    pub credentials: Given,
    pub approved: bool,
    /// An answer that came before the call.
    pub answer: Option<Approval>,
    /// What that answer was given to.
    pub shown: Option<Arc<ApprovalRequest>>,
    pub approver: Option<Approver>,
    #[cfg(feature = "handlers")]
    pub on_progress: Option<crate::context::ProgressListener>,
    pub idempotency_key: Option<String>,
    /// What is called by name may be shown to a model, so echoed secrets are removed from it.
    pub redact_reply: bool,
    /// The handler that makes this call as one of its steps.
    pub parent: Option<Context>,
    /// It went through `Context::call`, so it shares its parent's approval and variables.
    pub is_delegated: bool,
    pub decoders: Decoders,
    /// A next page's URL, in place of the rendered one.
    pub page_url: Option<Box<url::Url>>,
    /// Which replies the caller reads as they arrive.
    pub keeps_open: Option<KeepsOpen>,
    /// What awaiting the call does in place of `run`, such as going on to a later page.
    pub runner: Option<Runner>,
}

pub(crate) type Runner = Arc<dyn Fn(Invocation) -> BoxFuture<'static, Result<Reply>> + Send + Sync>;

impl Invocation {
    /// A call that a handler starts is its step even without `Context::call`, or else it would
    /// escape the rules and go out with the default client's credentials.
    pub fn new(tool: Tool, arguments: Arguments) -> Self {
        Self { tool, arguments, options: Options { parent: Context::current(), ..Options::default() } }
    }

    /// Settles the client: the call's own, the tool's, the parent's, or the default one.
    pub fn client(&mut self) -> &Client {
        let Options { client, parent, .. } = &mut self.options;
        let inherited = || self.tool.own_client().or_else(|| Some(parent.as_ref()?.client().clone()));
        client.get_or_insert_with(|| inherited().unwrap_or_else(Client::current))
    }
}
