//! A tool's or workflow's `input` and `output`: field name to JSON Schema.

#![allow(dead_code)]

use interlock_core::Value;

use crate::expr::{Template, Type};

/// The default has no fields.
#[derive(Clone, Debug, Default)]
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

/// A fault in a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SchemaFinding {
    /// The field's name, then the keys and list indexes that lead to the fault in its schema.
    pub path: Vec<String>,
    /// The last key of `path` is at fault, and not its value.
    pub on_key: bool,
    pub message: String,
    pub help: Option<String>,
}

impl Fields {
    /// Takes each field's name and schema. So that the check can go on, a field with a finding is
    /// kept: its type is `Any`, and at run time it accepts nothing.
    pub(crate) fn compile(_schemas: &interlock_core::Map) -> (Self, Vec<SchemaFinding>) {
        todo!()
    }
    /// An object of the fields. One with a `default` is always present.
    pub(crate) fn ty(&self) -> Type {
        todo!()
    }
    pub(crate) fn field_ty(&self, _field: &str) -> Option<&Type> {
        todo!()
    }
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }
    /// The fields with neither `default` nor `optional: true`.
    pub(crate) fn required(&self) -> impl Iterator<Item = &str> {
        self.names().filter(|name| !self.may_omit(name))
    }
    /// Why `argument`, whose checked type is `ty`, can never suit `field`. A literal one is
    /// validated in full. Empty for a field that is not here.
    pub(crate) fn check_argument(
        &self,
        _field: &str,
        _argument: &Template,
        _ty: &Type,
    ) -> Vec<FieldError> {
        todo!()
    }
}
