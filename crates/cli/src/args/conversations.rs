//! `chat`, `mcp` and `conversations`.

use clap::{Args, Subcommand};
use interlock_core::ConversationId;
use interlock_runtime::{Channel, NewConversation};

use super::Most;

#[derive(Args)]
pub struct Customer {
    /// The customer that it is for
    #[arg(long)]
    pub subject: String,
    /// Their tier, which decides the skills and the data [default: customer]
    #[arg(long)]
    pub tier: Option<String>,
    /// A name for the conversation, by which it can be taken up again
    #[arg(long)]
    pub session: Option<String>,
}

impl Customer {
    pub fn on(self, channel: Channel) -> NewConversation {
        NewConversation {
            subject: self.subject,
            tier: self.tier,
            session: self.session,
            channel: Some(channel),
        }
    }
}

#[derive(Subcommand)]
pub enum ConversationsVerb {
    /// List conversations, newest first
    List(ConversationsArgs),
    /// Show what matched, loaded and ran in each turn, and why
    Show { id: ConversationId },
}

#[derive(Args)]
pub struct ConversationsArgs {
    /// Only those with this customer
    #[arg(long)]
    pub subject: Option<String>,
    /// Only those in which this skill was triggered
    #[arg(long)]
    pub skill: Option<String>,
    /// Only those with a denial
    #[arg(long)]
    pub denied: bool,
    /// Only those with a message that no skill fitted
    #[arg(long)]
    pub refused: bool,
    #[command(flatten)]
    pub most: Most,
}
