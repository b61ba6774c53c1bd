use std::time::Duration;

use matimo::{Effect, ErrorCode, Tool, json};
use tokio::io::{AsyncWriteExt, BufReader};

use super::{Log, call, configured, listen, read_head};
use crate::support::failure;

/// A server that answers this many requests on each connection, and hangs up on reading the next.
async fn closing_after(answers: usize) -> (String, Log<String>) {
    let heads = Log::default();
    let log = heads.clone();
    let address = listen(move |stream| {
        let log = log.clone();
        async move {
            let mut stream = BufReader::new(stream);
            for answered in 0.. {
                let head = read_head(&mut stream).await?;
                log.lock().unwrap().push(head);
                (answered < answers).then_some(())?;
                stream.write_all(b"HTTP/1.1 204 -\r\n\r\n").await.ok()?;
            }
            None
        }
    });
    (format!("http://{}", address.await), heads)
}

#[tokio::test]
async fn an_idempotent_request_is_resent_once_when_a_reused_connection_was_closed() {
    for (method, is_resent) in [("GET", true), ("PUT", true), ("POST", false)] {
        let ((url, heads), client) = (closing_after(1).await, configured(|builder| builder));
        // Two idle connections, so that a resend on the other one would fail too.
        let (first, second) = tokio::join!(call(&client, "GET", &url), call(&client, "GET", &url));
        assert!(first.is_ok() && second.is_ok());
        tokio::time::sleep(Duration::from_millis(50)).await;
        let before = heads.lock().unwrap().len();
        let effect = call(&client, method, &url).await.err().map(|error| error.effect());
        assert_eq!(effect, (!is_resent).then_some(Effect::Unknown), "{method}");
        assert_eq!(heads.lock().unwrap().len() - before, if is_resent { 2 } else { 1 }, "{method}");
    }
}

#[tokio::test]
async fn a_get_that_is_declared_to_write_is_not_resent() {
    let ((url, heads), client) = (closing_after(1).await, configured(|builder| builder));
    call(&client, "GET", &url).await.unwrap();
    tokio::time::sleep(Duration::from_millis(50)).await;
    let keys = "name: t\ndescription: A tool.\nread_only: false\nidempotent: false";
    let write = Tool::from_yaml(&format!("{keys}\nexecution: {{type: http, method: GET, url: '{url}'}}")).unwrap();
    assert_eq!(write.execute(json!({})).with(&client).await.unwrap_err().effect(), Effect::Unknown);
    assert_eq!(heads.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn a_new_connection_that_breaks_is_not_a_stale_one() {
    let (url, heads) = closing_after(0).await;
    failure(call(&configured(|builder| builder), "GET", &url).await, ErrorCode::NetworkError);
    assert_eq!(heads.lock().unwrap().len(), 1);
}

#[tokio::test]
async fn a_connect_that_stalls_is_known_not_to_have_run() {
    let silent = listen(async |stream| {
        let _open = stream;
        std::future::pending().await
    });
    let (address, client) = (silent.await, configured(|builder| builder));
    for (scheme, effect) in [("https", Effect::None), ("http", Effect::Unknown)] {
        let post = call(&client, "POST", &format!("{scheme}://{address}")).timeout(Duration::from_millis(500));
        let error = failure(post.await, ErrorCode::Timeout);
        assert_eq!((error.effect(), error.is_retryable()), (effect, effect == Effect::None), "{error}");
    }
}
