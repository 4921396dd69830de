//! Streams and seals as a store keeps them, open to a forger's hands.

use std::collections::BTreeMap;

use interlock_audit::*;
use interlock_core::{Chain, Digest, Record, RunId, Salt, Time};
use serde_json::value::RawValue;

pub const HOUR: i64 = 3_600_000;

pub fn key(number: u8) -> SigningKey {
    SigningKey::from_seed(&[number; 32])
}

pub fn run(number: u8) -> StreamName {
    StreamName::Run(RunId::new(Time::from_millis(number.into()), [0; 10]))
}

pub fn erased_by(action: u64) -> String {
    let by = r#"{"name":"ann","roles":[],"asserted_by":null}"#;
    format!(r#"{{"by":{by},"at":"1970-01-02T00:00:00Z","erasure":{action}}}"#)
}

#[derive(Clone, Default)]
pub struct Ledger {
    pub now: i64,
    pub streams: BTreeMap<StreamName, Kept>,
    pub seals: Vec<Seal>,
    /// It is an archive of this name.
    pub archive: Option<String>,
}

#[derive(Clone)]
pub struct Kept {
    chain: Chain,
    pub records: Vec<Record>,
    pub sealed: Vec<Inclusion>,
    pub archive: Option<String>,
}

impl Ledger {
    /// Two seals a day apart, with a run that is in both and one that was erased.
    pub fn sample() -> Self {
        let mut ledger = Self::default();
        ledger.add(StreamName::Action(1), "customer_erased", r#"{"by":"ann"}"#);
        for number in 1..=3 {
            ledger.add(run(number), "start", r#"{"amount":20,"city":"杭州"}"#);
            ledger.add(run(number), "parked", r#""approval""#);
        }
        ledger.seal(1, None);
        ledger.now += 24 * HOUR;
        ledger.add(run(2), "vote", r#"{"by":"ann"}"#);
        ledger.add(run(4), "start", r#"{"amount":80}"#);
        ledger.blank(run(3));
        ledger.add(run(3), ERASED, &erased_by(1));
        ledger.seal(1, None);
        ledger
    }

    pub fn add(&mut self, name: StreamName, kind: &str, payload: &str) {
        let kept = self.streams.entry(name).or_insert_with(|| Kept {
            chain: Chain::new(name.to_string()),
            records: Vec::new(),
            sealed: Vec::new(),
            archive: None,
        });
        let (at, payload) = (
            Time::from_millis(self.now),
            RawValue::from_string(payload.into()),
        );
        let record = kept.chain.extend(at, kind, Salt([7; 16]), payload.unwrap());
        kept.records.push(record);
    }

    pub fn blank(&mut self, name: StreamName) {
        for record in &mut self.streams.get_mut(&name).unwrap().records {
            (record.salt, record.payload) = (None, None);
        }
    }

    pub fn seal(&mut self, signer: u8, successor: Option<u8>) -> Seal {
        let is_new =
            |kept: &&mut Kept| kept.sealed.last().map(|it| it.length) < Some(kept.chain.length());
        let mut grown = Vec::from_iter(self.streams.values_mut().filter(is_new));
        let head = |kept: &&mut Kept| Head {
            stream: kept.chain.stream().into(),
            length: kept.chain.length(),
            hash: kept.chain.head(),
        };
        let tree = HeadTree::new(grown.iter().map(head).collect());
        let terms = SealTerms {
            follows: self.seals.last(),
            at: Time::from_millis(self.now),
            tree: &tree,
            successor: successor.map(|it| key(it).public()),
        };
        let seal = Seal::new(terms, &key(signer));
        for (position, kept) in (0..).zip(&mut grown) {
            kept.sealed.extend(tree.inclusion(seal.number, position));
        }
        self.seals.push(seal.clone());
        seal
    }

    pub fn export(&self, signer: u8) -> String {
        self.export_as(ExportFilter::default(), signer)
    }

    /// The filter is only claimed: take out of `streams` what it should leave out.
    pub fn export_as(&self, filter: ExportFilter, signer: u8) -> String {
        let header = Header {
            format: EXPORT_FORMAT,
            at: Time::from_millis(self.now),
            filter,
            archive: self.archive.clone(),
        };
        let mut writer = ExportWriter::new(&header).unwrap();
        self.seals
            .iter()
            .for_each(|seal| writer.seal(seal).unwrap());
        for (name, kept) in &self.streams {
            let line = StreamLine {
                name: *name,
                archive: kept.archive.clone(),
                sealed: kept.sealed.clone(),
            };
            writer.stream(&line).unwrap();
            for record in kept.records.iter().filter(|_| kept.archive.is_none()) {
                writer.record(&serde_json::to_vec(record).unwrap());
            }
        }
        let bytes = writer.end(self.seals.last().unwrap(), &key(signer));
        String::from_utf8(bytes.unwrap()).unwrap()
    }
}

/// What a forger with no key can do, as docs/export-format.md tells how.
pub fn link_anew(text: &[u8]) -> Vec<u8> {
    let mut digest = Digest::default();
    let lines = text
        .split(|byte| *byte == b'\n')
        .filter(|line| !line.is_empty());
    let linked = lines.flat_map(|line| {
        let rest = line.get(27..).unwrap_or_default();
        digest = Digest::of([digest.as_bytes().as_slice(), rest]);
        let start = format!(r#"{{"link":"{}","#, &digest.to_string()[..16]);
        [start.as_bytes(), rest, b"\n"].concat()
    });
    linked.collect()
}

pub fn check(
    export: impl AsRef<[u8]>,
    trusted: u8,
    earlier: Option<&Seal>,
) -> Result<Verified, Flaw> {
    verify(export.as_ref(), key(trusted).public(), earlier)
}

/// From 1.
pub fn line_with(export: &str, words: &str) -> u64 {
    export
        .lines()
        .position(|line| line.contains(words))
        .unwrap() as u64
        + 1
}
