//! Carrying out an erasure that has been decided. Every step can be done again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use interlock_audit::{ERASED, Erased, KeptRun, StreamName};
use interlock_core::{Chain, Digest, Record, RunId};
use interlock_dag::Definitions;
use interlock_spec::Catalogue;
use interlock_store::Rewrite;
use serde::{Deserialize, Serialize};

use super::survey::Survey;
use super::{ErasureOrder, actions};
use crate::audit::archive::{Archive, Shelf};
use crate::journal::{ActionPayload, Gone, Transaction, digest_of, id_in, payload_of};
use crate::{Engine, Error, Journal, index, keys};

const BYTES_PER_REWRITE: usize = 32 << 20;

/// It names the files that were in force, since whoever opens the store after a crash may have
/// none. This is a stored format, and holds no personal data.
#[derive(Serialize, Deserialize)]
pub(in crate::audit) struct Job {
    /// As `keys::customer` names them.
    pub customer: String,
    pub streams: Vec<StreamName>,
    /// The actions that pause the customer as a caller.
    pauses: BTreeSet<u64>,
    catalogue: Option<Digest>,
    workflows: BTreeMap<String, Digest>,
    folder: Shelf,
    /// The archives that were said to be destroyed.
    destroyed: BTreeSet<String>,
}

impl Journal {
    pub(in crate::audit) async fn unfinished_erasures(&self) -> Result<Vec<(u64, Job)>, Error> {
        let (mut walk, mut jobs) = (self.walk(keys::ERASING), Vec::new());
        while let Some((key, job)) = walk.next_value().await? {
            jobs.push((id_in(&key)?, job));
        }
        Ok(jobs)
    }
}

impl Job {
    /// Stores the files in force, ahead of the commit that names them.
    pub(super) async fn new(
        engine: &Engine,
        order: &ErasureOrder,
        survey: &Survey,
    ) -> Result<Self, Error> {
        let (journal, project) = (engine.journal(), &engine.context.loaded().project);
        let keep = async |source: &str| {
            let digest = digest_of(source);
            let kept = journal
                .definitions
                .keep(digest, source, journal.now())
                .await;
            kept.map(|()| digest)
        };
        let (mut catalogue, mut workflows) = (None, BTreeMap::new());
        for plan in project.stable_plans() {
            workflows.insert(plan.name.clone(), keep(&plan.source).await?);
        }
        if !(project.catalogue.tools.is_empty() && workflows.is_empty()) {
            catalogue = Some(keep(&project.catalogue.source).await?);
        }
        let pauses = survey.actions.iter().filter(|(_, is_caller)| **is_caller);
        Ok(Self {
            customer: keys::customer(&journal.secret, &order.subject),
            streams: survey.streams().collect(),
            pauses: pauses.map(|(number, _)| *number).collect(),
            catalogue,
            workflows,
            folder: Shelf::of(engine),
            destroyed: survey.destroyed.clone(),
        })
    }

    /// What is in the store comes first, since an archive may no longer be at hand.
    pub async fn finish(
        &self,
        journal: &Journal,
        number: u64,
        destroyed: &[String],
    ) -> Result<(), Error> {
        let mut eraser = Eraser::new(journal, self, number).await?;
        let mut archives = BTreeMap::<_, BTreeSet<_>>::new();
        for &name in &self.streams {
            match journal.gone(name).await?.and_then(|gone| gone.archive) {
                Some(archive) => _ = archives.entry(archive).or_default().insert(name),
                None => {
                    eraser
                        .erase(name, journal.store.read(&name.to_string()).await?)
                        .await?
                }
            }
        }
        eraser.flush().await?;
        for (name, streams) in archives {
            let archive = self.folder.archive(journal, &name)?;
            if !(archive.is_among(destroyed) || archive.is_among(&self.destroyed)) {
                eraser.erase_from(&archive, &streams).await?;
            }
        }
        let mut keys = journal.transaction();
        keys.remove(keys::erasing(number));
        journal.commit_keys(keys).await
    }
}

struct Eraser<'a> {
    journal: &'a Journal,
    job: &'a Job,
    /// With nothing kept.
    blank: Erased,
    catalogue: Arc<Catalogue>,
    rewrites: Vec<Rewrite>,
    waiting_bytes: usize,
}

impl<'a> Eraser<'a> {
    async fn new(journal: &'a Journal, job: &'a Job, number: u64) -> Result<Self, Error> {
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
    async fn erase_from(
        &mut self,
        archive: &Archive,
        streams: &BTreeSet<StreamName>,
    ) -> Result<(), Error> {
        let journal = self.journal;
        for (name, stored) in archive.fetch(journal, streams).await? {
            self.erase(name, stored).await?;
        }
        self.flush().await?;
        archive.write_without(journal, streams).await?;
        let mut keys = journal.transaction();
        for &name in streams {
            let gone = Gone {
                archive: None,
                ..journal.gone(name).await?.unwrap_or_default()
            };
            keys.set(keys::gone(&name.to_string()), &gone)?;
        }
        journal.commit_keys(keys).await
    }

    async fn erase(&mut self, name: StreamName, stored: Vec<Vec<u8>>) -> Result<(), Error> {
        let mut chain = Chain::new(name.to_string());
        let records = stored.iter().map(|bytes| chain.follow(bytes));
        let mut records = records.collect::<Result<Vec<_>, _>>()?;
        if records.last().is_some_and(|last| last.kind != ERASED) {
            self.append_erased(name, &stored, &records, chain).await?;
        }
        for record in records.iter_mut().filter(|record| record.kind != ERASED) {
            (record.salt, record.payload) = (None, None);
        }
        let records = records.iter().map(serde_json::to_vec);
        let records = records.collect::<Result<Vec<_>, _>>()?;
        self.waiting_bytes += records.iter().map(Vec::len).sum::<usize>();
        let stream = name.to_string();
        self.rewrites.push(Rewrite { stream, records });
        match self.waiting_bytes >= BYTES_PER_REWRITE {
            true => self.flush().await,
            false => Ok(()),
        }
    }

    async fn append_erased(
        &self,
        name: StreamName,
        stored: &[Vec<u8>],
        records: &[Record],
        mut chain: Chain,
    ) -> Result<(), Error> {
        let (mut erased, mut keys) = (self.blank.clone(), self.journal.transaction());
        match (name, records) {
            (StreamName::Run(id), _) => {
                erased.run = Some(self.kept_of(id, stored, &mut keys).await?)
            }
            (StreamName::Action(number), [record]) => {
                let mut payload: ActionPayload = payload_of(record)?;
                actions::strip(&mut payload.action, self.job.pauses.contains(&number));
                erased.action = Some(serde_json::from_slice(&serde_json::to_vec(&payload)?)?);
            }
            _ => {}
        }
        keys.set(keys::LAST_ERASURE, &erased.erasure)?;
        // It may be long after the decision, and a record is dated when it is stored.
        let at = (records.iter().map(|it| it.at)).fold(self.journal.now(), Ord::max);
        let commit = keys.into_commit_of(&mut chain, [(at, ERASED, &erased)])?;
        Ok(self.journal.store.append(commit).await?)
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

    async fn flush(&mut self) -> Result<(), Error> {
        self.waiting_bytes = 0;
        let rewrites = std::mem::take(&mut self.rewrites);
        self.journal.rewrite(rewrites).await
    }
}
