//! A run that would have gone otherwise, and the rule that is to answer for it.

use std::collections::BTreeSet;

use interlock_core::RunId;
use interlock_dag::Status;
use serde::Serialize;

use super::history::History;
use super::outcome::Outcome;
use super::{After, Assumption, Rule, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Refused,
    Held,
    LetThrough,
    Failed,
    /// Its status stays.
    OtherWrites,
    /// Its status and its writes stay, and an approval or a confirmation is gone or weaker.
    LessOversight,
    /// It is cancelled, in doubt or still at work.
    Otherwise,
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub run: RunId,
    pub before: After,
    pub after: After,
    pub workflow: String,
    pub direction: Direction,
    pub rule: Rule,
    pub detail: Option<String>,
    pub writes_before: Vec<Write>,
    /// Where `after` is unknown, those up to that point.
    pub writes_after: Vec<Write>,
    pub assumes: BTreeSet<Assumption>,
}

impl Change {
    pub(super) fn new(history: &History, after: Outcome, assumes: BTreeSet<Assumption>) -> Self {
        let before = &history.outcome;
        let direction = match after.status {
            After::Unknown => Direction::Unknown,
            _ if after.ends_like(before) => Direction::LessOversight,
            status if status == before.status && !after.writes_like(before) => {
                Direction::OtherWrites
            }
            After::Known(Status::Refused) => Direction::Refused,
            After::Known(Status::Waiting) => Direction::Held,
            After::Known(Status::Completed) => Direction::LetThrough,
            After::Known(Status::Failed) => Direction::Failed,
            After::Known(Status::Running | Status::InDoubt | Status::Cancelled) => {
                Direction::Otherwise
            }
        };
        let rule = match direction {
            Direction::LetThrough => before.rule.clone(),
            Direction::OtherWrites => None,
            Direction::LessOversight => after.oversight.lost_since(&before.oversight),
            _ => after.rule.clone(),
        };
        let rule = rule
            .or_else(|| odd_write(&after, before, "a write that history lacks"))
            .or_else(|| odd_write(before, &after, "a write that is no longer made"));
        Self {
            run: history.id,
            before: before.status,
            after: after.status,
            workflow: history.start.workflow.clone(),
            direction,
            rule: rule.unwrap_or_else(|| Rule::plain(None, "its steps")),
            detail: after.detail,
            writes_before: before.writes.clone(),
            writes_after: after.writes,
            assumes,
        }
    }
}

/// The first write that `one` makes more often than `other`.
fn odd_write(one: &Outcome, other: &Outcome, what: &str) -> Option<Rule> {
    let is_odd = |write: &&Write| {
        let times = |it: &Outcome| it.writes.iter().filter(|it| it.key == write.key).count();
        times(one) > times(other)
    };
    let write = one.writes.iter().find(is_odd)?;
    Some(Rule::of_write(write, what))
}
