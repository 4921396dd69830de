//! Checking one stream: its heads against the seals, and its records against its heads.

use std::io::BufRead;

use interlock_core::{Chain, Digest, Record};
use serde::de::DeserializeOwned;

use super::Contents;
use super::seals::Seals;
use crate::export::lines::Lines;
use crate::export::{Definition, Kind, record_parts};
use crate::{ERASED, Erased, Flaw, StreamLine, StreamName};

const MAX_ARCHIVE_NAME_BYTES: usize = 100;
const CUSTOMER_ERASED: &str = "customer_erased";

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
        if !is_customers(stream.name) || archive.len() > MAX_ARCHIVE_NAME_BYTES {
            return Err(lines.flaw(format!("{name} cannot be in such an archive")));
        }
        *contents.archived.entry(archive).or_default() += 1;
        return Ok(stream.name);
    }
    contents.erased += u64::from(check_records(lines, &stream, seals, contents)?);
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
    contents: &mut Contents,
) -> Result<bool, Flaw> {
    let (name, mut chain) = (stream.name, Chain::new(stream.name.to_string()));
    let (mut first_blank, mut payloads, mut last) = (None, 0, None);
    // A file may be stored long before the first run that brings it under a seal.
    let is_dated = !matches!(name, StreamName::Definition(_));
    for head in &stream.sealed {
        while chain.length() < head.length {
            let record = next_record(lines, name, &mut chain)?;
            if let Some(earlier) = seals.missed_by(record.at, head.seal).filter(|_| is_dated) {
                return Err(lines.flaw(format!(
                    "this record of {name} is dated before the earlier seal {earlier}, which does not have it: it was put into the past"
                )));
            }
            if !is_spelt_as_stored(lines.json(), &record) {
                return Err(lines.flaw("this record is not spelt as the store spells them"));
            }
            match record.payload {
                Some(_) => payloads += 1,
                None => _ = first_blank.get_or_insert(lines.number),
            }
            last = Some(record);
        }
        if chain.head() != head.hash {
            return Err(lines.flaw(format!(
                "the records of {name} up to here are not those that seal {} has: they were rewritten",
                head.seal
            )));
        }
    }
    let last = last.ok_or_else(|| lines.flaw(format!("{name} has no record")))?;
    if last.kind == ERASED && last.payload.is_some() {
        return match payloads == 1 && is_erasure_on_record(name, &last, contents) {
            true => Ok(true),
            false => Err(lines.flaw(format!(
                "it says that {name} was erased, but payloads are left, or no action of that number erased a customer"
            ))),
        };
    }
    if let Some(line) = first_blank {
        let problem = format!("its payload is gone, and no erasure of {name} is on record");
        return Err(Flaw::at(line, problem));
    }
    let digest_of = |it: Definition| Digest::of([it.source]);
    match (name, &mut contents.erasures) {
        (StreamName::Action(number), Some(actions)) if last.kind == CUSTOMER_ERASED => {
            actions.insert(number);
        }
        (StreamName::Definition(digest), _) if payload_of(&last).map(digest_of) != Some(digest) => {
            return Err(lines.flaw(format!("this is not the text of {name}")));
        }
        _ => {}
    }
    Ok(false)
}

fn next_record(
    lines: &mut Lines<impl BufRead>,
    name: StreamName,
    chain: &mut Chain,
) -> Result<Record, Flaw> {
    let kind = lines.next()?;
    lines.check_links()?;
    if kind != Kind::Record {
        return Err(lines.flaw(format!("{name} lacks record {}", chain.length())));
    }
    let record = chain.follow(lines.json().as_bytes());
    record.map_err(|error| lines.flaw(error))
}

/// Whatever reads the line by `record_parts` must find in it what was verified.
fn is_spelt_as_stored(json: &str, record: &Record) -> bool {
    let payload = record.payload.as_ref().map_or("null", |it| it.get());
    record_parts(json).map(|(_, kind, text)| (kind, text)) == Some((&record.kind, payload))
}

fn is_erasure_on_record(name: StreamName, last: &Record, contents: &Contents) -> bool {
    payload_of(last).is_some_and(|erased: Erased| match &contents.erasures {
        Some(actions) if is_customers(name) => actions.contains(&erased.erasure),
        _ => !matches!(name, StreamName::Definition(_)),
    })
}

fn is_customers(name: StreamName) -> bool {
    matches!(name, StreamName::Conversation(_) | StreamName::Run(_))
}

fn payload_of<T: DeserializeOwned>(record: &Record) -> Option<T> {
    serde_json::from_str(record.payload.as_ref()?.get()).ok()
}
