//! An open card: all that a person needs in order to decide. Nothing on it is ever cut short.

use interlock_core::{ApprovalId, Value};
use interlock_dag::{ApprovalView, CardView, Denied, EditView, Ground, RunView, Verdict};
use interlock_runtime::Error;
use interlock_spec::Language;
use maud::{Markup, html};

use super::closed_card;
use crate::console::Problem;
use crate::console::address::Local;
use crate::console::parts::changes::{change, input_change};
use crate::console::parts::frame::{Screen, Section, Watch};
use crate::console::parts::text::{marked, prose, shown, value};
use crate::console::parts::widgets::{
    comment_box, customer, form, hidden, moment, panel, people, relative,
};
use crate::console::visit::{Id, Outcome, Visit, go};
use crate::console::words::{Note, denial, say, terms};

pub async fn page(visit: Visit, Id(id): Id<ApprovalId>) -> Outcome {
    show(&visit, id, None).await
}

pub async fn vote(visit: Visit, Id(id): Id<ApprovalId>) -> Outcome {
    let (desk, form) = (visit.desk()?, &visit.form);
    let comment = form.filled("comment");
    // A rejection always sends its reason, and the engine takes no empty one.
    let (verdict, comment, note) = match form.text("verdict") {
        "approve" => (Verdict::Approve, comment, Note::Approved),
        "reject" => (
            Verdict::Reject,
            comment.or(Some(String::new())),
            Note::Rejected,
        ),
        _ => return Err(Problem::BadParam("verdict")),
    };
    let digest = form.parsed("digest")?;
    let is_asked_again = |card: &ApprovalView| card.id == id && card.digest != digest;
    let tell = |note| Ok(visit.go_with_note(&Local::card(id), note));
    match desk.vote(id, digest, verdict, comment).await {
        Ok(run) if run.approvals.iter().any(is_asked_again) => tell(Note::AskedAgain),
        Ok(run) if verdict == Verdict::Approve => tell(note.unless_stopped(&run)),
        Ok(_) => tell(note),
        Err(error) => show(&visit, id, Some(error.into())).await,
    }
}

pub async fn claim(visit: Visit, Id(id): Id<ApprovalId>) -> Outcome {
    after_claim(&visit, id, visit.desk()?.claim(id).await).await
}

pub async fn release(visit: Visit, Id(id): Id<ApprovalId>) -> Outcome {
    after_claim(&visit, id, visit.desk()?.release(id).await).await
}

async fn after_claim(visit: &Visit, id: ApprovalId, outcome: Result<RunView, Error>) -> Outcome {
    match outcome {
        Ok(_) => Ok(go(&Local::or_inbox(visit.form.text("back")))),
        Err(error) => show(visit, id, Some(error.into())).await,
    }
}

/// `None` once it has closed.
pub(super) async fn open_card(visit: &Visit, id: ApprovalId) -> Result<Option<CardView>, Problem> {
    match visit.desk()?.card(id).await {
        Ok(card) => Ok(Some(card)),
        Err(Error::Denied(Denied::ApprovalClosed)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub(super) async fn show(visit: &Visit, id: ApprovalId, problem: Option<Problem>) -> Outcome {
    let Some(card) = open_card(visit, id).await? else {
        return closed_card::show(visit, id, problem).await;
    };
    let (desk, language, approval) = (visit.desk()?, visit.language, &card.approval);
    let obstacles = Obstacles {
        to_approving: desk.obstacle(approval, Verdict::Approve).await?,
        to_anything: desk.obstacle(approval, Verdict::Reject).await?,
    };
    let body = html! {
        div.heading {
            div {
                h1 { (approval.workflow) " " span.muted { (card.version) } " " span.badge.waiting { (say!(language, "waiting for approval", "等待审批")) } }
                p.muted {
                    (say!(language, "For ", "客户 ")) (customer(&approval.subject))
                    (say!(language, " · asked by ", " · 发起方 ")) (shown(&approval.caller))
                    " · " (relative(visit, approval.asked_at))
                    @if !approval.edited_by.is_empty() {
                        " · " b { (say!(language, "edited by ", "修改人 ")) (people(&approval.edited_by)) }
                    }
                }
            }
            @if obstacles.to_anything.is_none() || !visit.operates() { (claim_button(visit, approval)) }
        }
        div.columns {
            div.stack {
                @if let Some(edit) = &approval.edit { (edited(language, edit, &card.edit_comments)) }
                (writes(visit, &card))
                (panel(&say!(language, "Why it needs a person", "为什么需要人工审批"), grounds(language, &card.grounds)))
                (context(language, &card))
            }
            div.stack {
                (panel(&say!(language, "Decision", "审批"), html! {
                    (votes(visit, &card))
                    @if visit.operates() { (decision(visit, approval, &obstacles)) }
                }))
                (panel(&say!(language, "Details", "详情"), details(visit, approval)))
            }
        }
    };
    let screen = Screen::new(approval.workflow.clone(), Section::Inbox, body);
    Ok(Screen {
        watch: watch(approval),
        problem,
        ..screen
    }
    .show(visit)
    .await)
}

pub(super) fn watch(card: &ApprovalView) -> Watch {
    let claim = card.claim.as_ref().map(|claim| &claim.by);
    Watch::Tell(format!("{} {:?} {claim:?}", card.digest, card.approved_by))
}

/// What the executor would say to this person's vote.
struct Obstacles {
    to_approving: Option<Denied>,
    to_anything: Option<Denied>,
}

pub(super) fn writes(visit: &Visit, card: &CardView) -> Markup {
    let language = visit.language;
    panel(
        &say!(language, "What will be written", "将要写入的内容"),
        html! {
            @for one in &card.changes { (change(language, one)) }
            @if !card.approval.later_writes.is_empty() {
                p.notice.warn {
                    (say!(language, "These may follow, with values that are not known yet: ", "之后可能还有以下写入，其内容目前尚不确定："))
                    code { (card.approval.later_writes.join(", ")) }
                }
            } @else if card.changes.is_empty() { p { (say!(language, "This approval covers no write.", "这次审批不涉及写入。")) } }
            p.hint {
                (say!(language, "Facts were read ", "数据读取时间：")) (relative(visit, card.read_at))
                (say!(
                    language,
                    ". They are read again before the write. You are asked anew if the new values or the context change, or another rule needs waiving.",
                    "。写入前会重新读取；若写入内容或参考信息有变，或有其他规则需要放行，将重新请求审批。"
                ))
            }
        },
    )
}

fn edited(language: Language, edit: &EditView, comments: &[String]) -> Markup {
    panel(
        &say!(language, "What was edited", "修改了什么"),
        html! {
            (input_change(language, edit))
            @for comment in comments {
                p { span.muted { (say!(language, "Reason given: ", "修改原因：")) } (shown(comment)) }
            }
        },
    )
}

fn grounds(language: Language, grounds: &[Ground]) -> Markup {
    let sentence = |ground: &Ground| {
        let tool = ground.tool.as_deref().unwrap_or_default();
        terms::ground(language, ground.kind, tool)
    };
    html! {
        @if grounds.is_empty() { p { (say!(language, "This workflow always asks.", "此工作流总是要求审批。")) } }
        @for ground in grounds {
            div.ground {
                p { (sentence(ground)) }
                @if let Some(rule) = &ground.rule {
                    code.rule { (marked(&Vec::from_iter(rule.split_whitespace()).join(" "))) }
                }
                @if !ground.readings.is_empty() {
                    dl.readings {
                        @for reading in &ground.readings {
                            div { dt { (shown(&reading.name)) } dd { (value(&reading.value)) } }
                        }
                    }
                }
            }
        }
    }
}

fn context(language: Language, card: &CardView) -> Markup {
    let has_show = card.approval.show != Value::Map(Default::default());
    panel(
        &say!(language, "Context", "参考信息"),
        html! {
            @if has_show { (value(&card.approval.show)) }
            details.more {
                summary { (say!(language, "The run's input", "运行的输入")) }
                (value(&card.input))
            }
            @for fact in &card.facts {
                @let tool = &fact.tool;
                details.more {
                    summary { (say!(language, "What {tool} answered", "{tool} 的返回结果")) }
                    (value(&fact.result))
                }
            }
        },
    )
}

fn votes(visit: &Visit, card: &CardView) -> Markup {
    let (language, approval) = (visit.language, &card.approval);
    let (cast, needed) = (card.votes.len(), approval.count);
    html! {
        dl.facts {
            dt { (say!(language, "Needs", "需要")) }
            dd {
                span.badge { (approval.role) }
                @if let Some(role) = &approval.escalated_to {
                    (say!(language, " or ", " 或 ")) span.badge { (role) }
                }
            }
            dt { (say!(language, "Votes", "票数")) }
            dd { (say!(language, "{cast} of {needed} approved", "已批准 {cast}/{needed}")) }
            dt { (say!(language, "Expires", "到期")) }
            dd { (relative(visit, approval.expires_at)) }
        }
        @for vote in &card.votes {
            div.vote {
                p { b { (shown(&vote.by.name)) } (say!(language, " approved ", " 已批准 · ")) (relative(visit, vote.at)) }
                @if let Some(comment) = &vote.comment { p { (shown(comment)) } }
            }
        }
    }
}

fn decision(visit: &Visit, card: &ApprovalView, obstacles: &Obstacles) -> Markup {
    let (language, page) = (visit.language, Local::card(card.id));
    html! {
        @if let Some(denied) = obstacles.to_anything.as_ref().or(obstacles.to_approving.as_ref()) {
            p.notice.warn { (prose(&denial(language, denied))) }
        }
        @if obstacles.to_anything.is_none() {
            (form(visit, &format!("{page}/vote"), html! {
                (hidden("digest", &card.digest.to_string()))
                (comment_box(visit, &say!(language, "Reason (needed to reject)", "原因（驳回时必填）"), false))
                div.verdicts {
                    button.approve name="verdict" value="approve" disabled[obstacles.to_approving.is_some()] {
                        (say!(language, "Approve", "批准"))
                    }
                    button.danger name="verdict" value="reject" data-needs="comment" { (say!(language, "Reject", "驳回")) }
                }
            }))
            a.button.whole href={ (page) "/edit" } data-key="e" { (say!(language, "Edit the input…", "修改输入…")) }
        }
    }
}

fn details(visit: &Visit, card: &ApprovalView) -> Markup {
    let language = visit.language;
    html! {
        dl.facts {
            dt { (say!(language, "Until", "截止")) } dd { (moment(card.expires_at)) }
            dt { (say!(language, "Run", "运行")) } dd { a.id href=(Local::run(card.run)) { (card.run) } }
            @if let Some(name) = &card.batch {
                dt { (say!(language, "Batch", "批次")) } dd { a href=(Local::batch(name)) { (shown(name)) } }
            }
            dt { (say!(language, "Digest", "摘要")) } dd.id.muted { (card.digest) }
        }
    }
}

/// Or the name of whoever else has claimed it.
pub(super) fn claim_button(visit: &Visit, card: &ApprovalView) -> Markup {
    let language = visit.language;
    let (verb, label) = match &card.claim {
        Some(claim) if !visit.is(&claim.by) => {
            return html! { span.claimed { (say!(language, "Claimed by ", "认领人 ")) (shown(&claim.by)) } };
        }
        _ if !visit.operates() => return html! {},
        Some(_) => ("release", say!(language, "Release", "放弃认领")),
        None => ("claim", say!(language, "Claim", "认领")),
    };
    form(
        visit,
        &format!("{}/{verb}", Local::card(card.id)),
        html! {
            (hidden("back", visit.here.as_str()))
            button.(verb) data-key="c" { (label) }
        },
    )
}
