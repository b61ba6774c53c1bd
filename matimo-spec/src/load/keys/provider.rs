//! The keys of a provider file, and of the sections that it shares with a tool.

use super::Shape::{Any, Count, Either, List, Map, Object, OneOf, Text};
use super::{
    AUTHENTICATION, CREDENTIAL, ERROR_HANDLING, Key, MAX_COUNT, SUCCESS_WHEN, Section, Shape, Warning, key, required,
};

const WORDS: Shape = Either(&[Text, List(&Text)]);
const STATUS: Shape = Count(100, 599);

const ERROR_RULES: Shape = List(&Object(&ERROR_RULE));
pub(super) const ERRORS_KEY: Key = key("errors", ERROR_RULES, "How the service words its failures and throttles.");
pub(super) const OAUTH_KEY: Key = key("oauth", Object(&OAUTH), "Where and how the access token is obtained.");

#[rustfmt::skip]
pub(in crate::load) static PROVIDER: Section = Section { place: "in a provider file", parent: None, keys: &[
    required("type", OneOf(&["provider"]), "provider", "The file holds what the tools in and below its folder share."),
    key("name", Text, "The name that users sign in to; by default, the folder's."),
    key("description", Text, "What the service is, for readers."),
    key("version", Text, "Your version of this file."),
    key("mcp", Object(&MCP_SERVER), "How to reach the MCP server that runs the tools."),
    key("headers", Map(&Text), "Headers for each HTTP tool that lacks them."),
    key("authentication", Object(&AUTHENTICATION), "How credentials are sent, unless a tool says otherwise."),
    key("credentials", List(&Either(&[Text, Object(&CREDENTIAL)])), "Which credentials are optional, and which are settings."),
    key("success_when", Object(&SUCCESS_WHEN), "A test that a 2xx reply must pass, unless a tool has its own."),
    key("error_handling", Object(&ERROR_HANDLING), "When to retry, unless a tool says otherwise."),
    ERRORS_KEY,
    OAUTH_KEY,
    key("provider", Map(&Any), "OAuth endpoints, as Matimo's other SDKs write them."),
    key("$defs", Map(&Any), "Named types."),
    key("notes", Any, "Anything, for readers."),
    key("allow", List(&OneOf(&Warning::NAMES)), "The warnings to silence in this file."),
]};

#[rustfmt::skip]
pub(in crate::load) static MCP_SERVER: Section = Section { place: "under `mcp`", parent: Some(&PROVIDER), keys: &[
    key("command", Text, "The server's program, with no placeholder."),
    key("args", List(&Text), "One entry for each argument."),
    key("env", Map(&Text), "Variables beyond the minimal environment."),
    key("cwd", Text, "The working folder."),
    key("url", Text, "In place of `command`: a Streamable HTTP endpoint."),
    key("timeout", Count(1, MAX_COUNT), "Milliseconds for one call, unless a tool has its own."),
    key("prefix", Text, "What `matimo import mcp` starts the tools' names with."),
]};

#[rustfmt::skip]
pub(in crate::load) static ERROR_RULE: Section = Section { place: "in an entry of `errors`", parent: None, keys: &[
    key("status", Either(&[STATUS, List(&STATUS)]), "The reply has one of these statuses."),
    key("pointer", Text, "A JSON pointer to the text to test; by default, `success_when`'s reason or the whole body."),
    key("equals", WORDS, "The text is one of these."),
    key("contains", WORDS, "The text holds one of these, in any case."),
    required("means", OneOf(&["unauthorized", "forbidden", "throttled", "quota", "server_error", "unavailable", "failed"]),
        "throttled", "What kind of failure it is."),
    key("wait", Object(&WAIT), "How long to wait, where no `Retry-After` says."),
]};

#[rustfmt::skip]
pub(in crate::load) static WAIT: Section = Section { place: "under `wait`", parent: Some(&ERROR_RULE), keys: &[
    key("header", Text, "A header that holds seconds to wait, or a time."),
    key("after", Text, "The words in the reply that a time or a duration follows."),
    key("ms", Count(0, MAX_COUNT), "Milliseconds, for when the reply does not say."),
]};

#[rustfmt::skip]
pub(in crate::load) static OAUTH: Section = Section { place: "under `oauth`", parent: None, keys: &[
    required("token_url", Text, "https://example.com/oauth/token", "Where tokens are issued."),
    key("authorization_url", Text, "The consent page."),
    key("device_authorization_url", Text, "Where the device flow starts."),
    key("revocation_url", Text, "Where tokens are revoked."),
    key("defaults", Map(&Text), "Values for the settings in those URLs."),
    key("grant", OneOf(&["authorization_code", "device_code", "client_credentials"]), "How the first token is obtained; by default, the first that has its URL."),
    key("scopes", WORDS, "The scopes to ask for."),
    key("scope_separator", Text, "What joins them; a space by default."),
    key("client_id_env", Text, "The credential that holds the application's id; `NAME_CLIENT_ID` by default."),
    key("client_secret_env", Text, "The credential that holds its secret; `NAME_CLIENT_SECRET` by default."),
    key("client_authentication", OneOf(&["body", "basic"]), "Where the id and secret are sent; in the body by default."),
    key("authorization_params", Map(&Text), "More pairs for the consent page's query."),
    key("token_params", Map(&Text), "More pairs for the request that gets the first token. A `resource` is also sent in a refresh."),
    key("token_types", WORDS, "What the server calls its bearer tokens, besides `bearer`."),
]};
