//! `audit runs`.

use interlock_audit::{ExportReader, Flaw, ListedRun};

use super::input;
use crate::args::ExportedRunsArgs;
use crate::commands::list::{Listing, PAGE_ITEMS};
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::{self, Page, Reader, count};

pub fn runs(context: &Context, args: &ExportedRunsArgs) -> Outcome {
    let unsound = |flaw: Flaw| Failure::Export(args.file.clone(), flaw);
    let mut export = ExportReader::open(input::open(&args.file)?).map_err(unsound)?;
    let mut listing = Listing::new(context, "No run in this export fits.");
    let fits = |run: &ListedRun| {
        args.status.is_none_or(|status| run.status == Some(status))
            && args.search.as_ref().is_none_or(|it| run.is_found_by(it))
    };
    let mut unsearched = 0;
    let mut runs = std::iter::from_fn(|| export.next_run().transpose());
    loop {
        let (mut page, mut read) = (Vec::new(), 0);
        let outcome = runs.by_ref().take(PAGE_ITEMS).try_for_each(|run| {
            read += 1;
            match run? {
                run if fits(&run) => page.push(run),
                run => unsearched += usize::from(run.archive.is_some()),
            }
            Ok(())
        });
        // Those before a flaw are listed all the same.
        if listing.print(&page)? == Reader::Gone {
            return Ok(Exit::Done);
        }
        outcome.map_err(unsound)?;
        if read < PAGE_ITEMS {
            break;
        }
    }
    listing.end()?;
    if unsearched > 0 {
        let runs = count(unsearched, "archived run");
        print::to_stderr(&Page::of_line(format!(
            "Not searched: {runs}. Give this command each archive in turn."
        )));
    }
    Ok(Exit::Done)
}
