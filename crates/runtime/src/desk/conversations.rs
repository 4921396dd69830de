//! Conversations. Only whoever opened one can speak in it.

use interlock_core::{ConversationId, Digest, RunId};
use interlock_freeform::Input;
use interlock_skills::{ToolCall, ToolSpec, prompt};
use interlock_spec::DEFAULT_TIER;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Desk;
use crate::Scope::{Audit, Chat, Operate};
use crate::conversations::{Approach, Record, Summary};
use crate::request::{check_length, check_name, check_value};
use crate::{ConversationView, Error, NewConversation, TurnView, keys};

/// Room for a pasted transcript.
const MAX_MESSAGE_CHARS: usize = 50_000;
const MAX_ARGUMENT_BYTES: usize = 64 << 10;

/// What an agent with a loop of its own is given.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Toolkit {
    pub instructions: String,
    pub tools: Vec<ToolSpec>,
}

impl Desk {
    pub async fn open_conversation(
        &self,
        new: &NewConversation,
    ) -> Result<ConversationView, Error> {
        self.need(&[Chat])?;
        let record = self.engine.open_conversation(&self.principal.actor, new);
        Ok(self.view_of(&record.await?))
    }

    pub async fn conversation(&self, id: ConversationId) -> Result<ConversationView, Error> {
        self.need(&[Chat, Operate, Audit])?;
        if !self.principal.watches_conversations() {
            self.need_to_be_its_host(id).await?;
        }
        let record = Record::load(self.engine.journal(), id).await?;
        self.engine.journal().store.sync().await?;
        Ok(self.view_of(&record))
    }

    /// Withheld data must read as missing data does, or a host could tell which orders exist.
    fn view_of(&self, record: &Record) -> ConversationView {
        let mut view = ConversationView::from(&record.conversation);
        if !self.principal.watches_conversations() {
            view.tally.denials.clear();
        }
        view
    }

    /// The customer's message. With `skill`, that skill takes it, and nothing is routed.
    pub async fn say(
        &self,
        id: ConversationId,
        text: &str,
        skill: Option<&str>,
    ) -> Result<TurnView, Error> {
        self.need_to_be_its_host(id).await?;
        check_length("message", text, MAX_MESSAGE_CHARS)?;
        skill.map_or(Ok(()), |skill| check_name("skill", skill))?;
        let (text, skill) = (text.trim().to_owned(), skill.map(String::from));
        let message = Approach::Turn(Input::Message { text, skill });
        self.engine.converse(&self.principal, id, message).await
    }

    pub fn toolkit(&self, tier: Option<&str>) -> Result<Toolkit, Error> {
        self.need(&[Chat])?;
        let shelf = &self.engine.context.loaded().shelf;
        let offers = shelf.offers_to_an_agent(tier.unwrap_or(DEFAULT_TIER));
        Ok(Toolkit {
            instructions: prompt::rules(shelf),
            tools: offers.into_iter().map(|offer| offer.spec).collect(),
        })
    }

    /// An agent's call of one of the toolkit's tools.
    pub async fn call(&self, id: ConversationId, call: ToolCall) -> Result<TurnView, Error> {
        self.need_to_be_its_host(id).await?;
        check_name("tool's name", &call.name)?;
        check_value(&call.args)?;
        if call.args.to_string().len() > MAX_ARGUMENT_BYTES {
            let problem = "the arguments are larger than the limit of 64 KiB";
            return Err(Error::InputTooLarge(problem.to_owned()));
        }
        let call = Approach::Turn(Input::Call(call));
        self.engine.converse(&self.principal, id, call).await
    }

    /// The customer's own word on a run that was proposed here.
    pub async fn confirm_proposal(
        &self,
        id: ConversationId,
        run: RunId,
        digest: Digest,
        agreed: bool,
    ) -> Result<TurnView, Error> {
        self.need_to_be_its_host(id).await?;
        let word = Approach::Confirmation {
            run,
            digest,
            agreed,
        };
        self.engine.converse(&self.principal, id, word).await
    }

    /// What has become of its proposals, and which wait for the customer.
    pub async fn news(&self, id: ConversationId) -> Result<TurnView, Error> {
        self.need_to_be_its_host(id).await?;
        (self.engine.converse(&self.principal, id, Approach::Look)).await
    }

    /// Another host's conversation reads as one that is not there.
    async fn need_to_be_its_host(&self, id: ConversationId) -> Result<(), Error> {
        self.need(&[Chat])?;
        let journal = self.engine.journal();
        let me = keys::person(&journal.secret, &self.principal.actor.name);
        match journal.value::<Summary>(&keys::conversation(id)).await? {
            Some(summary) if summary.host == me => Ok(()),
            _ => Err(Error::UnknownConversation(id)),
        }
    }
}
