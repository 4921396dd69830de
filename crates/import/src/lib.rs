//! Drafts a catalogue from an OpenAPI document, or from the tools that an MCP server lists. It reads
//! no disk and no network.
//!
//! Whatever is not plainly a read is drafted as a write without `lock` and `requires`, so it fails
//! the check until its owner states them. What cannot be expressed is left out, with the reason.

mod choice;
mod draft;
mod effect;
mod error;
mod existing;
mod key;
mod mcp;
mod names;
mod openapi;
mod references;
mod shape;
mod tool;
mod tree;
mod yaml;

pub use draft::{Draft, KnownBackend, Operation, Options, Source};
pub use effect::Effect;
pub use error::Error;
pub use existing::Existing;
pub use tree::MAX_DOCUMENT_BYTES;
