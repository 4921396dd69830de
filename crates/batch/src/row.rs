//! One request of a batch, and what the engine says of it.

use interlock_core::Value;
use interlock_dag::RunView;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub key: String,
    pub subject: String,
    pub input: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RowCheck {
    /// With the input's sensitive values masked.
    pub key: String,
    /// Masked if it is a sensitive value.
    pub subject: String,
    pub faults: Vec<RowFault>,
    /// The run that its key has already.
    pub run: Option<RunView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RowFault {
    /// Such as `key` or `input.address.zip`.
    pub field: String,
    pub problem: String,
}

impl RowFault {
    pub fn new(field: &str, problem: impl ToString) -> Self {
        Self {
            field: field.to_owned(),
            problem: problem.to_string(),
        }
    }
}
