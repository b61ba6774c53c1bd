//! The server: [`Server`] configures it, `handler` answers requests, and `stdio` and `http` carry them.

mod approval;
mod catalog;
mod handler;
mod http;
mod message;
mod reload;
mod result;
mod seal;
mod search;
#[cfg(feature = "skills")]
mod skills;
mod stdio;
mod telemetry;
mod verbatim;

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use matimo_runtime::{BoxFuture, Error, ErrorCode, Result, Toolset, wait_for_cleanup};
use tokio::io::{AsyncRead, AsyncWrite};

use self::handler::Handler;
pub use self::http::Listener;
use self::http::{Access, Authentication, ConnectionLimits};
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
    access: Access,
    connections: ConnectionLimits,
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
            access: Access { authentication: variable(TOKEN_VARIABLE).map(Authentication::Token), ..Access::default() },
            connections: ConnectionLimits::default(),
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

    /// The token, of at least 16 characters, that HTTP clients must present.
    pub fn bearer_token(mut self, token: impl Into<String>) -> Self {
        self.access.authentication = Some(Authentication::Token(token.into().trim().into()));
        self
    }

    /// Lets HTTP clients in without a token. Any program on the machine can then call the tools
    /// with your credentials, and approve its own calls. The address must be a loopback one.
    pub fn allow_unauthenticated(mut self) -> Self {
        self.access.authentication = Some(Authentication::Disabled);
        self
    }

    /// Whether a way to authenticate HTTP clients has been chosen, here or in the environment.
    pub fn has_authentication(&self) -> bool {
        self.access.authentication.is_some()
    }

    /// How long a connection to a [`Listener`] may be held up by its client, which has sent no
    /// whole request or is not reading its response; 15 seconds by default.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.connections.idle_timeout = timeout;
        self
    }

    /// How many connections a [`Listener`] serves at once, while others wait. By default it is
    /// three eighths of the process's limit on open files, and at most 16,384.
    pub fn max_connections(mut self, count: usize) -> Self {
        self.connections.max_connections = count;
        self
    }

    /// Accepts this `Host`, with or without a port, as well as loopback names. With a bearer
    /// token and no host named, any is accepted.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.access.hosts.push(host.into());
        self
    }

    /// Accepts requests from web pages of this origin, such as `https://app.example`, as well as
    /// from loopback ones.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.access.origins.push(origin.into());
        self
    }

    /// Serves on stdin and stdout until the client hangs up. Nothing else may print to stdout.
    ///
    /// Before it returns, the calls that it cancelled get up to five seconds to clean up, as a
    /// database must to cancel its statement.
    ///
    /// # Errors
    ///
    /// Fails if a setting is not valid, or the client's handshake is not.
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

    /// Listens for Streamable HTTP.
    ///
    /// # Errors
    ///
    /// Fails if there is no [bearer token](Self::bearer_token), if a setting is not valid, or if the
    /// address can't be bound.
    pub async fn bind(self, address: impl Into<SocketAddr>) -> Result<Listener> {
        self.listen(address.into())
    }

    /// The server as rmcp's handler, to serve over any of rmcp's transports or your own. That
    /// transport decides who is let in, and it rounds a number that a 64-bit float can't hold.
    ///
    /// # Errors
    ///
    /// Fails if a setting is not valid.
    pub fn into_handler(self) -> Result<impl rmcp::ServerHandler + Clone> {
        Handler::new(&self)
    }

    // A generic or `async` function is compiled in the crate that calls it, at every build of that
    // crate. These two are neither, so that rmcp's machinery is compiled here, once.

    fn serving(self, input: stdio::Input, output: stdio::Output) -> Result<BoxFuture<'static, Result<()>>> {
        Ok(Box::pin(stdio::serve(Handler::new(&self)?, input, output, self.max_message_bytes)))
    }

    fn listen(self, address: SocketAddr) -> Result<Listener> {
        let (handler, config) = (Handler::new(&self)?, self.access.config(address)?);
        Listener::bind(address, http::routes(handler, self.access, config, self.max_message_bytes), self.connections)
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
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
