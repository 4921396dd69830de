//! One file for each page, with the forms that it posts.

pub mod attention;
pub mod batch;
pub mod card;
mod closed_card;
pub mod controls;
pub mod conversation;
pub mod conversations;
pub mod edit;
pub mod explanation;
mod gone_run;
pub mod inbox;
pub mod overview;
pub mod run;
pub mod runs;
pub mod sign_in;
pub mod skills;

use axum::response::Response;
use maud::html;

use super::Problem;
use super::parts::frame::{Screen, Watch};
use super::visit::Visit;
use super::words::say;

/// For a problem that has no page of its own to be told on.
pub async fn problem(visit: &Visit, problem: Problem) -> Response {
    let language = visit.language;
    let may_pass = !matches!(problem.status().as_u16(), 404 | 405);
    let title = say!(language, "That did not work", "操作未成功");
    let screen = Screen {
        title: title.clone(),
        section: None,
        watch: Watch::Not,
        problem: Some(problem),
        body: html! {
            h1.unsighted { (title) }
            p.actions {
                @if may_pass && visit.here.as_str() != "/" {
                    a.button href=(visit.here) { (say!(language, "Open the page again", "重新打开页面")) }
                }
                a.button href="/" { (say!(language, "Go to the start", "返回首页")) }
            }
        },
    };
    screen.show(visit).await
}
