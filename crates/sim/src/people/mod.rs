//! Callers and operators. They are careless, but they write down all that they do and are told.

mod approvers;
mod callers;
mod managers;
mod resolvers;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use interlock_runtime::{Actor, Engine, Error, RunFilter, RunView, Status};

use crate::clock::span;
use crate::evidence::Ticket;
use crate::fleet::{Fleet, Miss};
use crate::world::World;

pub struct People {
    fleet: Arc<Fleet>,
    world: Arc<World>,
    have_left: AtomicBool,
    comments: AtomicUsize,
}

fn supervisor() -> Actor {
    Actor::new("sam", &["support"])
}

impl People {
    pub fn new(fleet: &Arc<Fleet>) -> Arc<Self> {
        Arc::new(Self {
            fleet: fleet.clone(),
            world: fleet.world.clone(),
            have_left: AtomicBool::new(false),
            comments: AtomicUsize::new(0),
        })
    }

    /// Nobody follows a run any longer, so whatever moves from now on, the engine moves.
    pub fn leave(&self) {
        self.have_left.store(true, Ordering::Relaxed);
    }

    fn have_left(&self) -> bool {
        self.have_left.load(Ordering::Relaxed)
    }

    fn note<T>(&self, ticket: usize, change: impl FnOnce(&mut Ticket) -> T) -> T {
        change(&mut self.world.evidence().tickets[ticket])
    }

    /// A call that answers with the ticket's run. Some wait for it to come to rest, and some do not.
    async fn ask<Work>(
        &self,
        ticket: usize,
        work: impl FnOnce(Engine) -> Work,
    ) -> Result<RunView, Miss>
    where
        Work: Future<Output = Result<RunView, Error>>,
    {
        let patience = span(
            self.world
                .dice
                .pick([0, 40, 30_000, 30_000, 30_000, 30_000]),
        );
        let run = (self.fleet.call(|engine| work(engine.within(patience)))).await?;
        self.world.witness((run.id, run.status as u8));
        self.note(ticket, |it| it.told.push((run.id, run.status)));
        Ok(run)
    }

    /// As `ask`, with a comment by which the auditor can find the command in the journal.
    async fn command<Work>(
        &self,
        ticket: usize,
        work: impl FnOnce(Engine, String) -> Work,
    ) -> Result<RunView, Miss>
    where
        Work: Future<Output = Result<RunView, Error>>,
    {
        let comment = self.new_comment();
        let run = (self.ask(ticket, |engine| work(engine, comment.clone()))).await?;
        self.world.evidence().acknowledged_comments.push(comment);
        Ok(run)
    }

    fn new_comment(&self) -> String {
        format!("note {}", self.comments.fetch_add(1, Ordering::Relaxed))
    }

    /// `None` if no node answered.
    pub async fn runs_that_are(&self, status: Status) -> Option<Vec<RunView>> {
        let list = |engine: Engine| async move { list(engine.journal(), Some(status)).await };
        self.fleet.call(list).await.ok()
    }
}

pub async fn list(
    journal: &interlock_runtime::Journal,
    status: Option<Status>,
) -> Result<Vec<RunView>, Error> {
    let (mut filter, mut runs) = (RunFilter::default(), Vec::new());
    (filter.status, filter.limit) = (status, Some(interlock_runtime::MAX_PAGE_ITEMS));
    loop {
        let page = journal.runs(&filter).await?;
        runs.extend(page.items);
        filter.cursor = page.next;
        if filter.cursor.is_none() {
            return Ok(runs);
        }
    }
}
