//! Where a batch's results go.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use interlock_batch::{Dialect, Outcome, are_results, results_as_csv};

use crate::bounded;
use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::{self, Page};

const MAX_RESULTS_BYTES: u64 = 1 << 30;

pub struct Results<'a> {
    path: Option<&'a Path>,
    json: bool,
    is_dry: bool,
}

impl<'a> Results<'a> {
    /// Fails now if it would fail once the rows have run.
    pub fn at(
        path: Option<&'a Path>,
        input: &Path,
        json: bool,
        is_dry: bool,
    ) -> Result<Self, Failure> {
        let path = path.filter(|path| *path != "-");
        if let Some(path) = path {
            let input = if input == "-" {
                Path::new("/dev/stdin")
            } else {
                input
            };
            need_replaceable(path, input, is_dry)?;
            NewFile::replacing(path)?;
        }
        Ok(Self { path, json, is_dry })
    }

    /// For a go that has none, so that nobody takes the last one's for its own.
    pub fn note_if_stale(&self) -> Option<String> {
        let path = self.path.filter(|path| path.exists())?;
        Some(format!(
            "{} is from an earlier go, and was left as it is",
            path.display()
        ))
    }

    pub fn write(&self, outcomes: &[Outcome], dialect: Dialect) -> Result<(), Failure> {
        let failure = || Failure::io("write the results");
        let bytes = match self.json {
            true => as_json(outcomes)?.as_str().into(),
            false => results_as_csv(outcomes, dialect).map_err(|cause| failure()(cause.into()))?,
        };
        let Some(path) = self.path else {
            return print::file_to_stdout(&bytes).map(drop);
        };
        let mut file = match self.is_dry {
            true => NewFile::at(path)?,
            false => NewFile::replacing(path)?,
        };
        file.write_all(&bytes).map_err(failure())?;
        file.keep()
    }
}

/// A rerun replaces the results of the go before, and no other file is ever replaced.
fn need_replaceable(path: &Path, input: &Path, is_dry: bool) -> Result<(), Failure> {
    let Ok(there) = fs::symlink_metadata(path) else {
        return Ok(());
    };
    let is_input =
        fs::metadata(input).is_ok_and(|it| (it.dev(), it.ino()) == (there.dev(), there.ino()));
    let holds_results =
        || bounded::file(path, MAX_RESULTS_BYTES).is_ok_and(|it| it.is_empty() || are_results(&it));
    let problem = match () {
        () if is_input => "it is the batch's own file",
        () if is_dry => "it is there already, and a dry run replaces no file",
        () if there.is_file() && holds_results() => return Ok(()),
        () => {
            "it is there already, and is not a file of results, or has a column that someone added"
        }
    };
    Err(Failure::Usage(format!(
        "cannot write {}: {problem}; name another with --out",
        path.display()
    )))
}

/// An array with an item on each line, as lists are.
fn as_json(outcomes: &[Outcome]) -> Result<Page, Failure> {
    let mut page = Page::default();
    for (index, outcome) in outcomes.iter().enumerate() {
        let lead = if index == 0 { '[' } else { ',' };
        page.line(format!("{lead}{}", print::json_line(outcome)?));
    }
    page.line(if outcomes.is_empty() { "[]" } else { "]" });
    Ok(page)
}
