//! The path of every call: validate, render with secrets masked, approve, fetch the secrets,
//! execute, respond.

use std::pin::pin;
use std::time::Duration;

use matimo_spec::{DEFAULT_TIMEOUT_MS, Execution, validate};
use serde_json::Value;
use tracing::Instrument;

use crate::call_info::Caller;
use crate::credentials::{Credentials, Given, Lookup};
use crate::error::Approval;
use crate::render::{self, Preview, Values};
use crate::reply::Reply;
use crate::{ApprovalRequest, Client, Context, Error, ErrorCode, Result, Tool, approval, execute};

/// The most text that the arguments of one call may hold.
pub const MAX_ARGUMENT_BYTES: usize = 100 << 20;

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
    pub timeout: Option<Duration>,
    pub credentials: Given,
    pub approved: bool,
    pub caller: Caller,
    /// What is called by name may be shown to a model, so echoed secrets are removed from it.
    pub redact_reply: bool,
    /// The handler that makes this call as one of its steps.
    pub parent: Option<Context>,
    /// A next page's URL, in place of the rendered one.
    pub page_url: Option<Box<url::Url>>,
    /// What awaiting the call does in place of [`run`], such as going on to a later page.
    pub runner: Option<Runner>,
}

pub(crate) type Runner = std::sync::Arc<dyn Fn(Invocation) -> crate::BoxFuture<'static, Result<Reply>> + Send + Sync>;

impl Invocation {
    pub fn new(tool: Tool, arguments: Arguments) -> Self {
        Self { tool, arguments, options: Options::default() }
    }
}

/// A call whose arguments are valid.
pub(crate) struct Job {
    pub tool: Tool,
    pub client: Client,
    pub options: Options,
    pub slots: Vec<Option<Value>>,
    /// What the definition's encodings made, by slot.
    pub encoded: Vec<(usize, Value)>,
    pub credentials: Credentials,
}

pub(crate) async fn run(invocation: Invocation) -> Result<Reply> {
    let span = tracing::info_span!("call", tool = invocation.tool.name());
    let outcome = match span.in_scope(|| Job::new(invocation)) {
        Ok(mut job) => {
            let outcome = pin!(job.run()).instrument(span.clone()).await;
            job.respond(outcome)
        }
        Err(error) => Err(error),
    };
    match &outcome {
        Ok(reply) => tracing::info!(parent: &span, status = reply.status, "succeeded"),
        Err(error) => {
            tracing::info!(parent: &span, code = %error.code(), error = error.message(), "failed")
        }
    }
    outcome
}

pub(crate) async fn dry_run(invocation: Result<Invocation>) -> Result<Preview> {
    let mut job = Job::new(invocation?)?;
    job.fetch_settings().await?;
    job.preview().map_err(|error| error.redacted(&job.credentials.redactor()))
}

impl Job {
    fn new(Invocation { tool, arguments, mut options }: Invocation) -> Result<Self> {
        let tool = tool.in_place();
        let definition = tool.definition();
        let slots = match arguments {
            Arguments::Json(object) => validate::arguments(&definition.parameters, object),
            Arguments::Slots(mut slots) => validate::slots(&definition.parameters, &mut slots).map(|()| slots),
        };
        let slots = slots.map_err(|problems| Error::validation(tool.name(), &problems))?;
        if size(&slots) > MAX_ARGUMENT_BYTES {
            let message = format!("the arguments for `{}` are over {} MiB", tool.name(), MAX_ARGUMENT_BYTES >> 20);
            return Err(Error::new(ErrorCode::ValidationFailed, message));
        }
        for (field, argument) in definition.parameters.iter().zip(&slots) {
            if let Some(mask) = argument.as_ref().and_then(crate::secret::mask_in_argument) {
                let problem = format!(
                    "holds `{mask}`, which stands for text that was hidden from a reply; sending it would \
                     overwrite that text, so leave that part out or ask the user to make the change"
                );
                return Err(Error::invalid_parameter(&field.name, problem));
            }
        }
        Ok(Self {
            encoded: render::encode(definition, &slots)?,
            credentials: Credentials::new(definition),
            client: options.client.take().unwrap_or_else(Client::current),
            tool,
            options,
            slots,
        })
    }

    async fn run(&mut self) -> Result<execute::Output> {
        self.fetch_settings().await?;
        #[cfg(feature = "testing")]
        if let Some(stubs) = self.client.0.stubs.clone() {
            self.approve_if_needed().await?;
            return stubs.answer(self);
        }
        if let Execution::Function { .. } = self.tool.definition().execution {
            execute::handler(self)?;
        }
        self.approve_if_needed().await?;
        self.fetch_secrets().await?;
        let mut retries = 0;
        let mut may_renew = true;
        loop {
            let error = match execute::attempt(self).await {
                Ok(output) => return Ok(output),
                Err(error) => error,
            };
            if let Some(Approval::Wanted(reason)) = error.0.approval.clone() {
                if self.options.approved {
                    return Err(error);
                }
                Box::pin(self.approve(reason)).await?;
                continue;
            }
            if may_renew && execute::was_unauthorized(self, &error) && self.report_rejected().await {
                may_renew = false;
                self.fetch_secrets().await?;
                continue;
            }
            let error = error.for_tool(self.tool.definition());
            let Some(delay) = execute::retry_delay(self.tool.definition(), &error, retries) else {
                return Err(if retries == 0 { error } else { error.with_detail("attempts", retries + 1) });
            };
            tracing::warn!(code = %error.code(), status = error.status(), ?delay, "retrying");
            tokio::time::sleep(delay).await;
            retries += 1;
        }
    }

    fn respond(self, outcome: Result<execute::Output>) -> Result<Reply> {
        if let Some(parent) = &self.options.parent {
            parent.keep_secrets(self.credentials.secrets());
        }
        match outcome {
            Err(error) => Err(error.redacted(&self.credentials.redactor())),
            Ok(output) => {
                let mut reply = Reply::new(output, self.tool, self.slots, self.credentials).checked()?;
                if self.options.redact_reply {
                    reply.redact();
                }
                Ok(reply)
            }
        }
    }

    async fn approve_if_needed(&mut self) -> Result<()> {
        match approval::reason(self) {
            Some(reason) => Box::pin(self.approve(reason)).await,
            // The real rendering refuses the same arguments, but only after a source has been
            // asked for secrets, and a stub renders nothing.
            None if self.client.0.defers_rendering() => self.preview().map(drop),
            None => Ok(()),
        }
    }

    async fn approve(&mut self, reason: String) -> Result<()> {
        let request = ApprovalRequest {
            tool: self.tool.name().to_owned(),
            arguments: self.arguments(),
            reason,
            request: self.preview()?,
        };
        approval::ask(&self.client, request).await?;
        self.options.approved = true;
        Ok(())
    }

    async fn fetch_settings(&mut self) -> Result<()> {
        let lookup = Lookup { tool: &self.tool, client: &self.client, options: &self.options };
        self.credentials.fetch(&lookup, true).await?;
        let definition = self.tool.definition();
        for (slot, field) in definition.parameters.iter().enumerate() {
            if let (None, Some(position)) = (&self.slots[slot], field.default_setting) {
                self.slots[slot] = Some(self.credentials.as_argument(definition, position, field)?);
                self.encoded = render::encode(definition, &self.slots)?;
            }
        }
        Ok(())
    }

    async fn fetch_secrets(&mut self) -> Result<()> {
        let lookup = Lookup { tool: &self.tool, client: &self.client, options: &self.options };
        let fetched = self.credentials.fetch(&lookup, false).await.and_then(|()| self.credentials.require(&lookup));
        // An argument that can't be sent is the earlier fault.
        fetched.map_err(|error| self.preview().err().unwrap_or(error))
    }

    async fn report_rejected(&self) -> bool {
        self.credentials.report_rejected(&self.tool, &self.client).await
    }

    pub fn preview(&self) -> Result<Preview> {
        render::preview(self)
    }

    pub fn values(&self, masked: bool) -> Values<'_> {
        Values {
            definition: self.tool.definition(),
            slots: &self.slots,
            encoded: &self.encoded,
            credentials: self.credentials.values(),
            masked,
        }
    }

    /// The valid arguments, with their defaults, as a JSON object.
    pub fn arguments(&self) -> Value {
        validate::object(&self.tool.definition().parameters, self.slots.iter().cloned())
    }

    pub fn timeout(&self) -> Duration {
        let declared = self.tool.definition().timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS);
        self.options.timeout.unwrap_or(Duration::from_millis(declared))
    }
}

/// About the size of these arguments as JSON.
pub(crate) fn size(slots: &[Option<Value>]) -> usize {
    slots.iter().flatten().map(weight).sum()
}

fn weight(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(items) => items.iter().map(weight).sum::<usize>() + 2,
        Value::Object(entries) => entries.iter().map(|(key, entry)| key.len() + weight(entry)).sum::<usize>() + 2,
        _ => 4,
    }
}
