//! A server over HTTP, and a client of it.

use matimo::mcp::Server;
use reqwest::{Method, RequestBuilder, Response};
use tokio::task::AbortHandle;

use super::*;
use crate::support::parse;

pub const TOKEN: &str = "a-token-that-is-long-enough";
pub const SESSION: &str = "mcp-session-id";

pub struct Replica {
    pub url: String,
    pub http: reqwest::Client,
    serving: AbortHandle,
}

impl Replica {
    /// A server that lets anyone in, unless it was told otherwise.
    pub async fn start(server: Server) -> Self {
        let server = if server.has_authentication() { server } else { server.allow_unauthenticated() };
        let listener = server.bind(([127, 0, 0, 1], 0)).await.unwrap();
        Self::at(listener.url(), tokio::spawn(listener.serve()).abort_handle())
    }

    pub fn at(url: String, serving: AbortHandle) -> Self {
        let tls = crate::support::tls_without_roots();
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        Self { url, http: http.tls_backend_preconfigured(tls).build().unwrap(), serving }
    }

    pub fn to(&self, method: Method) -> RequestBuilder {
        self.http.request(method, &self.url).header("accept", "application/json, text/event-stream")
    }

    pub fn post(&self, body: impl ToString) -> RequestBuilder {
        self.to(Method::POST).header("content-type", "application/json").body(body.to_string())
    }

    /// A call in the new revision.
    pub fn call(&self, params: Value) -> RequestBuilder {
        let post = self.post(request(1, "tools/call", params.clone(), NEW, &with_forms()));
        let name = params["name"].as_str().unwrap();
        post.header("mcp-protocol-version", NEW).header("mcp-method", "tools/call").header("mcp-name", name)
    }

    pub async fn session(&self, revision: &str, capabilities: Value) -> String {
        let hello = request(0, "initialize", initialize(revision, &capabilities), revision, &capabilities);
        send(self.post(hello)).await.headers()[SESSION].to_str().unwrap().to_owned()
    }

    pub async fn tell(&self, session: &str, message: Value) -> Response {
        send(self.post(message).header(SESSION, session)).await
    }

    pub async fn call_in(&self, session: &str, params: Value) -> Response {
        self.tell(session, request(1, "tools/call", params, OLD, &Value::Null)).await
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

pub async fn send(request: RequestBuilder) -> Response {
    soon(request.send()).await.unwrap()
}

/// The next message, as a whole body or as one event.
pub async fn next_text(response: &mut Response) -> String {
    let mut bytes = Vec::new();
    while !bytes.ends_with(b"\n\n")
        && let Some(chunk) = soon(response.chunk()).await.unwrap()
    {
        bytes.extend(chunk);
    }
    String::from_utf8(bytes).unwrap().trim_start_matches("data:").trim().to_owned()
}

pub async fn next(response: &mut Response) -> Value {
    parse(&next_text(response).await)
}
