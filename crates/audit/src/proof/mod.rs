//! The second chain: signed seals over the heads of streams.

mod keys;
mod seal;
mod tree;

pub use keys::{BadKey, PublicKey, Signature, SigningKey};
pub use seal::{Seal, SealTerms};
pub use tree::{Head, HeadTree, Inclusion};
