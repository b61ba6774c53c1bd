//! Every bundled HTTP tool, against a mock that answers as its service's documentation says.

// No one pack uses all of the helpers.
#![allow(dead_code)]

mod approver;
#[cfg(feature = "builtin")]
mod builtin;
mod case;
#[cfg(feature = "github")]
mod github;
#[cfg(feature = "gmail")]
mod gmail;
#[cfg(feature = "hubspot")]
mod hubspot;
#[cfg(feature = "mailchimp")]
mod mailchimp;
#[cfg(feature = "microsoft")]
mod microsoft;
#[cfg(feature = "notion")]
mod notion;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(all(feature = "github", feature = "gmail", feature = "slack"))]
mod release_bot;
#[cfg(feature = "oauth")]
mod sign_in;
#[cfg(feature = "slack")]
mod slack;
mod throttles;
#[cfg(feature = "twilio")]
mod twilio;

use std::collections::BTreeSet;

pub use approver::Questions;
pub use case::Case;
use matimo::{Call, Caller, Client, ClientBuilder, Dialect, Error, ErrorCode, NextPage, Paged, Toolset, Value, json};

use crate::support::{Received, Reply, Server, parse};

/// How the names start of the writes that a model may make without approval. None of them replaces or
/// removes anything, or sends mail.
const WRITES_THAT_ONLY_ADD: [&str; 18] = [
    "gmail-create-draft",
    "hubspot-associate-records",
    "hubspot-create-",
    "mailchimp-create-campaign",
    "ms_create_calendar_event",
    "ms_create_document",
    "ms_send_teams_message",
    "notion_append_blocks",
    "notion_create_comment",
    "notion_create_page",
    "slack-send-message",
    "slack_add_reaction",
    "slack_create_channel",
    "slack_join_channel",
    "slack_reply_to_message",
    "slack_send_channel_message",
    "slack_send_dm",
    "slack_upload_file",
];

/// What all of a pack's tools have in common.
pub struct Service {
    pub tools: Toolset,
    /// The origins that the mock stands in for.
    pub origins: &'static [&'static str],
    pub credentials: &'static [(&'static str, &'static str)],
    /// The headers of every request, unless its case says otherwise.
    pub headers: &'static [(&'static str, &'static str)],
    /// A documented failure, the code that it must get, and words that its message must have.
    pub failure: (Reply, ErrorCode, &'static str),
}

impl Service {
    pub fn client(&self, server: &Server) -> Client {
        self.builder(server).build().unwrap()
    }

    pub fn builder(&self, server: &Server) -> ClientBuilder {
        let builder = Client::builder().environment(false);
        let builder = self.origins.iter().fold(builder, |builder, origin| builder.base_url(*origin, &server.origin));
        self.credentials.iter().fold(builder, |builder, (name, value)| builder.credential(*name, *value))
    }

    /// Runs each case as it is written, unapproved, against a failure and after a throttle. The
    /// cases must use every tool and every parameter, and turn the page of every listing.
    pub async fn check(&self, cases: impl IntoIterator<Item = Case>) {
        let cases: Vec<_> = cases.into_iter().collect();
        for case in &cases {
            self.waits_for_approval(case).await;
            self.succeeds(case).await;
            self.fails(case).await;
            self.waits_out_a_throttle(case).await;
            match case.items {
                Some(_) => self.tells_an_agent_the_next_page(case).await,
                None => self.does_not_repeat_a_write(case).await,
            }
        }
        assert_eq!(self.gaps(&cases), [""; 0], "these have no case");
    }

    fn mock(&self, replies: impl IntoIterator<Item = Reply>) -> (Server, Toolset) {
        let server = Server::replying(replies);
        let tools = self.tools.clone().with(&self.client(&server));
        (server, tools)
    }

    async fn waits_for_approval(&self, case: &Case) {
        let (name, (server, tools)) = (case.tool, self.mock([Reply::json(&case.lookup)]));
        let only_adds = WRITES_THAT_ONLY_ADD.iter().any(|start| name.starts_with(start));
        let model_must_ask = case.asks || !(only_adds || tools.find(name).unwrap().definition().read_only);
        for (caller, _) in [(Caller::Code, case.asks), (Caller::Model, model_must_ask)].into_iter().filter(|it| it.1) {
            let outcome = tools.execute(name, case.arguments.clone()).made_by(caller).await;
            assert_eq!(outcome.map(drop).map_err(|error| error.code()), Err(ErrorCode::ApprovalRequired), "{name}");
            let is_lookup = |request: &Received| request.method == "GET" && !case.lookup.is_null();
            assert!(server.take().iter().all(is_lookup), "{name} was not approved");
        }
    }

    async fn succeeds(&self, case: &Case) {
        let (server, tools) = self.mock(case.replies_in_turn());
        let (name, call) = (case.tool, tools.execute(case.tool, case.arguments.clone()));
        let call = if case.asks { call.approved() } else { call };
        match &case.items {
            Some(expected) => {
                let (items, error) = all_items(call).await;
                assert!(error.is_none(), "{name}: {error:?}");
                assert_eq!(Value::from(items), *expected, "{name}");
            }
            None => {
                let response = call.await.unwrap_or_else(|error| panic!("{name}: {error}"));
                assert_eq!(parse(&response.json()), case.result, "{name}");
            }
        }
        let received = server.take();
        assert_eq!(received.len(), case.exchanges.len(), "{name} sent {received:#?}");
        for (exchange, request) in case.exchanges.iter().zip(&received) {
            exchange.check(name, request, self.headers);
        }
    }

    async fn fails(&self, case: &Case) {
        let (reply, code, words) = &self.failure;
        let (server, tools) = self.mock([reply.clone()]);
        let error = tools.execute(case.tool, case.arguments.clone()).approved().await.expect_err(case.tool);
        assert!(error.code() == *code && error.message().contains(words), "{}: {error:?}", case.tool);
        server.only();
    }

    /// The service may have acted before it broke, so a second attempt could act twice.
    async fn does_not_repeat_a_write(&self, case: &Case) {
        let last = case.exchanges.len() - 1;
        let (server, tools) = self.mock(case.replies_in_turn().take(last).chain([Reply::empty(500)]));
        if !tools.find(case.tool).unwrap().definition().idempotent && case.exchanges[last].is_write() {
            tools.execute(case.tool, case.arguments.clone()).approved().await.expect_err(case.tool);
            assert_eq!(server.take().len(), last + 1, "{}", case.tool);
        }
    }

    async fn waits_out_a_throttle(&self, case: &Case) {
        let throttle = Reply::empty(429).header("retry-after", "0");
        let (server, tools) = self.mock([throttle].into_iter().chain(case.replies_in_turn()));
        let outcome = tools.execute(case.tool, case.arguments.clone()).approved().await;
        assert!(outcome.is_ok(), "{} after a throttle: {outcome:?}", case.tool);
        let received = server.take();
        assert_eq!(received[0], received[1], "{}", case.tool);
    }

    /// An agent can't follow a link, so it must reach the same pages by changing its arguments.
    async fn tells_an_agent_the_next_page(&self, case: &Case) {
        let (server, tools) = self.mock(case.replies_in_turn());
        let mut arguments = case.arguments.clone();
        let mut exchanges = case.exchanges.iter();
        loop {
            let page = tools.execute(case.tool, arguments.clone()).approved().await.unwrap();
            for request in server.take() {
                exchanges.next().expect(case.tool).check_query(case.tool, &request);
            }
            match page.next_page() {
                Some(NextPage::Arguments(changes)) => arguments.as_object_mut().unwrap().extend(changes),
                next => return assert!(next.is_none() && exchanges.len() == 0, "{}: {next:?}", case.tool),
            }
        }
    }

    fn gaps(&self, cases: &[Case]) -> Vec<String> {
        let mut gaps = Vec::new();
        for tool in self.tools.list() {
            let (name, definition) = (tool.name(), tool.definition());
            let own: Vec<_> = cases.iter().filter(|case| case.tool == name).collect();
            let is_paged = own.iter().any(|case| case.items.is_some() && case.exchanges.len() > 1);
            if own.is_empty() {
                gaps.push(name.to_owned());
            } else if definition.pagination().is_some() && !is_paged {
                gaps.push(format!("{name}'s second page"));
            }
            let used: BTreeSet<_> = own.iter().flat_map(|case| case.names_used()).collect();
            let unused = definition.parameters.iter().filter(|field| !used.contains(&plain(&field.name)));
            gaps.extend(unused.map(|field| format!("{name}.{}", field.name)));
        }
        gaps
    }
}

/// A name without its case and punctuation, so that `page_token` matches the key `PageToken`.
fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// The JSON that a model reads when it makes this call, which must come whole and with no note.
pub async fn shown_to_a_model(tools: &Toolset, name: &str, arguments: Value) -> Value {
    let call = json!([{"id": "c", "function": {"name": name, "arguments": arguments.to_string()}}]);
    let answers = tools.answer(Dialect::OpenAiChat, &call).await.unwrap();
    let text = answers[0]["content"].as_str().unwrap();
    serde_json::from_str(text)
        .unwrap_or_else(|_| panic!("{}", &text[text.floor_char_boundary(text.len().saturating_sub(500))..]))
}

/// Every item of a listing, and the error that ended it, if one did.
pub async fn all_items(call: Call<Value, Paged<Value>>) -> (Vec<Value>, Option<Error>) {
    let (mut stream, mut items) = (call.items(), Vec::new());
    loop {
        match stream.next().await {
            Some(Ok(item)) => items.push(item),
            end => return (items, end.and_then(Result::err)),
        }
    }
}
