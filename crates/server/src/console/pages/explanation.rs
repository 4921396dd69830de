//! Why one run wrote, or why it did not.

use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{Html, IntoResponse};
use interlock_audit::Account;
use interlock_core::RunId;
use maud::html;

use crate::console::address::Local;
use crate::console::parts::explanation::{chapters, explanation_page, heading};
use crate::console::parts::frame::{Screen, Section};
use crate::console::visit::{Id, Outcome, Visit};
use crate::console::words::{self, say};

pub async fn page(visit: Visit, Id(id): Id<RunId>) -> Outcome {
    let (explanation, language) = (visit.desk()?.explain(id).await?, visit.language);
    let (outline, run) = (words::outline(&explanation, language), Local::run(id));
    let body = html! {
        div.heading.wraps {
            (heading(&outline, id))
            p.actions {
                @if let Account::Story(_) = explanation.account {
                    a.button href=(run) { (say!(language, "Back to the run", "返回运行")) }
                }
                a.button href={ (run) "/explanation.html" } download {
                    (say!(language, "Download as one page", "下载为单个网页"))
                }
            }
        }
        (chapters(&outline))
    };
    let title = say!(language, "Explanation", "说明");
    Ok(Screen::new(title, Section::Runs, body).show(&visit).await)
}

pub async fn download(visit: Visit, Id(id): Id<RunId>) -> Outcome {
    let page = explanation_page(&visit.desk()?.explain(id).await?, visit.language);
    let file = format!("attachment; filename=\"run-{id}.html\"");
    Ok(([(CONTENT_DISPOSITION, file)], Html(page)).into_response())
}
