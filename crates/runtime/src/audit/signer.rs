//! Where the signing key is, and changing it.

use std::io::Read;
use std::path::{Path, PathBuf};

use interlock_audit::SigningKey;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Error;

const MAX_KEY_FILE_BYTES: u64 = 4 << 10;

/// This is a stored format.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Signer {
    Kept(#[serde(with = "hex")] [u8; 32]),
    File(PathBuf),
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

impl Signer {
    pub fn new_in_store() -> Self {
        Self::Kept(rand::random())
    }

    /// A file is read each time, so it need only be there while something is signed.
    pub fn key(&self) -> Result<SigningKey, Error> {
        match self {
            Self::Kept(seed) => Ok(SigningKey::from_seed(seed)),
            Self::File(path) => read_key(path).map_err(|problem| {
                Error::CannotSign(format!(
                    "its key file {} cannot be used: {problem}. Put it back, or name its new place with `interlock audit rotate --to`",
                    path.display()
                ))
            }),
        }
    }
}

impl Rotation {
    pub(super) fn signer(&self, store: Option<&Path>) -> Result<Signer, Error> {
        let Some(file) = &self.file else {
            return Ok(Signer::new_in_store());
        };
        let refuse = |problem: &str| Error::BadText {
            what: "key file",
            problem: format!("{} cannot be used: {problem}", file.display()),
        };
        if !file.is_absolute() {
            return Err(refuse("give its absolute path"));
        }
        read_key(file).map_err(|problem| refuse(&problem))?;
        let real = |path: &Path| path.canonicalize().ok();
        if let (Some(file), Some(store)) = (real(file), store.and_then(real))
            && file.starts_with(store)
        {
            return Err(refuse("it is in the store's folder; keep it elsewhere"));
        }
        Ok(Signer::File(file.clone()))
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
