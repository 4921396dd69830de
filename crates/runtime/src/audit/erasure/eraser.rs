//! Ending streams with the record of their erasure, and blanking the rest.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_audit::{ERASED, Erased, KeptRun, StreamName};
use interlock_core::{Chain, Record, RunId, Value};
use interlock_dag::Definitions;
use interlock_spec::Catalogue;
use interlock_store::Rewrite;

use super::actions;
use super::job::Job;
use crate::audit::archive::Archive;
use crate::journal::{ActionPayload, Transaction, payload_of};
use crate::{ActionRecord, Error, Journal, index, keys};

const BYTES_PER_REWRITE: usize = 32 << 20;

pub(super) struct Eraser<'a> {
    journal: &'a Journal,
    job: &'a Job,
    /// With nothing kept.
    blank: Erased,
    catalogue: Arc<Catalogue>,
    rewrites: Vec<Rewrite>,
    waiting_bytes: usize,
}

impl<'a> Eraser<'a> {
    pub async fn new(journal: &'a Journal, job: &'a Job, number: u64) -> Result<Self, Error> {
        let action = journal.action(number).await?;
        let nameless = || Error::Unreadable(format!("action {number} is not an erasure"));
        let blank = Erased {
            by: action.by.ok_or_else(nameless)?,
            at: action.at,
            erasure: number,
            run: None,
            action: None,
        };
        let catalogue = match job.catalogue {
            Some(digest) => journal.definitions.catalogue(digest).await?,
            None => Catalogue::empty(),
        };
        Ok(Self {
            journal,
            job,
            blank,
            catalogue,
            rewrites: Vec::new(),
            waiting_bytes: 0,
        })
    }

    /// Their chains come back to the store, where the erasure's record is, and the file loses them.
    /// False if it had none of them.
    pub async fn erase_from(
        &mut self,
        archive: &Archive,
        streams: &BTreeSet<StreamName>,
    ) -> Result<bool, Error> {
        let fetched = archive.fetch(self.journal, streams).await?;
        for (name, stored) in fetched.whole {
            self.erase(name, stored).await?;
        }
        self.flush().await?;
        if fetched.is_any_in_the_file {
            (archive.write_without(self.journal, streams, fetched.seals)).await?;
        }
        Ok(fetched.is_any_in_the_file)
    }

    pub async fn erase(&mut self, name: StreamName, mut stored: Vec<Vec<u8>>) -> Result<(), Error> {
        self.append_erased(name, &mut stored).await?;
        let records = blanked(&stored)?;
        self.waiting_bytes += records.iter().map(Vec::len).sum::<usize>();
        let stream = name.to_string();
        self.rewrites.push(Rewrite { stream, records });
        match self.waiting_bytes >= BYTES_PER_REWRITE {
            true => self.flush().await,
            false => Ok(()),
        }
    }

    /// Unless it ends in one. But what one erasure kept of an action may name the next customer.
    async fn append_erased(
        &self,
        name: StreamName,
        stored: &mut Vec<Vec<u8>>,
    ) -> Result<(), Error> {
        let mut chain = Chain::new(name.to_string());
        let records = stored.iter().map(|bytes| chain.follow(bytes));
        let records = records.collect::<Result<Vec<_>, _>>()?;
        let Some(last) = records.last() else {
            return Ok(());
        };
        let earlier = (last.kind == ERASED).then(|| payload_of::<Erased>(last));
        let (mut erased, mut keys) = (self.blank.clone(), self.journal.transaction());
        match (name, earlier.transpose()?) {
            (StreamName::Action(number), earlier) => {
                let kept = earlier.and_then(|earlier| earlier.action);
                erased.action = Some(self.stripped(number).await?);
                if erased.action == kept {
                    return Ok(());
                }
            }
            (_, Some(_)) => return Ok(()),
            (StreamName::Run(id), None) => {
                erased.run = Some(self.kept_of(id, stored, &mut keys).await?);
            }
            (_, None) => {}
        }
        keys.set(keys::LAST_ERASURE, &erased.erasure)?;
        // It may be long after the decision, and a record is dated when it is stored.
        let at = (records.iter().map(|it| it.at)).fold(self.journal.now(), Ord::max);
        let commit = keys.into_commit_of(&mut chain, [(at, ERASED, &erased)])?;
        stored.extend(commit.records.iter().cloned());
        Ok(self.journal.store.append(commit).await?)
    }

    async fn stripped(&self, number: u64) -> Result<Value, Error> {
        let ActionRecord { by, mut action, .. } = self.journal.action(number).await?;
        actions::strip(&mut action, self.job.pauses.contains(&number));
        let payload = serde_json::to_vec(&ActionPayload { by, action })?;
        Ok(serde_json::from_slice(&payload)?)
    }

    /// The run is then found only by what is kept.
    async fn kept_of(
        &self,
        id: RunId,
        stored: &[Vec<u8>],
        keys: &mut Transaction<'_>,
    ) -> Result<KeptRun, Error> {
        let (journal, history) = (self.journal, self.journal.fold(id, stored).await?);
        let today = self.job.workflows.get(&history.run.start().workflow);
        let plan = match today.zip(self.job.catalogue) {
            Some((&workflow, catalogue)) => Some(
                journal
                    .definitions
                    .plan(Definitions {
                        workflow,
                        catalogue,
                    })
                    .await?,
            ),
            None => None,
        };
        let kept = KeptRun::of(
            &history.run,
            &history.events,
            &self.catalogue,
            plan.as_deref(),
        );
        for key in index::searches_beyond(&journal.secret, &history.run, &kept.input) {
            keys.remove(key);
        }
        Ok(kept)
    }

    pub async fn flush(&mut self) -> Result<(), Error> {
        self.waiting_bytes = 0;
        let rewrites = std::mem::take(&mut self.rewrites);
        self.journal.rewrite(rewrites).await
    }
}

/// Only a last record that is an erasure's keeps its payload.
pub(in crate::audit) fn blanked(stored: &[Vec<u8>]) -> Result<Vec<Vec<u8>>, Error> {
    let blank = |(bytes, number): (&Vec<u8>, usize)| {
        let mut record: Record = serde_json::from_slice(bytes)?;
        if number < stored.len() || record.kind != ERASED {
            (record.salt, record.payload) = (None, None);
        }
        Ok(serde_json::to_vec(&record)?)
    };
    stored.iter().zip(1..).map(blank).collect()
}
