//! `resume`.

use interlock_dag::{RunView, Status};
use interlock_runtime::Resumed;

use super::{Context, Outcome, drive};
use crate::exit::Exit;
use crate::print::{self, Page, rows};

pub async fn resume(context: &Context) -> Outcome {
    let engine = drive::open(context).await?;
    let resumed = engine.resume().await;
    engine.idle().await;
    let (mut runs, mut errors) = (Vec::new(), Page::default());
    for Resumed { run: id, error } in resumed? {
        let unreadable = engine.journal().run(id).await.map(|run| runs.push(run));
        if let Some(error) = error.or(unreadable.err()) {
            errors.line(format!("error: run {id} could not be driven: {error}"));
        }
    }
    drop(engine);
    context.print(&runs, || page(context, &runs))?;
    print::to_stderr(&errors);
    Ok(match errors.as_str() {
        "" => Exit::Done,
        _ => Exit::Failed,
    })
}

fn page(context: &Context, runs: &[RunView]) -> Page {
    if runs.is_empty() {
        return Page::of_line("No run can go on by itself.");
    }
    let mut page = Page::of_line(rows::run_heading());
    runs.iter().for_each(|run| page.line(rows::run(run)));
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
