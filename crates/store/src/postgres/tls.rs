//! libpq's `sslmode` and `sslrootcert`, over rustls.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

const MAX_ROOTS_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone)]
enum Roots {
    System,
    File(PathBuf),
}

#[derive(Clone, Default)]
pub(super) struct Tls {
    pub mode: Option<Mode>,
    roots: Option<Roots>,
}

impl Tls {
    pub fn set_mode(&mut self, word: &str) -> Result<(), &'static str> {
        self.mode = Some(match word {
            "disable" => Mode::Disable,
            "prefer" => Mode::Prefer,
            "require" => Mode::Require,
            "verify-ca" => Mode::VerifyCa,
            "verify-full" => Mode::VerifyFull,
            _ => return Err("sslmode is disable, prefer, require, verify-ca or verify-full"),
        });
        Ok(())
    }

    pub fn set_roots(&mut self, word: &str) {
        self.roots = Some(match word {
            "system" => Roots::System,
            path => Roots::File(path.into()),
        });
    }

    /// Chooses the mode if none was given, and says whether the client must insist on TLS.
    pub fn settle(&mut self, is_local: bool, is_socket: bool) -> Result<SslMode, &'static str> {
        let mode = match self.mode {
            // PostgreSQL offers no TLS on a socket.
            _ if is_socket => Mode::Disable,
            Some(mode) => mode,
            None if is_local && self.roots.is_none() => Mode::Prefer,
            None => Mode::VerifyFull,
        };
        self.mode = Some(mode);
        match (mode, &self.roots) {
            (Mode::Disable, _) => Ok(SslMode::Disable),
            (Mode::VerifyFull, _) => Ok(SslMode::Require),
            // Anyone can get a certificate from a public authority, for a name of their own.
            (_, Some(Roots::System)) => Err("sslrootcert=system needs sslmode=verify-full"),
            (Mode::VerifyCa, None) => Err("sslmode=verify-ca needs sslrootcert=FILE"),
            (Mode::Prefer, _) => Ok(SslMode::Prefer),
            (Mode::Require | Mode::VerifyCa, _) => Ok(SslMode::Require),
        }
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, String> {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|cause| cause.to_string())?;
        let builder = match self.mode {
            Some(Mode::VerifyFull) | None => {
                let roots = self.roots.as_ref().unwrap_or(&Roots::System);
                builder.with_root_certificates(roots.load()?)
            }
            Some(mode) => {
                let roots = self.roots.as_ref().filter(|_| mode != Mode::Disable);
                let roots = roots.map(Roots::load).transpose()?;
                let verifier = Arc::new(AnyName { roots, algorithms });
                builder
                    .dangerous()
                    .with_custom_certificate_verifier(verifier)
            }
        };
        Ok(MakeRustlsConnect::new(builder.with_no_client_auth()))
    }
}

impl Roots {
    fn load(&self) -> Result<RootCertStore, String> {
        let mut roots = RootCertStore::empty();
        let Self::File(path) = self else {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            return Ok(roots);
        };
        let is_fit = |file: std::fs::Metadata| file.is_file() && file.len() <= MAX_ROOTS_BYTES;
        if path.metadata().is_ok_and(is_fit)
            && let Ok(certificates) = CertificateDer::pem_file_iter(path)
        {
            roots.add_parsable_certificates(certificates.flatten());
        }
        match roots.is_empty() {
            true => Err(format!(
                "{} is not a readable file of PEM certificates, of up to 4 MiB",
                path.display()
            )),
            false => Ok(roots),
        }
    }
}

/// For the modes below `verify-full`. As in libpq, they check the authority if one is named.
#[derive(Debug)]
struct AnyName {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let own = ParsedCertificate::try_from(own)?;
            verify_server_cert_signed_by_trust_anchor(
                &own,
                roots,
                chain,
                now,
                self.algorithms.all,
            )?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
