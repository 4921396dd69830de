//! Of `token`, `pause` and `workflows`.

use std::time::Duration;

use clap::{ArgGroup, Args, Subcommand};
use interlock_runtime::Scope;

use super::{Why, one_of};

#[derive(Subcommand)]
pub enum TokenVerb {
    /// Make a token, with the roles that --role names
    Create(GrantArgs),
    /// List the tokens that are not revoked
    List,
    /// End every token and sign-in with a name, or one token
    Revoke {
        #[arg(required_unless_present = "id")]
        name: Option<String>,
        /// Only this token, as `token list` numbers it
        #[arg(long, conflicts_with = "name")]
        id: Option<u64>,
    },
}

#[derive(Args)]
pub struct GrantArgs {
    /// Whom it acts as. Give a person the name that they have everywhere else
    pub name: String,
    /// What it may do; repeat it for more
    #[arg(long = "scope", value_name = "SCOPE", required = true, value_parser = one_of::<Scope>())]
    pub scopes: Vec<Scope>,
    /// Hold it to this workflow; repeat it for more [default: all]
    #[arg(long = "workflow", value_name = "WORKFLOW")]
    pub workflows: Vec<String>,
    /// With the scope `mcp`: the one customer that it is for
    #[arg(long, required_if_eq("scopes", "mcp"))]
    pub subject: Option<String>,
    /// That customer's tier [default: customer]
    #[arg(long, requires = "subject")]
    pub tier: Option<String>,
    /// How long it lasts, such as 90d [default: until it is revoked]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub expires: Option<Duration>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true)))]
pub struct PauseArgs {
    /// A write tool, in every workflow
    #[arg(long, group = "what")]
    pub tool: Option<String>,
    /// Every write of a workflow
    #[arg(long, group = "what")]
    pub workflow: Option<String>,
    /// Every write of the runs that a caller started
    #[arg(long, group = "what")]
    pub caller: Option<String>,
    /// Every write. It is a pause of its own, and ending it ends no other
    #[arg(long, group = "what")]
    pub everything: bool,
    #[command(flatten)]
    pub why: Why,
}

#[derive(Subcommand)]
pub enum WorkflowsVerb {
    /// List each workflow's versions, and their shares of new runs
    List,
    /// Take a version out of service for new runs
    Rollback {
        workflow: String,
        /// [default: the canary, or else the stable version]
        #[arg(long)]
        version: Option<String>,
    },
    /// Undo a rollback
    Restore {
        workflow: String,
        #[arg(long)]
        version: String,
    },
}
