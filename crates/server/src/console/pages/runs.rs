//! Finding a run.

use interlock_dag::{RunView, Status};
use interlock_runtime::RunFilter;
use maud::{Markup, html};
use strum::VariantNames;

use crate::console::address::Local;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::text::{marked, shown};
use crate::console::parts::widgets::{self, empty, pager, relative, select};
use crate::console::visit::{Outcome, Visit};
use crate::console::words::{say, terms};

pub async fn page(visit: Visit) -> Outcome {
    let (desk, language, query) = (visit.desk()?, visit.language, &visit.query);
    let filter = RunFilter {
        search: query.filled("search"),
        workflow: query.filled("workflow"),
        version: query.filled("version"),
        batch: query.filled("batch"),
        status: query
            .filled("status")
            .map(|_| query.parsed("status"))
            .transpose()?,
        cursor: query.filled("cursor"),
        ..RunFilter::default()
    };
    let runs = desk.runs(filter).await?;
    let mut statuses = vec![(String::new(), say!(language, "All", "全部"))];
    let all = Status::VARIANTS
        .iter()
        .flat_map(|word| word.parse::<Status>());
    statuses.extend(all.map(|status| (status.to_string(), terms::status(language, status))));
    let title = say!(language, "Runs", "运行记录");
    let body = html! {
        div.heading { h1 { (title) } }
        (widgets::filters(&visit, "/runs", html! {
            (widgets::workflow_select(&visit, &desk.workflows().await?))
            (select("status", &say!(language, "Status", "状态"), query.text("status"), &statuses))
            @if let Some(name) = query.filled("batch") { (widgets::hidden("batch", &name)) }
        }))
        div.list-bar {
            span.tally {
                (say!(language, "Newest first", "最新的在前"))
                @if let Some(name) = query.filled("batch") {
                    (say!(language, ", of the batch ", "，批次 ")) (shown(&name))
                }
                @if let Some(version) = query.filled("version") {
                    (say!(language, ", of version ", "，版本 ")) (shown(&version))
                }
            }
            (pager(&visit, "/runs", &["search", "workflow", "version", "batch", "status"], runs.next.as_deref()))
        }
        ol.rows { @for run in &runs.items { (row(&visit, run)) } }
        @if runs.next.is_some() {
            (widgets::more_may_follow(language))
        } @else {
            (empty(
                &say!(language, "No run was found", "没有找到运行记录"),
                &say!(language, "A search needs the whole of an id.", "搜索时需要输入完整的编号。"),
            ))
        }
    };
    Ok(Screen::new(title, Section::Runs, body).show(&visit).await)
}

fn row(visit: &Visit, run: &RunView) -> Markup {
    let language = visit.language;
    html! {
        li.row.short {
            a.main href=(Local::run(run.id)) {
                span.line.title {
                    b { (run.workflow) } span.muted { (run.version) }
                    @if let Some(reason) = &run.reason { span.spare { (marked(&reason.message)) } }
                }
                span.line.muted {
                    @if run.erased_at.is_some() {
                        (say!(language, "erased", "已抹除"))
                    } @else if run.archive.is_some() {
                        (say!(language, "archived", "已归档"))
                    } @else {
                        (say!(language, "for ", "客户 ")) (shown(&run.subject))
                        (say!(language, " · asked by ", " · 发起方 ")) (shown(&run.caller))
                    }
                    " · " span.id { (run.id) }
                }
            }
            div.side {
                (widgets::status(language, run.status))
                span.left { (relative(visit, run.started_at)) }
            }
        }
    }
}
