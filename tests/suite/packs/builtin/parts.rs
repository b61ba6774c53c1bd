//! A model that follows a reply's advice is shown everything, once.

use matimo::tools::{Roots, builtin};
use matimo::{Client, Toolset, Value, json};

use super::Sandbox;
use crate::packs::shown_to_a_model;
use crate::support::{Reply, Server};

fn approving(sandbox: &Sandbox) -> Toolset {
    let client = Client::builder().environment(false).allow_private_addresses(true).state(Roots::new([&sandbox.root]));
    builtin::toolset().with(&client.approver(|_| async { true }).build().unwrap())
}

/// The replies from passing each field in `advice` back as its argument, until the first is absent.
async fn follow(tools: &Toolset, name: &str, mut arguments: Value, advice: &[(&str, &str)]) -> Vec<Value> {
    let mut replies = Vec::new();
    loop {
        let reply = shown_to_a_model(tools, name, arguments.clone()).await;
        for (field, argument) in advice {
            arguments[argument] = reply[field].clone();
        }
        replies.push(reply);
        if arguments[advice[0].1].is_null() {
            return replies;
        }
    }
}

fn joined(replies: &[Value]) -> String {
    replies.iter().map(|reply| reply["content"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn read_reaches_every_line_however_it_is_escaped_or_long() {
    let escaped: String = (0..9_000).map(|line| format!("{line}{}\n", "\"\t\\".repeat(15))).collect();
    let text = format!("{escaped}{}\nlast", "é\u{1}".repeat(70_000));
    let sandbox = Sandbox::with(&[("f", text.as_bytes())]);
    let advice = [("nextLine", "startLine"), ("nextColumn", "startColumn")];
    let replies = follow(&approving(&sandbox), "read", json!({"filePath": "f"}), &advice).await;
    assert!(joined(&replies) == text && replies.len() < 12, "{} replies", replies.len());
}

#[tokio::test]
async fn search_reaches_every_match() {
    let text = format!("needle{}\n", "\"".repeat(400)).repeat(150);
    let sandbox = Sandbox::with(&[("a", text.as_bytes()), ("b", text.as_bytes())]);
    let expected: Vec<_> = ["a", "b"].iter().flat_map(|file| (1..=150).map(move |line| json!([file, line]))).collect();
    for max_results in [70, 1000] {
        let arguments = json!({"query": "needle", "maxResults": max_results});
        let replies = follow(&approving(&sandbox), "search", arguments, &[("nextOffset", "offset")]).await;
        let matches = replies.iter().flat_map(|reply| reply["matches"].as_array().unwrap());
        assert_eq!(matches.map(|it| json!([it["filePath"], it["lineNumber"]])).collect::<Vec<_>>(), expected);
        assert!(replies.iter().all(|reply| reply["truncated"] == !reply["nextOffset"].is_null()));
    }
}

#[tokio::test]
async fn web_reaches_the_end_of_a_page_and_never_repeats_a_write() {
    let (sandbox, page) = (Sandbox::with(&[]), json!(vec!["é\"é"; 60_000]).to_string());
    let server = Server::replying([Reply::json(&page)]);
    let replies = follow(&approving(&sandbox), "web", json!({"url": server.origin}), &[("nextOffset", "offset")]).await;
    assert!(joined(&replies) == page && replies.len() == 3, "{} replies", replies.len());
    sandbox.refuses("web", json!({"url": server.origin, "method": "POST", "offset": 1}), "only for GET");
}

#[cfg(unix)]
#[tokio::test]
async fn execute_shows_both_ends_of_a_long_output() {
    let sandbox = Sandbox::with(&[]);
    let reply =
        shown_to_a_model(&approving(&sandbox), "execute", json!({"command": "seq 200000; echo warned >&2"})).await;
    let printed = reply["stdout"].as_str().unwrap();
    assert!(printed.starts_with("1\n2\n") && printed.contains("bytes left out") && printed.ends_with("\n200000\n"));
    assert_eq!(reply["stderr"], "warned\n");
}
