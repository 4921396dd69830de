//! The driver around the pure executor: decide, append, then dispatch.
//!
//! Read a folder with [`Project::read`], open a store, and give both to [`Engine::open`]. An
//! [`Engine`] trusts the program that holds it. A [`Desk`] is the same engine as one
//! [`Principal`] may use it, and is what the API, the console and the command line go through.

mod access;
mod audit;
mod cluster;
mod conversations;
mod copy;
mod desk;
mod driver;
mod engine;
mod error;
mod host;
#[doc(hidden)]
pub mod http;
mod index;
mod journal;
mod keys;
mod masking;
mod model;
mod mutex;
mod notices;
mod project;
mod request;
mod restore;
mod routing;
mod tools;
mod webhooks;

#[doc(hidden)]
pub use access::random_secret;
pub use access::{
    BoundCustomer, Grant, Holder, IssuedToken, Principal, SIGN_IN_LASTS, Scope, TokenView,
};
pub use audit::{Archival, ArchiveOrder, Erasure, ErasureOrder, Export, Rotation};
pub use conversations::{
    ConversationView, NewConversation, OpenConfirmation, ProposalView, TurnView,
};
pub use copy::{Copied, copy};
pub use desk::{AgentDesk, Binding, Desk, Toolkit};
pub use engine::{
    Cancellation, Engine, InForce, LeftRun, PauseView, Resumed, Service, VersionView, WorkflowView,
};
pub use error::Error;
pub use host::Host;
pub use journal::{
    Action, ActionRecord, ClaimFilter, ConversationFilter, DefinitionsView, History, HistoryEntry,
    HistoryView, InboxFilter, Journal, ListedConversation, LoadedSkill, LoadedWorkflow,
    MAX_PAGE_ITEMS, Outcomes, Overview, Page, QUEUE_AGES, QueueLane, Refusals, RunFilter, RunOrder,
    SkillUsage, SkippedSkill, Trace, TraceEntry, UsedSkill,
};
pub use masking::MASKED;
pub use notices::{CallbackBody, LostNotice};
pub use project::{Project, ProjectFiles, ScenarioFiles};
pub use request::StartRequest;
pub use restore::{Restored, restore};
pub use routing::Routing;
pub use tools::{Call, ToolError, list_mcp_tools};
pub use webhooks::{DeliveryError, DeliveryOutcome, Receipt};

// What a program needs of the other crates, so that this one is its only dependency.
pub use interlock_audit::{Erased, Explanation, ExportFilter, PublicKey, Seal};
pub use interlock_batch as batch;
pub use interlock_core::{ApprovalId, ConversationId, Decimal, Digest, RunId, Time, Value};
pub use interlock_dag::{
    Actor, ApprovalView, CardView, ConfirmationView, Denied, Edit, Event, Outage, Pause, Reason,
    ReasonKind, Resolution, RunView, ShownWrite, Status, Verdict, Vote, Wait,
};
pub use interlock_embedding::Progress;
pub use interlock_freeform::{Answer, AnswerKind, Channel, Standing, Tally, Unwelcome};
pub use interlock_skills::{Candidate, MAX_MESSAGE_CHARS, Route, RouteDecision, Stage};
pub use interlock_skills::{DenialKind, ToolCall, ToolSpec};
pub use interlock_spec::{SkillFile, SourceFile, Sources};
pub use interlock_store::{
    Backup, EmbeddedStore, MemoryStore, PostgresAddress, PostgresStore, Store, StoreError,
};
