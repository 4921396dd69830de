//! When history is sealed: on request, for an export, and in the background.

use std::time::Duration;

use interlock_audit::{PublicKey, Seal, SigningKey};

use super::sealer::{HEADS_PER_SEAL, Sealer, State};
use super::signer::NewKey;
use crate::{Error, Journal, keys};

/// Every export has every seal, so a quiet store makes few.
const SEALS_EVERY: Duration = Duration::from_mins(10);
const LOOKS_EVERY: Duration = Duration::from_secs(10);

/// Everything that was stored when it was asked for, and the key to vouch for it with.
pub(super) struct Cut {
    pub seal: Seal,
    pub streams: u64,
    pub key: SigningKey,
}

impl Journal {
    /// Seals all that is new, and gives the last seal.
    pub async fn seal(&self) -> Result<Seal, Error> {
        Ok(self.cut().await?.seal)
    }

    /// That of the last seal, so a key file need not be at hand.
    pub async fn public_key(&self) -> Result<PublicKey, Error> {
        let state = self.value::<State>(keys::SEALER).await?;
        self.store.sync().await?;
        match state {
            Some(state) => Ok(state.last.key),
            None => Ok(self.seal().await?.key),
        }
    }

    pub(super) async fn cut(&self) -> Result<Cut, Error> {
        let mut sealer = Sealer::open(self).await?;
        if sealer.last.is_none() {
            sealer.change_key(None, &NewKey::in_store()).await?;
        }
        let key = sealer.key().await?;
        let seal = sealer.seal_what_is_new(&key).await?;
        // A rotation may have been cut off before it got to this.
        if let Err(error) = self.wipe_retired_keys().await {
            tracing::error!("a retired signing key is still in the store: {error}");
        }
        let streams = sealer.streams;
        Ok(Cut { seal, streams, key })
    }

    pub(super) async fn check_signer(&self) -> Result<(), Error> {
        let sealer = Sealer::open(self).await?;
        match sealer.last {
            Some(_) => sealer.key().await.map(drop),
            None => Ok(()),
        }
    }

    async fn is_due_a_seal(&self) -> Result<bool, Error> {
        let waiting = self.marks(keys::UNSEALED, None, HEADS_PER_SEAL).await?;
        let state = self.value::<State>(keys::SEALER).await?;
        let is_recent = state.is_some_and(|it| {
            it.last.at <= self.now() && self.now().since(it.last.at) < SEALS_EVERY
        });
        Ok(waiting.len() == HEADS_PER_SEAL || !(waiting.is_empty() || is_recent))
    }
}

/// A key that is missing holds up no run: history waits, and is sealed once the key is back.
pub(crate) async fn seal_for_ever(journal: &Journal) -> Result<(), Error> {
    loop {
        let sealed = async {
            if journal.is_due_a_seal().await? {
                journal.seal().await?;
            }
            Ok(())
        };
        match sealed.await {
            Err(error @ (Error::CannotSign(_) | Error::Unreadable(_))) => {
                tracing::error!("{error}");
                tokio::time::sleep(SEALS_EVERY).await;
            }
            Err(error) if error.is_conflict() || error.is_overtaken() => {}
            outcome => outcome?,
        }
        tokio::time::sleep(LOOKS_EVERY).await;
    }
}
