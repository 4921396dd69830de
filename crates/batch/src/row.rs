//! One request of a batch, and what the engine says of it.

use interlock_core::Value;
use interlock_dag::RunView;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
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

/// The same for a key before and after a spreadsheet has saved it, which drops the zeros in front
/// of a number and may spell accents and blanks otherwise. Stored keys are digests of this.
pub fn plain_key(key: &str) -> String {
    let (mut plain, mut letters) = (String::new(), key.nfkc().peekable());
    while let Some(letter) = letters.next() {
        let is_within_a_number = plain.ends_with(|last: char| last.is_ascii_digit() || last == '.');
        let leads = letter == '0' && letters.peek().is_some_and(char::is_ascii_digit);
        if is_within_a_number || !leads {
            plain.push(letter);
        }
    }
    plain
}
