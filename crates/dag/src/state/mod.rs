//! A run's state: all that its events add up to.

mod backends;
mod card;
mod consent;
mod parts;
mod poll;
mod progress;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use interlock_core::{ApprovalId, RunId, Time, Value};
use interlock_spec::{Plan, Scope, StepIndex};

pub(crate) use backends::{Line, Outages};
pub use card::CLAIM_LASTS;
pub(crate) use card::{Card, CardClocks, CardState};
pub(crate) use consent::Consent;
pub(crate) use parts::*;
pub use poll::MAX_EVENT_NAME_BYTES;
pub(crate) use poll::{Poll, PollPhase, PollStanding};

use crate::shared::Answer;
use crate::{Actor, CallId, Hold, Pause, Reason, Setup, SimulatedWrite, Site, Start, Status, Wait};

/// A run sits out a pause up to this long with its locks held. For a longer one it waits.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Each decision works on a copy, so what a long `for_each` has many of is shared and not copied.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) id: RunId,
    pub(crate) plan: Arc<Plan>,
    pub(crate) start: Arc<Start>,
    pub(crate) caller: Value,
    /// That of `start`, until it is edited.
    pub(crate) input: Value,
    /// One for each edit.
    pub(crate) editors: Vec<Actor>,
    pub(crate) edit_comments: Vec<String>,
    /// Claims and releases so far.
    pub(crate) claims: usize,
    /// The approvals and confirmations that had been asked when it was edited. Their `if` no longer
    /// skips them, or one person could turn a request that needed others into a write of their own.
    pub(crate) must_ask: BTreeSet<StepIndex>,
    pub(crate) setup: Arc<Setup>,
    pub(crate) started_at: Time,
    /// The time of the last event. It never goes back.
    pub(crate) now: Time,

    pub(crate) steps: Vec<StepState>,
    /// `steps`, as expressions see it. A step that is to be repeated keeps its last value meanwhile.
    pub(crate) results: Value,
    /// The steps that have ever given a child its input, and when each first did since the last edit.
    pub(crate) entered: BTreeSet<String>,
    pub(crate) entered_at: BTreeMap<String, Time>,
    pub(crate) calls: BTreeMap<CallId, Arc<Call>>,
    pub(crate) last_call: CallId,
    pub(crate) polls: BTreeMap<StepIndex, Poll>,
    pub(crate) cards: BTreeMap<StepIndex, Card>,
    /// By step, and under `None` the one that comes before all steps.
    pub(crate) consents: BTreeMap<Option<StepIndex>, Consent>,
    /// How often the customer has been asked.
    pub(crate) askings: usize,

    pub(crate) facts: BTreeMap<(StepIndex, Option<usize>), Arc<Fact>>,
    /// Goes up whenever the backend may have changed. Only reads asked in this epoch are fresh.
    pub(crate) epoch: u64,
    /// The steps ahead of the next write must be repeated before any other work.
    pub(crate) stale: bool,
    pub(crate) refreshed_at: Time,
    /// When the backend's reads will show this run's last write.
    pub(crate) visible_at: Time,

    pub(crate) write: Option<Write>,
    pub(crate) write_attempts: BTreeMap<Site, u32>,
    pub(crate) landed: Vec<Arc<Landed>>,
    pub(crate) simulated: Vec<SimulatedWrite>,

    pub(crate) locks: Locks,
    pub(crate) holds: Vec<Hold>,
    pub(crate) session_claimed: bool,
    pub(crate) claimed_children: BTreeSet<String>,
    /// Good for the commit that they were read for, until it changes what they told.
    pub(crate) answers: Vec<Answer>,

    pub(crate) not_before: Time,
    pub(crate) long_retries: u32,
    pub(crate) outages: Outages,
    pub(crate) line: Line,
    pub(crate) wait: Option<Wait>,
    pub(crate) stop: Option<(Status, Reason)>,
    pub(crate) undo: UndoState,
    pub(crate) end: Option<(Status, Value)>,
    pub(crate) acknowledged: bool,
    pub(crate) notes_waivers: bool,
}

impl Run {
    /// A run before its first input, which must be this same `start`.
    pub fn new(id: RunId, plan: Arc<Plan>, start: Start) -> Self {
        Self {
            id,
            caller: start.caller.to_value(start.proposed),
            input: start.input.clone(),
            editors: Vec::new(),
            edit_comments: Vec::new(),
            claims: 0,
            must_ask: BTreeSet::new(),
            start: Arc::new(start),
            setup: Arc::default(),
            started_at: Time::default(),
            now: Time::default(),
            steps: vec![StepState::Pending; plan.steps.len()],
            plan,
            results: Value::Map(Arc::default()),
            entered: BTreeSet::new(),
            entered_at: BTreeMap::new(),
            calls: BTreeMap::new(),
            last_call: CallId::default(),
            polls: BTreeMap::new(),
            cards: BTreeMap::new(),
            consents: BTreeMap::new(),
            askings: 0,
            facts: BTreeMap::new(),
            epoch: 0,
            stale: false,
            refreshed_at: Time::default(),
            visible_at: Time::default(),
            write: None,
            write_attempts: BTreeMap::new(),
            landed: Vec::new(),
            simulated: Vec::new(),
            locks: Locks::default(),
            holds: Vec::new(),
            session_claimed: false,
            claimed_children: BTreeSet::new(),
            answers: Vec::new(),
            not_before: Time::default(),
            long_retries: 0,
            outages: Outages::default(),
            line: Line::default(),
            wait: None,
            stop: None,
            undo: UndoState::Idle,
            end: None,
            acknowledged: false,
            notes_waivers: true,
        }
    }

    /// Off only to replay what version 0.1.0 asked: its cards did not say which rules they waive.
    pub fn note_waivers(&mut self, is_on: bool) {
        self.notes_waivers = is_on;
    }

    pub fn id(&self) -> RunId {
        self.id
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub fn start(&self) -> &Start {
        &self.start
    }

    /// As its events last told it.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn input(&self) -> &Value {
        &self.input
    }

    /// Whoever started it, and all who have edited it.
    pub fn requesters(&self) -> impl Iterator<Item = &Actor> {
        std::iter::once(&self.start.caller.actor).chain(&self.editors)
    }

    /// Every pause that could hold one of its writes, with callers by their plain names.
    pub fn pausable_by(&self) -> BTreeSet<Pause> {
        let writes = self.plan.steps.iter().filter_map(|step| step.write());
        let tools =
            writes.flat_map(|call| call.undo.iter().map(|undo| &undo.tool).chain([&call.tool]));
        let callers = self
            .requesters()
            .map(|actor| Actor::plain_name(&actor.name));
        (tools.map(|tool| Pause::Tool(tool.name.clone())))
            .chain((self.plan.family()).map(|plan| Pause::Workflow(plan.name.clone())))
            .chain([Pause::Everything])
            .chain(callers.map(Pause::Caller))
            .collect()
    }

    pub fn held_by(&self) -> Option<&Pause> {
        match &self.wait {
            Some(Wait::Pause(pause)) => Some(pause),
            Some(
                Wait::Approval
                | Wait::Confirmation
                | Wait::Timer(_)
                | Wait::Until { .. }
                | Wait::Run(_)
                | Wait::Outage(_),
            )
            | None => None,
        }
    }

    pub fn reason(&self) -> Option<&Reason> {
        self.stop.as_ref().map(|(_, reason)| reason)
    }

    pub fn updated_at(&self) -> Time {
        self.now
    }

    pub fn status(&self) -> Status {
        match (&self.end, &self.wait) {
            (Some((status, _)), _) => *status,
            (None, _) if self.in_doubt() => Status::InDoubt,
            (None, Some(_)) => Status::Waiting,
            (None, None) => Status::Running,
        }
    }

    /// The locks that it holds or is queued for.
    pub fn locks(&self) -> &BTreeSet<String> {
        &self.locks.names
    }

    /// The run that it was last seen to be queued behind.
    pub fn queued_behind(&self) -> Option<RunId> {
        self.locks.queued_at.and(self.locks.turn.behind)
    }

    /// Of the longest queue that it last saw at its locks.
    pub fn queue_length(&self) -> usize {
        self.locks.turn.longest_queue
    }

    pub fn has_unsettled_write(&self) -> bool {
        self.write.is_some()
    }

    pub fn may_have_written(&self) -> bool {
        self.write.is_some() || !self.landed.is_empty()
    }

    /// In doubt, or stopped short with a write standing that nobody has acknowledged.
    pub fn needs_attention(&self) -> bool {
        self.in_doubt() || (!self.acknowledged && self.standing_writes().next().is_some())
    }

    pub(crate) fn in_doubt(&self) -> bool {
        matches!(
            &self.write,
            Some(Write {
                phase: Phase::InDoubt { .. },
                ..
            })
        )
    }

    pub(crate) fn standing_writes(&self) -> impl Iterator<Item = &Arc<Landed>> {
        let stopped_short = self.end.is_some() && self.stop.is_some();
        self.landed
            .iter()
            .filter(move |write| stopped_short && !write.undone)
    }

    pub(crate) fn open_cards(&self) -> impl Iterator<Item = &Card> {
        self.cards
            .values()
            .filter(|card| self.stop.is_none() && card.state == CardState::Open)
    }

    pub(crate) fn open_card(&self, id: ApprovalId) -> Option<&Card> {
        self.open_cards().find(|card| card.asked.id == id)
    }

    pub(crate) fn index_of(&self, step: &str) -> Option<StepIndex> {
        self.plan.index.get(step).copied()
    }

    /// What a workflow's expressions see.
    pub(crate) fn scope(&self) -> Scope<'_> {
        self.scope_at(self.now)
    }

    pub(crate) fn scope_at(&self, now: Time) -> Scope<'_> {
        let scope = Scope::at(now).with("caller", &self.caller);
        scope
            .with("input", &self.input)
            .with("steps", &self.results)
    }

    /// What a tool's expressions see.
    pub(crate) fn tool_scope<'a>(&'a self, args: &'a Value) -> Scope<'a> {
        Scope::at(self.now)
            .with("caller", &self.caller)
            .with("args", args)
    }

    /// No pause for an outage is sat out, however short: other runs may have use for the locks.
    pub(crate) fn is_soon(&self, at: Time) -> bool {
        at <= self.now + PATIENCE && self.outage_hold().is_none_or(|(_, next_try)| at < next_try)
    }
}
