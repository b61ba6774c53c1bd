//! The APIs that take tools.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorCode};

/// How one API writes tools, calls and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// OpenAI's Chat Completions, and the many APIs that copy it.
    #[serde(rename = "openai-chat")]
    OpenAiChat,
    /// OpenAI's Responses.
    #[serde(rename = "openai-responses")]
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`. The schemas are its `functionDeclarations`.
    Gemini,
    /// Amazon Bedrock's Converse.
    Bedrock,
    /// The Model Context Protocol.
    Mcp,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] =
        &[Self::OpenAiChat, Self::OpenAiResponses, Self::Anthropic, Self::Gemini, Self::Bedrock, Self::Mcp];

    /// The name that `matimo schema --dialect` takes, such as `openai-chat`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Mcp => "mcp",
        }
    }

    /// How many tools one request may hold, where the API is known to have a limit.
    pub fn max_tools(self) -> Option<usize> {
        match self {
            Self::OpenAiChat => Some(128),
            Self::Gemini => Some(512),
            _ => None,
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|dialect| dialect.as_str() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|dialect| dialect.as_str()).collect();
            let message = format!("`{name:.100}` is not a dialect; they are {}", names.join(", "));
            Error::new(ErrorCode::InvalidParameter, message)
        })
    }
}
