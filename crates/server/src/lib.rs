//! Interlock's HTTP API and console.

mod console;

pub use console::routes as console_routes;
