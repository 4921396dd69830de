//! Checking the chain of seals, and keeping of each what its streams are checked against.

use std::io::BufRead;
use std::time::Duration;

use interlock_core::{Digest, Time};

use crate::export::Kind;
use crate::export::lines::Lines;
use crate::{Flaw, Inclusion, PublicKey, Seal};

/// A record can be dated shortly before a seal and stored after it, and clocks get set back.
const SEALED_WITHIN: Duration = Duration::from_hours(1);

const MAX_KEYS: usize = 10_000;

pub(super) struct Seals {
    pub last: Seal,
    pub unannounced_keys: Vec<u64>,
    roots: Vec<Root>,
    /// The number and time of the seal that the export must extend.
    earlier: Option<(u64, Time)>,
}

struct Root {
    number: u64,
    line: u64,
    digest: Digest,
    heads: u32,
    proved: u32,
}

impl Seals {
    /// Also gives the kind of the line after the last of them.
    pub fn read(
        lines: &mut Lines<impl BufRead>,
        trusted: Option<PublicKey>,
        earlier: Option<&Seal>,
        may_skip: bool,
    ) -> Result<(Self, Kind), Flaw> {
        let (mut roots, mut unannounced_keys) = (Vec::new(), Vec::new());
        let (mut last, mut is_trusted) = (None::<Seal>, false);
        let mut keys = Vec::new();
        let kind = loop {
            let kind = lines.next()?;
            lines.check_links()?;
            if kind != Kind::Seal {
                break kind;
            }
            let seal: Seal = lines.parse()?;
            check(&seal, last.as_ref(), earlier, may_skip)
                .map_err(|problem| lines.flaw(problem))?;
            let announced = last.map(|last| last.successor.unwrap_or(last.key));
            if announced.is_some_and(|key| key != seal.key) {
                unannounced_keys.push(seal.number);
                is_trusted = false;
            }
            if keys.last() != Some(&seal.key) {
                if keys.contains(&seal.key) {
                    return Err(lines.flaw("this seal is signed by a key that had been retired"));
                }
                if keys.len() == MAX_KEYS {
                    return Err(lines.flaw("the seals have more than the limit of 10,000 keys"));
                }
                keys.push(seal.key);
            }
            is_trusted |= trusted.is_none_or(|key| key == seal.key);
            roots.push(Root {
                number: seal.number,
                line: lines.number,
                digest: seal.root,
                heads: seal.heads,
                proved: 0,
            });
            last = Some(seal);
        };
        let (Some(last), Some(&Root { line, .. })) = (last, roots.last()) else {
            return Err(lines.flaw("the seals are missing"));
        };
        if !is_trusted {
            let problem = format!(
                "it is signed by the key {}, which is neither the key given nor one that it handed over to. An export from before a rotation needs the key of its time; after a key was lost, get the new one from someone whom you trust",
                last.key
            );
            return Err(Flaw::at(line, problem));
        }
        if let Some(earlier) = earlier.filter(|it| it.number > last.number && !may_skip) {
            let problem = format!(
                "the seals end at number {}, before the earlier seal {}: this export is the older one, or the store was put back to an earlier state",
                last.number, earlier.number
            );
            return Err(Flaw::at(line, problem));
        }
        let seals = Self {
            earlier: earlier.map(|seal| (seal.number, seal.at)),
            last,
            unannounced_keys,
            roots,
        };
        Ok((seals, kind))
    }

    /// False if that seal does not have this head.
    pub fn admit(&mut self, stream: &str, inclusion: &Inclusion) -> bool {
        let index = (self.roots).binary_search_by_key(&inclusion.seal, |root| root.number);
        let root = (index.ok().map(|index| &mut self.roots[index]))
            .filter(|root| inclusion.root(stream, root.heads) == Some(root.digest));
        root.map(|root| root.proved += 1).is_some()
    }

    /// The earlier seal, if a record of this time that `seal` is the first to cover belongs in it.
    pub fn missed_by(&self, at: Time, seal: u64) -> Option<u64> {
        let (number, sealed_at) = self.earlier?;
        (seal > number && at + SEALED_WITHIN < sealed_at).then_some(number)
    }

    /// No stream comes twice or proves two heads of one seal, so counting them is enough.
    pub fn check_that_none_is_missing(&self) -> Result<(), Flaw> {
        let Some(root) = self.roots.iter().find(|root| root.proved != root.heads) else {
            return Ok(());
        };
        let problem = format!(
            "this seal covers {} streams, and the export has {} of them as they were sealed: history was dropped or rewritten",
            root.heads, root.proved
        );
        Err(Flaw::at(root.line, problem))
    }
}

fn check(
    seal: &Seal,
    before: Option<&Seal>,
    earlier: Option<&Seal>,
    may_skip: bool,
) -> Result<(), &'static str> {
    let follows = before.map_or((1, Digest::default()), |it| {
        (it.number.saturating_add(1), it.hash())
    });
    let skips = may_skip && seal.number > follows.0;
    if !seal.is_signed() {
        Err("this seal does not match its signature: it was changed")
    } else if (seal.number, seal.previous) != follows && !skips {
        Err("this seal does not follow the one before it: one was dropped or replaced")
    } else if earlier.is_some_and(|it| it.number == seal.number && it.hash() != seal.hash()) {
        Err(
            "this is not the earlier seal of the same number: history was rewritten and signed again, or the export is of another store",
        )
    } else {
        Ok(())
    }
}
