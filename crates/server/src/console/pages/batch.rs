//! A batch's open cards together, with their totals. The form carries each card's digest as it was
//! shown, and each gets a vote of its own.

use std::collections::{BTreeMap, BTreeSet};

use interlock_batch::{Ballot, MAX_REVIEWED_CARDS, Review, ReviewedCard, Seen};
use interlock_core::{ApprovalId, Value};
use interlock_dag::{ApprovalView, Verdict};
use interlock_spec::Language;
use maud::{Markup, html};

use crate::console::Problem;
use crate::console::address::Local;
use crate::console::parts::ballots;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::text::{shown, value};
use crate::console::parts::widgets::{comment_box, empty, form, hidden, panel, people};
use crate::console::visit::{Outcome, Visit, go};
use crate::console::words::{count, say};

pub async fn page(visit: Visit) -> Outcome {
    match visit.query.get("name") {
        Some(name) => {
            show(
                &visit,
                visit.desk()?.review(name).await?,
                &BTreeSet::new(),
                None,
            )
            .await
        }
        None => Ok(go(&Local::or_inbox("/"))),
    }
}

/// With no verdict, it shows the totals without the cards that were ticked.
pub async fn vote(visit: Visit) -> Outcome {
    let (desk, form) = (visit.desk()?, &visit.form);
    let (name, seen) = (form.text("name"), seen_cards(form.text("seen"))?);
    let is_ticked = |id: ApprovalId| form.get(&format!("out-{id}")).is_some();
    let comment = form.filled("comment");
    // A rejection always sends its reason, and the engine takes no empty one.
    let vote = match form.text("verdict") {
        "approve" => Some((Verdict::Approve, comment)),
        "reject" => Some((Verdict::Reject, comment.or(Some(String::new())))),
        "" => None,
        _ => return Err(Problem::BadParam("verdict")),
    };
    let mut problem = None;
    if let Some((verdict, comment)) = vote {
        let cards = Vec::from_iter(seen.iter().copied().filter(|it| !is_ticked(it.approval)));
        let voter = desk.clone();
        // Thousands of votes can outlast the browser's patience, and must not stop halfway for that.
        let voting =
            tokio::spawn(async move { voter.vote_on_each(&cards, verdict, comment).await });
        match (voting.await).unwrap_or_else(|it| std::panic::resume_unwind(it.into_panic())) {
            Ok(ballots) => return told(&visit, &ballots, &desk.review(name).await?, &seen).await,
            Err(error) => problem = Some(error.into()),
        }
    }
    let review = desk.review(name).await?;
    let unseen = BTreeSet::from_iter(review.differing_from(&seen));
    show(&visit, review, &unseen, problem).await
}

fn seen_cards(text: &str) -> Result<Vec<Seen>, Problem> {
    let card = |pair: &str| {
        let (approval, digest) = pair.split_once('.')?;
        Some(Seen {
            approval: approval.parse().ok()?,
            digest: digest.parse().ok()?,
        })
    };
    let cards: Option<Vec<Seen>> = text.split_whitespace().map(card).collect();
    (cards.filter(|all| all.len() <= MAX_REVIEWED_CARDS)).ok_or(Problem::BadParam("seen"))
}

async fn told(visit: &Visit, ballots: &[Ballot], now: &Review, seen: &[Seen]) -> Outcome {
    let (language, open) = (visit.language, now.cards.len());
    let cards = count(open, "card");
    let body = html! {
        (heading(language, &now.batch))
        (ballots::outcome(language, ballots, &now.arrived_since(seen)))
        p.actions {
            @if open > 0 {
                a.button.primary href=(Local::batch(&now.batch)) { (say!(language, "Review the {cards} still open", "审阅仍未处理的 {open} 张")) }
            }
            (runs_link(language, &now.batch))
        }
    };
    Ok(Screen::new(title(language), Section::Inbox, body)
        .show(visit)
        .await)
}

/// `unseen` are the cards that are new or changed since the page before. They start as left out.
async fn show(
    visit: &Visit,
    review: Review,
    unseen: &BTreeSet<ApprovalId>,
    problem: Option<Problem>,
) -> Outcome {
    let (language, name, changed) = (visit.language, &review.batch, unseen.len());
    let is_out = |card: &ReviewedCard| {
        let id = card.approval.id;
        unseen.contains(&id) || visit.form.get(&format!("out-{id}")).is_some()
    };
    let mut rest = review.clone();
    rest.leave_out(is_out);
    let seen = review
        .cards
        .iter()
        .map(|it| format!("{}.{}", it.approval.id, it.approval.digest));
    let body = html! {
        (heading(language, name))
        @if changed > 0 {
            p.notice.warn role="status" { (say!(language,
                "Cards that are new or have changed since you opened this page: {changed}. They are left out until you untick them.",
                "打开本页之后新增或有变化的审批单：{changed} 张。它们已被排除，取消勾选后才会计入。")) }
        }
        @if review.has_more {
            p.notice.warn { (say!(language,
                "It has more cards than one page holds. Open it again once these are decided.",
                "审批单数量超过了一页的上限，处理完这些之后请重新打开。")) }
        }
        @if review.cards.is_empty() {
            (empty(
                &say!(language, "This batch has no open card", "此批次没有待处理的审批单"),
                &say!(language, "Its name must be spelt exactly.", "批次名称必须完全一致。"),
            ))
        } @else {
            (form(visit, "/batch/vote", html! { div.stack {
                (hidden("name", name))
                (hidden("seen", &Vec::from_iter(seen).join(" ")))
                div.columns {
                    (panel(&say!(language, "Totals", "合计"), totals(language, &rest)))
                    (panel(&say!(language, "Decision", "审批"), decision(visit)))
                }
                (panel(&say!(language, "Cards", "审批单"), html! {
                    ol.reviewed { @for card in &review.cards { (row(language, &card.approval, is_out(card))) } }
                }))
            } }))
        }
        p.actions { (runs_link(language, name)) }
    };
    let screen = Screen::new(title(language), Section::Inbox, body);
    Ok(Screen { problem, ..screen }.show(visit).await)
}

fn title(language: Language) -> String {
    say!(language, "Batch", "批次")
}

fn heading(language: Language, name: &str) -> Markup {
    html! { div.heading { h1 { (title(language)) " " (shown(name)) } } }
}

fn runs_link(language: Language, name: &str) -> Markup {
    html! { a.button href=(Local::with_query("/runs", [("batch", name)])) { (say!(language, "Its runs", "此批次的运行记录")) } }
}

fn totals(language: Language, review: &Review) -> Markup {
    let (number, out, open_ended) = (
        review.cards.len(),
        review.left_out.len(),
        review.open_ended(),
    );
    let cards = count(number, "card");
    let mut roles = BTreeMap::<_, usize>::new();
    for card in &review.cards {
        *roles.entry(&card.approval.role).or_default() += 1;
    }
    html! {
        p.headline {
            (say!(language, "{cards}", "共 {number} 张"))
            @if out > 0 { (say!(language, ", and {out} more left out", "，另有 {out} 张已排除")) }
        }
        p { @for (role, cards) in roles { span.badge { (role) " × " (cards) } " " } }
        table.numbers {
            @for total in &review.totals {
                tr {
                    th scope="row" { code { (total.tool) } " " (shown(&total.argument)) " " span.muted { "× " (total.count) } }
                    td {
                        b { @if total.sum == Value::Null {
                            (say!(language, "unknown (a value is no plain number, or is too large)", "未知（有的值不是纯数字，或数值过大）"))
                        } @else { (total.sum) } }
                        @if let Some(currency) = &total.currency { " " (shown(currency)) }
                    }
                }
            }
        }
        @if open_ended > 0 {
            p.notice.warn { (say!(language,
                "Cards that may lead to writes whose values are not known yet, and so are in no total: {open_ended}.",
                "有 {open_ended} 张审批单之后可能还有写入，其内容尚不确定，未计入合计。")) }
        }
    }
}

/// The first button is the one that Enter presses, so it casts no vote.
fn decision(visit: &Visit) -> Markup {
    let language = visit.language;
    html! {
        p.hint { (say!(language,
            "Tick the cards to leave out. Each of the others gets your vote as it is shown here.",
            "勾选要排除的审批单。其余每一张都按本页所示的内容各记一票。")) }
        p.actions { button { (say!(language, "Total without the ticked", "排除勾选项后重新合计")) } }
        (comment_box(visit, &say!(language, "Reason (needed to reject)", "原因（驳回时必填）"), false))
        div.verdicts {
            button.approve name="verdict" value="approve" { (say!(language, "Approve the rest", "批准其余")) }
            button.danger name="verdict" value="reject" data-needs="comment" { (say!(language, "Reject the rest", "驳回其余")) }
        }
    }
}

fn row(language: Language, card: &ApprovalView, is_out: bool) -> Markup {
    html! {
        li {
            label { input type="checkbox" name={ "out-" (card.id) } checked[is_out]; " " (say!(language, "Leave out", "排除")) }
            div {
                a href=(Local::card(card.id)) { (shown(&card.subject)) }
                @if let Some(edit) = &card.edit {
                    p { b { (say!(language, "edited by ", "修改人 ")) (people(&card.edited_by)) } }
                    (value(&Value::map([
                        (say!(language, "asked for", "原请求"), edit.asked_for.clone()),
                        (say!(language, "now", "现为"), edit.now.clone()),
                    ])))
                }
            }
            div {
                @for write in &card.writes {
                    code { (write.tool) }
                    @if write.undo { " " span.badge { (say!(language, "only to undo", "仅用于撤销")) } }
                    (value(&write.args))
                }
                @for tool in &card.later_writes {
                    p { code { (tool) } " " span.badge.warn { (say!(language, "values not known yet", "内容尚不确定")) } }
                }
            }
            div.muted { @if card.show != Value::Map(Default::default()) { (value(&card.show)) } }
        }
    }
}
