//! A loopback service that does as little as it can, so that the clients' costs show.

use std::collections::HashMap;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};

use crate::Result;

pub const TOKEN: &str = "mock-1234567890-abcdefghijklmnopqrstuvwx";
pub const POSTED: &str = r#"{"ok":true,"channel":"C024BE91L","ts":"1401383885.000061"}"#;
pub const REPLY_SIZES: [usize; 4] = [100, 100_000, 1_000_000, 10_000_000];

/// Starts the service on a thread of its own, and returns its origin.
pub fn start() -> Result<String> {
    let mut replies: HashMap<_, _> = REPLY_SIZES.map(|size| (format!("/issues/{size}"), reply(&issues(size)))).into();
    replies.insert("/post".to_owned(), reply(POSTED));
    replies.extend(REPLY_SIZES.map(|size| (format!("/events/{size}"), events(size))));
    let replies = &*Box::leak(Box::new(replies));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        socket.listen(4096)
    })?;
    let origin = format!("http://{}", listener.local_addr()?);
    std::thread::spawn(move || {
        runtime.block_on(async {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, replies));
            }
        });
    });
    Ok(origin)
}

fn reply(json: &str) -> Vec<u8> {
    reply_of_type("application/json", json)
}

fn reply_of_type(content_type: &str, body: &str) -> Vec<u8> {
    format!("HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).into()
}

fn events(size: usize) -> Vec<u8> {
    let events: String = records(size).iter().map(|issue| format!("data: {issue}\n\n")).collect();
    reply_of_type("text/event-stream", &events)
}

pub fn issues(size: usize) -> String {
    format!(r#"{{"issues":[{}]}}"#, records(size).join(","))
}

/// Records of about `size` bytes in all, with nulls, escapes, unions and fields that no one asked for.
fn records(size: usize) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(0);
    let (mut issues, mut length) = (Vec::new(), 0);
    while length < size {
        let id = rng.u32(..);
        let issue = json!({
            "id": id,
            "title": format!("Issue {id} needs a look"),
            "body": rng.bool().then(|| "It fails with \"not found\".\nSee the log. ".repeat(rng.usize(1..6))),
            "state": if rng.bool() { "open" } else { "closed" },
            "locked": rng.bool(),
            "score": f64::from(rng.u16(..)) / 8.0,
            "labels": vec!["bug"; rng.usize(..3)],
            "user": {"id": rng.u32(..), "login": format!("user{}", rng.u16(..)), "site_admin": false},
            "source": match rng.bool() {
                true => json!({"kind": "mail", "address": format!("user{id}@issues.example")}),
                false => json!({"kind": "form", "form_id": rng.u16(..), "page": "/contact"}),
            },
            "milestone": if rng.bool() { json!("next") } else { json!(rng.u8(..)) },
            "url": format!("https://issues.example/{id}"),
        });
        issues.push(issue.to_string());
        length += issues[issues.len() - 1].len();
    }
    issues
}

async fn serve(stream: TcpStream, replies: &HashMap<String, Vec<u8>>) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    let mut head = String::new();
    loop {
        head.clear();
        while !head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        head.make_ascii_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        tokio::io::copy_buf(&mut (&mut stream).take(length.unwrap_or(0)), &mut tokio::io::sink()).await?;
        let reply = head.split(' ').nth(1).and_then(|path| replies.get(path)).filter(|_| head.contains(TOKEN));
        stream.write_all(reply.map_or(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n", Vec::as_slice)).await?;
    }
}
