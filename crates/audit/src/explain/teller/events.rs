//! Which events are told, and at which step.

use std::mem::take;

use interlock_core::Value;
use interlock_dag::{Event, Excerpt, Input, Resolution, Wait};
use interlock_spec::StepKind;

use super::{Teller, site_of};
use crate::explain::What;
use crate::explain::bounds::clipped;

impl Teller {
    pub(super) fn tell_event(&mut self, event: &Event) {
        let site = match event {
            Event::Heard(input) => return self.tell_input(input),
            Event::CallsPrepared { step, calls, .. } => {
                return self.note_prepared(step, calls);
            }
            Event::CallAnswered { call, .. } => return self.tell_call(*call, true),
            Event::CallFailed { call, site, .. } => {
                self.tell_call(*call, false);
                Some(site.clone())
            }
            Event::PollBegan { step, .. } => site_of(step),
            Event::PollAsked { step } => return self.supersede_reading(step),
            Event::PollMissed {
                call, cause: None, ..
            } => return self.tell_call(*call, true),
            Event::PollMissed { call, site, .. } => {
                self.tell_call(*call, false);
                Some(site.clone())
            }
            Event::WriteBegan {
                site, args, key, ..
            } => return self.tell_write(site, args, Some(key.clone())),
            Event::WriteLanded { site, .. } => {
                self.writing = None;
                self.renewed.clear();
                Some(site.clone())
            }
            Event::WriteMissed { site, .. } => {
                self.writing = None;
                Some(site.clone())
            }
            Event::UndoPrepared { site, args, .. } => {
                self.prepared.insert(site.clone(), args.clone());
                Some(site.clone())
            }
            Event::CallRetried { site, .. }
            | Event::TokenRefused { site }
            | Event::OutageMet { site, .. }
            | Event::WriteResent { site, .. }
            | Event::WriteUnsettled { site, .. }
            | Event::WriteDoubted { site, .. } => Some(site.clone()),
            Event::ConfirmationAsked(asked) => return self.tell_question(asked),
            Event::StepDone { step, .. } => match self.step(step).map(|it| &it.kind) {
                Some(StepKind::Approval(_) | StepKind::Confirm(_)) => site_of(step),
                _ => return,
            },
            Event::StepSkipped { step } if self.cards.contains_key(step) => site_of(step),
            Event::ApprovalGranted { step }
            | Event::ApprovalReminded { step }
            | Event::ApprovalEscalated { step, .. } => site_of(step),
            Event::Refreshed { steps } if !steps.is_empty() => {
                self.supersede(|step| steps.contains(step));
                None
            }
            Event::InputReplaced { .. } => {
                self.supersede(|_| true);
                None
            }
            Event::Stopped { .. } | Event::PausedByLimit(_) | Event::UndoAbandoned { .. } => {
                self.tell_refused_write();
                None
            }
            Event::Parked(Wait::Timer(_) | Wait::Run(_) | Wait::Pause(_))
            | Event::Ended { .. }
            | Event::Reopened => None,
            Event::SetupSeen(_)
            | Event::StepSkipped { .. }
            | Event::StepAssumed { .. }
            | Event::Refreshed { .. }
            | Event::RecheckAsked { .. }
            | Event::ProbeAsked { .. }
            | Event::WriteSimulated(_)
            | Event::ApprovalAsked(_)
            | Event::ApprovalKept { .. }
            | Event::ConfirmationKept { .. }
            | Event::BudgetHeld { .. }
            | Event::BudgetSpent(_)
            | Event::BudgetReturned(_)
            | Event::SessionClaimed
            | Event::SessionReturned
            | Event::ChildClaimed { .. }
            | Event::ChildReturned { .. }
            | Event::LocksQueued { .. }
            | Event::LocksTaken { .. }
            | Event::LocksReleased { .. }
            | Event::Deferred { .. }
            | Event::WriteQueued { .. }
            | Event::Parked(
                Wait::Approval | Wait::Confirmation | Wait::Until { .. } | Wait::Outage(_),
            )
            | Event::Unparked => return,
        };
        self.tell(site, as_recorded(event.clone()));
    }

    fn tell_input(&mut self, input: &Input) {
        let site = match input {
            Input::Start(_) | Input::Wake | Input::Answer(_) => return,
            Input::Cleared { waited_long, .. } if !waited_long => return,
            Input::Reply { call, reply } => return self.tell_reply(*call, reply),
            Input::Vote(vote) => return self.tell_vote(vote),
            Input::Resolve { .. } => self.writing.clone(),
            Input::Restart
            | Input::Takeover
            | Input::Woken(_)
            | Input::Cleared { .. }
            | Input::Edit(_)
            | Input::Confirm { .. }
            | Input::Claim { .. }
            | Input::Release { .. }
            | Input::Cancel { .. }
            | Input::Retry { .. }
            | Input::Acknowledge { .. } => None,
        };
        self.tell(site, as_recorded(Event::Heard(input.clone())));
    }
}

fn as_recorded(mut event: Event) -> What {
    let value = match &mut event {
        Event::WriteLanded { result: value, .. }
        | Event::InputReplaced { input: value }
        | Event::UndoPrepared { args: value, .. }
        | Event::Ended { output: value, .. }
        | Event::Heard(Input::Resolve {
            resolution: Resolution::Applied { result: value },
            ..
        }) => take(value),
        Event::Heard(Input::Edit(edit)) => take(&mut edit.input),
        Event::Stopped { reason, .. } => {
            reason.message = clipped(&reason.message);
            Value::Null
        }
        _ => Value::Null,
    };
    What::Event {
        event: Box::new(event),
        data: (value != Value::Null).then(|| Excerpt::of(&value)),
    }
}
