//! The store's side of an audit: sealing history, handing it out, erasing and archiving it.

mod archive;
mod erasure;
mod export;
mod heads;
mod prover;
mod rotation;
mod sealer;
mod sealing;
mod selection;
mod signer;
mod upkeep;

pub(crate) use archive::Shelf;
pub use archive::{Archival, ArchiveOrder};
pub use erasure::{Erasure, ErasureOrder};
pub use export::Export;
pub(crate) use heads::{mark_all_unsealed, mark_unsealed};
pub use rotation::Rotation;
pub(crate) use sealing::seal_for_ever;
