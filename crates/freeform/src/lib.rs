//! The executor of conversations, as three pure functions. An **input** arrives, [`decide`] turns
//! it into **events**, [`apply`] folds each event into the [`Conversation`], and [`pending`] gives
//! the **effect** that it now asks for.
//!
//! It cannot write. No effect can name a write, and it does not depend on the crate that runs
//! workflows: it can only propose one.

mod apply;
mod decide;
mod effect;
mod event;
mod history;
mod input;
mod reading;
mod state;
mod tally;
mod words;

pub use apply::apply;
pub use decide::{Decision, MAX_TURNS, Moment, Unwelcome, admit, decide};
pub use effect::{Effect, Pending, Proposing, pending};
pub use event::{
    Answer, AnswerKind, Awaited, Choice, Event, Filling, LoadCause, UnloadCause, Work,
};
pub use input::{Channel, Input, Opening, RunNews, Standing, ToolOutcome};
pub use reading::{is_no, is_stop, is_yes};
pub use state::{Conversation, Proposal};
pub use tally::Tally;
pub use words::Language;
