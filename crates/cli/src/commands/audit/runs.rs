//! `audit runs`.

use interlock_audit::{ExportReader, Flaw, ListedRun};

use super::input;
use crate::args::ExportedRunsArgs;
use crate::commands::list::Table;
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::{self, Page, Reader, count, rows};

pub fn runs(context: &Context, args: &ExportedRunsArgs) -> Outcome {
    let unsound = |flaw: Flaw| Failure::Export(args.file.clone(), flaw);
    let mut export = ExportReader::open(input::open(&args.file)?).map_err(unsound)?;
    let table = Table {
        heading: rows::run_heading(),
        row: rows::exported_run,
        if_empty: "No run in this export fits.",
    };
    let fits = |run: &ListedRun| {
        args.status.is_none_or(|status| run.status == Some(status))
            && args.search.as_ref().is_none_or(|it| run.is_found_by(it))
    };
    let (mut is_empty, mut unsearched) = (true, 0);
    while let Some(run) = export.next_run().map_err(unsound)? {
        if !fits(&run) {
            unsearched += usize::from(run.archive.is_some());
            continue;
        }
        let mut page = Page::default();
        table.add(&mut page, &run, is_empty, context.json)?;
        is_empty = false;
        if print::to_stdout(&page)? == Reader::Gone {
            return Ok(Exit::Done);
        }
    }
    print::to_stdout(&table.end(is_empty, context.json))?;
    if unsearched > 0 {
        let runs = count(unsearched, "archived run");
        print::to_stderr(&Page::of_line(format!(
            "Not searched: {runs}. Give this command each archive in turn."
        )));
    }
    Ok(Exit::Done)
}
