//! Lists, a line to an item. Widths are fixed, so a list can be printed before its end is known.

use std::fmt::Display;

use interlock_core::Time;
use interlock_dag::{ApprovalView, RunView};

use super::page::name;

pub fn run_heading() -> String {
    run_columns([&"RUN", &"STARTED", &"STATUS", &"WORKFLOW", &"FOR"])
}

pub fn run(run: &RunView) -> String {
    let note = match run.needs_attention {
        true => "  (needs attention)",
        false => "",
    };
    run_columns([
        &run.id,
        &to_the_second(run.started_at),
        &run.status,
        &run.workflow,
        &format!("{}{note}", name(&run.subject)),
    ])
}

fn run_columns(cells: [&dyn Display; 5]) -> String {
    let [id, started, status, workflow, subject] = cells.map(ToString::to_string);
    format!("{id:36}  {started:20}  {status:9}  {workflow:16}  {subject}")
}

pub fn approval_heading() -> String {
    approval_columns([
        &"APPROVAL",
        &"EXPIRES",
        &"ROLE",
        &"VOTES",
        &"WORKFLOW",
        &"FOR",
    ])
}

pub fn approval(approval: &ApprovalView) -> String {
    approval_columns([
        &approval.id,
        &to_the_second(approval.expires_at),
        &name(&approval.role),
        &format!("{}/{}", approval.approved_by.len(), approval.count),
        &approval.workflow,
        &name(&approval.subject),
    ])
}

fn approval_columns(cells: [&dyn Display; 6]) -> String {
    let [id, expires, role, votes, workflow, subject] = cells.map(ToString::to_string);
    format!("{id:36}  {expires:20}  {role:10}  {votes:5}  {workflow:16}  {subject}")
}

fn to_the_second(time: Time) -> Time {
    Time::from_millis(time.millis() / 1000 * 1000)
}
