//! Reads, probes and notifications, and which readings a later one has replaced.

use interlock_dag::{Body, CallId, CheckKind, Excerpt, OpenCall, Reply};

use super::{Teller, site_of, tool_use};
use crate::explain::{CallPurpose, Happening, Returned, What};

impl Teller {
    pub(super) fn tell_reply(&mut self, call: CallId, reply: &Reply) {
        let Reply::Answered { status, body, .. } = reply else {
            return;
        };
        let returned = Returned {
            status: Some(*status),
            body: match body {
                Body::Json(body) | Body::Picked(body) => Some(Excerpt::of(body)),
                Body::Empty | Body::Unreadable { .. } => None,
            },
        };
        if self.run.open_calls().any(|open| open.id == call) {
            self.reply = Some(returned);
        } else {
            self.tell(self.writing.clone(), What::Reply(returned));
        }
    }

    pub(super) fn tell_call(&mut self, id: CallId, is_answered: bool) {
        let Some(call) = self.run.open_calls().find(|open| open.id == id) else {
            return;
        };
        let is_a_reading = is_answered && !call.tool.is_notify() && !call.is_probe;
        self.readings += usize::from(is_a_reading);
        let reading = is_a_reading.then_some(self.readings);
        match (reading, call.renews) {
            (Some(number), Some(read)) => drop(self.renewed.insert(read.clone(), number)),
            (Some(number), None) => drop(self.read.insert(call.site.clone(), number)),
            (None, _) => {}
        }
        let reply = self.reply.take().unwrap_or_default();
        let (site, what) = (call.site.clone(), called(&call, reading, Some(reply)));
        self.tell(Some(site), what);
    }

    pub(super) fn supersede(&mut self, is_repeated: impl Fn(&String) -> bool) {
        self.read.retain(|site, _| !is_repeated(&site.step));
        self.renewed.clear();
        for happening in &mut self.told {
            let is_of_facts = match &happening.what {
                What::Call { purpose, .. } => *purpose == CallPurpose::Read,
                What::Check { check, .. } => check.kind != CheckKind::Probe,
                _ => false,
            };
            let mut site = happening.site.iter();
            happening.is_superseded |= is_of_facts && site.any(|site| is_repeated(&site.step));
        }
    }

    /// That it reads again tells that the `until` was not met, so only the last such check is kept.
    pub(super) fn supersede_reading(&mut self, step: &str) {
        let site = site_of(step);
        let is_reading = |it: &Happening| it.site == site && matches!(it.what, What::Call { .. });
        let Some(place) = self.told.iter().rposition(is_reading) else {
            return;
        };
        self.told[place].is_superseded = true;
        let is_check =
            |it: &mut Happening| it.site == site && matches!(it.what, What::Check { .. });
        self.told.extract_if(place.., is_check).for_each(drop);
    }
}

pub(super) fn called(call: &OpenCall, reading: Option<usize>, reply: Option<Returned>) -> What {
    What::Call {
        purpose: match call.renews {
            Some(_) => CallPurpose::Recheck,
            None if call.is_probe => CallPurpose::Probe,
            None if call.tool.is_notify() => CallPurpose::Notify,
            None => CallPurpose::Read,
        },
        call: tool_use(call.tool, call.args),
        reading,
        reply,
    }
}
