//! The store's secret and the format of its keys, which opening brings up to date.

use interlock_core::{Chain, Secret};
use interlock_store::{Store, StoreError};
use serde::{Deserialize, Serialize};

use super::{Journal, Transaction, id_in};
use crate::index::{Entries, Indexed};
use crate::{Error, Host, audit, keys};

const KEYS_FORMAT: u32 = 3;
/// Format 1 listed the runs with an open approval here.
const FORMER_INBOX: &str = "asking/";

#[derive(Serialize, Deserialize)]
pub(super) struct Meta {
    format: u32,
    pub secret: Secret,
    /// Set before the first key is rewritten, so that older versions keep out from then on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub must_reindex: bool,
}

impl Meta {
    pub async fn open(store: &dyn Store, host: &Host) -> Result<Self, Error> {
        loop {
            let mut keys = Transaction::new(store);
            let meta = match keys.get::<Self>(keys::META).await? {
                Some(meta) if meta.format == KEYS_FORMAT => return Ok(meta),
                Some(Self { format, .. }) if format > KEYS_FORMAT => {
                    return Err(Error::Unreadable(format!(
                        "its keys have format {format}, and this version reads up to {KEYS_FORMAT}; upgrade Interlock"
                    )));
                }
                Some(older) => Self::new(older.secret, true),
                None => Self::new(Secret(host.random()), false),
            };
            keys.set(keys::META, &meta)?;
            match store
                .append(keys.into_commit(&Chain::new(keys::META)))
                .await
            {
                Ok(()) | Err(StoreError::KeyChanged) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn new(secret: Secret, must_reindex: bool) -> Self {
        Self {
            format: KEYS_FORMAT,
            secret,
            must_reindex,
        }
    }
}

impl Journal {
    /// Changes no record. If it is cut off or has to pass over a run, the next opening does it again.
    pub(super) async fn reindex(&self) -> Result<(), Error> {
        let (mut runs, mut passed_over) = (self.walk(keys::RUNS), false);
        while let Some((key, _)) = runs.next().await? {
            let history = match self.load(id_in(&key)?).await {
                Ok(history) => history,
                Err(error @ Error::Unreadable(_)) => {
                    tracing::warn!("{key} is left as it was: {error}");
                    passed_over = true;
                    continue;
                }
                Err(error) if error.is_gone() => continue,
                Err(error) => return Err(error),
            };
            let mut keys = self.transaction();
            keys.reindex(
                &Entries::new(),
                &Indexed::of(&self.secret, &history.run).entries,
            )?;
            keys.remove(format!("{FORMER_INBOX}{}", history.run.id()));
            self.store.append(keys.into_commit(&history.chain)).await?;
        }
        audit::mark_all_unsealed(self).await?;
        let mut keys = self.transaction();
        keys.set(keys::META, &Meta::new(self.secret.clone(), passed_over))?;
        self.commit_keys(keys).await
    }
}
