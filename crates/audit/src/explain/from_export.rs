//! Finding one run in an export, with the conversation that proposed it.

use std::io::BufRead;

use interlock_core::{RunId, Time};
use interlock_dag::{Event, Input};

use super::{Account, Explanation, Origin, Proposed, Provenance, RunRecord, catalogues_in_force};
use crate::{Definitions, ExportReader, Flaw, Stream, StreamName};

/// `None` if the export lacks the run. It is read to its end, a stream at a time.
pub fn explain_from_export(input: impl BufRead, run: RunId) -> Result<Option<Explanation>, Flaw> {
    let (mut reader, run_text) = (ExportReader::open(input)?, run.to_string());
    let (mut proposed, mut found) = (None, None);
    let names_the_run = |stream: &Stream| {
        let mut payloads = stream.entries().filter_map(|entry| entry.payload);
        !stream.is_erased() && payloads.any(|payload| payload.contains(&run_text))
    };
    while let Some(stream) = reader.next_stream()? {
        match stream.name {
            StreamName::Conversation(id) if proposed.is_none() && names_the_run(&stream) => {
                proposed = Proposed::find(run, id, &stream.events()?);
            }
            StreamName::Run(id) if id == run => found = Some(stream),
            _ => {}
        }
    }
    let Some(stream) = found else { return Ok(None) };
    let origin = proposed.map_or(Origin::NotFound, Origin::Conversation);
    Ok(Some(Explanation {
        run,
        account: account(run, &stream, origin, &mut reader.definitions)?,
        head: stream.head,
        records: stream.length,
        source: Provenance::Export,
    }))
}

fn account(
    id: RunId,
    stream: &Stream,
    origin: Origin,
    definitions: &mut Definitions,
) -> Result<Account, Flaw> {
    if let Some(archive) = stream.archive.clone() {
        return Ok(Account::Archived { archive });
    }
    if let (true, Some(first), Some(last)) = (
        stream.is_erased(),
        stream.entries().next(),
        stream.entries().next_back(),
    ) {
        return Ok(Account::erased(first.at, last.parse()?));
    }
    let events: Vec<(Time, Event)> = stream.events()?;
    let tell = || {
        let Some((_, Event::Heard(Input::Start(start)))) = events.first() else {
            return Err("its first record is not a start".to_owned());
        };
        let plan = definitions.plan(start.definitions)?;
        let catalogues = catalogues_in_force(&events)
            .map(|digest| Ok((digest, definitions.catalogue(digest)?)))
            .collect::<Result<_, String>>()?;
        let record = RunRecord {
            id,
            plan,
            events,
            catalogues,
            origin,
        };
        record.story()
    };
    let story = tell().map_err(|problem| Flaw::at(stream.line, problem))?;
    Ok(Account::Story(Box::new(story)))
}
