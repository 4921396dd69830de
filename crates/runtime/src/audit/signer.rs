//! Where the signing key is.

use std::io::Read;
use std::path::{Path, PathBuf};

use interlock_audit::SigningKey;
use interlock_store::{Commit, Store};
use serde::{Deserialize, Serialize};

use crate::{Error, keys};

const MAX_KEY_FILE_BYTES: u64 = 4 << 10;
pub(super) const IF_LOST: &str =
    "If the key is lost, replace it with `interlock audit rotate --without-handover`";

/// This is a stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Signer {
    /// The last record of the stream `signer`. Unlike a key's value, a record can be wiped.
    Kept,
    File(PathBuf),
}

/// A key that is to sign from now on.
pub(super) struct NewKey {
    pub signer: Signer,
    pub key: SigningKey,
}

impl NewKey {
    pub fn in_store() -> Self {
        Self {
            signer: Signer::Kept,
            key: SigningKey::from_seed(&rand::random()),
        }
    }

    /// Has it stored by the same commit as its first seal.
    pub async fn keep(&self, store: &dyn Store, commit: &mut Commit) -> Result<(), Error> {
        if self.signer == Signer::Kept {
            commit.stream = keys::SIGNER.to_owned();
            commit.stream_length = store.read(keys::SIGNER).await?.len() as u64;
            let text = self.key.to_pem();
            let text = text.map_err(|cause| Error::CannotSign(cause.to_string()))?;
            commit.records.push(text.into());
        }
        Ok(())
    }
}

impl Signer {
    /// A file is read each time, so it need only be there while something is signed.
    pub async fn key(&self, store: &dyn Store) -> Result<SigningKey, Error> {
        match self {
            Self::Kept => {
                let text = store.read(keys::SIGNER).await?.pop().unwrap_or_default();
                SigningKey::from_pem(&String::from_utf8_lossy(&text))
                    .map_err(|_| Error::CannotSign(format!("it has lost its key. {IF_LOST}")))
            }
            Self::File(path) => read_key(path).map_err(|problem| {
                Error::CannotSign(format!(
                    "its key file {} cannot be used: {problem}. Put it back; or if it has moved, name that same file with `interlock audit rotate --to`. {IF_LOST}",
                    path.display()
                ))
            }),
        }
    }
}

pub(super) fn read_key(path: &Path) -> Result<SigningKey, String> {
    // Opening a pipe would wait for ever.
    if !path.is_file() {
        return Err("there is no such file".to_owned());
    }
    let mut text = String::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_KEY_FILE_BYTES).read_to_string(&mut text))
        .map_err(|cause| cause.to_string())?;
    SigningKey::from_pem(&text).map_err(|cause| cause.to_string())
}
