//! What routing made of one message. Conversations journal it, so its shape is a stored format.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Route {
    pub decision: RouteDecision,
    /// Best first. For `match`, the one to three skills to load; for `ask`, those to choose from.
    pub candidates: Vec<Candidate>,
    /// The last stage that was needed.
    pub stage: Stage,
    /// What was missing, such as the embedding model.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RouteDecision {
    Match,
    Ask,
    None,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Candidate {
    pub skill: String,
    /// From 0 to 100.
    pub score: u8,
    /// For people: the keyword or the nearest example.
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    /// Keywords and examples.
    Words,
    Embedding,
    ChatModel,
}
