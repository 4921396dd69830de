//! The driver around the pure executor: decide, append, then dispatch.
//!
//! Read a folder with [`ProjectFiles`], open a store, and give both to [`Engine::open`]. An
//! [`Engine`] trusts the program that holds it. A [`Desk`] is the same engine as one
//! [`Principal`] may use it, and is what the API, the console and the command line go through.

mod access;
mod desk;
mod driver;
mod engine;
mod error;
mod host;
mod http;
mod index;
mod journal;
mod keys;
mod notices;
mod project;
mod request;
mod tools;

pub use access::{Grant, Holder, IssuedToken, Principal, SIGN_IN_LASTS, Scope, TokenView};
pub use desk::Desk;
pub use engine::{
    Cancellation, Engine, InForce, LeftRun, PauseView, Resumed, Service, VersionView, WorkflowView,
};
pub use error::Error;
pub use host::Host;
pub use journal::{
    Action, ActionRecord, ClaimFilter, History, HistoryEntry, HistoryView, InboxFilter, Journal,
    LoadedWorkflow, MAX_PAGE_ITEMS, Outcomes, Overview, Page, QUEUE_AGES, QueueLane, Refusals,
    RunFilter, RunOrder,
};
pub use notices::{CallbackBody, LostNotice};
pub use project::{Project, ProjectFiles};
pub use request::StartRequest;
pub use tools::{Call, ToolError};
