//! What a run has written and asked so far, gathered from its events. A recorded run and a played
//! one are compared by their trails, in which a step's name counts for nothing.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{ApprovalId, Digest, Time, Value};
use interlock_dag::shared::{Answer, BudgetId};
use interlock_dag::{CardWrite, Event, Input, PATIENCE, Site, Status};
use serde::Serialize;

/// A tool and its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CallKey(Digest);

impl CallKey {
    pub fn of(tool: &str, args: &Value) -> Self {
        Self(Digest::of([tool, &args.canonical().to_string()]))
    }
}

/// One that landed, may have, or is assumed to.
#[derive(Clone, Debug, Serialize)]
pub struct Write {
    #[serde(flatten)]
    pub site: Site,
    pub tool: String,
    pub args: Value,
    #[serde(skip)]
    pub(super) key: CallKey,
}

/// What the run has done to the backend. A reading is good only against the same.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Footprint {
    /// A sum of the writes' keys, so that their order is of no account.
    landed: u128,
    pub unsettled: Option<CallKey>,
}

/// A card, or a question to the customer.
#[derive(Clone)]
pub(super) struct Asking {
    pub step: Option<String>,
    /// `None` where the customer is asked.
    pub card: Option<(ApprovalId, String)>,
    pub digest: Digest,
    pub expires_at: Time,
    /// How many must say yes.
    pub votes: u32,
    writes: Vec<CallKey>,
    /// How often the input had been edited.
    edits: usize,
    closed_at: Option<Time>,
}

#[derive(Default)]
pub(super) struct Trail {
    pub writes: Vec<Write>,
    pub unsettled: Option<Write>,
    /// Those that were begun, whatever came of them.
    pub tried: BTreeSet<CallKey>,
    pub locks: BTreeSet<String>,
    /// The status that it stopped for, and the detail.
    pub stop: Option<(Status, Option<String>)>,
    pub paused_by_limit: bool,
    /// The last that it asked about before it stopped, which is the one that refused it, if any did.
    pub budget: Option<BudgetId>,
    last_budget: Option<BudgetId>,
    askings: Vec<Asking>,
    /// Those that a stop closed, and a retry would open again.
    suspended: Vec<usize>,
    /// By step, where it is not one.
    items: BTreeMap<String, usize>,
    edits: usize,
    landed: u128,
}

impl Trail {
    pub fn note(&mut self, at: Time, event: &Event) {
        match event {
            Event::CallsPrepared { step, calls, .. } if calls.len() == 1 => {
                self.items.remove(step);
            }
            Event::CallsPrepared { step, calls, .. } => {
                self.items.insert(step.clone(), calls.len());
            }
            Event::WriteBegan {
                site, tool, args, ..
            } => {
                let write = Write::new(site, tool, args);
                self.tried.insert(write.key);
                self.unsettled = Some(write);
            }
            Event::WriteLanded { .. } => {
                if let Some(write) = self.unsettled.take() {
                    self.land(write);
                }
            }
            Event::WriteMissed { .. } => self.unsettled = None,
            Event::ApprovalAsked(asked) => {
                let (step, card) = (Some(asked.step.clone()), (asked.id, asked.role.clone()));
                let terms = (asked.digest, asked.expires_at, asked.count);
                self.ask(at, step, Some(card), terms, &asked.writes);
            }
            Event::ConfirmationAsked(asked) => {
                let terms = (asked.digest, asked.expires_at, 1);
                self.ask(at, asked.step.clone(), None, terms, &asked.writes);
            }
            Event::ApprovalGranted { step } | Event::StepSkipped { step } => {
                self.close(at, |it| it.step.as_ref() == Some(step));
            }
            Event::Heard(Input::Confirm { digest, .. }) => {
                self.close(at, |it| it.digest == *digest);
            }
            Event::InputReplaced { .. } => {
                self.edits += 1;
                self.close(at, |_| true);
            }
            Event::Stopped { status, detail, .. } => {
                self.stop = Some((*status, detail.clone()));
                self.budget = self.last_budget.take();
                self.suspended = self.close(at, |_| true);
            }
            Event::Heard(Input::Answer(Answer::Budget { budget, .. })) => {
                self.last_budget = Some(budget.clone());
            }
            Event::PausedByLimit(_) => self.paused_by_limit = true,
            Event::Reopened => {
                for index in self.suspended.drain(..) {
                    self.askings[index].closed_at = None;
                }
            }
            Event::LocksQueued { locks } | Event::LocksTaken { locks } => {
                self.locks.extend(locks.iter().cloned());
            }
            _ => {}
        }
    }

    pub fn footprint(&self) -> Footprint {
        Footprint {
            landed: self.landed,
            unsettled: self.unsettled.as_ref().map(|write| write.key),
        }
    }

    pub fn items_of(&self, step: &str) -> usize {
        self.items.get(step).copied().unwrap_or(1)
    }

    pub fn askings(&self) -> impl Iterator<Item = &Asking> {
        self.askings.iter()
    }

    pub fn open(&self) -> impl Iterator<Item = &Asking> {
        self.askings.iter().filter(|it| it.closed_at.is_none())
    }

    /// Whether the same people had the same request before them for as long, and let it lie.
    pub fn left_open(&self, asking: &Asking) -> bool {
        self.askings.iter().any(|own| {
            // The same time to answer, begun a moment later.
            let until = match asking.expires_at <= own.expires_at + PATIENCE {
                true => asking.expires_at.min(own.expires_at),
                false => asking.expires_at,
            };
            own.role() == asking.role()
                && own.shows_the_same_as(asking)
                && own.closed_at.is_none_or(|closed| closed >= until)
        })
    }

    fn land(&mut self, write: Write) {
        let bytes = write.key.0.as_bytes();
        let share = u128::from_be_bytes(std::array::from_fn(|at| bytes[at]));
        self.landed = self.landed.wrapping_add(share);
        self.writes.push(write);
    }

    fn ask(
        &mut self,
        at: Time,
        step: Option<String>,
        card: Option<(ApprovalId, String)>,
        (digest, expires_at, votes): (Digest, Time, u32),
        writes: &[CardWrite],
    ) {
        self.close(at, |it| it.step == step);
        let mut writes = Vec::from_iter(writes.iter().map(|it| CallKey::of(&it.tool, &it.args)));
        writes.sort_unstable();
        self.askings.push(Asking {
            step,
            card,
            digest,
            expires_at,
            votes,
            writes,
            edits: self.edits,
            closed_at: None,
        });
    }

    fn close(&mut self, at: Time, is_chosen: impl Fn(&Asking) -> bool) -> Vec<usize> {
        let askings = self.askings.iter_mut().enumerate();
        let chosen = askings.filter(|(_, it)| it.closed_at.is_none() && is_chosen(it));
        let close = |(index, asking): (usize, &mut Asking)| {
            asking.closed_at = Some(at);
            index
        };
        chosen.map(close).collect()
    }
}

impl Write {
    fn new(site: &Site, tool: &str, args: &Value) -> Self {
        Self {
            site: site.clone(),
            tool: tool.to_owned(),
            args: args.clone(),
            key: CallKey::of(tool, args),
        }
    }
}

impl Asking {
    pub fn role(&self) -> Option<&str> {
        self.card.as_ref().map(|(_, role)| role.as_str())
    }

    /// A question before the first step is about all that follows.
    pub fn is_about(&self, write: CallKey) -> bool {
        self.step.is_none() || self.writes.contains(&write)
    }

    /// Whoever saw `self` has seen all that `other` asks about. A question before the first step
    /// shows the input alone.
    pub fn shows_the_same_as(&self, other: &Self) -> bool {
        self.card.is_some() == other.card.is_some()
            && self.edits == other.edits
            && (self.writes == other.writes || other.step.is_none())
    }
}
