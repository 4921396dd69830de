//! `runs list`, a page at a time, so that memory stays flat however many runs there are.

use interlock_dag::RunView;
use interlock_runtime::{RunFilter, RunOrder};

use super::{Context, Outcome};
use crate::args::ListArgs;
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::{self, Page, Reader, rows};

const PAGE_RUNS: usize = 250;

/// Runs without their expired cards. Takes the store for each page and lets go between, so that
/// a slow reader holds nobody up.
pub struct Pages<'a> {
    context: &'a Context,
    filter: RunFilter,
    at_end: bool,
}

impl<'a> Pages<'a> {
    pub fn new(context: &'a Context, filter: RunFilter) -> Self {
        Self {
            context,
            filter: RunFilter {
                order: RunOrder::Oldest,
                limit: Some(PAGE_RUNS),
                ..filter
            },
            at_end: false,
        }
    }

    pub async fn next(&mut self) -> Result<Option<Vec<RunView>>, Failure> {
        if self.at_end {
            return Ok(None);
        }
        let journal = self.context.folders.journal().await?;
        let page = journal.runs(&self.filter).await?;
        self.at_end = page.next.is_none();
        self.filter.cursor = page.next;
        Ok(Some(page.items))
    }
}

pub async fn list(context: &Context, args: &ListArgs) -> Outcome {
    let filter = RunFilter {
        status: args.status,
        attention: args.attention,
        ..RunFilter::default()
    };
    let limit = args.limit.map_or(usize::MAX, usize::from);
    let (mut pages, mut listed) = (Pages::new(context, filter), 0);
    while listed < limit
        && let Some(runs) = pages.next().await?
    {
        let mut page = Page::default();
        for run in runs.iter().take(limit - listed) {
            add(&mut page, run, listed == 0, context.json)?;
            listed += 1;
        }
        if print::to_stdout(&page)? == Reader::Gone {
            return Ok(Exit::Done);
        }
    }
    print::to_stdout(&match (context.json, listed) {
        (true, 0) => Page::of_line("[]"),
        (true, _) => Page::of_line("]"),
        (false, 0) => Page::of_line("No runs."),
        (false, _) => Page::default(),
    })?;
    Ok(Exit::Done)
}

fn add(page: &mut Page, run: &RunView, is_first: bool, json: bool) -> Result<(), Failure> {
    if json {
        let lead = if is_first { '[' } else { ',' };
        page.line(format!("{lead}{}", print::json_line(run)?));
        return Ok(());
    }
    if is_first {
        page.line(rows::run_heading());
    }
    page.line(rows::run(run));
    Ok(())
}
