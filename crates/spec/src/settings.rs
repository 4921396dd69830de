//! `interlock.yaml`, checked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Webhook;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    pub backends: BTreeMap<String, Backend>,
    pub mcp_servers: BTreeMap<String, McpServer>,
    /// How long a run waits for its turn at a lock before it fails.
    pub lock_timeout: Duration,
    /// By workflow. They name loaded plans only where `Checked::plans` is there.
    pub versions: BTreeMap<String, Rollout>,
    /// Where people reach the console.
    pub public_url: Option<EnvText>,
    /// For each workflow.
    pub max_live_runs: usize,
    pub oidc: Option<Oidc>,
    pub callbacks: BTreeMap<String, Callback>,
    pub chats: BTreeMap<String, Chat>,
    pub webhooks: BTreeMap<String, Arc<Webhook>>,
    pub skills: SkillSettings,
    pub model: Option<Model>,
    pub archive: ArchiveSettings,
}

/// What an empty file says.
impl Default for Settings {
    fn default() -> Self {
        Self {
            backends: BTreeMap::new(),
            mcp_servers: BTreeMap::new(),
            lock_timeout: Duration::from_hours(24),
            versions: BTreeMap::new(),
            public_url: None,
            max_live_runs: 1000,
            oidc: None,
            callbacks: BTreeMap::new(),
            chats: BTreeMap::new(),
            webhooks: BTreeMap::new(),
            skills: SkillSettings::default(),
            model: None,
            archive: ArchiveSettings::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ArchiveSettings {
    /// How long history rests before a server archives it. Without it, none does.
    pub after: Option<Duration>,
    /// From the project's folder, or absolute.
    pub folder: Option<String>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SkillSettings {
    /// More folders of skills, by name.
    pub libraries: BTreeMap<String, String>,
    /// For a skill with several versions, the one in service. Otherwise it is the highest.
    pub versions: BTreeMap<String, String>,
    pub persona: Option<String>,
    pub constraints: Vec<String>,
    /// What the model is given when no skill fits.
    pub legacy_prompt: Option<String>,
    pub embedding: Embedding,
    /// Whether the chat model settles what the other stages of routing are unsure of.
    pub route_with_model: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Embedding {
    /// Fetched on first use.
    #[default]
    Standard,
    /// From the project's folder, or absolute.
    Folder(String),
    None,
}

/// The chat model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    pub kind: ModelKind,
    /// What `/chat/completions` or `/messages` is added to.
    pub url: EnvText,
    pub name: EnvText,
    pub key: Option<EnvText>,
    pub max_tokens: u32,
    /// For one request.
    pub timeout: Duration,
    /// `calls: schema`, for a model that cannot call tools: its server holds it to a JSON Schema.
    pub calls_by_schema: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelKind {
    OpenAi,
    Anthropic,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backend {
    pub url: EnvText,
    pub headers: BTreeMap<String, EnvText>,
    pub oauth2: Option<OAuth2>,
    /// What `rate` leaves between two calls.
    pub spacing: Option<Duration>,
    /// How long a run waits for it while it is down.
    pub outage: Option<Duration>,
}

impl Backend {
    /// Whether its calls may wait for a turn or a token.
    pub fn has_a_line(&self) -> bool {
        self.spacing.is_some() || self.oauth2.is_some()
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OAuth2 {
    pub token_url: EnvText,
    pub client_id: EnvText,
    /// `None` only beside `refresh_token`.
    pub client_secret: Option<EnvText>,
    /// Without it, the grant is `client_credentials`.
    pub refresh_token: Option<EnvText>,
    pub scopes: Vec<String>,
    pub params: BTreeMap<String, EnvText>,
    /// The client's id and secret go in the form, and not in a Basic header.
    pub authenticates_in_body: bool,
    /// What carries the bare token, in place of `Authorization: Bearer`.
    pub header: Option<String>,
}

#[derive(Clone, Debug)]
pub enum McpServer {
    Program {
        /// The program, and then its arguments.
        command: Vec<EnvText>,
        env: BTreeMap<String, EnvText>,
    },
    Http(Box<Backend>),
}

/// Which versions of a workflow are in service, each spelt as its `Plan::version`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rollout {
    pub stable: String,
    pub canary: Option<Canary>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canary {
    pub version: String,
    /// The percentage of customers that get it, from 1 to 99.
    pub share: u32,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Oidc {
    pub issuer: EnvText,
    pub client_id: EnvText,
    pub client_secret: Option<EnvText>,
    /// What the provider is asked for. It holds `openid`.
    pub scopes: Vec<String>,
    pub name_claim: String,
    /// May be a dotted path.
    pub roles_claim: String,
    /// The roles that are given the scope of this name, as with `audit` and `admin`.
    pub operate: BTreeSet<String>,
    pub audit: BTreeSet<String>,
    pub admin: BTreeSet<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Callback {
    pub url: EnvText,
    pub secret: EnvText,
    /// Each at most once.
    pub events: Vec<CallbackEvent>,
    /// `None` for all.
    pub workflows: Option<BTreeSet<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum CallbackEvent {
    #[serde(rename = "run.ended")]
    Ended,
    #[serde(rename = "run.waiting")]
    Waiting,
    #[serde(rename = "run.in_doubt")]
    InDoubt,
}

impl CallbackEvent {
    pub const ALL: [Self; 3] = [Self::Ended, Self::Waiting, Self::InDoubt];

    /// As `events` spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ended => "run.ended",
            Self::Waiting => "run.waiting",
            Self::InDoubt => "run.in_doubt",
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chat {
    pub kind: ChatKind,
    pub url: EnvText,
    /// `None` with Slack.
    pub secret: Option<EnvText>,
    /// `None` for all.
    pub roles: Option<BTreeSet<String>>,
    pub language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChatKind {
    Slack,
    Feishu,
    DingTalk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

/// Text with `${{ env.NAME }}` left unread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EnvText {
    pub parts: Vec<EnvPart>,
}

#[derive(Clone, Debug)]
pub enum EnvPart {
    Text(String),
    Variable(String),
}
