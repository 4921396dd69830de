//! Carrying out an erasure that has been decided. Every step can be done again.

use std::collections::{BTreeMap, BTreeSet};

use interlock_audit::StreamName;
use interlock_core::Digest;
use serde::{Deserialize, Serialize};

use super::ErasureOrder;
use super::eraser::Eraser;
use super::survey::Survey;
use crate::audit::archive::Shelf;
use crate::journal::{Gone, Transaction, digest_of, id_in};
use crate::{Engine, Error, Journal, keys};

type Streams = BTreeSet<StreamName>;

/// It names the files that were in force, since whoever opens the store after a crash may have
/// none. This is a stored format, and holds no personal data.
#[derive(Serialize, Deserialize)]
pub(in crate::audit) struct Job {
    /// As `keys::customer` names them.
    pub customer: String,
    in_the_store: Streams,
    in_archives: BTreeMap<String, Streams>,
    /// The actions that pause the customer as a caller.
    pub pauses: BTreeSet<u64>,
    pub catalogue: Option<Digest>,
    pub workflows: BTreeMap<String, Digest>,
    /// Whether the settings named a folder for archives.
    is_outside: bool,
    /// The archives that need not be there.
    pub destroyed: BTreeSet<String>,
}

impl Journal {
    /// Those under this prefix. One that cannot be read stands in no other's way.
    pub(in crate::audit) async fn erasures(&self, prefix: &str) -> Result<Vec<(u64, Job)>, Error> {
        let (mut walk, mut jobs) = (self.walk(prefix), Vec::new());
        while let Some((key, job)) = walk.next().await? {
            match serde_json::from_slice(&job) {
                Ok(job) => jobs.push((id_in(&key)?, job)),
                Err(error) => self.put_off(Err(error.into())).await?,
            }
        }
        Ok(jobs)
    }
}

impl Job {
    /// Stores the files in force, ahead of the commit that names them.
    pub(super) async fn new(
        engine: &Engine,
        shelf: &Shelf,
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
        let archived = survey.archives.values().flatten().copied().collect();
        let pauses = survey.actions.iter().filter(|(_, is_caller)| **is_caller);
        Ok(Self {
            customer: keys::customer(&journal.secret, &order.subject),
            in_the_store: &Streams::from_iter(survey.streams()) - &archived,
            in_archives: survey.archives.clone(),
            pauses: pauses.map(|(number, _)| *number).collect(),
            catalogue,
            workflows,
            is_outside: shelf.is_outside(),
            destroyed: survey.destroyed.clone(),
        })
    }

    pub fn streams(&self) -> impl Iterator<Item = StreamName> {
        let archived = self.in_archives.values().flatten();
        self.in_the_store.iter().chain(archived).copied()
    }

    /// As `finish`, for whoever comes upon it, and may not know where the archives are.
    pub async fn take_up(self, journal: &Journal, shelf: &Shelf, number: u64) -> Result<(), Error> {
        if self.is_outside && !self.in_archives.is_empty() && !shelf.is_outside() {
            let mut eraser = Eraser::new(journal, &self, number).await?;
            self.erase_in_the_store(journal, &mut eraser).await?;
            return shelf.need_outside();
        }
        self.finish(journal, shelf, number).await.map(drop)
    }

    /// Whether a file has turned up with a stream that was not reached.
    pub async fn is_within_reach(&self, journal: &Journal, shelf: &Shelf) -> Result<bool, Error> {
        for (name, streams) in &self.in_archives {
            for copy in shelf.copies(journal, name, true)? {
                if copy.fetch(journal, streams).await?.is_any_in_the_file {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Gives the archives that it wrote again. A part that fails keeps no other from being done.
    pub async fn finish(
        self,
        journal: &Journal,
        shelf: &Shelf,
        number: u64,
    ) -> Result<Vec<String>, Error> {
        let mut eraser = Eraser::new(journal, &self, number).await?;
        let mut outcome = self.erase_in_the_store(journal, &mut eraser).await;
        let (mut rewritten, mut unreached) = (BTreeSet::new(), BTreeMap::new());
        for (name, streams) in &self.in_archives {
            let erase = async {
                let streams = still_in(journal, Some(name), streams).await?;
                let is_needless = streams.is_empty() || self.destroyed.contains(name);
                for copy in shelf.copies(journal, name, is_needless)? {
                    if eraser.erase_from(&copy, &streams).await? {
                        rewritten.insert(name.clone());
                    }
                }
                let rest = take_back(journal, streams).await?;
                unreached.extend((!rest.is_empty()).then(|| (name.clone(), rest)));
                Ok(())
            };
            outcome = outcome.and(erase.await);
        }
        outcome?;
        self.end(journal, number, unreached).await?;
        Ok(Vec::from_iter(rewritten))
    }

    async fn erase_in_the_store(
        &self,
        journal: &Journal,
        eraser: &mut Eraser<'_>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for name in still_in(journal, None, &self.in_the_store).await? {
            let erase = async {
                let stored = journal.store.read(&name.to_string()).await?;
                eraser.erase(name, stored).await
            };
            outcome = outcome.and(erase.await);
        }
        outcome.and(eraser.flush().await)
    }

    /// What no file had is noted, in case one turns up.
    async fn end(
        self,
        journal: &Journal,
        number: u64,
        unreached: BTreeMap<String, Streams>,
    ) -> Result<(), Error> {
        let mut keys = journal.transaction();
        let note = format!("{}{number}", keys::unreached(&self.customer));
        keys.remove(keys::erasing(number));
        if unreached.is_empty() {
            keys.remove(note);
        } else {
            let rest = Self {
                in_the_store: Streams::new(),
                destroyed: unreached.keys().cloned().collect(),
                in_archives: unreached,
                ..self
            };
            forget_searches(journal, &rest.streams().collect(), &mut keys).await?;
            keys.set(note, &rest)?;
        }
        journal.commit_keys(keys).await
    }
}

/// One that is done may have moved since, while the job waited for another.
async fn still_in(
    journal: &Journal,
    archive: Option<&String>,
    streams: &Streams,
) -> Result<Streams, Error> {
    let mut found = Streams::new();
    for &name in streams {
        let place = journal.gone(name).await?.and_then(|gone| gone.archive);
        found.extend((place.as_ref() == archive).then_some(name));
    }
    Ok(found)
}

/// Notes which of them the store has again, and gives the others.
async fn take_back(journal: &Journal, streams: Streams) -> Result<Streams, Error> {
    let (mut keys, mut rest) = (journal.transaction(), Streams::new());
    for name in streams {
        let (stream, gone) = (name.to_string(), journal.gone(name).await?);
        if journal.store.read(&stream).await?.iter().any(Vec::is_empty) {
            rest.insert(name);
        } else if let Some(gone) = gone {
            let archive = None;
            keys.set(keys::gone(&stream), &Gone { archive, ..gone })?;
        }
    }
    journal.commit_keys(keys).await.map(|()| rest)
}

/// Only a run's records tell its terms, so without them the whole index is read.
async fn forget_searches(
    journal: &Journal,
    streams: &Streams,
    keys: &mut Transaction<'_>,
) -> Result<(), Error> {
    let mut searches = journal.walk(keys::SEARCHES);
    while let Some((key, _)) = searches.next().await? {
        if streams.contains(&StreamName::Run(id_in(&key)?)) {
            keys.remove(key);
        }
    }
    Ok(())
}
