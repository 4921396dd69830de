//! Reads and notifications.

use interlock_core::{Time, Value};
use interlock_spec::StepIndex;

use super::outages::Failed;
use super::outcome::{Outcome, next_attempt};
use super::stop::fail;
use super::{Decider, Flow, Halt};
use crate::state::{Call, Purpose};
use crate::{CallId, Event, PATIENCE, ReasonKind, Reply};

/// A read that waits is asked anew, with new attempts, so the waits themselves are counted.
const MAX_LONG_RETRIES: u32 = 10;

impl Decider<'_> {
    pub(super) fn prepare_calls(&mut self, index: StepIndex, call: &interlock_spec::Call) -> Flow {
        let (step, tool) = (&self.plan.steps[index].id, &call.tool);
        if tool.write_rules().is_none() {
            if self
                .versions(tool)
                .any(|version| version.write_rules().is_some())
            {
                return Err(self.refuse_by_interlock(
                    step,
                    format!("{} has become a write since this run began", tool.name),
                ));
            }
            self.halt_if_only_a_real_run_could_call(index, tool)?;
            if !tool.is_notify() && self.wait_for_visibility() {
                return Ok(());
            }
        }
        let calls = self.prepare(step, call, tool, &call.with)?;
        if let Some(until) = &call.until {
            self.begin_poll(index, until)?;
        }
        self.emit(Event::CallsPrepared {
            step: step.clone(),
            tool: tool.name.clone(),
            calls,
        });
        Ok(())
    }

    /// True if reads must wait, because the backend would not yet show this run's last write.
    pub(super) fn wait_for_visibility(&mut self) -> bool {
        let lagging = self.run.now < self.run.visible_at;
        if lagging {
            self.emit(Event::Deferred {
                until: self.run.visible_at,
            });
        }
        lagging
    }

    pub(super) fn hear_call_reply(&mut self, id: CallId, call: &Call, reply: &Reply) -> Flow {
        let (site, tool) = (call.site.clone(), call.tool.name.clone());
        let (cause, rejected) = match self.outcome_of(&call.tool, &call.args, reply) {
            Outcome::Done(result) => {
                self.emit(Event::CallAnswered {
                    call: id,
                    site,
                    tool,
                });
                return self.use_result(call, &result);
            }
            Outcome::TryAgain(cause) | Outcome::Unknown(cause) => {
                match self.retry_time(call, reply) {
                    Some(at) => {
                        self.emit(Event::CallRetried {
                            call: id,
                            site,
                            tool,
                            cause,
                            at,
                        });
                        if !self.run.is_soon(at) {
                            self.emit(Event::Deferred { until: at });
                        }
                        return Ok(());
                    }
                    None => (cause, false),
                }
            }
            Outcome::Garbled(cause) | Outcome::Unclear(cause) | Outcome::OurFault(cause) => {
                (cause, false)
            }
            Outcome::Rejected(cause) => (cause, true),
        };
        self.emit(Event::CallFailed {
            call: id,
            site,
            tool,
            cause: cause.clone(),
        });
        match call.purpose {
            Purpose::Probe => self.doubt_after_probe(&cause),
            Purpose::Step if rejected => return Err(self.rejection(&call.site.step, cause)),
            Purpose::Step | Purpose::Recheck(_) => {
                return Err(fail(ReasonKind::Tool, Some(&call.site.step), cause));
            }
        }
        Ok(())
    }

    fn use_result(&mut self, call: &Call, result: &Value) -> Flow {
        match call.purpose {
            Purpose::Probe => self.hear_probe(result, call.not_before),
            Purpose::Step | Purpose::Recheck(_) => Ok(()),
        }
    }

    fn retry_time(&mut self, call: &Call, reply: &Reply) -> Option<Time> {
        let may_wait = |at: &Time| {
            *at <= self.run.now + PATIENCE
                || (call.purpose != Purpose::Probe && self.run.long_retries < MAX_LONG_RETRIES)
        };
        let own =
            next_attempt(&call.tool, call.attempt, Some(reply), self.run.now).filter(may_wait);
        let still_wanted = match call.purpose {
            Purpose::Step => self.run.stop.is_none(),
            // Settings can change between attempts, and another place's "no" means nothing.
            Purpose::Probe => !self.run.write.iter().any(|write| self.has_moved(write)),
            Purpose::Recheck(_) => true,
        };
        let failed = Failed {
            site: &call.site,
            tool: &call.tool,
            reply: Some(reply),
            last_chance: None,
        };
        still_wanted.then(|| self.next_try(failed, own))?
    }

    /// With `refusal`, the backend's "no" is an answer for the customer. Without, it is a fault.
    pub(super) fn rejection(&self, step: &str, cause: String) -> Halt {
        match self.refusal_of(step) {
            Some(_) => self.refuse(
                ReasonKind::Tool,
                step,
                "This request was declined.",
                Some(cause),
            ),
            None => fail(ReasonKind::Tool, Some(step), cause),
        }
    }
}
