//! A run that was erased or archived: what is left of it, and where the rest is.

use interlock_core::{RunId, Value};
use interlock_dag::Verdict;
use interlock_runtime::{Erased, Error};
use maud::{Markup, html};

use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::text::{marked, shown, value};
use crate::console::parts::widgets::{self, moment, panel};
use crate::console::visit::{Outcome, Visit};
use crate::console::words::say;

pub async fn show(visit: &Visit, id: RunId) -> Outcome {
    let (desk, language) = (visit.desk()?, visit.language);
    let run = desk.run(id).await?;
    let erased = match desk.erasure_of(id).await {
        Err(Error::NotErased(_) | Error::Archived { .. }) => None,
        erased => Some(erased?),
    };
    let kept_run = erased.as_ref().and_then(|erased| erased.run.as_ref());
    let stopped_at = kept_run.and_then(|run| run.reason.as_ref()?.step.as_ref());
    let body = html! {
        div.heading {
            div {
                h1 { (run.workflow) " " span.muted { (run.version) } " " (widgets::status(language, run.status)) }
                p.id.muted { (run.id) }
            }
        }
        section.panel {
            @if run.erased_at.is_some() {
                p.headline { (say!(language, "Its customer's data was erased.", "该客户的数据已抹除。")) }
            }
            @if let Some(archive) = &run.archive {
                p.headline { (marked(&say!(language, "It has moved to the archive `{archive}`.", "已移至归档 `{archive}`。"))) }
            }
            dl.facts {
                dt { (say!(language, "Started", "开始")) } dd { (moment(run.started_at)) }
                dt { (say!(language, "Last moved", "更新")) } dd { (moment(run.updated_at)) }
                @if let Some(step) = stopped_at {
                    dt { (say!(language, "Stopped at", "停止于")) } dd { code { (step) } }
                }
                @if let Some(erased) = &erased {
                    dt { (say!(language, "Erased", "抹除")) } dd { (moment(erased.at)) " · " (shown(&erased.by.name)) }
                }
            }
        }
        @if let Some(erased) = &erased {
            (panel(&say!(language, "Kept for the books", "为账目保留的内容"), kept(visit, erased)))
        }
    };
    Ok(Screen::new(run.workflow.clone(), Section::Runs, body)
        .show(visit)
        .await)
}

fn kept(visit: &Visit, erased: &Erased) -> Markup {
    let language = visit.language;
    html! {
        @if let Some(run) = &erased.run {
            (fields(&say!(language, "Input", "输入"), &run.input))
            @for (step, input) in &run.children {
                (fields(&say!(language, "Input of {step}", "{step} 的输入"), input))
            }
            @for vote in &run.votes {
                p {
                    (moment(vote.at)) " · " code { (vote.step) } " · " (shown(&vote.by.name)) " "
                    @match vote.verdict {
                        Verdict::Approve => (say!(language, "approved", "已批准")),
                        Verdict::Reject => (say!(language, "rejected", "已驳回")),
                    }
                }
            }
            @for write in &run.writes {
                p { (moment(write.at)) " · " code { (write.site) } " · " code { (write.tool) } }
                (fields(&say!(language, "Sent", "发送"), &write.args))
                (fields(&say!(language, "Came back", "返回"), &write.result))
            }
        }
    }
}

fn fields(title: &str, fields: &Value) -> Markup {
    html! {
        @if fields.as_map().is_some_and(|fields| !fields.is_empty()) {
            h3 { (title) }
            (value(fields))
        }
    }
}
