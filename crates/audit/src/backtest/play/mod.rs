//! One run under other files. As long as it asks what history asked, it hears history's inputs in
//! their order and at their times. Only where it is out of step is anything looked for elsewhere.

mod counterparts;
mod input;
mod people;
mod recalled;
mod replies;
mod shares;

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::Time;
use interlock_dag::{Event, Input, PATIENCE, Setup, Start, Status};
use interlock_spec::{Plan, StepKind};

use self::input::input_as_given;
pub(super) use self::recalled::Recalled;
use self::shares::Shares;
use super::history::{Beat, Cue, History, Keys};
use super::ledger::Ledger;
use super::outcome::Outcome;
use super::survey::Extent;
use super::trail::Trail;
use super::{After, Assumption, Candidate, Rule};
use crate::Stage;

/// Inputs beyond history's own. Far more than the longest `for_each` can need.
const MAX_EXTRA_INPUTS: usize = 100_000;

/// All that a play can consult.
pub(super) struct Scene<'a> {
    pub history: &'a History,
    pub recalled: &'a Recalled,
    pub ledger: &'a mut Ledger,
    pub recorded: &'a Ledger,
    pub extent: &'a Extent,
    pub candidate: &'a Candidate,
}

pub(super) struct Play {
    stage: Stage,
    trail: Trail,
    keys: Keys,
    shares: Shares,
    /// By beat: the play has had that reply, or that person's word.
    used: Vec<bool>,
    inputs_left: usize,
    /// Set where history can take the run no further.
    halted: Option<Outcome>,
    assumes: BTreeSet<Assumption>,
}

pub(super) struct Ending {
    pub outcome: Outcome,
    pub assumes: BTreeSet<Assumption>,
    /// The limits on which it met what runs outside the export had drawn.
    pub shared_limits: BTreeSet<String>,
}

impl<'a> Scene<'a> {
    /// The last that was heard.
    fn beat(&self) -> &'a Beat {
        &self.history.beats[self.recalled.heard - 1]
    }

    fn next_beat(&self) -> Option<&'a Beat> {
        self.history.beats.get(self.recalled.heard)
    }
}

impl Play {
    pub fn new(history: &History, plan: Arc<Plan>) -> Self {
        let (given, defaulted) = input_as_given(&history.start.input, &history.plan, &plan);
        let input = plan.input.accept(&given);
        // Its `definitions` stay: the executor only asks whether the setup names the same catalogue.
        let start = Start {
            version: plan.version.clone(),
            input: input.clone().unwrap_or_default(),
            ..history.start.clone()
        };
        let refused = input.err().map(|faults| Outcome {
            status: After::Known(Status::Refused),
            rule: Some(Rule::plain(None, "the schema of `input`")),
            detail: Some(Vec::from_iter(faults.iter().map(ToString::to_string)).join("; ")),
            writes: Vec::new(),
            open: Vec::new(),
            oversight: Default::default(),
        });
        Self {
            stage: Stage::new(history.id, plan, start),
            trail: Trail::default(),
            keys: Keys::default(),
            shares: Shares::default(),
            used: vec![false; history.beats.len()],
            inputs_left: history.beats.len() + MAX_EXTRA_INPUTS,
            halted: refused,
            assumes: (defaulted
                .into_iter()
                .map(|field| Assumption::LeftToDefault { field }))
            .collect(),
        }
    }

    pub fn hear_beat(&mut self, scene: &mut Scene) {
        self.shares.begin_beat(scene, self.stage.run.plan());
        if self.halted.is_some() {
            return;
        }
        let beat = scene.beat();
        self.stage.setup = Setup {
            catalogue: self.stage.setup.catalogue,
            ..Setup::clone(&beat.setup)
        };
        match &beat.cue {
            Cue::Start => {
                let start = Box::new(self.stage.run.start().clone());
                self.give(scene, beat.at, Input::Start(start));
            }
            Cue::Reply(exchange) => self.hear_reply(scene, exchange),
            Cue::Plain(input) if input.is_restart() => {
                self.give(scene, beat.at, input.clone());
                return;
            }
            Cue::Plain(input) => _ = self.give(scene, beat.at, input.clone()),
            Cue::Word { .. } | Cue::Resolution { .. } => {}
        }
        self.catch_up(scene, beat.at);
    }

    /// When a timer fires that history has no input for.
    pub fn timer(&self, history: &History, heard: usize, exported_at: Time) -> Option<Time> {
        let deadline = self
            .stage
            .run
            .deadline()
            .filter(|_| self.halted.is_none())?;
        let theirs = history.beats[heard.checked_sub(1)?].deadline;
        // Where history had this timer too, it tells when an engine was there to see it fire.
        if theirs.is_some_and(|theirs| is_about(theirs, deadline)) {
            return None;
        }
        let horizon = match history.beats.get(heard) {
            Some(next) => next.at,
            None if self.stage.run.status() == Status::Running => deadline,
            None => theirs.map_or(exported_at, |theirs| theirs.min(exported_at)),
        };
        (deadline <= horizon).then_some(deadline)
    }

    pub fn wake(&mut self, scene: &mut Scene, now: Time) {
        self.give(scene, now, Input::Wake);
        self.catch_up(scene, now);
    }

    pub fn finish(self) -> Ending {
        Ending {
            outcome: (self.halted).unwrap_or_else(|| Outcome::of(&self.stage.run, &self.trail)),
            assumes: self.assumes,
            shared_limits: self.shares.shared_limits,
        }
    }

    pub fn trail(&self) -> &Trail {
        &self.trail
    }

    pub fn is_unknown(&self) -> bool {
        (self.halted.as_ref()).is_some_and(|it| it.status == After::Unknown)
    }

    pub fn is_over(&self) -> bool {
        self.halted.is_some() || self.stage.run.status().has_ended()
    }

    /// Does all that need not wait for history's next input.
    fn catch_up(&mut self, scene: &mut Scene, now: Time) {
        if self.is_held_for_nothing(scene) {
            self.give(scene, now, Input::Wake);
        }
        while self.halted.is_none()
            && (self.hear_someone(scene, now)
                || self.clear_out_of_step(scene, now)
                || self.answer_out_of_step(scene, now))
        {}
        self.halt_for_lack_of_a_reply(scene);
        if scene.next_beat().is_none() {
            self.halt_if_nobody_was_asked(scene, None);
        }
    }

    /// A write that history does not have in line at this point gets its turn at once.
    fn clear_out_of_step(&mut self, scene: &mut Scene, now: Time) -> bool {
        let awaited = self.stage.run.awaited_clearance().map(str::to_owned);
        let cleared = |backend| Input::Cleared {
            backend,
            waited_long: false,
        };
        awaited != scene.beat().awaits_clearance
            && awaited.is_some_and(|backend| self.give(scene, now, cleared(backend)))
    }

    /// History saw the pause end or its turn come, at an input that this run had no use for.
    fn is_held_for_nothing(&self, scene: &Scene) -> bool {
        let (run, paused) = (&self.stage.run, &self.stage.setup.paused);
        let is_unpaused = run.held_by().is_some_and(|pause| !paused.contains(pause));
        let has_turn = run.queued_behind().is_some() && !scene.beat().is_queued;
        !run.status().has_ended() && run.status() != Status::InDoubt && (is_unpaused || has_turn)
    }

    /// False if the run does not take it.
    fn give(&mut self, scene: &mut Scene, now: Time, input: Input) -> bool {
        self.halt_if_nobody_was_asked(scene, Some(now));
        self.inputs_left = self.inputs_left.saturating_sub(1);
        if self.inputs_left == 0 && self.halted.is_none() {
            let what = format!("it takes over {MAX_EXTRA_INPUTS} inputs that history lacks");
            self.halt(scene, After::Unknown, Rule::plain(None, what));
        }
        if self.halted.is_some() {
            return false;
        }
        let (shares, assumes, mut counted) = (&mut self.shares, &mut self.assumes, 0);
        let heard = self.stage.hear(now, input, |stage, question| {
            shares.note(scene, stage.run.plan(), &stage.events[counted..]);
            counted = stage.events.len();
            shares.answer(scene, &stage.run, question, assumes)
        });
        let events = std::mem::take(&mut self.stage.events);
        shares.note(scene, self.stage.run.plan(), &events[counted..]);
        for (at, event) in &events {
            match event {
                Event::StepAssumed { step } => self.pass_over(scene, step),
                Event::WriteSimulated(write) => self.pass_over(scene, &write.site.step),
                Event::PausedByLimit(pause) if !scene.history.trail.paused_by_limit => {
                    let pause = pause.clone();
                    self.assumes.insert(Assumption::PauseLifted { pause });
                }
                _ => {}
            }
            if self.halted.is_some() {
                break;
            }
            self.trail.note(*at, event);
        }
        heard.is_ok()
    }

    /// The executor goes past a step that needs the result of an assumed write. Where that step
    /// decides or writes anything, nothing that follows counts.
    fn pass_over(&mut self, scene: &mut Scene, step: &str) {
        let plan = self.stage.run.plan().clone();
        match plan.index.get(step).map(|index| &plan.steps[*index].kind) {
            Some(StepKind::Let(_) | StepKind::Passage(_)) => {}
            Some(StepKind::Call(call)) if call.tool.is_notify() => {
                let tool = call.tool.name.clone();
                self.assumes.insert(Assumption::NotificationSent { tool });
            }
            _ => {
                let what = "it needs the result of a write that history lacks";
                scene.ledger.has_lost_track = true;
                self.halt(scene, After::Unknown, Rule::plain(Some(step), what));
            }
        }
    }

    fn halt(&mut self, scene: &mut Scene, status: After, rule: Rule) {
        let (run, mut outcome) = (&self.stage.run, Outcome::of(&self.stage.run, &self.trail));
        match (run.reason(), &self.trail.stop) {
            // It has stopped, and no reply to an undo can change the status that it ends with.
            (Some(_), Some((status, _))) => {
                outcome.status = After::Known(*status);
                self.assumes.insert(Assumption::UndoingFinished);
            }
            _ => {
                (outcome.status, outcome.rule, outcome.detail) = (status, Some(rule), None);
                if self.shares.follow_history(scene, run) {
                    self.assumes.insert(Assumption::DrawsAsRecorded);
                }
            }
        }
        self.halted = Some(outcome);
    }
}

/// Within the time that a run sits out with the facts that it has.
fn is_about(one: Time, other: Time) -> bool {
    one.max(other).since(one.min(other)) <= PATIENCE
}
