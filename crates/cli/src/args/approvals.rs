//! Of `approvals`.

use clap::{Args, Subcommand};
use interlock_core::{ApprovalId, Digest};

use super::{Most, ReviewArgs, Why, digest};

#[derive(Subcommand)]
pub enum ApprovalsVerb {
    /// List open approvals, soonest to expire first
    List(InboxArgs),
    /// Show an approval's card
    Show { id: ApprovalId },
    /// Vote for an approval, and drive its run on
    Approve(VoteArgs),
    /// Reject an approval, which refuses its run
    Reject(VoteArgs),
    /// Show a batch's open cards with their totals, and approve or reject them together
    Review(ReviewArgs),
    /// Replace the run's input and do every step again; somebody else must then approve
    Edit(EditArgs),
    /// Tell other operators that you are working on a card
    Claim { id: ApprovalId },
    /// Give up a claim
    Release { id: ApprovalId },
}

#[derive(Args)]
pub struct InboxArgs {
    /// Only cards of this workflow
    #[arg(long)]
    pub workflow: Option<String>,
    /// Only cards of the run with this id, customer, or id in its input, such as an order's
    #[arg(long, value_name = "ID")]
    pub search: Option<String>,
    /// Only cards of the batch with this name
    #[arg(long, value_name = "NAME")]
    pub batch: Option<String>,
    #[command(flatten)]
    pub most: Most,
}

#[derive(Args)]
pub struct VoteArgs {
    pub id: ApprovalId,
    /// The digest on the card that you read. At a terminal, leave it out to be shown the card
    #[arg(long, value_parser = digest)]
    pub digest: Option<Digest>,
    #[command(flatten)]
    pub why: Why,
}

#[derive(Args)]
pub struct EditArgs {
    pub id: ApprovalId,
    /// The digest on the card that you read
    #[arg(long, value_parser = digest)]
    pub digest: Digest,
    /// The whole of the new input
    #[arg(long, value_name = "JSON|FILE|-")]
    pub input: String,
    #[command(flatten)]
    pub why: Why,
}
