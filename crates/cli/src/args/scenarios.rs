//! Of `test` and `runs save`.

use std::path::PathBuf;

use clap::Args;
use interlock_core::RunId;

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 every case passes, 1 one fails, 2 bad files or usage, or no cases."
)]
pub struct TestArgs {
    /// Scenario files, or folders of them [default: scenarios in the project]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only the cases of this workflow
    #[arg(long)]
    pub workflow: Option<String>,
    /// Only the cases whose names hold this text, in any case
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// Also fail if a workflow has no case, or a gate or branch that no case reaches
    #[arg(long, conflicts_with_all = ["paths", "name"])]
    pub fail_on_gaps: bool,
}

#[derive(Args)]
pub struct SaveArgs {
    pub id: RunId,
    /// The file to write [default: scenarios/WORKFLOW-ID.yaml in the project]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// What the case shows
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// Keep the customer's id and sensitive fields, which otherwise get stand-ins
    #[arg(long)]
    pub real_data: bool,
}
