//! `demo`: the shipped workflows, really run, against a shop and a store that last only this long.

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

pub async fn demo(context: &Context) -> Outcome {
    let shop = shop::start(0).await?;
    let folder = tempfile::tempdir().map_err(Failure::io("make a temporary store"))?;
    let engine = open(&shop, EmbeddedStore::open(folder.path())?).await?;
    let mut tour = Tour::new(&engine, &shop);
    let played = tour.play().await;
    let Tour { mut page, runs, .. } = tour;
    engine.idle().await;
    drop(engine);
    folder
        .close()
        .map_err(Failure::io("remove the temporary store"))?;

    if played.is_ok() {
        what_next(&mut page, &context.hints.without_folders());
    }
    let (runs, ledger) = (&runs, shop.ledger());
    let printed = context.print(&Played { runs, ledger }, || page);
    played.and(printed)
}

async fn open(shop: &Shop, store: EmbeddedStore) -> Result<Engine, Failure> {
    let project = ProjectFiles::check(project::shipped(&shop.url())).project()?;
    Ok(Engine::open(Arc::new(store), project, Host::default()).await?)
}

fn what_next(page: &mut Page, hints: &Hints) {
    page.command(
        "Next, write a small project of your own:",
        hints.command(&["init", "my-project"], &[]),
    );
    page.command(
        "Or keep this shop running, and try the commands that it lists:",
        hints.command(&["shop"], &[]),
    );
}
