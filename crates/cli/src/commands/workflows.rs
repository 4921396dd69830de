//! `workflows`.

use interlock_server::Client;
use interlock_server::wire::{OneVersion, Rollback, Workflows};

use super::link::Need;
use super::{Context, Outcome};
use crate::args::WorkflowsVerb;
use crate::print::{self, Page, Table};

pub async fn execute(context: &Context, verb: WorkflowsVerb) -> Outcome {
    match verb {
        WorkflowsVerb::List => list(context).await,
        WorkflowsVerb::Rollback { workflow, version } => {
            roll_back(context, &workflow, version).await
        }
        WorkflowsVerb::Restore { workflow, version } => restore(context, &workflow, version).await,
    }
}

/// Whoever has edited a file takes it that the server runs it.
pub fn warn_if_stale(workflows: &Workflows) {
    for finding in &workflows.load_findings {
        let warning = format!("warning: the edited files are not in force: {finding}");
        print::to_stderr(&Page::of_line(warning));
    }
}

async fn list(context: &Context) -> Outcome {
    let get = async |api: &Client| api.get(&["workflows"], &()).await;
    let workflows: Workflows = context.call(Need::DryRun, get).await?;
    warn_if_stale(&workflows);
    let items = workflows.items;
    context.print(&items, || {
        let versions = items.iter().flat_map(|workflow| {
            let name = workflow.name.as_str();
            workflow.versions.iter().map(move |version| (name, version))
        });
        Table::default().page(&Vec::from_iter(versions))
    })
}

async fn roll_back(context: &Context, workflow: &str, version: Option<String>) -> Outcome {
    let (path, body) = (["workflows", workflow, "rollback"], Rollback { version });
    let taken: OneVersion = context.post(Need::Controls, &path, &body).await?;
    context.print(&taken, || {
        let version = &taken.version;
        let mut page = Page::of_line(format!("New runs no longer get {workflow} {version}."));
        let flags = [("--workflow", workflow), ("--version", version)];
        let cancel = context.hints.command(&["runs", "cancel"], &flags);
        page.command("Its unfinished runs go on. To cancel them:", cancel);
        let restore = ["workflows", "restore", workflow];
        page.command(
            "To put it back:",
            context.hints.command(&restore, &flags[1..]),
        );
        page
    })
}

async fn restore(context: &Context, workflow: &str, version: String) -> Outcome {
    let (path, body) = (["workflows", workflow, "restore"], OneVersion { version });
    let restored: OneVersion = context.post(Need::Steering, &path, &body).await?;
    let told = format!(
        "{workflow} {} serves as interlock.yaml says.",
        restored.version
    );
    context.print(&restored, || Page::of_line(told))
}
