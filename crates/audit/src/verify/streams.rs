//! Checking one stream: its heads against the seals, and its records against its heads.

use std::io::BufRead;

use interlock_core::Chain;

use super::Contents;
use super::seals::Seals;
use crate::export::Kind;
use crate::export::lines::Lines;
use crate::{ERASED, Flaw, StreamLine, StreamName};

/// Begins at the stream's own line, and ends at its last record.
pub(super) fn check(
    lines: &mut Lines<impl BufRead>,
    before: Option<StreamName>,
    seals: &mut Seals,
    contents: &mut Contents,
) -> Result<StreamName, Flaw> {
    lines.check_links()?;
    let stream: StreamLine = lines.parse()?;
    let name = stream.name.to_string();
    if before >= Some(stream.name) {
        return Err(lines.flaw(format!("{name} is repeated or out of order")));
    }
    let grows = (stream.sealed).is_sorted_by(|a, b| a.seal < b.seal && a.length < b.length);
    let is_sealed = stream.length() > 0 && stream.sealed.iter().all(|it| seals.admit(&name, it));
    if !(grows && is_sealed) {
        return Err(lines.flaw(format!("the seals do not have {name} as this line says")));
    }
    contents.heads.add(&stream);
    if let Some(archive) = stream.archive {
        *contents.archived.entry(archive).or_default() += 1;
        return Ok(stream.name);
    }
    contents.erased += u64::from(check_records(lines, &stream, seals)?);
    contents.records += stream.length();
    *match stream.name {
        StreamName::Definition(_) => &mut contents.definitions,
        StreamName::Action(_) => &mut contents.actions,
        StreamName::Conversation(_) => &mut contents.conversations,
        StreamName::Run(_) => &mut contents.runs,
    } += 1;
    Ok(stream.name)
}

/// True if the stream was erased.
fn check_records(
    lines: &mut Lines<impl BufRead>,
    stream: &StreamLine,
    seals: &Seals,
) -> Result<bool, Flaw> {
    let (name, mut chain) = (stream.name, Chain::new(stream.name.to_string()));
    let (mut first_blank, mut is_erased) = (None, false);
    // A file may be stored long before the first run that brings it under a seal.
    let is_dated = !matches!(name, StreamName::Definition(_));
    for head in &stream.sealed {
        while chain.length() < head.length {
            let kind = lines.next()?;
            lines.check_links()?;
            if kind != Kind::Record {
                return Err(lines.flaw(format!("{name} lacks record {}", chain.length())));
            }
            let record = chain.follow(lines.json().as_bytes());
            let record = record.map_err(|error| lines.flaw(error))?;
            if let Some(earlier) = seals.missed_by(record.at, head.seal).filter(|_| is_dated) {
                return Err(lines.flaw(format!(
                    "this record of {name} is dated before the earlier seal {earlier}, which does not have it: it was put into the past"
                )));
            }
            if record.payload.is_none() {
                first_blank.get_or_insert(lines.number);
            }
            is_erased = record.kind == ERASED && record.payload.is_some();
        }
        if chain.head() != head.hash {
            return Err(lines.flaw(format!(
                "the records of {name} up to here are not those that seal {} has: they were rewritten",
                head.seal
            )));
        }
    }
    match first_blank.filter(|_| !is_erased) {
        Some(line) => Err(Flaw::at(
            line,
            format!("its payload is gone, and no erasure of {name} is on record"),
        )),
        None => Ok(is_erased),
    }
}
