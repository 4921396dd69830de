//! Of `run` and `runs`.

use clap::{ArgGroup, Args, Subcommand};
use interlock_core::{Digest, RunId, Time};
use interlock_dag::Status;

use super::{BatchArgs, Most, SaveArgs, Why, digest, one_of};

#[derive(Args)]
pub struct RunArgs {
    pub workflow: String,
    /// A JSON object, a file that holds one, or - for standard input
    #[arg(long, value_name = "JSON|FILE|-", default_value = "{}")]
    pub input: String,
    /// The customer that the run is for
    #[arg(long, required_unless_present = "batch")]
    pub subject: Option<String>,
    /// The conversation that it belongs to [default: the run's id]
    #[arg(long)]
    pub session: Option<String>,
    /// The customer's tier, which expressions see as caller.tier
    #[arg(long)]
    pub tier: Option<String>,
    /// Makes the request safe to repeat: the same key gives the same run
    #[arg(long)]
    pub key: Option<String>,
    /// A model asked for it, so nothing is written until the customer has confirmed
    #[arg(long)]
    pub proposed: bool,
    /// Make the reads, and list the writes without sending them
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub batch: BatchArgs,
}

#[derive(Subcommand)]
pub enum RunsVerb {
    /// List runs, oldest first
    List(ListArgs),
    /// Show a run with its timeline
    Show { id: RunId },
    /// Print every event in a run's journal
    History { id: RunId },
    /// Save a run as a case for `interlock test`
    Save(SaveArgs),
    /// Pass on the customer's answer to a run that you started
    Confirm(ConfirmArgs),
    /// Stop a run, or every unfinished run of one version, and undo their writes
    Cancel(CancelArgs),
    /// Try a failed run, or a write in doubt, again
    Retry { id: RunId },
    /// Note that a run's standing writes have been dealt with
    Ack {
        id: RunId,
        #[command(flatten)]
        why: Why,
    },
    /// Say whether a write in doubt landed
    Resolve(ResolveArgs),
}

#[derive(Args)]
pub struct ListArgs {
    /// Only runs with this status
    #[arg(long, value_parser = one_of::<Status>())]
    pub status: Option<Status>,
    /// Only runs in doubt, or with standing writes that nobody has acknowledged
    #[arg(long)]
    pub attention: bool,
    /// Only runs of this workflow
    #[arg(long)]
    pub workflow: Option<String>,
    /// Only runs of this version of it
    #[arg(long)]
    pub version: Option<String>,
    /// Only runs that this caller started
    #[arg(long)]
    pub caller: Option<String>,
    /// Only runs for this customer
    #[arg(long)]
    pub subject: Option<String>,
    /// Only runs with this id, customer, or id in their input, such as an order's
    #[arg(long, value_name = "ID")]
    pub search: Option<String>,
    /// Only runs of the batch with this name
    #[arg(long, value_name = "NAME")]
    pub batch: Option<String>,
    /// Only runs started at this RFC 3339 time or later
    #[arg(long, value_name = "TIME")]
    pub since: Option<Time>,
    /// Only runs started before this time
    #[arg(long, value_name = "TIME")]
    pub until: Option<Time>,
    /// Newest first
    #[arg(long)]
    pub newest: bool,
    #[command(flatten)]
    pub most: Most,
}

#[derive(Args)]
pub struct ConfirmArgs {
    pub id: RunId,
    /// The digest of what the customer was shown. At a terminal, leave it out to be shown and asked
    #[arg(long, value_parser = digest)]
    pub digest: Option<Digest>,
    /// The customer said no, so the run is refused
    #[arg(long)]
    pub decline: bool,
}

#[derive(Args)]
pub struct CancelArgs {
    #[arg(required_unless_present = "workflow")]
    pub id: Option<RunId>,
    /// In place of an id: the unfinished runs of this workflow, in the version that --version names
    #[arg(long, conflicts_with = "id", requires = "version")]
    pub workflow: Option<String>,
    #[arg(long, conflicts_with = "id", requires = "workflow")]
    pub version: Option<String>,
    #[command(flatten)]
    pub why: Why,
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
    /// The digest of the doubt that you looked into, so that no later write is settled in its place
    #[arg(long, value_parser = digest)]
    pub digest: Option<Digest>,
    /// How you know, for the journal
    #[arg(long, value_name = "TEXT")]
    pub comment: String,
}
