//! Where a batch's results go.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use interlock_batch::{Dialect, Outcome, are_results, results_as_csv};

use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::{self, Page};

pub struct Results<'a> {
    path: Option<&'a Path>,
    json: bool,
}

impl<'a> Results<'a> {
    /// Fails now if it would fail once the rows have run.
    pub fn at(path: Option<&'a Path>, input: &Path, json: bool) -> Result<Self, Failure> {
        let path = path.filter(|path| *path != "-");
        if let Some(path) = path {
            let input = if input == "-" {
                Path::new("/dev/stdin")
            } else {
                input
            };
            need_replaceable(path, input)?;
            NewFile::replacing(path)?;
        }
        Ok(Self { path, json })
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
        let mut file = NewFile::replacing(path)?;
        file.write_all(&bytes).map_err(failure())?;
        file.keep()
    }
}

/// A rerun replaces the results of the go before, and no other file is ever replaced.
fn need_replaceable(path: &Path, input: &Path) -> Result<(), Failure> {
    let Ok(there) = fs::symlink_metadata(path) else {
        return Ok(());
    };
    let is_input =
        fs::metadata(input).is_ok_and(|it| (it.dev(), it.ino()) == (there.dev(), there.ino()));
    let holds_results = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
        read.is_ok() && (start.is_empty() || are_results(&start))
    };
    let problem = match () {
        () if is_input => "it is the batch's own file",
        () if there.is_file() && holds_results() => return Ok(()),
        () => "it is there already, and is not a file of results",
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
