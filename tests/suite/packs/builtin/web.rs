use std::time::Duration;

use matimo::tools::builtin;
use matimo::{Call, Client, Value, json};

use super::Sandbox;
use crate::support::{Reply, Server};

fn fetch(server: &Server, mut arguments: Value) -> Call<Value, matimo::Paged<Value>> {
    arguments["url"] = format!("{}/a", server.origin).into();
    let client = Client::builder().environment(false).allow_private_addresses(true).build().unwrap();
    builtin::toolset().execute("web", arguments).with(&client).approved()
}

#[test]
fn private_addresses_are_refused_by_default() {
    let (sandbox, server) = (Sandbox::with(&[]), Server::start());
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        sandbox.refuses("web", json!({"url": server.origin.replace("127.0.0.1", host)}), "private or loopback");
    }
    sandbox.refuses("web", json!({"url": "file:///missing"}), "https://");
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_reply_comes_whole_and_says_what_it_is() {
    let long = "[1.00000000000000000001]";
    for (reply, arguments, format, content) in [
        (Reply::json("[1]"), json!({}), "json", json!([1])),
        (Reply::json("[1]"), json!({"parseJson": false}), "text", json!("[1]")),
        (Reply::json(long), json!({}), "text", json!(long)),
        (Reply::bytes("text/html; charset=latin1", *b"h\xe9"), json!({}), "text", json!("hé")),
        (Reply::bytes("image/png", [0, 255]), json!({}), "base64", json!("AP8=")),
    ] {
        let page = fetch(&Server::replying([reply]), arguments).await.unwrap();
        assert_eq!([&page["format"], &page["content"]], [&json!(format), &content]);
    }
}

#[tokio::test]
async fn redirects_are_followed_unless_the_caller_says_no() {
    let server = Server::answering(|request| match request.path() {
        "/a" => Reply::empty(302).header("location", "/b"),
        _ => Reply::json("1"),
    });
    assert_eq!(fetch(&server, json!({})).await.unwrap()["url"], format!("{}/b", server.origin));
    let page = fetch(&server, json!({"followRedirects": false})).await.unwrap();
    assert_eq!([&page["statusCode"], &page["headers"]["location"]], [&json!(302), &json!("/b")]);
}

#[tokio::test]
async fn a_write_carries_its_body_and_headers() {
    let server = Server::start();
    let write = json!({"method": "PUT", "body": "{\"a\":1}", "headers": {"X-Count": 2}});
    fetch(&server, write).await.unwrap();
    let request = server.only();
    assert_eq!((&*request.method, request.text()), ("PUT", "{\"a\":1}"));
    assert_eq!([request.header("content-type"), request.header("x-count")], [Some("application/json"), Some("2")]);
}

#[tokio::test]
async fn failures_name_their_cause() {
    for (reply, arguments, words) in [
        (Reply::json("\"gone\"").status(404), json!({}), "HTTP 404: \"gone\""),
        (Reply::json("[1, 2]"), json!({"maxSize": 5}), "limit of 5 bytes"),
        (Reply::json("1").after(Duration::from_secs(5)), json!({"timeout": 50}), "`timeout` of 50 ms"),
        (Reply::json("1"), json!({"headers": {"a": "b\r\nc: d"}}), "line break"),
        (Reply::json("1"), json!({"body": "x"}), "can't be sent with GET"),
    ] {
        let error = fetch(&Server::replying([reply]), arguments).await.unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}
