//! The names of streams and keys, and what the keys hold. This is a stored format. Nothing here is
//! personal data: customers, orders and sessions appear only as keyed digests.

use std::collections::BTreeMap;

use interlock_core::{ApprovalId, Digest, RunId, Secret, Time};
use interlock_dag::shared::BudgetId;
use interlock_dag::{Run, Status};
use serde::{Deserialize, Serialize};

pub const META: &str = "meta";
pub const KEYS_FORMAT: u32 = 1;

pub const RUNS: &str = "run/";
pub const ASKING: &str = "asking/";
pub const ATTENTION: &str = "attention/";
pub const QUEUED: &str = "queued/";
pub const DUE: &str = "due/";

#[derive(Serialize, Deserialize)]
pub struct Meta {
    pub format: u32,
    pub secret: Secret,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RequestKey {
    pub run: RunId,
    pub fingerprint: Digest,
}

/// Names both the run's stream and the key that holds its status.
pub fn run(id: RunId) -> String {
    format!("{RUNS}{id}")
}

pub fn definition(digest: Digest) -> String {
    format!("definition/{digest}")
}

pub fn approval(id: ApprovalId) -> String {
    format!("approval/{id}")
}

pub fn with_status(status: Status) -> String {
    format!("status/{status}/")
}

/// Padded, so that keys sort by time.
pub fn due(at: Time) -> String {
    format!("{DUE}{:015}/", at.millis())
}

pub fn request(secret: &Secret, caller: &str, key: &str) -> String {
    format!("request/{}", secret.digest(["key", caller, key]))
}

pub fn lock(secret: &Secret, name: &str) -> String {
    format!("lock/{}", secret.digest(["lock", name]))
}

pub fn session(secret: &Secret, name: &str) -> String {
    format!("session/{}", secret.digest(["session", name]))
}

pub fn budget(secret: &Secret, budget: &BudgetId) -> String {
    let per = budget.per.to_text();
    let parts = ["budget", &per]
        .into_iter()
        .chain(budget.rule.iter().map(String::as_str));
    format!("budget/{}", secret.digest(parts))
}

/// The keys by which a run in this state is found. Each ends in its id and holds its status.
pub fn indexes(run: &Run) -> BTreeMap<String, Status> {
    let status = run.status();
    let at_rest = status != Status::Running;
    let prefixes = [
        Some(RUNS.to_owned()),
        Some(with_status(status)),
        run.has_open_approval().then(|| ASKING.to_owned()),
        run.needs_attention().then(|| ATTENTION.to_owned()),
        run.queued_behind()
            .filter(|_| at_rest)
            .map(|_| QUEUED.to_owned()),
        run.deadline().filter(|_| at_rest).map(due),
    ];
    prefixes
        .into_iter()
        .flatten()
        .map(|prefix| (format!("{prefix}{}", run.id()), status))
        .collect()
}
