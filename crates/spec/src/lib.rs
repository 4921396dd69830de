//! The language: YAML files in, checked plans out. It reads no disk and knows nothing of runs.

mod catalogue;
mod child;
mod diagnostic;
mod expr;
mod fields;
#[cfg(fuzzing)]
pub mod fuzzing;
mod grammar;
mod http;
mod include;
mod load;
mod mermaid;
mod plan;
mod project;
mod report;
mod restore;
mod rules;
mod scenario;
mod settings;
mod skill;
mod skill_set;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod webhook;
mod yaml;

pub use catalogue::*;
pub use child::{Child, Passage, in_any_copy};
pub use diagnostic::{Diagnostic, Severity};
pub use expr::{EvalError, Expr, Scope, Template};
pub use fields::{FieldError, Fields, Mark};
pub use grammar::{scenario_schema, settings_schema, tools_schema, workflow_schema};
pub use http::*;
pub use load::filled;
pub use plan::*;
pub use project::{Checked, SourceFile, Sources, check};
pub use restore::RestoreError;
pub use rules::{explain, too_large::MAX_FILE_BYTES};
pub use scenario::*;
pub use settings::*;
pub use skill::*;
pub use skill_set::{
    CheckedSkills, MAX_REFERENCES, OWN_ORIGIN, SkillFile, Skipped, check_skills, restore_skills,
};
pub use webhook::*;
pub use yaml::OddSpace;
