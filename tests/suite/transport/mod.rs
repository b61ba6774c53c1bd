//! Connections: TLS, HTTP/2, proxies and their failures, against loopback servers.

mod connections;
mod proxies;
mod tls;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use matimo::{Call, Client, Paged, Tool, Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

type Log<T> = Arc<Mutex<Vec<T>>>;

async fn listen<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> SocketAddr
where
    F: Future<Output = Option<()>> + Send + 'static,
{
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(serve(stream));
        }
    });
    address
}

/// The head of the next request, unless the client has hung up.
async fn read_head(stream: &mut BufReader<TcpStream>) -> Option<String> {
    let mut head = String::new();
    while stream.read_line(&mut head).await.ok()? > "\r\n".len() {}
    (!head.is_empty()).then_some(head)
}

fn call(client: &Client, method: &str, url: &str) -> Call<Value, Paged<Value>> {
    let yaml = format!("name: t\ndescription: A tool.\nexecution: {{type: http, method: {method}, url: '{url}'}}");
    Tool::from_yaml(&yaml).unwrap().execute(json!({})).with(client)
}

fn configured(configure: impl Fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder + Send + Sync + 'static) -> Client {
    Client::builder().environment(false).http(configure).build().unwrap()
}
