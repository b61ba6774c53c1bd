use std::error::Error as _;
use std::net::SocketAddr;
use std::sync::Arc;

use matimo::{Client, Effect, ErrorCode};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use reqwest::header::HeaderMap;
use reqwest::{Certificate, Identity};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use super::{Log, call, configured, listen};
use crate::support::{crypto_provider, failure};

/// A name that resolves only at a test's proxy.
pub const PROXIED_HOST: &str = "service.invalid";

/// An HTTP/2 server whose certificate comes from a private CA.
pub struct Service {
    pub address: SocketAddr,
    pub ca: Certificate,
    pub received: Log<HeaderMap>,
    identity: Identity,
}

impl Service {
    /// It resets its first streams for these reasons.
    pub async fn start(requires_certificate: bool, resets: &'static [h2::Reason]) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, "Test CA");
        let ca = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let (key, names) = (KeyPair::generate().unwrap(), [PROXIED_HOST.to_owned(), "localhost".to_owned()]);
        let certificate = CertificateParams::new(names).unwrap().signed_by(&key, &ca).unwrap();
        let identity = Identity::from_pem((certificate.pem() + &key.serialize_pem()).as_bytes()).unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(ca.der().clone()).unwrap();
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), crypto_provider());
        let verifier = if requires_certificate { verifier } else { verifier.allow_unauthenticated() };
        let tls = ServerConfig::builder_with_provider(crypto_provider()).with_safe_default_protocol_versions().unwrap();
        let tls = tls.with_client_cert_verifier(verifier.build().unwrap());
        let mut tls = tls
            .with_single_cert(vec![certificate.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))
            .unwrap();
        tls.alpn_protocols = vec![b"h2".to_vec()];
        let (acceptor, received) = (tokio_rustls::TlsAcceptor::from(Arc::new(tls)), Log::default());
        let log = received.clone();
        let address = listen(move |stream| {
            let (acceptor, log) = (acceptor.clone(), log.clone());
            async move {
                let stream = match acceptor.accept(stream).into_fallible().await {
                    Ok(stream) => stream,
                    // Closing with unread data would reset the connection before the client has read the alert.
                    Err((_, mut stream)) => {
                        return tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.ok().map(drop);
                    }
                };
                let mut connection = h2::server::handshake(stream).await.ok()?;
                loop {
                    let (request, mut reply) = connection.accept().await?.ok()?;
                    let mut log = log.lock().unwrap();
                    match resets.get(log.len()) {
                        Some(reason) => reply.send_reset(*reason),
                        None => drop(reply.send_response(Default::default(), true)),
                    }
                    log.push(request.headers().clone());
                }
            }
        });
        Self { address: address.await, ca: Certificate::from_der(ca.der()).unwrap(), received, identity }
    }

    fn url(&self, host: &str) -> String {
        format!("https://{host}:{}/", self.address.port())
    }

    fn trusting_client(&self) -> Client {
        let ca = self.ca.clone();
        configured(move |builder| builder.tls_certs_merge([ca.clone()]))
    }
}

#[tokio::test]
async fn a_certificate_must_be_trusted_and_name_the_host_and_a_bad_one_is_not_retried() {
    let service = Service::start(false, &[]).await;
    for (client, host) in [(Client::new(), "localhost"), (service.trusting_client(), "127.0.0.1")] {
        let error = failure(call(&client, "GET", &service.url(host)).await, ErrorCode::NetworkError);
        assert!(error.message().starts_with("can't connect") && error.message().contains("ertificate"), "{error}");
        assert!(!error.is_retryable() && error.source().unwrap().is::<reqwest::Error>());
    }
    assert!(service.received.lock().unwrap().is_empty());
    call(&service.trusting_client(), "GET", &service.url("localhost")).await.unwrap();
}

#[tokio::test]
async fn a_client_certificate_is_presented_and_its_lack_is_named() {
    let service = Service::start(true, &[]).await;
    let error =
        failure(call(&service.trusting_client(), "POST", &service.url("localhost")).await, ErrorCode::NetworkError);
    assert!(error.message().contains("CertificateRequired"), "{error}");
    assert_eq!((error.is_retryable(), error.effect()), (false, Effect::None));
    let (ca, identity) = (service.ca.clone(), service.identity.clone());
    let client = configured(move |builder| builder.tls_certs_merge([ca.clone()]).identity(identity.clone()));
    call(&client, "POST", &service.url("localhost")).await.unwrap();
}

#[tokio::test]
async fn only_a_refused_stream_is_sent_again() {
    use h2::Reason;
    for (resets, succeeds, requests) in [
        (&[Reason::REFUSED_STREAM][..], true, 2),
        (&[Reason::REFUSED_STREAM; 9], false, 3),
        (&[Reason::INTERNAL_ERROR], false, 1),
    ] {
        let service = Service::start(false, resets).await;
        let outcome = call(&service.trusting_client(), "POST", &service.url("localhost")).await;
        assert_eq!((outcome.is_ok(), service.received.lock().unwrap().len()), (succeeds, requests), "{outcome:?}");
    }
}

#[test]
fn bad_settings_fail_the_clients_build() {
    let built = Client::builder().http(|builder| builder.user_agent("two\nlines")).build();
    assert!(failure(built, ErrorCode::InvalidParameter).message().starts_with("can't set up HTTP"));
}
