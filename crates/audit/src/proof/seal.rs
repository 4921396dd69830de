//! A seal: one signed link of the second chain. This is a stored format.

use interlock_core::{Digest, Time};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{HeadTree, PublicKey, Signature, SigningKey};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Seal {
    /// From 1, with no gaps.
    pub number: u64,
    pub at: Time,
    /// The hash of the seal before, or zeros.
    pub previous: Digest,
    /// How many streams had grown since.
    pub heads: u32,
    /// Of the tree of their heads.
    pub root: Digest,
    pub key: PublicKey,
    /// The key that signs from the next seal on.
    pub successor: Option<PublicKey>,
    pub signature: Signature,
}

pub struct SealTerms<'a> {
    pub follows: Option<&'a Seal>,
    pub at: Time,
    pub tree: &'a HeadTree,
    pub successor: Option<PublicKey>,
}

impl Seal {
    pub fn new(terms: SealTerms, key: &SigningKey) -> Self {
        let mut seal = Self {
            number: terms.follows.map_or(0, |seal| seal.number) + 1,
            at: terms.at,
            previous: terms.follows.map(Self::hash).unwrap_or_default(),
            heads: terms.tree.count(),
            root: terms.tree.root(),
            key: key.public(),
            successor: terms.successor,
            signature: Signature::BLANK,
        };
        seal.signature = key.sign(seal.hash());
        seal
    }

    pub fn hash(&self) -> Digest {
        Digest::of([
            b"interlock seal".as_slice(),
            &self.number.to_be_bytes(),
            &self.at.millis().to_be_bytes(),
            self.previous.as_bytes(),
            &self.heads.to_be_bytes(),
            self.root.as_bytes(),
            self.key.as_bytes(),
            self.successor.as_ref().map_or(&[], PublicKey::as_bytes),
        ])
    }

    /// By its own key. Whether that is one to trust is another matter.
    pub fn is_signed(&self) -> bool {
        self.key.signed(self.hash(), &self.signature)
    }
}
