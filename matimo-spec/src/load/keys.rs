//! Every key of the format. The checker and the schema for editors both read these tables.

mod provider;

use Shape::{Any, Count, Flag, List, Map, Number, Object, OneOf, Text};

pub(super) use self::provider::{ERROR_RULE, MCP_SERVER, OAUTH, PROVIDER, WAIT};
use super::findings::Warning;
use crate::resolve::draft::Type;

/// A map whose keys are fixed.
pub(super) struct Section {
    /// Where it is, as a message says it.
    pub place: &'static str,
    pub parent: Option<&'static Section>,
    pub keys: &'static [Key],
}

pub(super) struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// For a key that must be there, a value to suggest.
    pub required: Option<&'static str>,
    pub about: &'static str,
}

/// What a key holds.
pub(super) enum Shape {
    Any,
    /// Any scalar, read as it is spelled.
    Text,
    Flag,
    Number,
    /// A whole number in this range.
    Count(u64, u64),
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A map with keys of the author's choice.
    Map(&'static Shape),
    Object(&'static Section),
    Either(&'static [Shape]),
}

impl Section {
    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.keys.iter().map(|key| key.name)
    }
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, required: None, about }
}

const fn required(name: &'static str, shape: Shape, sample: &'static str, about: &'static str) -> Key {
    Key { required: Some(sample), ..key(name, shape, about) }
}

const MAX_COUNT: u64 = u32::MAX as u64;
const SIZE: Shape = Count(0, u64::MAX);
const STATUSES: Shape = List(&Count(100, 599));

pub(super) const EXECUTION_TYPES: [&str; 4] = ["http", "command", "function", "mcp"];

#[rustfmt::skip]
pub(super) static TOP: Section = Section { place: "at the top level", parent: None, keys: &[
    required("name", Text, "my_tool", "The name that agents and calls by name use."),
    key("description", Text, "What the tool does. Agents read it, and it becomes rustdoc."),
    key("version", Text, "Your version of this definition."),
    key("parameters", Map(&Object(&PARAMETER)), "What a caller may pass, by name."),
    key("requires_one_of", List(&Object(&COMBINATION)), "Sets of optional parameters, of which a call needs one."),
    required("execution", Shape::Either(&[Object(&HTTP), Object(&COMMAND), Object(&FUNCTION), Object(&MCP)]),
        "{type: http, method: GET, url: 'https://example.com/'}", "What a call does."),
    key("authentication", Object(&AUTHENTICATION), "How credentials are sent, where no template says."),
    key("output_schema", Object(&OUTPUT), "A JSON Schema of a successful reply."),
    key("$defs", Map(&Object(&SCHEMA)), ABOUT_DEFS),
    key("error_handling", Object(&ERROR_HANDLING), "When to retry. Without it, nothing is retried."),
    provider::ERRORS_KEY,
    provider::OAUTH_KEY,
    key("rate_limiting", Object(&RATE_LIMITING), "How often one client may call the tool."),
    key("requires_approval", Shape::Either(&[Flag, OneOf(&["model"])]), "Whether every call requires approval, or only a `model`'s. By default, HTTP DELETE and commands do."),
    key("examples", List(&Object(&EXAMPLE)), "Sample calls, which are checked against the parameters."),
    key("tags", List(&Text), "Labels for finding the tool."),
    key("deprecated", Flag, "Marks the Rust function, and hides the tool from agents."),
    key("deprecation_message", Text, "What to use instead."),
    key("status", Text, "`draft` hides the tool from agents; `deprecated` deprecates it."),
    key("risk", Text, "A label, such as `low`. With `high` or `critical`, a model's call requires approval."),
    key("notes", Any, "Anything, for readers."),
    key("read_only", Flag, "A call changes nothing. By default, true for HTTP GET and HEAD."),
    key("idempotent", Flag, "A call may safely be repeated. By default, true for reads, PUT and DELETE."),
    key("idempotency_key", Object(&IDEMPOTENCY_KEY), "The same as under `execution`."),
    key("credentials", List(&Shape::Either(&[Text, Object(&CREDENTIAL)])), "What the operator supplies to a function tool's handler."),
    key("allow", List(&OneOf(&Warning::NAMES)), "The warnings to silence in this file."),
]};

const MIN: Key = key("min", Number, "The least number, or the fewest characters or items.");
const MAX: Key = key("max", Number, "The greatest number, or the most characters or items.");
const MINIMUM: Key = key("minimum", Number, "The least number.");
const MAXIMUM: Key = key("maximum", Number, "The greatest number.");
const MIN_LENGTH: Key = key("minLength", SIZE, "The fewest characters.");
const MAX_LENGTH: Key = key("maxLength", SIZE, "The most characters.");
const MIN_ITEMS: Key = key("minItems", SIZE, "The fewest items.");
const MAX_ITEMS: Key = key("maxItems", SIZE, "The most items.");
const PATTERN: Key = key("pattern", Text, "A regular expression that must match somewhere in the text.");

const TYPE: Shape = OneOf(&Type::NAMES);

/// The keys of a schema whose inner schemas are `$inner`s, and then `$more`.
macro_rules! schema_keys {
    ($inner:ident; $($more:expr),*) => { &[
        key("type", Shape::Either(&[TYPE, List(&TYPE)]), "What it holds."),
        key("description", Text, "What it means. Agents read it, and it becomes rustdoc."),
        key("required", Shape::Either(&[Flag, List(&Text)]), "Whether it must be given; or, on an object, which properties must."),
        key("default", Any, "The value when it is left out."),
        key("enum", List(&Any), "The only values allowed."),
        key("example", Any, "A sample value."),
        key("examples", Any, "A list of sample values."),
        key("items", Object(&$inner), "What an array holds. Without it, any JSON."),
        key("properties", Map(&Object(&$inner)), "An object's keys. Without it, any."),
        key("validation", Object(&VALIDATION), "Bounds, which may also stand directly in the parameter."),
        MIN, MAX, MINIMUM, MAXIMUM, MIN_LENGTH, MAX_LENGTH, MIN_ITEMS, MAX_ITEMS, PATTERN,
        key("format", Text, "`integer` on a number, `binary` on a string, or a hint such as `date-time`."),
        key("nullable", Flag, "`null` is a value of its own, and is sent."),
        key("style", OneOf(&crate::Style::NAMES), "How an array or object is written in a URL, header, cookie or form."),
        key("secret", Flag, "It is a credential: the operator supplies it, never a caller."),
        key("path_segments", Flag, "In a URL path, the value may hold slashes."),
        key("default_setting", Text, "The operator's setting, such as `ACCOUNT_ID`, that is used when it is left out."),
        key("allow_flag", Flag, "As a command argument, the value may start with `-`."),
        key("additionalProperties", Shape::Either(&[Flag, Object(&$inner)]), "What an object's other keys hold. Beside `properties`, arguments may have none by default."),
        key("$ref", Text, "A named type, such as `#/$defs/User` or `types.yaml#/$defs/User`."),
        key("allOf", List(&Object(&$inner)), "Schemas that all apply. Their properties are pooled."),
        key("oneOf", List(&Object(&$inner)), "The forms of a union."),
        key("anyOf", List(&Object(&$inner)), "The same as `oneOf`."),
        key("discriminator", Object(&DISCRIMINATOR), "The property that tells a union's forms apart."),
        key("const", Any, "The only value allowed. Generated code fills it in."),
        key("title", Text, "A short name, which a union's variant takes."),
        key("exclusiveMinimum", Shape::Either(&[Number, Flag]), "A number must be greater than this."),
        key("exclusiveMaximum", Shape::Either(&[Number, Flag]), "A number must be less than this."),
        key("readOnly", Flag, "Only replies hold this property, so it is never required and models are not offered it."),
        key("writeOnly", Flag, "Only requests hold this property, so it is never required."),
        key("deprecated", Flag, "It is on its way out."),
        key("$comment", Text, "Anything, for readers."),
        $($more),*
    ] };
}

/// Defines the sections for schemas that may come from elsewhere, which may use all of JSON Schema.
macro_rules! json_schema_sections {
    ($($unchecked:literal)*) => {
        /// JSON Schema's keywords that have no meaning here.
        pub(super) const UNCHECKED: &[&str] = &[$($unchecked),*];

        pub(super) static SCHEMA: Section = Section { place: "in a schema", parent: None, keys: schema_keys!(SCHEMA;
            DIALECT, ID, key("$defs", Map(&Object(&SCHEMA)), ABOUT_DEFS), key("definitions", Map(&Object(&SCHEMA)), ABOUT_DEFS),
            $(key($unchecked, Any, "Not checked.")),*
        )};

        pub(super) static OUTPUT: Section = Section { place: "under `output_schema`", parent: Some(&TOP), keys: schema_keys!(SCHEMA;
            DIALECT, ID, key("$defs", Map(&Object(&SCHEMA)), ABOUT_DEFS), key("definitions", Map(&Object(&SCHEMA)), ABOUT_DEFS),
            $(key($unchecked, Any, "Not checked."),)*
            key("max_response_size", Count(1, u64::MAX), "The most bytes of a reply that a model is shown.")
        )};
    };
}

const DIALECT: Key = key("$schema", Text, "Has no effect.");
const ID: Key = key("$id", Text, "Has no effect.");
const ABOUT_DEFS: &str = "Named types, which `$ref: '#/$defs/NAME'` refers to.";

pub(super) static PARAMETER: Section =
    Section { place: "in a parameter", parent: None, keys: schema_keys!(PARAMETER;) };

json_schema_sections! {
    "additionalItems" "contains" "contentEncoding" "contentMediaType" "dependentRequired" "dependentSchemas" "else"
    "if" "maxProperties" "minProperties" "multipleOf" "not" "patternProperties" "prefixItems" "propertyNames"
    "then" "unevaluatedProperties" "uniqueItems"
}

#[rustfmt::skip]
pub(super) static DISCRIMINATOR: Section = Section { place: "under `discriminator`", parent: Some(&PARAMETER), keys: &[
    required("propertyName", Text, "kind", "The property whose value tells the form."),
    key("mapping", Map(&Text), "The `$ref` of the form that each value selects. By default, its `const` or its name does."),
]};

#[rustfmt::skip]
pub(super) static VALIDATION: Section = Section { place: "under `validation`", parent: Some(&PARAMETER), keys: &[
    MIN, MAX, MINIMUM, MAXIMUM, MIN_LENGTH, MAX_LENGTH, MIN_ITEMS, MAX_ITEMS, PATTERN,
]};

#[rustfmt::skip]
pub(super) static IDEMPOTENCY_KEY: Section = Section { place: "under `idempotency_key`", parent: Some(&HTTP), keys: &[
    required("header", Text, "Idempotency-Key", "The header for a key that is new for each call and the same on each retry."),
]};

const TIMEOUT: Key = key("timeout", Count(1, MAX_COUNT), "Milliseconds for one attempt; 30000 by default.");
const IN_EXECUTION: &str = "under `execution`";

#[rustfmt::skip]
pub(super) static HTTP: Section = Section { place: IN_EXECUTION, parent: Some(&TOP), keys: &[
    required("type", OneOf(&["http"]), "http", "Sends a request."),
    required("method", OneOf(&["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]), "GET", "The HTTP method."),
    required("url", Text, "https://example.com/items/{id}", "The URL, with placeholders."),
    key("headers", Map(&Text), "Headers. One whose placeholders are all absent is left out."),
    key("cookies", Map(&Text), "Cookies. One whose placeholders are all absent is left out."),
    key("query_params", Map(&Any), "Query pairs. One whose placeholders are all absent is left out."),
    key("params", Map(&Any), "Another name for `query_params`."),
    key("body", Any, "The body, which is JSON unless `Content-Type` says otherwise."),
    key("graphql", Text, "A GraphQL operation, in place of a body. Its variables are the parameters of the same names."),
    key("parameter_encoding", List(&Object(&ENCODING)), "Values made from several arguments."),
    TIMEOUT,
    key("note", Any, "Anything, for readers."),
    key("success_when", Object(&SUCCESS_WHEN), "A test that a 2xx reply must pass."),
    key("pagination", Object(&PAGINATION), "How to reach the next page."),
    key("events", Shape::Either(&[Flag, Object(&EVENTS)]), "The reply is server-sent events, and the output is the array of their data."),
    key("idempotency_key", Object(&IDEMPOTENCY_KEY), "Sends a key that makes a write safe to retry."),
]};

#[rustfmt::skip]
pub(super) static COMMAND: Section = Section { place: IN_EXECUTION, parent: Some(&TOP), keys: &[
    required("type", OneOf(&["command"]), "command", "Runs a program, without a shell."),
    required("command", Text, "git", "The program, with no placeholder."),
    key("args", List(&Text), "One entry for each argument."),
    key("cwd", Text, "The working folder."),
    key("env", Map(&Text), "Variables beyond the minimal environment."),
    key("shell", Flag, "Has no effect: no shell is ever used."),
    TIMEOUT,
]};

#[rustfmt::skip]
pub(super) static FUNCTION: Section = Section { place: IN_EXECUTION, parent: Some(&TOP), keys: &[
    required("type", OneOf(&["function"]), "function", "Calls a Rust handler."),
    required("code", Text, "./handler.rs", "The handler's file, relative to this one."),
    key("confirms", Flag, "The handler calls `Context::confirm` before it changes anything, so an approver sees what it will do."),
    TIMEOUT,
    key("pagination", Object(&PAGINATION), "How to reach the next page: by `cursor`, `page` or `offset`."),
]};

#[rustfmt::skip]
pub(super) static MCP: Section = Section { place: IN_EXECUTION, parent: Some(&TOP), keys: &[
    required("type", OneOf(&["mcp"]), "mcp", "Calls a tool of the MCP server that the provider file names."),
    required("tool", Text, "read_file", "The server's name for the tool."),
    required("contract", Map(&Any), "{inputSchema: {type: object}}", "What the server said of the tool. If that changes, calls are refused."),
    key("structured", Flag, "The output is the result's structured content, and not the whole result."),
    TIMEOUT,
]};

#[rustfmt::skip]
pub(super) static ENCODING: Section = Section { place: "in an entry of `parameter_encoding`", parent: Some(&HTTP), keys: &[
    required("source", Shape::Either(&[Text, List(&Text)]), "[to, subject, body]", "The parameters that the value is made from."),
    required("target", Text, "raw", "The placeholder that receives the value."),
    required("encoding", OneOf(&["json_compact", "url_encoded", "mime_rfc2822_base64url"]), "json_compact", "What is made."),
    key("options", Any, "Has no effect."),
]};

#[rustfmt::skip]
pub(super) static SUCCESS_WHEN: Section = Section { place: "under `success_when`", parent: Some(&HTTP), keys: &[
    required("pointer", Text, "/ok", "A JSON pointer into the reply."),
    required("equals", Any, "true", "The value that must be there. A missing one counts as `null`."),
    key("error", Text, "A JSON pointer to the reason for a failure."),
]};

const NAMES: Shape = Shape::Either(&[Text, List(&Text)]);

#[rustfmt::skip]
pub(super) static EVENTS: Section = Section { place: "under `events`", parent: Some(&HTTP), keys: &[
    key("end_data", Text, "The data of a last event that only marks the end, such as `'[DONE]'`."),
    key("end_event", NAMES, "The name of the last event, or a list of such names."),
    key("error_event", NAMES, "The name of an event that reports a failure, or a list; by default, `error`."),
    key("skip_event", NAMES, "The name of an event to leave out, such as `ping`, or a list."),
]};

#[rustfmt::skip]
pub(super) static PAGINATION: Section = Section { place: "under `pagination`", parent: Some(&HTTP), keys: &[
    required("type", OneOf(&["cursor", "link", "next_url", "page", "offset"]), "link", "Where the next page comes from."),
    key("items", Text, "A JSON pointer to a page's array; by default, the whole reply."),
    key("next", Text, "For `cursor` and `next_url`: a JSON pointer to the cursor or URL."),
    key("parameter", Text, "For `cursor`, `page` and `offset`: the parameter that chooses the page."),
    key("has_more", Text, "A JSON pointer to a boolean that is false on the last page."),
    key("total", Text, "A JSON pointer to the number of items on all pages."),
    key("last_item", Text, "For `cursor`, in place of `next`: a JSON pointer to the cursor inside a page's last item."),
    key("page_size", Text, "The parameter that sets how many items a page holds."),
    key("total_pages", Text, "For `page`: a JSON pointer to the number of pages."),
    key("max_items", Shape::Count(1, u64::MAX), "The most items that the service lists, whatever `total` says."),
    key("incomplete", Text, "A JSON pointer to a boolean that is true when the service has left items out."),
    key("unique_by", Text, "A JSON pointer to an item's id, if a page may start with items of the one before."),
]};

#[rustfmt::skip]
pub(super) static COMBINATION: Section = Section { place: "in an entry of `requires_one_of`", parent: None, keys: &[
    key("required", List(&Text), "The parameters that must all be given."),
    key("when", Map(&Any), "For a parameter, the values for which this entry applies."),
]};

#[rustfmt::skip]
pub(super) static FORM_PART: Section = Section { place: "in a multipart field", parent: None, keys: &[
    required("content", Any, "'{file}'", "What the part holds."),
    key("filename", Text, "The file name to report."),
    key("content_type", Text, "The part's content type."),
    key("headers", Map(&Text), "The part's other headers."),
]};

#[rustfmt::skip]
pub(super) static AUTHENTICATION: Section = Section { place: "under `authentication`", parent: Some(&TOP), keys: &[
    key("type", OneOf(&["none", "api_key", "bearer", "basic", "oauth2", "aws_sigv4", "custom"]), "The kind of credential."),
    key("location", OneOf(&["header", "query", "body"]), "Where `secret_env_var` is sent; a header by default."),
    key("name", Text, "The header, query key or body key that carries `secret_env_var`."),
    key("scheme", Text, "The word before the secret in a header, such as `Token`."),
    key("provider", Text, "Who issues the token, for readers."),
    key("scopes", Any, "The scopes that the token needs, for readers."),
    key("required", Flag, "When false, a call goes ahead without its credentials."),
    key("username_env", Text, "For `basic`: the name of the credential that holds the user name."),
    key("password_env", Text, "For `basic`: the name of the credential that holds the password."),
    key("service", Text, "For `aws_sigv4`: the service's signing name, such as `s3`."),
    key("region", Text, "For `aws_sigv4`: the region; by default, the setting `AWS_REGION`."),
    key("secret_env_var", Text, "The name of the credential to send, where no template does."),
    key("notes", Any, "Anything, for readers."),
]};

#[rustfmt::skip]
pub(super) static CREDENTIAL: Section = Section { place: "in an entry of `credentials`", parent: Some(&TOP), keys: &[
    required("name", Text, "API_TOKEN", "The name that it is looked up by."),
    key("required", Flag, "When false, a call goes ahead without it."),
    key("secret", Flag, "Whether it is hidden wherever it appears. By default, its name decides."),
]};

#[rustfmt::skip]
pub(super) static ERROR_HANDLING: Section = Section { place: "under `error_handling`", parent: Some(&TOP), keys: &[
    key("retry", Count(0, 1_000), "How many attempts may follow the first."),
    key("backoff_type", OneOf(&["exponential", "linear", "fixed", "constant"]), "How the delay grows; exponential by default."),
    key("initial_delay_ms", Count(0, MAX_COUNT), "The first delay; 1000 by default."),
    key("max_delay_ms", Count(0, MAX_COUNT), "The longest delay; 60000 by default."),
    key("retry_on_status", STATUSES, "The statuses to retry; 429 and 5xx by default."),
    key("retryable_status_codes", STATUSES, "Another name for `retry_on_status`."),
]};

#[rustfmt::skip]
pub(super) static RATE_LIMITING: Section = Section { place: "under `rate_limiting`", parent: Some(&TOP), keys: &[
    key("enabled", Flag, "When false, the limits are ignored."),
    key("requests_per_minute", Count(1, MAX_COUNT), "The steady rate."),
    key("burst_size", Count(1, MAX_COUNT), "How many calls may go at once after a pause; 1 by default."),
    key("quota_per_hour", Count(1, MAX_COUNT), "The most calls in any hour."),
]};

#[rustfmt::skip]
pub(super) static EXAMPLE: Section = Section { place: "in an entry of `examples`", parent: Some(&TOP), keys: &[
    key("name", Text, "What the example shows."),
    key("description", Text, "More about it."),
    key("params", Map(&Any), "The arguments."),
    key("expected_result", Any, "What comes back, for readers."),
]};
