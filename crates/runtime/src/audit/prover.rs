//! The proofs that the seals have a stream.

use std::collections::VecDeque;

use interlock_audit::{HeadTree, Inclusion, StreamLine, StreamName};

use super::heads::Sealed;
use crate::{Error, Journal, keys};

/// Runs come in order of time, and so mostly from the same few seals.
const TREES_KEPT: usize = 32;

pub(super) struct Prover<'a> {
    journal: &'a Journal,
    last_seal: u64,
    /// The last used is first.
    trees: VecDeque<(u64, HeadTree)>,
}

impl<'a> Prover<'a> {
    pub fn up_to(journal: &'a Journal, last_seal: u64) -> Self {
        Self {
            journal,
            last_seal,
            trees: VecDeque::new(),
        }
    }

    /// Its length is 0 if those seals do not have the stream.
    pub async fn line_of(&mut self, name: StreamName) -> Result<StreamLine, Error> {
        let key = keys::sealed(&name.to_string());
        let places = (self.journal.value::<Sealed>(&key).await?).unwrap_or_default();
        let mut sealed = Vec::new();
        for (seal, position) in places.places {
            if seal <= self.last_seal {
                sealed.push(self.inclusion(seal, position).await?);
            }
        }
        Ok(StreamLine {
            name,
            archive: None,
            sealed,
        })
    }

    async fn inclusion(&mut self, seal: u64, position: u32) -> Result<Inclusion, Error> {
        let lost = || Error::Unreadable(format!("seal {seal} has lost its heads"));
        let kept = self.trees.iter().position(|(number, _)| *number == seal);
        let tree = match kept.and_then(|index| self.trees.remove(index)) {
            Some((_, tree)) => tree,
            None => {
                let heads = self.journal.value(&keys::heads(seal)).await?;
                HeadTree::new(heads.ok_or_else(lost)?)
            }
        };
        let inclusion = tree.inclusion(seal, position);
        self.trees.push_front((seal, tree));
        self.trees.truncate(TREES_KEPT);
        inclusion.ok_or_else(lost)
    }
}
