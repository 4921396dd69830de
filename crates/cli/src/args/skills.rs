//! The verbs of `skills`.

use clap::{Args, Subcommand};
use interlock_core::Time;
use interlock_spec::DEFAULT_TIER;

#[derive(Subcommand)]
pub enum SkillsVerb {
    /// List the skills that load, and name those that are skipped
    List,
    /// Show which skills a message would load, and why
    Route(RouteArgs),
    /// Route labelled messages, and print how many were found and how many started a wrong write
    Eval {
        /// JSON Lines of {text, skill, source}, where skill may be "none"; - for standard input
        file: String,
        #[command(flatten)]
        tier: Tier,
    },
    /// Count triggers, refusals, denials and tokens, and name what was never used
    Usage {
        /// Of the conversations that began at this RFC 3339 time or later [default: 7 days ago]
        #[arg(long, value_name = "TIME")]
        since: Option<Time>,
    },
}

#[derive(Args)]
pub struct RouteArgs {
    /// A customer's message
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    pub text: Option<String>,
    /// JSON Lines of {text}, or - for standard input. It prints a line of JSON for each
    #[arg(long, value_name = "FILE")]
    pub batch: Option<String>,
    #[command(flatten)]
    pub tier: Tier,
}

#[derive(Args)]
pub struct Tier {
    /// The customer's tier
    #[arg(long, default_value = DEFAULT_TIER)]
    pub tier: String,
}
