//! What a run leaves for a person: a write in doubt, or writes that stand though the run stopped.

use interlock_core::Value;
use interlock_dag::{DoubtView, RunView};
use maud::{Markup, html};

use super::editor::Editor;
use super::text::{marked, value};
use super::widgets::{comment_box, form, hidden, moment};
use crate::console::Problem;
use crate::console::address::Local;
use crate::console::visit::Visit;
use crate::console::words::say;

pub fn unsettled(visit: &Visit, run: &RunView, problem: Option<&Problem>) -> Markup {
    html! {
        @if let Some(write) = &run.in_doubt { (doubt(visit, run, write, problem)) }
        @if !run.standing_writes.is_empty() { (standing(visit, run)) }
    }
}

pub fn result_editor(doubt: &DoubtView) -> Editor<'_> {
    Editor::new(&doubt.result_fields, &Value::Null)
}

fn doubt(visit: &Visit, run: &RunView, doubt: &DoubtView, problem: Option<&Problem>) -> Markup {
    let language = visit.language;
    html! {
        section.panel.urgent {
            h2 { (say!(language, "This write may or may not have landed", "这次写入可能已生效，也可能没有")) }
            div.halves {
                div {
                    h3 { (say!(language, "What was sent", "发送的内容")) }
                    p { code { (doubt.tool) } " " span.muted { "· " (doubt.site) } }
                    (value(&doubt.args))
                    dl.facts.ruled {
                        dt { (say!(language, "Sent", "发送时间")) } dd { (moment(doubt.sent_at)) }
                        @if doubt.key_was_sent { dt { (say!(language, "Key", "幂等键")) } dd { code { (doubt.key) } } }
                        dt { (say!(language, "Cause", "原因")) } dd lang="en" { (marked(&doubt.cause)) }
                    }
                }
                div {
                    h3 { (say!(language, "How to settle it", "如何处理")) }
                    p { (say!(
                        language,
                        "Look for it in the backend, and say what you found. Until then the run keeps its locks, and other runs that need them wait.",
                        "请到后端系统中查找这次写入，再填写核实结果。在此之前，此运行会一直持有锁，需要同一把锁的其他运行只能等待。"
                    )) }
                    @if visit.operates() { (findings(visit, run, doubt, problem)) }
                }
            }
        }
    }
}

fn findings(visit: &Visit, run: &RunView, doubt: &DoubtView, problem: Option<&Problem>) -> Markup {
    let (language, page) = (visit.language, Local::run(run.id));
    let digest = doubt.digest.to_string();
    // What was typed about one write must not be offered for the next.
    let mut visit = visit.clone();
    if visit.form.text("digest") != digest {
        visit.form = Default::default();
    }
    let finding = |finding: &str, title: String, fields: Markup, button: Markup| {
        html! {
            details.choice open[visit.form.text("finding") == finding] {
                summary { (title) }
                (form(&visit, &format!("{page}/settle"), html! {
                    (hidden("digest", &digest))
                    (hidden("finding", finding))
                    (fields)
                    (comment_box(&visit, &say!(language, "How you know", "核实依据"), true))
                    (button)
                }))
            }
        }
    };
    html! {
        (finding("applied", say!(language, "It is there", "后端已有这次写入"), html! {
            p { (say!(language, "The run goes on from this write.", "运行将从这次写入之后继续。")) }
            @if !doubt.result_fields.is_empty() {
                p { (say!(language, "Give what the backend would have replied:", "请填写后端本应返回的结果：")) }
                (result_editor(doubt).fields(&visit, problem))
            }
        }, html! { button.primary { (say!(language, "Settle as landed", "确认已生效")) } }))
        (finding("not_applied", say!(
            language,
            "It is not there, and can no longer arrive",
            "后端没有，且不可能再送达"
        ), html! {
            p { (say!(
                language,
                "The run fails, and undoes what it can of its earlier writes.",
                "运行将失败，并尽可能撤销之前的写入。"
            )) }
        }, html! { button.danger { (say!(language, "Settle as not landed", "确认未生效")) } }))
        @if run.can_retry {
            details.choice {
                summary { (say!(language, "Let the engine find out", "让引擎自行核实")) }
                (form(&visit, &format!("{page}/retry"), html! {
                    p { (say!(
                        language,
                        "It sends the same key again, or probes, so the write cannot land twice.",
                        "引擎会用同一幂等键重发，或先行探测，因此不会重复写入。"
                    )) }
                    button { (say!(language, "Try again", "重试")) }
                }))
            }
        }
    }
}

fn standing(visit: &Visit, run: &RunView) -> Markup {
    let language = visit.language;
    let is_open = run.needs_attention && run.status.has_ended();
    html! {
        section.panel.urgent[is_open] {
            h2 { (say!(language, "These writes landed and were not undone", "这些写入已生效，且未被撤销")) }
            div.halves {
                div {
                    @for write in &run.standing_writes {
                        div.write {
                            p { code { (write.tool) } " " span.muted { "· " (write.step) } }
                            (value(&write.args))
                        }
                    }
                }
                div {
                    @if is_open {
                        p { (say!(
                            language,
                            "The run stopped short. Finish or reverse its work in the backend, and then take it off the list.",
                            "此运行中途停止。请在后端系统中补完或撤销这些操作，然后将它移出异常列表。"
                        )) }
                        @if run.can_retry {
                            p { (say!(
                                language,
                                "If the fault has been mended, the run can be tried again instead, on its own page. Once acknowledged it cannot.",
                                "如果故障已排除，也可以在运行页面重试。确认之后将不能再重试。"
                            )) }
                        }
                        @if visit.operates() {
                            (form(visit, &format!("{}/acknowledge", Local::run(run.id)), html! {
                                (comment_box(visit, &say!(
                                    language,
                                    "What was done about them (optional)",
                                    "处理情况（选填）"
                                ), false))
                                button.primary { (say!(language, "Acknowledge", "确认已处理")) }
                            }))
                        }
                    } @else if run.status.has_ended() {
                        p { (say!(language, "They have been acknowledged.", "已有人确认处理。")) }
                    }
                }
            }
        }
    }
}
