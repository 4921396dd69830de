//! Ed25519 keys. What they sign is always a digest.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey, KeypairBytes};
use ed25519_dalek::{Signer, VerifyingKey};
use interlock_core::Digest;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, thiserror::Error)]
pub enum BadKey {
    #[error(
        "a public key is 64 hexadecimal digits, as `interlock audit key` prints it; for one in a file, write \"$(cat FILE)\""
    )]
    Public,
    #[error(
        "it is not an Ed25519 private key in PKCS#8 PEM with no passphrase, as `openssl genpkey -algorithm ed25519` writes one"
    )]
    Private,
}

pub struct SigningKey(ed25519_dalek::SigningKey);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String, pattern = "^[0-9a-f]{64}$")]
pub struct PublicKey(#[serde(with = "hex")] [u8; 32]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String, pattern = "^[0-9a-f]{128}$")]
pub struct Signature(#[serde(with = "hex")] [u8; 64]);

impl SigningKey {
    pub fn from_seed(random: &[u8; 32]) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(random))
    }

    pub fn from_pem(text: &str) -> Result<Self, BadKey> {
        let lines = Vec::from_iter(without_padding(text).lines().map(str::trim));
        let key = ed25519_dalek::SigningKey::from_pkcs8_pem(&lines.join("\n"));
        key.map(Self).map_err(|_| BadKey::Private)
    }

    /// Without the public half, since OpenSSL 3 reads no file that has it.
    pub fn to_pem(&self) -> Result<String, BadKey> {
        let bytes = KeypairBytes {
            secret_key: self.0.to_bytes(),
            public_key: None,
        };
        let text = bytes.to_pkcs8_pem(LineEnding::LF);
        Ok(text.map_err(|_| BadKey::Private)?.to_string())
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub(crate) fn sign(&self, digest: Digest) -> Signature {
        Signature(self.0.sign(digest.as_bytes()).to_bytes())
    }
}

impl Signature {
    pub(super) const BLANK: Self = Self([0; 64]);
}

impl PublicKey {
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn signed(&self, digest: Digest, signature: &Signature) -> bool {
        let signature = ed25519_dalek::Signature::from_bytes(&signature.0);
        VerifyingKey::from_bytes(&self.0)
            .is_ok_and(|key| key.verify_strict(digest.as_bytes(), &signature).is_ok())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for PublicKey {
    type Err = BadKey;

    fn from_str(text: &str) -> Result<Self, BadKey> {
        let bytes = hex::FromHex::from_hex(without_padding(text));
        bytes.map(Self).map_err(|_| BadKey::Public)
    }
}

fn without_padding(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}
