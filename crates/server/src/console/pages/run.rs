//! One run: where it stands, its graph beside its timeline, and what can be done with it.

use interlock_core::{ConversationId, RunId, Value};
use interlock_dag::{
    ConfirmationView, Progress, ReasonKind, Resolution, RunView, Status, StepView, Wait,
};
use interlock_runtime::Error;
use maud::{Markup, html};

use super::gone_run;
use crate::console::Problem;
use crate::console::address::Local;
use crate::console::parts::frame::{Screen, Section, Watch};
use crate::console::parts::graph::graph;
use crate::console::parts::text::{marked, prose, shown, value};
use crate::console::parts::timeline::timeline;
use crate::console::parts::unsettled::{result_editor, unsettled};
use crate::console::parts::widgets::{self, comment_box, customer, form, moment, panel, people};
use crate::console::visit::{Id, Outcome, Visit};
use crate::console::words::{self, Note, say, terms};

pub async fn page(visit: Visit, Id(id): Id<RunId>) -> Outcome {
    show(&visit, id, None).await
}

pub async fn cancel(visit: Visit, Id(id): Id<RunId>) -> Outcome {
    let done = visit.desk()?.cancel(id, visit.form.filled("comment")).await;
    after(&visit, id, done, Note::Cancelled).await
}

pub async fn retry(visit: Visit, Id(id): Id<RunId>) -> Outcome {
    after(&visit, id, visit.desk()?.retry(id).await, Note::Retried).await
}

pub async fn acknowledge(visit: Visit, Id(id): Id<RunId>) -> Outcome {
    let done = visit
        .desk()?
        .acknowledge(id, visit.form.filled("comment"))
        .await;
    after(&visit, id, done, Note::Acknowledged).await
}

pub async fn settle(visit: Visit, Id(id): Id<RunId>) -> Outcome {
    after(&visit, id, resolve(&visit, id).await, Note::Settled).await
}

async fn resolve(visit: &Visit, id: RunId) -> Result<RunView, Problem> {
    let (desk, form) = (visit.desk()?, &visit.form);
    let resolution = match form.text("finding") {
        "not_applied" => Resolution::NotApplied,
        "applied" => {
            let doubt = desk
                .run(id)
                .await?
                .in_doubt
                .filter(|doubt| doubt.needs_result);
            let result = doubt.map(|doubt| result_editor(&doubt).read(form));
            Resolution::Applied {
                result: result.transpose()?.unwrap_or_default(),
            }
        }
        _ => return Err(Problem::BadParam("finding")),
    };
    let (digest, comment) = (
        form.parsed("digest")?,
        form.filled("comment").unwrap_or_default(),
    );
    Ok(desk
        .resolve_as_seen(id, Some(digest), resolution, comment)
        .await?)
}

async fn after(
    visit: &Visit,
    id: RunId,
    done: Result<RunView, impl Into<Problem>>,
    note: Note,
) -> Outcome {
    match done.map_err(Into::into) {
        Ok(_) => Ok(visit.go_with_note(&Local::run(id), note)),
        Err(problem) => show(visit, id, Some(problem)).await,
    }
}

async fn show(visit: &Visit, id: RunId, problem: Option<Problem>) -> Outcome {
    let history = match visit.desk()?.history(id).await {
        Err(Error::Erased { .. } | Error::Archived { .. }) => {
            return gone_run::show(visit, id).await;
        }
        history => history?,
    };
    let (language, run) = (visit.language, &history.run);
    // A run must still be settled when its conversation is not theirs to see, or cannot be read.
    let proposed_in = visit.desk()?.conversation_of(id).await.ok().flatten();
    let body = html! {
        div.heading {
            div {
                h1 { (run.workflow) " " span.muted { (run.version) } " " (widgets::status(language, run.status)) }
                p.id.muted { (run.id) }
            }
            a.button href={ (Local::run(id)) "/explanation" } { (say!(language, "Explain", "查看说明")) }
        }
        (unsettled(visit, run, problem.as_ref()))
        section.panel {
            (outcome(visit, run, &history.steps))
            div.halves {
                (facts(visit, run, proposed_in))
                div {
                    h3 { (say!(language, "Input", "输入")) }
                    (value(&history.input))
                    @if run.output != Value::Null {
                        h3 { (say!(language, "Output", "输出")) }
                        (value(&run.output))
                    }
                }
            }
            @if visit.operates() { (commands(visit, run)) }
        }
        div.columns.graph-first {
            (panel(&say!(language, "Steps", "步骤"), graph(language, &history.steps)))
            (panel(&say!(language, "Timeline", "时间线"), timeline(&words::timeline(&history, language))))
        }
    };
    let stamp = history.events.len().to_string();
    let watch = match run.status {
        Status::Running => Watch::Follow(stamp),
        Status::Completed => Watch::Not,
        _ => Watch::Tell(stamp),
    };
    let screen = Screen::new(run.workflow.clone(), Section::Runs, body);
    Ok(Screen {
        watch,
        problem,
        ..screen
    }
    .show(visit)
    .await)
}

/// Why it stopped, or what it waits for.
pub(super) fn outcome(visit: &Visit, run: &RunView, steps: &[StepView]) -> Markup {
    let language = visit.language;
    // Under `refuse_as` the reason names another step, for the caller's eyes.
    let gate = steps
        .iter()
        .find(|step| step.progress == Progress::Stopped && step.kind == "gate");
    let gate = gate.filter(|_| run.status == Status::Refused);
    html! {
        @if let Some(reason) = &run.reason {
            p.notice {
                b.sentence { (terms::reason(language, gate.map_or(reason.kind, |_| ReasonKind::Gate))) }
                @if let Some(step) = gate.map(|gate| &gate.id).or(reason.step.as_ref()) { " · " code { (step) } }
                br;
                span.muted { (say!(language, "Its caller is told: ", "调用方收到的说明：")) }
                (marked(&reason.message))
            }
        }
        @for card in &run.approvals {
            @let role = &card.role;
            p.notice.warn {
                (say!(language, "It waits for the role {role}. ", "正在等待 {role} 角色审批。"))
                a href=(Local::card(card.id)) { (say!(language, "Open the card", "打开审批单")) }
            }
        }
        @if let Some(asked) = &run.confirmation { (confirmation(visit, asked)) }
        @match run.waiting_for.as_ref().filter(|_| run.status == Status::Waiting) {
            Some(Wait::Timer(at)) => p.notice.warn { (say!(language, "It waits until ", "等待至 ")) (moment(*at)) },
            Some(Wait::Until { step, tool, expires_at }) => p.notice.warn {
                (say!(language, "It reads {tool} until the condition of the step {step} is met. It gives up at ", "正在反复读取 {tool}，直到步骤 {step} 的条件成立。最迟至 "))
                (moment(*expires_at))
            },
            Some(Wait::Run(ahead)) => p.notice.warn {
                (say!(language, "It waits for a lock that another run holds. ", "正在等待另一条运行持有的锁。"))
                a href=(Local::run(*ahead)) { (say!(language, "Open that run", "查看那条运行")) }
            },
            Some(Wait::Outage(outage)) => p.notice.warn { (prose(&terms::outage(language, outage))) },
            Some(Wait::Pause(pause)) => p.notice.warn {
                @let pause = terms::pause(language, pause);
                (prose(&say!(language, "It waits while {pause} is paused.", "{pause} 已暂停，正在等待恢复。"))) " "
                a href="/controls" { (say!(language, "Review", "查看")) }
            },
            Some(Wait::Approval | Wait::Confirmation) | None => {}
        }
    }
}

/// It has no form: nobody here can answer for the customer.
fn confirmation(visit: &Visit, asked: &ConfirmationView) -> Markup {
    let language = visit.language;
    html! {
        p.notice.warn {
            (say!(
                language,
                "It waits for the customer, and only its caller can pass on their answer. Expires: ",
                "正在等待客户确认，只有发起方能转达答复。过期时间："
            ))
            (moment(asked.expires_at))
        }
        @for write in &asked.writes {
            h3 { (say!(language, "Will write ", "将写入 ")) code { (write.tool) } }
            (value(&write.args))
        }
        @if asked.show != Value::Map(Default::default()) {
            h3 { (say!(language, "The customer also sees", "客户还会看到")) }
            (value(&asked.show))
        }
    }
}

fn facts(visit: &Visit, run: &RunView, proposed_in: Option<ConversationId>) -> Markup {
    let language = visit.language;
    html! {
        dl.facts {
            dt { (say!(language, "Asked by", "发起方")) } dd { (shown(&run.caller)) }
            dt { (say!(language, "For", "客户")) } dd { (customer(&run.subject)) }
            @if !run.edited_by.is_empty() {
                dt { (say!(language, "Edited by", "修改人")) } dd { (people(&run.edited_by)) }
            }
            @if run.session != run.id.to_string() {
                dt { (say!(language, "Session", "会话")) } dd { (shown(&run.session)) }
            }
            @if let Some(name) = &run.batch {
                dt { (say!(language, "Batch", "批次")) }
                dd { a href=(Local::with_query("/runs", [("batch", &**name)])) { (shown(name)) } }
            }
            @if let Some(id) = proposed_in {
                dt { (say!(language, "Proposed in", "提议来源")) }
                dd { a href=(Local::conversation(id)) { (say!(language, "a conversation", "查看对话")) } }
            }
            dt { (say!(language, "Started", "开始")) } dd { (moment(run.started_at)) }
            dt { (say!(language, "Last moved", "更新")) } dd { (moment(run.updated_at)) }
        }
    }
}

/// A write in doubt has its own forms.
fn commands(visit: &Visit, run: &RunView) -> Markup {
    let (language, page) = (visit.language, Local::run(run.id));
    html! {
        @if run.can_retry && run.in_doubt.is_none() {
            details.choice {
                summary { (say!(language, "Try it again…", "重试此运行…")) }
                (form(visit, &format!("{page}/retry"), html! {
                    p { (say!(
                        language,
                        "It goes on from where it stopped, on fresh facts, and may write.",
                        "运行将按最新数据从停止处继续，可能会执行写入。"
                    )) }
                    button.primary { (say!(language, "Try again", "重试")) }
                }))
            }
        }
        @if matches!(run.status, Status::Running | Status::Waiting) && run.reason.is_none() {
            details.choice {
                summary { (say!(language, "Cancel it…", "取消此运行…")) }
                (form(visit, &format!("{page}/cancel"), html! {
                    p { (say!(
                        language,
                        "It ends for good, and undoes what it can of its writes.",
                        "运行将就此结束，并尽可能撤销已有的写入。"
                    )) }
                    (comment_box(visit, &say!(language, "Why (optional)", "取消原因（选填）"), false))
                    button.danger { (say!(language, "Cancel the run", "取消运行")) }
                }))
            }
        }
    }
}
