//! What each list shows of an item.

use interlock_audit::ListedRun;
use interlock_dag::{ApprovalView, RunView};
use interlock_runtime::{
    Action, ActionRecord, ListedConversation, PauseView, TokenView, VersionView,
};
use serde_json::json;

use super::json_line;
use super::page::{name, quoted};
use super::table::{Column, Row};

const MAX_DEED_CHARS: usize = 200;

impl Row for RunView {
    const COLUMNS: &'static [Column] = &[
        Column::new("RUN", 36),
        Column::new("STARTED", 20),
        Column::new("STATUS", 9),
        Column::new("WORKFLOW", 16),
        Column::new("FOR", 0),
    ];

    fn cells(&self) -> Vec<String> {
        let note = match self.needs_attention {
            true => "  (needs attention)",
            false => "",
        };
        let subject = match (self.erased_at, &self.archive) {
            (Some(_), _) => "(erased)".to_owned(),
            (None, Some(_)) => "(archived)".to_owned(),
            (None, None) => name(&self.subject),
        };
        vec![
            self.id.to_string(),
            self.started_at.to_the_second().to_string(),
            self.status.to_string(),
            self.workflow.clone(),
            subject + note,
        ]
    }
}

impl Row for ListedRun {
    const COLUMNS: &'static [Column] = RunView::COLUMNS;

    fn cells(&self) -> Vec<String> {
        let subject = match (&self.subject, &self.archive) {
            (Some(subject), _) => name(subject),
            (None, Some(archive)) => format!("(archived in {})", name(archive)),
            (None, None) => "(erased)".to_owned(),
        };
        vec![
            self.id.to_string(),
            self.started_at.to_the_second().to_string(),
            self.status.map_or("-".to_owned(), |it| it.to_string()),
            self.workflow.as_deref().map_or("-".to_owned(), name),
            subject,
        ]
    }
}

impl Row for ApprovalView {
    const COLUMNS: &'static [Column] = &[
        Column::new("APPROVAL", 36),
        Column::new("EXPIRES", 20),
        Column::new("ROLE", 10),
        Column::new("VOTES", 5),
        Column::new("WORKFLOW", 16),
        Column::new("FOR", 0),
    ];

    fn cells(&self) -> Vec<String> {
        vec![
            self.id.to_string(),
            self.expires_at.to_the_second().to_string(),
            name(&self.role),
            format!("{}/{}", self.approved_by.len(), self.count),
            self.workflow.clone(),
            name(&self.subject),
        ]
    }
}

impl Row for ListedConversation {
    const COLUMNS: &'static [Column] = &[
        Column::new("CONVERSATION", 36),
        Column::new("STARTED", 20),
        Column::of_counts("TURNS"),
        Column::of_counts("DENIED"),
        Column::of_counts("REFUSED"),
        Column::new("WITH", 0),
    ];

    fn cells(&self) -> Vec<String> {
        vec![
            self.id.to_string(),
            self.started_at.to_the_second().to_string(),
            self.tally.turns.to_string(),
            self.tally.denials.values().sum::<u64>().to_string(),
            self.tally.refused.to_string(),
            name(&self.subject),
        ]
    }
}

/// After its workflow's name.
impl Row for (&str, &VersionView) {
    const COLUMNS: &'static [Column] = &[
        Column::new("WORKFLOW", 24),
        Column::new("VERSION", 10),
        Column::new("SERVICE", 11),
        Column::new("SHARE", 0),
    ];

    fn cells(&self) -> Vec<String> {
        let (workflow, view) = *self;
        vec![
            workflow.to_owned(),
            view.version.to_string(),
            view.service.to_string(),
            format!("{}%", view.share),
        ]
    }
}

impl Row for TokenView {
    const COLUMNS: &'static [Column] = &[
        Column::new("ID", 4),
        Column::new("NAME", 16),
        Column::new("SCOPES", 14),
        Column::new("EXPIRES", 20),
        Column::new("ROLES", 16),
        Column::new("WORKFLOWS", 0),
    ];

    fn cells(&self) -> Vec<String> {
        let grant = &self.grant;
        let mut scopes = names(&grant.scopes);
        if let Some(customer) = &grant.customer {
            let bound_to = names([&customer.subject].into_iter().chain(&customer.tier));
            scopes = format!("{scopes}({bound_to})");
        }
        vec![
            self.id.to_string(),
            name(&grant.name),
            scopes,
            (grant.expires_at).map_or("never".to_owned(), |at| at.to_the_second().to_string()),
            names(&grant.roles),
            grant.workflows.as_ref().map_or("(all)".to_owned(), names),
        ]
    }
}

impl Row for ActionRecord {
    const COLUMNS: &'static [Column] = &[
        Column::new("NO.", 4),
        Column::new("AT", 20),
        Column::new("BY", 16),
        Column::new("WHAT", 0),
    ];

    fn cells(&self) -> Vec<String> {
        let by = self.by.as_ref();
        vec![
            self.number.to_string(),
            self.at.to_the_second().to_string(),
            by.map_or("(the engine)".to_owned(), |by| name(&by.name)),
            deed(&self.action),
        ]
    }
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

fn names(items: impl IntoIterator<Item: ToString>) -> String {
    let names = items.into_iter().map(|item| name(&item.to_string()));
    let joined = names.reduce(|all, name| format!("{all},{name}"));
    joined.unwrap_or("(none)".to_owned())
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
