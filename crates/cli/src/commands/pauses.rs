//! `pause`, `unpause` and `pauses`.

use interlock_runtime::PauseView;
use interlock_server::wire::{PauseOrder, Pauses};

use super::link::Need;
use super::{Context, Outcome};
use crate::args::PauseArgs;
use crate::print::{Page, rows};

pub async fn pause(context: &Context, args: PauseArgs) -> Outcome {
    let order = order_of(args);
    let Pauses { items } = context.post(Need::Controls, &["pause"], &order).await?;
    context.print(&items, || page(context, &items))
}

pub async fn unpause(context: &Context, args: PauseArgs) -> Outcome {
    let order = order_of(args);
    let Pauses { items } = context.post(Need::Steering, &["unpause"], &order).await?;
    context.print(&items, || {
        let mut page = page(context, &items);
        if context.server.is_none() && context.folders.server().is_none() {
            let resume = context.hints.command(&["resume"], &[]);
            page.command("To drive on the runs that it held:", resume);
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
