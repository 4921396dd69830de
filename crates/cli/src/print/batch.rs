//! What a person is told of a batch. It all goes to standard error, beside the results.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use interlock_batch::{Fault, MAX_FAULTS, Outcome, Standing};
use interlock_dag::{RunView, Status};
use interlock_server::batch::{Halt, Job, Progress};

use super::hints::Hints;
use super::{Page, count, name, progress};

const MAX_LISTED_FAULTS: usize = 100;
const LOGS_EVERY: Duration = Duration::from_secs(10);

/// A bar at a terminal, and otherwise a line now and then, for a nightly job's log.
pub struct Meter {
    bar: ProgressBar,
    logged_at: Instant,
}

impl Meter {
    pub fn new() -> Self {
        Self {
            bar: progress::of_rows(),
            logged_at: Instant::now(),
        }
    }

    pub fn show(
        &mut self,
        Progress {
            due,
            done,
            failures,
        }: Progress,
    ) {
        self.bar.update(|state| {
            state.set_len(due as u64);
            state.set_pos(done as u64);
        });
        self.bar.set_message(count(failures, "failure"));
        if self.bar.is_hidden() && self.logged_at.elapsed() >= LOGS_EVERY {
            self.logged_at = Instant::now();
            let line = format!(
                "{done} of {}, {}",
                count(due, "row"),
                count(failures, "failure")
            );
            super::to_stderr(&Page::of_line(line));
        }
    }
}

pub fn faults(path: &Path, faults: &[Fault]) -> Page {
    let at_least = if faults.len() >= MAX_FAULTS {
        "at least "
    } else {
        ""
    };
    let mut page = Page::of_line(format!(
        "error: {} has {at_least}{}, so no row was started",
        path.display(),
        count(faults.len(), "fault")
    ));
    for fault in faults.iter().take(MAX_LISTED_FAULTS) {
        page.line(format!("  {fault}"));
    }
    if faults.len() > MAX_LISTED_FAULTS {
        page.line(format!("  Those are the first {MAX_LISTED_FAULTS}."));
    }
    page
}

pub fn notes(notes: &[String]) -> Page {
    let mut page = Page::default();
    notes
        .iter()
        .for_each(|note| page.line(format!("note: {note}")));
    page
}

pub fn summary(job: &Job, outcomes: &[Outcome], halt: Option<&Halt>, hints: &Hints) -> Page {
    let (rows, batch) = (count(outcomes.len(), "row"), name(&job.name));
    let mut page = Page::of_line(match job.is_dry {
        true => format!(
            "Dry run of the batch {batch}: {rows}. No write was sent, and no run was stored."
        ),
        false => format!("Batch {batch} of {}: {rows}", job.workflow),
    });
    let mut tallies = BTreeMap::<_, (usize, usize)>::new();
    for outcome in outcomes {
        let tally = tallies.entry(outcome.status.to_string()).or_default();
        *tally = (tally.0 + 1, tally.1 + usize::from(outcome.earlier));
    }
    for (status, (all, earlier)) in tallies {
        let earlier =
            (earlier > 0).then(|| format!(", of which {earlier} had been started earlier"));
        page.line(format!(
            "  {all:>6} {}{}",
            status.replace('_', " "),
            earlier.unwrap_or_default()
        ));
    }
    if let Some((row, problem)) =
        (outcomes.iter()).find_map(|it| Some((it.row, it.problem.as_ref()?)))
    {
        page.heading(format!("Row {row} was turned away: {problem}"));
    }
    if let Some(halt) = halt {
        page.heading(match halt {
            Halt::Asked => "It was stopped.".to_owned(),
            Halt::TooManyFailures => format!(
                "It stopped after {}, as --max-failures says.",
                count(job.max_failures.get(), "failure")
            ),
            Halt::NoServer(cause) => format!("It stopped, since {cause}."),
        });
    }
    if !job.is_dry {
        next_steps(&mut page, outcomes, hints);
    }
    page
}

fn next_steps(page: &mut Page, outcomes: &[Outcome], hints: &Hints) {
    let runs = || outcomes.iter().filter_map(|it| it.run.as_ref());
    let goes_on_alone = |run: &RunView| {
        run.status == Status::Waiting && run.approvals.is_empty() && run.confirmation.is_none()
    };
    let is_unfinished = |it: &Outcome| {
        matches!(
            it.status,
            Standing::NotStarted | Standing::Unknown | Standing::Run(Status::Running)
        )
    };
    if outcomes.iter().any(is_unfinished) || runs().any(goes_on_alone) {
        page.heading("To go on, run the same command again. No row is done twice.");
    }
    if runs().any(|run| run.can_retry && run.status != Status::Waiting) {
        page.heading("To try the failed rows again, run it with --retry.");
    }
    // A run keeps the name of the batch that began it, whatever the file is called now.
    let with_cards = runs().filter(|run| !run.approvals.is_empty());
    for batch in BTreeSet::from_iter(with_cards.filter_map(|run| run.batch.as_deref())) {
        page.command(
            "To review the cards together:",
            hints.command(&["approvals", "review", batch], &[]),
        );
    }
    if runs().any(|run| run.needs_attention) {
        page.command(
            "To see the runs that need a person:",
            hints.command(&["runs", "list", "--attention"], &[]),
        );
    }
}
