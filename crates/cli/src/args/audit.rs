//! Of `audit`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use interlock_audit::PublicKey;
use interlock_core::{RunId, Time};
use interlock_dag::Status;

use super::{one_of, time};

#[derive(Subcommand)]
pub enum AuditVerb {
    /// Print the public half of the store's signing key
    Key,
    /// Change the signing key
    Rotate(RotateArgs),
    /// Seal all that is new, and print the seal, to hold later exports to
    Seal,
    /// Write history as JSON Lines, ending in a signed seal
    Export(ExportArgs),
    /// List the runs in an export, or find one by its order, refund or customer
    Runs(ExportedRunsArgs),
    /// Tell in plain words why one run wrote, or why not
    Explain(ExplainArgs),
    /// Prove that an export is as the store signed it
    Verify(VerifyArgs),
    /// Decide an export's runs and conversations again, and name the first difference in each
    Replay {
        /// The export, or - for standard input
        file: PathBuf,
    },
    /// Play an export's runs under the project's files, and tell which would go otherwise
    Backtest(BacktestArgs),
    /// Remove a customer's data from the store and its archives, and keep the proof
    Erase(EraseArgs),
    /// Move old ended runs and idle conversations out of the store, to files that verify
    Archive(ArchiveArgs),
}

impl AuditVerb {
    /// It needs no store, and so no server.
    pub fn is_offline(&self) -> bool {
        matches!(
            self,
            Self::Explain(ExplainArgs { from: Some(_), .. })
                | Self::Runs(_)
                | Self::Verify(_)
                | Self::Replay { .. }
                | Self::Backtest(_)
        )
    }
}

#[derive(Args)]
pub struct RotateArgs {
    /// The new key's file, outside the store; it is made if it is not there [default: a new key in the store]
    #[arg(long, value_name = "FILE")]
    pub to: Option<PathBuf>,
    /// The present key is lost or stolen, so it is not to vouch for the new one
    #[arg(long)]
    pub without_handover: bool,
}

#[derive(Args)]
pub struct ExportArgs {
    /// Only what began on this day or at this time, or later
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub since: Option<Time>,
    /// Only what began before this day or time
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub until: Option<Time>,
    /// Only this workflow's runs, and the conversations that proposed one
    #[arg(long)]
    pub workflow: Option<String>,
    /// Only this customer's runs and conversations
    #[arg(long)]
    pub subject: Option<String>,
    /// A new file to write, which only you can read [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct ExportedRunsArgs {
    /// The export, or - for standard input
    pub file: PathBuf,
    /// Only runs whose id begins so, or with this customer, or this value in their input or writes
    #[arg(long, value_name = "TEXT")]
    pub search: Option<String>,
    /// Only runs with this status
    #[arg(long, value_parser = one_of::<Status>())]
    pub status: Option<Status>,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// The run's id, which `runs list` finds in a store and `audit runs` in an export
    pub run: RunId,
    /// Write it as one HTML page, to a new file that only you can read
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// An export or an archive to read in place of the store, or - for standard input
    #[arg(long, value_name = "EXPORT")]
    pub from: Option<PathBuf>,
    /// The public key with which to verify that export
    #[arg(long, requires = "from")]
    pub key: Option<PublicKey>,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// The export, or - for standard input
    pub file: PathBuf,
    /// The public key, as `audit key` printed it
    #[arg(long)]
    pub key: PublicKey,
    /// An earlier export, its last line, or what `audit seal` printed. Nothing under that seal may have changed.
    #[arg(long, value_name = "FILE")]
    pub extends: Option<PathBuf>,
    /// Let --extends pass for a filtered export, or one whose archives are not checked
    #[arg(long, requires = "extends")]
    pub partly: bool,
    /// The folder of the archives. Each that the export names must hold exactly what the export says.
    #[arg(long, value_name = "FOLDER")]
    pub archives: Option<PathBuf>,
}

#[derive(Args)]
pub struct EraseArgs {
    /// The customer, spelt exactly as their runs have it
    pub subject: String,
    /// Tell what would be erased, and erase nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask first. With no terminal it never asks: it erases, unless an answer other than yes is piped in
    #[arg(long)]
    pub yes: bool,
    /// The name of an archive that no longer exists anywhere; repeat it for more
    #[arg(long, value_name = "ARCHIVE")]
    pub destroyed: Vec<String>,
}

#[derive(Args)]
pub struct ArchiveArgs {
    /// Only what has had no event since this day or time
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub before: Time,
    /// Count what would move, and move nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct BacktestArgs {
    /// The export, or - for standard input
    pub file: PathBuf,
    /// List every run that would go otherwise, and not three for each rule
    #[arg(long)]
    pub all: bool,
    /// Exit with 1 if any run would go otherwise, is unknown, archived or without its workflow, or if none is played
    #[arg(long)]
    pub fail_on_change: bool,
    /// Play every run under its workflow's canary, where it has one
    #[arg(long)]
    pub canary: bool,
    /// The argument of writes to sum, or a path into one; may be repeated [default: amount]
    #[arg(long, value_name = "ARGUMENT")]
    pub sum: Vec<String>,
    /// The argument that names a write's currency [default: currency]
    #[arg(long, value_name = "ARGUMENT")]
    pub currency: Option<String>,
}
