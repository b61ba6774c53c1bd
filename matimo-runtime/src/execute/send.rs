//! Handing one request to reqwest, and saying what its errors mean.

use std::cell::Cell;
use std::error::Error as StdError;
use std::io::{self, ErrorKind};
use std::pin::pin;
use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::address::Route;
use super::cause::root_cause;
use super::connect::{SENDING, Sending};
use super::pool::{Pools, Purpose};
use super::public_address::NotPublic;
use crate::error::{Effect, Error, ErrorCode, Repeat, Result, causes};

/// How long before the attempt's deadline a connect gives up.
const CONNECT_MARGIN: Duration = Duration::from_millis(10);

/// Why a request got no reply.
pub(super) struct Unanswered {
    pub error: Error,
    /// It went out on a pooled connection that the server had closed, or was just closing.
    pub on_stale_connection: bool,
}

pub(super) async fn send(
    pools: &Pools,
    request: reqwest::Request,
    route: Route,
    reuses_connections: bool,
    deadline: Instant,
) -> Result<reqwest::Response, Unanswered> {
    let purpose = Purpose { route, uses_tls: request.url().scheme() == "https", reuses_connections };
    let client = pools.client(purpose).map_err(|error| Unanswered { error, on_stale_connection: false })?;
    let sending = Sending { connect_deadline: deadline - CONNECT_MARGIN, connected: Cell::new(false) };
    let mut reply = pin!(SENDING.scope(sending, client.execute(request)));
    reply.as_mut().await.map_err(|error| {
        let was_reused = reply.take_value().is_some_and(|sending| !sending.connected.get());
        let on_stale_connection = was_reused && !error.is_connect() && was_closed(&error);
        let url = error.url().cloned();
        Unanswered { error: network_error(error, url.as_ref()), on_stale_connection }
    })
}

fn was_closed(error: &reqwest::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    find::<hyper::Error>(error)
        .is_some_and(|error| error.is_incomplete_message() || error.is_canceled() || error.is_closed())
        || find::<io::Error>(error).is_some_and(|error| {
            matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        })
}

/// The first cause of this type. An I/O error hides what it wraps from `source`.
fn find<'a, T: StdError + 'static>(error: &'a (dyn StdError + 'static)) -> Option<&'a T> {
    causes(error).find_map(|cause| cause.downcast_ref().or_else(|| find(cause.downcast_ref::<io::Error>()?.get_ref()?)))
}

/// Only the host is named, since the rest of the URL may hold a key.
pub(super) fn network_error(error: reqwest::Error, url: Option<&Url>) -> Error {
    if let Some(refusal) = find::<NotPublic>(&error) {
        return refusal.into();
    }
    let host = url.and_then(Url::host_str).unwrap_or("the service");
    let cause = root_cause(&error);
    let code = if error.is_timeout() { ErrorCode::Timeout } else { ErrorCode::NetworkError };
    let is_refused_by_tls =
        refuses_our_certificate(&cause) || (error.is_connect() && find::<rustls::Error>(&error).is_some());
    let failure = if error.is_builder() {
        Error::new(ErrorCode::InvalidParameter, format!("the request to {host} can't be sent: {cause}"))
    } else if is_refused_by_tls {
        Error::new(code, format!("can't connect to {host}: {cause}"))
            .with_repeat(Repeat::Never)
            .with_effect(Effect::None)
    } else if error.is_connect() {
        let way = if error.proxy_url().is_some() { " through the proxy" } else { "" };
        let cause = if error.is_timeout() { "it timed out, and nothing was sent" } else { &cause };
        Error::new(code, format!("can't connect to {host}{way}: {cause}")).with_repeat(Repeat::Safely)
    } else {
        Error::new(code, format!("the exchange with {host} broke off: {cause}"))
    };
    failure.with_source(error.without_url())
}

/// In TLS 1.3 a server says so only after the connect has succeeded, and HTTP/2 keeps only the text.
fn refuses_our_certificate(cause: &str) -> bool {
    use rustls::AlertDescription as Alert;
    let alerts = [
        Alert::BadCertificate,
        Alert::CertificateExpired,
        Alert::CertificateRequired,
        Alert::CertificateRevoked,
        Alert::CertificateUnknown,
        Alert::UnknownCA,
        Alert::UnsupportedCertificate,
    ];
    alerts.into_iter().any(|alert| cause == rustls::Error::AlertReceived(alert).to_string())
}
