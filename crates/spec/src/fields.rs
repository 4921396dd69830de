//! A tool's or workflow's `input` and `output`: field name to JSON Schema.

use interlock_core::Value;

#[derive(Clone, Debug)]
pub struct Fields {}

/// Names the field and what it must be, but never quotes its value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{field}` {problem}")]
pub struct FieldError {
    /// Such as `address.zip` or `items[2].id`.
    pub field: String,
    pub problem: String,
}

impl Fields {
    /// Validates input and fills in defaults. Other fields are refused. Gives every fault.
    pub fn accept(&self, _input: &Value) -> Result<Value, Vec<FieldError>> {
        todo!()
    }
    /// Validates a reply and fills in defaults. Other fields may be present, and are kept.
    pub fn accept_reply(&self, _reply: &Value) -> Result<Value, Vec<FieldError>> {
        todo!()
    }
    /// True for a field with `default` or `optional: true`.
    pub fn may_omit(&self, _field: &str) -> bool {
        todo!()
    }
    /// Adds the defaults of absent fields, without validating.
    pub fn fill_defaults(&self, _fields: &mut interlock_core::Map) {
        todo!()
    }
}
