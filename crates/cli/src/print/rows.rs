//! Lists, a line to an item. Widths are fixed, so a list can be printed before its end is known.

use std::fmt::Display;

use interlock_audit::ListedRun;
use interlock_dag::{ApprovalView, RunView};
use interlock_runtime::{
    Action, ActionRecord, ListedConversation, PauseView, TokenView, VersionView,
};
use serde_json::json;

use super::json_line;
use super::page::{name, quoted};

const MAX_DEED_CHARS: usize = 200;

pub fn run_heading() -> String {
    run_columns([&"RUN", &"STARTED", &"STATUS", &"WORKFLOW", &"FOR"])
}

pub fn run(run: &RunView) -> String {
    let note = match run.needs_attention {
        true => "  (needs attention)",
        false => "",
    };
    let subject = match (run.erased_at, &run.archive) {
        (Some(_), _) => "(erased)".to_owned(),
        (None, Some(_)) => "(archived)".to_owned(),
        (None, None) => name(&run.subject),
    };
    run_columns([
        &run.id,
        &run.started_at.to_the_second(),
        &run.status,
        &run.workflow,
        &format!("{subject}{note}"),
    ])
}

pub fn exported_run(run: &ListedRun) -> String {
    let subject = match (&run.subject, &run.archive) {
        (Some(subject), _) => name(subject),
        (None, Some(archive)) => format!("(archived in {})", name(archive)),
        (None, None) => "(erased)".to_owned(),
    };
    run_columns([
        &run.id,
        &run.started_at.to_the_second(),
        &run.status.map_or("-".to_owned(), |it| it.to_string()),
        &run.workflow.as_deref().map_or("-".to_owned(), name),
        &subject,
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
        &approval.expires_at.to_the_second(),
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

pub fn conversation_heading() -> String {
    conversation_columns([
        &"CONVERSATION",
        &"STARTED",
        &"TURNS",
        &"DENIED",
        &"REFUSED",
        &"WITH",
    ])
}

pub fn conversation(conversation: &ListedConversation) -> String {
    let tally = &conversation.tally;
    conversation_columns([
        &conversation.id,
        &conversation.started_at.to_the_second(),
        &tally.turns,
        &tally.denials.values().sum::<u64>(),
        &tally.refused,
        &name(&conversation.subject),
    ])
}

fn conversation_columns(cells: [&dyn Display; 6]) -> String {
    let [id, started, turns, denied, refused, subject] = cells.map(ToString::to_string);
    format!("{id:36}  {started:20}  {turns:>5}  {denied:>6}  {refused:>7}  {subject}")
}

pub fn pause(view: &PauseView) -> String {
    let by = match (&view.by, view.run) {
        (Some(by), _) => format!(" by {}", name(by)),
        (None, Some(run)) => format!(" when run {run} reached its limit"),
        (None, None) => String::new(),
    };
    let why = view.comment.iter();
    let why: String = why
        .map(|why| format!(": {}", quoted(&why.as_str().into())))
        .collect();
    format!(
        "Paused at {}{by}, {}{why}",
        view.since.to_the_second(),
        view.pause
    )
}

pub fn version_heading() -> String {
    version_columns([&"WORKFLOW", &"VERSION", &"SERVICE", &"SHARE"])
}

pub fn version(workflow: &str, view: &VersionView) -> String {
    version_columns([
        &workflow,
        &view.version,
        &view.service,
        &format!("{}%", view.share),
    ])
}

fn version_columns(cells: [&dyn Display; 4]) -> String {
    let [workflow, version, service, share] = cells.map(ToString::to_string);
    format!("{workflow:24}  {version:10}  {service:11}  {share}")
}

pub fn token_heading() -> String {
    token_columns([
        &"ID",
        &"NAME",
        &"SCOPES",
        &"EXPIRES",
        &"ROLES",
        &"WORKFLOWS",
    ])
}

pub fn token(TokenView { id, grant, .. }: &TokenView) -> String {
    let mut scopes = names(&grant.scopes);
    if let Some(customer) = &grant.customer {
        let bound_to = names([&customer.subject].into_iter().chain(&customer.tier));
        scopes = format!("{scopes}({bound_to})");
    }
    token_columns([
        id,
        &name(&grant.name),
        &scopes,
        &(grant.expires_at).map_or("never".to_owned(), |at| at.to_the_second().to_string()),
        &names(&grant.roles),
        &grant.workflows.as_ref().map_or("(all)".to_owned(), names),
    ])
}

fn token_columns(cells: [&dyn Display; 6]) -> String {
    let [id, name, scopes, expires, roles, workflows] = cells.map(ToString::to_string);
    format!("{id:4}  {name:16}  {scopes:14}  {expires:20}  {roles:16}  {workflows}")
}

fn names(items: impl IntoIterator<Item: ToString>) -> String {
    let names = items.into_iter().map(|item| name(&item.to_string()));
    let joined = names.reduce(|all, name| format!("{all},{name}"));
    joined.unwrap_or("(none)".to_owned())
}

pub fn action_heading() -> String {
    action_columns([&"NO.", &"AT", &"BY", &"WHAT"])
}

pub fn action(record: &ActionRecord) -> String {
    action_columns([
        &record.number,
        &record.at.to_the_second(),
        &record
            .by
            .as_ref()
            .map_or("(the engine)".to_owned(), |by| name(&by.name)),
        &deed(&record.action),
    ])
}

fn deed(action: &Action) -> String {
    let mut deed = match action {
        Action::Loaded {
            workflows,
            skills,
            skipped_skills,
            ..
        } => json_line(&json!({
            "kind": "loaded",
            "workflows": workflows.len(),
            "skills": skills.len(),
            "skipped_skills": skipped_skills.len(),
        })),
        action => json_line(action),
    }
    .unwrap_or_else(|failure| failure.to_string());
    if let Some((cut, _)) = deed.char_indices().nth(MAX_DEED_CHARS) {
        deed.replace_range(cut.., "… (--json has the rest)");
    }
    deed
}

fn action_columns(cells: [&dyn Display; 4]) -> String {
    let [number, at, by, what] = cells.map(ToString::to_string);
    format!("{number:4}  {at:20}  {by:16}  {what}")
}
