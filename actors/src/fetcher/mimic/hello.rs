//! What rustls lets us choose of a ClientHello.

use std::io::Read;

use rustls::CipherSuite::*;
use rustls::compress::{CertDecompressor, DecompressionFailed};
use rustls::crypto::CryptoProvider;
use rustls::{CertificateCompressionAlgorithm, CipherSuite, ClientConfig, NamedGroup, SignatureScheme};

/// Chrome's, in its order, but for the old ones that rustls lacks.
const SUITES: [CipherSuite; 9] = [
    TLS13_AES_128_GCM_SHA256,
    TLS13_AES_256_GCM_SHA384,
    TLS13_CHACHA20_POLY1305_SHA256,
    TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
    TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
    TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
    TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
    TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,
    TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
];

const GROUPS: [NamedGroup; 3] = [NamedGroup::X25519, NamedGroup::secp256r1, NamedGroup::secp384r1];

pub const SIGNATURE_SCHEMES: [SignatureScheme; 8] = [
    SignatureScheme::ECDSA_NISTP256_SHA256,
    SignatureScheme::RSA_PSS_SHA256,
    SignatureScheme::RSA_PKCS1_SHA256,
    SignatureScheme::ECDSA_NISTP384_SHA384,
    SignatureScheme::RSA_PSS_SHA384,
    SignatureScheme::RSA_PKCS1_SHA384,
    SignatureScheme::RSA_PSS_SHA512,
    SignatureScheme::RSA_PKCS1_SHA512,
];

pub fn put_in_order(provider: &mut CryptoProvider) {
    provider.cipher_suites.sort_by_key(|own| SUITES.iter().position(|suite| *suite == own.suite()));
    provider.kx_groups.sort_by_key(|own| GROUPS.iter().position(|group| *group == own.name()));
}

pub fn adjust(config: &mut ClientConfig) {
    config.cert_decompressors = vec![&Brotli];
}

/// rustls's own would bring Brotli's compressor into the binary too.
#[derive(Debug)]
struct Brotli;

impl CertDecompressor for Brotli {
    fn decompress(&self, input: &[u8], output: &mut [u8]) -> Result<(), DecompressionFailed> {
        let mut reader = brotli_decompressor::Decompressor::new(input, 4096);
        let is_whole = reader.read_exact(output).is_ok() && matches!(reader.read(&mut [0]), Ok(0));
        if is_whole { Ok(()) } else { Err(DecompressionFailed) }
    }

    fn algorithm(&self) -> CertificateCompressionAlgorithm {
        CertificateCompressionAlgorithm::Brotli
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_certificate_must_have_the_length_that_was_declared() {
        let hello = b"\x0b\x02\x80hello\x03";
        let mut output = [0; 5];
        assert!(Brotli.decompress(hello, &mut output).is_ok() && output == *b"hello");
        assert!(Brotli.decompress(hello, &mut [0; 4]).is_err() && Brotli.decompress(hello, &mut [0; 6]).is_err());
    }
}
