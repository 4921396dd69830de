//! One thing that the executor judged, with the values that it judged by.

use interlock_core::{Time, Value};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Actor, Site};

const MAX_EXCERPT_BYTES: usize = 8 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Check {
    pub site: Site,
    pub kind: CheckKind,
    pub outcome: CheckOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read: Option<ReadCheck>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<RuleCheck>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<LimitCheck>,
    /// The approval that the tool demands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<ApprovalCheck>,
    /// The approval that may stand in for the rule or the limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub or_approved_by: Option<ApprovalCheck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    /// A step's `if`.
    Condition,
    Gate,
    /// A `let`.
    Value,
    Limit,
    Until,
    /// A probe's `applied`.
    Probe,
    /// An entry of a tool's `requires`.
    Requirement {
        /// From 1.
        entry: usize,
        /// Of the catalogue in force at the write, where that is not the run's own.
        is_newer: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckOutcome {
    Met,
    /// It was not met, and an approval stood in for it.
    Waived,
    Unmet,
    /// It could not be worked out.
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReadCheck {
    pub tool: String,
    /// The arguments that it must share with the write.
    pub same: Vec<String>,
    /// How many fresh reads of the run match it.
    pub matches: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RuleCheck {
    /// The expression, as written.
    pub source: String,
    pub values: Vec<Seen>,
    /// Null for a `let`, and where it could not be worked out.
    pub holds: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Seen {
    pub name: String,
    pub excerpt: Excerpt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LimitCheck {
    pub per: Excerpt,
    pub counted_since: Option<Time>,
    #[schema(value_type = f64)]
    pub used: Value,
    #[schema(value_type = f64)]
    pub amount: Value,
    #[schema(value_type = f64)]
    pub max: Value,
    pub fits: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ApprovalCheck {
    pub role: String,
    pub count: u32,
    /// The step at which it was given. Null if it was not.
    pub step: Option<String>,
    pub given_by: Vec<Actor>,
}

/// A value, or the start of a large one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Excerpt {
    pub value: Value,
    /// Set where the value's JSON has over 8 KiB. `value` is then the start of that, as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_bytes: Option<usize>,
}

impl Excerpt {
    pub fn of(value: &Value) -> Self {
        let text = value.to_string();
        let whole_bytes = Some(text.len()).filter(|bytes| *bytes > MAX_EXCERPT_BYTES);
        Self {
            value: match whole_bytes {
                Some(_) => text[..text.floor_char_boundary(MAX_EXCERPT_BYTES)].into(),
                None => value.clone(),
            },
            whole_bytes,
        }
    }
}
