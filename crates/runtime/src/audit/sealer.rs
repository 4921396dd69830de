//! The one sealer, which signs the heads of streams into the second chain.

use std::time::Duration;

use interlock_audit::{Head, HeadTree, PublicKey, Seal, SealTerms, SigningKey};
use interlock_core::{Chain, Time};
use interlock_store::{Commit, Entry, KeyRange, Rewrite, StoreError};
use serde::{Deserialize, Serialize};
use tokio::sync::MutexGuard;

use super::heads::Sealed;
use super::signer::{IF_LOST, NewKey, Rotation, Signer};
use crate::cluster::Turn;
use crate::journal::Transaction;
use crate::{Action, Actor, Error, Journal, keys};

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
    _turns: (MutexGuard<'a, ()>, Option<Turn>),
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
    async fn wipe_retired_keys(&self) -> Result<(), Error> {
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

impl<'a> Sealer<'a> {
    async fn open(journal: &'a Journal) -> Result<Self, Error> {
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

    async fn key(&self) -> Result<SigningKey, Error> {
        let key = self.signer.key(&*self.journal.store).await?;
        self.check_last_is_by(&key).map(|()| key)
    }

    /// It signs on only from a seal of its own, or it would vouch for a forger's.
    fn check_last_is_by(&self, key: &SigningKey) -> Result<(), Error> {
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
    async fn change_key(&mut self, old: Option<&SigningKey>, new: &NewKey) -> Result<(), Error> {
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
