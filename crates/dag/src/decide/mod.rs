//! Turns one input into events. Each file here holds one concept of the executor.

mod approvals;
mod calls;
mod children;
mod clearance;
mod commands;
mod confirmations;
mod dry_run;
mod evaluate;
mod interlock;
mod lapses;
mod limits;
mod locks;
mod outages;
mod outcome;
mod polls;
mod schedule;
mod sessions;
mod settle;
mod stop;
mod undo;
mod votes;
mod witness;
mod writes;

use std::cell::Cell;
use std::sync::Arc;

use interlock_core::Time;
use interlock_spec::{Catalogue, Plan, Tool};

pub use commands::Denied;
pub use limits::tool_rule;
pub use outcome::{Outcome, classify, next_attempt, refuses_token, result_in};
pub use polls::event_name;
use stop::Stop;
use witness::Witness;
pub use witness::Witnessed;

use crate::shared::Question;
use crate::{Event, Input, Pause, Run, Setup, apply};

/// The world outside a run, as it is when an input arrives.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    pub now: Time,
    pub setup: &'a Setup,
    /// The catalogue that `setup` names.
    pub catalogue: &'a Catalogue,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The time of all its events.
    pub at: Time,
    pub events: Vec<Event>,
    /// To be answered with `Input::Answer`, at the same moment and in the same commit.
    pub question: Option<Question>,
}

/// A denied input changes nothing. `Input::Restart` only takes stock, so that a command can follow
/// it before anything is sent; `Input::Wake` then sets the run going.
pub fn decide(run: &Run, moment: Moment, input: Input) -> Result<Decision, Denied> {
    decide_and_apply(run.clone(), moment, input).map(|(_, decision)| decision)
}

/// As [`decide`], and gives the run with the events applied. It spares a copy and a second fold.
pub fn decide_and_apply(run: Run, moment: Moment, input: Input) -> Result<(Run, Decision), Denied> {
    decide_before(None, run, moment, input)
}

fn decide_before(
    witness: Option<&Witness>,
    run: Run,
    moment: Moment,
    input: Input,
) -> Result<(Run, Decision), Denied> {
    let (plan, known_setup) = (run.plan.clone(), run.setup.clone());
    let mut decider = Decider::new(run, &plan, moment.catalogue, moment.now);
    decider.witness = witness;
    let setup_changed = *known_setup != *moment.setup;
    // Admitted under today's setup, which is journaled only if the input is taken.
    if setup_changed {
        decider.run.setup = Arc::new(moment.setup.clone());
    }
    decider.admit(&input)?;
    decider.run.setup = known_setup;
    decider.emit(Event::Heard(input.clone()));
    if setup_changed {
        decider.emit(Event::SetupSeen(moment.setup.clone()));
    }
    let heard = decider.hear(&input);
    let question = if input.is_restart() {
        None
    } else {
        decider.advance(heard)
    };
    let decision = Decision {
        at: decider.run.now,
        events: decider.events,
        question,
    };
    Ok((decider.run, decision))
}

impl Run {
    /// Whether a person's `Input::Retry` would be taken, as far as the run alone can tell.
    pub(crate) fn would_take_a_retry(&self, now: Time) -> bool {
        let decider = || self.decider_at(now);
        let is_held_up = self.in_doubt() || self.stop.is_some() || self.outage().is_some();
        is_held_up && decider().admit_retry(true).is_ok()
    }

    /// What would become of this command, without giving it.
    pub fn would_admit(&self, input: &Input, now: Time) -> Result<(), Denied> {
        self.decider_at(now).admit(input)
    }

    fn decider_at(&self, now: Time) -> Decider<'_> {
        Decider::new(self.clone(), &self.plan, &self.plan.catalogue, now)
    }
}

/// Works on a copy of the run, to which each event is applied as soon as it is decided.
struct Decider<'a> {
    plan: &'a Plan,
    today: &'a Catalogue,
    run: Run,
    events: Vec<Event>,
    computed_bytes: Cell<usize>,
    /// The pause that keeps the next write from beginning.
    held_by: Option<Pause>,
    /// It holds every lock that can be foreseen, and no step's result can add one.
    has_foreseen_locks: bool,
    witness: Option<&'a Witness>,
}

/// Why a piece of work did not finish. After `Ask`, the work is begun again from the state.
enum Halt {
    Ask(Question),
    Stop(Box<Stop>),
    /// A dry run needs a value that only a real write would give.
    Unknown,
}

type Flow<T = ()> = Result<T, Halt>;

impl<'a> Decider<'a> {
    fn new(mut run: Run, plan: &'a Plan, today: &'a Catalogue, now: Time) -> Self {
        run.now = run.now.max(now);
        Self {
            plan,
            today,
            run,
            events: Vec::new(),
            computed_bytes: Cell::new(0),
            held_by: None,
            has_foreseen_locks: false,
            witness: None,
        }
    }

    fn emit(&mut self, event: Event) {
        let now = self.run.now;
        apply(&mut self.run, now, &event);
        self.has_foreseen_locks &= matches!(
            event,
            Event::StepDone { .. }
                | Event::StepSkipped { .. }
                | Event::BudgetHeld { .. }
                | Event::CallsPrepared { .. }
        );
        self.events.push(event);
    }

    /// A tool as the run began with it, and as it is today if that may differ.
    fn versions<'t>(&self, tool: &'t Tool) -> impl Iterator<Item = &'t Tool> + use<'t>
    where
        'a: 't,
    {
        let edited = self.run.setup.catalogue != self.run.start.definitions.catalogue;
        let today = self.today.tools.get(&tool.name).filter(|_| edited);
        std::iter::once(tool).chain(today.map(AsRef::as_ref))
    }
}
