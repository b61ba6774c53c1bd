//! The user's own code around a call.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use matimo_spec::Definition;
use reqwest::Request;
use reqwest::header::AUTHORIZATION;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;

use crate::call_info::{CallInfo, Decision, Principal};
use crate::error::{Effect, Error, ErrorCode, Result};
use crate::secret::Secret;
use crate::util::{BoxFuture, unpoisoned};

type AsyncHook<T> = Box<dyn Fn(CallInfo) -> BoxFuture<'static, T> + Send + Sync>;
type SigningHook = Box<dyn Fn(CallInfo, Request) -> BoxFuture<'static, Result<Request>> + Send + Sync>;
type AfterHook = Box<dyn Fn(&CallInfo, &Outcome<'_>) + Send + Sync>;
type OfferFilter = Box<dyn Fn(Option<&Principal>, &Definition) -> bool + Send + Sync>;
type Rule<P> = Box<dyn Fn(&P, &CallInfo) -> Decision + Send + Sync>;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The caller got a reply.
    Succeeded,
    /// A rule, a hook or an approver refused it, or there was no one to approve it.
    Denied,
    /// The caller got any other error.
    Failed,
    /// The caller dropped it before it ended.
    Dropped,
    /// It waits for an approver, and will be made again. Only [`on_deferred`](crate::ClientBuilder::on_deferred) sees this.
    Deferred,
}

impl Ending {
    /// The ending in lower case, as logs write it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Denied => "denied",
            Self::Failed => "failed",
            Self::Dropped => "dropped",
            Self::Deferred => "deferred",
        }
    }

    pub(crate) fn of(error: &Error) -> Self {
        match error.code() {
            ErrorCode::PolicyDenied | ErrorCode::ApprovalDenied | ErrorCode::ApprovalRequired => Self::Denied,
            _ => Self::Failed,
        }
    }
}

/// What an after-hook is told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// How the call ended.
    pub ending: Ending,
    /// The error of a denied or failed call. It holds no secret.
    pub error: Option<&'a Error>,
    /// The HTTP status, if the service answered; 200 for a command or function that succeeded.
    pub status: Option<u16>,
    /// Whether the call changed anything.
    pub effect: Effect,
    /// How many attempts were started; 0 if nothing was sent or run.
    pub attempts: u32,
    /// False if the call surely reached no service, program or handler, as when no connection could be made.
    pub may_have_been_sent: bool,
    /// The time from the call's start, including any wait for approval.
    pub duration: Duration,
}

#[derive(Default)]
pub(crate) struct Hooks {
    /// By the tool's name.
    rules: HashMap<String, Vec<Box<dyn Rules>>>,
    pub before: Vec<AsyncHook<Decision>>,
    pub before_send: Vec<AsyncHook<Result<()>>>,
    pub signers: Vec<SigningHook>,
    pub after: Vec<AfterHook>,
    pub on_deferred: Vec<AfterHook>,
    pub offer_filters: Vec<OfferFilter>,
}

/// One tool's rules over one type, so that the arguments are decoded once for all of them.
trait Rules: Any + Send + Sync {
    fn decide(&self, call: &CallInfo) -> Decision;
}

impl<P: DeserializeOwned + 'static> Rules for Vec<Rule<P>> {
    fn decide(&self, call: &CallInfo) -> Decision {
        let fields = call.definition().parameters.iter().zip(call.slots());
        let given = fields.filter_map(|(field, value)| Some((field.name.as_str(), value.as_ref()?)));
        match P::deserialize(MapDeserializer::<_, serde_json::Error>::new(given)) {
            Ok(params) => self.iter().fold(Decision::Allow, |decision, rule| decision.and(rule(&params, call))),
            Err(error) => Decision::Deny(format!("a rule could not read the arguments: {error}")),
        }
    }
}

impl Hooks {
    pub fn add_rule<P: DeserializeOwned + 'static>(&mut self, tool: String, rule: Rule<P>) {
        let groups = self.rules.entry(tool).or_default();
        match groups.iter_mut().find_map(|group| (&mut **group as &mut dyn Any).downcast_mut::<Vec<Rule<P>>>()) {
            Some(rules) => rules.push(rule),
            None => groups.push(Box::new(vec![rule])),
        }
    }

    /// Asks the rules under each of the tool's `names`, and then the before-hooks, until one denies.
    pub async fn decide(&self, names: impl Iterator<Item = &str>, call: &CallInfo) -> Decision {
        let rules = names.filter_map(|name| self.rules.get(name)).flatten();
        let mut decision = rules.fold(Decision::Allow, |decision, rules| decision.and(rules.decide(call)));
        for hook in &self.before {
            if !matches!(decision, Decision::Deny(_)) {
                decision = decision.and(hook(call.clone()).await);
            }
        }
        decision
    }

    /// Runs the signers, and adds the secrets that they put into headers to `secrets`.
    pub async fn sign(&self, call: &CallInfo, mut request: Request, secrets: &Mutex<Vec<Secret>>) -> Result<Request> {
        let unsigned = request.headers().clone();
        for signer in &self.signers {
            request = signer(call.clone(), request).await.map_err(|error| error.with_effect(Effect::None))?;
        }
        for (name, value) in request.headers() {
            if (value.is_sensitive() || name == AUTHORIZATION) && unsigned.get(name) != Some(value) {
                // Without its scheme, as in `Bearer …`, since a service may echo either.
                let text = String::from_utf8_lossy(value.as_bytes());
                let token = text.split_once(' ').filter(|_| name == AUTHORIZATION).map_or(&*text, |(_, token)| token);
                unpoisoned(secrets.lock()).push(Secret::from(token).named("SIGNATURE"));
            }
        }
        Ok(request)
    }
}
