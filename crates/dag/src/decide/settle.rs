//! A write whose outcome is unknown: send it again under its key, ask a probe, or leave it in doubt.

use std::time::Duration;

use interlock_core::{Time, Value};
use interlock_spec::{EvalError, Probe, Tool};

use super::evaluate::arguments;
use super::outages::Failed;
use super::outcome::accept_result;
use super::writes::SEND_WITHIN;
use super::{Decider, Flow};
use crate::state::{Phase, Write};
use crate::{Doubt, Event, Pause, Reply};

impl Decider<'_> {
    pub(super) fn unsettle(&mut self, write: &Write, cause: String, reply: Option<&Reply>) {
        let mut resend_at = self
            .next_write_attempt(write, reply)
            .filter(|at| self.key_is_good_at(write, *at));
        // A probe comes first, since a backend may replay a failure that it saved under the key.
        if write.tool.probe().is_none() {
            resend_at = self.next_resend(write, reply, resend_at);
        }
        match (resend_at, write.tool.probe()) {
            (Some(next_at), _) => self.emit(Event::WriteUnsettled {
                site: write.site.clone(),
                cause,
                next_at,
            }),
            (None, Some(probe)) if !self.has_moved(write) => self.ask_probe(write, probe, &cause),
            (None, _) => self.doubt(write, Doubt::Unanswered, cause),
        }
    }

    pub(super) fn settle_write(&mut self) -> Flow<bool> {
        let Some(write) = self.run.write.clone() else {
            return Ok(false);
        };
        let cause = match &write.phase {
            Phase::Unsettled { next_at, cause } if *next_at <= self.run.now => cause,
            Phase::Unsettled { .. }
            | Phase::Sending(_)
            | Phase::Probing
            | Phase::InDoubt { .. } => return Ok(false),
        };
        if self.has_moved(&write) {
            self.doubt(
                &write,
                Doubt::Unanswered,
                format!("{cause}, and its backend's url, command or `data` has changed since"),
            );
        } else if let Some(reason) = self.holds_resend(&write) {
            // It may have landed and holds locks, so it must not wait unseen for that to change.
            match write.tool.probe() {
                Some(probe) => self.ask_probe(&write, probe, cause),
                None => {
                    let cause = format!("{cause}, and it was not sent again because {reason}");
                    self.doubt(&write, Doubt::Unanswered, cause);
                }
            }
        } else if self.can_resend(&write) && self.has_resends_left(&write) {
            if self.queue_at_backend(&write.site, &write.tool) {
                return Ok(false);
            }
            self.emit(Event::WriteResent {
                site: write.site.clone(),
                send_by: self.send_by(),
            });
        } else if let Some(probe) = write.tool.probe() {
            self.ask_probe(&write, probe, cause);
        } else {
            self.doubt(&write, Doubt::Unanswered, cause.clone());
        }
        Ok(true)
    }

    /// Why it must not go again. If no attempt has arrived yet, a resend is the write.
    fn holds_resend(&self, write: &Write) -> Option<String> {
        let lapse = self.lapse(write).filter(|_| self.can_resend(write));
        let pause = self.pauses_resend(write);
        (pause.map(|pause| format!("{pause} is paused"))).or(lapse.map(str::to_owned))
    }

    /// One node's own pause is no reason for doubt.
    pub(super) fn pauses_resend(&self, write: &Write) -> Option<Pause> {
        let pause = self.pause_on(&write.site, &write.tool);
        pause.filter(|pause| !pause.is_one_nodes() && self.can_resend(write))
    }

    pub(super) fn can_resend(&self, write: &Write) -> bool {
        self.key_is_good_at(write, self.run.now)
    }

    /// As `next_try`, for as long as the key is good.
    fn next_resend(
        &mut self,
        write: &Write,
        reply: Option<&Reply>,
        own: Option<Time>,
    ) -> Option<Time> {
        if !self.can_resend(write) || self.has_moved(write) {
            return own;
        }
        let failed = Failed {
            site: &write.site,
            tool: &write.tool,
            reply,
            // A timer fires a little late.
            last_chance: self.last_resend(write).map(|last| last - SEND_WITHIN),
        };
        self.next_try(failed, own)
    }

    /// A resend would put off a "no" that is final by now.
    fn has_resends_left(&self, write: &Write) -> bool {
        let probe_can_tell = write.tool.probe().is_some() && self.final_at(write) <= self.run.now;
        self.next_write_attempt(write, None).is_some()
            || (self.is_down(&write.site, &write.tool) && !probe_can_tell)
    }

    /// From when its probe's "no" counts.
    fn final_at(&self, write: &Write) -> Time {
        let left_by = match self.run.setup.allows_for_stalls {
            true => write.send_by.max(write.ended_at),
            false => write.send_by,
        };
        left_by + write.tool.timeout + self.settling_time(write)
    }

    /// After a "no" that is not final. Through an outage, a resend may settle it long before that.
    fn next_after_early_no(&mut self, write: &Write) -> Time {
        let final_at = self.final_at(write);
        let may_resend = !self.run.is_soon(final_at) && self.holds_resend(write).is_none();
        let resend_at = may_resend.then(|| self.next_resend(write, None, None));
        resend_at.flatten().map_or(final_at, |at| at.min(final_at))
    }

    fn key_is_good_at(&self, write: &Write, at: Time) -> bool {
        self.last_resend(write).is_some_and(|last| at <= last)
    }

    /// The key must outlast the whole attempt, also by today's word on the backend.
    fn last_resend(&self, write: &Write) -> Option<Time> {
        let lifetimes = (self.versions(&write.tool)).map(|tool| Some(tool.idempotency()?.lifetime));
        let shortest = lifetimes.min().flatten()?;
        Some(write.began_at + shortest - SEND_WITHIN - write.tool.timeout)
    }

    /// Another place knows neither the key nor the write, and would take a resend for new.
    pub(super) fn has_moved(&self, write: &Write) -> bool {
        let tools = std::iter::once(&write.tool).chain(write.tool.probe().map(|probe| &probe.tool));
        let mut places = tools.filter_map(|tool| tool.place());
        places.any(|name| write.began_under.places.get(&name) != self.run.setup.places.get(&name))
    }

    pub(super) fn ask_probe(&mut self, write: &Write, probe: &Probe, cause: &str) {
        let site = write.site.clone();
        if !matches!(write.phase, Phase::Unsettled { .. }) {
            self.emit(Event::WriteUnsettled {
                site: site.clone(),
                cause: cause.to_owned(),
                next_at: self.run.now,
            });
        }
        let call = call_value(write);
        match arguments(
            &site.step,
            &probe.tool,
            &probe.with,
            &self.run.tool_scope(&write.args).with("call", &call),
        ) {
            Ok(args) => self.emit(Event::ProbeAsked {
                site,
                tool: probe.tool.name.clone(),
                args,
            }),
            Err(halt) => self.doubt_after_probe(&halt.cause()),
        }
    }

    pub(super) fn hear_probe(&mut self, result: &Value, asked_at: Time) -> Flow {
        let Some(write) = self.run.write.clone() else {
            return Ok(());
        };
        let Some(probe) = write.tool.probe() else {
            return Ok(());
        };
        let name = &write.tool.name;
        match self.read_probe(&write, probe, result) {
            _ if self.has_moved(&write) => self.doubt_after_probe(
                "its backend's url, command or `data` has changed since the write",
            ),
            Err(error) => self.doubt_after_probe(&error.to_string()),
            Ok(Some(stand_in)) => self.land_by_probe(&write, &stand_in),
            Ok(None) if write.accepted => self.doubt(
                &write,
                Doubt::ResultUnknown,
                format!("{name} was accepted, but its probe does not find it"),
            ),
            Ok(None) if asked_at >= self.final_at(&write) && write.may_yet_be_sent => self.doubt(
                &write,
                Doubt::Unanswered,
                format!(
                    "the probe does not find {name}, but the node that was sending it lost its lease, and may yet send it; see that this node has stopped before you resolve the run"
                ),
            ),
            Ok(None) if asked_at >= self.final_at(&write) => {
                return self.miss_and_retry(
                    &write,
                    format!("{name} did not land, as its probe shows"),
                    None,
                );
            }
            Ok(None) => {
                let cause = format!("the probe does not find {name} yet");
                let next_at = self.next_after_early_no(&write);
                self.emit(Event::WriteUnsettled {
                    site: write.site.clone(),
                    cause,
                    next_at,
                });
            }
        }
        Ok(())
    }

    /// A probe is a read, so it lags as the backend's other reads do.
    fn settling_time(&self, write: &Write) -> Duration {
        let probes = self.versions(&write.tool).filter_map(Tool::probe);
        probes
            .map(|probe| probe.settle)
            .fold(self.lag_of(&write.tool), Duration::max)
    }

    /// What stands in for the write's reply, if the probe says that it landed.
    fn read_probe(
        &self,
        write: &Write,
        probe: &Probe,
        result: &Value,
    ) -> Result<Option<Value>, EvalError> {
        let call = call_value(write);
        let scope = self
            .run
            .tool_scope(&write.args)
            .with("call", &call)
            .with("result", result);
        if !self.check_probe(&write.site, &probe.applied, &scope)? {
            return Ok(None);
        }
        probe
            .result
            .as_ref()
            .map_or(Ok(Value::Null), |stand_in| stand_in.evaluate(&scope))
            .map(Some)
    }

    /// The run goes on without a result only if nothing needs one.
    fn land_by_probe(&mut self, write: &Write, stand_in: &Value) {
        let needed = self.run.result_is_used(&write.site);
        match accept_result(&write.tool, stand_in) {
            Ok(result) if result != Value::Null => self.land(write, result),
            Ok(_) | Err(_) if !needed => self.land(write, Value::Null),
            Ok(_) | Err(_) => {
                let cause = format!(
                    "{} landed, as its probe shows, but the workflow needs its result and `probe.result` gives none that fits",
                    write.tool.name
                );
                self.doubt(write, Doubt::ResultUnknown, cause);
            }
        }
    }

    pub(super) fn doubt_after_probe(&mut self, cause: &str) {
        if let Some(write) = self.run.write.clone() {
            self.doubt(
                &write,
                Doubt::Unanswered,
                format!(
                    "{} may have landed, and its probe failed: {cause}",
                    write.tool.name
                ),
            );
        }
    }

    pub(super) fn doubt(&mut self, write: &Write, doubt: Doubt, cause: String) {
        self.emit(Event::WriteDoubted {
            site: write.site.clone(),
            doubt,
            cause,
        });
    }
}

fn call_value(write: &Write) -> Value {
    Value::map([("key", write.key.as_str().into())])
}
