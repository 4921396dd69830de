//! `demo`: the shipped workflows, really run, against a shop and a store that last only this long.

mod agent;
mod console;
mod project;
mod scenes;

use std::sync::Arc;

use interlock_dag::RunView;
use interlock_runtime::{Engine, Host, ProjectFiles};
use interlock_shop::{Entry, Shop};
use interlock_store::EmbeddedStore;
use serde::Serialize;

use self::scenes::Tour;
use super::{Context, Outcome, shop};
use crate::failure::Failure;
use crate::print::Page;
use crate::print::hints::Hints;

#[derive(Serialize)]
struct Played<'a> {
    runs: &'a [RunView],
    ledger: Vec<Entry>,
}

/// `console` is the address at which to leave the console open, in place of the tour.
pub async fn demo(context: &Context, console: Option<&str>) -> Outcome {
    let shop = shop::start(0).await?;
    let folder = tempfile::tempdir().map_err(Failure::io("make a temporary store"))?;
    let project = ProjectFiles::check(project::shipped(&shop.url())).project()?;
    let store = Arc::new(EmbeddedStore::open(folder.path())?);
    let engine = Engine::open(store, project.clone(), Host::default()).await?;
    let outcome = match console {
        Some(address) => console::serve(context, &engine, &project, &shop, address).await,
        None => tour(context, &engine, &shop).await,
    };
    engine.idle().await;
    drop(engine);
    let removed = folder.close();
    removed.map_err(Failure::io("remove the temporary store"))?;
    outcome
}

async fn tour(context: &Context, engine: &Engine, shop: &Shop) -> Outcome {
    let mut tour = Tour::new(engine, shop);
    let played = tour.play().await;
    let Tour { mut page, runs, .. } = tour;
    if played.is_ok() {
        what_next(&mut page, &context.hints.without_folders());
    }
    let (runs, ledger) = (&runs, shop.ledger());
    let printed = context.print(&Played { runs, ledger }, || page);
    played.and(printed)
}

fn what_next(page: &mut Page, hints: &Hints) {
    page.command(
        "Next, work an approval queue in the browser:",
        hints.command(&["demo", "--console"], &[]),
    );
    page.command(
        "Or write a small project of your own:",
        hints.command(&["init", "my-project"], &[]),
    );
    page.command(
        "Or keep this shop running, and try the commands that it lists:",
        hints.command(&["shop"], &[]),
    );
}
