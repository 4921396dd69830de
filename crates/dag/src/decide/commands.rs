//! Which inputs a run takes in its present state, and what each means at once.

use interlock_core::{Digest, Time, Value};

use super::outcome::accept_result;
use super::stop::{Stop, fail};
use super::votes::MAX_EDITS;
use super::{Decider, Flow, Halt};
use crate::state::{Phase, UndoState, Write};
use crate::{
    CallId, Doubt, Event, Input, PATIENCE, Pause, Reason, ReasonKind, Reply, Resolution, Status,
};

/// Why an input was not taken. The run is as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Denied {
    #[error("this approval is no longer open")]
    ApprovalClosed,
    #[error("this approval expired at {0}")]
    ApprovalExpired(Time),
    #[error("this approval needs the role `{0}`")]
    WrongRole(String),
    #[error("`{0}` asked for this run, edited it or is its customer, and so cannot approve it")]
    OwnRequest(String),
    #[error("that is not the digest of the card as it stands; look at the card again")]
    WrongDigest,
    #[error("`{0}` has already voted on this card")]
    SecondVote(String),
    #[error("`{0}` has claimed this card")]
    Claimed(String),
    #[error("the run has written on its present input, so it cannot be edited; reject it instead")]
    AlreadyWritten,
    #[error("the run has been edited {MAX_EDITS} times, which is the limit; decide it as it is")]
    TooManyEdits,
    #[error("the run's cards have been claimed and released too often; decide it without a claim")]
    TooManyClaims,
    #[error("the edit changes nothing")]
    EmptyEdit,
    #[error("the edited input is not valid: {}", .0.join("; "))]
    BadEdit(Vec<String>),
    #[error("only the caller that started the run can pass on its customer's answer")]
    NotTheCaller,
    #[error("the run is not waiting for its customer to confirm anything")]
    NothingToConfirm,
    #[error("this confirmation expired at {0}; start the run anew")]
    ConfirmationExpired(Time),
    #[error("the run has already ended as {0}")]
    Ended(Status),
    #[error("the run has a write in flight or in doubt, which must be settled first")]
    WriteUnsettled,
    #[error("the run has already stopped, and is undoing its writes")]
    Stopping,
    #[error("the run has no write in doubt")]
    NotInDoubt,
    #[error("that write was settled, and the one in doubt now is another; look at the run again")]
    OtherDoubt,
    #[error(
        "{tool} has `output`, so give the result that the backend would have returned: {problem}"
    )]
    BadResult { tool: String, problem: String },
    #[error("the run cannot be tried again: {0}")]
    CannotRetry(&'static str),
    #[error("the run has no standing write to acknowledge")]
    NothingToAcknowledge,
    #[error("the run is no longer waiting for that reply")]
    LateReply,
    #[error("the run is not waiting for that event, or has been woken for it")]
    NotAwaited,
}

impl Decider<'_> {
    pub(super) fn admit(&self, input: &Input) -> Result<(), Denied> {
        let run = &self.run;
        match input {
            Input::Start(_)
            | Input::Restart
            | Input::Takeover
            | Input::Wake
            | Input::Answer(_)
            | Input::Cleared { .. } => Ok(()),
            Input::Reply { call, .. }
                if run.calls.contains_key(call) || self.write_sent_as(*call).is_some() =>
            {
                Ok(())
            }
            Input::Reply { .. } => Err(Denied::LateReply),
            Input::Woken(arrival) => self.admit_arrival(arrival),
            Input::Vote(vote) => self.admit_vote(vote),
            Input::Confirm { digest, by, .. } => self.admit_answer(*digest, by),
            Input::Edit(edit) => self.admit_edit(edit).map(drop),
            Input::Claim { approval, by } | Input::Release { approval, by } => {
                self.admit_claim(*approval, by)
            }
            Input::Resolve {
                resolution, digest, ..
            } => self.admit_resolution(resolution, *digest),
            Input::Cancel { .. } if run.end.is_some() => Err(Denied::Ended(run.status())),
            Input::Cancel { .. } if run.write.is_some() => Err(Denied::WriteUnsettled),
            Input::Cancel { .. } if run.stop.is_some() => Err(Denied::Stopping),
            Input::Cancel { .. } => Ok(()),
            // It stays in doubt, where a person can resolve it.
            Input::Retry { .. }
                if self
                    .doubted_write()
                    .is_some_and(|it| self.pauses_resend(&it).is_some()) =>
            {
                Err(Denied::CannotRetry(
                    "its write is under a pause; end that, or resolve the run",
                ))
            }
            Input::Retry { by } => self.admit_retry(by.is_some()).map_err(Denied::CannotRetry),
            Input::Acknowledge { .. } if run.end.is_some() && run.needs_attention() => Ok(()),
            Input::Acknowledge { .. } => Err(Denied::NothingToAcknowledge),
        }
    }

    pub(super) fn hear(&mut self, input: &Input) -> Flow {
        match input {
            Input::Start(_)
            | Input::Answer(_)
            | Input::Cleared { .. }
            | Input::Acknowledge { .. } => {}
            Input::Wake | Input::Woken(_) | Input::Claim { .. } | Input::Release { .. } => {
                self.stay_held()
            }
            Input::Edit(edit) => self.hear_edit(edit),
            Input::Restart | Input::Takeover => self.hear_restart(),
            Input::Reply { call, reply } => self.hear_reply(*call, reply)?,
            Input::Vote(vote) => self.hear_vote(vote)?,
            Input::Confirm { digest, agreed, .. } => self.hear_answer(*digest, *agreed)?,
            Input::Resolve { resolution, .. } => self.hear_resolution(resolution)?,
            Input::Retry { .. } => self.hear_retry(),
            Input::Cancel { .. } => {
                let reason = Reason {
                    kind: ReasonKind::Cancelled,
                    step: None,
                    message: "This request was cancelled.".to_owned(),
                };
                return Err(Halt::Stop(Box::new(Stop {
                    status: Status::Cancelled,
                    reason,
                    detail: None,
                    pause: None,
                })));
            }
        }
        Ok(())
    }

    /// With its pause still in force, fresh reads would only bring it back to the same wait.
    pub(super) fn stay_held(&mut self) {
        let in_force = |pause: &&Pause| self.run.setup.paused.contains(pause);
        self.held_by = self.run.held_by().filter(in_force).cloned();
    }

    fn write_sent_as(&self, call: CallId) -> Option<&Write> {
        self.run
            .write
            .as_ref()
            .filter(|write| matches!(write.phase, Phase::Sending(sent) if sent == call))
    }

    fn hear_reply(&mut self, id: CallId, reply: &Reply) -> Flow {
        match (
            self.write_sent_as(id).cloned(),
            self.run.calls.get(&id).cloned(),
        ) {
            (Some(write), _) => self.hear_write_reply(&write, reply),
            (None, Some(call)) if self.miss_poll(id, &call, reply)? => Ok(()),
            (None, Some(call)) => self.hear_call_reply(id, &call, reply),
            (None, None) => Ok(()),
        }
    }

    fn hear_restart(&mut self) {
        if let Some(Write {
            site,
            tool,
            phase: Phase::Sending(_),
            ..
        }) = &self.run.write
        {
            let cause = format!("the engine stopped while {} was being sent", tool.name);
            self.emit(Event::WriteUnsettled {
                site: site.clone(),
                cause,
                next_at: self.run.now,
            });
        }
    }

    fn doubted_write(&self) -> Option<Write> {
        self.run.write.clone().filter(|_| self.run.in_doubt())
    }

    fn admit_resolution(
        &self,
        resolution: &Resolution,
        digest: Option<Digest>,
    ) -> Result<(), Denied> {
        let write = self.doubted_write().ok_or(Denied::NotInDoubt)?;
        if digest.is_some_and(|digest| digest != write.digest()) {
            return Err(Denied::OtherDoubt);
        }
        let problem = match resolution {
            Resolution::Applied {
                result: Value::Null,
            } => write
                .tool
                .output
                .as_ref()
                .map(|_| "none was given".to_owned()),
            Resolution::Applied { result } => accept_result(&write.tool, result).err(),
            Resolution::NotApplied => None,
        };
        problem.map_or(Ok(()), |problem| {
            Err(Denied::BadResult {
                tool: write.tool.name.clone(),
                problem,
            })
        })
    }

    fn hear_resolution(&mut self, resolution: &Resolution) -> Flow {
        let Some(write) = self.doubted_write() else {
            return Ok(());
        };
        match resolution {
            Resolution::Applied { result } => {
                self.land(
                    &write,
                    accept_result(&write.tool, result).unwrap_or_default(),
                );
                Ok(())
            }
            Resolution::NotApplied => {
                let cause = format!("{} did not land, as an operator found", write.tool.name);
                self.miss(&write, &cause);
                Err(fail(ReasonKind::Tool, Some(&write.site.step), cause))
            }
        }
    }

    pub(super) fn admit_retry(&self, by_a_person: bool) -> Result<(), &'static str> {
        let run = &self.run;
        match (self.doubted_write(), by_a_person) {
            (
                Some(Write {
                    phase: Phase::InDoubt { doubt, .. },
                    ..
                }),
                false,
            ) if doubt != Doubt::Unanswered => Err("a person must look at its write"),
            (Some(write), _) if self.has_moved(&write) => Err(
                "its backend's url, command or `data` has changed since the write; change it back, or resolve the run",
            ),
            (Some(write), _) if write.tool.probe().is_none() && self.lapse(&write).is_some() => {
                Err(
                    "its approval has expired or its tool's `requires` has changed, so its write is not sent again; resolve the run",
                )
            }
            (Some(write), _) if self.can_resend(&write) || write.tool.probe().is_some() => Ok(()),
            (Some(_), _) => Err(
                "its write has no idempotency key that is still good and no probe, so it could land twice; resolve the run",
            ),
            (None, _) if run.outage().is_some() => {
                let is_near = |(_, next_try)| next_try <= run.now + PATIENCE;
                let may_go = by_a_person || run.outage_hold().is_none_or(is_near);
                may_go.then_some(()).ok_or("its next try is not due")
            }
            (None, false) => Err("it is not in doubt"),
            (None, _) if run.end.is_none() => Err("it has neither failed nor fallen in doubt"),
            (None, _) if run.acknowledged => Err("its standing writes were acknowledged"),
            (None, _) if matches!(run.undo, UndoState::Abandoned) => Ok(()),
            (None, _) if run.status() != Status::Failed => {
                Err("only a failed run, or one in doubt, can be")
            }
            (None, _) if run.landed.iter().any(|write| write.undone) => {
                Err("its writes were undone; start a new run")
            }
            (None, _) => Ok(()),
        }
    }

    fn hear_retry(&mut self) {
        if self.run.outage().is_some() {
            return;
        }
        let Some(write) = self.doubted_write() else {
            return self.emit(Event::Reopened);
        };
        let Phase::InDoubt { doubt, cause } = &write.phase else {
            return;
        };
        match write.tool.probe() {
            // The backend has answered, and a resend would only fetch that answer again.
            Some(probe) if *doubt != Doubt::Unanswered => self.ask_probe(&write, probe, cause),
            _ => self.emit(Event::WriteUnsettled {
                site: write.site.clone(),
                cause: cause.clone(),
                next_at: self.run.now,
            }),
        }
    }
}
