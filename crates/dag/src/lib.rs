//! The workflow executor, as three pure functions. An **input** arrives, [`decide`] turns it into
//! **events**, [`apply`] folds each event into the [`Run`], and [`pending`] lists the **effects**
//! that the run now asks for.

mod apply;
mod decide;
mod effect;
mod event;
mod input;
pub mod shared;
mod state;
mod view;

pub use apply::apply;
pub use decide::{
    Decision, Denied, Moment, Outcome, Witnessed, classify, decide, decide_and_apply, event_name,
    next_attempt, refuses_token, result_in, tool_rule,
};
pub use effect::{Effect, Request, WriteTerms, pending, requests};
pub use event::{
    ApprovalAsked, BackendTerms, CallId, CardWrite, ConfirmationAsked, Doubt, Event, Hold, Holder,
    Outage, Pause, Prepared, Reason, ReasonKind, Setup, SimulatedWrite, Site, Status, Wait,
};
pub use input::{
    Actor, Arrival, Body, Caller, Definitions, Edit, Input, Reply, Resolution, Start, Verdict, Vote,
};
pub use state::{CLAIM_LASTS, MAX_EVENT_NAME_BYTES, PATIENCE, Run};
pub use view::*;
