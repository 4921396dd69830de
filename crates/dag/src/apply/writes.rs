//! The life of the one write in progress.

use std::sync::Arc;

use interlock_core::{Time, Value};

use crate::state::{Landed, Phase, UndoState, Write};
use crate::{CallId, Doubt, Prepared, Run, SimulatedWrite, Site};

impl Run {
    pub(super) fn begin_write(&mut self, site: &Site, args: &Value, key: &str, send_by: Time) {
        self.write = self.tool_at(site).map(|tool| Write {
            site: site.clone(),
            tool: tool.clone(),
            args: args.clone(),
            key: key.to_owned(),
            began_at: self.now,
            began_under: self.setup.clone(),
            send_by,
            ended_at: self.now,
            resent_by: None,
            may_have_landed: false,
            may_yet_be_sent: false,
            accepted: false,
            phase: Phase::Sending(CallId::default()),
        });
        self.send_write(send_by);
    }

    pub(super) fn resend_write(&mut self, send_by: Time) {
        if let Some(write) = self.write.as_mut().filter(|_| self.setup.allows_for_stalls) {
            write.resent_by = Some(send_by);
        }
        self.send_write(send_by);
    }

    fn send_write(&mut self, send_by: Time) {
        let call = self.next_call_id();
        (self.line.queued_at, self.line.cleared_at) = (None, None);
        self.line.has_new_token = std::mem::take(&mut self.line.token_was_refused);
        if let Some(write) = &mut self.write {
            write.phase = Phase::Sending(call);
            write.send_by = send_by;
            *self.write_attempts.entry(write.site.clone()).or_default() += 1;
        }
    }

    pub(super) fn land_write(&mut self, result: &Value, visible_at: Time) {
        let Some(write) = self.write.take() else {
            return;
        };
        self.epoch += 1;
        self.visible_at = self.visible_at.max(visible_at);
        self.locks.takings = 0;
        self.write_attempts.remove(&write.site);
        if write.site.undo {
            return self.finish_undo(&write.site);
        }
        let items = self
            .index_of(&write.site.step)
            .map_or(&[][..], |index| self.items(index));
        let item = items
            .get(write.site.item.unwrap_or(0))
            .map(|item| item.prepared.item.clone());
        self.record_result(&write.site, result);
        self.landed.push(Arc::new(Landed {
            site: write.site,
            tool: write.tool.name.clone(),
            prepared: Prepared {
                item: item.unwrap_or_default(),
                args: write.args,
            },
            result: result.clone(),
            undone: false,
        }));
    }

    fn finish_undo(&mut self, undo: &Site) {
        self.end_outages(|failing| failing == undo);
        self.landed
            .iter_mut()
            .filter(|landed| (&landed.site.step, landed.site.item) == (&undo.step, undo.item))
            .for_each(|landed| Arc::make_mut(landed).undone = true);
        self.undo = UndoState::Idle;
    }

    /// What led to it was spared from being repeated while it might have landed. Now it is not.
    pub(super) fn miss_write(&mut self) {
        if self.write.take().is_some_and(|write| write.may_have_landed) {
            self.distrust_facts();
        }
    }

    pub(super) fn unsettle_write(&mut self, cause: &str, next_at: Time) {
        if let Some(write) = &mut self.write {
            write.leave_open(self.now);
            write.phase = Phase::Unsettled {
                next_at,
                cause: cause.to_owned(),
            };
        }
    }

    pub(super) fn doubt_write(&mut self, doubt: Doubt, cause: &str) {
        if let Some(write) = &mut self.write {
            write.leave_open(self.now);
            write.accepted |= doubt == Doubt::ResultUnknown;
            write.phase = Phase::InDoubt {
                doubt,
                cause: cause.to_owned(),
            };
        }
        self.wait = None;
        self.line.queued_at = None;
        self.distrust_facts();
    }

    pub(super) fn simulate_write(&mut self, write: &SimulatedWrite) {
        match write.site.undo {
            true => self.finish_undo(&write.site),
            false => self.record_result(&write.site, &Value::Null),
        }
        self.simulated.push(write.clone());
    }
}

impl Write {
    fn leave_open(&mut self, now: Time) {
        self.may_have_landed = true;
        if let Phase::Sending(_) = self.phase {
            self.ended_at = now;
        }
    }
}
