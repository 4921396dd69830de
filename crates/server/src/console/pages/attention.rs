//! The runs that only a person can finish, oldest first.

use interlock_runtime::{RunFilter, RunOrder};
use maud::html;

use super::run::outcome;
use crate::console::parts::frame::{Screen, Section, Watch};
use crate::console::parts::unsettled::unsettled;
use crate::console::parts::widgets::{self, customer, empty, pager, relative, run_link};
use crate::console::visit::{Outcome, Visit};
use crate::console::words::say;

const RUNS_ON_A_PAGE: usize = 20;

pub async fn page(visit: Visit) -> Outcome {
    let language = visit.language;
    let filter = RunFilter {
        attention: true,
        order: RunOrder::Oldest,
        cursor: visit.query.filled("cursor"),
        limit: Some(RUNS_ON_A_PAGE),
        ..RunFilter::default()
    };
    let runs = visit.desk()?.runs(filter).await?;
    let title = say!(language, "Needs attention", "待处理的异常");
    let body = html! {
        div.heading { h1 { (title) } }
        @for run in &runs.items {
            article.case {
                div.heading.wraps {
                    h2 { (run_link(run)) " " (widgets::status(language, run.status)) }
                    p.muted {
                        (say!(language, "For ", "客户 ")) (customer(&run.subject))
                        " · " (relative(&visit, run.updated_at))
                    }
                }
                (outcome(&visit, run, &[]))
                (unsettled(&visit, run, None))
            }
        }
        @if runs.items.is_empty() && runs.next.is_none() {
            (empty(
                &say!(language, "Nothing needs attention", "没有需要处理的事项"),
                &say!(
                    language,
                    "Writes in doubt appear here, and writes that stand although their run stopped.",
                    "结果存疑的写入，以及运行中止后仍未撤销的写入，会出现在这里。"
                ),
            ))
        }
        (pager(&visit, "/attention", &[], runs.next.as_deref()))
    };
    let stamps = runs
        .items
        .iter()
        .map(|run| format!("{}{}", run.id, run.updated_at));
    let watch = Watch::Tell(stamps.collect());
    Ok(Screen {
        watch,
        ..Screen::new(title, Section::Attention, body)
    }
    .show(&visit)
    .await)
}
