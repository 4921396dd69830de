//! The HTTP API, the console and MCP. None has a rule of its own: all go through a `Desk`.

mod api;
pub mod batch;
mod client;
mod connections;
mod console;
mod doors;
pub mod mcp;
mod monitoring;
mod problem;
mod server;
pub mod wire;

pub use api::openapi;
pub use client::{Client, ClientError, Download};
pub use console::{explanation_page, routes as console_routes, words};
pub use doors::SideDoor;
pub use problem::Problem;
pub use server::Server;
