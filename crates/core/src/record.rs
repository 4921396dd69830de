//! The journal record, and the hash chain that a stream's records form.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Digest, Time};

pub const RECORD_FORMAT: u32 = 1;

/// Random bytes that keep a short payload from being guessed from its digest once both are erased.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Salt(#[serde(with = "hex")] pub [u8; 16]);

/// One line of JSON. `hash` covers `digest` in place of `salt` and `payload`, so those two can be
/// erased while the chain still verifies.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub format: u32,
    pub stream: String,
    pub seq: u64,
    pub at: Time,
    pub kind: String,
    pub salt: Option<Salt>,
    pub payload: Option<Box<RawValue>>,
    pub digest: Digest,
    pub hash: Digest,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(
        "record {seq} of {stream} has format {format}, and this version reads up to {RECORD_FORMAT}; upgrade Interlock"
    )]
    NewerFormat {
        stream: String,
        seq: u64,
        format: u32,
    },
    #[error(
        "record {seq} of {stream} does not match its hash: it was changed, or one before it is missing"
    )]
    Broken { stream: String, seq: u64 },
    #[error("record {seq} of {stream} cannot be read: {cause}")]
    Unreadable {
        stream: String,
        seq: u64,
        cause: serde_json::Error,
    },
}

/// The head of one stream: makes its next record, or verifies it.
#[derive(Clone, Debug)]
pub struct Chain {
    stream: String,
    length: u64,
    head: Digest,
}

impl Chain {
    pub fn new(stream: impl Into<String>) -> Self {
        Self {
            stream: stream.into(),
            length: 0,
            head: Digest::default(),
        }
    }

    pub fn stream(&self) -> &str {
        &self.stream
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// The hash of its last record.
    pub fn head(&self) -> Digest {
        self.head
    }

    pub fn extend(&mut self, at: Time, kind: &str, salt: Salt, payload: Box<RawValue>) -> Record {
        let digest = payload_digest(salt, &payload);
        let record = Record {
            format: RECORD_FORMAT,
            stream: self.stream.clone(),
            seq: self.length,
            at,
            kind: kind.to_owned(),
            salt: Some(salt),
            payload: Some(payload),
            digest,
            hash: self.next_hash(RECORD_FORMAT, at, kind, digest),
        };
        self.advance(&record);
        record
    }

    /// Reads stored bytes, which must be this chain's next record.
    pub fn follow(&mut self, bytes: &[u8]) -> Result<Record, RecordError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let record = serde_json::from_slice::<Record>(bytes);
        let format = match &record {
            Ok(record) => record.format,
            Err(_) => serde_json::from_slice(bytes).map_or(0, |Versioned { format }| format),
        };
        if format > RECORD_FORMAT {
            return Err(RecordError::NewerFormat {
                stream: self.stream.clone(),
                seq: self.length,
                format,
            });
        }
        let record = record.map_err(|cause| self.unreadable(cause))?;
        let payload_matches = match (record.salt, &record.payload) {
            (Some(salt), Some(payload)) => payload_digest(salt, payload) == record.digest,
            (None, None) => true,
            _ => false,
        };
        let in_place = record.stream == self.stream && record.seq == self.length;
        if !(payload_matches
            && in_place
            && record.hash == self.next_hash(format, record.at, &record.kind, record.digest))
        {
            return Err(RecordError::Broken {
                stream: self.stream.clone(),
                seq: self.length,
            });
        }
        self.advance(&record);
        Ok(record)
    }

    fn advance(&mut self, record: &Record) {
        self.length += 1;
        self.head = record.hash;
    }

    fn next_hash(&self, format: u32, at: Time, kind: &str, digest: Digest) -> Digest {
        Digest::of([
            format.to_be_bytes().as_slice(),
            self.stream.as_bytes(),
            &self.length.to_be_bytes(),
            &at.millis().to_be_bytes(),
            kind.as_bytes(),
            digest.as_bytes(),
            self.head.as_bytes(),
        ])
    }

    fn unreadable(&self, cause: serde_json::Error) -> RecordError {
        RecordError::Unreadable {
            stream: self.stream.clone(),
            seq: self.length,
            cause,
        }
    }
}

fn payload_digest(salt: Salt, payload: &RawValue) -> Digest {
    Digest::of([salt.0.as_slice(), payload.get().as_bytes()])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn records() -> Vec<Record> {
        let mut chain = Chain::new("run/1");
        let payload = || RawValue::from_string(r#"{"city":"Leeds"}"#.into()).unwrap();
        (0..3)
            .map(|n| chain.extend(Time::from_millis(5_000), "input", Salt([n; 16]), payload()))
            .collect()
    }

    fn lines(records: &[Record]) -> Vec<String> {
        records
            .iter()
            .map(|record| serde_json::to_string(record).unwrap())
            .collect()
    }

    fn verify(lines: &[String]) -> Result<(), RecordError> {
        let mut chain = Chain::new("run/1");
        lines
            .iter()
            .try_for_each(|line| chain.follow(line.as_bytes()).map(drop))
    }

    #[test]
    fn an_erased_payload_leaves_the_chain_whole() {
        let mut records = records();
        assert_ne!(
            records[0].digest, records[1].digest,
            "equal payloads must not show as equal"
        );
        (records[1].salt, records[1].payload) = (None, None);
        verify(&lines(&records)).unwrap();
    }

    #[test]
    fn any_changed_field_breaks_the_chain() {
        for (old, new) in [
            ("Leeds", "York"),
            ("input", "ended"),
            (":05Z", ":06Z"),
            ("run/1", "run/2"),
            ("\"seq\":1", "\"seq\":2"),
        ] {
            let mut lines = lines(&records());
            lines[1] = lines[1].replace(old, new);
            assert!(
                matches!(verify(&lines), Err(RecordError::Broken { seq: 1, .. })),
                "{old}"
            );
        }
    }

    #[test]
    fn a_record_from_another_history_breaks_the_chain() {
        let mut other = Chain::new("run/1");
        let payload = RawValue::from_string("1".into()).unwrap();
        let mut records = records();
        records[0] = other.extend(Time::default(), "input", Salt([0; 16]), payload);
        assert!(matches!(
            verify(&lines(&records)),
            Err(RecordError::Broken { seq: 1, .. })
        ));
    }

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let error = verify(&[r#"{"format":2,"other":"shape"}"#.into()]).unwrap_err();
        assert!(matches!(error, RecordError::NewerFormat { format: 2, .. }));
    }
}
