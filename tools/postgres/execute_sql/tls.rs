//! libpq's `sslmode` and certificate options, on rustls.

use std::str::FromStr;
use std::sync::Arc;

use matimo::{Error, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::settings::unusable;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    #[default]
    VerifyFull,
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "disable" => Self::Disable,
            "allow" => Self::Allow,
            "prefer" => Self::Prefer,
            "require" => Self::Require,
            "verify-ca" => Self::VerifyCa,
            "verify-full" => Self::VerifyFull,
            _ => return Err(unusable("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")),
        })
    }
}

impl Mode {
    /// How to connect, and how to try again if that fails.
    pub fn attempts(self) -> (SslMode, Option<SslMode>) {
        match self {
            Self::Disable => (SslMode::Disable, None),
            Self::Allow => (SslMode::Disable, Some(SslMode::Require)),
            Self::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            Self::Require | Self::VerifyCa | Self::VerifyFull => (SslMode::Require, None),
        }
    }
}

/// The mode, and the paths of PEM files.
#[derive(Clone, Default, PartialEq)]
pub struct Tls {
    pub mode: Mode,
    pub root_certificate: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<String>,
}

impl Tls {
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        let provider = crypto_provider();
        let (algorithms, checks_name) = (provider.signature_verification_algorithms, self.mode == Mode::VerifyFull);
        let verifier: Arc<dyn ServerCertVerifier> = match (self.mode, self.root_certificate.as_deref()) {
            (Mode::Disable, _) => Arc::new(Verifier { roots: Some(RootCertStore::empty()), checks_name, algorithms }),
            (Mode::VerifyFull, None | Some("system")) => {
                Arc::new(rustls_platform_verifier::Verifier::new(provider.clone()).map_err(Error::failed)?)
            }
            // Anyone can get a certificate from a public authority, so only its name proves anything.
            (_, Some("system")) | (Mode::VerifyCa, None) => {
                return Err(unusable("use sslmode=verify-full, or name your own authority's file in sslrootcert"));
            }
            (_, file) => Arc::new(Verifier { roots: file.map(authorities).transpose()?, checks_name, algorithms }),
        };
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
        let builder = builder.map_err(Error::failed)?.dangerous().with_custom_certificate_verifier(verifier);
        let mut config = builder.with_no_client_auth();
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        match (&self.certificate, &self.key) {
            (Some(certificate), Some(file)) => {
                let key = PrivateKeyDer::from_pem_file(file).map_err(|error| unreadable(file, error))?;
                let identity = CertifiedKey::from_der(certificates(certificate)?, key, &provider);
                let identity = identity.map_err(|error| unreadable(file, error))?;
                config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
            }
            (None, None) => {}
            _ => return Err(unusable("sslcert and sslkey must be given together")),
        }
        Ok(MakeRustlsConnect::new(config))
    }
}

/// The application's provider if it has installed one, and else ring.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange; a program that wants it installs aws-lc")]
fn crypto_provider() -> Arc<CryptoProvider> {
    CryptoProvider::get_default().cloned().unwrap_or_else(|| crypto::ring::default_provider().into())
}

fn unreadable(file: &str, error: impl std::fmt::Display) -> Error {
    unusable(format!("can't use `{file}` for TLS: {error}"))
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| unreadable(file, error))
}

fn authorities(file: &str) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates(file)?);
    if roots.is_empty() { Err(unreadable(file, "it holds no certificate")) } else { Ok(roots) }
}

/// Checks as much as the operator asked for, which without `roots` is only the handshake itself.
#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type Signed = Result<HandshakeSignatureValid, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(own)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, self.algorithms.all)?;
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, message: &[u8], own: &CertificateDer<'_>, by: &DigitallySignedStruct) -> Signed {
        crypto::verify_tls12_signature(message, own, by, &self.algorithms)
    }

    fn verify_tls13_signature(&self, message: &[u8], own: &CertificateDer<'_>, by: &DigitallySignedStruct) -> Signed {
        crypto::verify_tls13_signature(message, own, by, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
