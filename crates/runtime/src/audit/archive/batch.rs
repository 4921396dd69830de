//! Choosing the runs and conversations of one archive, oldest first.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use interlock_audit::{ERASED, StreamName};
use interlock_core::{ConversationId, Digest, RunId, Time};
use interlock_store::Order;

use crate::audit::heads::digests_in;
use crate::audit::upkeep::{Parting, is_closed};
use crate::conversations::Record;
use crate::journal::{Gone, Walk};
use crate::{Engine, Error, Journal, keys, notices};

const MAX_BYTES: usize = 64 << 20;
const MAX_STREAMS: usize = 10_000;

pub(super) struct Batch {
    pub before: Time,
    /// Each with how many records it has.
    pub members: BTreeMap<StreamName, (Parting, u64)>,
    /// Those that they ran under.
    pub definitions: BTreeSet<Digest>,
    pub left: usize,
    /// The id at which it was full.
    pub more_after: Option<String>,
    bytes: usize,
}

impl Batch {
    pub async fn choose(engine: &Engine, before: Time, after: &str) -> Result<Self, Error> {
        let journal = engine.journal();
        let mut batch = Self {
            before,
            members: BTreeMap::new(),
            definitions: BTreeSet::new(),
            left: 0,
            more_after: None,
            bytes: 0,
        };
        let owing = notices::all_owed(journal).await?.into_iter();
        let owing = HashSet::from_iter(owing.map(|(_, run)| run));
        let mut candidates = Candidates::new(journal, after, before).await?;
        while let Some((id, name)) = candidates.next().await? {
            match batch.consider(engine, name, &owing).await {
                Err(error @ Error::Unreadable(_)) => {
                    tracing::warn!("{name} is not archived: {error}");
                    batch.left += 1;
                }
                outcome => outcome?,
            }
            if batch.bytes >= MAX_BYTES || batch.members.len() == MAX_STREAMS {
                batch.more_after = Some(id);
                break;
            }
        }
        batch.leave_the_damaged(journal).await?;
        Ok(batch)
    }

    /// The store could never drop their records, and the move would never end.
    async fn leave_the_damaged(&mut self, journal: &Journal) -> Result<(), Error> {
        let streams = self.members.keys().map(StreamName::to_string).collect();
        let damaged = BTreeMap::from_iter(journal.store.find_damage(streams).await?);
        for cause in BTreeSet::from_iter(damaged.values()) {
            tracing::warn!("what shares a file with damage is not archived: {cause}");
        }
        (self.members).retain(|name, _| !damaged.contains_key(&name.to_string()));
        self.left += damaged.len();
        Ok(())
    }

    /// Of runs, and of conversations.
    pub fn counts(&self) -> (usize, usize) {
        let runs = self
            .members
            .keys()
            .filter(|name| matches!(name, StreamName::Run(_)));
        let runs = runs.count();
        (runs, self.members.len() - runs)
    }

    async fn consider(
        &mut self,
        engine: &Engine,
        name: StreamName,
        owing: &HashSet<RunId>,
    ) -> Result<(), Error> {
        let (journal, gone) = (engine.journal(), engine.journal().gone(name).await?);
        if gone.as_ref().is_some_and(|gone| gone.archive.is_some()) {
            return Ok(());
        }
        let stored = journal.store.read(&name.to_string()).await?;
        let last = stored.last().map(|bytes| serde_json::from_slice(bytes));
        let last: Option<interlock_core::Record> = last.transpose()?;
        let Some(last) = last.filter(|last| last.at < self.before) else {
            return Ok(());
        };
        let parting = match (name, gone) {
            (_, Some(gone)) => erased(name, gone, &last.kind, &stored)?,
            (StreamName::Run(id), None) if !owing.contains(&id) => {
                let run = journal.fold(id, &stored).await?.run;
                is_closed(&run).then(|| Parting::of_run(journal, &run))
            }
            (StreamName::Conversation(id), None) => idle_conversation(engine, id).await?,
            _ => None,
        };
        let Some(parting) = parting else {
            self.left += 1;
            return Ok(());
        };
        self.add_definitions(journal, &stored).await?;
        self.bytes += stored.iter().map(Vec::len).sum::<usize>();
        self.members.insert(name, (parting, stored.len() as u64));
        Ok(())
    }

    /// Each digest in a payload is tried as the name of one, and so is each in that.
    async fn add_definitions(
        &mut self,
        journal: &Journal,
        stored: &[Vec<u8>],
    ) -> Result<(), Error> {
        let mut named = digests_in(stored);
        while let Some(digest) = named.pop() {
            if !self.definitions.contains(&digest) {
                let definition = journal.store.read(&keys::definition(digest)).await?;
                self.definitions
                    .extend((!definition.is_empty()).then_some(digest));
                named.extend(digests_in(&definition));
            }
        }
        Ok(())
    }
}

/// One whose erasure is unfinished stays.
fn erased(
    name: StreamName,
    gone: Gone,
    last_kind: &str,
    stored: &[Vec<u8>],
) -> Result<Option<Parting>, Error> {
    let (mut chain, mut payloads) = (interlock_core::Chain::new(name.to_string()), 0);
    for bytes in stored {
        payloads += usize::from(chain.follow(bytes)?.payload.is_some());
    }
    Ok((last_kind == ERASED && payloads == 1).then(|| Parting::new(name, gone)))
}

/// The customer of one with an open run is still to hear of it, or to confirm it.
async fn idle_conversation(engine: &Engine, id: ConversationId) -> Result<Option<Parting>, Error> {
    let journal = engine.journal();
    let record = Record::load(journal, id).await?;
    for run in record.conversation.unsettled_runs() {
        let run = journal.run(run).await?;
        if !run.status.has_ended() || run.needs_attention {
            return Ok(None);
        }
    }
    match engine.context.is_seat_taken(id).await? {
        true => Ok(None),
        false => Parting::of_conversation(journal, &record).await.map(Some),
    }
}

/// Runs and conversations together by the time they began, so that a file has both of one period.
struct Candidates<'a>([Lane<'a>; 2]);

struct Lane<'a> {
    walk: Walk<'a>,
    next: Option<(String, StreamName)>,
}

impl<'a> Candidates<'a> {
    async fn new(journal: &'a Journal, after: &str, before: Time) -> Result<Self, Error> {
        let mut lanes = [keys::CONVERSATIONS, keys::RUNS].map(|kind| {
            let (low, high) = (
                format!("{kind}{after}"),
                format!("{kind}{}", RunId::first_at(before)),
            );
            let walk = journal
                .walk(kind)
                .between(Some(low), Some(high), Order::Ascending);
            Lane { walk, next: None }
        });
        for lane in &mut lanes {
            lane.advance().await?;
        }
        Ok(Self(lanes))
    }

    /// With its id.
    async fn next(&mut self) -> Result<Option<(String, StreamName)>, Error> {
        let lanes = self.0.iter_mut().filter(|lane| lane.next.is_some());
        match lanes.min_by(|a, b| a.next.cmp(&b.next)) {
            Some(lane) => lane.advance().await,
            None => Ok(None),
        }
    }
}

impl Lane<'_> {
    /// Gives what was next until now.
    async fn advance(&mut self) -> Result<Option<(String, StreamName)>, Error> {
        let key = self.walk.next().await?;
        let next = key.map(|(key, _)| {
            let named = key.split_once('/').zip(key.parse().ok());
            let named = named.map(|((_, id), name)| (id.to_owned(), name));
            named.ok_or_else(|| Error::Unreadable(format!("the key {key} names no stream")))
        });
        Ok(std::mem::replace(&mut self.next, next.transpose()?))
    }
}
