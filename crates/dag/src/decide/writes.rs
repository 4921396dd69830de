//! Beginning a write, and hearing its reply.

use std::time::Duration;

use interlock_core::{Time, Value};
use interlock_spec::{StepIndex, Tool};

use super::outages::Failed;
use super::outcome::{Outcome, next_attempt};
use super::stop::fail;
use super::{Decider, Flow};
use crate::state::Write;
use crate::{Doubt, Event, Pause, ReasonKind, Reply, Site};

/// How long the driver has to sync an intent and send it. A probe must wait this out as well.
pub(super) const SEND_WITHIN: Duration = Duration::from_secs(3);

impl Decider<'_> {
    pub(super) fn write_next_item(&mut self, index: StepIndex) -> Flow<bool> {
        let item = self
            .run
            .items(index)
            .iter()
            .find(|item| item.result.is_none())
            .cloned();
        match (item, self.plan.steps[index].write()) {
            (Some(item), Some(call)) => {
                self.begin_write(&item.site, &call.tool, &item.prepared.args)
            }
            _ => Ok(false),
        }
    }

    /// The only way to `WriteBegan`, for a step and an undo alike. False while it must wait.
    pub(super) fn begin_write(&mut self, site: &Site, tool: &Tool, args: &Value) -> Flow<bool> {
        self.held_by = self.pause_on(site, tool);
        if self.held_by.is_some() {
            return Ok(false);
        }
        if !self.run.simulated.is_empty() {
            self.check_without_reads(site, tool, args)?
                .into_iter()
                .for_each(|held| self.emit(held));
            self.simulate_write(site, tool, args, false);
            return Ok(true);
        }
        let locks = self.locks_of(&site.step, tool, args)?;
        if self.ask_for_locks(locks)? {
            return Ok(true);
        }
        self.check_session(&site.step)?;
        let Some(holds) = self.check_interlock(site, tool, args)? else {
            return Ok(false);
        };
        holds.into_iter().for_each(|held| self.emit(held));
        self.claim_session(&site.step);
        if self.run.start.dry_run {
            self.simulate_write(site, tool, args, true);
        } else {
            let key = self.run.id.write_key(&site.to_string());
            self.emit(Event::WriteBegan {
                site: site.clone(),
                tool: tool.name.clone(),
                args: args.clone(),
                key,
                send_by: self.send_by(),
            });
        }
        Ok(true)
    }

    pub(super) fn pause_on(&self, site: &Site, tool: &Tool) -> Option<Pause> {
        let bears = |pause: &&Pause| match pause {
            Pause::Tool(name) => *name == tool.name,
            Pause::Workflow(name) => {
                let mut children = self.plan.children_around(&site.step);
                *name == self.plan.name || children.any(|child| child.plan.name == *name)
            }
            Pause::Caller(_) | Pause::Everything | Pause::Shutdown | Pause::OldCatalogue => true,
        };
        self.run.setup.paused.iter().find(bears).cloned()
    }

    pub(super) fn send_by(&self) -> Time {
        self.run.now + SEND_WITHIN
    }

    pub(super) fn hear_write_reply(&mut self, write: &Write, reply: &Reply) -> Flow {
        let step = &write.site.step;
        if self.hear_refused_token(write, reply) {
            return Ok(());
        }
        match self.outcome_of(&write.tool, &write.args, reply) {
            Outcome::Done(result) => self.land(write, result),
            Outcome::Garbled(cause) => self.doubt(write, Doubt::ResultUnknown, cause),
            Outcome::Unclear(cause) => self.doubt(write, Doubt::Unanswered, cause),
            Outcome::Unknown(cause) => self.unsettle(write, cause, Some(reply)),
            Outcome::TryAgain(cause) if write.may_have_landed => {
                self.unsettle(write, cause, Some(reply))
            }
            Outcome::TryAgain(cause) => return self.miss_and_retry(write, cause, Some(reply)),
            Outcome::Rejected(cause) | Outcome::OurFault(cause) if write.may_have_landed => {
                self.doubt(
                    write,
                    Doubt::RejectedLater,
                    format!("{cause}, after an attempt that may have landed"),
                );
            }
            Outcome::Rejected(cause) => {
                self.miss(write, &cause);
                return Err(if write.site.undo {
                    fail(ReasonKind::Tool, Some(step), cause)
                } else {
                    self.rejection(step, cause)
                });
            }
            Outcome::OurFault(cause) => {
                self.miss(write, &cause);
                return Err(fail(ReasonKind::Tool, Some(step), cause));
            }
        }
        Ok(())
    }

    pub(super) fn lag_of(&self, tool: &Tool) -> Duration {
        let rules = self.versions(tool).filter_map(Tool::write_rules);
        rules
            .map(|rules| rules.visible_after)
            .max()
            .unwrap_or_default()
    }

    pub(super) fn land(&mut self, write: &Write, result: Value) {
        let visible_at = self.run.now + self.lag_of(&write.tool);
        self.emit(Event::WriteLanded {
            site: write.site.clone(),
            result,
            visible_at,
        });
        self.spend_holds(&write.site);
    }

    pub(super) fn miss(&mut self, write: &Write, cause: &str) {
        self.emit(Event::WriteMissed {
            site: write.site.clone(),
            cause: cause.to_owned(),
        });
        self.return_write_holds(&write.site);
    }

    /// The next attempt begins from the start, so it meets the interlock again.
    pub(super) fn miss_and_retry(
        &mut self,
        write: &Write,
        cause: String,
        reply: Option<&Reply>,
    ) -> Flow {
        self.miss(write, &cause);
        if self.run.stop.is_some() && !write.site.undo {
            return Ok(());
        }
        let failed = Failed {
            site: &write.site,
            tool: &write.tool,
            reply,
            last_chance: None,
        };
        let until = match (reply, self.next_write_attempt(write, reply)) {
            // Its probe has just answered, so any outage may well be over.
            (None, Some(at)) => Some(at),
            (_, own) => self.next_try(failed, own),
        };
        let until = until.ok_or_else(|| fail(ReasonKind::Tool, Some(&write.site.step), cause))?;
        self.emit(Event::Deferred { until });
        Ok(())
    }

    pub(super) fn next_write_attempt(&self, write: &Write, reply: Option<&Reply>) -> Option<Time> {
        let made = self
            .run
            .write_attempts
            .get(&write.site)
            .copied()
            .unwrap_or(0);
        next_attempt(&write.tool, made, reply, self.run.now)
    }
}
