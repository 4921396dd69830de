//! The store's side of an audit: sealing history, handing it out, erasing and archiving it.

mod archive;
mod erasure;
mod export;
mod heads;
mod prover;
mod sealer;
mod selection;
mod signer;
mod upkeep;

pub(crate) use archive::IN_THE_STORE as ARCHIVES_IN_THE_STORE;
pub use archive::{Archival, ArchiveOrder};
pub use erasure::{Erasure, ErasureOrder};
pub use export::Export;
pub(crate) use heads::{mark_all_unsealed, mark_unsealed};
pub(crate) use sealer::seal_for_ever;
pub use signer::Rotation;
