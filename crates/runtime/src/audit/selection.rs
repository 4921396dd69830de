//! The streams that an export's filter admits, in the export's order.

use interlock_audit::{ExportFilter, StreamName};
use interlock_core::{ConversationId, Record, RunId, Time};
use interlock_store::Order;

use crate::journal::{Walk, payload_of};
use crate::{Error, Journal, conversations, keys};

/// Some of what it gives may be too new for the export's last seal.
pub(super) struct Selection<'a> {
    journal: &'a Journal,
    filter: &'a ExportFilter,
    definitions: Walk<'a>,
    actions: std::ops::RangeInclusive<u64>,
    conversations: Walk<'a>,
    runs: Walk<'a>,
}

impl<'a> Selection<'a> {
    pub async fn new(journal: &'a Journal, filter: &'a ExportFilter) -> Result<Self, Error> {
        let (conversations, runs) = match &filter.subject {
            Some(subject) => (
                keys::talks_with(&journal.secret, subject),
                keys::found_by(&journal.secret, subject),
            ),
            None => (keys::sealed(keys::CONVERSATIONS), keys::sealed(keys::RUNS)),
        };
        let last_action = match filter.subject.is_some() || filter.workflow.is_some() {
            true => 0,
            false => journal.last_action().await?,
        };
        let within = |prefix: String, since: Option<Time>| {
            let key = |at: Time| format!("{prefix}{}", RunId::first_at(at));
            let (low, high) = (since.map(key), filter.until.map(key));
            journal.walk(&prefix).between(low, high, Order::Ascending)
        };
        Ok(Self {
            definitions: journal.walk(&keys::sealed(keys::DEFINITIONS)),
            actions: 1..=last_action,
            conversations: within(conversations, None),
            runs: within(runs, filter.since),
            journal,
            filter,
        })
    }

    pub async fn next(&mut self) -> Result<Option<StreamName>, Error> {
        while let Some(name) = self.next_candidate().await? {
            if self.filter.is_whole() || self.admits(name).await? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    async fn next_candidate(&mut self) -> Result<Option<StreamName>, Error> {
        Ok(if let Some(digest) = self.definitions.next_id().await? {
            Some(StreamName::Definition(digest))
        } else if let Some(number) = self.actions.next() {
            Some(StreamName::Action(number))
        } else if let Some(id) = self.conversations.next_id().await? {
            Some(StreamName::Conversation(id))
        } else {
            self.runs.next_id().await?.map(StreamName::Run)
        })
    }

    async fn admits(&self, name: StreamName) -> Result<bool, Error> {
        let ExportFilter { since, until, .. } = *self.filter;
        match name {
            StreamName::Definition(_) => Ok(true),
            StreamName::Action(_) => Ok((self.first_record(name).await?).is_some_and(|first| {
                since <= Some(first.at) && until.is_none_or(|until| first.at < until)
            })),
            StreamName::Conversation(id) => self.admits_conversation(id).await,
            StreamName::Run(id) => self.admits_run(id).await,
        }
    }

    /// One that began earlier may hold the message that led to a run of this period.
    async fn admits_conversation(&self, id: ConversationId) -> Result<bool, Error> {
        let key = keys::conversation(id);
        let summary = self.journal.value::<conversations::Summary>(&key).await?;
        Ok(summary.is_some_and(|summary| {
            let proposed = |name| summary.tally.uses.values().any(|it| it.contains_key(name));
            self.filter.since <= Some(summary.updated_at)
                && self.filter.workflow.iter().all(proposed)
        }))
    }

    async fn admits_run(&self, id: RunId) -> Result<bool, Error> {
        if let Some(workflow) = &self.filter.workflow
            && (self.journal.summary(id).await?).is_none_or(|run| run.workflow != *workflow)
        {
            return Ok(false);
        }
        let Some(subject) = &self.filter.subject else {
            return Ok(true);
        };
        // The index also finds an order of that name, and the name in other letters.
        use interlock_dag::{Event::Heard, Input::Start};
        let stored = match self.journal.read_unless_gone(&keys::run(id)).await {
            Err(error) if error.is_gone() => {
                let gone = self.journal.gone(StreamName::Run(id)).await?;
                return Ok(gone.is_some_and(|gone| gone.is_of(self.journal, subject)));
            }
            stored => stored?,
        };
        let first = first_of(&stored)?.as_ref().map(payload_of).transpose()?;
        Ok(matches!(first, Some(Heard(Start(start))) if start.caller.subject == *subject))
    }

    async fn first_record(&self, name: StreamName) -> Result<Option<Record>, Error> {
        first_of(&self.journal.store.read(&name.to_string()).await?)
    }
}

fn first_of(stored: &[Vec<u8>]) -> Result<Option<Record>, Error> {
    let first = stored.first().map(|bytes| serde_json::from_slice(bytes));
    Ok(first.transpose()?)
}
