//! Which certificates are trusted.

use std::path::Path;
use std::sync::{Arc, Once, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::crypto::{CryptoProvider, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::Verifier;

use super::mimic;
use crate::Error;

/// The system's roots and those of `--ca-file`. Loading the system's takes longer than a whole read, so it waits for
/// the first HTTPS request.
#[derive(Debug)]
pub struct Trust {
    provider: Arc<CryptoProvider>,
    mimics_chrome: bool,
    extra_roots: Vec<CertificateDer<'static>>,
    loading: Once,
    verifier: OnceLock<Result<Verifier, rustls::Error>>,
}

impl Trust {
    pub fn new(ca_file: Option<&Path>) -> Result<Arc<Trust>, Error> {
        Trust::with_manner(ca_file, false)
    }

    pub(super) fn with_manner(ca_file: Option<&Path>, mimics_chrome: bool) -> Result<Arc<Trust>, Error> {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc is many times its size")]
        let mut provider = ring::default_provider();
        if mimics_chrome {
            mimic::put_in_order(&mut provider);
        }
        Ok(Arc::new(Trust {
            provider: Arc::new(provider),
            mimics_chrome,
            extra_roots: ca_file.map(read_roots).transpose()?.unwrap_or_default(),
            loading: Once::new(),
            verifier: OnceLock::new(),
        }))
    }

    pub fn client_config(self: &Arc<Trust>) -> Result<ClientConfig, Error> {
        let mut config = ClientConfig::builder_with_provider(self.provider.clone())
            .with_safe_default_protocol_versions()
            .map_err(|error| Error::internal(format!("TLS could not be set up ({error})")))?
            .dangerous()
            .with_custom_certificate_verifier(self.clone())
            .with_no_client_auth();
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        if self.mimics_chrome {
            mimic::adjust(&mut config);
        }
        Ok(config)
    }

    /// Starts to load the roots on another thread, while the first connection is being made.
    pub fn prepare(self: &Arc<Trust>) {
        self.loading.call_once(|| {
            let trust = self.clone();
            tokio::task::spawn_blocking(move || _ = trust.verifier());
        });
    }

    fn verifier(&self) -> Result<&Verifier, rustls::Error> {
        let load = || {
            tracing::debug!("loading the system's root certificates");
            Verifier::new_with_extra_roots(self.extra_roots.clone(), self.provider.clone())
        };
        self.verifier.get_or_init(load).as_ref().map_err(Clone::clone)
    }
}

fn read_roots(path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let unusable = |why: &dyn std::fmt::Display| {
        Error::bad_input(
            format!("--ca-file {} cannot be used ({why})", path.display()),
            "give a file of PEM certificates",
        )
    };
    let roots = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let roots = roots.map_err(|error| unusable(&error))?;
    let mut store = RootCertStore::empty();
    roots.iter().try_for_each(|root| store.add(root.clone())).map_err(|error| unusable(&error))?;
    if roots.is_empty() { Err(unusable(&"it holds no certificate")) } else { Ok(roots) }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.verifier()?.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // `openssl req -x509` marks a self-signed certificate as an authority, which webpki refuses in a server
            // once it has checked the dates. The operator who lists that very certificate means to trust it.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(reason)))
                if reason.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) =>
            {
                if !self.extra_roots.contains(certificate) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        match self.mimics_chrome {
            true => mimic::SIGNATURE_SCHEMES.to_vec(),
            false => self.provider.signature_verification_algorithms.supported_schemes(),
        }
    }
}
