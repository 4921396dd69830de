//! What an export's lines hold, and how each is linked to all before it. This is a stored format.

use interlock_core::{Digest, Time};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::StreamName;
use crate::{Inclusion, Seal, Signature};

pub const EXPORT_FORMAT: u32 = 1;
/// The kind of the record that ends a stream whose payloads are gone.
pub const ERASED: &str = "erased";

pub(super) const LINE_START: &str = "{\"link\":\"";
/// A link only tells where a change is. What is signed is the whole digest.
pub(super) const LINK_BYTES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Kind {
    Export,
    Seal,
    Stream,
    Record,
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub format: u32,
    pub at: Time,
    pub filter: ExportFilter,
    /// The name that it was written under, if it is an archive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
}

impl Header {
    pub fn is_whole(&self) -> bool {
        self.filter.is_whole() && self.archive.is_none()
    }
}

/// With none of these, the export is whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ExportFilter {
    /// Only runs that began at this time or later, and conversations that went on until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
    /// Only what began before this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
    /// Only this workflow's runs, and the conversations that proposed one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// Only this customer's runs and conversations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

impl ExportFilter {
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StreamLine<Path = Vec<Digest>> {
    pub name: StreamName,
    /// The archive that has its records. None of them then follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
    /// Every seal that has it, oldest first.
    pub sealed: Vec<Inclusion<Path>>,
}

impl<Path> StreamLine<Path> {
    /// How many records the last of its seals covers.
    pub fn length(&self) -> u64 {
        self.sealed.last().map_or(0, |last| last.length)
    }

    pub(crate) fn records_to_follow(&self) -> u64 {
        self.archive.as_ref().map_or(self.length(), |_| 0)
    }
}

/// The payload of a definition's one record.
#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub source: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct End {
    /// The last seal again, so that this line is all that an auditor need keep.
    pub seal: Seal,
    pub signature: Signature,
}

impl End {
    /// What is signed, where `lines` is the digest of all the lines before.
    pub fn digest(lines: Digest) -> Digest {
        Digest::of([b"interlock export".as_slice(), lines.as_bytes()])
    }
}

/// The seal in text that is one, or that ends in an export's last line.
pub fn kept_seal(text: &str) -> Option<Seal> {
    #[derive(Deserialize)]
    struct LastLine {
        end: End,
    }

    let text = text.trim_start_matches('\u{feff}').trim();
    let last_line = || serde_json::from_str::<LastLine>(text.lines().next_back()?).ok();
    (serde_json::from_str(text).ok()).or_else(|| Some(last_line()?.end.seal))
}

/// `rest` is what follows the link and its comma, up to the end of the line.
pub(super) fn next_digest(before: Digest, rest: &[u8]) -> Digest {
    Digest::of([before.as_bytes().as_slice(), rest])
}

pub(super) fn link_of(digest: Digest) -> [u8; 2 * LINK_BYTES] {
    let mut link = [0; 2 * LINK_BYTES];
    // The lengths match, so it cannot fail.
    let _ = hex::encode_to_slice(&digest.as_bytes()[..LINK_BYTES], &mut link);
    link
}

/// A record's time, kind and payload. Its other fields are most of its bytes, and only `verify`
/// has a use for them, so they are stepped over by their places.
pub(crate) fn record_parts(record: &str) -> Option<(&str, &str, &str)> {
    const HASHES: usize = r#","digest":"","hash":""}"#.len() + 2 * 64;
    let (_, rest) = split(record.strip_prefix(r#"{"format":1,"#)?, b',')?;
    let (_, rest) = split(rest, b',')?;
    let (at, rest) = split(rest.strip_prefix(r#""at":""#)?, b'"')?;
    let (kind, rest) = split(rest.strip_prefix(r#","kind":""#)?, b'"')?;
    let (_, rest) = split(rest.strip_prefix(r#","salt":"#)?, b',')?;
    let rest = rest.strip_prefix(r#""payload":"#)?;
    let (payload, hashes) = rest.split_at_checked(rest.len().checked_sub(HASHES)?)?;
    (hashes.starts_with(r#","digest":""#)).then_some((at, kind, payload))
}

fn split(text: &str, at: u8) -> Option<(&str, &str)> {
    let place = memchr::memchr(at, text.as_bytes())?;
    Some((text.get(..place)?, text.get(place + 1..)?))
}
