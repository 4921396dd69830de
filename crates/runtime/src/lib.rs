//! The driver around the pure executor: decide, append, then dispatch.
//!
//! Read a folder with [`ProjectFiles`], open a store, and give both to [`Engine::open`].
//! [`Journal`] reads runs without a project, and sends nothing.

mod driver;
mod engine;
mod error;
mod host;
mod http;
mod journal;
mod keys;
mod project;
mod request;

pub use engine::{Engine, Resumed};
pub use error::Error;
pub use host::Host;
pub use journal::{History, Journal, RunFilter};
pub use project::{Project, ProjectFiles};
pub use request::StartRequest;
