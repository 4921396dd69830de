//! A sentence model, run in this process. Texts that mean much the same get vectors that point
//! much the same way, whatever their language.

mod error;
mod fetch;
mod kept;
mod model;

pub use error::Error;
pub use fetch::{HUB, Progress, STANDARD_MODEL, fetch};
pub use model::Model;
