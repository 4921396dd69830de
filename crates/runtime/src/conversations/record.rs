//! A conversation in the store: its stream of events, and the key that sums it up.

use interlock_core::{Chain, ConversationId, Time};
use interlock_freeform::{Channel, Conversation, Decision, Event, Input, MAX_TURNS, Tally, apply};
use serde::{Deserialize, Serialize};

use crate::journal::{Transaction, payload_of};
use crate::{Error, Journal, keys};

const MAX_STORED_BYTES: usize = 32 << 20;

pub(crate) struct Record {
    pub conversation: Conversation,
    pub events: Vec<(Time, Event)>,
    pub stored_bytes: usize,
    chain: Chain,
}

/// This is a stored format, and holds no personal data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The keyed digest of the name of whoever opened it.
    pub host: String,
    pub channel: Channel,
    pub updated_at: Time,
    pub tally: Tally,
}

impl Record {
    pub fn new(conversation: Conversation) -> Self {
        Self {
            chain: Chain::new(keys::conversation(conversation.id)),
            conversation,
            events: Vec::new(),
            stored_bytes: 0,
        }
    }

    /// Verifies its chain and folds its events.
    pub async fn load(journal: &Journal, id: ConversationId) -> Result<Self, Error> {
        let mut chain = Chain::new(keys::conversation(id));
        let stored = journal.read_unless_gone(chain.stream()).await?;
        let events = stored.iter().map(|bytes| {
            let record = chain.follow(bytes)?;
            Ok((record.at, payload_of(&record)?))
        });
        let events: Vec<(Time, Event)> = events.collect::<Result<_, Error>>()?;
        let Some((_, Event::Heard(Input::Open(opening)))) = events.first() else {
            return Err(Error::UnknownConversation(id));
        };
        let mut conversation = Conversation::new(id, opening.clone());
        for (at, event) in &events {
            apply(&mut conversation, *at, event);
        }
        Ok(Self {
            conversation,
            events,
            chain,
            stored_bytes: stored.iter().map(Vec::len).sum(),
        })
    }

    pub fn is_full(&self) -> bool {
        self.stored_bytes >= MAX_STORED_BYTES || self.conversation.tally.turns >= MAX_TURNS
    }

    /// In one commit with `keys`. After an error this record is not to be used again.
    pub async fn append(
        &mut self,
        journal: &Journal,
        mut keys: Transaction<'_>,
        Decision { at, events }: Decision,
    ) -> Result<(), Error> {
        let mut counts = Tally::default();
        for event in &events {
            counts.add(Tally::of(&self.conversation, event));
            apply(&mut self.conversation, at, event);
        }
        if !self.conversation.is_in_a_turn() {
            keys.set(self.chain.stream(), &self.summary(journal))?;
        }
        let records = events.iter().map(|event| (at, event.kind(), event));
        let commit = keys.into_commit_of(&mut self.chain, records)?;
        self.stored_bytes += commit.records.iter().map(Vec::len).sum::<usize>();
        journal.append_unless_gone(commit).await?;
        super::observe::count(&counts);
        self.events.extend(events.into_iter().map(|it| (at, it)));
        Ok(())
    }

    fn summary(&self, journal: &Journal) -> Summary {
        let conversation = &self.conversation;
        Summary {
            host: keys::person(&journal.secret, &conversation.caller.name),
            channel: conversation.channel,
            updated_at: conversation.now,
            tally: conversation.tally.clone(),
        }
    }
}
