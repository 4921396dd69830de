//! What to do next, until there is nothing to do but wait.

use interlock_core::Value;
use interlock_spec::{StepIndex, StepKind};

use super::{Decider, Flow, Halt};
use crate::shared::Question;
use crate::state::{Phase, StepState};
use crate::{CheckKind, Event, Status, Wait};

impl Decider<'_> {
    pub(super) fn advance(&mut self, heard: Flow) -> Option<Question> {
        let mut progress = heard.map(|()| true);
        loop {
            match progress {
                Ok(true) => {}
                Ok(false) | Err(Halt::Unknown) => break,
                Err(Halt::Stop(stop)) => self.stop(*stop),
                Err(Halt::Ask(question)) => return Some(question),
            }
            progress = self.make_one_move();
        }
        self.rest();
        None
    }

    /// False when no move is left.
    fn make_one_move(&mut self) -> Flow<bool> {
        if self.run.end.is_some() {
            return Ok(false);
        }
        self.expire_approvals()?;
        self.expire_confirmations()?;
        self.nudge_approvers();
        if self.settle_write()? {
            return Ok(true);
        }
        if self.run.in_doubt() {
            return Ok(false);
        }
        if self.run.stop.is_some() {
            return self.wind_down();
        }
        if self.ask_due_poll() {
            return Ok(true);
        }
        if self.await_opening_consent() || self.held_by.is_some() {
            return Ok(false);
        }
        if self.run.locks.queued_at.is_some() {
            return self.take_turn();
        }
        if self.run.steps.iter().all(StepState::is_settled) {
            return self.complete().map(|()| true);
        }
        let mut ready = self.run.ready_steps();
        ready.retain(|index| !self.run.is_polling(*index));
        if ready.is_empty() || self.run.now < self.run.not_before {
            return Ok(false);
        }
        if self.run.write.is_none() && self.ask_for_known_locks()? {
            return Ok(true);
        }
        if self.run.stale {
            self.refresh();
            return Ok(true);
        }
        self.work_on(&ready)
    }

    /// Steps that send nothing go first and writes last, so that a refusal comes before any call
    /// that it makes needless.
    fn work_on(&mut self, ready: &[StepIndex]) -> Flow<bool> {
        let unbegun = ready
            .iter()
            .copied()
            .filter(|index| matches!(self.run.steps[*index], StepState::Pending));
        if let Some(index) = unbegun.min_by_key(|index| self.plan.steps[*index].call().is_some()) {
            match self.begin_step(index) {
                Err(Halt::Unknown) => self.assume(index),
                other => other?,
            }
            return Ok(true);
        }
        match ready
            .iter()
            .find(|index| self.plan.steps[**index].write().is_some())
        {
            Some(index) if self.run.write.is_none() => self.write_next_item(*index),
            _ => Ok(false),
        }
    }

    fn begin_step(&mut self, index: StepIndex) -> Flow {
        let step = &self.plan.steps[index];
        self.return_step_hold(&step.id);
        let test = |kind, rule| self.check_step(&step.id, kind, || self.test(&step.id, rule));
        let condition = step.condition.as_ref();
        let applies = self.is_reached(step)?
            && condition.map_or(Ok(true), |it| test(CheckKind::Condition, it))?;
        if !applies && !self.run.must_ask.contains(&index) {
            self.emit(Event::StepSkipped {
                step: step.id.clone(),
            });
            return Ok(());
        }
        let value = match &step.kind {
            StepKind::Call(call) => return self.prepare_calls(index, call),
            StepKind::Approval(approval) => return self.seek_approval(index, approval, applies),
            StepKind::Confirm(confirm) => return self.seek_consent(index, confirm, applies),
            StepKind::Let(expr) => self.check_step(&step.id, CheckKind::Value, || {
                self.weigh(&step.id, self.compute(&step.id, expr)?)
            })?,
            StepKind::Passage(passage) => self.check_step(&step.id, CheckKind::Value, || {
                self.weigh(&step.id, self.pass(&step.id, passage)?)
            })?,
            StepKind::Limit(limit) => self
                .hold_step_limit(&step.id, limit)
                .map(|()| true.into())?,
            StepKind::Gate(gate) if test(CheckKind::Gate, gate)? => true.into(),
            StepKind::Gate(gate) => return Err(self.refuse_at_gate(step, gate)),
        };
        self.emit(Event::StepDone {
            step: step.id.clone(),
            value,
        });
        // As with a call's `for_each`, a bad last item begins none.
        match step.id.strip_suffix(":items") {
            Some(id) => self.foresee_passages(index, &format!("{id}[")),
            None => Ok(()),
        }
    }

    /// Repeats all that did not lead to a write, skipped steps included: fresh facts may choose
    /// another branch. A notification that has gone out is never repeated.
    fn refresh(&mut self) {
        let run = &self.run;
        let writes_to_come = run.unfinished_writes().next().is_some();
        let repeated = self.plan.steps.iter().enumerate().filter(|(index, step)| {
            let notifies = step.call().is_some_and(|call| call.tool.is_notify());
            let begun = match run.steps[*index] {
                StepState::Pending => false,
                StepState::Skipped => true,
                StepState::Calling(_)
                | StepState::Asking
                | StepState::Done
                | StepState::Assumed => !notifies,
            };
            writes_to_come && begun && !run.led_to_a_write(*index)
        });
        let steps = repeated.map(|(_, step)| step.id.clone()).collect();
        self.emit(Event::Refreshed { steps });
    }

    fn complete(&mut self) -> Flow {
        let output = match self
            .plan
            .output
            .as_ref()
            .map(|output| self.fill_output(output))
        {
            None | Some(Err(Halt::Unknown)) => Value::Null,
            Some(output) => output?,
        };
        self.end(Status::Completed, output);
        Ok(())
    }

    /// Notes what the run now waits for, and lets go of its locks if it may.
    fn rest(&mut self) {
        if self.run.end.is_some() || self.run.in_doubt() {
            return;
        }
        let wait = self.current_wait();
        if wait.is_some() && self.run.write.is_none() && self.run.locks.queued_at.is_none() {
            self.release_locks();
        }
        if wait != self.run.wait {
            self.emit(wait.map_or(Event::Unparked, Event::Parked));
        }
    }

    fn current_wait(&self) -> Option<Wait> {
        let run = &self.run;
        let sending = run
            .write
            .as_ref()
            .is_some_and(|write| matches!(write.phase, Phase::Sending(_)));
        let mut calls = run.calls.values();
        let is_busy = sending || run.awaited_clearance().is_some();
        if is_busy || calls.any(|it| run.is_soon(it.not_before) && !run.is_a_poll_in_a_wait(it)) {
            return None;
        }
        if let Some(ahead) = run.queued_behind() {
            return run.locks.turn.stalled.then_some(Wait::Run(ahead));
        }
        match run.next_move() {
            Some(at) if run.is_soon(at) => None,
            Some(at) => Some(match run.outage_hold() {
                Some((outage, _)) => Wait::Outage(outage.clone()),
                None => Wait::Timer(at),
            }),
            None if self.held_by.is_none() && self.sits_out_a_poll() => None,
            None => Some(match &self.held_by {
                Some(pause) => Wait::Pause(pause.clone()),
                None if run.open_confirmations().next().is_some() => Wait::Confirmation,
                None => self.poll_wait().unwrap_or(Wait::Approval),
            }),
        }
    }
}
