//! reqwest clients, which hold the connections.

use std::sync::{Arc, LazyLock, OnceLock, RwLock, Weak};
use std::time::Duration;

use reqwest::redirect::Policy;
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::runtime::{self, Handle};

use super::address::Route;
use super::capacity::DESCRIPTORS;
use super::cause::root_cause;
use super::connect::{PublicResolver, WatchConnects};
use crate::error::{Error, ErrorCode, Result};
use crate::util::unpoisoned;

const USER_AGENT: &str = concat!("matimo/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

type Configure = Box<dyn Fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder + Send + Sync>;

/// One reqwest client for each [`Purpose`] and tokio runtime, since a connection works only while
/// the runtime that opened it runs.
#[derive(Clone)]
pub(crate) struct Pools(Arc<Inner>);

#[derive(Default)]
struct Inner {
    configure: Option<Configure>,
    clients: RwLock<Vec<Pool>>,
}

struct Pool {
    runtime: runtime::Id,
    purpose: Purpose,
    client: reqwest::Client,
    /// Dropping it ends the task that waits for the runtime's end.
    _alive: tokio::sync::oneshot::Sender<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Purpose {
    pub route: Route,
    /// Reading the system's certificates takes milliseconds, and fails where there are none.
    pub uses_tls: bool,
    /// If not, each request opens a connection of its own.
    pub reuses_connections: bool,
}

/// Lives in a task that waits, so it is dropped when its runtime is.
struct RemoveWithRuntime(Weak<Inner>, runtime::Id);

impl Drop for RemoveWithRuntime {
    fn drop(&mut self) {
        if let Some(pools) = self.0.upgrade() {
            unpoisoned(pools.clients.write()).retain(|pool| pool.runtime != self.1);
        }
    }
}

impl Pools {
    /// The process's own, for all clients that configure none.
    pub fn shared() -> Self {
        static SHARED: LazyLock<Pools> = LazyLock::new(|| Pools(Arc::default()));
        SHARED.clone()
    }

    /// These, with `configure` applied after whatever configured them.
    pub fn configured(
        self,
        configure: impl Fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder + Send + Sync + 'static,
    ) -> Self {
        let both = move |builder| configure(self.configure(builder));
        Self(Arc::new(Inner { configure: Some(Box::new(both)), clients: RwLock::default() }))
    }

    #[cfg(feature = "mcp-client")]
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn configure(&self, builder: reqwest::ClientBuilder) -> reqwest::ClientBuilder {
        self.0.configure.iter().fold(builder, |builder, configure| configure(builder))
    }

    /// Reports a bad certificate, key or proxy when the client is built, and not at its first call.
    pub fn check(&self) -> Result<()> {
        let purpose = Purpose { route: Route::Loopback, uses_tls: false, reuses_connections: false };
        self.0.configure.as_ref().map_or(Ok(()), |_| self.build(purpose).map(drop))
    }

    pub(super) fn client(&self, purpose: Purpose) -> Result<reqwest::Client> {
        let runtime = Handle::current();
        let find = |pools: &[Pool]| {
            let pool = pools.iter().find(|pool| pool.runtime == runtime.id() && pool.purpose == purpose);
            pool.map(|pool| pool.client.clone())
        };
        if let Some(client) = find(&unpoisoned(self.0.clients.read())) {
            return Ok(client);
        }
        let (client, (alive, dropped)) = (self.build(purpose)?, tokio::sync::oneshot::channel());
        let mut pools = unpoisoned(self.0.clients.write());
        if let Some(raced) = find(&pools) {
            return Ok(raced);
        }
        pools.push(Pool { runtime: runtime.id(), purpose, client: client.clone(), _alive: alive });
        drop(pools);
        let removal = RemoveWithRuntime(Arc::downgrade(&self.0), runtime.id());
        runtime.spawn(async move { (dropped.await, removal).0 });
        Ok(client)
    }

    fn build(&self, Purpose { route, uses_tls, reuses_connections }: Purpose) -> Result<reqwest::Client> {
        let mut builder = reqwest::Client::builder().user_agent(USER_AGENT).connect_timeout(CONNECT_TIMEOUT);
        builder = builder.pool_max_idle_per_host(*DESCRIPTORS);
        if route == Route::Loopback {
            builder = builder.no_proxy();
        }
        // A proxy may speak TLS although the service does not.
        let verifies = uses_tls || (route == Route::Open && platform_tls().is_ok());
        if self.0.configure.is_some() {
            // reqwest takes its provider from the process, and only then does it obey the TLS options.
            let _already_installed = Arc::unwrap_or_clone(crypto_provider()).install_default();
            builder = self.configure(builder);
            builder = if verifies { builder } else { builder.tls_certs_only([]) };
        } else {
            let tls = if verifies { platform_tls() } else { tls_without_roots() };
            builder = builder.tls_backend_preconfigured(tls.map_err(setup_failed)?);
        }
        // These come after the user's settings, which therefore can't undo them.
        builder = builder
            .no_decompression()
            .redirect(Policy::none())
            .connector_layer(WatchConnects { public_only: route == Route::Guarded });
        if route == Route::Guarded {
            builder = builder.no_proxy().dns_resolver(PublicResolver);
        }
        if !reuses_connections {
            builder = builder.pool_max_idle_per_host(0);
        }
        builder.build().map_err(setup_failed)
    }
}

fn setup_failed(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    let cause = root_cause(&error);
    Error::new(ErrorCode::InvalidParameter, format!("can't set up HTTP: {cause}")).with_source(error)
}

/// The application's provider if it has installed one, and else ring.
fn crypto_provider() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange; a program that wants it installs aws-lc")]
    CryptoProvider::get_default().cloned().unwrap_or_else(|| rustls::crypto::ring::default_provider().into())
}

fn tls_builder() -> Result<rustls::ConfigBuilder<ClientConfig, rustls::WantsVerifier>, rustls::Error> {
    ClientConfig::builder_with_provider(crypto_provider()).with_safe_default_protocol_versions()
}

fn platform_tls() -> Result<ClientConfig, rustls::Error> {
    static TLS: OnceLock<Result<ClientConfig, rustls::Error>> = OnceLock::new();
    let make = || {
        let mut tls = tls_builder()?.with_platform_verifier()?.with_no_client_auth();
        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(tls)
    };
    TLS.get_or_init(make).clone()
}

fn tls_without_roots() -> Result<ClientConfig, rustls::Error> {
    Ok(tls_builder()?.with_root_certificates(RootCertStore::empty()).with_no_client_auth())
}
