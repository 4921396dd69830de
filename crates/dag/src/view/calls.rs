//! The reads and notifications that have yet to be answered.

use interlock_core::Value;
use interlock_spec::Tool;

use crate::state::Purpose;
use crate::{CallId, Run, Site};

pub struct OpenCall<'a> {
    pub id: CallId,
    pub site: &'a Site,
    pub tool: &'a Tool,
    pub args: &'a Value,
    /// The read that it makes again, for the interlock of the write at `site`.
    pub renews: Option<&'a Site>,
    pub is_probe: bool,
}

impl Run {
    pub fn open_calls(&self) -> impl Iterator<Item = OpenCall<'_>> {
        self.calls.iter().map(|(id, call)| OpenCall {
            id: *id,
            site: &call.site,
            tool: &call.tool,
            args: &call.args,
            renews: match &call.purpose {
                Purpose::Recheck(read) => Some(read),
                Purpose::Step | Purpose::Probe => None,
            },
            is_probe: call.purpose == Purpose::Probe,
        })
    }
}
