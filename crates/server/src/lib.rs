//! The HTTP API and the console. Neither has a rule of its own: both go through a `Desk`.

mod api;
mod client;
mod connections;
mod console;
mod doors;
mod monitoring;
mod problem;
mod server;
pub mod wire;

pub use api::openapi;
pub use client::{Client, ClientError};
pub use console::{routes as console_routes, words};
pub use doors::SideDoor;
pub use problem::Problem;
pub use server::Server;
