use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Authentication, Combination, ErrorRule, Field, Http, Kind, Member, OAuth, Pagination, Part, Schema, Template,
    Types, is_default,
};

/// How long an attempt may take when the definition does not say.
pub const DEFAULT_TIMEOUT_MS: u64 = 30_000;

/// A checked tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Definition {
    /// The name that agents and calls by name use.
    pub name: String,
    /// What the tool does.
    pub description: String,
    /// The author's version of the definition.
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<String>,
    /// What a caller may pass. Credentials are never among these.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Vec<Field>,
    /// A call needs one of these sets of arguments, if any are listed.
    #[serde(skip_serializing_if = "is_default")]
    pub combinations: Vec<Combination>,
    /// The fields of arguments that placeholders name.
    #[serde(skip_serializing_if = "is_default")]
    pub members: Vec<Member>,
    /// What the operator supplies.
    #[serde(skip_serializing_if = "is_default")]
    pub credentials: Vec<Credential>,
    /// How a token is obtained or the request signed, if that takes more than the credentials.
    #[serde(skip_serializing_if = "is_default")]
    pub authentication: Option<Authentication>,
    /// What a call does.
    pub execution: Execution,
    /// How a function tool's listing continues. An HTTP tool's is in its [`Http`].
    #[serde(skip_serializing_if = "is_default")]
    pub handler_pagination: Option<Pagination>,
    /// The limit on one attempt; [`DEFAULT_TIMEOUT_MS`] when absent.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout_ms: Option<u64>,
    /// The shape of a successful reply.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Option<Schema>,
    /// `output` was unwrapped from a `success`/`data` envelope, so a reply that has that shape
    /// itself is unwrapped too.
    #[serde(skip_serializing_if = "is_default")]
    pub enveloped: bool,
    /// How many bytes of a reply a model is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub max_response_size: Option<usize>,
    /// Absent means that nothing is retried.
    #[serde(skip_serializing_if = "is_default")]
    pub retry: Option<Retry>,
    /// How the service words its failures. The first rule that a reply meets applies.
    #[serde(skip_serializing_if = "is_default")]
    pub errors: Vec<ErrorRule>,
    /// How often one client may call the tool.
    #[serde(skip_serializing_if = "is_default")]
    pub rate_limit: Option<RateLimit>,
    /// Every call requires approval: as declared, or else for HTTP DELETE and commands.
    #[serde(skip_serializing_if = "is_default")]
    pub requires_approval: bool,
    /// A model's call requires approval: `requires_approval: model`, or a high or critical `risk`.
    #[serde(skip_serializing_if = "is_default")]
    pub model_requires_approval: bool,
    /// The author's label, such as `low` or `high`, in lower case.
    #[serde(skip_serializing_if = "is_default")]
    pub risk: Option<String>,
    /// The handler describes what it will do, for the approver to see, before it does anything.
    #[serde(skip_serializing_if = "is_default")]
    pub handler_confirms: bool,
    /// A call changes nothing: as declared, or else for HTTP GET and HEAD.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// A call may be repeated: as declared, or else for read-only tools and HTTP PUT and DELETE.
    #[serde(skip_serializing_if = "is_default")]
    pub idempotent: bool,
    /// Labels for finding the tool.
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// Present when the tool is deprecated; holds the message, which may be empty.
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated: Option<String>,
    /// `status: draft`.
    #[serde(skip_serializing_if = "is_default")]
    pub draft: bool,
    /// Sample calls.
    #[serde(skip_serializing_if = "is_default")]
    pub examples: Vec<Example>,
    /// The named types that its schemas refer to. Many tools share them, so they travel apart.
    #[serde(skip)]
    pub types: Types,
}

/// What a command's reply holds, whatever the program printed.
const COMMAND_OUTPUT: [(&str, Kind, &str); 4] = [
    ("stdout", Kind::String, "What the program printed, trimmed."),
    ("stderr", Kind::String, "What it printed as errors, trimmed."),
    ("exitCode", Kind::Integer, "Its exit code."),
    ("duration", Kind::Integer, "How long it ran, in milliseconds."),
];

impl Definition {
    /// The schema itself, or the named type that it refers to.
    pub fn resolve<'a>(&'a self, schema: &'a Schema) -> &'a Schema {
        self.types.resolve(schema)
    }

    /// The schemas of the parameters and of the output.
    pub fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.parameters.iter().map(|field| &field.schema).chain(&self.output)
    }

    /// The request, if this is an HTTP tool.
    #[doc(hidden)]
    pub fn http(&self) -> Option<&super::Http> {
        if let Execution::Http(http) = &self.execution { Some(http) } else { None }
    }

    /// How the tool's listing continues, if it is paged.
    pub fn pagination(&self) -> Option<&Pagination> {
        match &self.execution {
            Execution::Http(http) => http.pagination.as_ref(),
            _ => self.handler_pagination.as_ref(),
        }
    }

    /// The parameter in this slot, or the field of one. An encoding's own target is neither.
    pub fn field(&self, slot: usize) -> Option<&Field> {
        self.parameters.get(slot).or_else(|| self.member(slot).map(|member| &member.field))
    }

    /// The field of an argument that this slot stands for, if it does.
    pub fn member(&self, slot: usize) -> Option<&Member> {
        self.members.iter().find(|member| member.slot == slot)
    }

    /// The header that carries the tool's idempotency key, if it sends one.
    pub fn idempotency_header(&self) -> Option<&str> {
        self.http()?.idempotency_header.as_deref()
    }

    /// Whether one call may send its request twice. Another call would have another key.
    pub fn is_repeatable(&self) -> bool {
        self.idempotent || self.idempotency_header().is_some()
    }

    /// How the tool's reply is read, if it is server-sent events.
    pub fn events(&self) -> Option<&super::EventStream> {
        self.http()?.events.as_ref()
    }

    /// Where the tool's access token comes from, if an OAuth server issues it.
    pub fn oauth(&self) -> Option<&OAuth> {
        match &self.authentication {
            Some(Authentication::OAuth(oauth)) => Some(oauth),
            _ => None,
        }
    }

    /// One of the tool's templates with its placeholders by name, as in `/repos/{owner}`.
    pub fn spell(&self, template: &Template) -> String {
        let spelled = template.0.iter().map(|part| match part {
            Part::Text(text) => text.clone(),
            Part::Argument(slot) => {
                format!("{{{}}}", self.field(*slot).map_or("encoded", |field| &field.name))
            }
            Part::Credential(index) => format!("{{{}}}", self.credentials[*index].name),
        });
        spelled.collect()
    }

    /// Whether this is a command whose `output` describes what it prints, and not its reply.
    pub fn describes_stdout(&self) -> bool {
        let names_reply = |field: &Field| COMMAND_OUTPUT[..3].iter().any(|(name, ..)| *name == field.name);
        matches!(self.execution, Execution::Command(_))
            && self.output.as_ref().is_some_and(|output| match &self.resolve(output).kind {
                Kind::Object(fields) => !fields.iter().any(names_reply),
                kind => *kind != Kind::Any,
            })
    }

    /// The schema of the typed output: the declared one, or else a command's usual one.
    pub fn output_schema(&self) -> Option<Cow<'_, Schema>> {
        if !matches!(self.execution, Execution::Command(_)) || self.describes_stdout() {
            return self.output.as_ref().map(Cow::Borrowed);
        }
        let fields = COMMAND_OUTPUT.map(|(name, kind, description)| Field {
            name: name.to_owned(),
            schema: Schema { description: description.to_owned(), ..kind.into() },
            ..Field::default()
        });
        Some(Cow::Owned(Kind::Object(fields.into()).into()))
    }
}

/// What a call does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Execution {
    /// Sends a request.
    Http(Box<Http>),
    /// Runs a program, without a shell.
    Command(Command),
    /// Calls a Rust handler.
    Function {
        /// The handler's file, relative to the definition, as in `search.rs`.
        handler: String,
    },
    /// Calls a tool of an MCP server.
    Mcp(Box<super::Mcp>),
}

impl Execution {
    /// Whether a Rust handler makes the call: the tool's own, or the MCP client.
    pub fn needs_handler(&self) -> bool {
        matches!(self, Self::Function { .. } | Self::Mcp(_))
    }
}

impl Default for Execution {
    fn default() -> Self {
        Self::Function { handler: String::new() }
    }
}

/// A program and its arguments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    /// The program, which never holds a placeholder.
    pub program: String,
    /// One template for each argument.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<Template>,
    /// The working folder; the process's own when absent.
    #[serde(skip_serializing_if = "is_default")]
    pub cwd: Option<Template>,
    /// Variables beyond the minimal environment.
    #[serde(skip_serializing_if = "is_default")]
    pub env: Vec<(String, Template)>,
}

/// A value that comes from the operator, never from a caller.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Credential {
    /// The name that it is looked up by.
    pub name: String,
    /// A setting, such as a host or an account id, may be shown. A secret never is.
    #[serde(skip_serializing_if = "is_default")]
    pub setting: bool,
    /// The definition leaves open what it is. Such a setting is shown only up to a URL's host, and
    /// such a secret is masked in data only if it looks like a key.
    #[serde(skip_serializing_if = "is_default")]
    pub presumed: bool,
    /// A call goes ahead without it, leaving out whatever holds it.
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
}

/// When and how a failed attempt is repeated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    /// Attempts after the first.
    pub retries: u32,
    /// How the delay grows.
    pub backoff: Backoff,
    /// The first delay.
    pub initial_delay_ms: u64,
    /// The longest delay. A server that asks for more fails the call at once.
    pub max_delay_ms: u64,
    /// The statuses to retry; 429 and 5xx when empty.
    pub statuses: Vec<u16>,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            retries: 0,
            backoff: Backoff::Exponential,
            initial_delay_ms: 1_000,
            max_delay_ms: 60_000,
            statuses: Vec::new(),
        }
    }
}

/// How the delay between attempts grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backoff {
    /// It doubles.
    #[default]
    Exponential,
    /// It grows by the first delay.
    Linear,
    /// It stays the same.
    Fixed,
}

/// How often one client may call a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RateLimit {
    /// The steady rate.
    pub requests_per_minute: Option<u32>,
    /// How many calls may go at once after a pause; 1 when absent.
    pub burst_size: Option<u32>,
    /// The most calls in any hour.
    pub quota_per_hour: Option<u32>,
}

/// A sample call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// What it shows.
    pub name: String,
    /// The arguments, as a JSON object.
    pub params: Value,
}
