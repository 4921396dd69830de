//! A batch's cards together, and what became of the votes on them. No card is cut short.

use std::collections::BTreeMap;

use interlock_batch::{Ballot, Review, Total};
use interlock_core::{ApprovalId, Value};
use interlock_dag::ApprovalView;

use super::page::{name, quoted};
use super::{Page, card, count, run};

const MAX_NAMED_CARDS: usize = 20;

/// The totals come last, where they stay in sight.
pub fn review(review: &Review) -> Page {
    let mut page = Page::default();
    (review.cards.iter()).for_each(|card| one(&mut page, &card.approval));
    let (batch, cards) = (name(&review.batch), count(review.cards.len(), "open card"));
    page.heading(match review.left_out.len() {
        0 => format!("Batch {batch}: {cards}"),
        left_out => format!("Batch {batch}: {cards}, and {left_out} more left out"),
    });
    let mut needs = BTreeMap::<_, usize>::new();
    for reviewed in &review.cards {
        *needs.entry(card::needs(&reviewed.approval)).or_default() += 1;
    }
    for (needs, cards) in needs {
        page.fact("needs", format!("{needs}, on {}", count(cards, "card")));
    }
    (review.totals.iter()).for_each(|it| page.fact("total", total(it)));
    if review.open_ended() > 0 {
        let cards = count(review.open_ended(), "card");
        page.fact(
            "beyond it",
            format!("{cards} may lead to writes whose values are not known yet"),
        );
    }
    if review.has_more {
        page.line(
            "It has more cards than one review holds. Review it again once these are decided.",
        );
    }
    page
}

fn one(page: &mut Page, approval: &ApprovalView) {
    let head = format!("{}  for {}", approval.id, name(&approval.subject));
    match &approval.writes[..] {
        [write] if !write.undo && approval.edit.is_none() && approval.later_writes.is_empty() => {
            let has_show = approval.show != Value::Map(Default::default());
            let show = has_show.then(|| format!("  shows {}", quoted(&approval.show)));
            page.line(format!(
                "{head}  {} {}{}",
                write.tool,
                quoted(&write.args),
                show.unwrap_or_default()
            ));
        }
        _ => {
            page.line(head);
            page.nest("    ", &card::request(approval));
        }
    }
}

fn total(total: &Total) -> String {
    let sum = match &total.sum {
        Value::Null => "unknown (a value is no plain number, or is too large)".to_owned(),
        sum => sum.to_string(),
    };
    let currency = total.currency.as_deref().map(|it| format!(" {}", name(it)));
    format!(
        "{sum}{}  in {} of {}, from {}",
        currency.unwrap_or_default(),
        name(&total.argument),
        total.tool,
        count(total.count, "value")
    )
}

pub fn ballots(ballots: &[Ballot], unseen: &[ApprovalId]) -> Page {
    let (mut statuses, mut problems) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, Vec<_>>::new());
    for ballot in ballots {
        match (&ballot.problem, ballot.status) {
            (Some(problem), _) => problems
                .entry(&problem.code)
                .or_default()
                .push((ballot.approval, &problem.detail)),
            (None, status) => {
                *statuses
                    .entry(status.map(run::status).unwrap_or_default())
                    .or_default() += 1
            }
        }
    }
    let counted = statuses.values().sum();
    let mut page = Page::of_line(format!(
        "{} of {} counted.",
        count(counted, "vote"),
        ballots.len()
    ));
    for (status, runs) in statuses {
        page.line(format!("  {runs:>6} {status}"));
    }
    for cards in problems.values() {
        page.heading(format!(
            "{} did not count: {}",
            count(cards.len(), "vote"),
            cards[0].1
        ));
        named(&mut page, &Vec::from_iter(cards.iter().map(|(id, _)| *id)));
    }
    if !unseen.is_empty() {
        page.heading(format!(
            "No vote was cast on {} that you were not shown. Review the batch again.",
            count(unseen.len(), "open card")
        ));
        named(&mut page, unseen);
    }
    page
}

fn named(page: &mut Page, cards: &[ApprovalId]) {
    (cards.iter().take(MAX_NAMED_CARDS)).for_each(|id| page.line(format!("  {id}")));
    if cards.len() > MAX_NAMED_CARDS {
        page.line(format!(
            "  and {} more, which --json lists",
            cards.len() - MAX_NAMED_CARDS
        ));
    }
}
