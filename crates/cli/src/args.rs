//! The verbs and flags. Their comments are the text of `--help`.

use std::iter::successors;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgGroup, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use interlock_core::{ApprovalId, Digest, RunId};
use interlock_dag::Status;
use strum::VariantNames;

const ROLE: &str = "role";
const EXIT_CODES: &str = "Exit codes: 0 completed, 1 failed or cancelled, 2 bad usage or input, \
                          3 refused, 4 waiting, 5 in doubt.";

/// Checked, durable workflows for the risky things that AI agents do.
#[derive(Parser)]
#[command(name = "interlock", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub verb: Verb,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "For every command")]
pub struct Options {
    /// The project folder [default: .]
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// The store's folder [default: .interlock in the project]
    #[arg(long, global = true, value_name = "DIR")]
    #[arg(env = "INTERLOCK_STORE", hide_env_values = true)]
    pub store: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Who is acting [default: the system user]
    #[arg(long = "as", global = true, value_name = "NAME")]
    pub acting_as: Option<String>,
    #[arg(skip)]
    pub roles: Vec<String>,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Take a short tour against a built-in shop
    Demo,
    /// Write a starter project
    Init {
        /// Where to write it [default: the project folder]
        dir: Option<PathBuf>,
    },
    /// Keep the built-in shop running, to try commands against
    Shop {
        /// The port on 127.0.0.1; 0 takes a free one
        #[arg(long, default_value_t = interlock_shop::DEFAULT_PORT)]
        port: u16,
    },
    /// Check the project's settings, tools and workflows
    Check,
    /// Say more about one of the check's codes
    Explain { code: String },
    /// Print a workflow's graph as Mermaid
    Graph { workflow: String },
    /// Run a workflow until it ends or waits
    Run(RunArgs),
    /// Look at runs, and move on those that need a person
    #[command(subcommand)]
    Runs(RunsVerb),
    /// Look at open approvals, and decide them
    #[command(subcommand)]
    Approvals(ApprovalsVerb),
    /// Drive every unfinished run as far as it goes
    Resume,
}

#[derive(Args)]
pub struct RunArgs {
    pub workflow: String,
    /// A JSON object, a file that holds one, or - for standard input
    #[arg(long, value_name = "JSON|FILE|-", default_value = "{}")]
    pub input: String,
    /// The customer that the run is for
    #[arg(long)]
    pub subject: String,
    /// The conversation that it belongs to [default: the run's id]
    #[arg(long)]
    pub session: Option<String>,
    /// The customer's tier, which expressions see as caller.tier
    #[arg(long)]
    pub tier: Option<String>,
    /// Makes the request safe to repeat: the same key gives the same run
    #[arg(long)]
    pub key: Option<String>,
    /// Make the reads, and list the writes without sending them
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Subcommand)]
pub enum RunsVerb {
    /// List runs, oldest first
    List(ListArgs),
    /// Show a run with its timeline
    Show { id: RunId },
    /// Print every event in a run's journal
    History { id: RunId },
    /// Stop a run, and undo its writes
    Cancel(Remark),
    /// Try a failed run, or a write in doubt, again
    Retry { id: RunId },
    /// Note that a run's standing writes have been dealt with
    Ack(Remark),
    /// Say whether a write in doubt landed
    Resolve(ResolveArgs),
}

#[derive(Args)]
pub struct ListArgs {
    /// Only runs with this status
    #[arg(long)]
    #[arg(value_parser = PossibleValuesParser::new(Status::VARIANTS).try_map(|name| name.parse::<Status>()))]
    pub status: Option<Status>,
    /// Only runs in doubt, or with standing writes that nobody has acknowledged
    #[arg(long)]
    pub attention: bool,
    /// At most this many
    #[arg(long, value_name = "N", value_parser = limit)]
    pub limit: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Remark {
    pub id: RunId,
    /// Why, for the journal
    #[arg(long, value_name = "TEXT")]
    pub comment: Option<String>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("finding").required(true)))]
pub struct ResolveArgs {
    pub id: RunId,
    /// The backend has the write, so the run goes on
    #[arg(long, group = "finding")]
    pub applied: bool,
    /// The backend does not have it, so the run fails
    #[arg(long, group = "finding")]
    pub not_applied: bool,
    /// What the backend would have replied; needed where the tool has `output`
    #[arg(long, value_name = "JSON|FILE|-", conflicts_with = "not_applied")]
    pub result: Option<String>,
    /// How you know, for the journal
    #[arg(long, value_name = "TEXT")]
    pub comment: String,
}

#[derive(Subcommand)]
pub enum ApprovalsVerb {
    /// List open approvals, soonest to expire first
    List,
    /// Show an approval's card
    Show { id: ApprovalId },
    /// Vote for an approval, and drive its run on
    Approve(VoteArgs),
    /// Reject an approval, which refuses its run
    Reject(VoteArgs),
}

#[derive(Args)]
pub struct VoteArgs {
    pub id: ApprovalId,
    /// The digest on the card that you read. At a terminal, leave it out to be shown the card
    #[arg(long, value_parser = digest)]
    pub digest: Option<Digest>,
    /// Why, for the journal
    #[arg(long, value_name = "TEXT")]
    pub comment: Option<String>,
}

impl Cli {
    pub fn from_arguments() -> Result<Self, clap::Error> {
        let matches = with_roles(Self::command()).try_get_matches()?;
        let mut cli = Self::from_arg_matches(&matches)?;
        let levels = successors(Some(&matches), |level| Some(level.subcommand()?.1));
        let roles = levels.filter_map(|level| level.get_many::<String>(ROLE));
        cli.options.roles = roles.flatten().cloned().collect();
        Ok(cli)
    }
}

/// As a global flag, roles after the verb would replace those before it.
fn with_roles(command: clap::Command) -> clap::Command {
    let role = Arg::new(ROLE)
        .long(ROLE)
        .value_name("ROLE")
        .action(ArgAction::Append)
        .help_heading("For every command")
        .help("A role that they hold; repeat it for more");
    command.arg(role).mut_subcommands(with_roles)
}

fn digest(text: &str) -> Result<Digest, &'static str> {
    text.parse()
        .map_err(|_| "a digest is 64 hexadecimal digits; copy it whole from the card")
}

fn limit(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "give a whole number, 1 or more")
}
