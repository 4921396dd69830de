//! `pause`, `unpause` and `pauses`.

use interlock_dag::RunView;
use interlock_runtime::{PauseView, RunFilter};
use interlock_server::wire::{PauseOrder, Pauses};

use super::link::Need;
use super::{Context, Outcome};
use crate::args::PauseArgs;
use crate::print::{self, Page, rows};

pub async fn pause(context: &Context, args: PauseArgs) -> Outcome {
    let order = order_of(args);
    let Pauses { items } = context.post(Need::Controls, &["pause"], &order).await?;
    if let Some(store) = context.folders.store_folder()
        && !is_served(context)
    {
        warn(format!(
            "no server holds {}, so this pauses only what runs on that store",
            store.display()
        ));
    }
    // Unlike a tool or a workflow, a caller is in no file against which a slip could be caught.
    if let Some(caller) = order.caller {
        let filter = RunFilter {
            caller: Some(caller),
            limit: Some(1),
            ..RunFilter::default()
        };
        let runs: interlock_runtime::Page<RunView> = context.get(&["runs"], &filter).await?;
        if runs.items.is_empty() {
            warn("no recent run was started by that caller; check its name".to_owned());
        }
    }
    context.print(&items, || page(context, &items))
}

fn is_served(context: &Context) -> bool {
    context.server.is_some() || context.folders.server().is_some()
}

fn warn(warning: String) {
    print::to_stderr(&Page::of_line(format!("warning: {warning}")));
}

pub async fn unpause(context: &Context, args: PauseArgs) -> Outcome {
    let order = order_of(args);
    let Pauses { items } = context.post(Need::Steering, &["unpause"], &order).await?;
    context.print(&items, || {
        let mut page = page(context, &items);
        if !is_served(context) {
            let resume = context.hints.command(&["resume"], &[]);
            let purpose = match context.folders.store_folder() {
                Some(_) => "To drive on the runs that it held:",
                None => "If no server is running, to drive on the runs that it held:",
            };
            page.command(purpose, resume);
        }
        page
    })
}

pub async fn list(context: &Context) -> Outcome {
    let Pauses { items } = context.get(&["pauses"], &()).await?;
    context.print(&items, || page(context, &items))
}

fn order_of(args: PauseArgs) -> PauseOrder {
    PauseOrder {
        tool: args.tool,
        workflow: args.workflow,
        caller: args.caller,
        everything: args.everything,
        comment: args.why.comment,
    }
}

fn page(context: &Context, pauses: &[PauseView]) -> Page {
    let Some(last) = pauses.last() else {
        return Page::of_line("Nothing is paused.");
    };
    let mut page = Page::default();
    pauses.iter().for_each(|view| page.line(rows::pause(view)));
    if let Some(unpause) = context.hints.unpause(&last.pause) {
        page.command(format!("To let {} write again:", last.pause), unpause);
    }
    page
}
