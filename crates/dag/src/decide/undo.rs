//! Winding a stopped run down: its writes are undone, last first.

use std::sync::Arc;

use interlock_core::Value;
use interlock_spec::{Call, Undo};

use super::evaluate::arguments;
use super::{Decider, Flow};
use crate::state::{Landed, Purpose, UndoState};
use crate::{Event, Site, Status};

impl<'a> Decider<'a> {
    pub(super) fn wind_down(&mut self) -> Flow<bool> {
        // Whether the write in progress lands decides what there is to undo.
        if self.run.write.is_some()
            || self
                .run
                .calls
                .values()
                .any(|call| call.purpose == Purpose::Step)
        {
            return Ok(false);
        }
        match self.run.undo.clone() {
            UndoState::Prepared { site, args } => return self.send_undo(&site, &args),
            UndoState::Idle => match self.next_to_undo() {
                Some((landed, undo)) => self.prepare_undo(&landed, undo),
                None => self.end_stopped(),
            },
            // Undoing an earlier write while a later one stands could give away both goods and money.
            UndoState::Abandoned => self.end_stopped(),
        }
        Ok(true)
    }

    fn end_stopped(&mut self) {
        let status = self
            .run
            .stop
            .as_ref()
            .map_or(Status::Failed, |(status, _)| *status);
        self.end(status, Value::Null);
    }

    fn call_of(&self, landed: &Landed) -> Option<&'a Call> {
        self.plan.steps[self.run.index_of(&landed.site.step)?].write()
    }

    fn next_to_undo(&self) -> Option<(Arc<Landed>, &'a Undo)> {
        if self
            .run
            .landed
            .iter()
            .any(|landed| self.call_of(landed).is_some_and(|call| call.commit))
        {
            return None;
        }
        let mut standing = self.run.landed.iter().rev().filter(|landed| !landed.undone);
        standing.find_map(|landed| Some((landed.clone(), self.call_of(landed)?.undo.as_ref()?)))
    }

    fn prepare_undo(&mut self, landed: &Landed, undo: &Undo) {
        let site = Site {
            undo: true,
            ..landed.site.clone()
        };
        let scope = self
            .run
            .scope()
            .with("item", &landed.prepared.item)
            .with("result", &landed.result);
        let event = match arguments(&site.step, &undo.tool, &undo.with, &scope)
            .and_then(|args| self.weigh(&site.step, args))
        {
            Ok(args) => Event::UndoPrepared {
                site,
                tool: undo.tool.name.clone(),
                args,
            },
            Err(halt) => Event::UndoAbandoned {
                cause: halt.cause(),
            },
        };
        self.emit(event);
    }

    fn send_undo(&mut self, site: &Site, args: &Value) -> Flow<bool> {
        if self.run.locks.queued_at.is_some() {
            return self.take_turn();
        }
        match self.run.tool_at(site).cloned() {
            Some(tool) if self.run.not_before <= self.run.now => {
                self.begin_write(site, &tool, args)
            }
            _ => Ok(false),
        }
    }
}
