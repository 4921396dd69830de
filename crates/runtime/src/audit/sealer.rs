//! The one sealer, which signs the heads of streams into the second chain.

use interlock_audit::{Head, HeadTree, PublicKey, Seal, SealTerms, SigningKey};
use interlock_core::{Chain, Time};
use interlock_store::{Commit, Entry, KeyRange, StoreError};
use serde::{Deserialize, Serialize};
use tokio::sync::MutexGuard;

use super::heads::Sealed;
use super::signer::{IF_LOST, NewKey, Signer};
use crate::cluster::Turn;
use crate::journal::Transaction;
use crate::{Error, Journal, keys};

/// An export builds a seal's whole tree to prove one head.
pub(super) const HEADS_PER_SEAL: usize = 1_024;

/// This is a stored format.
#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub last: Seal,
    /// How many different streams the seals have.
    streams: u64,
    pub signer: Signer,
}

pub(super) struct Sealer<'a> {
    journal: &'a Journal,
    pub last: Option<Seal>,
    pub streams: u64,
    signer: Signer,
    /// When it began. Whatever was stored by then is under its seals.
    at: Time,
    _turns: (MutexGuard<'a, ()>, Option<Turn>),
}

impl<'a> Sealer<'a> {
    pub async fn open(journal: &'a Journal) -> Result<Self, Error> {
        let _turns = (
            journal.sealing.lock().await,
            journal.turn(keys::SEALING_TURN).await?,
        );
        let (last, streams, signer) = match journal.value::<State>(keys::SEALER).await? {
            Some(state) => (Some(state.last), state.streams, state.signer),
            None => (None, 0, Signer::Kept),
        };
        Ok(Self {
            at: journal.now(),
            journal,
            last,
            streams,
            signer,
            _turns,
        })
    }

    pub async fn key(&self) -> Result<SigningKey, Error> {
        let key = self.signer.key(&*self.journal.store).await?;
        self.check_last_is_by(&key).map(|()| key)
    }

    /// It signs on only from a seal of its own, or it would vouch for a forger's.
    pub fn check_last_is_by(&self, key: &SigningKey) -> Result<(), Error> {
        let problem = match &self.last {
            Some(last) if last.key != key.public() => format!(
                "its last seal is by the key {}, and its key file holds another. Put back the right file. {IF_LOST}",
                last.key
            ),
            Some(last) if !last.is_signed() => {
                "its last seal does not match its signature, so the store was tampered with; restore it from a backup".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::CannotSign(problem))
    }

    /// In one commit, so that no sealer ever has to trust a seal that is not its own.
    pub async fn change_key(
        &mut self,
        old: Option<&SigningKey>,
        new: &NewKey,
    ) -> Result<(), Error> {
        let (mut keys, nothing) = (self.journal.transaction(), HeadTree::new(Vec::new()));
        if let Some(old) = old {
            self.add(&mut keys, &nothing, Some(new.key.public()), old)?;
        }
        self.signer = new.signer.clone();
        self.add(&mut keys, &nothing, None, &new.key)?;
        let mut commit = keys.into_commit(&Chain::new(keys::SEALER));
        new.keep(&*self.journal.store, &mut commit).await?;
        self.commit(commit, Vec::new()).await
    }

    pub async fn seal_what_is_new(&mut self, key: &SigningKey) -> Result<Seal, Error> {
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
        let seal = match &self.last {
            Some(last) if block.is_empty() => last.clone(),
            _ => self.seal_block(block, key).await?,
        };
        self.journal.store.sync().await?;
        tracing::info!(seal = seal.number, hash = %seal.hash(), "history is sealed");
        Ok(seal)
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
        self.commit(keys.into_commit(&Chain::new(keys::SEALER)), marks)
            .await?;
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
    async fn commit(&self, seals: Commit, mut marks: Vec<(String, Entry)>) -> Result<(), Error> {
        let store = &self.journal.store;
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
                // Another sealer has signed meanwhile.
                return Err(StoreError::KeyChanged.into());
            }
            marks = unchanged;
        }
    }
}

impl Journal {
    /// The keys of streams that have grown since their last seal.
    pub(super) async fn marks(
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
