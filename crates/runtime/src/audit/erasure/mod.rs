//! Erasing a customer. One commit decides it, for all that is theirs, and from then on none of that
//! can be read or added to. The rest follows from that commit, and can be done again.

mod actions;
mod job;
mod survey;

use interlock_audit::StreamName;
use interlock_core::{ConversationId, RunId};
use interlock_dag::Actor;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::job::Job;
use self::survey::Survey;
use super::upkeep::put_off;
use crate::request::{check_actor, check_name};
use crate::{Action, Engine, Error, keys};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ErasureOrder {
    /// The customer, spelt exactly as their runs have it.
    #[schema(min_length = 1, max_length = 256)]
    pub subject: String,
    /// Makes every check, and changes nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// The names of archives that no longer exist anywhere, and so need not be put back.
    #[serde(default)]
    pub destroyed: Vec<String>,
}

/// What was erased, or would be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Erasure {
    /// The number of the action that records it. Null for a dry run.
    pub erasure: Option<u64>,
    pub runs: Vec<RunId>,
    pub conversations: Vec<ConversationId>,
    /// Those that named the customer: their tokens, and pauses.
    pub actions: Vec<u64>,
    /// Those that are revoked by it.
    pub tokens: Vec<u64>,
    /// How many callbacks and chat messages were still owed, and are not sent.
    pub notices: usize,
    /// Those that are written again.
    pub archives: Vec<String>,
}

impl ErasureOrder {
    pub fn of(subject: &str) -> Self {
        Self {
            subject: subject.to_owned(),
            dry_run: false,
            destroyed: Vec::new(),
        }
    }
}

impl Erasure {
    fn of(erasure: Option<u64>, streams: &[StreamName]) -> Self {
        let mut all = Self {
            erasure,
            ..Self::default()
        };
        for stream in streams {
            match *stream {
                StreamName::Run(id) => all.runs.push(id),
                StreamName::Conversation(id) => all.conversations.push(id),
                StreamName::Action(number) => all.actions.push(number),
                StreamName::Definition(_) => {}
            }
        }
        all
    }
}

impl Engine {
    /// Once this returns, the payloads are in no file of the store, and in no archive.
    pub async fn erase(&self, order: &ErasureOrder, by: Actor) -> Result<Erasure, Error> {
        check_actor(&by)?;
        check_name("subject", &order.subject)?;
        let (engine, order) = (self.clone(), order.clone());
        let work = async move || engine.erase_in_turn(&order, &by).await;
        self.journal().in_turn(work).await
    }

    async fn erase_in_turn(&self, order: &ErasureOrder, by: &Actor) -> Result<Erasure, Error> {
        if self.is_draining() {
            return Err(Error::ShuttingDown);
        }
        let (journal, resumed) = (self.journal(), self.resume_erasures(order).await?);
        loop {
            let mut acting = journal.begin_action().await?;
            let survey = Survey::take(self, order, &mut acting.keys).await?;
            if survey.streams().next().is_none() {
                return resumed.ok_or(Error::UnknownCustomer);
            }
            let (number, streams) = (acting.number, Vec::from_iter(survey.streams()));
            let erasure = Erasure {
                tokens: Vec::from_iter(survey.tokens.iter().map(|(_, id)| *id)),
                notices: survey.notices.len(),
                archives: Vec::from_iter(survey.archives.keys().cloned()),
                ..Erasure::of((!order.dry_run).then_some(number), &streams)
            };
            if order.dry_run {
                return Ok(erasure);
            }
            let job = Job::new(self, order, &survey).await?;
            survey.add_to(&mut acting.keys).await?;
            acting.keys.set(keys::erasing(number), &job)?;
            acting.keys.set(keys::LAST_ERASURE, &number)?;
            let action = Action::CustomerErased {
                runs: erasure.runs.len(),
                conversations: erasure.conversations.len(),
                revoked: erasure.tokens.clone(),
                destroyed: Vec::from_iter(survey.destroyed),
            };
            if acting.commit(Some(by), action).await? {
                self.admissions.forget().await;
                job.finish(journal, number, &order.destroyed).await?;
                return Ok(erasure);
            }
        }
    }

    /// Gives this customer's, if one was unfinished. Another's must not stand in their way.
    async fn resume_erasures(&self, order: &ErasureOrder) -> Result<Option<Erasure>, Error> {
        let (journal, mut resumed) = (self.journal(), None);
        let customer = keys::customer(&journal.secret, &order.subject);
        journal.finish_moving().await?;
        for (number, job) in journal.unfinished_erasures().await? {
            let is_theirs = job.customer == customer;
            let destroyed = if is_theirs { &order.destroyed[..] } else { &[] };
            let outcome = match order.dry_run {
                true => Ok(()),
                false => job.finish(journal, number, destroyed).await,
            };
            if is_theirs {
                outcome?;
                resumed = Some(Erasure::of(
                    (!order.dry_run).then_some(number),
                    &job.streams,
                ));
            } else {
                put_off(outcome)?;
            }
        }
        Ok(resumed)
    }
}
