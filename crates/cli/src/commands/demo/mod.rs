//! `demo`: the shipped workflows, really run, against a shop and a store that last only this long.

mod agent;
mod console;
mod project;
mod scenes;
mod talks;

use std::sync::Arc;

use interlock_dag::RunView;
use interlock_runtime::{Engine, Host, NewConversation, Principal, ProjectFiles};
use interlock_server::Client;
use interlock_shop::{Entry, Shop};
use interlock_store::EmbeddedStore;
use serde::Serialize;

use self::scenes::Tour;
use super::{Context, Outcome, chat, shop};
use crate::failure::Failure;
use crate::print::hints::Hints;
use crate::print::{self, Page};

#[derive(Serialize)]
struct Played<'a> {
    runs: &'a [RunView],
    ledger: Vec<Entry>,
}

pub enum Show<'a> {
    Tour,
    Chat,
    /// At this address.
    Console(&'a str),
}

pub async fn demo(context: &Context, show: Show<'_>) -> Outcome {
    let shop = shop::start(0).await?;
    let folder = tempfile::tempdir().map_err(Failure::io("make a temporary store"))?;
    let files = ProjectFiles::check(project::shipped(&shop.url()));
    let project = files.with_skills(project::skills()).project()?;
    let store = Arc::new(EmbeddedStore::open(folder.path())?);
    let engine = Engine::open(store, project.clone(), Host::default()).await?;
    let outcome = match show {
        Show::Chat => talk(context, &engine).await,
        Show::Console(address) => console::serve(context, &engine, &project, &shop, address).await,
        Show::Tour => tour(context, &engine, &shop).await,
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

async fn talk(context: &Context, engine: &Engine) -> Outcome {
    print::to_stderr(&Page::of_lines(
        "You are the customer c-100, and no model is in use. Try:
  where is order o-1004
  I want a refund for o-1005
  change the address of o-1001
  订单 o-1010 到哪了",
    ));
    let api = Client::in_process(engine.desk(Principal::administrator(context.actor.clone())))?;
    chat::chat(context, Some(&api), &NewConversation::with("c-100")).await
}

fn what_next(page: &mut Page, hints: &Hints) {
    page.command(
        "Next, work an approval queue in the browser:",
        hints.command(&["demo", "--console"], &[]),
    );
    page.command(
        "Or talk to the shop as a customer:",
        hints.command(&["demo", "--chat"], &[]),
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
