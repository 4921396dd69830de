//! Opening a conversation, or finding the one that a session already has.

use std::time::Duration;

use interlock_audit::StreamName;
use interlock_core::ConversationId;
use interlock_dag::Actor;
use interlock_freeform::{Channel, Conversation, Input, Opening};
use interlock_skills::Caller;
use interlock_spec::DEFAULT_TIER;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Record;
use crate::request::{check_actor, check_name};
use crate::{Engine, Error, Journal, keys};

/// Of an agent's conversation that has no session, and no run that may still move.
const LAPSES_AFTER: Duration = Duration::from_hours(1);

/// The host vouches for all of it, so none of it may come from a model or from the customer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"subject": "c-100"})))]
pub struct NewConversation {
    /// The customer.
    #[schema(min_length = 1, max_length = 256)]
    pub subject: String,
    /// The default is `customer`.
    #[schema(min_length = 1, max_length = 256)]
    pub tier: Option<String>,
    /// Your name for it. The same name, subject and tier give the same conversation again.
    #[schema(min_length = 1, max_length = 256)]
    pub session: Option<String>,
    /// The default is `chat`.
    pub channel: Option<Channel>,
}

impl NewConversation {
    pub fn with(subject: &str) -> Self {
        Self {
            subject: subject.to_owned(),
            tier: None,
            session: None,
            channel: None,
        }
    }
}

impl Engine {
    pub(crate) async fn open_conversation(
        &self,
        by: &Actor,
        new: &NewConversation,
    ) -> Result<Record, Error> {
        let (tier, channel) = (
            new.tier.as_deref().unwrap_or(DEFAULT_TIER),
            new.channel.unwrap_or(Channel::Chat),
        );
        check_actor(by)?;
        check_name("subject", &new.subject)?;
        check_name("tier", tier)?;
        (new.session.iter()).try_for_each(|session| check_name("session", session))?;
        let (journal, loaded) = (self.journal(), self.context.loaded());
        // An agent repeats a broken call on a new connection, and must find its first proposal there.
        let name = (new.session.is_some() || channel == Channel::Agent).then(|| {
            let session = new.session.as_deref().unwrap_or_default();
            let (host, channel) = (Actor::plain_name(&by.name), channel.to_string());
            keys::talk(
                &journal.secret,
                [&host, &new.subject, tier, &channel, session],
            )
        });
        loop {
            let mut keys = journal.transaction();
            let id = ConversationId::new(journal.now(), rand::random());
            let mut session = new.session.clone().unwrap_or_else(|| id.to_string());
            let mut proposals = Vec::new();
            if let Some(name) = &name {
                let mut earlier = None;
                if let Some(id) = keys.get(name).await? {
                    match Record::load(journal, id).await {
                        Err(error) if error.is_gone() => {
                            session = self.session_left_by(id).await?.unwrap_or(session);
                        }
                        record => earlier = Some(record?),
                    }
                }
                if let Some(earlier) = earlier {
                    let goes_on = new.session.is_some() || !self.has_lapsed(&earlier);
                    if goes_on && !earlier.is_full() {
                        journal.store.sync().await?;
                        return Ok(earlier);
                    }
                    // Or filling a conversation would be a way round `excludes`, and to a second payment.
                    if goes_on {
                        session = earlier.conversation.caller.session;
                        proposals = earlier.conversation.proposals;
                        proposals.retain(|it| !it.news.iter().any(|news| news.came_to_nothing));
                    }
                }
                keys.set(name, &id)?;
            }
            keys.set(
                format!("{}{id}", keys::talks_with(&journal.secret, &new.subject)),
                &(),
            )?;
            let caller = Caller {
                name: by.name.clone(),
                roles: by.roles.clone(),
                subject: new.subject.clone(),
                tier: tier.to_owned(),
                session,
            };
            let opening = Opening {
                caller,
                channel,
                proposals,
            };
            let mut record = Record::new(Conversation::new(id, opening.clone()));
            match self
                .hear(&mut record, &loaded, keys, Input::Open(opening))
                .await
            {
                Err(error) if error.is_conflict() => {}
                outcome => {
                    outcome?;
                    journal.store.sync().await?;
                    return Ok(record);
                }
            }
        }
    }

    /// Or erasing or archiving a conversation would be a way round `excludes`.
    async fn session_left_by(&self, id: ConversationId) -> Result<Option<String>, Error> {
        let gone = self.journal().gone(StreamName::Conversation(id)).await?;
        let recent = gone.filter(|it| self.journal().now().since(it.updated_at) < LAPSES_AFTER);
        Ok(recent
            .and_then(|gone| gone.session)
            .map(|it| it.to_string()))
    }

    fn has_lapsed(&self, record: &Record) -> bool {
        let conversation = &record.conversation;
        let is_idle = self.journal().now().since(conversation.now) >= LAPSES_AFTER;
        is_idle && conversation.unsettled_runs().next().is_none()
    }
}

impl Record {
    /// The key by which it is opened again, if any. Also its session, if that is one that no host
    /// has named and that has not lapsed.
    pub async fn name_and_lasting_session(
        &self,
        journal: &Journal,
    ) -> Result<(Option<String>, Option<ConversationId>), Error> {
        let (conversation, caller) = (&self.conversation, &self.conversation.caller);
        let (host, channel) = (
            Actor::plain_name(&caller.name),
            conversation.channel.to_string(),
        );
        let is_recent = journal.now().since(conversation.now) < LAPSES_AFTER;
        for session in [&*caller.session, ""] {
            let name = keys::talk(
                &journal.secret,
                [&host, &caller.subject, &caller.tier, &channel, session],
            );
            if journal.value(&name).await? == Some(conversation.id) {
                let lasts = session.is_empty() && is_recent;
                return Ok((Some(name), caller.session.parse().ok().filter(|_| lasts)));
            }
        }
        Ok((None, None))
    }
}
