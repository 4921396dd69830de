//! The keys by which a run is found, and what they hold. They follow from the run's state alone,
//! and change in the same commit as it does. This is a stored format.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use interlock_audit::KeptReason;
use interlock_core::{RunId, Secret, Time, Value};
use interlock_dag::{Outage, ReasonKind, Run, Status, requests};
use serde::{Deserialize, Serialize};

use crate::keys;

const MAX_TERM_CHARS: usize = 100;
const MAX_INPUT_TERMS: usize = 16;

/// Enough to filter and count runs without reading them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub workflow: String,
    pub version: String,
    pub status: Status,
    /// As `keys::person` names them.
    pub caller: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Refusal {
    pub kind: ReasonKind,
    pub step: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardEntry {
    pub run: RunId,
    pub workflow: String,
    /// That of its lane.
    pub role: String,
    pub is_escalation: bool,
    pub asked_at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Held {
    Summary(Summary),
    Card(CardEntry),
    Outage(Outage),
    /// The key ends in the run's id, and says all.
    Nothing,
}

pub type Entries = BTreeMap<String, Held>;

/// A run's entries, with the keyed digests that they cost, which only an edit of its input changes.
#[derive(Default)]
pub struct Indexed {
    pub entries: Entries,
    digests: Option<Arc<Digests>>,
}

struct Digests {
    input: Value,
    caller: String,
    /// Of the searches and the batch that find it.
    prefixes: Vec<String>,
}

impl Indexed {
    pub fn of(secret: &Secret, run: &Run) -> Self {
        Self::default().next(secret, run)
    }

    /// For a later state of the same run.
    pub fn next(&self, secret: &Secret, run: &Run) -> Self {
        // Equal numbers may be spelt apart, and are found by their spelling.
        let kept = (self.digests.clone()).filter(|it| is_same_copy(&it.input, run.input()));
        let digests = kept.unwrap_or_else(|| Arc::new(Digests::of(secret, run)));
        Self {
            entries: entries(secret, run, &digests),
            digests: Some(digests),
        }
    }
}

fn is_same_copy(one: &Value, other: &Value) -> bool {
    matches!((one, other), (Value::Map(one), Value::Map(other)) if Arc::ptr_eq(one, other))
}

impl Digests {
    fn of(secret: &Secret, run: &Run) -> Self {
        let searches = terms(run)
            .into_iter()
            .map(|term| keys::found_by(secret, &term));
        let batch = (run.start().batch.as_ref()).map(|name| keys::batch(secret, name));
        Self {
            input: run.input().clone(),
            caller: keys::person(secret, &run.start().caller.actor.name),
            prefixes: searches.chain(batch).collect(),
        }
    }
}

fn entries(secret: &Secret, run: &Run, digests: &Digests) -> Entries {
    let at_rest = run.status() != Status::Running;
    // A run that waits stays `waiting` while it polls, and must be found if it is cut off then.
    let is_polling = run.status() == Status::Waiting && requests(run).next().is_some();
    let cut_off_at = is_polling.then(|| run.updated_at());
    let states = [
        Some(keys::with_status(run.status())),
        run.needs_attention().then(|| keys::ATTENTION.to_owned()),
        (run.queued_behind().filter(|_| at_rest)).map(|_| keys::QUEUED.to_owned()),
        (cut_off_at.or(run.deadline()).filter(|_| at_rest)).map(keys::due),
        (run.held_by()).map(|pause| keys::held(&keys::pause(secret, pause))),
    ];
    let events = (run.awaited_events()).map(|(_, name)| keys::awaiting(secret, name));
    let (id, mut entries) = (run.id().to_string(), Entries::new());
    let mut add = |prefix: &str, held| entries.insert([prefix, &id].concat(), held);
    for prefix in states.into_iter().flatten().chain(events) {
        add(&prefix, Held::Nothing);
    }
    for prefix in &digests.prefixes {
        add(prefix, Held::Nothing);
    }
    add(keys::RUNS, Held::Summary(summary(run, digests)));
    if let Some(outage) = run.outage() {
        add(keys::OUTAGE, Held::Outage(outage.clone()));
    }
    add_cards(&mut entries, secret, run);
    entries
}

/// The keys by which a search finds the run, but for those of the ids in `kept`.
pub fn searches_beyond(secret: &Secret, run: &Run, kept: &Value) -> BTreeSet<String> {
    let key = |term: String| format!("{}{}", keys::found_by(secret, &term), run.id());
    let all = BTreeSet::from_iter(terms(run).into_iter().map(key));
    &all - &ids_in(kept).map(key).collect()
}

fn summary(run: &Run, digests: &Digests) -> Summary {
    let start = run.start();
    Summary {
        workflow: start.workflow.clone(),
        version: start.version.clone(),
        status: run.status(),
        caller: digests.caller.clone(),
        refusal: refusal(run),
    }
}

pub fn refusal(run: &Run) -> Option<Refusal> {
    let reason = KeptReason::of(run).filter(|_| run.status() == Status::Refused);
    reason.map(|KeptReason { kind, step }| Refusal { kind, step })
}

/// An edited run is also found by what it was first asked for.
fn terms(run: &Run) -> BTreeSet<String> {
    let ids = [&run.start().input, run.input()]
        .into_iter()
        .flat_map(ids_in);
    ids.chain([run.start().caller.subject.clone()]).collect()
}

/// Whatever looks like the id of an order or the like. Those that are named so come first.
fn ids_in(input: &Value) -> impl Iterator<Item = String> {
    let fields = || input.as_map().into_iter().flatten();
    let named = (fields().filter(|(name, _)| names_an_id(name)))
        .flat_map(|(_, value)| value.as_list().unwrap_or(std::slice::from_ref(value)))
        .filter(|id| matches!(id, Value::Text(_) | Value::Number(_) | Value::WideNumber(_)));
    let other_texts = (fields().filter(|(name, _)| !names_an_id(name)))
        .map(|(_, value)| value)
        .filter(|value| value.as_str().is_some());
    (named.chain(other_texts).map(Value::to_text))
        .filter(|id| !id.trim().contains(char::is_whitespace))
        .filter(|id| id.chars().count() <= MAX_TERM_CHARS)
        .take(MAX_INPUT_TERMS)
}

/// Other numbers are amounts, and would fill the index with what nobody looks for.
fn names_an_id(field: &str) -> bool {
    let field = field.to_lowercase();
    ["id", "no", "number", "order"]
        .iter()
        .any(|end| field.trim_end_matches('s').ends_with(end))
}

fn add_cards(entries: &mut Entries, secret: &Secret, run: &Run) {
    for card in run.approvals(run.updated_at()) {
        let position = keys::card_position(card.expires_at, card.id);
        let mut add = |lane: String, role: &str| {
            let entry = CardEntry {
                run: card.run,
                workflow: card.workflow.clone(),
                role: role.to_owned(),
                is_escalation: role != card.role,
                asked_at: card.asked_at,
            };
            entries.insert(format!("{lane}{position}"), Held::Card(entry));
        };
        for role in card.escalated_to.iter().chain([&card.role]) {
            add(keys::lane(role, &card.workflow), role);
        }
        if let Some(name) = &card.batch {
            add(keys::batch_cards(secret, name), &card.role);
        }
        if let Some(claim) = &card.claim {
            add(keys::claimed_by(secret, &claim.by), &card.role);
        }
    }
}
