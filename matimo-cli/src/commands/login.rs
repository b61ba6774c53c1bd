//! `matimo login` and `matimo logout`.

use std::io::IsTerminal;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use matimo::oauth::{self, Login, PendingLogin};
use matimo::{Error, ErrorCode, Result, json};
use matimo_spec::Grant;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use url::Url;

use super::import::mcp::placeholder_tool;
use super::run_until_interrupted;
use crate::client::ClientFlags;
use crate::output::{Output, printable};
use crate::selection::Selection;

const BROWSER_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_REQUEST_BYTES: u64 = 64 << 10;

#[derive(clap::Args)]
pub struct Provider {
    /// The provider's name: that of its provider file, or of a pack
    provider: String,
    #[command(flatten)]
    client: ClientFlags,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    provider: Provider,
    /// Show a code to enter on another device, for a machine with no browser
    #[arg(long, conflicts_with = "redirect_uri")]
    device: bool,
    /// The redirect URI that the application is registered with [default: http://127.0.0.1:ANY_PORT/callback]
    #[arg(long, value_name = "URI")]
    redirect_uri: Option<String>,
    /// Ask for these scopes, joined as the provider wants, in place of the provider file's
    #[arg(long, value_name = "SCOPES")]
    scope: Option<String>,
    /// Print the consent page's address without opening it
    #[arg(long)]
    no_browser: bool,
}

impl Provider {
    fn login(&self) -> Result<Login> {
        if oauth::default_token_folder().is_none() {
            return Err(Error::new(
                ErrorCode::FileNotFound,
                "there is no home folder for tokens; set MATIMO_TOKEN_DIR",
            ));
        }
        let client = self.client.builder()?.build()?;
        let chosen = self.selection.toolset().and_then(|tools| Login::find(&client, &tools, &self.provider));
        // An MCP server's tools can't be imported until someone has signed in.
        let chosen = chosen.or_else(|error| {
            let placeholders: matimo::Toolset =
                self.selection.roots.iter().filter_map(|root| placeholder_tool(root)).collect();
            Login::find(&client, &placeholders, &self.provider).map_err(|_| error)
        });
        let is_default = self.selection.roots.is_empty() && self.selection.packs.is_empty();
        match (chosen, matimo::tools::PACKS.iter().find(|(name, _)| *name == self.provider)) {
            (Err(error), Some((_, pack))) if is_default && error.code() != ErrorCode::InvalidSchema => {
                Login::find(&client, &pack(), &self.provider)
            }
            (chosen, _) => chosen,
        }
    }

    pub fn logout(self, output: Output) -> Result<ExitCode> {
        let had_tokens = run_until_interrupted(self.login()?.logout())?;
        output.result(&json!({"success": true, "provider": self.provider, "hadTokens": had_tokens}), || {
            format!("{} {}.", if had_tokens { "Signed out of" } else { "You were not signed in to" }, self.provider)
        })
    }
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let login = self.scope.iter().fold(self.provider.login()?, Login::scope);
        run_until_interrupted(async {
            match login.grant() {
                _ if self.device => on_another_device(&login).await,
                Grant::DeviceCode if self.redirect_uri.is_none() => on_another_device(&login).await,
                Grant::ClientCredentials if login.is_signed_in().await? => Ok(()),
                Grant::ClientCredentials => Err(Error::new(
                    ErrorCode::AuthFailed,
                    format!(
                        "{} signs in no user: set the client id and secret that its provider file names",
                        login.provider()
                    ),
                )),
                _ => self.in_browser(&login).await,
            }
        })?;
        output.result(&json!({"success": true, "provider": login.provider()}), || {
            format!("Signed in to {}.", login.provider())
        })
    }

    async fn in_browser(&self, login: &Login) -> Result<()> {
        let (listener, redirect_uri) = listen(self.redirect_uri.as_deref()).await?;
        let pending = login.start(&redirect_uri).await?;
        eprintln!("Sign in to {} at this address:\n\n{}\n", login.provider(), pending.url());
        if !self.no_browser && std::io::stderr().is_terminal() {
            open_browser(pending.url());
        }
        let Some(listener) = listener else {
            eprintln!("Then paste the address that the browser ends up at:");
            let read = tokio::task::spawn_blocking(|| std::io::stdin().lines().next().transpose());
            return login.finish(&pending, &read.await.map_err(Error::failed)??.unwrap_or_default()).await;
        };
        let too_slow = |_| Error::new(ErrorCode::Timeout, "the browser did not come back within ten minutes");
        let (browser, target) =
            tokio::time::timeout(BROWSER_TIMEOUT, callback(listener, &pending)).await.map_err(too_slow)??;
        let outcome = login.finish(&pending, &target).await;
        match &outcome {
            Ok(()) => answer(browser, "200 OK", "You are signed in, and can close this tab.").await,
            Err(_) => answer(browser, "400 Bad Request", "Signing in failed. The terminal says why.").await,
        }
        outcome
    }
}

async fn on_another_device(login: &Login) -> Result<()> {
    let device = login.start_device().await?;
    eprintln!(
        "{}",
        printable(&format!("Open {} and enter the code {}", device.verification_uri(), device.user_code()))
    );
    device.wait().await
}

/// Listens for the redirect if it comes to this machine over plain HTTP, and gives the URI to use.
async fn listen(redirect_uri: Option<&str>) -> Result<(Option<TcpListener>, String)> {
    let Some(uri) = redirect_uri else {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let uri = format!("http://{}/callback", listener.local_addr()?);
        return Ok((Some(listener), uri));
    };
    let url = Url::parse(uri)
        .map_err(|error| Error::invalid_parameter("--redirect-uri", format!("is not a URL: {error}")))?;
    let host = match (url.scheme(), url.host_str()) {
        ("http", Some("localhost" | "127.0.0.1")) => "127.0.0.1",
        ("http", Some("[::1]")) => "::1",
        _ => return Ok((None, uri.to_owned())),
    };
    let listener = TcpListener::bind((host, url.port().unwrap_or(80))).await;
    Ok((Some(listener.map_err(|error| Error::failed(format!("can't listen at {uri}: {error}")))?), uri.to_owned()))
}

/// Waits for the request that has this sign-in's `state`. A browser also opens idle connections and
/// asks for icons, and any web page can make it send other requests here.
async fn callback(listener: TcpListener, pending: &PendingLogin) -> Result<(TcpStream, String)> {
    let (sender, mut requests) = mpsc::unbounded_channel();
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                let (connection, sender) = (accepted?.0, sender.clone());
                tokio::spawn(async move { read_request(connection).await.map(|request| sender.send(request).is_ok()) });
            }
            Some((connection, target)) = requests.recv() => {
                if pending.is_answered_by(&target) {
                    return Ok((connection, target));
                }
                answer(connection, "404 Not Found", "This is not the sign-in that is waiting.").await;
            }
        }
    }
}

/// Reads a request's head, and gives its target.
async fn read_request(mut connection: TcpStream) -> Option<(TcpStream, String)> {
    let mut lines = BufReader::new((&mut connection).take(MAX_REQUEST_BYTES)).lines();
    let target = lines.next_line().await.ok()??.split(' ').nth(1)?.to_owned();
    while !lines.next_line().await.ok()??.is_empty() {}
    Some((connection, target))
}

async fn answer(mut connection: TcpStream, status: &str, text: &str) {
    let head =
        format!("HTTP/1.1 {status}\r\ncontent-type: text/plain\r\ncontent-length: {}\r\nconnection: close", text.len());
    // The outcome is the same if the browser has gone.
    let _ = connection.write_all(format!("{head}\r\n\r\n{text}").as_bytes()).await;
}

/// The address has been printed too, so a failure here is none.
fn open_browser(url: &str) {
    let opener: &[&str] = match std::env::consts::OS {
        "macos" => &["open"],
        "windows" => &["rundll32", "url.dll,FileProtocolHandler"],
        _ => &["xdg-open"],
    };
    let mut command = Command::new(opener[0]);
    let _ =
        command.args(&opener[1..]).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}
