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

    fn tier(&self) -> &str {
        self.tier.as_deref().unwrap_or(DEFAULT_TIER)
    }

    fn channel(&self) -> Channel {
        self.channel.unwrap_or(Channel::Chat)
    }

    fn check(&self) -> Result<(), Error> {
        check_name("subject", &self.subject)?;
        check_name("tier", self.tier())?;
        (self.session.iter()).try_for_each(|session| check_name("session", session))
    }

    /// The key by which it is found again. An agent's always has one: it repeats a broken call on a
    /// new connection, and must find its first proposal there.
    fn name(&self, journal: &Journal, by: &Actor) -> Option<String> {
        (self.session.is_some() || self.channel() == Channel::Agent).then(|| {
            let session = self.session.as_deref().unwrap_or_default();
            let (host, channel) = (Actor::plain_name(&by.name), self.channel().to_string());
            keys::talk(
                &journal.secret,
                [&host, &self.subject, self.tier(), &channel, session],
            )
        })
    }

    fn opening(&self, by: &Actor, id: ConversationId) -> Opening {
        Opening {
            caller: Caller {
                name: by.name.clone(),
                roles: by.roles.clone(),
                subject: self.subject.clone(),
                tier: self.tier().to_owned(),
                session: self.session.clone().unwrap_or_else(|| id.to_string()),
            },
            channel: self.channel(),
            proposals: Vec::new(),
        }
    }
}

impl Engine {
    pub(crate) async fn open_conversation(
        &self,
        by: &Actor,
        new: &NewConversation,
    ) -> Result<Record, Error> {
        check_actor(by)?;
        new.check()?;
        let (journal, loaded) = (self.journal(), self.context.loaded());
        let name = new.name(journal, by);
        loop {
            let mut keys = journal.transaction();
            let id = ConversationId::new(journal.now(), rand::random());
            let mut opening = new.opening(by, id);
            if let Some(name) = &name {
                if let Some(earlier) = keys.get(name).await?
                    && let Some(record) = self.go_on_from(earlier, new, &mut opening).await?
                {
                    journal.store.sync().await?;
                    return Ok(record);
                }
                keys.set(name, &id)?;
            }
            let customer = keys::talks_with(&journal.secret, &new.subject);
            keys.set(format!("{customer}{id}"), &())?;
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

    /// Gives the earlier conversation if it can take more. Otherwise `opening` gets what must outlast it.
    async fn go_on_from(
        &self,
        earlier: ConversationId,
        new: &NewConversation,
        opening: &mut Opening,
    ) -> Result<Option<Record>, Error> {
        let record = match Record::load(self.journal(), earlier).await {
            Err(error) if error.is_gone() => {
                if let Some(session) = self.session_left_by(earlier).await? {
                    opening.caller.session = session;
                }
                return Ok(None);
            }
            record => record?,
        };
        if new.session.is_none() && self.has_lapsed(&record) {
            return Ok(None);
        }
        if !record.is_full() {
            return Ok(Some(record));
        }
        // Or filling a conversation would be a way round `excludes`, and to a second payment.
        opening.caller.session = record.conversation.caller.session;
        opening.proposals = record.conversation.proposals;
        (opening.proposals).retain(|it| !it.news.iter().any(|news| news.came_to_nothing));
        Ok(None)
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
