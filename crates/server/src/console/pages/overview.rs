//! How runs have ended, what refuses them, and how old the queue is.

use interlock_dag::Status;
use interlock_runtime::{Outcomes, Overview, QUEUE_AGES, QueueLane, Refusals};
use interlock_spec::Language;
use maud::{Markup, html};

use crate::console::address::Local;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::period::Period;
use crate::console::parts::widgets::{self, moment, panel};
use crate::console::visit::{Outcome, Visit};
use crate::console::words::{say, terms, time};

const USUAL_DAYS: u64 = 1;

pub async fn page(visit: Visit) -> Outcome {
    let (language, period) = (visit.language, Period::chosen(&visit, USUAL_DAYS));
    let overview = visit.desk()?.overview(period.start(&visit)).await?;
    let title = say!(language, "Overview", "概览");
    let body = html! {
        div.heading.wraps { h1 { (title) } (period.switch(language, "/overview")) }
        @if overview.is_cut_short {
            p.notice.warn {
                (say!(
                    language,
                    "There are too many runs to count them all. These are the ones since ",
                    "运行数量过多，无法全部统计。以下数据始于 "
                ))
                (moment(overview.since))
            }
        }
        (tiles(&visit, &overview))
        (panel(&say!(language, "Outcomes by workflow", "各工作流的结果"), outcomes(language, &overview.outcomes)))
        (panel(&say!(language, "Refusals by gate", "各关卡的拒绝次数"), refusals(language, &overview.refusals)))
        (panel(&say!(
            language,
            "How long open cards have waited",
            "未处理审批单的等待时长"
        ), queue(&visit, &overview.queue)))
    };
    Ok(Screen::new(title, Section::Overview, body)
        .show(&visit)
        .await)
}

fn tiles(visit: &Visit, overview: &Overview) -> Markup {
    let language = visit.language;
    let runs: usize = overview
        .outcomes
        .iter()
        .flat_map(|it| it.runs.values())
        .sum();
    let open: usize = overview.queue.iter().map(|lane| lane.open).sum();
    let oldest = overview.queue.iter().map(|lane| lane.oldest_asked_at).min();
    let oldest = oldest.map_or("–".to_owned(), |at| {
        time::span(language, visit.now.since(at))
    });
    html! {
        dl.tiles {
            div { dt { (say!(language, "Runs in this period", "期间内的运行")) } dd { a href="/runs" { (runs) } } }
            div { dt { (say!(language, "Open cards", "未处理的审批单")) } dd { (open) } }
            div { dt { (say!(language, "Longest wait", "最长等待")) } dd { (oldest) } }
            div.urgent[overview.needing_attention > 0] {
                dt { (say!(language, "Need attention", "待处理的异常")) }
                dd { a href="/attention" { (overview.needing_attention) } }
            }
        }
    }
}

fn outcomes(language: Language, all: &[Outcomes]) -> Markup {
    html! {
        @if all.is_empty() { p.muted { (say!(language, "No run began in this period.", "这段时间内没有运行。")) } }
        @for Outcomes { workflow, version, runs } in all {
            @let total: usize = runs.values().sum();
            div.measure {
                p { b { (workflow) } " " span.muted { (version) } }
                (bar(total, runs.iter().map(|(status, number)| (*status, *number))))
                p.legend {
                    @for (status, number) in runs {
                        @let filter = [("workflow", &**workflow), ("version", version), ("status", &status.to_string())];
                        a href=(Local::with_query("/runs", filter)) { (widgets::status(language, *status)) " " (number) }
                    }
                }
            }
        }
    }
}

fn refusals(language: Language, all: &[Refusals]) -> Markup {
    let most = all.iter().map(|it| it.runs).max().unwrap_or_default();
    html! {
        @if all.is_empty() { p.muted { (say!(
            language,
            "No run was refused in this period.",
            "这段时间内没有运行被拒绝。"
        )) } }
        @for Refusals { workflow, kind, step, runs } in all {
            div.measure {
                p { b { (workflow) } @if let Some(step) = step { " " code { (step) } } }
                (bar(most, [(Status::Refused, *runs)].into_iter()))
                p.legend { b { (runs) } span.muted { (terms::reason(language, *kind)) } }
            }
        }
    }
}

/// The numbers are always beside it.
fn bar(whole: usize, parts: impl Iterator<Item = (Status, usize)>) -> Markup {
    let parts = parts.scan(0, |end, (status, number)| {
        *end += number;
        Some((status, *end - number, number))
    });
    html! {
        svg.bar viewBox={ "0 0 " (whole) " 1" } preserveAspectRatio="none" aria-hidden="true" {
            @for (status, start, number) in parts { rect.(status) x=(start) width=(number) height="1" {} }
        }
    }
}

fn queue(visit: &Visit, lanes: &[QueueLane]) -> Markup {
    let language = visit.language;
    let [.., longest] = QUEUE_AGES;
    html! {
        @if lanes.is_empty() {
            p.muted { (say!(language, "No card is open.", "没有未处理的审批单。")) }
        } @else {
            div.scrolls tabindex="0" {
                table.numbers {
                    thead { tr {
                        th scope="col" { (say!(language, "Workflow and role", "工作流与角色")) }
                        th scope="col" { (say!(language, "Open", "合计")) }
                        @for age in QUEUE_AGES { th scope="col" { "< " (time::span(language, age)) } }
                        th scope="col" { "≥ " (time::span(language, longest)) }
                    } }
                    tbody {
                        @for lane in lanes {
                            tr {
                                th scope="row" { (lane.workflow) " " span.badge { (lane.role) } }
                                td { b { (lane.open) } }
                                @for number in &lane.by_age { td.muted[*number == 0] { (number) } }
                            }
                        }
                    }
                }
            }
        }
    }
}
