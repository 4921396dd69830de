//! Turns one input into events. Each file here holds one concept of the executor.

mod calls;
mod filling;
mod loading;
mod proposals;
mod routing;
mod thinking;

use interlock_core::{Time, Value};
use interlock_skills::Shelf;
use interlock_spec::Skill;

use crate::words::plainly;
use crate::{Answer, AnswerKind, Awaited, Channel, Conversation, Event, Input, Work, apply};

/// Of one conversation, which is read whole for each of them.
pub const MAX_TURNS: u64 = 500;

/// The world outside a conversation, as it is when an input arrives.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    pub now: Time,
    /// The same from a turn's first input to its last.
    pub shelf: &'a Shelf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The time of all its events.
    pub at: Time,
    pub events: Vec<Event>,
}

/// Such an input changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Unwelcome {
    #[error(
        "this conversation has reached its limit of {MAX_TURNS} turns or its limit of size; open it again, or a new one"
    )]
    ConversationIsFull,
    #[error("this conversation is for the channel `{0}`; open one of your own")]
    WrongChannel(Channel),
    #[error("the tier `{tier}` has no skill `{name}`; `interlock skills list` shows them")]
    UnknownSkill { name: String, tier: String },
    #[error("this conversation is not waiting for that")]
    OutOfTurn,
}

pub fn decide(
    conversation: &Conversation,
    Moment { now, shelf }: Moment,
    input: Input,
) -> Result<Decision, Unwelcome> {
    admit(conversation, shelf, &input)?;
    let mut decider = Decider {
        shelf,
        state: Conversation {
            now: conversation.now.max(now),
            ..conversation.clone()
        },
        events: Vec::new(),
    };
    decider.emit(Event::Heard(input.clone()));
    decider.follow_the_files();
    decider.hear(input, conversation);
    decider.advance();
    Ok(Decision {
        at: decider.state.now,
        events: decider.events,
    })
}

/// Whether `decide` would take this input.
pub fn admit(conversation: &Conversation, shelf: &Shelf, input: &Input) -> Result<(), Unwelcome> {
    let begin_turn = |channel| match conversation {
        it if it.channel != channel => Err(Unwelcome::WrongChannel(it.channel)),
        it if it.tally.turns >= MAX_TURNS => Err(Unwelcome::ConversationIsFull),
        _ => Ok(()),
    };
    let tier = &conversation.caller.tier;
    let is_on_this_shelf = conversation.shelf == shelf.digest;
    match (input, conversation.work()) {
        (Input::Open(_), None) if conversation.events == 0 => Ok(()),
        (
            Input::Message {
                skill: Some(name), ..
            },
            None,
        ) if shelf.skill(name, tier).is_none() => {
            let (name, tier) = (name.clone(), tier.clone());
            Err(Unwelcome::UnknownSkill { name, tier })
        }
        (Input::Message { .. }, None) => begin_turn(Channel::Chat),
        (Input::Call(_), None) => begin_turn(Channel::Agent),
        (Input::RunSeen(news), None) if conversation.runs().any(|it| it.run == news.run) => Ok(()),
        (Input::Failed { .. }, Some(_)) | (Input::RunSeen(_), Some(Work::Proposing { .. })) => {
            Ok(())
        }
        (Input::Routed { .. }, Some(Work::Routing))
        | (Input::ModelAnswered(_), Some(Work::Thinking { .. }))
        | (Input::ToolAnswered(_), Some(Work::Calling { .. }))
        | (Input::ReferenceRead { .. }, Some(Work::Reading { .. }))
            if is_on_this_shelf =>
        {
            Ok(())
        }
        _ => Err(Unwelcome::OutOfTurn),
    }
}

/// Works on a copy of the conversation, to which each event is applied as soon as it is decided.
struct Decider<'a> {
    shelf: &'a Shelf,
    state: Conversation,
    events: Vec<Event>,
}

impl<'a> Decider<'a> {
    fn hear(&mut self, input: Input, before: &Conversation) {
        match (input, before.work()) {
            (Input::Open(_) | Input::Call(_), _) => {}
            (Input::Message { text, skill }, _) => self.hear_message(&text, skill.as_deref()),
            (Input::Routed { route, .. }, _) => self.follow_route(&route),
            (Input::ModelAnswered(reply), _) => self.hear_model(&reply),
            (
                Input::ToolAnswered(outcome),
                Some(Work::Calling {
                    skill, tool, args, ..
                }),
            ) => {
                self.hear_tool(skill, tool, args, outcome);
            }
            (Input::ReferenceRead { text }, _) => self.tell(text),
            (Input::RunSeen(news), _) => self.hear_of_run(&news, before),
            (Input::ToolAnswered(_) | Input::Failed { .. }, work) => {
                let skill = match work {
                    Some(
                        Work::Calling { skill, .. }
                        | Work::Reading { skill, .. }
                        | Work::Proposing { skill, .. },
                    ) => self.skill(skill),
                    Some(Work::Routing) => None,
                    Some(Work::Thinking { .. }) | None => self.top(),
                };
                self.fall_back(skill);
            }
        }
    }

    /// Until the turn has ended or waits. Each pass closes a call or does one of those.
    fn advance(&mut self) {
        while let Some(turn) = self.state.turn.as_ref().filter(|it| it.work.is_none()) {
            let is_late = Some(self.state.now) >= self.state.deadline(self.shelf);
            match turn.open_calls.front() {
                _ if is_late => self.fall_back(self.top()),
                Some((_, call)) => self.take_call(&call.clone()),
                None => self.think(turn.falls_back),
            }
        }
    }

    fn emit(&mut self, event: Event) {
        let now = self.state.now;
        apply(&mut self.state, now, &event);
        self.events.push(event);
    }

    fn answer(&mut self, answer: Answer, awaits: Option<Awaited>) {
        self.emit(Event::Answered { answer, awaits });
    }

    fn say(&mut self, kind: AnswerKind, text: impl Into<String>) {
        self.answer(Answer::new(kind, text), None);
    }

    /// A customer who is told of a failure asks again, and would have a second message sent.
    fn fall_back(&mut self, skill: Option<&Skill>) {
        let language = self.state.language;
        let Some(receipt) = self.state.turn.as_ref().and_then(|it| it.receipt.clone()) else {
            return self.say(AnswerKind::Fallback, language.fallback(skill));
        };
        let result = receipt.and_then(|text| Value::parse(text.as_bytes()).ok());
        let mut lines = vec![language.passed_on().to_owned()];
        lines.extend(
            result
                .filter(|it| it.as_map().is_some())
                .as_ref()
                .map(plainly),
        );
        self.say(AnswerKind::Result, lines.join("\n"));
    }

    fn skill(&self, name: &str) -> Option<&'a Skill> {
        self.shelf.skill(name, &self.state.caller.tier)
    }

    /// One that routing or a model may choose.
    fn listed(&self, name: &str) -> Option<&'a Skill> {
        self.skill(name).filter(|skill| !skill.is_by_name_only)
    }

    fn top(&self) -> Option<&'a Skill> {
        self.skill(self.state.loaded_skills().next()?)
    }

    /// Whether the calls come from a model of ours, which then puts the results into words.
    fn has_model(&self) -> bool {
        self.shelf.has_model && self.state.channel == Channel::Chat
    }
}
