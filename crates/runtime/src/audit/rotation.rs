//! Changing the signing key.

use std::path::{Path, PathBuf};

use interlock_audit::{PublicKey, Seal};
use interlock_store::Rewrite;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sealer::{Sealer, State};
use super::signer::{NewKey, Signer, read_key};
use crate::{Action, Actor, Error, Journal, keys};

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

impl Rotation {
    fn new_key(&self, store: Option<&Path>) -> Result<NewKey, Error> {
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

impl Journal {
    /// Seals all that is new with the new key, and gives that seal. For the same key in another
    /// file, only its place changes.
    pub async fn rotate_key(&self, rotation: &Rotation, by: &Actor) -> Result<Seal, Error> {
        let new = rotation.new_key(self.store.folder())?;
        let (mut sealer, key) = (Sealer::open(self).await?, new.key.public());
        let is_another_key = sealer.last.iter().any(|last| last.key != key);
        if is_another_key && self.has_signed_with(key).await? {
            return Err(Error::BadText {
                what: "key file",
                problem: "holds a key that was retired, and none signs again; make a new one"
                    .into(),
            });
        }
        let old = match (rotation.without_handover, is_another_key) {
            (true, _) => None,
            (false, true) => Some(sealer.key().await?),
            (false, false) => sealer.check_last_is_by(&new.key).map(|()| None)?,
        };
        sealer.change_key(old.as_ref(), &new).await?;
        self.note(Some(by), Action::KeySet { key }, &[]).await?;
        let seal = sealer.seal_what_is_new(&new.key).await?;
        self.wipe_retired_keys().await?;
        Ok(seal)
    }

    /// A retired key could still sign a false history for those who trust it.
    pub(super) async fn wipe_retired_keys(&self) -> Result<(), Error> {
        let mut retired = self.store.read(keys::SIGNER).await?;
        // Read second, so that a key which another node has made meanwhile is not taken for retired.
        let state = self.value::<State>(keys::SEALER).await?;
        retired.pop_if(|_| state.is_none_or(|it| it.signer == Signer::Kept));
        if retired.iter().any(|key| !key.is_empty()) {
            let wipe = Rewrite {
                stream: keys::SIGNER.to_owned(),
                records: vec![Vec::new(); retired.len()],
            };
            self.store.rewrite(vec![wipe]).await?;
        }
        Ok(())
    }

    async fn has_signed_with(&self, key: PublicKey) -> Result<bool, Error> {
        let mut seals = self.walk(keys::SEALS);
        while let Some((_, seal)) = seals.next_value::<Seal>().await? {
            if seal.key == key {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
