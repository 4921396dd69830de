//! Finding all that is one customer's, and whatever keeps it from being erased.

use std::collections::{BTreeMap, BTreeSet};

use interlock_audit::StreamName;
use interlock_core::{ConversationId, RunId};
use interlock_dag::Run;

use super::{ErasureOrder, actions};
use crate::audit::upkeep::{Parting, hold_still, is_closed};
use crate::conversations::Record;
use crate::journal::Transaction;
use crate::{Engine, Error, Journal, keys, notices};

const MAX_NAMED: usize = 20;

#[derive(Default)]
pub(super) struct Survey {
    partings: Vec<Parting>,
    /// By number, and whether the customer is the caller that it pauses.
    pub actions: BTreeMap<u64, bool>,
    /// The key and id of each.
    pub tokens: Vec<(String, u64)>,
    pub notices: Vec<String>,
    pub archives: BTreeMap<String, BTreeSet<StreamName>>,
    /// Those of the archives that are to be written again.
    pub rewritten: BTreeSet<String>,
    pub destroyed: BTreeSet<String>,
    /// The keys by which the customer's name finds their streams.
    indexed: Vec<String>,
    open: Vec<String>,
}

impl Survey {
    /// A commit of `keys` holds only while none of what was found has moved.
    pub async fn take(
        engine: &Engine,
        order: &ErasureOrder,
        keys: &mut Transaction<'_>,
    ) -> Result<Self, Error> {
        let (journal, subject, mut survey) = (engine.journal(), &order.subject, Self::default());
        let (talks, runs) = (
            keys::talks_with(&journal.secret, subject),
            keys::found_by(&journal.secret, subject),
        );
        // Conversations first, so that no run that one of them has proposed is missed.
        let mut walk = journal.walk(&talks);
        while let Some(id) = walk.next_id().await? {
            let name = StreamName::Conversation(id);
            let found = survey.look_at(engine, name, subject, keys).await?;
            survey.add(found, format!("{talks}{id}"));
        }
        let mut walk = journal.walk(&runs);
        while let Some(id) = walk.next_run().await? {
            let found = (survey.look_at(engine, StreamName::Run(id), subject, keys)).await?;
            survey.add(found, format!("{runs}{id}"));
        }
        survey.refuse_if_open()?;
        survey.check_archives(engine, order).await?;
        let now = journal.now();
        for Parting { gone, .. } in &mut survey.partings {
            (gone.erased_at, gone.customer) = (Some(now), None);
        }
        survey.actions = actions::naming(journal, subject).await?;
        let streams = survey.streams().map(|name| name.to_string()).collect();
        if let Some((_, cause)) = journal.store.find_damage(streams).await?.pop() {
            return Err(Error::Unreadable(format!("{cause}. Nothing was erased")));
        }
        survey.tokens = engine
            .tokens_made_by(|id| survey.actions.contains_key(&id))
            .await?;
        let streams = BTreeSet::from_iter(survey.streams());
        let owed = notices::all_owed(journal).await?.into_iter();
        let theirs = owed.filter(|(_, run)| streams.contains(&StreamName::Run(*run)));
        survey.notices = theirs.map(|(key, _)| key).collect();
        Ok(survey)
    }

    pub fn streams(&self) -> impl Iterator<Item = StreamName> {
        let actions = self.actions.keys().copied().map(StreamName::Action);
        actions.chain(self.partings.iter().map(|it| it.name))
    }

    pub async fn add_to(&self, keys: &mut Transaction<'_>) -> Result<(), Error> {
        for parting in &self.partings {
            parting.add_to(keys).await?;
        }
        let tokens = self.tokens.iter().map(|(key, _)| key);
        for key in tokens.chain(&self.indexed).chain(&self.notices) {
            keys.remove(key);
        }
        Ok(())
    }

    fn add(&mut self, parting: Option<Parting>, indexed_as: String) {
        let Some(parting) = parting else { return };
        if let Some(archive) = parting.gone.archive.clone() {
            self.archives
                .entry(archive)
                .or_default()
                .insert(parting.name);
        }
        self.indexed.push(indexed_as);
        self.partings.push(parting);
    }

    /// The index also finds an order of that name, and the name in other letters.
    async fn look_at(
        &mut self,
        engine: &Engine,
        name: StreamName,
        subject: &str,
        keys: &mut Transaction<'_>,
    ) -> Result<Option<Parting>, Error> {
        let journal = engine.journal();
        hold_still(keys, name).await?;
        match (journal.gone(name).await?, name) {
            (Some(gone), _) => Ok((gone.is_of(journal, subject)).then(|| Parting::new(name, gone))),
            (None, StreamName::Run(id)) => self.run(journal, id, subject).await,
            (None, StreamName::Conversation(id)) => self.conversation(engine, id).await.map(Some),
            (None, _) => Ok(None),
        }
    }

    async fn run(
        &mut self,
        journal: &Journal,
        id: RunId,
        subject: &str,
    ) -> Result<Option<Parting>, Error> {
        let run = journal.load(id).await?.run;
        if run.start().caller.subject != subject {
            return Ok(None);
        }
        self.open.extend((!is_closed(&run)).then(|| why_open(&run)));
        Ok(Some(Parting::of_run(journal, &run)))
    }

    /// A turn that a crash cut off is not under way, and nobody may ever come to end it.
    async fn conversation(
        &mut self,
        engine: &Engine,
        id: ConversationId,
    ) -> Result<Parting, Error> {
        let journal = engine.journal();
        if engine.context.is_seat_taken(id).await? {
            self.open
                .push(format!("conversation {id} has a turn under way"));
        }
        let record = Record::load(journal, id).await?;
        Parting::of_conversation(journal, &record).await
    }

    fn refuse_if_open(&mut self) -> Result<(), Error> {
        let mut open = std::mem::take(&mut self.open);
        if open.len() > MAX_NAMED {
            let more = open.drain(MAX_NAMED..).count();
            open.push(format!("and {more} more"));
        }
        match open.is_empty() {
            true => Ok(()),
            false => Err(Error::StillOpen(open)),
        }
    }

    /// All that could stop the erasure halfway is tried before it begins.
    async fn check_archives(&mut self, engine: &Engine, order: &ErasureOrder) -> Result<(), Error> {
        let (journal, shelf) = (engine.journal(), engine.shelf());
        for (name, streams) in &self.archives {
            let copies = shelf.copies(journal, name, order.destroyed.contains(name))?;
            self.destroyed
                .extend(copies.is_empty().then(|| name.clone()));
            for copy in copies {
                if copy.fetch(journal, streams).await?.is_any_in_the_file {
                    self.rewritten.insert(name.clone());
                }
            }
        }
        match self.rewritten.is_empty() {
            true => Ok(()),
            false => journal.check_signer().await,
        }
    }
}

fn why_open(run: &Run) -> String {
    let (id, workflow) = (run.id(), &run.start().workflow);
    let state = match run.status() {
        status if !status.has_ended() => format!("is {status}").replace('_', " "),
        _ if run.needs_attention() => "has standing writes that nobody has acknowledged".to_owned(),
        _ => "has a call under way".to_owned(),
    };
    format!("run {id} of {workflow} {state}")
}
