//! Which runs have a driver. Sending a message is the one way to claim a run, after a restart too.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use interlock_core::RunId;
use interlock_dag::Input;
use tokio::sync::{mpsc, oneshot, watch};
use tracing::Instrument;

use super::{Context, Driver, Message, NewRun, Opening, Outcome};
use crate::Error;
use crate::mutex::locked;

#[derive(Default)]
pub(crate) struct Registry {
    state: Mutex<State>,
    /// How many runs of each workflow have a driver.
    live: Counts,
    /// How many of those the background loop took up.
    backlog: Counts,
    /// How many of them queue at a lock.
    queued: Counts,
    tasks: watch::Sender<usize>,
}

type Counts = Mutex<HashMap<String, watch::Sender<usize>>>;

#[derive(Default)]
struct State {
    mailboxes: HashMap<RunId, mpsc::UnboundedSender<Message>>,
    /// Runs that this engine tried to drive and could not. Nobody should sit in line behind one.
    stuck: HashSet<RunId>,
}

/// Counts for one until it is dropped, even by a panic.
pub(crate) struct Slot(watch::Sender<usize>);

impl Slot {
    fn new(count: &watch::Sender<usize>) -> Self {
        count.send_modify(|count| *count += 1);
        Self(count.clone())
    }

    fn among(counts: &Counts, workflow: &str) -> Self {
        Self::new(locked(counts).entry(workflow.to_owned()).or_default())
    }

    fn within(counts: &Counts, workflow: &str, limit: usize) -> Option<Self> {
        let mut counts = locked(counts);
        let count = counts.entry(workflow.to_owned()).or_default();
        let has_room = *count.borrow() < limit;
        has_room.then(|| Self::new(count))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

impl Registry {
    pub async fn idle(&self) {
        drop(self.tasks.subscribe().wait_for(|tasks| *tasks == 0).await);
    }

    pub fn live_runs(&self) -> impl Iterator<Item = (String, usize)> + use<> {
        let live = locked(&self.live).clone();
        live.into_iter()
            .map(|(workflow, count)| (workflow, *count.borrow()))
    }

    /// For a run that exists already. A vote or a turn at a lock is never turned away.
    pub(super) fn slot(&self, workflow: &str) -> Slot {
        Slot::among(&self.live, workflow)
    }

    /// Up to as many again may queue at locks, so that one hot order shuts out no other.
    pub fn slot_within(&self, workflow: &str, limit: usize) -> Option<Slot> {
        let queued = locked(&self.queued)
            .get(workflow)
            .map_or(0, |it| *it.borrow());
        Slot::within(&self.live, workflow, limit + queued.min(limit))
    }

    pub(super) fn queued_slot(&self, workflow: &str) -> Slot {
        Slot::among(&self.queued, workflow)
    }

    /// Counted apart, so that no stream of new runs can keep a timer from firing.
    pub fn backlog_slot(&self, workflow: &str, limit: usize) -> Option<Slot> {
        Slot::within(&self.backlog, workflow, limit)
    }

    pub fn is_driven(&self, id: RunId) -> bool {
        locked(&self.state)
            .mailboxes
            .get(&id)
            .is_some_and(|mailbox| !mailbox.is_closed())
    }

    pub fn is_stuck(&self, id: RunId) -> bool {
        locked(&self.state).stuck.contains(&id)
    }

    /// Under the lock that senders take, so that no message is left in a mailbox with no driver.
    pub(super) fn next_or_retire(
        &self,
        id: RunId,
        mailbox: &mut mpsc::UnboundedReceiver<Message>,
    ) -> Option<Message> {
        let mut state = locked(&self.state);
        let message = mailbox.try_recv().ok();
        if message.is_none() {
            state.mailboxes.remove(&id);
            state.stuck.remove(&id);
        }
        message
    }
}

impl Context {
    /// Gives a run an input, and waits until it comes to rest. Patience is counted from when the
    /// input was taken, so a run that is told as `running` has it in its journal.
    pub async fn ask(
        self: &Arc<Self>,
        id: RunId,
        new: Option<NewRun>,
        input: Input,
        patience: Duration,
    ) -> Outcome {
        let ((waiter, outcome), (receipt, taken)) = (oneshot::channel(), oneshot::channel());
        let message = Message {
            input,
            waiter: Some(waiter),
            receipt: Some(receipt),
        };
        let opening = new.map_or(Opening::Stored(None), |new| Opening::New(Box::new(new)));
        if !self.send(id, opening, message) {
            return Err(Error::ShuttingDown);
        }
        drop(taken.await);
        match tokio::time::timeout(patience, outcome).await {
            Ok(outcome) => outcome.unwrap_or(Err(Error::DriverLost(id))),
            Err(_) => self.journal.run(id).await,
        }
    }

    fn wake(self: &Arc<Self>, id: RunId) {
        // From a dry run's store, another run would send real writes and journal none of them.
        if !self.is_dry {
            self.send(id, Opening::Stored(None), Input::Wake.into());
        }
    }

    /// A run that holds a lock may have been cut off, and then only this sets it going.
    pub(super) async fn wake_if_undriven(self: &Arc<Self>, id: RunId) {
        if !self.registry.is_driven(id) && !self.is_driven_elsewhere(id).await {
            self.wake(id);
        }
    }

    pub(super) async fn wake_anywhere(self: &Arc<Self>, id: RunId) {
        self.announce(id);
        if self.registry.is_driven(id) || !self.is_driven_elsewhere(id).await {
            self.wake(id);
        }
    }

    pub(super) fn announce(&self, id: RunId) {
        self.journal.node.iter().for_each(|node| node.announce(id));
    }

    /// Has other nodes' news wake the runs that are in memory here.
    pub fn hear_other_nodes(self: &Arc<Self>) -> Result<(), Error> {
        let Some(node) = &self.journal.node else {
            return Ok(());
        };
        let context = Arc::downgrade(self);
        node.listen(move |id| {
            let context = context.upgrade();
            let drives = context.iter().filter(|it| it.registry.is_driven(id));
            drives.for_each(|it| it.wake(id));
            context.is_some()
        })
    }

    /// It only spares loading the run. If the store fails, the run's own driver will say so.
    async fn is_driven_elsewhere(&self, id: RunId) -> bool {
        match &self.journal.node {
            Some(node) => node.is_driven_elsewhere(id).await.unwrap_or(false),
            None => false,
        }
    }

    pub fn wake_into(self: &Arc<Self>, id: RunId, slot: Slot) {
        self.send(id, Opening::Stored(Some(slot)), Input::Wake.into());
    }

    /// False once the engine is draining. That is set under this lock, so `idle` misses no driver.
    fn send(self: &Arc<Self>, id: RunId, opening: Opening, message: Message) -> bool {
        let mut state = locked(&self.registry.state);
        if self.is_draining() {
            return false;
        }
        if state
            .mailboxes
            .get(&id)
            .is_none_or(mpsc::UnboundedSender::is_closed)
        {
            let (sender, mailbox) = mpsc::unbounded_channel();
            state.mailboxes.insert(id, sender);
            // It is large, and each wrapper around it would hold or move a copy.
            let work = Box::pin(self.clone().run_driver(id, opening, mailbox));
            // Counted until the task has let go of the store.
            let counted = Slot::new(&self.registry.tasks);
            tokio::spawn(
                async move {
                    work.await;
                    drop(counted);
                }
                .instrument(tracing::warn_span!(parent: None, "run", %id)),
            );
        }
        if let Some(mailbox) = state.mailboxes.get(&id) {
            drop(mailbox.send(message));
        }
        true
    }

    pub fn begin_draining(&self) {
        let _no_sender = locked(&self.registry.state);
        self.draining.send_replace(true);
    }

    async fn run_driver(
        self: Arc<Self>,
        id: RunId,
        opening: Opening,
        mut mailbox: mpsc::UnboundedReceiver<Message>,
    ) {
        let (error, mut waiters, is_stored, is_told) =
            match Driver::open(self.clone(), id, opening).await {
                Ok(mut driver) => match driver.drive(&mut mailbox).await {
                    Ok(()) => return,
                    Err(error) => (
                        driver.explain(error),
                        driver.waiters,
                        driver.chain.length() > 0,
                        driver.has_told_why,
                    ),
                },
                Err(error) => (
                    error.clone(),
                    Vec::new(),
                    !matches!(error, Error::UnknownRun(_)),
                    false,
                ),
            };
        let mut state = locked(&self.registry.state);
        state.mailboxes.remove(&id);
        state
            .stuck
            .extend((is_stored && !error.is_gone()).then_some(id));
        let mut unread: Vec<Message> = std::iter::from_fn(|| mailbox.try_recv().ok()).collect();
        waiters.extend(
            unread
                .iter_mut()
                .filter_map(|message| message.waiter.take()),
        );
        let told = waiters
            .into_iter()
            .filter_map(|waiter| waiter.send(Err(error.clone())).ok());
        if told.count() == 0 && !is_told && !error.is_gone() {
            tracing::warn!("it cannot be driven on: {error}");
        }
    }
}
