//! What an outside agent reaches: one customer's conversation, which it has no means to choose.

use interlock_core::{Digest, RunId};
use interlock_freeform::Channel;
use interlock_skills::ToolCall;
use interlock_spec::DEFAULT_TIER;

use super::{Desk, Toolkit};
use crate::Scope::{Chat, Mcp};
use crate::request::check_name;
use crate::{BoundCustomer, Error, NewConversation, Principal, TurnView};

/// What the host says of the customer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Binding<'a> {
    pub subject: Option<&'a str>,
    pub tier: Option<&'a str>,
    pub session: Option<&'a str>,
}

#[derive(Clone)]
pub struct AgentDesk {
    host: Desk,
    conversation: NewConversation,
}

impl Desk {
    pub fn for_agent(&self, said: Binding) -> Result<AgentDesk, Error> {
        let said = match &self.principal.customer {
            Some(customer) => self.need(&[Mcp]).and_then(|()| said.held_to(customer)),
            None => self.need(&[Chat]).map(|()| said),
        }?;
        let subject = said.subject.ok_or_else(|| Error::BadText {
            what: "subject",
            problem: "is missing; name the customer in the header Interlock-Subject".to_owned(),
        })?;
        check_name("subject", subject)?;
        for (what, text) in [("tier", said.tier), ("session", said.session)] {
            text.map_or(Ok(()), |text| check_name(what, text))?;
        }
        let host = Principal {
            scopes: [Chat].into(),
            ..self.principal.clone()
        };
        Ok(AgentDesk {
            host: self.engine.desk(host),
            conversation: NewConversation {
                subject: subject.to_owned(),
                tier: said.tier.map(String::from),
                session: said.session.map(String::from),
                channel: Some(Channel::Agent),
            },
        })
    }
}

impl Binding<'_> {
    fn held_to(self, customer: &BoundCustomer) -> Result<Binding<'_>, Error> {
        let tier = customer.tier.as_deref().unwrap_or(DEFAULT_TIER);
        let other = match self {
            _ if self.subject.is_some_and(|said| said != customer.subject) => "another subject",
            _ if self.tier.is_some_and(|said| said != tier) => "another tier",
            // A new session would be a way round `excludes`, and round the limits of a session.
            _ if self.session.is_some() => "a session",
            _ => {
                return Ok(Binding {
                    subject: Some(&customer.subject),
                    tier: Some(tier),
                    session: None,
                });
            }
        };
        Err(Error::Forbidden(format!(
            "this token is bound to one customer, and cannot name {other}; leave that header out"
        )))
    }
}

impl AgentDesk {
    pub fn toolkit(&self) -> Result<Toolkit, Error> {
        self.host.toolkit(self.conversation.tier.as_deref())
    }

    pub async fn call(&self, call: ToolCall) -> Result<TurnView, Error> {
        let opened = self.host.open_conversation(&self.conversation).await?;
        self.host.call(opened.id, call).await
    }

    pub async fn confirm_proposal(
        &self,
        run: RunId,
        digest: Digest,
        agreed: bool,
    ) -> Result<TurnView, Error> {
        let opened = self.host.open_conversation(&self.conversation).await?;
        (self.host.confirm_proposal(opened.id, run, digest, agreed)).await
    }
}
