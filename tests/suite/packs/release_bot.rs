#[path = "../../../examples/release_bot/bot.rs"]
mod bot;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mail_parser::MessageParser;
use matimo::{Client, Result, Value, json};

use super::github::issue;
use crate::support::{Received, Reply, Server};

fn issue_with(number: u32, key: &str, value: Value) -> Value {
    let mut issue = issue(number, "Left out");
    issue[key] = value;
    issue
}

/// What the bot returned, and what GitHub, Slack and Gmail received.
async fn run(last_page: Reply) -> (Result<usize>, [Vec<Received>; 3]) {
    let first_page = json!([
        issue(1, "Escape <!channel> & co"),
        issue_with(2, "pull_request", json!({})),
        issue_with(3, "state_reason", json!("not_planned")),
    ]);
    let next = r#"<https://api.github.com/repositories/7/issues?page=2>; rel="next""#;
    let github = Server::replying([Reply::json(first_page).header("link", next), last_page]);
    let slack = Server::replying([Reply::json(json!({"ok": true, "channel": "C1", "ts": "1.2"}))]);
    let gmail = Server::replying([Reply::json(json!({"id": "m1", "threadId": "t1"}))]);
    let mut client = Client::builder().environment(false);
    for (origin, credential, server) in [
        ("https://api.github.com", "GITHUB_TOKEN", &github),
        ("https://slack.com", "SLACK_BOT_TOKEN", &slack),
        ("https://gmail.googleapis.com", "GMAIL_ACCESS_TOKEN", &gmail),
    ] {
        client = client.base_url(origin, &server.origin).credential(credential, "test-token");
    }
    let (channel, recipients) = ("#releases", "team@example.com");
    let release = bot::Release { owner: "acme", repo: "widgets", version: "1.4.0", milestone: 7, channel, recipients };
    (bot::announce(&release, &client.build().unwrap()).await, [github, slack, gmail].map(|server| server.take()))
}

#[tokio::test]
async fn every_page_of_issues_reaches_slack_and_the_mail() {
    let (count, [github, slack, gmail]) = run(Reply::json(Value::from_iter((4..54).map(|n| issue(n, "Fix"))))).await;
    assert_eq!((count.unwrap(), github.len(), slack.len(), gmail.len()), (51, 2, 1, 1));
    assert_eq!(github[0].target, "/repos/acme/widgets/issues?state=closed&milestone=7&per_page=100");

    let post = slack[0].json();
    let lines: Vec<_> = post["blocks"].as_array().unwrap().iter().map(|block| &block["text"]["text"]).collect();
    assert_eq!((&post["channel"], lines.len()), (&json!("#releases"), 50));
    assert_eq!([lines[0], lines[49]], ["widgets 1.4.0 is out", "and 3 more"]);
    assert_eq!(lines[1], "<https://github.com/acme/widgets/issues/1|#1> Escape &lt;!channel&gt; &amp; co");

    let raw = URL_SAFE_NO_PAD.decode(gmail[0].json()["raw"].as_str().unwrap()).unwrap();
    let mail = MessageParser::default().parse(&raw).unwrap();
    let html = mail.body_html(0).unwrap();
    assert_eq!((mail.subject(), html.matches("<li>").count()), (Some("widgets 1.4.0 is out"), 51));
    assert!(html.contains(r#"issues/1">#1</a> Escape &lt;!channel&gt; &amp; co</li>"#), "{html}");
}

#[tokio::test]
async fn half_a_list_is_never_announced() {
    let (outcome, [_, slack, gmail]) = run(Reply::empty(404)).await;
    assert_eq!((outcome.unwrap_err().status(), slack.len(), gmail.len()), (Some(404), 0, 0));
}
