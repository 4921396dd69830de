//! The one sealer, which signs the heads of streams into the second chain.

use std::time::Duration;

use interlock_audit::{Head, HeadTree, PublicKey, Seal, SealTerms, SigningKey};
use interlock_core::{Chain, Time};
use interlock_store::{Entry, KeyRange, StoreError};
use serde::{Deserialize, Serialize};
use tokio::sync::MutexGuard;

use super::heads::Sealed;
use super::signer::{Rotation, Signer};
use crate::journal::Transaction;
use crate::{Error, Journal, keys};

/// An export builds a seal's whole tree to prove one head.
const HEADS_PER_SEAL: usize = 1_024;
/// Every export has every seal, so a quiet store makes few.
const SEALS_EVERY: Duration = Duration::from_mins(10);
const LOOKS_EVERY: Duration = Duration::from_secs(10);

/// This is a stored format.
#[derive(Serialize, Deserialize)]
struct State {
    last: Seal,
    /// How many different streams the seals have.
    streams: u64,
    signer: Signer,
}

/// Everything that was stored when it was asked for, and the key to vouch for it with.
pub(super) struct Cut {
    pub seal: Seal,
    pub streams: u64,
    pub key: SigningKey,
}

struct Sealer<'a> {
    journal: &'a Journal,
    last: Option<Seal>,
    streams: u64,
    signer: Signer,
    /// When it began. Whatever was stored by then is under its seals.
    at: Time,
    _turn: MutexGuard<'a, ()>,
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

    /// Gives the first seal of the new key. For the same key in another file, only its place changes.
    pub async fn rotate_key(&self, rotation: &Rotation) -> Result<Seal, Error> {
        let signer = rotation.signer(self.store.folder())?;
        let (new, mut sealer) = (signer.key()?, Sealer::open(self).await?);
        let (mut keys, nothing) = (self.transaction(), HeadTree::new(Vec::new()));
        let is_another_key = sealer.last.iter().any(|last| last.key != new.public());
        if is_another_key && !rotation.without_handover {
            let old = sealer.key()?;
            sealer.add(&mut keys, &nothing, Some(new.public()), &old)?;
        }
        // In the same commit, so that no sealer ever has to trust a seal that is not its own.
        sealer.signer = signer;
        if !rotation.without_handover && !is_another_key {
            sealer.key()?;
        }
        let seal = sealer.add(&mut keys, &nothing, None, &new)?;
        sealer.commit(keys, Vec::new()).await?;
        self.store.sync().await?;
        tracing::info!(key = %seal.key, "the signing key was set");
        Ok(seal)
    }

    pub(super) async fn cut(&self) -> Result<Cut, Error> {
        let mut sealer = Sealer::open(self).await?;
        let key = sealer.key()?;
        let seal = sealer.seal_what_is_new(&key).await?;
        self.store.sync().await?;
        let streams = sealer.streams;
        Ok(Cut { seal, streams, key })
    }

    pub(super) async fn check_signer(&self) -> Result<(), Error> {
        Sealer::open(self).await?.key().map(drop)
    }

    async fn is_due_a_seal(&self) -> Result<bool, Error> {
        let waiting = self.marks(keys::UNSEALED, None, HEADS_PER_SEAL).await?;
        let state = self.value::<State>(keys::SEALER).await?;
        let is_recent = state.is_some_and(|it| {
            it.last.at <= self.now() && self.now().since(it.last.at) < SEALS_EVERY
        });
        Ok(waiting.len() == HEADS_PER_SEAL || !(waiting.is_empty() || is_recent))
    }

    async fn marks(
        &self,
        prefix: &str,
        after: Option<String>,
        limit: usize,
    ) -> Result<Vec<(String, Entry)>, Error> {
        let range = KeyRange {
            prefix: prefix.to_owned(),
            after,
            limit,
            ..KeyRange::default()
        };
        Ok(self.store.scan(&range).await?)
    }
}

/// A key that is missing holds up no run: history waits, and is sealed once the key is back.
pub(crate) async fn seal_for_ever(journal: &Journal) -> Result<(), Error> {
    loop {
        let sealed = async {
            if journal.is_due_a_seal().await? {
                let seal = journal.seal().await?;
                tracing::info!(seal = seal.number, hash = %seal.hash(), "sealed");
            }
            Ok(())
        };
        match sealed.await {
            Err(error @ (Error::CannotSign(_) | Error::Unreadable(_))) => {
                tracing::error!("{error}");
                tokio::time::sleep(SEALS_EVERY).await;
            }
            outcome => outcome?,
        }
        tokio::time::sleep(LOOKS_EVERY).await;
    }
}

impl<'a> Sealer<'a> {
    async fn open(journal: &'a Journal) -> Result<Self, Error> {
        let _turn = journal.sealing.lock().await;
        let (last, streams, signer) = match journal.value::<State>(keys::SEALER).await? {
            Some(state) => (Some(state.last), state.streams, state.signer),
            None => (None, 0, Signer::new_in_store()),
        };
        Ok(Self {
            at: journal.now(),
            journal,
            last,
            streams,
            signer,
            _turn,
        })
    }

    /// It signs on only from a seal of its own, or it would vouch for a forger's.
    fn key(&self) -> Result<SigningKey, Error> {
        let key = self.signer.key()?;
        match &self.last {
            Some(last) if last.key != key.public() || !last.is_signed() => {
                Err(Error::CannotSign(format!(
                    "its last seal was not signed by its key, {}. Put back the file of the key {}; if that is the file, the store was tampered with",
                    key.public(),
                    last.key
                )))
            }
            _ => Ok(key),
        }
    }

    async fn seal_what_is_new(&mut self, key: &SigningKey) -> Result<Seal, Error> {
        let mut block = Vec::new();
        // A file is stored before the record that names it, so none is missed if they come last.
        for kind in [
            keys::RUNS,
            keys::CONVERSATIONS,
            keys::ACTIONS,
            keys::DEFINITIONS,
        ] {
            let (prefix, mut after) = (keys::unsealed(kind), None);
            loop {
                let room = HEADS_PER_SEAL - block.len();
                block.extend(self.journal.marks(&prefix, after, room).await?);
                if block.len() < HEADS_PER_SEAL {
                    break;
                }
                after = block.last().map(|(mark, _)| mark.clone());
                self.seal_block(std::mem::take(&mut block), key).await?;
            }
        }
        match &self.last {
            Some(last) if block.is_empty() => Ok(last.clone()),
            _ => self.seal_block(block, key).await,
        }
    }

    async fn seal_block(
        &mut self,
        marks: Vec<(String, Entry)>,
        key: &SigningKey,
    ) -> Result<Seal, Error> {
        let (mut keys, mut heads) = (self.journal.transaction(), Vec::new());
        let number = self.last.as_ref().map_or(0, |last| last.number) + 1;
        for (_, mark) in &marks {
            let head: Head = serde_json::from_slice(&mark.value)?;
            let name = keys::sealed(&head.stream);
            let mut sealed: Sealed = keys.get(&name).await?.unwrap_or_default();
            if head.length > sealed.length {
                self.streams += u64::from(sealed.places.is_empty());
                sealed.length = head.length;
                sealed.places.push((number, heads.len() as u32));
                keys.set(name, &sealed)?;
                heads.push(head);
            }
        }
        let seal = self.add(&mut keys, &HeadTree::new(heads), None, key)?;
        self.commit(keys, marks).await?;
        Ok(seal)
    }

    fn add(
        &mut self,
        keys: &mut Transaction,
        tree: &HeadTree,
        successor: Option<PublicKey>,
        key: &SigningKey,
    ) -> Result<Seal, Error> {
        let terms = SealTerms {
            follows: self.last.as_ref(),
            at: self.at,
            tree,
            successor,
        };
        let seal = Seal::new(terms, key);
        keys.insert(keys::seal(seal.number), &seal)?;
        keys.set(keys::heads(seal.number), &tree.heads())?;
        let state = State {
            last: seal.clone(),
            streams: self.streams,
            signer: self.signer.clone(),
        };
        keys.set(keys::SEALER, &state)?;
        Ok(self.last.insert(seal).clone())
    }

    /// Removes the marks, but for those of streams that have grown meanwhile.
    async fn commit(
        &self,
        keys: Transaction<'_>,
        mut marks: Vec<(String, Entry)>,
    ) -> Result<(), Error> {
        let (store, seals) = (
            &self.journal.store,
            keys.into_commit(&Chain::new(keys::SEALER)),
        );
        loop {
            let mut commit = seals.clone();
            for (mark, entry) in &marks {
                commit.expect.push((mark.clone(), Some(entry.version)));
                commit.set.push((mark.clone(), None));
            }
            match store.append(commit).await {
                Err(StoreError::KeyChanged) => {}
                outcome => return Ok(outcome?),
            }
            let (count, mut unchanged) = (marks.len(), Vec::new());
            for (mark, entry) in marks {
                if store.get(&mark).await?.as_ref() == Some(&entry) {
                    unchanged.push((mark, entry));
                }
            }
            if unchanged.len() == count {
                let problem = "another sealer has signed meanwhile; try again";
                return Err(Error::CannotSign(problem.to_owned()));
            }
            marks = unchanged;
        }
    }
}
