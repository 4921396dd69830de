//! One call, from a model, an agent or a filled form: whether it is made, and what is told of it.

use interlock_core::Value;
use interlock_skills::{BadCall, Denial, DenialKind, Offer, Offered, ToolCall, prompt};
use interlock_spec::{Skill, Tool};

use super::Decider;
use crate::effect::offered_name;
use crate::words::plainly;
use crate::{Answer, AnswerKind, Channel, Event, LoadCause, ToolOutcome, UnloadCause, Work};

/// A result is never cut short, since a sum over half of it would be wrong.
const MAX_RESULT_BYTES: usize = 64 << 10;
/// In one turn.
const MAX_REFERENCES: u32 = 8;

impl<'a> Decider<'a> {
    pub(super) fn take_call(&mut self, ToolCall { name, args }: &ToolCall) {
        let offers = self.state.offers(self.shelf);
        let by_alias = offers.iter().find(|it| it.spec.name == *name);
        // A skill's text names its tools as the catalogue does.
        let is_meant = |it: &&Offer| matches!(it.what, Offered::Tool { access, .. } if access.tool.tool().name == *name);
        let offered = by_alias.or(offers.iter().find(is_meant)).map(|it| it.what);
        let known = offered.as_ref().and_then(offered_name);
        let known = known.or(self.shelf.tool_called(name));
        let tool = known.unwrap_or(name);
        let denying = self.state.denying(self.shelf, tool);
        match offered {
            _ if !denying.is_empty() => self.end(&denying, tool, "it is under `deny`"),
            Some(what) => self.make(what, args),
            None if known.is_some() => {
                self.end(self.top().as_slice(), tool, "no loaded skill grants it");
            }
            None => {
                let denial = Denial::new(DenialKind::UnknownTool, "no tool has this name");
                self.deny(self.top(), tool, denial);
                self.decline("There is no such tool here. Use only those that are listed.");
            }
        }
    }

    pub(super) fn make(&mut self, what: Offered<'a>, args: &Value) {
        if let Offered::Tool { skill, .. } | Offered::Workflow { skill, .. } = what
            && !self.is_loaded(&skill.name)
        {
            self.load(skill, LoadCause::Requested);
        }
        let text = |key| args.get(key).and_then(Value::as_str).unwrap_or_default();
        let (caller, now) = (&self.state.caller, self.state.now);
        match what {
            Offered::LoadSkill => self.load_on_request(text("name")),
            Offered::ReadReference => self.read_reference(text("skill"), text("path")),
            Offered::ListProposals => self.list_proposals(),
            Offered::Tool { skill, access } => {
                let tool = &access.tool.tool().name;
                match access.admit(args, caller, now) {
                    Ok(args) => self.call(skill, access.tool.tool(), args),
                    Err(fault) => self.turn_down(skill, tool, fault),
                }
            }
            Offered::Workflow { skill, name, form } => match form.accept(args) {
                Ok(input) => self.propose(skill, name, &input),
                Err(fault) => self.turn_down(skill, name, fault),
            },
        }
    }

    fn call(&mut self, skill: &Skill, tool: &Tool, args: Value) {
        let (is_notify, tool) = (tool.is_notify(), tool.name.as_str());
        let made = self
            .state
            .turn
            .iter()
            .filter_map(|it| it.calls_made.get(&skill.name));
        let most = skill.constraints.max_calls;
        if made.sum::<u32>() >= most {
            let denial = Denial::new(DenialKind::TooManyCalls, format!("`max_calls` is {most}"));
            self.deny(Some(skill), tool, denial);
            return self.fall_back(Some(skill));
        }
        let (skill, tool) = (skill.name.clone(), tool.to_owned());
        self.emit(Event::Began(Work::Calling {
            skill,
            tool,
            args,
            is_notify,
        }));
    }

    fn turn_down(&mut self, skill: &Skill, tool: &str, fault: BadCall) {
        match fault {
            // Code asks, because a model that is told of a gap may fill it by itself.
            BadCall::Missing(slots) => {
                self.say(AnswerKind::Question, self.state.language.ask_for(&slots));
            }
            BadCall::Invalid(problem) => self.decline(format!("Not called: {problem}.")),
            BadCall::Denied(denial) => {
                self.deny(Some(skill), tool, denial);
                self.decline("That is not allowed for this customer.");
            }
        }
    }

    /// Withheld data reads just as missing data does, so nobody can tell which orders exist.
    pub(super) fn hear_tool(
        &mut self,
        skill: &str,
        tool: &str,
        args: &Value,
        outcome: ToolOutcome,
    ) {
        let access = self.state.access(self.shelf, skill, tool);
        let (Some(access), ToolOutcome::Done(result)) = (access, outcome) else {
            return match access.is_some_and(|access| access.tool.tool().is_notify()) {
                true => self.fall_back(self.skill(skill)),
                false => self.decline(self.state.language.not_found()),
            };
        };
        match access.show(args, &result, &self.state.caller, self.state.now) {
            Ok(data) if data.to_string().len() > MAX_RESULT_BYTES => {
                self.decline("The result is larger than the limit of 64 KiB. Ask for less.");
            }
            Ok(data) => self.give(data),
            Err(denial) => {
                self.deny(self.skill(skill), tool, denial);
                self.decline(self.state.language.not_found());
            }
        }
    }

    fn load_on_request(&mut self, name: &str) {
        let is_chat = self.state.channel == Channel::Chat;
        let Some(skill) = self.listed(name) else {
            let denial = Denial::new(DenialKind::Skill, "this tier has no such skill listed");
            self.deny(None, name, denial);
            return self.decline("There is no such skill. Use a name from the list.");
        };
        if let Some(apart) = self.top().filter(|top| is_chat && top.is_apart) {
            let denial = Denial::new(DenialKind::Skill, "it works apart from other skills");
            self.deny(Some(apart), name, denial);
            return self.decline("No skill can be loaded in this turn. Answer with what you have.");
        }
        self.load(skill, LoadCause::Requested);
        self.tell(match is_chat {
            true => "Its instructions and tools are loaded now.".to_owned(),
            false => prompt::instructions(skill),
        });
    }

    fn read_reference(&mut self, name: &str, path: &str) {
        let skill = match self.state.channel {
            Channel::Chat => self.skill(name).filter(|_| self.is_loaded(name)),
            Channel::Agent => self.listed(name),
        };
        if (self.state.turn.iter()).any(|it| it.references_read >= MAX_REFERENCES) {
            return self
                .decline("No more files can be read in this turn. Answer with what you have.");
        }
        if skill.is_some_and(|skill| skill.references.contains(path)) {
            let (skill, path) = (name.to_owned(), path.to_owned());
            return self.emit(Event::Began(Work::Reading { skill, path }));
        }
        let denial = Denial::new(DenialKind::Skill, "it is no reference of a loaded skill");
        self.deny(skill, path, denial);
        self.decline("There is no such file. Name a loaded skill, and one of the files it lists.");
    }

    /// The attempt ends these skills, and the turn.
    fn end(&mut self, skills: &[&Skill], tool: &str, why: &str) {
        let first = skills.first().copied();
        self.deny(first, tool, Denial::new(DenialKind::Tool, why));
        skills
            .iter()
            .for_each(|it| self.unload(it, UnloadCause::Ended));
        self.fall_back(first);
    }

    pub(super) fn deny(&mut self, skill: Option<&Skill>, tool: &str, denial: Denial) {
        self.emit(Event::Denied {
            skill: skill.map(|skill| skill.name.clone()),
            tool: format!("{tool:.200}"),
            denial,
        });
    }

    pub(super) fn give(&mut self, data: Value) {
        let text = match self.has_model() || self.state.channel == Channel::Agent {
            true => data.to_string(),
            false if self.state.turn.iter().any(|it| it.receipt.is_some()) => {
                format!("{}\n{}", self.state.language.passed_on(), plainly(&data))
            }
            false => plainly(&data),
        };
        let (answer, data) = (Answer::new(AnswerKind::Result, text), Some(data));
        self.pass_on(Answer { data, ..answer });
    }

    pub(super) fn tell(&mut self, text: String) {
        self.pass_on(Answer::new(AnswerKind::Result, text));
    }

    fn decline(&mut self, text: impl Into<String>) {
        self.pass_on(Answer::new(AnswerKind::Declined, text));
    }

    /// To the model that made the call, or else as the turn's answer.
    fn pass_on(&mut self, answer: Answer) {
        match self.has_model() {
            true => self.emit(Event::Told {
                is_error: answer.kind == AnswerKind::Declined,
                content: answer.text,
            }),
            false => self.answer(answer, None),
        }
    }
}
