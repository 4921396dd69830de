//! `resume`.

use interlock_dag::{RunView, Status};
use interlock_server::wire::{Resumption, StuckRun};

use super::link::Need;
use super::{Context, Outcome};
use crate::exit::Exit;
use crate::print::{self, Page, Table};

pub async fn resume(context: &Context) -> Outcome {
    let resumed = context.post(Need::Steering, &["resume"], &()).await;
    let Resumption { runs, stuck } = resumed?;
    context.print(&runs, || page(context, &runs))?;
    for StuckRun { run, why } in &stuck {
        let error = format!("error: run {run} could not be driven: {why}");
        print::to_stderr(&Page::of_line(error));
    }
    Ok(match stuck.is_empty() {
        true => Exit::Done,
        false => Exit::Failed,
    })
}

fn page(context: &Context, runs: &[RunView]) -> Page {
    if runs.is_empty() {
        return Page::of_line("No run can go on by itself.");
    }
    let mut page = Table::default().page(runs);
    let is_held_up = |run: &&RunView| run.needs_attention || run.status == Status::Waiting;
    if let Some(run) = runs.iter().find(is_held_up) {
        let show = ["runs", "show", &run.id.to_string()];
        page.command(
            "To see what a run needs:",
            context.hints.command(&show, &[]),
        );
    }
    page
}
