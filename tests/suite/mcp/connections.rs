//! HTTP clients that are silent, slow or too many.

use matimo::mcp::Server;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::replica::*;
use super::*;

const HEAD: &str = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n";

async fn connect(server: &Replica, opening: &str) -> TcpStream {
    let mut connection = TcpStream::connect(server.url.split('/').nth(2).unwrap()).await.unwrap();
    connection.write_all(opening.as_bytes()).await.unwrap();
    connection
}

fn slow_tool(mock: &Mock, delay: Duration) -> Toolset {
    let slow = move |_: Value, _: Context| async move {
        sleep(delay).await;
        Ok("done")
    };
    toolset(mock, [named("slow", FUNCTION).bind(slow).unwrap()])
}

#[tokio::test]
async fn silent_and_trickling_clients_time_out_and_a_slow_call_does_not() {
    let timeout = Duration::from_millis(300);
    let server = Replica::start(Server::new(slow_tool(&Mock::start(), timeout * 3)).idle_timeout(timeout)).await;
    for opening in ["", "GET /health HTTP/1.1\r\n\r\n"] {
        soon(connect(&server, opening).await.read_to_end(&mut Vec::new())).await.unwrap();
    }
    for opening in ["POST /mcp HTTP/1.1\r\nName: ", HEAD] {
        let mut connection = connect(&server, opening).await;
        soon(async {
            while connection.write_all(b"x").await.is_ok() {
                sleep(timeout / 10).await;
            }
        })
        .await;
    }
    assert!(text(&next(&mut send(server.call(json!({"name": "slow"}))).await).await).contains("done"));
}

#[tokio::test]
async fn when_the_server_is_full_stalled_connections_make_room_and_calls_keep_theirs() {
    let server = Server::new(slow_tool(&Mock::start(), Duration::from_millis(1500)));
    let server = Replica::start(server.max_connections(3).idle_timeout(Duration::from_secs(600))).await;
    let calling = tokio::spawn(send(server.call(json!({"name": "slow"}))));
    sleep(Duration::from_millis(100)).await;
    let mut stalled = Vec::new();
    for opening in ["", "POST /", HEAD, HEAD] {
        stalled.push(connect(&server, opening).await);
    }
    assert_eq!(send(server.http.get(server.url.replace("/mcp", "/health"))).await.status(), 200);
    assert_eq!(soon(stalled[0].read(&mut [0])).await.unwrap(), 0);
    assert!(text(&next(&mut calling.await.unwrap()).await).contains("done"));
}
