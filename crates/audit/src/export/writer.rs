//! Making an export, a line at a time.

use interlock_core::Digest;
use serde::Serialize;

use super::format::{LINE_START, LINK_BYTES, link_of, next_digest};
use super::{End, Header, Kind, StreamLine};
use crate::{Seal, SigningKey};

/// The caller keeps the order: the seals, then each stream with its records, then the end.
pub struct ExportWriter {
    bytes: Vec<u8>,
    digest: Digest,
}

impl ExportWriter {
    pub fn new(header: &Header) -> serde_json::Result<Self> {
        let mut writer = Self {
            bytes: Vec::new(),
            digest: Digest::default(),
        };
        writer.value(Kind::Export, header)?;
        Ok(writer)
    }

    pub fn seal(&mut self, seal: &Seal) -> serde_json::Result<()> {
        self.value(Kind::Seal, seal)
    }

    pub fn stream(&mut self, stream: &StreamLine) -> serde_json::Result<()> {
        self.value(Kind::Stream, stream)
    }

    /// As the store has it, since its digest is of those very bytes.
    pub fn record(&mut self, stored: &[u8]) {
        self.line(Kind::Record, stored);
    }

    pub fn waiting_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// The lines that have not been taken yet.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    pub fn end(mut self, last: &Seal, key: &SigningKey) -> serde_json::Result<Vec<u8>> {
        let end = End {
            seal: last.clone(),
            signature: key.sign(End::digest(self.digest)),
        };
        self.value(Kind::End, &end)?;
        Ok(self.bytes)
    }

    fn value(&mut self, kind: Kind, value: &impl Serialize) -> serde_json::Result<()> {
        serde_json::to_vec(value).map(|json| self.line(kind, &json))
    }

    fn line(&mut self, kind: Kind, json: &[u8]) {
        self.bytes.extend(LINE_START.as_bytes());
        let link = self.bytes.len()..self.bytes.len() + 2 * LINK_BYTES;
        self.bytes.resize(link.end, b'0');
        self.bytes.extend(b"\",");
        let rest = self.bytes.len();
        for part in [b"\"", <&str>::from(kind).as_bytes(), b"\":", json, b"}"] {
            self.bytes.extend_from_slice(part);
        }
        self.digest = next_digest(self.digest, &self.bytes[rest..]);
        self.bytes[link].copy_from_slice(&link_of(self.digest));
        self.bytes.push(b'\n');
    }
}
