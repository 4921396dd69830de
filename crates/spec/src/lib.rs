//! The language: YAML files in, checked plans out. It reads no disk and knows nothing of runs.

mod catalogue;
mod expr;
mod fields;
mod plan;
mod settings;

pub use catalogue::*;
pub use expr::{EvalError, Expr, Scope, Template};
pub use fields::{FieldError, Fields};
pub use plan::*;
pub use settings::*;
