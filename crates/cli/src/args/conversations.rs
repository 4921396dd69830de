//! `chat`.

use clap::Args;
use interlock_runtime::{Channel, NewConversation};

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
