use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Node, Template, is_default};

/// An HTTP request with placeholders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Http {
    /// The method.
    pub method: Method,
    /// The URL up to its path: `https://{region}.example.com`, or a placeholder that supplies the
    /// scheme too (and perhaps more), as in `{WIKI_URL}`.
    pub origin: Template,
    /// A free-text argument picks the registered domain or the whole origin, so the call may
    /// reach public addresses only. Any other free-text argument in `origin` is one DNS label.
    #[serde(skip_serializing_if = "is_default")]
    pub open_origin: bool,
    /// Empty, or starting with `/`. Its literal text is as the author encoded it.
    #[serde(skip_serializing_if = "is_default")]
    pub path: Template,
    /// The URL's own pairs (decoded), then those of `query_params`.
    #[serde(skip_serializing_if = "is_default")]
    pub query: Vec<QueryPair>,
    /// The headers, with a `Content-Type` whenever there is a body that is not multipart.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Vec<(String, Template)>,
    /// The cookies, which follow any that a `Cookie` header holds.
    #[serde(skip_serializing_if = "is_default")]
    pub cookies: Vec<(String, Template)>,
    /// HTTP Basic authentication: the positions of the user name and, unless it is empty, the password.
    #[serde(skip_serializing_if = "is_default")]
    pub basic: Option<(usize, Option<usize>)>,
    /// Values made from arguments, in order, before anything is rendered.
    #[serde(skip_serializing_if = "is_default")]
    pub encodings: Vec<Encoding>,
    /// The body.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<Body>,
    /// The header that carries a key which is new for each call and the same on each retry.
    #[serde(skip_serializing_if = "is_default")]
    pub idempotency_header: Option<String>,
    /// A test that a 2xx reply must pass.
    #[serde(skip_serializing_if = "is_default")]
    pub success_when: Option<SuccessWhen>,
    /// For a GraphQL operation, the test that a reply has no `errors`. It comes before `success_when`.
    #[serde(skip_serializing_if = "is_default")]
    pub graphql_success: Option<SuccessWhen>,
    /// How to reach the next page.
    #[serde(skip_serializing_if = "is_default")]
    pub pagination: Option<Pagination>,
    /// Present if the reply is server-sent events.
    #[serde(skip_serializing_if = "is_default")]
    pub events: Option<super::EventStream>,
}

/// An HTTP method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[allow(missing_docs)]
pub enum Method {
    #[default]
    Get,
    Head,
    Options,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 7] = [Self::Get, Self::Head, Self::Options, Self::Post, Self::Put, Self::Patch, Self::Delete];

    /// The method as it is sent.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Head => "HEAD",
            Self::Options => "OPTIONS",
            Self::Post => "POST",
            Self::Put => "PUT",
            Self::Patch => "PATCH",
            Self::Delete => "DELETE",
        }
    }
}

/// A key of the query and its value. The value is absent for a bare key, as in `?flag`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryPair(pub String, pub Option<Template>);

/// A request body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    /// JSON.
    Json(Node),
    /// URL-encoded pairs, from a node that gives an object.
    Form(Node),
    /// `multipart/form-data`.
    Multipart(Vec<FormPart>),
    /// Text whose values are escaped for its content type.
    Text(Template, Escape),
    /// The bytes of the binary argument in this slot.
    Bytes(usize),
}

/// How values are written into a text body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Escape {
    /// As they are.
    #[default]
    Raw,
    /// As string contents inside a string, and as whole values outside one.
    Json,
    /// Percent-encoded.
    Form,
    /// With entities.
    Xml,
}

/// A part of a multipart body. An array repeats the part, and a binary argument is a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormPart {
    /// The field's name.
    pub name: String,
    /// Its content.
    pub content: Node,
    /// The file name to report; for a binary argument, the field's name when absent.
    pub filename: Option<Template>,
    /// The part's content type.
    pub content_type: Option<Template>,
    /// The part's other headers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: Vec<(String, Template)>,
}

/// A value made from arguments, unless the caller gave one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    /// What is made.
    pub format: EncodingFormat,
    /// The slots of the parameters that it is made from.
    pub sources: Vec<usize>,
    /// The slot that it fills.
    pub target: usize,
}

/// What an [`Encoding`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EncodingFormat {
    /// The JSON text of the object of the sources.
    JsonCompact,
    /// The form text of the sources.
    UrlEncoded,
    /// A mail message in unpadded base64url, from sources named in [`MAIL_SOURCES`].
    MimeRfc2822Base64url,
}

/// The parameter names that a mail encoding understands.
pub const MAIL_SOURCES: [&str; 11] =
    ["to", "cc", "bcc", "from", "reply_to", "subject", "in_reply_to", "references", "body", "isHtml", "is_html"];

/// A test that a 2xx reply must pass, for services that report failure in the body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuccessWhen {
    /// A JSON pointer into the reply.
    pub pointer: String,
    /// The value that must be there. A missing value counts as `null`.
    pub equals: Value,
    /// A JSON pointer to the reason for a failure.
    pub error: Option<String>,
}

/// How a listing continues.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pagination {
    /// A JSON pointer to a page's array of items; empty for the whole reply.
    pub items: String,
    /// Where the next page comes from.
    pub next: NextPage,
    /// A JSON pointer to a boolean that is false on the last page.
    pub has_more: Option<String>,
    /// A JSON pointer to the number of items on all pages.
    pub total: Option<String>,
    /// A JSON pointer to the number of pages.
    #[serde(default, skip_serializing_if = "is_default")]
    pub total_pages: Option<String>,
    /// The service lists no more items than this, whatever `total` says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_items: Option<u64>,
    /// A JSON pointer to a boolean that is true when the service has left items out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub incomplete: Option<String>,
    /// A JSON pointer to an item's id, for a service that starts a page with items of the one before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique_by: Option<String>,
    /// The slot of the argument that sets how many items a page holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub page_size: Option<usize>,
}

/// Where the next page comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NextPage {
    /// The reply holds a value for an argument; absent, `null` or empty on the last page.
    Cursor {
        /// A JSON pointer to the value.
        pointer: String,
        /// The argument's slot.
        slot: usize,
    },
    /// The page's last item holds a value for an argument.
    LastItem {
        /// A JSON pointer into the item.
        pointer: String,
        /// The argument's slot.
        slot: usize,
    },
    /// The `Link` header has `rel="next"`.
    Link,
    /// The reply holds a URL, perhaps relative, at this JSON pointer.
    Url(String),
    /// The argument in this slot counts pages, from 1 unless it has a default.
    Page(usize),
    /// The argument in this slot counts the items to skip.
    Offset(usize),
}
