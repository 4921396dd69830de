//! Listing conversations, and finding the one that proposed a run.

use interlock_core::{ConversationId, RunId, Time};
use interlock_dag::Actor;
use interlock_freeform::{Channel, Event, Input, Tally};
use interlock_store::Order;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Journal;
use super::page::{self, MAX_EXAMINED, Page};
use crate::conversations::{Record, Summary};
use crate::masking::ConversationMask;
use crate::{Error, keys};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ConversationFilter {
    /// The customer that it is with.
    pub subject: Option<String>,
    /// Only those in which this skill was triggered.
    pub skill: Option<String>,
    /// Only those with a denial.
    pub denied: bool,
    /// Only those with a message that no skill fitted.
    pub refused: bool,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    #[param(minimum = 1, maximum = 500, default = 50)]
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedConversation {
    pub id: ConversationId,
    pub channel: Channel,
    /// Who opened it.
    pub caller: String,
    pub subject: String,
    pub tier: String,
    pub started_at: Time,
    pub updated_at: Time,
    /// Up to 200 characters of it, masked where it may hold a sensitive value.
    pub first_message: Option<String>,
    pub tally: Tally,
}

impl Journal {
    /// Newest first.
    pub(crate) async fn conversations(
        &self,
        filter: &ConversationFilter,
    ) -> Result<Page<ListedConversation>, Error> {
        let size = page::size(filter.limit)?;
        let index = match &filter.subject {
            Some(subject) => keys::talks_with(&self.secret, subject),
            None => keys::CONVERSATIONS.to_owned(),
        };
        let cursor = filter.cursor.as_deref().map(str::parse::<ConversationId>);
        let cursor = cursor.transpose().map_err(|_| page::bad_cursor())?;
        let before = cursor.map(|id| format!("{index}{id}"));
        let mut candidates = self.walk(&index).between(None, before, Order::Descending);
        let (mut items, mut examined, mut last, mut read) = (Vec::new(), 0, None, 0);
        let next = loop {
            let Some((key, _)) = candidates.next().await? else {
                break None;
            };
            if items.len() == size || examined == MAX_EXAMINED || read >= page::MAX_READ_BYTES {
                break last.map(|id: ConversationId| id.to_string());
            }
            let id = key[index.len()..].parse();
            let id = id.map_err(|_| Error::Unreadable(format!("the key {key} has no id")))?;
            (examined, last) = (examined + 1, Some(id));
            let summary = self.value::<Summary>(&keys::conversation(id)).await?;
            if summary.is_some_and(|summary| filter.admits(&summary.tally)) {
                let record = match Record::load(self, id).await {
                    Err(error) if error.is_gone() => continue,
                    record => record?,
                };
                read += record.stored_bytes;
                let mask = self.mask_of_conversation(&record).await?;
                items.push(ListedConversation::of(record, &mask));
            }
        };
        self.store.sync().await?;
        Ok(Page { items, next })
    }

    /// A proposed run has its conversation's session, which is either that one's id or its name.
    pub(crate) async fn conversation_of(
        &self,
        run: RunId,
    ) -> Result<Option<ConversationId>, Error> {
        let history = self.load_first(run, 1).await?;
        let Some((_, interlock_dag::Event::Heard(interlock_dag::Input::Start(start)))) =
            history.events.first()
        else {
            return Ok(None);
        };
        let (caller, true) = (&start.caller, start.proposed) else {
            return Ok(None);
        };
        let host = Actor::plain_name(&caller.actor.name);
        let tier = caller.tier.as_deref().unwrap_or_default();
        let mut candidates = Vec::from_iter(caller.session.parse::<ConversationId>());
        for channel in [Channel::Chat, Channel::Agent].map(|channel| channel.to_string()) {
            let name = [&*host, &caller.subject, tier, &channel, &caller.session];
            let key = keys::talk(&self.secret, name);
            candidates.extend(self.value::<ConversationId>(&key).await?);
        }
        for id in candidates {
            match Record::load(self, id).await {
                Ok(record) if record.conversation.runs().any(|news| news.run == run) => {
                    return Ok(Some(id));
                }
                Ok(_) | Err(Error::UnknownConversation(_)) => {}
                Err(error) if error.is_gone() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}

impl ConversationFilter {
    fn admits(&self, tally: &Tally) -> bool {
        (self.skill.iter()).all(|skill| tally.triggers.contains_key(skill))
            && !(self.denied && tally.denials.is_empty())
            && !(self.refused && tally.refused == 0)
    }
}

impl ListedConversation {
    fn of(record: Record, mask: &ConversationMask) -> Self {
        let first_message = record.events.iter().find_map(|(_, event)| match event {
            Event::Heard(Input::Message { text, .. }) => {
                Some(format!("{:.200}", mask.message(text)))
            }
            _ => None,
        });
        let mut conversation = record.conversation;
        mask.values.name(&mut conversation.caller.subject);
        mask.values.name(&mut conversation.caller.name);
        Self {
            id: conversation.id,
            channel: conversation.channel,
            caller: conversation.caller.name,
            subject: conversation.caller.subject,
            tier: conversation.caller.tier,
            started_at: conversation.started_at,
            updated_at: conversation.now,
            first_message,
            tally: conversation.tally,
        }
    }
}
