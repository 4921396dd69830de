//! A batch's open cards as an operator is shown them, and what became of the votes on them.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{ApprovalId, Digest, RunId, Value};
use interlock_dag::{ApprovalView, CardView, RunView, Status};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Total;

pub const MAX_REVIEWED_CARDS: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Review {
    pub batch: String,
    /// Of `cards`. Writes that only undo others are not in them.
    pub totals: Vec<Total>,
    /// Soonest to expire first.
    pub cards: Vec<ReviewedCard>,
    /// What the reviewer has taken out of `cards`.
    pub left_out: Vec<Seen>,
    /// The batch has more open cards than one review holds.
    pub has_more: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReviewedCard {
    pub approval: ApprovalView,
    /// What it adds to the totals.
    pub amounts: Vec<Total>,
}

/// A card as it stood when someone was shown it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Seen {
    pub approval: ApprovalId,
    pub digest: Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Ballot {
    pub approval: ApprovalId,
    /// With `status`, where the vote was taken.
    pub run: Option<RunId>,
    pub status: Option<Status>,
    /// Why the vote does not count.
    pub problem: Option<BallotProblem>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct BallotProblem {
    /// As a single vote is told, or `asked_again`.
    pub code: String,
    pub detail: String,
}

impl ReviewedCard {
    pub fn of(card: CardView) -> Self {
        let beside = [
            card.facts.iter().map(|fact| &fact.result).collect(),
            vec![&card.approval.show],
            vec![&card.input],
        ];
        let writes = card.approval.writes.iter().filter(|write| !write.undo);
        let amounts = writes.flat_map(|write| Total::each_in(&write.tool, &write.args, &beside));
        Self {
            amounts: Total::added(&Vec::from_iter(amounts)),
            approval: card.approval,
        }
    }

    pub fn seen(&self) -> Seen {
        Seen {
            approval: self.approval.id,
            digest: self.approval.digest,
        }
    }

    /// Its id, its run's, its customer, and the text and numbers among its writes' arguments.
    fn names(&self) -> impl Iterator<Item = String> {
        let card = &self.approval;
        let args = (card.writes.iter()).flat_map(|write| write.args.as_map().into_iter().flatten());
        let is_amount = |name: &str| self.amounts.iter().any(|it| it.argument == name);
        let ids = args.filter(move |(name, value)| {
            matches!(value, Value::Text(_) | Value::Number(_)) && !is_amount(name)
        });
        let own = [
            card.id.to_string(),
            card.run.to_string(),
            card.subject.clone(),
        ];
        own.into_iter().chain(ids.map(|(_, value)| value.to_text()))
    }
}

impl Review {
    pub fn new(batch: &str, cards: Vec<ReviewedCard>, has_more: bool) -> Self {
        Self {
            batch: batch.to_owned(),
            totals: totals_of(&cards),
            cards,
            left_out: Vec::new(),
            has_more,
        }
    }

    pub fn leave_out(&mut self, is_left_out: impl Fn(&ReviewedCard) -> bool) {
        let out = self.cards.extract_if(.., |card| is_left_out(card));
        self.left_out.extend(out.map(|card| card.seen()));
        self.totals = totals_of(&self.cards);
    }

    /// Leaves out the cards with one of these as their id, run, customer or an argument. If one names
    /// no card, it is given back and none is left out, since the card that was meant would stay in.
    pub fn leave_out_named<'a>(&mut self, names: &'a [String]) -> Result<(), &'a str> {
        let plain = |name: &str| name.trim().to_lowercase();
        let known = self.cards.iter().flat_map(ReviewedCard::names);
        let known = BTreeSet::from_iter(known.map(|name| plain(&name)));
        if let Some(stray) = names.iter().find(|name| !known.contains(&plain(name))) {
            return Err(stray);
        }
        let names = BTreeSet::from_iter(names.iter().map(|name| plain(name)));
        self.leave_out(|card| card.names().any(|name| names.contains(&plain(&name))));
        Ok(())
    }

    /// The cards that were not among those shown.
    pub fn arrived_since<'a>(&self, shown: impl IntoIterator<Item = &'a Seen>) -> Vec<ApprovalId> {
        let shown = BTreeSet::from_iter(shown.into_iter().map(|it| it.approval));
        let now = self.cards.iter().map(|card| card.approval.id);
        now.filter(|id| !shown.contains(id)).collect()
    }

    /// Those, and the cards that have changed since they were shown.
    pub fn differing_from(&self, shown: &[Seen]) -> Vec<ApprovalId> {
        let shown = BTreeMap::from_iter(shown.iter().map(|it| (it.approval, it.digest)));
        let now = self.cards.iter().map(ReviewedCard::seen);
        let differing = now.filter(|card| shown.get(&card.approval) != Some(&card.digest));
        differing.map(|card| card.approval).collect()
    }

    /// How many cards may lead to writes whose arguments are not known, and so are in no total.
    pub fn open_ended(&self) -> usize {
        let cards = self.cards.iter();
        (cards.filter(|card| !card.approval.later_writes.is_empty())).count()
    }
}

fn totals_of(cards: &[ReviewedCard]) -> Vec<Total> {
    Total::added(cards.iter().flat_map(|card| &card.amounts))
}

impl Ballot {
    pub fn cast(seen: Seen, run: &RunView) -> Self {
        let has_changed =
            |card: &ApprovalView| card.id == seen.approval && card.digest != seen.digest;
        let asked_again = BallotProblem {
            code: "asked_again".to_owned(),
            detail: "the facts had changed, so nothing was written and the card asks anew"
                .to_owned(),
        };
        Self {
            approval: seen.approval,
            run: Some(run.id),
            status: Some(run.status),
            problem: run.approvals.iter().any(has_changed).then_some(asked_again),
        }
    }

    pub fn turned_away(seen: Seen, code: &str, detail: impl ToString) -> Self {
        Self {
            approval: seen.approval,
            run: None,
            status: None,
            problem: Some(BallotProblem {
                code: code.to_owned(),
                detail: detail.to_string(),
            }),
        }
    }
}
