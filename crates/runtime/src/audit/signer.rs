//! Where the signing key is, and changing it.

use std::io::Read;
use std::path::{Path, PathBuf};

use interlock_audit::SigningKey;
use interlock_store::{Commit, Store};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rotation {
    /// The absolute path of an Ed25519 private key in PKCS#8 PEM, on the server's machine and
    /// outside the store. Without it, a new key is made and kept in the store.
    #[schema(value_type = Option<String>)]
    pub file: Option<PathBuf>,
    /// The present key is lost or stolen, so it does not vouch for the new one.
    pub without_handover: bool,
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

impl Rotation {
    pub(super) fn new_key(&self, store: Option<&Path>) -> Result<NewKey, Error> {
        let Some(file) = &self.file else {
            return Ok(NewKey::in_store());
        };
        let refuse = |problem: &str| Error::BadText {
            what: "key file",
            problem: format!("{} cannot be used: {problem}", file.display()),
        };
        if !file.is_absolute() {
            return Err(refuse("give its absolute path"));
        }
        let key = read_key(file).map_err(|problem| refuse(&problem))?;
        let real = |path: &Path| path.canonicalize().ok();
        if let (Some(file), Some(store)) = (real(file), store.and_then(real))
            && file.starts_with(store)
        {
            return Err(refuse("it is in the store's folder; keep it elsewhere"));
        }
        let signer = Signer::File(file.clone());
        Ok(NewKey { signer, key })
    }
}

fn read_key(path: &Path) -> Result<SigningKey, String> {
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
