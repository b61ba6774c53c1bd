//! [Cedar](https://www.cedarpolicy.com) policies that decide a client's calls.
//!
//! The principal is a `User`, the action is the tool's name, the resource is the `Tool`, and
//! `context.input` is the validated arguments. A call that is refused, but would be allowed with
//! `context.approved`, requires approval. A policy that fails to evaluate denies the call.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock, RwLock};
use std::{fmt, future};

use matimo_cedar::{PolicyFile, Question, ToolPolicy, User, Verdict};
use matimo_runtime::__private::unpoisoned;
use matimo_runtime::{
    CallInfo, Caller, ClientBuilder, Decision, Error, ErrorCode, Principal, Result, Tool, Toolset, json,
};
use matimo_spec::Definition;

/// A file of policies that has been checked against a set of tools. Clones share the policies.
#[derive(Clone)]
pub struct Policy {
    current: Arc<RwLock<Arc<Snapshot>>>,
    environment: Arc<str>,
}

struct Snapshot {
    file: PolicyFile,
    tools: HashMap<String, Known>,
}

/// A tool that the policies were checked against.
struct Known {
    tool: Tool,
    policy: OnceLock<ToolPolicy>,
}

impl Policy {
    /// Reads and checks a file of policies.
    ///
    /// # Errors
    /// `INVALID_SCHEMA`, with the line of each mistake and a suggested fix, or the error of reading the file.
    pub fn load(file: impl AsRef<Path>, tools: &Toolset) -> Result<Self> {
        let file = file.as_ref();
        Self::check(file, &matimo_cedar::read(file)?, tools)
    }

    /// Checks policies that are given as text, such as by `include_str!`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn parse(text: &str, tools: &Toolset) -> Result<Self> {
        Self::check(Path::new("policy.cedar"), text, tools)
    }

    fn check(file: &Path, text: &str, tools: &Toolset) -> Result<Self> {
        let definitions: Vec<_> = tools.iter().map(Tool::definition).collect();
        let file = PolicyFile::check(file, text, &definitions).map_err(|problems| {
            let rendered: Vec<_> = problems.iter().map(ToString::to_string).collect();
            Error::new(ErrorCode::InvalidSchema, rendered.join("\n\n")).with_detail("diagnostics", json!(problems))
        })?;
        // A tool that kept its client would keep this policy alive through it.
        let known = |tool: &Tool| Known { tool: tool.clone().with(&Default::default()), policy: OnceLock::new() };
        let tools = tools.iter().map(|tool| (tool.name().to_owned(), known(tool))).collect();
        Ok(Self { current: Arc::new(RwLock::new(Snapshot { file, tools }.into())), environment: "".into() })
    }

    /// Sets `context.environment`, such as `production`. It is empty by default.
    #[must_use]
    pub fn environment(self, name: &str) -> Self {
        Self { environment: name.into(), ..self }
    }

    /// Puts `other`'s policies in force in every client that has this one. A call is decided wholly
    /// by the old ones or wholly by the new.
    pub fn replace(&self, other: &Self) {
        let snapshot = other.snapshot();
        *unpoisoned(self.current.write()) = snapshot;
    }

    fn snapshot(&self) -> Arc<Snapshot> {
        unpoisoned(self.current.read()).clone()
    }

    fn decide(&self, call: &CallInfo) -> Decision {
        let (snapshot, definition) = (self.snapshot(), call.definition());
        // A pack's own steps are in no toolset. They go by the permit and the approval of their parent.
        let private_parent = call.parent().filter(|_| !snapshot.tools.contains_key(call.tool()));
        let is_approved = private_parent.and_then(CallInfo::approval).is_some_and(|approval| approval.is_granted());
        let unknown;
        let policy = match snapshot.known(definition) {
            Some(known) => known.policy(&snapshot.file),
            None => {
                unknown = ToolPolicy::new(&snapshot.file, definition, private_parent.is_some());
                &unknown
            }
        };
        let argument = |name: &str| call.argument(name);
        let ask = |approved| {
            let (user, by_model) = (user(call.principal()), call.caller() == Caller::Model);
            policy.decide(&Question { user, by_model, environment: &self.environment, approved, argument: &argument })
        };
        let (decision, verdict) = conclude(ask(is_approved), || ask(true));
        call.annotate("policies", verdict.policies.as_slice());
        decision
    }

    fn offers(&self, principal: Option<&Principal>, definition: &Definition) -> bool {
        let snapshot = self.snapshot();
        let could_allow = |policy: &ToolPolicy| policy.could_allow(&user(principal), &self.environment);
        match snapshot.known(definition) {
            Some(known) => could_allow(known.policy(&snapshot.file)),
            None => could_allow(&ToolPolicy::new(&snapshot.file, definition, false)),
        }
    }
}

/// The decision, and the verdict whose policies made it.
fn conclude(now: Arc<Verdict>, if_approved: impl FnOnce() -> Arc<Verdict>) -> (Decision, Arc<Verdict>) {
    if now.is_allowed {
        return (Decision::Allow, now);
    }
    let refusal = match (!now.has_failed).then(if_approved) {
        Some(approved) if approved.is_allowed => {
            let reason =
                if now.reasons.is_empty() { "the policy requires it".to_owned() } else { now.reasons.join(" ") };
            return (Decision::Ask(reason), if now.policies.is_empty() { approved } else { now });
        }
        approved => approved.unwrap_or(now),
    };
    let reason = match (&refusal.reasons[..], &refusal.policies[..]) {
        ([], []) => "no policy permits it".to_owned(),
        ([], policies) => format!("the policy `{}` forbids it", policies.join("`, `")),
        (reasons, _) => reasons.join(" "),
    };
    (Decision::Deny(reason), refusal)
}

fn user(principal: Option<&Principal>) -> User<'_> {
    principal.map(|principal| User { id: principal.id(), roles: principal.roles().collect() }).unwrap_or_default()
}

impl Snapshot {
    /// A tool that was changed since the check is evaluated by its own types.
    fn known(&self, definition: &Definition) -> Option<&Known> {
        let known = self.tools.get(&definition.name)?;
        (std::ptr::eq(known.tool.definition(), definition) || known.tool.definition() == definition).then_some(known)
    }
}

impl Known {
    fn policy(&self, file: &PolicyFile) -> &ToolPolicy {
        self.policy.get_or_init(|| ToolPolicy::new(file, self.tool.definition(), false))
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy").field("environment", &self.environment).finish_non_exhaustive()
    }
}

/// Adds [`policy`](Self::policy) to the client's builder.
pub trait PolicyExt {
    /// Decides every call by these policies, and offers agents only the tools that their principal
    /// could call. The ids of the deciding policies are left on the call as the annotation `policies`.
    #[must_use]
    fn policy(self, policy: Policy) -> Self;
}

impl PolicyExt for ClientBuilder {
    fn policy(self, policy: Policy) -> Self {
        let offering = policy.clone();
        self.before(move |call| future::ready(policy.decide(&call)))
            .offer_if(move |user, tool| offering.offers(user, tool))
    }
}
