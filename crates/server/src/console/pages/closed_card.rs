//! A card that is no longer open: what became of it, for a late link or the loser of a race.

use interlock_core::ApprovalId;
use interlock_dag::{ApprovalAsked, Change, Event, Input, ReasonKind, Status, Verdict};
use interlock_runtime::{ClaimFilter, Desk, Error, HistoryEntry, InboxFilter};
use interlock_spec::Language;
use maud::html;

use super::run::outcome;
use crate::console::Problem;
use crate::console::address::Local;
use crate::console::parts::changes::change;
use crate::console::parts::frame::{Screen, Section, Watch};
use crate::console::parts::text::marked;
use crate::console::parts::timeline::timeline;
use crate::console::parts::widgets::{self, customer, panel};
use crate::console::visit::{Outcome, Visit};
use crate::console::words::{self, Tone, name, say};

/// How far down the inbox it looks for a card that this person can approve.
const MAX_TRIED: usize = 10;

pub async fn show(visit: &Visit, id: ApprovalId, problem: Option<Problem>) -> Outcome {
    let (desk, language) = (visit.desk()?, visit.language);
    let history = desk.history(desk.run_of(id).await?).await?;
    let last_asking = history
        .events
        .iter()
        .rev()
        .find_map(|entry| match &entry.event {
            Event::ApprovalAsked(asked) if asked.id == id => Some((entry.seq, asked)),
            _ => None,
        });
    let (seq, asked) = last_asking.ok_or(Error::UnknownApproval(id))?;
    let mut entries = words::timeline(&history, language);
    entries.retain(|entry| entry.seq >= seq && entry.tone != Tone::Routine);
    let (run, next) = (&history.run, next_card(visit, desk).await?);
    let body = html! {
        div.heading {
            div {
                h1 { (run.workflow) " " span.badge { (say!(language, "card closed", "审批单已关闭")) } }
                p.muted { (say!(language, "For ", "客户 ")) (customer(&run.subject)) }
            }
        }
        section.panel {
            p.headline { (marked(&fate(language, asked, &history.events[seq..]))) }
            p { (say!(language, "The run now: ", "运行的当前状态：")) (widgets::status(language, run.status)) }
            (outcome(visit, run, &history.steps))
            p.actions {
                @if let Some(next) = next {
                    a.button.primary href=(Local::card(next)) data-key="n" { (say!(language, "Next card", "下一张")) }
                }
                @if visit.operates() {
                    a.button href="/" data-inbox { (say!(language, "Back to the inbox", "返回待审批")) }
                }
                a.button.danger[run.needs_attention] href=(Local::run(run.id)) { (say!(language, "Open the run", "查看运行")) }
            }
        }
        div.halves {
            (panel(&say!(language, "What the card asked for", "审批单上的内容"), html! {
                @for write in &asked.writes {
                    (change(language, &Change {
                        write: write.into(),
                        description: None,
                        present: Default::default(),
                    }))
                }
            }))
            (panel(&say!(language, "What happened", "经过"), timeline(&entries)))
        }
    };
    let watch = match run.status {
        Status::Running => Watch::Follow(run.status.to_string()),
        _ => Watch::Not,
    };
    let screen = Screen::new(run.workflow.clone(), Section::Inbox, body);
    Ok(Screen {
        watch,
        problem,
        ..screen
    }
    .show(visit)
    .await)
}

/// The first thing after its last asking that closed it.
fn fate(language: Language, asked: &ApprovalAsked, events: &[HistoryEntry]) -> String {
    let mut approvers = Vec::new();
    for HistoryEntry { event, .. } in events {
        return match event {
            Event::Heard(Input::Vote(vote)) if vote.approval == asked.id => {
                let by = name(&vote.by.name);
                if vote.verdict == Verdict::Approve {
                    approvers.push(by);
                    continue;
                }
                say!(language, "Rejected by {by}", "已被 {by} 驳回")
            }
            Event::ApprovalGranted { step } if *step == asked.step => {
                let by = approvers.join(", ");
                say!(language, "Approved by {by}", "已由 {by} 批准")
            }
            Event::Heard(Input::Edit(edit)) => {
                let by = name(&edit.by.name);
                say!(
                    language,
                    "Withdrawn, since {by} edited the input",
                    "{by} 修改了输入，审批单已撤回"
                )
            }
            Event::Heard(Input::Cancel { by, .. }) => {
                let by = name(&by.name);
                say!(
                    language,
                    "Withdrawn, since {by} cancelled the run",
                    "{by} 取消了运行，审批单已撤回"
                )
            }
            Event::Stopped { reason, .. } if reason.kind == ReasonKind::Expired => {
                say!(
                    language,
                    "Expired before it was approved",
                    "未获批准，已过期"
                )
            }
            _ => continue,
        };
    }
    say!(
        language,
        "Withdrawn, since the run no longer needed it",
        "运行不再需要这次审批，审批单已撤回"
    )
}

/// One of their own claims if there is one, and otherwise one that nobody has claimed.
async fn next_card(visit: &Visit, desk: &Desk) -> Result<Option<ApprovalId>, Error> {
    if !visit.operates() {
        return Ok(None);
    }
    let me = &desk.principal().actor;
    for claim in [ClaimFilter::By(me.name.clone()), ClaimFilter::Unclaimed] {
        let filter = InboxFilter {
            roles: Some(me.roles.clone()),
            claim,
            limit: Some(MAX_TRIED),
            ..InboxFilter::default()
        };
        for card in desk.inbox(&filter).await?.items {
            if desk.obstacle(&card, Verdict::Approve).await?.is_none() {
                return Ok(Some(card.id));
            }
        }
    }
    Ok(None)
}
