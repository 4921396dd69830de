//! MCP, for any agent. It only translates: every rule is the conversation's. Nothing outside this
//! module knows rmcp's server.

mod arguments;
mod handler;
mod http;
mod question;
mod results;
mod sessions;
mod stdio;
mod way;

pub(crate) use http::routes;
pub use stdio::{Api, serve_stdio};
pub use way::Setback;
