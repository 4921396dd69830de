//! The names of streams and keys. This is a stored format. Nothing here is personal data: people,
//! customers, orders and sessions appear only as keyed digests.

use interlock_core::{ApprovalId, ConversationId, Digest, RunId, Secret, Time};
use interlock_dag::shared::BudgetId;
use interlock_dag::{Actor, Pause, Status};
use interlock_spec::{EnvPart, EnvText};
use serde::{Deserialize, Serialize};

use crate::cluster::NodeId;

pub const META: &str = "meta";
pub const LAST_ACTION: &str = "actions";
pub const PAUSES: &str = "pauses";
pub const WITHDRAWN: &str = "withdrawn";
pub const SEALER: &str = "sealer";
pub const SIGNER: &str = "signer";
pub const LAST_ERASURE: &str = "erasure";
pub const ARCHIVING: &str = "archiving";
pub const CATALOGUE: &str = "catalogue";
pub const UPKEEP_TURN: &str = "turn/upkeep";
pub const SEALING_TURN: &str = "turn/sealing";
pub const NOTICES_TURN: &str = "turn/notices";

pub const RUNS: &str = "run/";
pub const CONVERSATIONS: &str = "conversation/";
pub const ACTIONS: &str = "action/";
pub const DEFINITIONS: &str = "definition/";
pub const SEALS: &str = "seal/";
pub const UNSEALED: &str = "unsealed/";
pub const ERASING: &str = "erasing/";
pub const SEARCHES: &str = "find/";
pub const ATTENTION: &str = "attention/";
pub const QUEUED: &str = "queued/";
pub const DUE: &str = "due/";
pub const HELD: &str = "held/";
pub const FADING: &str = "fading/";
pub const OUTAGE: &str = "outage/";
pub const INBOX: &str = "inbox/";
pub const OUTBOX: &str = "outbox/";
pub const TOKENS: &str = "token/";
pub const SIGN_INS: &str = "signin/";
pub const NODES: &str = "node/";
pub const CALLED: &str = "called/";
pub const DRIVERS: &str = "driver/";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RequestKey {
    pub run: RunId,
    pub fingerprint: Digest,
    /// Of a batch's key, which is kept under a name that its look-alikes share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spelling: Option<Digest>,
}

/// Names both the run's stream and the key that holds its summary.
pub fn run(id: RunId) -> String {
    format!("{RUNS}{id}")
}

/// Names both the conversation's stream and the key that holds its summary.
pub fn conversation(id: ConversationId) -> String {
    format!("{CONVERSATIONS}{id}")
}

/// The conversation of one host, subject, tier, channel and session.
pub fn talk(secret: &Secret, name: [&str; 5]) -> String {
    format!("talk/{}", secret.digest(["talk"].into_iter().chain(name)))
}

/// One customer's conversations.
pub fn talks_with(secret: &Secret, subject: &str) -> String {
    format!("talks/{}/", short(secret.digest(["talks", subject])))
}

pub fn definition(digest: Digest) -> String {
    format!("{DEFINITIONS}{digest}")
}

pub fn action(number: u64) -> String {
    format!("{ACTIONS}{number}")
}

/// The head of a stream that has grown since its last seal.
pub fn unsealed(stream: &str) -> String {
    format!("{UNSEALED}{stream}")
}

/// Where the seals have a stream.
pub fn sealed(stream: &str) -> String {
    format!("sealed/{stream}")
}

/// What stays of a run or conversation that was erased or archived.
pub fn gone(stream: &str) -> String {
    format!("gone/{stream}")
}

/// What is still to be done of the erasure that is this action.
pub fn erasing(action: u64) -> String {
    format!("{ERASING}{action}")
}

/// The prefix of the customer's erasures that did not find all their streams in the archives.
pub fn unreached(customer: &str) -> String {
    format!("unreached/{customer}/")
}

/// A node's lease.
pub fn node(id: NodeId) -> String {
    format!("{NODES}{id}")
}

/// The node that drives a run, for as long as the run has work.
pub fn driver(id: RunId) -> String {
    format!("{DRIVERS}{id}")
}

/// A waiting run that has come to the head of a lock's queue, and may not know.
pub fn called(id: RunId) -> String {
    format!("{CALLED}{id}")
}

/// The node whose turn it is at what has this key.
pub fn turn(key: &str) -> String {
    format!("turn/{key}")
}

/// A catalogue that was once the current one.
pub fn retired(catalogue: Digest) -> String {
    format!("retired/{catalogue}")
}

pub fn refresh_token(name: Digest) -> String {
    format!("refresh/{name}")
}

pub fn seal(number: u64) -> String {
    format!("{SEALS}{number:012}")
}

pub fn heads(seal: u64) -> String {
    format!("heads/{seal:012}")
}

pub fn approval(id: ApprovalId) -> String {
    format!("approval/{id}")
}

pub fn with_status(status: Status) -> String {
    format!("status/{status}/")
}

pub fn due(at: Time) -> String {
    format!("{DUE}{}/", sortable(at))
}

pub fn sortable(at: Time) -> String {
    format!("{:015}", at.millis())
}

/// Sorts after every key that begins with `prefix`.
pub fn past(prefix: &str) -> String {
    format!("{prefix}~")
}

pub fn request(secret: &Secret, caller: &str, key: &str) -> String {
    format!("request/{}", secret.digest(["key", caller, key]))
}

/// A batch's key is the workflow's, so that a rerun by another caller finds it.
pub fn row(secret: &Secret, workflow: &str, key: &str) -> String {
    let key = interlock_batch::key_likeness(key);
    format!("request/{}", secret.digest(["row", workflow, &key]))
}

/// The runs of one batch.
pub fn batch(secret: &Secret, name: &str) -> String {
    format!("batch/{}/", short(secret.digest(["batch", name])))
}

/// The cards of one batch, as a lane of the inbox.
pub fn batch_cards(secret: &Secret, name: &str) -> String {
    format!("review/{}/", short(secret.digest(["batch", name])))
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

pub fn person(secret: &Secret, name: &str) -> String {
    short(secret.digest(["person", &Actor::plain_name(name)]))
}

/// Unlike a search, it tells letter cases apart.
pub fn customer(secret: &Secret, subject: &str) -> String {
    short(secret.digest(["customer", subject]))
}

pub fn pause(secret: &Secret, pause: &Pause) -> String {
    short(match pause {
        Pause::Tool(name) => secret.digest(["paused tool", name]),
        Pause::Workflow(name) => secret.digest(["paused workflow", name]),
        Pause::Caller(name) => secret.digest(["paused caller", &Actor::plain_name(name)]),
        Pause::Everything => secret.digest(["paused everything"]),
        Pause::Shutdown => secret.digest(["shutdown"]),
        Pause::OldCatalogue => secret.digest(["old catalogue"]),
    })
}

/// The runs that wait for the end of one pause.
pub fn held(pause: &str) -> String {
    format!("{HELD}{pause}/")
}

pub fn found_by(secret: &Secret, term: &str) -> String {
    let digest = secret.digest(["find", &term.trim().to_lowercase()]);
    format!("{SEARCHES}{}/", short(digest))
}

/// The runs that wait for an event of this name.
pub fn awaiting(secret: &Secret, event: &str) -> String {
    format!("awaits/{}/", short(secret.digest(["awaits", event])))
}

/// The last event of this name, for a run that has yet to reach its wait.
pub fn recent(secret: &Secret, event: &str) -> String {
    format!("recent/{}", short(secret.digest(["recent", event])))
}

/// An event that has been acted on, by the keyed digest of its webhook and id.
pub fn delivered(event: Digest) -> String {
    format!("delivered/{}", short(event))
}

/// Followed by a key, it says that this key may go at that time.
pub fn fading(at: Time) -> String {
    format!("{FADING}{}/", sortable(at))
}

/// The cards of one workflow that one role may decide.
pub fn lane(role: &str, workflow: &str) -> String {
    format!("{INBOX}{}/", short(Digest::of([role, workflow])))
}

pub fn claimed_by(secret: &Secret, name: &str) -> String {
    format!("claimed/{}/", person(secret, name))
}

/// A card's place in any lane: soonest to expire first.
pub fn card_position(expires_at: Time, approval: ApprovalId) -> String {
    format!("{}.{approval}", sortable(expires_at))
}

/// The notices owed to one destination. `address` is as the settings spell it, and may be a secret.
pub fn outbox(secret: &Secret, destination: &str, address: &EnvText) -> String {
    let parts = address.parts.iter().flat_map(|part| match part {
        EnvPart::Text(text) => ["text", text],
        EnvPart::Variable(name) => ["env", name],
    });
    let place = secret.digest(["outbox"].into_iter().chain(parts));
    format!("{OUTBOX}{destination}/{}/", short(place))
}

/// Each run has several such names, and 128 bits tell them apart.
fn short(digest: Digest) -> String {
    format!("{:.32}", digest.to_string())
}
