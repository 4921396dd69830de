//! One task for each run that has work to do. A run at rest has no task and is not in memory.

mod commit;
mod needs;
mod registry;
mod shared;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use interlock_core::{Chain, RunId, Secret};
use interlock_dag::{CallId, Effect, Input, Reply, Request, Run, RunView, Setup, Status, pending};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

pub(crate) use registry::Registry;

use crate::host::RunClock;
use crate::http::Backends;
use crate::keys::RequestKey;
use crate::{Error, Host, Journal, Project};

/// A release wakes the next in line at once. Looking again as well keeps that from mattering.
const POLL_WHILE_QUEUED: Duration = Duration::from_millis(500);

/// What all the drivers of one engine share.
pub(crate) struct Context {
    pub journal: Journal,
    pub project: Project,
    pub backends: Arc<Backends>,
    pub setup: Setup,
    pub secret: Secret,
    pub host: Host,
    pub registry: Registry,
    /// Its store is thrown away afterwards, and its one run is a dry run.
    pub is_dry: bool,
}

pub(crate) type Outcome = Result<RunView, Error>;

pub(crate) struct Message {
    pub input: Input,
    /// Told at once if the input is not taken, and otherwise when the run next comes to rest.
    pub waiter: Option<oneshot::Sender<Outcome>>,
}

/// A run that is not in the store yet.
pub(crate) struct NewRun {
    pub run: Run,
    pub request_key: Option<(String, RequestKey)>,
}

struct Driver {
    context: Arc<Context>,
    run: Run,
    chain: Chain,
    clock: RunClock,
    request_key: Option<(String, RequestKey)>,
    /// The journal shows work under way that this driver did not begin, and has not yet taken over.
    cut_off: bool,
    backends_checked: bool,
    sent: HashMap<CallId, AbortHandle>,
    replies: JoinSet<(CallId, Reply)>,

    waiters: Vec<oneshot::Sender<Outcome>>,
}

impl Driver {
    async fn open(context: Arc<Context>, id: RunId, new: Option<NewRun>) -> Result<Self, Error> {
        let (run, chain, request_key) = match new {
            Some(NewRun { run, request_key }) => {
                (run, Chain::new(crate::keys::run(id)), request_key)
            }
            None => context
                .journal
                .load(id)
                .await
                .map(|history| (history.run, history.chain, None))?,
        };
        Ok(Self {
            clock: RunClock::new(&context.host, run.updated_at()),
            cut_off: chain.length() > 0 && has_work(&run),
            backends_checked: false,
            context,
            run,
            chain,
            request_key,
            sent: HashMap::new(),
            replies: JoinSet::new(),

            waiters: Vec::new(),
        })
    }

    /// Returns when the run is at rest and has no message left.
    async fn drive(&mut self, mailbox: &mut mpsc::UnboundedReceiver<Message>) -> Result<(), Error> {
        loop {
            if self.is_at_rest() {
                self.waiters
                    .drain(..)
                    .for_each(|waiter| drop(waiter.send(Ok(self.run.view()))));
                let Some(message) = self.context.registry.next_or_retire(self.run.id(), mailbox)
                else {
                    return Ok(());
                };
                self.take(message).await?;
                continue;
            }
            self.dispatch();
            let pause = self.pause();
            let message = tokio::select! {
                Some(message) = mailbox.recv() => message,
                Some(joined) = self.replies.join_next() => match joined {
                    Ok((call, reply)) if self.sent.remove(&call).is_some() => Message { input: Input::Reply { call, reply }, waiter: None },
                    Err(error) if error.is_panic() => return Err(Error::DriverLost(self.run.id())),
                    Ok(_) | Err(_) => continue,
                },
                () = tokio::time::sleep(pause) => Message { input: Input::Wake, waiter: None },
            };
            self.take(message).await?;
        }
    }

    fn is_at_rest(&self) -> bool {
        self.cut_off || self.chain.length() == 0 || !has_work(&self.run)
    }

    async fn take(&mut self, Message { input, waiter }: Message) -> Result<(), Error> {
        let denial = match self.commit(input).await {
            Ok(()) => {
                self.waiters.extend(waiter);
                return Ok(());
            }
            Err(Error::Denied(denied)) => Error::Denied(denied),
            Err(error) => {
                self.waiters.extend(waiter);
                return Err(error);
            }
        };
        // A vote that came too late is what shows that the deadline passed with nobody driving.
        let overdue = self
            .run
            .deadline()
            .is_some_and(|deadline| deadline <= self.clock.now());
        let woken = if overdue {
            self.commit(Input::Wake).await
        } else {
            Ok(())
        };
        if let Some(waiter) = waiter {
            drop(waiter.send(Err(denial)));
        }
        woken
    }

    /// The only place from which a call leaves, and it sees only what has been committed.
    fn dispatch(&mut self) {
        let requests: Vec<Request> = requests(&self.run).collect();
        self.sent.retain(|call, task| {
            let wanted = requests.iter().any(|request| request.call == *call);
            if !wanted {
                task.abort();
            }
            wanted
        });
        for request in requests {
            let (backends, clock) = (self.context.backends.clone(), self.clock.clone());
            self.sent.entry(request.call).or_insert_with(|| {
                self.replies.spawn(async move {
                    let pause = clock.until(request.not_before);
                    if !pause.is_zero() {
                        tokio::time::sleep(pause).await;
                    }
                    (request.call, backends.send(&request, &clock).await)
                })
            });
        }
    }

    fn pause(&self) -> Duration {
        let timer = self.run.deadline().map(|at| self.clock.until(at));
        let poll = self.run.queued_behind().map(|_| POLL_WHILE_QUEUED);
        timer.into_iter().chain(poll).min().unwrap_or(Duration::MAX)
    }
}

fn requests(run: &Run) -> impl Iterator<Item = Request> {
    pending(run).into_iter().filter_map(|effect| match effect {
        Effect::Send(request) => Some(request),
        Effect::Wake(_) => None,
    })
}

fn has_work(run: &Run) -> bool {
    run.status() == Status::Running || requests(run).next().is_some()
}
