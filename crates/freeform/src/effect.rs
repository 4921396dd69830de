//! What a conversation asks its driver to do. There is no way here to name a write.

use interlock_core::{RunId, Time, Value};
use interlock_skills::prompt::{self, Occasion};
use interlock_skills::{Access, ModelRequest, Offer, Offered, Shelf};
use interlock_spec::{Constraints, Harmless, Skill};

use crate::{Channel, Conversation, Work};

#[derive(Debug)]
pub enum Effect<'a> {
    /// Report `Input::Routed`.
    Route {
        text: &'a str,
        /// It probably answers a question, which no chat model could tell from it alone.
        is_a_reply: bool,
    },
    /// Report `Input::ModelAnswered`.
    AskModel(ModelRequest),
    /// Report `Input::ToolAnswered`.
    Call { tool: &'a Harmless, args: &'a Value },
    /// Report `Input::ReferenceRead`.
    ReadReference { skill: &'a Skill, path: &'a str },
    /// Report `Input::RunSeen`.
    Propose(Proposing<'a>),
}

/// A run to start, which needs the customer's confirmation.
#[derive(Debug)]
pub struct Proposing<'a> {
    pub workflow: &'a str,
    pub input: &'a Value,
    pub key: &'a str,
    /// To be cancelled first.
    pub replaces: &'a [RunId],
}

#[derive(Debug)]
pub struct Pending<'a> {
    pub effect: Effect<'a>,
    /// Past it, give the effect up and report `Input::Failed`.
    pub deadline: Option<Time>,
}

/// `None` between turns. The shelf is the one that the turn was decided under.
pub fn pending<'a>(conversation: &'a Conversation, shelf: &'a Shelf) -> Option<Pending<'a>> {
    let (turn, tier) = (conversation.turn.as_ref()?, &conversation.caller.tier);
    let effect = match turn.work.as_ref()? {
        Work::Routing => Effect::Route {
            text: &turn.text,
            is_a_reply: conversation.mid_task().is_some(),
        },
        Work::Thinking { falls_back, .. } => {
            let occasion = Occasion {
                tier,
                now: conversation.now,
                loaded: &conversation.skills(shelf),
                falls_back: *falls_back,
            };
            let offers = conversation.offers(shelf).into_iter();
            let offers = offers.filter(|offer| {
                offered_name(&offer.what)
                    .is_none_or(|it| conversation.denying(shelf, it).is_empty())
            });
            Effect::AskModel(ModelRequest {
                system: prompt::system(shelf, &occasion),
                messages: conversation.history.messages(),
                tools: offers.map(|offer| offer.spec).collect(),
            })
        }
        Work::Calling {
            skill, tool, args, ..
        } => Effect::Call {
            tool: conversation.access(shelf, skill, tool)?.tool,
            args,
        },
        Work::Reading { skill, path } => Effect::ReadReference {
            skill: shelf.skill(skill, tier)?,
            path,
        },
        Work::Proposing {
            workflow,
            input,
            key,
            replaces,
            ..
        } => Effect::Propose(Proposing {
            workflow,
            input,
            key,
            replaces,
        }),
    };
    // A run that was asked for goes on, so the conversation must hear of it.
    let is_timed = !matches!(effect, Effect::Route { .. } | Effect::Propose(_));
    let deadline = conversation.deadline(shelf).filter(|_| is_timed);
    Some(Pending { effect, deadline })
}

/// The tool or workflow, as the project's files name it.
pub(crate) fn offered_name<'a>(what: &Offered<'a>) -> Option<&'a str> {
    match *what {
        Offered::Tool { access, .. } => Some(&access.tool.tool().name),
        Offered::Workflow { name, .. } => Some(name),
        Offered::LoadSkill | Offered::ReadReference | Offered::ListProposals => None,
    }
}

impl Conversation {
    /// The loaded ones, the top one first.
    pub(crate) fn skills<'a>(&self, shelf: &'a Shelf) -> Vec<&'a Skill> {
        let skill = |name| shelf.skill(name, &self.caller.tier);
        self.loaded_skills().filter_map(skill).collect()
    }

    pub(crate) fn offers<'a>(&self, shelf: &'a Shelf) -> Vec<Offer<'a>> {
        match self.channel {
            Channel::Chat => shelf.offers(&self.skills(shelf), &self.caller.tier),
            Channel::Agent => shelf.offers_to_an_agent(&self.caller.tier),
        }
    }

    pub(crate) fn access<'a>(
        &self,
        shelf: &'a Shelf,
        skill: &str,
        tool: &str,
    ) -> Option<Access<'a>> {
        let tier = &self.caller.tier;
        let mut grants = shelf.grants(shelf.skill(skill, tier)?, tier).into_iter();
        grants.find_map(|what| match what {
            Offered::Tool { access, .. } if access.tool.tool().name == tool => Some(access),
            _ => None,
        })
    }

    /// The skills of this turn that have the tool under `deny`.
    pub(crate) fn denying<'a>(&self, shelf: &'a Shelf, tool: &str) -> Vec<&'a Skill> {
        let skills = self.skills_of_the_turn(shelf);
        skills.filter(|skill| skill.deny.contains(tool)).collect()
    }

    pub(crate) fn deadline(&self, shelf: &Shelf) -> Option<Time> {
        let timeouts = self.skills_of_the_turn(shelf);
        let timeout = timeouts.map(|skill| skill.constraints.timeout).min();
        Some(self.turn.as_ref()?.began_at + timeout.unwrap_or(Constraints::default().timeout))
    }

    fn skills_of_the_turn<'a>(&self, shelf: &'a Shelf) -> impl Iterator<Item = &'a Skill> {
        let names = self.turn.iter().flat_map(|turn| &turn.skills);
        names.filter_map(|name| shelf.skill(name, &self.caller.tier))
    }
}
