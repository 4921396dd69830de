//! A run, for a person.

use interlock_core::{Time, Value};
use interlock_dag::{Actor, RunView, Status};
use interlock_runtime::HistoryView;

use super::hints::Hints;
use super::page::name;
use super::{Page, next, timeline};

/// Who reads a page, and when. Both decide which commands it offers.
pub struct Occasion<'a> {
    pub reader: &'a Actor,
    pub hints: &'a Hints,
    pub now: Time,
}

/// Where a run stands, and what moves it on.
pub fn summary(run: &RunView, occasion: &Occasion) -> Page {
    let mut page = Page::of_line(title(run));
    outcome(&mut page, run);
    next::steps(&mut page, run, occasion);
    page
}

pub fn with_timeline(history: &HistoryView, occasion: &Occasion) -> Page {
    let run = &history.run;
    let mut page = Page::of_line(title(run));
    page.fact("asked by", name(&run.caller));
    page.fact("for", name(&run.subject));
    page.fact("session", name(&run.session));
    if let Some(batch) = &run.batch {
        page.fact("batch", name(batch));
    }
    outcome(&mut page, run);
    page.gap();
    page.nest("", &timeline::timeline(history));
    next::steps(&mut page, run, occasion);
    page
}

fn title(run: &RunView) -> String {
    let (id, workflow, version) = (run.id, &run.workflow, &run.version);
    format!("Run {id} of {workflow} {version}: {}", status(run.status))
}

pub fn status(status: Status) -> String {
    status.to_string().replace('_', " ")
}

pub(super) fn outcome(page: &mut Page, run: &RunView) {
    if let Some(at) = run.erased_at {
        page.fact("erased", at.to_the_second().to_string());
    }
    if let Some(archive) = &run.archive {
        page.fact("archived", format!("in {archive}"));
    }
    for editor in &run.edited_by {
        page.fact("edited by", name(editor));
    }
    if let Some(reason) = &run.reason {
        page.fact("reason", &reason.message);
        if let Some(step) = &reason.step {
            page.fact("at", format!("{step} ({})", reason.kind));
        }
    }
    if run.output != Value::Null {
        page.fact("output", "");
        page.value(4, &run.output);
    }
}
