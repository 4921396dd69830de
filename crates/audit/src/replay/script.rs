//! A stream's records as a script: its inputs are played, and what follows each must come out again.

use interlock_core::{Time, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::difference::{Difference, first_between};
use crate::{Entry, Stream};

const MAX_QUOTED_CHARS: usize = 200;

pub(super) type Played<T = ()> = Result<T, Box<Difference>>;

pub(super) struct Script<'a> {
    stream: &'a Stream,
    /// The record that is to come out next.
    place: usize,
    written: Vec<u8>,
}

impl<'a> Script<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        Self {
            stream,
            place: 0,
            written: Vec::new(),
        }
    }

    /// From 0, which is the next.
    pub fn ahead(&self, by: usize) -> Option<Entry<'a>> {
        self.stream.entry(self.place + by)
    }

    pub fn read<E: DeserializeOwned>(&self, entry: Entry) -> Played<E> {
        entry.parse().map_err(|flaw| self.cannot(flaw.problem))
    }

    /// Moves past the record of an input that was just played.
    pub fn pass_input(&mut self, input: Entry, kind: &str, decided_at: Time) -> Played {
        self.check_heading(input, kind, decided_at)?;
        self.place += 1;
        Ok(())
    }

    /// Moves past the next record, which must be this event.
    pub fn expect(&mut self, at: Time, kind: &str, event: &impl Serialize) -> Played {
        let Some(entry) = self.ahead(0) else {
            return Err(self.differs("kind", "nothing more", kind));
        };
        self.check_heading(entry, kind, at)?;
        self.written.clear();
        serde_json::to_writer(&mut self.written, event).map_err(|cause| self.cannot(cause))?;
        if entry.payload.map(str::as_bytes) != Some(&self.written) {
            let recorded: Value = self.read(entry)?;
            let replayed = serde_json::from_slice(&self.written).map_err(|it| self.cannot(it))?;
            let difference = first_between(String::new(), Some(&recorded), Some(&replayed));
            if let Some((field, values)) = difference {
                let [recorded, replayed] = values.map(quoted);
                return Err(self.differs(&field, &recorded, &replayed));
            }
        }
        self.place += 1;
        Ok(())
    }

    /// For a record that stands where an input should.
    pub fn left_over(&self, entry: Entry) -> Box<Difference> {
        self.differs("kind", entry.kind, "nothing more")
    }

    pub fn cannot(&self, cause: impl std::fmt::Display) -> Box<Difference> {
        self.here(None, format!("it cannot be decided again: {cause}"))
    }

    fn check_heading(&self, entry: Entry, kind: &str, at: Time) -> Played {
        if entry.kind != kind {
            Err(self.differs("kind", entry.kind, kind))
        } else if entry.at != at {
            Err(self.differs("at", &entry.at.to_string(), &at.to_string()))
        } else {
            Ok(())
        }
    }

    fn differs(&self, field: &str, recorded: &str, replayed: &str) -> Box<Difference> {
        let problem = format!("the record has {recorded}, and the replay gives {replayed}");
        self.here(Some(field.to_owned()), problem)
    }

    fn here(&self, field: Option<String>, problem: String) -> Box<Difference> {
        let entry = self.ahead(0).or(self.stream.entries().next_back());
        Box::new(Difference {
            stream: self.stream.name,
            line: entry.map_or(self.stream.line, |entry| entry.line),
            event: self.place,
            field,
            problem,
        })
    }
}

fn quoted(value: Option<&Value>) -> String {
    let text = value.map_or_else(|| "nothing".to_owned(), Value::to_string);
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
