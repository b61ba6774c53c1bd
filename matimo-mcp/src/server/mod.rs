//! The server: [`Server`] configures it, `handler` answers requests, and `stdio` and `http` carry them.

mod approval;
mod call;
mod catalog;
mod handler;
mod http;
mod message;
#[cfg(feature = "oauth")]
mod oauth;
mod over_http;
mod progress;
mod relayed;
mod reload;
mod requester;
mod result;
mod seal;
mod search;
#[cfg(feature = "skills")]
mod skills;
mod stdio;
mod telemetry;
mod ticket;
mod verbatim;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use matimo_runtime::{BoxFuture, Error, ErrorCode, Result, Toolset, wait_for_cleanup};
use tokio::io::{AsyncRead, AsyncWrite};

use self::handler::Handler;
pub use self::http::Listener;
#[cfg(feature = "oauth")]
pub use self::oauth::OAuth;
use self::over_http::HttpSettings;
use self::reload::Content;
pub use self::reload::Reloader;

/// The variable that holds the token which HTTP clients must present.
pub const TOKEN_VARIABLE: &str = "MATIMO_MCP_TOKEN";
const KEY_VARIABLE: &str = "MATIMO_MCP_SEALING_KEY";
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(5);

/// Serves the [offered](Toolset::offered) tools on stdin and stdout until the client hangs up.
/// [`Server`] has the other ways.
pub async fn serve(tools: Toolset) -> Result<()> {
    Server::new(tools).serve_stdio().await
}

/// Configures an MCP server and starts it. Dropping a future that serves stops the server and
/// cancels its calls.
#[must_use]
pub struct Server {
    content: Arc<Content>,
    name: String,
    version: String,
    instructions: Option<String>,
    search_mode: bool,
    approval_timeout: Duration,
    max_message_bytes: usize,
    sealing_key: Option<Vec<u8>>,
    http: HttpSettings,
}

impl Server {
    /// A server of the [offered](Toolset::offered) tools. If their client reads the environment,
    /// the bearer token starts as `MATIMO_MCP_TOKEN` and the sealing key as
    /// `MATIMO_MCP_SEALING_KEY`.
    pub fn new(tools: Toolset) -> Self {
        let client = tools.client();
        let variable = |name| {
            let value = std::env::var_os(name).filter(|_| client.reads_environment())?;
            Some(value.as_encoded_bytes().trim_ascii().to_vec()).filter(|value| !value.is_empty())
        };
        Self {
            content: Content::new(tools),
            name: "matimo".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            instructions: None,
            search_mode: false,
            approval_timeout: Duration::from_secs(300),
            max_message_bytes: 16 << 20,
            sealing_key: variable(KEY_VARIABLE),
            http: HttpSettings::new(variable(TOKEN_VARIABLE)),
        }
    }

    /// The name and version that clients are told.
    pub fn name(self, name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { name: name.into(), version: version.into(), ..self }
    }

    /// Advice on using the tools, which a client may pass to its model.
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        Self { instructions: Some(instructions.into()), ..self }
    }

    /// Lists only `search_tools` and `call_tool`, through which a model finds and calls the rest,
    /// so that a set of any size fits in its context.
    pub fn search_mode(self, search_mode: bool) -> Self {
        Self { search_mode, ..self }
    }

    /// Also serves the skills under this folder: each folder that holds a `SKILL.md`, with its other
    /// files. One that is not valid is logged and left out.
    ///
    /// # Errors
    ///
    /// Fails if the folder can't be read.
    #[cfg(feature = "skills")]
    pub fn skills(self, root: impl AsRef<std::path::Path>) -> Result<Self> {
        self.content.skills.add(root.as_ref())?;
        Ok(self)
    }

    /// A handle that replaces the tools while the server runs. Clients are told that the list may
    /// change.
    pub fn reloader(&self) -> Reloader {
        Reloader::new(self.content.clone())
    }

    /// How long a person has to approve a call; five minutes by default.
    pub fn approval_timeout(self, approval_timeout: Duration) -> Self {
        Self { approval_timeout, ..self }
    }

    /// The largest message that a client may send; 16 MiB by default.
    pub fn max_message_bytes(self, bytes: usize) -> Self {
        Self { max_message_bytes: bytes.max(1), ..self }
    }

    /// The secret, of at least 32 bytes, that signs pending approvals and session ids. Replicas
    /// must share one. By default each server makes up its own.
    pub fn sealing_key(self, key: impl Into<Vec<u8>>) -> Self {
        Self { sealing_key: Some(key.into()), ..self }
    }

    /// Serves on stdin and stdout until the client hangs up. Nothing else may print to stdout.
    ///
    /// Before it returns, the calls that it cancelled get up to five seconds to clean up, as a
    /// database must to cancel its statement.
    ///
    /// # Errors
    ///
    /// Fails if a setting or the client's handshake is not valid.
    pub async fn serve_stdio(self) -> Result<()> {
        let served = self.serve_standard_streams().await;
        wait_for_cleanup(CLEANUP_TIMEOUT).await;
        served
    }

    async fn serve_standard_streams(self) -> Result<()> {
        #[cfg(target_os = "linux")]
        if let Some((input, output)) = stdio::socket::stdio() {
            return self.serve_streams(input, output).await;
        }
        let (input, output) = rmcp::transport::io::stdio_pipes();
        self.serve_streams(input, output).await
    }

    /// Serves one client over any pair of streams, a message to a line, until it hangs up.
    pub async fn serve_streams(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<()> {
        self.serving(Box::new(input), Box::new(output))?.await
    }

    /// The server as rmcp's handler, to serve over any of rmcp's transports or your own. That
    /// transport decides who is let in, and it rounds a number that a 64-bit float can't hold.
    ///
    /// # Errors
    ///
    /// Fails if a setting is not valid.
    pub fn into_handler(self) -> Result<impl rmcp::ServerHandler + Clone> {
        Handler::new(&self).map(Arc::new)
    }

    /// A generic or `async` function is compiled in the crate that calls it, at every build of that
    /// crate. This one is neither, so that rmcp's machinery is compiled here, once.
    fn serving(self, input: stdio::Input, output: stdio::Output) -> Result<BoxFuture<'static, Result<()>>> {
        Ok(Box::pin(stdio::serve(Arc::new(Handler::new(&self)?), input, output, self.max_message_bytes)))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.name)
            .field("tools", &self.content.catalog().tools)
            .finish_non_exhaustive()
    }
}

/// A new random token for [`Server::bearer_token`].
pub fn generate_token() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

fn misconfigured(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidParameter, message)
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    matimo_runtime::__private::unpoisoned(mutex.lock())
}
