//! Reads with `until`. Those after the first merely tell when to go on: a run that has waited,
//! however briefly, then reads everything again for its writes, under its locks.

use std::sync::Arc;

use interlock_core::Value;
use interlock_spec::{StepIndex, Until};

use super::evaluate::fault;
use super::outcome::{Outcome, classify, next_attempt};
use super::stop::fail;
use super::{Decider, Denied, Flow};
use crate::state::{Call, MAX_EVENT_NAME_BYTES, Purpose};
use crate::{Arrival, CallId, CheckKind, Event, PATIENCE, ReasonKind, Reply, Wait};

/// What `wake_on` or a webhook's `wake` came to, as the name that the two are matched by.
pub fn event_name(value: &Value) -> Result<String, String> {
    let name = match value {
        Value::Text(_) | Value::Number(_) | Value::WideNumber(_) => value.to_text(),
        other => return Err(format!("gave {}, not an event's name", other.kind())),
    };
    match name.len() {
        1..=MAX_EVENT_NAME_BYTES => Ok(name),
        bytes => Err(format!(
            "gave {bytes} bytes, and an event's name has 1 to {MAX_EVENT_NAME_BYTES}"
        )),
    }
}

impl<'a> Decider<'a> {
    pub(super) fn begin_poll(&mut self, index: StepIndex, until: &Until) -> Flow {
        let step = &self.plan.steps[index].id;
        self.know(until.condition.steps())?;
        let unfit = |problem| {
            let message = format!("`wake_on` {problem}");
            fail(ReasonKind::Expression, Some(step), message)
        };
        let name = |template| event_name(&self.fill(step, template)?).map_err(unfit);
        let wake_on = until.wake_on.as_ref().map(name).transpose()?;
        let earlier = self.run.polls.get(&index);
        if earlier.is_none_or(|poll| poll.wake_on != wake_on) {
            self.emit(Event::PollBegan {
                step: step.clone(),
                expires_at: earlier.map_or(self.run.now + until.expires, |it| it.expires_at),
                wake_on,
            });
        }
        Ok(())
    }

    /// False if none is due.
    pub(super) fn ask_due_poll(&mut self) -> bool {
        let due = self.run.next_poll().filter(|(at, _)| *at <= self.run.now);
        if let Some((_, index)) = due {
            let step = self.plan.steps[index].id.clone();
            self.emit(Event::PollAsked { step });
        }
        due.is_some()
    }

    pub(super) fn admit_arrival(&self, arrival: &Arrival) -> Result<(), Denied> {
        let mut polls = self.run.open_polls();
        let is_taken = polls.any(|(_, poll)| poll.takes(arrival, self.run.now));
        is_taken.then_some(()).ok_or(Denied::NotAwaited)
    }

    /// False if the reply is to be heard as any read's: it ends the wait, or the run, or is retried.
    pub(super) fn miss_poll(&mut self, id: CallId, call: &Call, reply: &Reply) -> Flow<bool> {
        let Some((index, until)) = self.until_of(call) else {
            return Ok(false);
        };
        let (step, poll, now) = (&call.site.step, &self.run.polls[&index], self.run.now);
        let next_at = (now + poll.pause(until.every, now)).max(poll.backend_free_at);
        let met_at = poll.met_at(&call.args);
        // The last read is one that left when the time was up, so nothing that came in time is missed.
        let next_at = (call.not_before < poll.expires_at).then_some(next_at.min(poll.expires_at));
        let missed = |cause, next_at| Event::PollMissed {
            call: id,
            site: call.site.clone(),
            cause,
            next_at,
        };
        match classify(&call.tool, &call.args, reply) {
            Outcome::Done(_) if self.run.stays_met(index, &call.args) => return Ok(false),
            Outcome::Done(result) => match self.is_over(step, until, &result) {
                Ok(true) => return Ok(false),
                Ok(false) => self.emit(missed(None, next_at)),
                Err(halt) => {
                    self.emit(missed(None, None));
                    return Err(halt);
                }
            },
            Outcome::TryAgain(cause) | Outcome::Unknown(cause) => {
                let retry = next_attempt(&call.tool, call.attempt, Some(reply), now);
                if next_at.is_none() || retry.is_some_and(|at| self.run.is_soon(at)) {
                    return Ok(false);
                }
                self.emit(missed(Some(cause), next_at));
            }
            Outcome::Garbled(_)
            | Outcome::Unclear(_)
            | Outcome::Rejected(_)
            | Outcome::OurFault(_) => return Ok(false),
        }
        if next_at.is_none() {
            let rule = until.condition.source();
            let (plain, detail) = match met_at {
                Some(at) => (
                    "What this request waited for happened, but is no longer so.",
                    format!("`{rule}` was met at {at}, and no longer holds at `{step}`"),
                ),
                None => (
                    "What this request waited for did not happen in time.",
                    format!("`{rule}` is still false at `{step}`"),
                ),
            };
            return Err(self.refuse(ReasonKind::Expired, step, plain, Some(detail)));
        }
        self.stay_held();
        Ok(true)
    }

    fn until_of(&self, call: &Call) -> Option<(StepIndex, &'a Until)> {
        let index = self.run.index_of(&call.site.step)?;
        let is_polled = call.purpose == Purpose::Step && self.run.polls.contains_key(&index);
        Some((index, self.plan.steps[index].until().filter(|_| is_polled)?))
    }

    fn is_over(&self, step: &str, until: &Until, result: &Value) -> Flow<bool> {
        let mut steps = self.run.results.clone();
        if let Value::Map(steps) = &mut steps {
            Arc::make_mut(steps).insert(step.to_owned(), result.clone());
        }
        let scope = self
            .run
            .scope()
            .with("result", result)
            .with("steps", &steps);
        self.check_step(step, CheckKind::Until, || {
            self.holds(&until.condition, &scope).map_err(fault(step))
        })
    }

    /// Quick reads are sat out, locks and all, but only for as long as one pause may be.
    pub(super) fn sits_out_a_poll(&self) -> bool {
        self.run.next_poll().is_some_and(|(at, index)| {
            let until = self.plan.steps[index].until();
            self.run.wait.is_none()
                && until.is_some_and(|until| until.every <= PATIENCE)
                && at <= self.run.polls[&index].began_at + PATIENCE
        })
    }

    /// An open card comes first, since someone can act on it.
    pub(super) fn poll_wait(&self) -> Option<Wait> {
        let (index, poll) = self.run.open_polls().next()?;
        let step = &self.plan.steps[index];
        let wait = Wait::Until {
            step: step.id.clone(),
            tool: step.call()?.tool.name.clone(),
            expires_at: poll.expires_at,
        };
        self.run.open_cards().next().is_none().then_some(wait)
    }
}
