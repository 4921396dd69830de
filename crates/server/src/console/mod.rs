//! The console: pages made on the server, which work without script. It has no rule of its own.
//! All that it shows and does goes through the visitor's `Desk`.

mod address;
mod assets;
mod cookies;
mod guard;
mod oidc;
mod pages;
mod params;
mod parts;
mod problem;
mod visit;
pub mod words;

pub(crate) use address::{is_plain_loopback, public_url};
pub use parts::explanation::explanation_page;

use axum::routing::{get, post};
use axum::{Router, middleware};
use interlock_runtime::Engine;

use pages::{
    attention, batch, card, controls, conversation, conversations, edit, explanation, inbox,
    overview, run, runs, sign_in, skills,
};
use problem::Problem;

/// A form posts to its page's address and a verb, which is how a refused one finds its page again.
pub fn routes(engine: Engine) -> Router {
    Router::new()
        .route("/", get(inbox::page))
        .route("/approvals/{id}", get(card::page))
        .route("/approvals/{id}/vote", post(card::vote))
        .route("/approvals/{id}/claim", post(card::claim))
        .route("/approvals/{id}/release", post(card::release))
        .route("/approvals/{id}/edit", get(edit::page))
        .route("/approvals/{id}/edit/save", post(edit::save))
        .route("/batch", get(batch::page))
        .route("/batch/vote", post(batch::vote))
        .route("/attention", get(attention::page))
        .route("/runs", get(runs::page))
        .route("/runs/{id}", get(run::page))
        .route("/runs/{id}/explanation", get(explanation::page))
        .route("/runs/{id}/explanation.html", get(explanation::download))
        .route("/runs/{id}/settle", post(run::settle))
        .route("/runs/{id}/acknowledge", post(run::acknowledge))
        .route("/runs/{id}/cancel", post(run::cancel))
        .route("/runs/{id}/retry", post(run::retry))
        .route("/conversations", get(conversations::page))
        .route("/conversations/{id}", get(conversation::page))
        .route("/skills", get(skills::page))
        .route("/overview", get(overview::page))
        .route("/controls", get(controls::page))
        .route("/controls/pause", post(controls::pause))
        .route("/controls/unpause", post(controls::unpause))
        .route("/controls/roll-back", post(controls::roll_back))
        .route("/controls/restore", post(controls::restore))
        .route("/sign-in", get(sign_in::page))
        .route("/sign-in/token", post(sign_in::with_token))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/language", post(sign_in::choose_language))
        .with_state(engine.clone())
        .merge(oidc::routes(engine.clone()))
        .fallback(async || Problem::NoSuchPage)
        .method_not_allowed_fallback(async || Problem::WrongMethod)
        .layer(middleware::from_fn_with_state(engine, guard::admit))
        .merge(assets::routes())
        .layer(middleware::map_response(guard::add_headers))
}
