//! A model's calls that wait for approval, perhaps for hours and in another process.
//!
//! The caller keeps the call, and the store keeps its digest and whether it has been decided. A
//! store that loses its data therefore lets nothing run.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::calls::{MessageFormat, ToolCall, each_call};
use super::dialect::Dialect;
use crate::approval;
use crate::call_info::Approval;
use crate::client::Client;
use crate::error::{Error, ErrorCode, Result};
use crate::preview::ApprovalRequest;
use crate::reply::Response;
use crate::store::{Entry, Storage};
use crate::toolset::Toolset;

const FORMAT_VERSION: u32 = 1;
/// How long the store remembers a call after it has expired, to tell "too late" from "already run".
const RETENTION: Duration = Duration::from_secs(30 * 24 * 3600);
/// So that the expiry is a number that JavaScript and databases hold exactly.
const MAX_WAIT: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// A model's call that waits for approval. It holds no secret: serialize it, and keep it anywhere
/// until it can be given to [`Toolset::resume`], which refuses it if it was changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingCall {
    version: u32,
    request: ApprovalRequest,
    /// In milliseconds since 1970.
    expires_at: u64,
    origin: Origin,
}

/// The call as the model made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Origin {
    format: MessageFormat,
    id: Value,
    name: String,
    /// As text, so that no database reorders them.
    arguments: String,
}

/// The results of a model's calls, and the calls that wait for approval. It can be serialized.
///
/// Model APIs want a result for every call before the conversation goes on. So keep this until
/// nothing is [pending](Self::pending), and then append its [messages](Self::messages).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    version: u32,
    format: MessageFormat,
    calls: Vec<State>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Done(Value),
    Pending(Box<PendingCall>),
}

/// How a call that waited has ended.
#[derive(Clone, Debug)]
pub struct Resumed {
    id: String,
    format: MessageFormat,
    result: Value,
    error: Option<Error>,
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    digest: String,
    is_decided: bool,
}

impl Toolset {
    /// Like [`answer`](Self::answer), but a call that requires approval is set aside for up to
    /// `expires_in` instead of asking the client's approver. The other calls run.
    ///
    /// To [resume](Self::resume) it in another process, both need the same [store](crate::ClientBuilder::store).
    ///
    /// ```no_run
    /// # use matimo_runtime::*;
    /// # async fn example(tools: Toolset, reply: Value) -> Result<()> {
    /// let day = std::time::Duration::from_secs(24 * 3600);
    /// let mut answers = tools.answer_or_defer(Dialect::Anthropic, &reply, day).await?;
    /// for call in answers.pending() {
    ///     println!("{}", call.request());
    ///     answers.complete(tools.resume(&call, Approval::granted().by("grace")).await?);
    /// }
    /// let messages = answers.messages();
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Only if `reply` is not in this dialect, and then nothing has run.
    pub async fn answer_or_defer(&self, dialect: Dialect, reply: &Value, expires_in: Duration) -> Result<Answers> {
        let format = MessageFormat::of(dialect, reply);
        let answer = |call, arguments| self.run_or_defer(format, call, arguments, expires_in);
        Ok(Answers { version: FORMAT_VERSION, format, calls: each_call(dialect, reply, answer).await? })
    }

    async fn run_or_defer(
        &self,
        format: MessageFormat,
        call: ToolCall<'_>,
        arguments: Result<Value>,
        expires_in: Duration,
    ) -> State {
        let done = |outcome| State::Done(call.result(format.dialect, outcome));
        let (tool, arguments) = match arguments.and_then(|arguments| Ok((self.find_for_model(call.name)?, arguments))) {
            Ok(found) => found,
            Err(error) => return done(Err(error)),
        };
        let (id, name) = (call.id.clone(), call.name.to_owned());
        let origin = Arc::new(Origin { format, id, name, arguments: arguments.to_string() });
        let (client, deferred) = (tool.client(), Arc::new(OnceLock::new()));
        let kept = deferred.clone();
        let defer = move |request: ApprovalRequest| {
            let (client, origin, kept) = (client.clone(), origin.clone(), kept.clone());
            async move {
                // Its handler would have to start again, and would repeat the steps before this one.
                if request.step_of.is_some() {
                    return approval::ask(client.config().approver.as_ref(), request).await;
                }
                let pending = PendingCall::register(&client, request.clone(), &origin, expires_in).await?;
                kept.get_or_init(|| pending);
                Err(Error::deferred(request))
            }
        };
        let outcome = tool.execute_for_model(arguments).approver(defer).await;
        deferred.get().map_or_else(|| done(outcome), |pending| State::Pending(pending.clone().into()))
    }

    /// Ends a call that waited. If `approval` is granted in time, it runs exactly what the approver
    /// was shown, under the rules and policies that are now in force. Either way, the model gets a result.
    ///
    /// A call is decided once, however many processes try. The set's client must act for the same principal.
    ///
    /// # Errors
    /// `APPROVAL_DENIED` if the call has been decided already, was changed, is another principal's or
    /// is not in the store; its detail `pending` says which. `NETWORK_ERROR` if the store is down.
    /// Then this has run nothing.
    pub async fn resume(&self, pending: &PendingCall, approval: Approval) -> Result<Resumed> {
        let tool = self.find(&pending.request.tool);
        let client = tool.as_ref().map_or_else(|_| self.client(), |tool| tool.client());
        pending.claim(&client).await?;
        let tool = match tool {
            Ok(tool) => tool,
            Err(error) => return Ok(pending.end(Err(error))),
        };
        let answer = match approval.is_granted() {
            true if SystemTime::now() >= pending.expires_at() => Approval::denied().because("the request had expired"),
            true if !self.offers(tool) => Approval::denied().because("the tool is no longer offered"),
            _ => approval,
        };
        let call = tool.execute_for_model(serde_json::from_str(&pending.origin.arguments)?);
        let call = call.id(pending.id()).answered(answer);
        Ok(pending.end(call.configure(|options| options.shown = Some(pending.request.clone().into())).await))
    }
}

impl PendingCall {
    /// The call's [id](crate::CallInfo::id), as hooks and the audit log have it.
    pub fn id(&self) -> &str {
        &self.request.id
    }

    /// The id that the model gave the call. MCP and some Gemini models give none.
    pub fn model_call_id(&self) -> Option<&str> {
        self.origin.id.as_str()
    }

    /// What to show the approver.
    pub fn request(&self) -> &ApprovalRequest {
        &self.request
    }

    /// From this time on, the call can't be approved.
    pub fn expires_at(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(self.expires_at).min(MAX_WAIT * 100)
    }

    /// A result that tells the model of `error`, for a call that can't be resumed.
    pub fn fail(&self, error: Error) -> Resumed {
        self.end(Err(error))
    }

    fn end(&self, outcome: Result<Response>) -> Resumed {
        let (Origin { format, id, name, .. }, error) = (&self.origin, outcome.as_ref().err().cloned());
        let result = ToolCall { id, name, arguments: &Value::Null }.result(format.dialect, outcome);
        Resumed { id: self.id().to_owned(), format: *format, result, error }
    }

    async fn register(client: &Client, request: ApprovalRequest, origin: &Origin, wait: Duration) -> Result<Self> {
        let wait = wait.min(MAX_WAIT);
        let expires_at = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + wait).as_millis() as u64;
        let pending = Self { version: FORMAT_VERSION, request, expires_at, origin: origin.clone() };
        let ticket = Ticket { digest: pending.digest()?, is_decided: false };
        client.storage().insert(&pending.key(), &ticket, Some(wait + RETENTION)).await?;
        Ok(pending)
    }

    /// Succeeds once for each call.
    async fn claim(&self, client: &Client) -> Result<()> {
        let digest = self.digest()?;
        let ttl = self.expires_at().duration_since(SystemTime::now()).unwrap_or_default() + RETENTION;
        let is_own = self.request.principal.as_ref().map(|user| user.id()) == client.principal().map(|user| user.id());
        let decide = |ticket: Option<Ticket>| {
            let refusal = match ticket {
                _ if self.version != FORMAT_VERSION => ("version", "was saved by a later release of Matimo"),
                None => ("unknown", "is not in this client's store, which must be the one that it was deferred with"),
                Some(ticket) if ticket.digest != digest => ("changed", "has been changed since it was deferred"),
                _ if !is_own => ("principal", "was made for another principal than this client's"),
                Some(Ticket { is_decided: true, .. }) => ("decided", "has already been decided, and may have run"),
                Some(ticket) => return (Entry::Set(Ticket { is_decided: true, ..ticket }, Some(ttl)), None),
            };
            (Entry::Keep, Some(refusal))
        };
        let Some((kind, problem)) = client.storage().update(&self.key(), decide).await? else { return Ok(()) };
        let message = format!("the pending call to `{:.200}` {problem}", self.request.tool);
        Err(Error::new(ErrorCode::ApprovalDenied, message).with_detail("pending", kind))
    }

    fn key(&self) -> String {
        Storage::key("pending-call:1", &[self.id()])
    }

    fn digest(&self) -> Result<String> {
        let mut value = serde_json::to_value(self)?;
        value.sort_all_objects();
        Ok(BASE64_STANDARD.encode(ring::digest::digest(&ring::digest::SHA256, &serde_json::to_vec(&value)?)))
    }
}

impl Answers {
    /// The calls that still wait.
    pub fn pending(&self) -> Vec<PendingCall> {
        let waiting = |state: &State| if let State::Pending(call) = state { Some((**call).clone()) } else { None };
        self.calls.iter().filter_map(waiting).collect()
    }

    /// Puts a result in the place of its pending call, and says whether that was among these.
    pub fn complete(&mut self, resumed: Resumed) -> bool {
        let is_its = |state: &&mut State| matches!(state, State::Pending(call) if call.id() == resumed.id);
        self.calls.iter_mut().find(is_its).map(|state| *state = State::Done(resumed.result)).is_some()
    }

    /// The results so far, in the order of the calls, as [`Toolset::answer`] returns them.
    pub fn messages(&self) -> Vec<Value> {
        let done = |state: &State| if let State::Done(result) = state { Some(result.clone()) } else { None };
        self.format.messages(self.calls.iter().filter_map(done).collect())
    }
}

impl Resumed {
    /// The message that gives the model this result alone. If its reply had other calls too, use
    /// [`Answers::complete`], since some APIs want all results in one message.
    pub fn message(&self) -> Value {
        self.format.messages(vec![self.result.clone()]).swap_remove(0)
    }

    /// Why the call was refused or failed, if it was or did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
