//! What is done with checked skills: choosing them for a message, holding a call to their
//! permissions, and putting them into a prompt. It knows nothing of how tools and models are reached.

mod filter;
mod form;
mod manifest;
mod model;
mod names;
mod offers;
mod permission;
pub mod prompt;
mod route;
mod routing;
mod second_opinion;
mod shelf;

pub use filter::MASKED;
pub use form::{Form, Slot};
pub use manifest::Manifest;
pub use model::{Message, ModelReply, ModelRequest, ToolCall, ToolSpec, Usage};
pub use names::valid_name;
pub use offers::{Offer, Offered};
pub use permission::{Access, BadCall, Caller, Denial, DenialKind};
pub use route::{Candidate, Route, RouteDecision, Stage};
pub use routing::{MAX_MESSAGE_CHARS, Meanings, Reading, Router};
pub use second_opinion::SecondOpinion;
pub use shelf::{Shelf, SkillMark};
