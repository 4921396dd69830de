//! The store's side of an audit: sealing history, and handing it out.

mod export;
mod heads;
mod sealer;
mod selection;
mod signer;

pub use export::Export;
pub(crate) use heads::{mark_all_unsealed, mark_unsealed};
pub(crate) use sealer::seal_for_ever;
pub use signer::Rotation;
