//! Which runs have a driver. Sending a message is the one way to claim a run, after a restart too.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use interlock_core::RunId;
use interlock_dag::Input;
use tokio::sync::{mpsc, oneshot, watch};
use tracing::Instrument;

use super::{Context, Driver, Message, NewRun, Outcome};
use crate::Error;

#[derive(Default)]
pub(crate) struct Registry {
    state: Mutex<State>,
    tasks: watch::Sender<usize>,
}

#[derive(Default)]
struct State {
    mailboxes: HashMap<RunId, mpsc::UnboundedSender<Message>>,
    /// Runs that this engine tried to drive and could not. Nobody should sit in line behind one.
    stuck: HashSet<RunId>,
}

impl Registry {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn idle(&self) {
        drop(self.tasks.subscribe().wait_for(|tasks| *tasks == 0).await);
    }

    pub(super) fn is_stuck(&self, id: RunId) -> bool {
        self.state().stuck.contains(&id)
    }

    /// Under the lock that senders take, so that no message is left in a mailbox with no driver.
    pub(super) fn next_or_retire(
        &self,
        id: RunId,
        mailbox: &mut mpsc::UnboundedReceiver<Message>,
    ) -> Option<Message> {
        let mut state = self.state();
        let message = mailbox.try_recv().ok();
        if message.is_none() {
            state.mailboxes.remove(&id);
            state.stuck.remove(&id);
        }
        message
    }
}

impl Context {
    /// Gives a run an input, and waits until it comes to rest.
    pub async fn ask(self: &Arc<Self>, id: RunId, new: Option<NewRun>, input: Input) -> Outcome {
        let (waiter, outcome) = oneshot::channel();
        self.send(
            id,
            new,
            Message {
                input,
                waiter: Some(waiter),
            },
        );
        outcome.await.unwrap_or(Err(Error::DriverLost(id)))
    }

    pub(super) fn wake(self: &Arc<Self>, id: RunId) {
        // From a dry run's store, another run would send real writes and journal none of them.
        if self.is_dry {
            return;
        }
        self.send(
            id,
            None,
            Message {
                input: Input::Wake,
                waiter: None,
            },
        );
    }

    /// A run that holds a lock may have been cut off, and then only this sets it going.
    pub(super) fn wake_if_undriven(self: &Arc<Self>, id: RunId) {
        let driven = self.registry.state().mailboxes.contains_key(&id);
        if !driven {
            self.wake(id);
        }
    }

    fn send(self: &Arc<Self>, id: RunId, new: Option<NewRun>, message: Message) {
        let mut state = self.registry.state();
        if state
            .mailboxes
            .get(&id)
            .is_none_or(mpsc::UnboundedSender::is_closed)
        {
            let (sender, mailbox) = mpsc::unbounded_channel();
            state.mailboxes.insert(id, sender);
            let work = self.clone().run_driver(id, new, mailbox);
            let counted = Counted::new(&self.registry.tasks);
            tokio::spawn(
                async move {
                    work.await;
                    drop(counted);
                }
                .instrument(tracing::warn_span!("run", %id)),
            );
        }
        if let Some(mailbox) = state.mailboxes.get(&id) {
            drop(mailbox.send(message));
        }
    }

    async fn run_driver(
        self: Arc<Self>,
        id: RunId,
        new: Option<NewRun>,
        mut mailbox: mpsc::UnboundedReceiver<Message>,
    ) {
        let (error, mut waiters, stored) = match Driver::open(self.clone(), id, new).await {
            Ok(mut driver) => match driver.drive(&mut mailbox).await {
                Ok(()) => return,
                Err(Error::Store(cause)) if driver.run.may_have_written() => (
                    Error::CutOffAfterWrite { run: id, cause },
                    driver.waiters,
                    true,
                ),
                Err(error) => (error, driver.waiters, driver.chain.length() > 0),
            },
            Err(error) => (
                error.clone(),
                Vec::new(),
                !matches!(error, Error::UnknownRun(_)),
            ),
        };
        let mut state = self.registry.state();
        state.mailboxes.remove(&id);
        state.stuck.extend(stored.then_some(id));
        waiters.extend(
            std::iter::from_fn(|| mailbox.try_recv().ok()).filter_map(|message| message.waiter),
        );
        if waiters.is_empty() {
            tracing::warn!("it cannot be driven on: {error}");
        }
        waiters
            .into_iter()
            .for_each(|waiter| drop(waiter.send(Err(error.clone()))));
    }
}

/// Counts a task until it has let go of the store, even if it panics.
struct Counted(watch::Sender<usize>);

impl Counted {
    fn new(tasks: &watch::Sender<usize>) -> Self {
        tasks.send_modify(|tasks| *tasks += 1);
        Self(tasks.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.send_modify(|tasks| *tasks -= 1);
    }
}
