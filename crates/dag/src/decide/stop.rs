//! Stopping short, and ending.

use interlock_core::Value;
use interlock_spec::{Expr, Step, Template};

use super::{Decider, Halt};
use crate::state::UndoState;
use crate::{Event, Pause, Reason, ReasonKind, Status};

pub(super) struct Stop {
    pub status: Status,
    pub reason: Reason,
    pub detail: Option<String>,
    /// What is to be paused for all runs, because this one stopped so.
    pub pause: Option<Pause>,
}

impl Stop {
    pub fn cause(self) -> String {
        self.detail.unwrap_or(self.reason.message)
    }
}

impl Halt {
    /// Why a probe's or an undo's arguments could not be worked out.
    pub(super) fn cause(self) -> String {
        match self {
            Self::Stop(stop) => stop.cause(),
            Self::Ask(_) | Self::Unknown => "its arguments are not known".to_owned(),
        }
    }
}

pub(super) fn fail(kind: ReasonKind, step: Option<&str>, message: String) -> Halt {
    let reason = Reason {
        kind,
        step: step.map(str::to_owned),
        message,
    };
    Halt::Stop(Box::new(Stop {
        status: Status::Failed,
        reason,
        detail: None,
        pause: None,
    }))
}

pub(super) fn refusal(
    kind: ReasonKind,
    step: Option<&str>,
    message: String,
    detail: Option<String>,
) -> Halt {
    let reason = Reason {
        kind,
        step: step.map(str::to_owned),
        message,
    };
    Halt::Stop(Box::new(Stop {
        status: Status::Refused,
        reason,
        detail,
        pause: None,
    }))
}

impl<'a> Decider<'a> {
    pub(super) fn refusal_of(&self, step: &str) -> Option<&'a Template> {
        self.plan.steps[self.run.index_of(step)?].refusal.as_ref()
    }

    /// The customer is told the step's `refusal`, or else `plain`. Only the journal gets `detail`.
    pub(super) fn refuse(
        &self,
        kind: ReasonKind,
        step: &str,
        plain: &str,
        detail: Option<String>,
    ) -> Halt {
        match (self.refusal_around(step).or_else(|| self.refusal_of(step)))
            .map(|template| self.fill(step, template))
        {
            Some(Ok(message)) => refusal(kind, Some(step), message.to_text(), detail),
            None | Some(Err(Halt::Unknown)) => refusal(kind, Some(step), plain.to_owned(), detail),
            Some(Err(halt)) => halt,
        }
    }

    pub(super) fn refuse_at_gate(&self, step: &Step, gate: &Expr) -> Halt {
        let (kind, reported) = match &step.refuse_as {
            Some(call) => (ReasonKind::Tool, call),
            None => (ReasonKind::Gate, &step.id),
        };
        let detail = format!("`{}` is false at `{}`", gate.source(), step.id);
        self.refuse(kind, reported, "This request is not allowed.", Some(detail))
    }

    /// The first reason stands. A later one matters only if it is an undo's.
    pub(super) fn stop(&mut self, mut stop: Stop) {
        if let Some(pause) = stop.pause.take() {
            self.emit(Event::PausedByLimit(pause));
        }
        if self.run.stop.is_none() {
            self.emit(Event::Stopped {
                status: stop.status,
                reason: stop.reason,
                detail: stop.detail,
            });
            if self.run.locks.queued_at.is_some() {
                self.release_locks();
            }
        } else if matches!(self.run.undo, UndoState::Prepared { .. }) {
            self.emit(Event::UndoAbandoned {
                cause: stop.cause(),
            });
        }
    }

    pub(super) fn end(&mut self, status: Status, output: Value) {
        self.close_accounts();
        self.release_locks();
        self.emit(Event::Ended { status, output });
    }
}
