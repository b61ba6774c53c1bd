use matimo::tools::slack;
use matimo::{Client, ErrorCode, OAuthRefresh, Value, json};

use super::{Case, Service, all_items};
use crate::support::{Reply, Server};

const TS: &str = "1767225600.000100";

fn service() -> Service {
    Service {
        tools: slack::toolset(),
        origins: &["https://slack.com", "https://files.slack.com"],
        credentials: &[("SLACK_BOT_TOKEN", "xoxb-bot-token"), ("SLACK_USER_TOKEN", "xoxp-user-token")],
        headers: &[("authorization", "Bearer xoxb-bot-token")],
        failure: (refusal("missing_scope"), ErrorCode::AuthFailed, "missing_scope"),
    }
}

fn ok(mut reply: Value) -> Value {
    reply["ok"] = true.into();
    reply
}

fn refusal(error: &str) -> Reply {
    Reply::json(json!({"ok": false, "error": error}))
}

fn sent() -> Value {
    ok(json!({"channel": "C1", "ts": TS}))
}

fn reserved() -> Value {
    ok(json!({"upload_url": "https://files.slack.com/upload/v1/abc", "file_id": "F1"}))
}

/// A method that takes its arguments as JSON.
fn write(tool: &'static str, method: &str, arguments: Value, reply: Value) -> Case {
    let case = Case::new(tool, arguments).sends(&format!("POST /api/{method}")).arguments_except(&[]);
    case.header("content-type", "application/json; charset=utf-8").replies(ok(reply))
}

fn read(tool: &'static str, arguments: Value, target: &str, reply: Value) -> Case {
    Case::new(tool, arguments).sends(&format!("GET /api/{target}")).replies(ok(reply))
}

/// Two pages. The last has an empty cursor.
fn listing(tool: &'static str, arguments: Value, target: &str, key: &str) -> Case {
    let page = |item, cursor| json!({key: [{"id": item}], "response_metadata": {"next_cursor": cursor}});
    read(tool, arguments, target, page("a", "dXNlcjpV="))
        .sends(&format!("GET /api/{target}&cursor=dXNlcjpV="))
        .replies(ok(page("b", "")))
        .yields(json!([{"id": "a"}, {"id": "b"}]))
}

fn upload(arguments: Value, bytes: &[u8], share: Value) -> Case {
    Case::new("slack_upload_file", arguments)
        .sends("POST /api/files.getUploadURLExternal")
        .form(&format!("filename=a b.txt&length={}", bytes.len()))
        .replies(reserved())
        .sends("POST /upload/v1/abc")
        .header("authorization", None)
        .bytes(bytes)
        .replies_with(Reply::bytes("text/plain", "OK"))
        .sends("POST /api/files.completeUploadExternal")
        .json(share)
        .replies(ok(json!({"files": [{"id": "F1"}]})))
        .returns(json!({"file_id": "F1"}))
}

#[rustfmt::skip]
fn messages() -> Vec<Case> {
    let blocks = json!([{"type": "section", "text": {"type": "mrkdwn", "text": "*{hi}*"}}]);
    let reactions = json!({"message": {"reactions": [{"name": "eyes", "count": 1, "users": ["U1"]}]}});
    vec![
        write("slack-send-message", "chat.postMessage", json!({"channel": "#general", "text": "a \"b\"\n"}), sent()),
        write("slack_send_channel_message", "chat.postMessage",
            json!({"channel": "C1", "text": "hi", "blocks": blocks, "unfurl_links": false}), sent()),
        write("slack_reply_to_message", "chat.postMessage",
            json!({"channel": "C1", "thread_ts": TS, "text": "hi", "blocks": blocks, "reply_broadcast": true}), sent()),
        write("slack_update_message", "chat.update",
            json!({"channel": "C1", "ts": TS, "text": "hi", "blocks": []}), sent()),
        write("slack_delete_message", "chat.delete", json!({"channel": "C1", "ts": TS}), sent()).asks(),
        write("slack_add_reaction", "reactions.add",
            json!({"name": "+1", "channel": "C1", "timestamp": TS}), json!({})),
        read("slack_get_reactions", json!({"channel": "C1", "timestamp": TS}),
            &format!("reactions.get?channel=C1&timestamp={TS}&full=true"), reactions),
        listing("slack_get_channel_history", json!({"channel": "C1", "oldest": "1.5", "latest": "2"}),
            "conversations.history?channel=C1&limit=50&oldest=1.5&latest=2", "messages"),
        listing("slack_get_thread_replies", json!({"channel": "C1", "ts": TS, "limit": 1}),
            &format!("conversations.replies?channel=C1&ts={TS}&limit=1"), "messages"),
        Case::new("slack_send_dm", json!({"user": "U1,U2", "text": "hi", "blocks": blocks}))
            .sends("POST /api/conversations.open").json(json!({"users": "U1,U2"}))
            .replies(ok(json!({"channel": {"id": "C1"}})))
            .sends("POST /api/chat.postMessage").json(json!({"channel": "C1", "text": "hi", "blocks": blocks}))
            .replies(sent())
            .returns(json!({"channel": "C1", "ts": TS})),
        upload(
            json!({"filename": "a b.txt", "channel_id": "C1", "content": "né", "file_size": 3, "title": "T",
                "initial_comment": "See", "thread_ts": TS}),
            "né".as_bytes(),
            json!({"files": [{"id": "F1", "title": "T"}], "channel_id": "C1", "initial_comment": "See",
                "thread_ts": TS})),
        upload(json!({"filename": "a b.txt", "channel_id": "C1", "file": "AP8="}), &[0, 255],
            json!({"files": [{"id": "F1"}], "channel_id": "C1"})),
    ]
}

#[rustfmt::skip]
fn channels_and_users() -> Vec<Case> {
    let channel = || json!({"channel": {"id": "C1", "name": "ops"}});
    let user = || json!({"user": {"id": "U1", "name": "oncall"}});
    vec![
        write("slack_create_channel", "conversations.create", json!({"name": "ops", "is_private": true}), channel()),
        write("slack_join_channel", "conversations.join", json!({"channel": "C1"}), channel()),
        write("slack_set_channel_topic", "conversations.setTopic", json!({"channel": "C1", "topic": ""}), channel()),
        Case::new("slack_invite_to_channel", json!({"channel": "C1", "users": ["U1", "U2"]})).asks()
            .sends("POST /api/conversations.invite").form("channel=C1&users=U1,U2").replies(ok(channel())),
        listing("slack-list-channels", json!({"types": "public_channel,im", "exclude_archived": true, "limit": 1}),
            "conversations.list?types=public_channel,im&exclude_archived=true&limit=1", "channels"),
        read("slack-get-user", json!({"user": "U1"}), "users.info?user=U1", user()),
        read("slack_get_user_info", json!({"user": "U1"}), "users.info?user=U1", user()),
        read("slack_find_user_by_email", json!({"email": "a+b@example.com"}),
            "users.lookupByEmail?email=a+b@example.com", user()),
        listing("slack_list_users", json!({"limit": 1}), "users.list?limit=1", "members"),
    ]
}

#[rustfmt::skip]
fn searches() -> Vec<Case> {
    let as_user = |case: Case, line: &str| case.sends(line).header("authorization", "Bearer xoxp-user-token");
    let matches = |found: &[&str]| ok(json!({"messages": {"total": 2, "paging": {"pages": 2}, "matches": found}}));
    let search = "GET /api/search.messages?query=down in:#ops&sort=timestamp&count=1";
    let arguments = json!({"query": "down in:#ops", "sort": "timestamp", "count": 1});
    let keywords = as_user(Case::new("slack_search_messages", arguments), search).replies(matches(&["a"]));
    let keywords = as_user(keywords, &format!("{search}&page=2")).replies(matches(&["b"]));

    let results =
        |found, next| ok(json!({"results": {"messages": [found]}, "response_metadata": {"next_cursor": next}}));
    let mut body = json!({"query": "Why?", "channel_types": ["im"], "sort": "score", "limit": 1});
    let question = as_user(Case::new("slack_search_context", body.clone()), "POST /api/assistant.search.context");
    let question = question.json(body.clone()).replies(results("a", "next"));
    body["cursor"] = "next".into();
    let question = as_user(question, "POST /api/assistant.search.context").json(body).replies(results("b", ""));
    [keywords, question].map(|case| case.yields(json!(["a", "b"]))).into()
}

#[tokio::test]
async fn every_tool_keeps_to_the_contract() {
    service().check([messages(), channels_and_users(), searches()].into_iter().flatten()).await;
}

#[tokio::test]
async fn a_typed_message_gives_its_ts() {
    use slack::send_channel_message::Params;

    let server = Server::replying([Reply::json(sent())]);
    let call = slack::send_channel_message(Params::new().channel("#general").text("hi"));
    let sent = call.with(&service().client(&server)).await.unwrap();
    assert_eq!(sent.ts, TS);
    assert_eq!(server.only().json(), json!({"channel": "#general", "text": "hi"}));
}

#[tokio::test]
async fn an_upload_with_unclear_content_sends_nothing() {
    let file = || slack::upload_file::Params::new().filename("a.txt").channel_id("C1");
    let server = Server::start();
    for (params, words) in [
        (file(), "must be given"),
        (file().content("a").file([1]), "not both"),
        (file().file([]), "is empty"),
        (file().content("abc").file_size(2), "has 3 bytes"),
    ] {
        let error = slack::upload_file(params).with(&service().client(&server)).await.unwrap_err();
        assert!(error.code() == ErrorCode::InvalidParameter && error.message().contains(words), "{error}");
    }
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_file_whose_bytes_were_refused_is_not_shared() {
    let server = Server::replying([Reply::json(reserved()), Reply::empty(500)]);
    let params = slack::upload_file::Params::new().filename("a.txt").channel_id("C1").content("a");
    let error = slack::upload_file(params).with(&service().client(&server)).await.unwrap_err();
    assert_eq!((error.status(), server.take().len()), (Some(500), 2));
}

#[tokio::test]
async fn a_direct_message_that_was_not_delivered_is_an_error() {
    let server = Server::replying([Reply::json(ok(json!({"channel": {"id": "D1"}}))), refusal("cannot_dm_bot")]);
    let call = slack::send_dm(slack::send_dm::Params::new().user("U1").text("hi"));
    let error = call.with(&service().client(&server)).await.unwrap_err();
    assert!(error.message().contains("cannot_dm_bot"), "{error}");
}

#[tokio::test]
async fn a_failure_inside_a_200_counts_as_the_status_that_it_means() {
    let (read, write) =
        (("slack_list_users", json!({})), ("slack-send-message", json!({"channel": "C1", "text": "a"})));
    for ((tool, arguments), error, code, requests) in [
        (&write, "token_revoked", ErrorCode::AuthFailed, 1),
        (&write, "ratelimited", ErrorCode::RateLimitExceeded, 3),
        (&write, "internal_error", ErrorCode::ExecutionFailed, 1),
        (&read, "internal_error", ErrorCode::ExecutionFailed, 3),
        (&read, "invalid_cursor", ErrorCode::ExecutionFailed, 1),
    ] {
        let server = Server::replying([refusal(error).header("retry-after", "0")]);
        let call = slack::toolset().execute(tool, arguments.clone()).with(&service().client(&server));
        let failure = call.await.unwrap_err();
        assert_eq!((failure.code(), failure.status(), server.take().len()), (code, Some(200), requests), "{error}");
    }
}

#[tokio::test]
async fn an_expired_token_is_refreshed_and_one_that_lacks_a_scope_is_not() {
    for (error, tokens) in [("token_expired", &["Bearer old", "Bearer new"][..]), ("missing_scope", &["Bearer old"])] {
        let issuer = Server::replying(["old", "new"].map(|token| Reply::json(ok(json!({"access_token": token})))));
        let source = OAuthRefresh::builder("SLACK_BOT_TOKEN", &issuer.origin).client_id("app").refresh_token("r");
        let server = Server::replying([refusal(error), Reply::json(sent())]);
        let client = Client::builder().base_url("https://slack.com", &server.origin);
        let client = client.credential_source(source.build().unwrap()).build().unwrap();
        let call = slack::send_message(slack::send_message::Params::new().channel("C1").text("hi"));
        assert_eq!(call.with(&client).await.is_ok(), tokens.len() == 2, "{error}");
        let received = server.take();
        assert_eq!(received.iter().filter_map(|request| request.header("authorization")).collect::<Vec<_>>(), tokens);
    }
}

#[tokio::test]
async fn a_short_last_page_of_a_search_is_the_end() {
    let page = json!({"total": 21, "paging": {"count": 20, "page": 2, "pages": 2}, "matches": [{"ts": TS}]});
    let server = Server::replying([Reply::json(ok(json!({"messages": page})))]);
    let call = slack::toolset().execute("slack_search_messages", json!({"query": "a", "page": 2}));
    assert_eq!(call.with(&service().client(&server)).await.unwrap().next_page(), None);
}

#[tokio::test]
async fn the_first_message_of_a_thread_comes_once_whether_or_not_slack_repeats_it() {
    let messages = |all: &[&str]| all.iter().map(|ts| json!({"ts": ts})).collect::<Vec<_>>();
    let page =
        |all, next| Reply::json(ok(json!({"messages": messages(all), "response_metadata": {"next_cursor": next}})));
    for [second, third] in [[&["1", "3"][..], &["1", "4"]], [&["3"], &["4"]]] {
        let server = Server::replying([page(&["1", "2"], "a"), page(second, "b"), page(third, "")]);
        let call = slack::toolset().execute("slack_get_thread_replies", json!({"channel": "C1", "ts": "1"}));
        assert_eq!(all_items(call.with(&service().client(&server))).await.0, messages(&["1", "2", "3", "4"]));
    }
}
