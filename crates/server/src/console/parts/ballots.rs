//! What became of the votes on many cards.

use std::collections::BTreeMap;

use interlock_batch::{Ballot, BallotProblem};
use interlock_core::ApprovalId;
use interlock_spec::Language;
use maud::{Markup, html};

use super::text::prose;
use super::widgets::status;
use crate::console::address::Local;
use crate::console::words::say;

const MAX_LINKS: usize = 50;

/// `unseen` are the open cards that came after the showing.
pub fn outcome(language: Language, ballots: &[Ballot], unseen: &[ApprovalId]) -> Markup {
    let (mut statuses, mut problems) = (BTreeMap::new(), BTreeMap::new());
    for ballot in ballots {
        match (&ballot.problem, ballot.status) {
            (Some(problem), _) => (problems
                .entry(&problem.code)
                .or_insert((problem, Vec::new()))
                .1)
                .push(ballot.approval),
            (None, Some(status)) => {
                statuses.entry(status.to_string()).or_insert((status, 0)).1 += 1
            }
            (None, None) => {}
        }
    }
    let (all, late) = (ballots.len(), unseen.len());
    let counted: usize = statuses.values().map(|(_, runs)| runs).sum();
    html! {
        div.notice.(if counted == all { "good" } else { "warn" }) role="status" {
            p { (say!(language, "Votes that counted: {counted} of {all}.", "共 {all} 票，已计入 {counted} 票。")) }
            p { @for (each, runs) in statuses.values() { (status(language, *each)) " × " (runs) " " } }
        }
        @for (problem, cards) in problems.values() {
            @let number = cards.len();
            div.notice.bad {
                p { (say!(language, "Not counted: {number}. ", "未计入：{number} 票。")) (why(language, problem)) }
                (links(cards))
            }
        }
        @if late > 0 {
            div.notice.warn {
                p { (say!(language,
                    "Open cards that you were not shown, and that got no vote: {late}.",
                    "另有 {late} 张审批单未曾向你显示，因此没有投票。")) }
                (links(unseen))
            }
        }
    }
}

fn why(language: Language, problem: &BallotProblem) -> Markup {
    let sentence = match &*problem.code {
        "wrong_digest" => say!(
            language,
            "They changed after you opened the page.",
            "打开页面之后，其内容有了变化。"
        ),
        "asked_again" => say!(
            language,
            "The facts had changed, so nothing was written and they ask anew.",
            "数据已有变化，未执行写入，已重新请求审批。"
        ),
        "approval_closed" | "approval_expired" => {
            say!(language, "They are no longer open.", "它们已经关闭或过期。")
        }
        "wrong_role" => say!(
            language,
            "They need a role that you do not have.",
            "它们需要你所没有的角色。"
        ),
        "own_request" => say!(
            language,
            "You asked for them, edited them or are their customer, so someone else must approve.",
            "你是发起人、修改人或客户本人，须由他人批准。"
        ),
        "second_vote" => say!(language, "You had voted on them already.", "你已经投过票。"),
        _ => return html! { span lang="en" { (prose(&problem.detail)) } },
    };
    html! { (sentence) }
}

fn links(cards: &[ApprovalId]) -> Markup {
    html! {
        ul.details {
            @for id in cards.iter().take(MAX_LINKS) { li { a.id href=(Local::card(*id)) { (id) } } }
            @if cards.len() > MAX_LINKS { li { "…" } }
        }
    }
}
