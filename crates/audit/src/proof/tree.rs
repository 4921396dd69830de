//! The hash tree of one seal. It lets an export prove one run without telling of the others.

use interlock_core::Digest;
use serde::{Deserialize, Serialize};

/// A stream as it stood. This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub stream: String,
    pub length: u64,
    /// That of its last record.
    pub hash: Digest,
}

/// The proof that a seal has a stream, at this length and hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inclusion<Path = Vec<Digest>> {
    pub seal: u64,
    pub length: u64,
    pub hash: Digest,
    pub position: u32,
    /// The neighbour at each level that has one, from the leaf up.
    pub path: Path,
}

pub struct HeadTree {
    heads: Vec<Head>,
    /// The leaves first. A node with no neighbour moves up as it is.
    levels: Vec<Vec<Digest>>,
}

impl HeadTree {
    pub fn new(heads: Vec<Head>) -> Self {
        let leaves = heads.iter().map(|it| leaf(&it.stream, it.length, it.hash));
        let above = |level: &Vec<Digest>| {
            let parents = level.chunks(2).map(|pair| match pair {
                [left, right] => node(*left, *right),
                alone => alone[0],
            });
            (level.len() > 1).then(|| parents.collect())
        };
        let levels = std::iter::successors(Some(leaves.collect()), above).collect();
        Self { heads, levels }
    }

    pub fn heads(&self) -> &[Head] {
        &self.heads
    }

    pub(super) fn count(&self) -> u32 {
        self.heads.len() as u32
    }

    /// Zeros if it is empty.
    pub(super) fn root(&self) -> Digest {
        let top = self.levels.last().and_then(|level| level.first());
        top.copied().unwrap_or_default()
    }

    pub fn inclusion(&self, seal: u64, position: u32) -> Option<Inclusion> {
        let head = self.heads.get(position as usize)?;
        let neighbours = (self.levels.iter().enumerate())
            .filter_map(|(height, level)| level.get((position as usize >> height) ^ 1));
        Some(Inclusion {
            seal,
            length: head.length,
            hash: head.hash,
            position,
            path: neighbours.copied().collect(),
        })
    }
}

impl Inclusion {
    /// The root that it leads to in a tree of this many heads, if it fits such a tree.
    pub(crate) fn root(&self, stream: &str, heads: u32) -> Option<Digest> {
        let (mut position, mut width) = (self.position, heads);
        let (mut digest, mut path) = (leaf(stream, self.length, self.hash), self.path.iter());
        while width > 1 {
            if position % 2 == 1 {
                digest = node(*path.next()?, digest);
            } else if position + 1 < width {
                digest = node(digest, *path.next()?);
            }
            (position, width) = (position / 2, width.div_ceil(2));
        }
        (self.position < heads && path.next().is_none()).then_some(digest)
    }
}

fn leaf(stream: &str, length: u64, hash: Digest) -> Digest {
    Digest::of([
        b"head".as_slice(),
        stream.as_bytes(),
        &length.to_be_bytes(),
        hash.as_bytes(),
    ])
}

fn node(left: Digest, right: Digest) -> Digest {
    Digest::of([b"node".as_slice(), left.as_bytes(), right.as_bytes()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_head_is_proved_at_its_own_place_and_no_other() {
        for count in 1..=13 {
            let head = |number: u32| Head {
                stream: format!("action/{number}"),
                length: 1,
                hash: Digest::of([number.to_be_bytes()]),
            };
            let tree = HeadTree::new((0..count).map(head).collect());
            for own in 0..count {
                let proof = tree.inclusion(1, own).unwrap();
                for position in 0..=count {
                    let moved = Inclusion {
                        position,
                        ..proof.clone()
                    };
                    let root = moved.root(&head(own).stream, count);
                    assert_eq!(root == Some(tree.root()), position == own);
                }
                assert_ne!(proof.root("action/99", count), Some(tree.root()));
            }
        }
    }
}
