//! What a run asks its driver to do. It is a function of the state, so a restart needs no other path.

use std::sync::Arc;

use interlock_core::{Time, Value};
use interlock_spec::Tool;

use crate::state::Phase;
use crate::{CallId, Run};

/// Reads and notifications of one run. The oldest go first.
pub(crate) const MAX_PARALLEL_CALLS: usize = 16;

#[derive(Clone, Debug)]
pub enum Effect {
    /// Send this once, and report with `Input::Reply`. Give it up if it is no longer listed.
    Send(Request),
    /// Report `Input::Wake` at this time.
    Wake(Time),
}

#[derive(Clone, Debug)]
pub struct Request {
    pub call: CallId,
    pub tool: Arc<Tool>,
    pub args: Value,
    pub not_before: Time,
    /// Whether any expression can come to read the reply.
    pub result_is_used: bool,
    pub write: Option<WriteTerms>,
    pub traceparent: Option<String>,
}

#[derive(Clone, Debug)]
pub struct WriteTerms {
    pub key: String,
    /// Past this time it must not be sent: a probe's "no" counts on that.
    pub send_by: Time,
}

pub fn pending(run: &Run) -> Vec<Effect> {
    let wake = run.deadline().map(Effect::Wake);
    requests(run).map(Effect::Send).chain(wake).collect()
}

/// The calls among what is [`pending`].
pub fn requests(run: &Run) -> impl Iterator<Item = Request> + use<> {
    let calls = run
        .calls
        .iter()
        .filter(|(_, call)| run.is_soon(call.not_before))
        .take(MAX_PARALLEL_CALLS)
        .map(|(id, call)| Request {
            call: *id,
            tool: call.tool.clone(),
            args: call.args.clone(),
            not_before: call.not_before,
            result_is_used: !call.tool.is_notify() || run.result_is_used(&call.site),
            write: None,
            traceparent: run.start.traceparent.clone(),
        });
    let write = run.write.as_ref().and_then(|write| match write.phase {
        Phase::Sending(call) => Some(Request {
            call,
            tool: write.tool.clone(),
            args: write.args.clone(),
            not_before: Time::default(),
            result_is_used: run.result_is_used(&write.site),
            write: Some(WriteTerms {
                key: write.key.clone(),
                send_by: write.send_by,
            }),
            traceparent: run.start.traceparent.clone(),
        }),
        Phase::Unsettled { .. } | Phase::Probing | Phase::InDoubt { .. } => None,
    });
    Vec::from_iter(calls.chain(write)).into_iter()
}
