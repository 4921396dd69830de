//! A rotated refresh token in a shared store. It is encrypted under the token that the settings
//! give, which the store never sees, so neither the database nor its backups hold a usable secret.

use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use interlock_core::{Digest, Secret};
use serde::{Deserialize, Serialize};

use crate::cluster::{Node, Turn};
use crate::{Error, keys};

pub(crate) struct Vault {
    key: String,
    secret: Digest,
    opened: Option<Encrypted>,
}

/// This is a stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Encrypted {
    #[serde(with = "hex")]
    nonce: [u8; NONCE_LEN],
    #[serde(with = "hex")]
    token: Vec<u8>,
}

impl Encrypted {
    fn of(secret: &Digest, token: &str) -> Option<Self> {
        let mut token = token.as_bytes().to_vec();
        let nonce = cipher(secret)?.seal_in_place_append_tag(Aad::empty(), &mut token);
        let nonce = *nonce.ok()?.as_ref();
        Some(Self { nonce, token })
    }
}

fn secret_of(configured: &str) -> Digest {
    Digest::of(["refresh token's key", configured])
}

fn cipher(secret: &Digest) -> Option<RandomizedNonceKey> {
    RandomizedNonceKey::new(&AES_256_GCM, secret.as_bytes()).ok()
}

impl Vault {
    pub fn new(name: Digest, configured: &str) -> Self {
        Self {
            key: keys::refresh_token(name),
            secret: secret_of(configured),
            opened: None,
        }
    }

    /// Of a token's key here, and of its file beside an embedded store.
    pub fn name(store: &Secret, configured: &str) -> Digest {
        store.digest(["refresh token", configured])
    }

    /// What its key holds, for a store that is being filled by a copy.
    pub fn value_of(configured: &str, token: &str) -> Result<Vec<u8>, Error> {
        let encrypted = Encrypted::of(&secret_of(configured), token);
        let encrypted = encrypted.ok_or_else(|| Error::Unreadable("a refresh token".to_owned()))?;
        Ok(serde_json::to_vec(&encrypted)?)
    }

    /// With the token, if one was put there.
    pub(super) async fn open(&mut self, node: &Arc<Node>) -> Result<(Turn, Option<String>), Error> {
        let turn = node.turn(&keys::turn(&self.key)).await?;
        self.opened = node.transaction().get(&self.key).await?;
        let Some(Encrypted { nonce, mut token }) = self.opened.clone() else {
            return Ok((turn, None));
        };
        let nonce = Nonce::assume_unique_for_key(nonce);
        let plain = cipher(&self.secret)
            .ok_or_else(|| self.damaged())?
            .open_in_place(nonce, Aad::empty(), &mut token);
        let plain = str::from_utf8(plain.map_err(|_| self.damaged())?);
        Ok((turn, Some(plain.map_err(|_| self.damaged())?.to_owned())))
    }

    /// If this node has stalled since it opened the vault, another's later token stays.
    pub(super) async fn put(&self, node: &Node, token: &str) -> Result<(), Error> {
        let encrypted = Encrypted::of(&self.secret, token).ok_or_else(|| self.damaged())?;
        let mut keys = node.transaction();
        if keys.get(&self.key).await? == self.opened {
            keys.set(&self.key, &encrypted)?;
            keys.try_commit().await?;
        }
        Ok(())
    }

    fn damaged(&self) -> Error {
        Error::Unreadable(format!(
            "the key {}; give the backend a new refresh token",
            self.key
        ))
    }
}
