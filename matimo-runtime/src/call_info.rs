//! What rules, hooks and logs know about a call.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use matimo_spec::{Definition, validate};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::util::unpoisoned;

/// Who chose a call's tool and arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    /// The program itself, or a person at the command line.
    #[default]
    Code,
    /// A model, through `answer`, rig or MCP.
    Model,
}

/// The user on whose behalf calls are made. Your program authenticates them; Matimo only keeps
/// their credentials, limits and decisions apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Principal {
    id: String,
    #[serde(default)]
    roles: BTreeSet<String>,
}

impl Principal {
    /// A user with no roles. The id must be unique among all users that share a store.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), roles: BTreeSet::new() }
    }

    /// Adds a role.
    #[must_use]
    pub fn role(mut self, role: impl Into<String>) -> Self {
        self.roles.insert(role.into());
        self
    }

    /// The user's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The user's roles, sorted.
    pub fn roles(&self) -> impl Iterator<Item = &str> {
        self.roles.iter().map(String::as_str)
    }

    /// Whether the user has this role.
    pub fn has_role(&self, role: &str) -> bool {
        self.roles.contains(role)
    }
}

/// What a rule or a before-hook says about a call. `Deny` beats `Ask`, which beats `Allow`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "decision", content = "reason")]
pub enum Decision {
    /// No objection. The call still requires approval if its definition says so.
    Allow,
    /// The call requires approval, for this reason.
    Ask(String),
    /// The call is refused, and the caller is told this reason. No approval overrides it.
    Deny(String),
}

impl Decision {
    /// The stricter of the two. An approver is shown every reason to ask.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Ask(first), Self::Ask(second)) if first != second => Self::Ask(format!("{first}; {second}")),
            (denial @ Self::Deny(_), _) | (_, denial @ Self::Deny(_)) => denial,
            (Self::Allow, decision) | (decision, _) => decision,
        }
    }
}

/// An approver's answer. `true` and `false` convert to one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    granted: bool,
    approver: Option<String>,
    reason: Option<String>,
}

impl Approval {
    /// Lets the call go ahead.
    pub fn granted() -> Self {
        true.into()
    }

    /// Fails the call with `APPROVAL_DENIED`.
    pub fn denied() -> Self {
        false.into()
    }

    /// Names who answered, for hooks and logs.
    #[must_use]
    pub fn by(self, approver: impl Into<String>) -> Self {
        Self { approver: Some(approver.into()), ..self }
    }

    /// Gives a reason. The reason for a denial is passed to the caller.
    #[must_use]
    pub fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    /// Whether the call may go ahead.
    pub fn is_granted(&self) -> bool {
        self.granted
    }

    /// Who answered, if they were named.
    pub fn approver(&self) -> Option<&str> {
        self.approver.as_deref()
    }

    /// Why, if they said.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

impl From<bool> for Approval {
    fn from(granted: bool) -> Self {
        Self { granted, approver: None, reason: None }
    }
}

/// One call, as rules and hooks see it. It holds no secret, and clones are cheap.
#[derive(Clone)]
pub struct CallInfo(Arc<Inner>);

struct Inner {
    id: OnceLock<String>,
    parent: Option<CallInfo>,
    definition: Arc<Definition>,
    principal: Option<Arc<Principal>>,
    caller: Caller,
    slots: OnceLock<Vec<Option<Value>>>,
    arguments: OnceLock<Value>,
    decision: OnceLock<Decision>,
    approval: OnceLock<Approval>,
    annotations: Mutex<BTreeMap<&'static str, Value>>,
}

impl CallInfo {
    pub(crate) fn new(
        id: Option<String>,
        parent: Option<Self>,
        definition: Arc<Definition>,
        principal: Option<Arc<Principal>>,
        caller: Caller,
    ) -> Self {
        Self(Arc::new(Inner {
            id: id.map_or_else(OnceLock::new, OnceLock::from),
            parent,
            definition,
            principal,
            caller,
            slots: OnceLock::new(),
            arguments: OnceLock::new(),
            decision: OnceLock::new(),
            approval: OnceLock::new(),
            annotations: Mutex::default(),
        }))
    }

    /// The call's id: a random UUID, unless the caller gave one. Retries share it.
    pub fn id(&self) -> &str {
        self.0.id.get_or_init(|| uuid::Uuid::new_v4().to_string())
    }

    /// The call whose handler made this one as a step.
    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// The id of the [`parent`](Self::parent).
    pub fn parent_id(&self) -> Option<&str> {
        self.parent().map(Self::id)
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.0.definition.name
    }

    /// The tool's definition, with `read_only`, `tags` and `risk`.
    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    /// The validated arguments with their defaults, as a JSON object; `null` if they were invalid.
    pub fn arguments(&self) -> &Value {
        let Some(slots) = self.0.slots.get() else { return &Value::Null };
        self.0.arguments.get_or_init(|| validate::object(&self.0.definition.parameters, slots.iter().cloned()))
    }

    /// One validated argument, if it has a value.
    pub fn argument(&self, name: &str) -> Option<&Value> {
        let slot = self.0.definition.parameters.iter().position(|field| field.name == name)?;
        self.slots().get(slot)?.as_ref()
    }

    /// The user on whose behalf the call is made, if the client has one.
    pub fn principal(&self) -> Option<&Principal> {
        self.0.principal.as_deref()
    }

    /// Whether code or a model made the call. A handler's steps count as its own caller's.
    pub fn caller(&self) -> Caller {
        self.0.caller
    }

    /// What the rules, the before-hooks and the definition came to, once they have all spoken.
    pub fn decision(&self) -> Option<&Decision> {
        self.0.decision.get()
    }

    /// The answer, once a call that required approval has one.
    pub fn approval(&self) -> Option<&Approval> {
        self.0.approval.get()
    }

    /// Leaves a note for later hooks, such as the name of the policy that decided.
    pub fn annotate(&self, key: &'static str, value: impl Into<Value>) {
        unpoisoned(self.0.annotations.lock()).insert(key, value.into());
    }

    /// The note that a hook left under this key.
    pub fn annotation(&self, key: &str) -> Option<Value> {
        unpoisoned(self.0.annotations.lock()).get(key).cloned()
    }

    /// One value for each parameter; none at all until they have been validated.
    pub(crate) fn slots(&self) -> &[Option<Value>] {
        self.0.slots.get().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn set_slots(&self, slots: Vec<Option<Value>>) {
        self.0.slots.get_or_init(|| slots);
    }

    pub(crate) fn set_decision(&self, decision: Decision) -> &Decision {
        self.0.decision.get_or_init(|| decision)
    }

    pub(crate) fn set_approval(&self, approval: Approval) -> &Approval {
        self.0.approval.get_or_init(|| approval)
    }
}

impl fmt::Debug for CallInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut call = f.debug_struct("CallInfo");
        call.field("id", &self.id()).field("tool", &self.tool()).field("principal", &self.principal());
        call.field("caller", &self.caller()).finish_non_exhaustive()
    }
}
