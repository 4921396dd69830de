//! Folds one event into a run. Nothing here evaluates or judges: that was done when it was decided.

mod backends;
mod calls;
mod cards;
mod consents;
mod polls;
mod steps;
mod writes;

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::Time;

use crate::shared::Answer;
use crate::state::{Locks, Phase, PollPhase, Purpose, StepState, UndoState};
use crate::{Event, Input, Reason, Run, Setup, Status};

pub fn apply(run: &mut Run, at: Time, event: &Event) {
    run.now = run.now.max(at);
    match event {
        Event::Heard(input) => run.hear(input),
        Event::SetupSeen(setup) => run.see_setup(setup),

        Event::StepDone { step, value } => run.finish_step(step, value),
        Event::StepSkipped { step } => run.skip_step(step),
        Event::StepAssumed { step } => run.settle_step(step, StepState::Assumed, None),
        Event::Refreshed { steps } => run.refresh(steps),

        Event::CallsPrepared { step, calls, .. } => {
            run.reach_poll(step);
            run.prepare_calls(step, calls)
        }
        Event::RecheckAsked {
            site, read, args, ..
        } => run.ask_recheck(site, read, args),
        Event::ProbeAsked { args, .. } => run.ask_probe(args),
        Event::CallAnswered { call, .. } => run.accept_reply(*call),
        Event::CallRetried { call, at, .. } => run.retry_call(*call, *at),
        Event::CallFailed { call, .. } => drop(run.calls.remove(call)),

        Event::PollBegan {
            step,
            expires_at,
            wake_on,
        } => run.begin_poll(step, *expires_at, wake_on),
        Event::PollAsked { step } => run.ask_poll(step),
        Event::PollMissed {
            call,
            site,
            next_at,
            ..
        } => run.miss_poll(*call, &site.step, *next_at),
        Event::WriteQueued { backend, .. } => run.line.queued_at = Some(backend.clone()),
        Event::TokenRefused { site } => run.refuse_token(site),
        Event::OutageMet {
            site,
            outage,
            next_try,
        } => run.meet_outage(site, outage, *next_try),

        Event::WriteBegan {
            site,
            args,
            key,
            send_by,
            ..
        } => run.begin_write(site, args, key, *send_by),
        Event::WriteResent { send_by, .. } => run.resend_write(*send_by),
        Event::WriteLanded {
            result, visible_at, ..
        } => run.land_write(result, *visible_at),
        Event::WriteMissed { .. } => run.miss_write(),
        Event::WriteUnsettled { cause, next_at, .. } => run.unsettle_write(cause, *next_at),
        Event::WriteDoubted { doubt, cause, .. } => run.doubt_write(*doubt, cause),
        Event::WriteSimulated(write) => run.simulate_write(write),

        Event::ApprovalAsked(asked) => run.ask(asked),
        Event::ConfirmationAsked(asked) => run.ask_customer(asked),
        Event::ApprovalKept { step } | Event::ConfirmationKept { step } => {
            run.set_state(step, StepState::Asking)
        }
        Event::ApprovalGranted { step } => run.grant_card(step),
        Event::ApprovalReminded { step } => {
            run.change_card(step, |card| card.clocks.last_reminded = at)
        }
        Event::ApprovalEscalated { step, .. } => {
            run.change_card(step, |card| card.clocks.escalated = true)
        }
        Event::InputReplaced { input } => run.replace_input(input),

        Event::BudgetHeld { hold, .. } => {
            run.holds.push(hold.clone());
            run.answers.clear();
        }
        Event::BudgetSpent(hold) | Event::BudgetReturned(hold) => {
            run.holds.retain(|held| held != hold);
            run.answers.clear();
        }
        Event::PausedByLimit(pause) => {
            Arc::make_mut(&mut run.setup).paused.insert(pause.clone());
        }
        Event::SessionClaimed => run.session_claimed = true,
        Event::SessionReturned => run.session_claimed = false,
        Event::ChildClaimed { child } => drop(run.claimed_children.insert(child.clone())),
        Event::ChildReturned { child } => drop(run.claimed_children.remove(child)),

        Event::LocksQueued { locks } => run.set_locks(locks.clone(), Some(at)),
        Event::LocksTaken { locks } => {
            run.set_locks(locks.clone(), None);
            run.locks.takings += 1;
            run.distrust_facts();
        }
        Event::LocksReleased { .. } => run.set_locks(BTreeSet::new(), None),

        Event::Deferred { until } => run.not_before = run.not_before.max(*until),
        Event::Parked(wait) => {
            run.note_parking(wait);
            run.wait = Some(wait.clone());
            run.locks.takings = 0;
            run.distrust_facts();
        }
        Event::Unparked => run.wait = None,

        Event::Stopped { status, reason, .. } => run.stop(*status, reason),
        Event::UndoPrepared { site, args, .. } => {
            run.undo = UndoState::Prepared {
                site: site.clone(),
                args: args.clone(),
            }
        }
        Event::UndoAbandoned { .. } => {
            run.undo = UndoState::Abandoned;
            run.calls.clear();
        }
        Event::Ended { status, output } => {
            run.end = Some((*status, output.clone()));
            (run.outages, run.line) = Default::default();
            run.wait = None;
        }
        Event::Reopened => run.reopen(),
    }
}

impl Run {
    fn hear(&mut self, input: &Input) {
        if !matches!(input, Input::Answer(_)) {
            self.answers.clear();
            self.line.cleared_at = None;
        }
        match input {
            Input::Start(_) => self.started_at = self.now,
            Input::Restart => self.restart(),
            Input::Takeover => {
                self.restart();
                if let Some(write) = &mut self.write {
                    write.may_yet_be_sent |= matches!(write.phase, Phase::Sending(_));
                }
            }
            Input::Retry { by } => {
                self.count_attempts_afresh();
                self.retry_through_outage(by.is_some());
            }
            Input::Cleared {
                backend,
                waited_long,
            } => self.hear_clearance(backend, *waited_long),
            Input::Reply { call, reply } => {
                self.note_visit(*call);
                self.keep_body(*call, reply);
                self.note_retry_after(*call, reply);
            }
            Input::Answer(answer) => {
                if let Answer::Turn(turn) = answer {
                    self.locks.turn = *turn;
                }
                self.answers.push(answer.clone());
            }
            Input::Woken(arrival) => self.wake_polls(arrival),
            Input::Vote(vote) => self.count_vote(vote),
            Input::Confirm { digest, agreed, .. } => self.note_answer(*digest, *agreed),
            Input::Edit(edit) => {
                self.editors.push(edit.by.clone());
                self.edit_comments.extend(edit.comment.clone());
            }
            Input::Claim { approval, by } => self.set_claim(*approval, Some(by)),
            Input::Release { approval, .. } => self.set_claim(*approval, None),
            Input::Acknowledge { .. } => self.acknowledged = true,
            Input::Wake | Input::Resolve { .. } | Input::Cancel { .. } => {}
        }
    }

    fn restart(&mut self) {
        self.line.visited.clear();
        self.count_attempts_afresh();
        self.distrust_facts();
    }

    /// What one place told is no ground for a write to another.
    fn see_setup(&mut self, setup: &Setup) {
        let mut places = self.setup.places.iter();
        if places.any(|(name, place)| setup.places.get(name).is_some_and(|now| now != place)) {
            self.distrust_facts();
        }
        self.setup = Arc::new(setup.clone());
    }

    fn count_attempts_afresh(&mut self) {
        self.write_attempts.clear();
        self.calls
            .values_mut()
            .for_each(|call| Arc::make_mut(call).attempt = 1);
    }

    fn distrust_facts(&mut self) {
        self.epoch += 1;
        self.stale = self
            .steps
            .iter()
            .any(|state| !matches!(state, StepState::Pending))
            || self.stale;
    }

    fn set_locks(&mut self, names: BTreeSet<String>, queued_at: Option<Time>) {
        self.locks = Locks {
            names,
            queued_at,
            ..self.locks
        };
        self.answers.clear();
    }

    /// A notification that is on its way, and a probe, are still waited for.
    fn stop(&mut self, status: Status, reason: &Reason) {
        self.stop = Some((status, reason.clone()));
        self.not_before = Time::default();
        self.line.queued_at = None;
        self.outages.latest.take_if(|_| self.write.is_none());
        let now = self.now;
        self.calls.retain(|_, call| {
            call.purpose == Purpose::Probe || (call.tool.is_notify() && call.not_before <= now)
        });
    }

    fn reopen(&mut self) {
        // The customer was told that nothing was done, and may have counted on it.
        if self.start.proposed && self.landed.is_empty() {
            self.withdraw_consents();
        }
        self.end = None;
        self.long_retries = 0;
        self.locks.takings = 0;
        self.distrust_facts();
        if !matches!(
            std::mem::replace(&mut self.undo, UndoState::Idle),
            UndoState::Abandoned
        ) {
            self.stop = None;
            (self.polls.values_mut()).for_each(|poll| poll.phase = PollPhase::First);
            (0..self.steps.len()).for_each(|index| self.make_calls(index));
        }
    }
}
