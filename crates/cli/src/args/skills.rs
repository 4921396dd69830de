//! The verbs of `skills`.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum SkillsVerb {
    /// List the skills that load, and name those that are skipped
    List,
}
