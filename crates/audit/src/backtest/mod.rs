//! Playing history again under other files. The export is read twice: a [`Survey`] finds what must
//! be known beforehand, and [`backtest`] then plays all its runs on one clock.

mod change;
mod disturbed;
mod files;
mod history;
mod ledger;
mod money;
mod outcome;
mod oversight;
mod play;
mod report;
mod survey;
mod timeline;
mod trail;

use std::io::BufRead;

pub use change::{Change, Direction};
pub use files::Candidate;
pub use money::{Measure, Sum, Total};
pub use outcome::{After, Assumption, Rule};
pub use report::{Backtest, Caveat, Group, NotPlayed, Versions};
pub use survey::Survey;
pub use trail::Write;

use self::history::History;
use self::timeline::Timeline;
use crate::{ExportReader, Flaw, StreamName};

/// `survey` is of this same export.
pub fn backtest(
    export: impl BufRead,
    survey: Survey,
    candidate: &Candidate,
    measure: &Measure,
) -> Result<Backtest, Flaw> {
    let mut reader = ExportReader::open(export)?;
    let mut timeline = Timeline::new(survey, candidate);
    while let Some(stream) = reader.next_stream()? {
        if let StreamName::Run(id) = stream.name
            && stream.archive.is_none()
            && !stream.is_erased()
        {
            timeline.admit(History::read(id, &stream, &mut reader.definitions)?);
        }
    }
    Ok(timeline.finish().summed_by(measure))
}
