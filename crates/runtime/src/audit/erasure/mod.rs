//! Erasing a customer. One commit decides it, for all that is theirs, and from then on none of that
//! can be read or added to. The rest follows from that commit, and can be done again.

mod actions;
mod eraser;
mod job;
mod survey;

use interlock_audit::StreamName;
use interlock_core::{ConversationId, RunId};
use interlock_dag::Actor;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(super) use self::eraser::blanked;
use self::job::Job;
use self::survey::Survey;
use super::archive::Shelf;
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
        let (journal, shelf) = (self.journal(), self.shelf());
        let resumed = self.resume_erasures(order, &shelf).await?;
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
                archives: Vec::from_iter(survey.rewritten.iter().cloned()),
                ..Erasure::of((!order.dry_run).then_some(number), &streams)
            };
            if order.dry_run {
                return Ok(erasure);
            }
            let job = Job::new(self, &shelf, order, &survey).await?;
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
                job.finish(journal, &shelf, number).await?;
                return Ok(erasure);
            }
        }
    }

    /// Gives this customer's, if one was unfinished. Another's must not stand in their way.
    async fn resume_erasures(
        &self,
        order: &ErasureOrder,
        shelf: &Shelf,
    ) -> Result<Option<Erasure>, Error> {
        let (journal, mut own) = (self.journal(), Vec::new());
        let customer = keys::customer(&journal.secret, &order.subject);
        journal.finish_moving(shelf).await?;
        for (number, job) in journal.erasures(keys::ERASING).await? {
            if job.customer == customer {
                own.push((number, job));
            } else if !order.dry_run {
                journal
                    .put_off(job.take_up(journal, shelf, number).await)
                    .await?;
            }
        }
        for (number, job) in journal.erasures(&keys::unreached(&customer)).await? {
            if job.is_within_reach(journal, shelf).await? {
                own.push((number, job));
            }
        }
        let mut resumed = None;
        for (number, mut job) in own {
            job.destroyed.extend(order.destroyed.iter().cloned());
            let streams = Vec::from_iter(job.streams());
            let mut erasure = Erasure::of((!order.dry_run).then_some(number), &streams);
            if !order.dry_run {
                erasure.archives = job.finish(journal, shelf, number).await?;
            }
            resumed = Some(erasure);
        }
        Ok(resumed)
    }
}
