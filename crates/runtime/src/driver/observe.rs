//! What a committed event adds to the log and the metrics: names and causes only. Arguments and
//! replies are customers' data, and stay in the journal. A cause may quote them, so it is masked.

use interlock_dag::{Event, Input, Run, Site, Status};
use metrics::counter;

use crate::index;

pub(super) fn event(run: &Run, event: &Event, masked: impl Fn(&str) -> String) {
    log(&run.plan().name, event, masked);
    let workflow = || run.plan().name.clone();
    match event {
        Event::Heard(Input::Start(_)) => {
            counter!("interlock_runs_started_total", "workflow" => workflow()).increment(1);
        }
        Event::WriteLanded { site, .. } => count_write(run, site, "landed"),
        Event::WriteMissed { site, .. } => count_write(run, site, "missed"),
        Event::WriteDoubted { site, .. } => count_write(run, site, "in_doubt"),
        Event::Ended { status, .. } => count_end(run, *status),
        _ => {}
    }
}

fn count_write(run: &Run, site: &Site, outcome: &'static str) {
    let tool = run
        .tool_at(site)
        .map(|tool| tool.name.clone())
        .unwrap_or_default();
    counter!("interlock_writes_total", "tool" => tool, "outcome" => outcome).increment(1);
}

fn count_end(run: &Run, status: Status) {
    let (workflow, version) = (run.plan().name.clone(), run.plan().version.clone());
    counter!("interlock_runs_ended_total", "workflow" => workflow.clone(), "version" => version, "status" => status.to_string()).increment(1);
    if let Some(refusal) = index::refusal(run) {
        let (kind, step) = (refusal.kind.to_string(), refusal.step.unwrap_or_default());
        counter!("interlock_refusals_total", "workflow" => workflow, "kind" => kind, "step" => step).increment(1);
    }
}

fn log(workflow: &str, event: &Event, masked: impl Fn(&str) -> String) {
    match event {
        Event::ApprovalAsked(asked) => {
            tracing::info!(
                workflow,
                step = asked.step,
                role = asked.role,
                "approval asked"
            );
        }
        Event::ConfirmationAsked(asked) => {
            tracing::info!(workflow, step = asked.step, "confirmation asked");
        }
        Event::WriteBegan { site, tool, .. } => tracing::info!(step = %site, tool, "write began"),
        Event::WriteLanded { site, .. } => tracing::info!(step = %site, "write landed"),
        Event::WriteMissed { site, cause }
        | Event::WriteUnsettled { site, cause, .. }
        | Event::PollMissed {
            site,
            cause: Some(cause),
            ..
        }
        | Event::CallRetried { site, cause, .. } => {
            tracing::info!(step = %site, cause = masked(cause), "{}", event.kind());
        }
        Event::WriteDoubted { site, cause, .. } => {
            tracing::warn!(step = %site, cause = masked(cause), "a write is in doubt")
        }
        Event::OutageMet {
            outage, next_try, ..
        } => {
            tracing::info!(backend = outage.backend, %next_try, until = %outage.until, "a backend is down");
        }
        Event::UndoAbandoned { cause } => {
            tracing::warn!(cause = masked(cause), "a write could not be undone")
        }
        Event::PausedByLimit(pause) => tracing::warn!("a limit was reached, and {pause} is paused"),
        Event::Ended { status, .. } => tracing::info!(%status, workflow, "ended"),
        other => tracing::debug!("{}", other.kind()),
    }
}
