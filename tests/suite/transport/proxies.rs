use std::net::SocketAddr;

use matimo::{Client, Effect, ErrorCode, Tool, json};
use reqwest::Proxy;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::TcpStream;

use super::tls::{PROXIED_HOST, Service};
use super::{Log, call, configured, listen, read_head};
use crate::support::{Reply, Server, failure};

const PASSWORD: &str = "Basic dXNlcjpwYXNz";

/// A proxy that wants its password. It tunnels to `service`, and gives `answer` to plain requests itself.
async fn proxy(service: SocketAddr, answer: String) -> (SocketAddr, Log<String>) {
    let heads = Log::default();
    let log = heads.clone();
    let address = listen(move |stream| {
        let (log, answer) = (log.clone(), answer.clone());
        async move {
            let mut client = BufReader::new(stream);
            let head = read_head(&mut client).await?;
            let status = if head.contains(PASSWORD) { &answer } else { "407 -" };
            log.lock().unwrap().push(head);
            client.write_all(format!("HTTP/1.1 {status}\r\ncontent-length: 0\r\n\r\n").as_bytes()).await.ok()?;
            copy_bidirectional(&mut client, &mut TcpStream::connect(service).await.ok()?).await.ok().map(drop)
        }
    });
    (address.await, heads)
}

fn through(proxy: String, service: &Service) -> Client {
    let ca = service.ca.clone();
    configured(move |builder| builder.tls_certs_merge([ca.clone()]).proxy(Proxy::all(&proxy).unwrap()))
}

#[tokio::test]
async fn a_proxy_gets_its_password_and_the_origin_does_not() {
    let service = Service::start(false, &[]).await;
    let (proxy, heads) = proxy(service.address, "200 -".into()).await;
    let client = through(format!("http://user:pass@{proxy}"), &service);
    for scheme in ["https", "http"] {
        call(&client, "POST", &format!("{scheme}://{PROXIED_HOST}/a?b")).await.unwrap();
    }
    let lines: Vec<_> = heads.lock().unwrap().iter().map(|head| head.lines().next().unwrap().to_owned()).collect();
    assert_eq!(
        lines,
        [format!("CONNECT {PROXIED_HOST}:443 HTTP/1.1"), format!("POST http://{PROXIED_HOST}/a?b HTTP/1.1")]
    );
    assert!(!service.received.lock().unwrap()[0].contains_key("proxy-authorization"));
}

#[tokio::test]
async fn a_proxy_that_refuses_is_named_as_the_cause() {
    let service = Service::start(false, &[]).await;
    let client = through(format!("http://user:wrong@{}", proxy(service.address, "200 -".into()).await.0), &service);
    let error = failure(call(&client, "POST", &format!("https://{PROXIED_HOST}")).await, ErrorCode::NetworkError);
    assert!(error.message().contains("proxy") && error.message().contains("authorization"), "{error}");
    assert_eq!((error.is_retryable(), error.effect()), (true, Effect::None));
}

#[tokio::test]
async fn a_socks_proxy_works() {
    let service = Service::start(false, &[]).await;
    let address = service.address;
    let socks = listen(move |mut client| async move {
        // RFC 1928: a greeting with one method, then a request for a domain name and a port.
        client.read_exact(&mut [0; 3]).await.ok()?;
        client.write_all(&[5, 0]).await.ok()?;
        client.read_exact(&mut [0; 5 + PROXIED_HOST.len() + 2]).await.ok()?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await.ok()?;
        copy_bidirectional(&mut client, &mut TcpStream::connect(address).await.ok()?).await.ok().map(drop)
    });
    let client = through(format!("socks5h://{}", socks.await), &service);
    call(&client, "GET", &format!("https://{PROXIED_HOST}/")).await.unwrap();
}

#[tokio::test]
async fn a_service_behind_a_proxy_cannot_redirect_to_a_private_address() {
    let (service, private) = (Service::start(false, &[]).await, Server::start());
    for location in [private.origin.clone(), private.origin.replace("127.0.0.1", "localhost")] {
        let proxy = proxy(service.address, format!("302 -\r\nlocation: {location}")).await.0;
        let client = through(format!("http://user:pass@{proxy}"), &service);
        // It doesn't read as loopback, yet would stay on this machine if the proxy were skipped.
        let error = failure(call(&client, "GET", "http://[::ffff:127.0.0.2]:9/").await, ErrorCode::InvalidParameter);
        assert!(error.message().contains("private or loopback"), "{error}");
    }
    assert_eq!(private.take(), []);
}

#[tokio::test]
async fn the_users_settings_cannot_undo_the_rules_for_redirects_and_addresses() {
    let (private, proxy) = (Server::start(), Server::start());
    let server = Server::replying([Reply::empty(307).header("location", &private.origin)]);
    let address: SocketAddr = private.origin.strip_prefix("http://").unwrap().parse().unwrap();
    let proxy_url = proxy.origin.clone();
    let client = configured(move |builder| {
        let proxy = Proxy::all(&proxy_url).unwrap().no_proxy(reqwest::NoProxy::from_string("127.0.0.1"));
        builder.redirect(reqwest::redirect::Policy::limited(9)).resolve(PROXIED_HOST, address).proxy(proxy)
    });
    assert_eq!(call(&client, "POST", &server.origin).await.unwrap_err().status(), Some(307));
    let yaml =
        "name: t\ndescription: A tool.\nallow: [host-argument]\nparameters: {url: {type: string, required: true}}
execution: {type: http, method: GET, url: '{url}'}";
    let fetch =
        Tool::from_yaml(yaml).unwrap().execute(json!({"url": format!("http://{PROXIED_HOST}:{}", address.port())}));
    failure(fetch.with(&client).await, ErrorCode::InvalidParameter);
    assert_eq!((private.take(), proxy.take()), (vec![], vec![]));
}
