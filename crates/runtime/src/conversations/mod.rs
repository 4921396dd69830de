//! Conversations: the driver around the free-form executor. Decide, append, then dispatch.

mod effects;
mod observe;
mod opening;
mod record;
mod runs;
mod seats;
mod turn;
mod views;

pub(crate) use observe::grants_of;
pub use opening::NewConversation;
pub(crate) use record::{Record, Summary};
pub(crate) use seats::Seats;
pub(crate) use turn::Approach;
pub use views::{ConversationView, OpenConfirmation, ProposalView, TurnView};
