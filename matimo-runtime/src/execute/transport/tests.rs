//! TLS, HTTP/2 and proxies, against loopback servers. The origin's name resolves only at the proxy.

use std::net::SocketAddr;
use std::sync::Mutex;

use rustls::pki_types::PrivateKeyDer;
use rustls::{RootCertStore, ServerConfig};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::*;
use crate::execute::Target;

const ORIGIN: &str = "service.invalid";
const PROXY_PASSWORD: &str = "Basic dXNlcjpwYXNz";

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

/// An HTTP/2 server that resets its first streams for these reasons, and TLS that trusts it.
async fn service(resets: &'static [h2::Reason]) -> (SocketAddr, ClientConfig, Log<HeaderMap>) {
    let made = rcgen::generate_simple_self_signed([ORIGIN.to_owned(), "localhost".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let provider = tls_config().unwrap().crypto_provider().clone();
    let server = ServerConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions().unwrap();
    let mut server = server.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key).unwrap();
    server.alpn_protocols = vec![b"h2".to_vec()];
    let (acceptor, received) = (tokio_rustls::TlsAcceptor::from(Arc::new(server)), Log::default());
    let log = received.clone();
    let address = listen(move |stream| {
        let (acceptor, log) = (acceptor.clone(), log.clone());
        async move {
            let mut connection = h2::server::handshake(acceptor.accept(stream).await.ok()?).await.ok()?;
            loop {
                let (request, mut reply) = connection.accept().await?.ok()?;
                let mut log = log.lock().unwrap();
                match resets.get(log.len()) {
                    Some(reason) => reply.send_reset(*reason),
                    None => drop(reply.send_response(Response::new(()), true)),
                }
                log.push(request.headers().clone());
            }
        }
    });
    let mut roots = RootCertStore::empty();
    roots.add(made.cert.der().clone()).unwrap();
    let client = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    (address.await, client.with_root_certificates(roots).with_no_client_auth(), received)
}

/// A proxy that tunnels to `service` if it is given its password, and answers plain requests itself.
async fn proxy(service: SocketAddr) -> (SocketAddr, Log<String>) {
    let heads = Log::default();
    let log = heads.clone();
    let address = listen(move |stream| {
        let log = log.clone();
        async move {
            let (mut client, mut head) = (BufReader::new(stream), String::new());
            while client.read_line(&mut head).await.ok()? > "\r\n".len() {}
            let status = if head.contains(PROXY_PASSWORD) { 200 } else { 407 };
            log.lock().unwrap().push(head);
            client.write_all(format!("HTTP/1.1 {status} -\r\ncontent-length: 0\r\n\r\n").as_bytes()).await.ok()?;
            tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(service).await.ok()?)
                .await
                .ok()
                .map(drop)
        }
    });
    (address.await, heads)
}

fn pool(proxy: &str, tls: ClientConfig) -> Pool {
    Pool::new(Policy::Open(Matcher::builder().all(proxy).build_lossy().into()), tls)
}

async fn post(pool: &Pool, url: &str) -> Result<(u16, Option<Outside>)> {
    let target = Target::new(url, false, &crate::Client::new())?;
    let outgoing = Outgoing { method: Method::Post, target, headers: HeaderMap::new(), body: None };
    let reply = pool.send(&outgoing).await?;
    Ok((reply.status().as_u16(), reply.extensions().get().copied()))
}

#[tokio::test]
async fn only_a_refused_stream_is_sent_again() {
    use h2::Reason;
    for (resets, succeeds, requests) in [
        (&[Reason::REFUSED_STREAM][..], true, 2),
        (&[Reason::REFUSED_STREAM; 9], false, 3),
        (&[Reason::INTERNAL_ERROR], false, 1),
    ] {
        let (address, tls, received) = service(resets).await;
        let outcome = post(&pool("", tls), &format!("https://localhost:{}", address.port())).await;
        assert_eq!((outcome.is_ok(), received.lock().unwrap().len()), (succeeds, requests), "{outcome:?}");
    }
}

#[tokio::test]
async fn a_certificate_must_be_trusted_and_name_the_host() {
    let (address, tls, received) = service(&[]).await;
    for (tls, host) in [(tls_config().unwrap(), "localhost"), (tls, "127.0.0.1")] {
        let error = post(&pool("", tls), &format!("https://{host}:{}", address.port())).await.unwrap_err();
        assert!(error.message().starts_with("can't connect") && error.message().contains("ertificate"), "{error}");
    }
    assert!(received.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_proxy_gets_its_password_and_the_origin_does_not() {
    let (address, tls, received) = service(&[]).await;
    let (proxy, heads) = proxy(address).await;
    let pool = pool(&format!("http://user:pass@{proxy}"), tls);
    for scheme in ["https", "http"] {
        assert_eq!(post(&pool, &format!("{scheme}://{ORIGIN}/a?b#c")).await.unwrap(), (200, Some(Outside::ByProxy)));
    }
    assert_eq!(post(&pool, &format!("https://localhost:{}", address.port())).await.unwrap(), (200, None));
    assert!(heads.lock().unwrap().iter().all(|head| head.contains("user-agent: matimo/")));
    let lines: Vec<_> = heads.lock().unwrap().iter().map(|head| head.lines().next().unwrap().to_owned()).collect();
    assert_eq!(lines, [format!("CONNECT {ORIGIN}:443 HTTP/1.1"), format!("POST http://{ORIGIN}/a?b HTTP/1.1")]);
    let passwords: Vec<_> = received.lock().unwrap().iter().map(|it| it.contains_key(PROXY_AUTHORIZATION)).collect();
    assert_eq!(passwords, [false, false]);
}

#[tokio::test]
async fn a_proxy_that_refuses_is_named_as_the_cause() {
    let (address, tls, _) = service(&[]).await;
    let pool = pool(&format!("http://user:wrong@{}", proxy(address).await.0), tls);
    let error = post(&pool, &format!("https://{ORIGIN}")).await.unwrap_err();
    assert!(error.message().contains("through the proxy") && error.message().contains("authorization"), "{error}");
    assert!(error.is_retryable());
}
