//! The bodies and queries of the API, apart from the engine's own views. Their comments are the
//! text of the OpenAPI document.

use interlock_audit::PublicKey;
use interlock_batch::{Ballot, Row, RowCheck, Seen};
use interlock_core::{Digest, RunId, Time, Value};
use interlock_dag::{RunView, Verdict};
use interlock_runtime::{PauseView, TokenView, WorkflowView};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub const MAX_WAIT_SECONDS: u64 = 300;

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Waiting {
    /// Holds the reply for up to this many seconds while the run is `running`.
    #[param(maximum = 300, default = 0)]
    pub wait: u64,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"workflow": "refund", "subject": "c-100", "input": {"order_id": "o-1006", "amount": 250}})))]
pub struct NewRun {
    pub workflow: String,
    pub input: Value,
    /// The customer that the run is for. The caller vouches for it, so it never comes from a model.
    #[schema(min_length = 1, max_length = 256)]
    pub subject: String,
    /// The conversation, for limits and `excludes`. The default is the run's id.
    #[schema(min_length = 1, max_length = 256)]
    pub session: Option<String>,
    #[schema(min_length = 1, max_length = 256)]
    pub tier: Option<String>,
    /// The same as `Idempotency-Key`, for a key that a header cannot carry.
    #[schema(min_length = 1, max_length = 256)]
    pub key: Option<String>,
    /// Set it if a model asked for the run. Nothing is then written until the customer has agreed
    /// to the run's `confirmation`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proposed: bool,
    /// The name of the batch that it is a row of. It then needs a key, which belongs to the
    /// workflow and not to the caller.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(min_length = 1, max_length = 256)]
    pub batch: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"workflow": "refund", "batch": "nightly", "rows": [{"key": "refund-o-1006", "subject": "c-100", "input": {"order_id": "o-1006", "amount": 250}}]})))]
pub struct Rows {
    pub workflow: String,
    /// Its name.
    #[schema(min_length = 1, max_length = 256)]
    pub batch: String,
    #[schema(max_items = 500)]
    pub rows: Vec<Row>,
    /// Stores nothing. Otherwise a run that this caller began by itself, with a row's key, is from
    /// now on that row's for every caller.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RowChecks {
    /// One for each row, in their order.
    pub items: Vec<RowCheck>,
}

#[derive(Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct OneBatch {
    /// Its name.
    pub batch: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decisions {
    pub decision: Verdict,
    #[schema(max_items = 500)]
    pub cards: Vec<Seen>,
    #[schema(min_length = 1, max_length = 4000)]
    pub comment: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Ballots {
    /// One for each card, in their order.
    pub items: Vec<Ballot>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomerAnswer {
    pub decision: CustomerDecision,
    /// Of the confirmation that the customer was shown.
    pub digest: Digest,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CustomerDecision {
    Agree,
    Decline,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Remark {
    /// Why, for the journal.
    #[schema(min_length = 1, max_length = 4000)]
    pub comment: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    /// Whether the backend has the write. If not, the run fails.
    pub applied: bool,
    /// What the backend would have replied. Needed where it was applied and the tool has `output`.
    pub result: Option<Value>,
    /// Of the doubt that you looked into. With it, a later write is never settled in that one's place.
    pub digest: Option<Digest>,
    /// How you know, for the journal.
    #[schema(min_length = 1, max_length = 4000)]
    pub comment: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub decision: Verdict,
    /// Of the card that the voter read.
    pub digest: Digest,
    #[schema(min_length = 1, max_length = 4000)]
    pub comment: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Amendment {
    /// Of the card that the editor read.
    pub digest: Digest,
    /// In place of the whole of the run's input.
    pub input: Value,
    #[schema(min_length = 1, max_length = 4000)]
    pub comment: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct InboxQuery {
    /// Only cards that this role may decide.
    pub role: Option<String>,
    pub workflow: Option<String>,
    /// The whole of a run's id, of its customer, or of an id in its input, such as an order's.
    pub search: Option<String>,
    /// The name of the batch that started its run.
    pub batch: Option<String>,
    #[param(inline)]
    pub claimed_by: Claimant,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    #[param(minimum = 1, maximum = 500, default = 50)]
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Claimant {
    /// Claimed or not.
    #[default]
    Any,
    Nobody,
    Me,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    pub cursor: Option<String>,
    #[param(minimum = 1, maximum = 500, default = 50)]
    pub limit: Option<usize>,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Period {
    /// The default is a day ago.
    pub since: Option<Time>,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UsagePeriod {
    /// The conversations that began from this time on are counted. The default is 7 days ago.
    pub since: Option<Time>,
}

/// Exactly one of `tool`, `workflow` and `caller`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"tool": "payment.refund", "comment": "the bank is paying twice"})))]
pub struct PauseOrder {
    pub tool: Option<String>,
    pub workflow: Option<String>,
    pub caller: Option<String>,
    /// Every write. It is a pause of its own, and ending it ends no other.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub everything: bool,
    #[schema(min_length = 1, max_length = 4000)]
    pub comment: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Pauses {
    /// Oldest first.
    pub items: Vec<PauseView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Workflows {
    pub items: Vec<WorkflowView>,
    /// Why the files in the project's folder are not in force. Empty if they are, and for a token
    /// that only starts runs or is held to workflows.
    pub load_findings: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rollback {
    /// The default is the canary, or else the stable version. Name it to make a repeat harmless.
    pub version: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OneVersion {
    #[schema(example = "1.0.0")]
    pub version: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct VersionRemark {
    #[schema(example = "1.0.0")]
    pub version: String,
    #[schema(min_length = 1, max_length = 4000)]
    pub comment: Option<String>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Resumption {
    /// The runs that were taken up, as they then stood.
    pub runs: Vec<RunView>,
    pub stuck: Vec<StuckRun>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct StuckRun {
    pub run: RunId,
    /// Why it could not be driven.
    pub why: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Tokens {
    /// Oldest first.
    pub items: Vec<TokenView>,
}

/// Exactly one of the two.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TokenHolder {
    /// Every token and sign-in with this name.
    pub name: Option<String>,
    /// One token, and the sign-ins made with it.
    pub id: Option<u64>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Revocation {
    /// How many tokens and sign-ins no longer work.
    pub ended: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"text": "Where is order o-1004?"})))]
pub struct Message {
    /// As the customer wrote it.
    #[schema(min_length = 1, max_length = 50000)]
    pub text: String,
    /// The skill that is to take it, in place of routing.
    #[schema(min_length = 1, max_length = 256)]
    pub skill: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposalDecision {
    pub run: RunId,
    pub decision: CustomerDecision,
    /// Of the confirmation that the customer was shown.
    pub digest: Digest,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentCall {
    /// As the toolkit has it.
    #[schema(min_length = 1, max_length = 256)]
    pub name: String,
    pub args: Value,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ForTier {
    /// The default is `customer`.
    #[param(nullable = false)]
    pub tier: Option<String>,
}

/// On an export: how many streams it has if it is whole.
pub const STREAMS_HEADER: &str = "interlock-streams";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditKey {
    /// Ed25519.
    pub key: PublicKey,
}
