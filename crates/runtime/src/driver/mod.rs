//! One task for each run that has work to do. A run at rest has no task and is not in memory.

mod commit;
mod context;
mod line;
mod needs;
mod observe;
mod registry;
mod shared;
mod standing;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use interlock_core::{Chain, RunId};
use interlock_dag::{CallId, Input, Reply, Request, Run, RunView, Status, requests};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

pub(crate) use context::{Context, Loaded};
use line::Line;
pub(crate) use registry::Slot;
use standing::Standing;

use crate::Error;
use crate::host::RunClock;
use crate::index::Indexed;
use crate::keys::{self, RequestKey};

/// A release wakes the next in line at once. Looking again as well keeps that from mattering.
const POLL_WHILE_QUEUED: Duration = Duration::from_millis(500);
/// A longer queue looks less often, since each look reads all of it.
const QUEUED_FOR_EACH_POLL: usize = 100;
/// The same for what another node does to a run.
const POLL_WHILE_SHARED: Duration = Duration::from_secs(1);

pub(crate) type Outcome = Result<RunView, Error>;

struct Message {
    input: Input,
    /// Told at once if the input is not taken, and otherwise when the run next comes to rest.
    waiter: Option<oneshot::Sender<Outcome>>,
    /// Dropped once the input is in the journal, or its waiter has been told why not.
    receipt: Option<oneshot::Sender<()>>,
}

impl From<Input> for Message {
    fn from(input: Input) -> Self {
        Self {
            input,
            waiter: None,
            receipt: None,
        }
    }
}

/// A run that is not in the store yet.
pub(crate) struct NewRun {
    pub run: Run,
    pub request_keys: Vec<(String, RequestKey)>,
    pub slot: Slot,
}

/// How a run that has no driver is to get one.
enum Opening {
    New(Box<NewRun>),
    /// With its place in the backlog, if that is where it comes from.
    Stored(Option<Slot>),
}

struct Driver {
    context: Arc<Context>,
    /// What its last commit was decided under. Calls go to the places that the journal names.
    loaded: Arc<Loaded>,
    run: Run,
    chain: Chain,
    indexed: Indexed,
    clock: RunClock,
    request_keys: Vec<(String, RequestKey)>,
    standing: Standing,
    /// It was loaded after the message that it is about to take was sent.
    is_fresh: bool,
    tools_checked: bool,
    sent: HashMap<CallId, AbortHandle>,
    /// With no reply for a notification that was taken out of its line.
    replies: JoinSet<(CallId, Option<Reply>)>,
    /// Such notifications, if only the engine is stopping.
    left_for_next_engine: HashSet<CallId>,
    line: Line,
    waiters: Vec<oneshot::Sender<Outcome>>,
    /// Someone has been told the error that ends this driver, so the log need not be.
    has_told_why: bool,
    _slots: (Slot, Option<Slot>),
    /// While its run queues at a lock.
    queued: Option<Slot>,
}

impl Driver {
    async fn open(context: Arc<Context>, id: RunId, opening: Opening) -> Result<Self, Error> {
        let (run, chain, indexed, request_keys, slots) = match opening {
            Opening::New(new) => (
                new.run,
                Chain::new(keys::run(id)),
                Indexed::default(),
                new.request_keys,
                (new.slot, None),
            ),
            Opening::Stored(backlog) => {
                let history = context.journal.load(id).await?;
                let indexed = Indexed::of(&context.journal.secret, &history.run);
                let slot = context.registry.slot(&history.run.plan().name);
                (
                    history.run,
                    history.chain,
                    indexed,
                    Vec::new(),
                    (slot, backlog),
                )
            }
        };
        Ok(Self {
            clock: RunClock::new(&context.host, run.updated_at()),
            standing: match chain.length() {
                0 => Standing::Own(None),
                _ => Standing::of_stored(&run),
            },
            is_fresh: true,
            tools_checked: false,
            loaded: context.loaded(),
            context,
            run,
            chain,
            indexed,
            request_keys,
            sent: HashMap::new(),
            replies: JoinSet::new(),
            left_for_next_engine: HashSet::new(),
            line: Line::default(),
            waiters: Vec::new(),
            has_told_why: false,
            _slots: slots,
            queued: None,
        })
    }

    /// Returns when the run is at rest and has no message left.
    async fn drive(&mut self, mailbox: &mut mpsc::UnboundedReceiver<Message>) -> Result<(), Error> {
        let mut draining = self.context.draining.subscribe();
        loop {
            if self.is_at_rest() {
                self.answer_waiters().await?;
                let Some(message) = self.context.registry.next_or_retire(self.run.id(), mailbox)
                else {
                    return Ok(());
                };
                self.take(message).await?;
                continue;
            }
            if self.standing.is_own() {
                self.dispatch();
            }
            let pause = self.pause();
            let message = tokio::select! {
                // In a fixed order, so that a simulation repeats.
                biased;
                Some(joined) = self.replies.join_next() => match joined {
                    Ok((call, None)) if self.run.reason().is_none() => {
                        self.left_for_next_engine.insert(call);
                        continue;
                    }
                    Ok((call, reply)) if self.sent.remove(&call).is_some() => {
                        Input::Reply { call, reply: reply.unwrap_or_else(taken_back) }.into()
                    }
                    Err(error) if error.is_panic() => return Err(Error::DriverLost(self.run.id())),
                    Ok(_) | Err(_) => continue,
                },
                Some(cleared) = self.line.cleared() => cleared.into(),
                Some(message) = mailbox.recv() => message,
                () = tokio::time::sleep(pause) => Input::Wake.into(),
                Ok(()) = draining.changed() => continue,
            };
            self.take(message).await?;
        }
    }

    fn is_at_rest(&self) -> bool {
        match self.standing {
            Standing::Own(_) => {
                self.chain.length() == 0 || !has_work(&self.run) || self.is_drained()
            }
            Standing::Guest(_) => {
                self.context.is_draining() || self.waiters.iter().all(oneshot::Sender::is_closed)
            }
            Standing::CutOff | Standing::Orphaned => true,
        }
    }

    /// What is in flight and has an effect is heard out. Reads and resends are the next engine's.
    fn is_drained(&self) -> bool {
        let has_effect = |request: Request| {
            (request.write.is_some() || request.tool.is_notify())
                && !self.left_for_next_engine.contains(&request.call)
        };
        self.context.is_draining() && !requests(&self.run).any(has_effect)
    }

    async fn answer_waiters(&mut self) -> Result<(), Error> {
        // Only a run that comes to rest by itself has been synced on the way.
        if self.run.status() == Status::Running && !self.waiters.is_empty() {
            self.context.journal.store.sync().await?;
        }
        for waiter in self.waiters.drain(..) {
            drop(waiter.send(Ok(self.run.view_at(self.clock.now()))));
        }
        Ok(())
    }

    async fn take(
        &mut self,
        Message {
            input,
            waiter,
            receipt,
        }: Message,
    ) -> Result<(), Error> {
        self.waiters.retain(|waiter| !waiter.is_closed());
        let (error, outcome) = match self.commit(input).await {
            Ok(()) => {
                self.waiters.extend(waiter);
                return Ok(());
            }
            Err(denial @ Error::Denied(_)) => (denial, self.fire_if_overdue().await),
            Err(error) => (self.explain(error.clone()), Err(error)),
        };
        if let Some(waiter) = waiter {
            drop(waiter.send(Err(error)));
            self.has_told_why = outcome.is_err();
        }
        drop(receipt);
        outcome
    }

    /// A vote that came too late is what shows that the deadline passed with nobody driving.
    async fn fire_if_overdue(&mut self) -> Result<(), Error> {
        match self.run.deadline() {
            Some(deadline) if deadline <= self.clock.now() => self.commit(Input::Wake).await,
            Some(_) | None => Ok(()),
        }
    }

    /// Whoever hears that the store failed must not take it that nothing was written.
    fn explain(&self, error: Error) -> Error {
        match error {
            Error::Store(cause) if self.run.may_have_written() => Error::CutOffAfterWrite {
                run: self.run.id(),
                cause,
            },
            other => other,
        }
    }

    /// The only place from which a call leaves, and it sees only what has been committed.
    fn dispatch(&mut self) {
        let requests: Vec<Request> = requests(&self.run).collect();
        (self.line).close_if(self.run.reason().is_some() || self.context.is_draining());
        self.sent.retain(|call, task| {
            let wanted = requests.iter().any(|request| request.call == *call);
            if !wanted {
                task.abort();
            }
            wanted
        });
        for request in requests {
            let (loaded, clock) = (self.loaded.clone(), self.clock.clone());
            self.sent.entry(request.call).or_insert_with(|| {
                let access = self.line.access_for(&request, &loaded);
                self.replies.spawn(async move {
                    let pause = clock.until(request.not_before);
                    if !pause.is_zero() {
                        tokio::time::sleep(pause).await;
                    }
                    let reply = match access.await {
                        Some(access) => Some(loaded.tools.send(&request, &clock, access).await),
                        None => None,
                    };
                    (request.call, reply)
                })
            });
        }
        self.line.follow(&self.run, &self.context);
    }

    fn pause(&self) -> Duration {
        if self.standing.is_guest() {
            return POLL_WHILE_SHARED;
        }
        let timer = self.run.deadline().map(|at| self.clock.until(at));
        let polls = 1 + self.run.queue_length() / QUEUED_FOR_EACH_POLL;
        let queued = (self.run.queued_behind()).map(|_| POLL_WHILE_QUEUED * polls as u32);
        let shared = (self.context.journal.node.as_ref()).map(|_| POLL_WHILE_SHARED);
        let pauses = [timer, queued, shared].into_iter().flatten();
        pauses.min().unwrap_or(Duration::MAX)
    }
}

fn taken_back() -> Reply {
    Reply::NotSent {
        cause: "the run stopped while it waited for its turn".to_owned(),
    }
}

fn has_work(run: &Run) -> bool {
    run.status() == Status::Running || requests(run).next().is_some()
}
