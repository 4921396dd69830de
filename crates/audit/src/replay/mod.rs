//! Deciding every run and conversation of an export again, from its recorded inputs.

mod conversations;
mod difference;
mod runs;
mod script;

use std::io::BufRead;

use serde::Serialize;

pub use self::difference::Difference;
use crate::{ExportReader, Flaw, StreamName};

const MAX_DIFFERENCES_TOLD: usize = 100;

#[derive(Debug, Default, Serialize)]
pub struct Replayed {
    pub runs: u64,
    pub conversations: u64,
    /// How many of those came out otherwise than they were recorded.
    pub different: u64,
    /// The first difference in each, for the first 100.
    pub differences: Vec<Difference>,
    /// Not replayed, since their inputs are gone.
    pub erased: u64,
    /// Not replayed, since their records are in an archive.
    pub archived: u64,
    /// The file is not as it was exported.
    pub flaw: Option<Flaw>,
}

impl Replayed {
    pub fn is_identical(&self) -> bool {
        self.different == 0 && self.flaw.is_none()
    }

    fn read(&mut self, input: impl BufRead) -> Result<(), Flaw> {
        let mut export = ExportReader::open(input)?;
        while let Some(stream) = export.next_stream()? {
            let outcome = match stream.name {
                StreamName::Definition(_) | StreamName::Action(_) => continue,
                _ if stream.archive.is_some() => {
                    self.archived += 1;
                    continue;
                }
                _ if stream.is_erased() => {
                    self.erased += 1;
                    continue;
                }
                StreamName::Conversation(id) => {
                    self.conversations += 1;
                    conversations::replay(id, &stream, &mut export.definitions)
                }
                StreamName::Run(id) => {
                    self.runs += 1;
                    runs::replay(id, &stream, &mut export.definitions)
                }
            };
            self.different += u64::from(outcome.is_err());
            if self.differences.len() < MAX_DIFFERENCES_TOLD {
                self.differences.extend(outcome.err().map(|it| *it));
            }
        }
        Ok(())
    }
}

pub fn replay(input: impl BufRead) -> Replayed {
    let mut replayed = Replayed::default();
    replayed.flaw = replayed.read(input).err();
    replayed
}
