//! TLS for every connection that a tool makes.

use std::sync::{Arc, LazyLock, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};

/// TLS that trusts the platform's certificates, on the application's crypto provider if it has
/// installed one, and else on ring. Nothing process-wide is changed.
pub fn tls_config() -> Result<ClientConfig, rustls::Error> {
    static VERIFIER: LazyLock<Arc<LazyVerifier>> = LazyLock::new(|| {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange; a program that wants it installs aws-lc")]
        let provider =
            CryptoProvider::get_default().cloned().unwrap_or_else(|| crypto::ring::default_provider().into());
        Arc::new(LazyVerifier { provider, platform: OnceLock::new() })
    });
    let builder =
        ClientConfig::builder_with_provider(VERIFIER.provider.clone()).with_safe_default_protocol_versions()?;
    Ok(builder.dangerous().with_custom_certificate_verifier(VERIFIER.clone()).with_no_client_auth())
}

/// The platform's verifier, made at the first handshake: reading the system's certificates takes
/// milliseconds and fails where there are none, and plain HTTP needs neither.
#[derive(Debug)]
struct LazyVerifier {
    provider: Arc<CryptoProvider>,
    platform: OnceLock<Result<rustls_platform_verifier::Verifier, rustls::Error>>,
}

impl ServerCertVerifier for LazyVerifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let platform = self.platform.get_or_init(|| rustls_platform_verifier::Verifier::new(self.provider.clone()));
        platform.as_ref().map_err(Clone::clone)?.verify_server_cert(
            end_entity,
            intermediates,
            server_name,
            ocsp_response,
            now,
        )
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
