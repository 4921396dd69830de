//! Without a model: asking for a skill's arguments one by one, then making its first call.

use interlock_core::{Map, Value};
use interlock_skills::{Denial, DenialKind, Form, Offered, Slot};
use interlock_spec::Skill;

use super::Decider;
use crate::words::plainly;
use crate::{Answer, AnswerKind, Awaited, Filling, reading};

/// A skill's workflow, or else its first tool.
struct Goal<'a> {
    what: Offered<'a>,
    form: Form<'a>,
    slots: Vec<Slot>,
}

impl<'a> Decider<'a> {
    /// `about` is what the customer has said of it so far, the latest first.
    pub(super) fn begin_filling(&mut self, skill: &Skill, about: &[&str]) {
        let Some(goal) = self.goal(&skill.name) else {
            // Its own fallback would promise that trying later helps.
            if let Some(permit) = skill.tools.first() {
                let denial = Denial::new(DenialKind::Tool, "the skill has no terms for this tier");
                self.deny(Some(skill), &permit.tool.tool().name, denial);
                return self.say(AnswerKind::Declined, self.state.language.not_available());
            }
            return self.fall_back(Some(skill));
        };
        let nothing = Value::from(Map::new());
        let args = goal.slots.iter().find_map(|slot| {
            let id = about.iter().find_map(|text| reading::id_in(text, slot));
            goal.with(slot, &nothing, id)
        });
        // It is only a guess, so the customer sees it before they answer more.
        let guess = args.as_ref().map(plainly);
        self.ask_next(&goal, &skill.name, args.unwrap_or(nothing), 0, guess);
    }

    /// False if the message does not fit the field.
    pub(super) fn fill(&mut self, Filling { skill, args, field }: &Filling, text: &str) -> bool {
        let goal = self.goal(skill);
        let Some((goal, place)) = goal.as_ref().and_then(|it| Some((it, it.place_of(field)?)))
        else {
            return false;
        };
        if reading::is_stop(text) {
            self.say(AnswerKind::Declined, self.state.language.dropped());
            return true;
        }
        let asked = &goal.slots[place];
        let args = match goal.with(asked, args, reading::meanings(text, asked)) {
            Some(args) if asked.get(&args).and_then(Value::as_bool).is_some() => args,
            _ if !asked.is_required && reading::is_nothing(text) => args.clone(),
            Some(args) if !reading::is_skip(text) => args,
            _ => return false,
        };
        self.ask_next(goal, skill, args, place + 1, None);
        true
    }

    /// The same request again, as in "cancel o-1001". With an id it begins anew.
    pub(super) fn go_on_filling(&mut self, skill: &Skill, filling: &Filling, text: &str) {
        let mut slots = self
            .goal(&skill.name)
            .into_iter()
            .flat_map(|goal| goal.slots);
        match slots.any(|slot| reading::id_in(text, &slot).is_some()) {
            true => self.begin_filling(skill, &[text]),
            false => self.ask_again(filling),
        }
    }

    pub(super) fn ask_again(&mut self, filling: &Filling) {
        let goal = self.goal(&filling.skill);
        match goal
            .as_ref()
            .and_then(|it| it.slots.get(it.place_of(&filling.field)?))
        {
            Some(slot) => self.ask(self.state.language.ask_again(slot), filling.clone()),
            None => self.fall_back(self.top()),
        }
    }

    fn ask_next(
        &mut self,
        goal: &Goal<'a>,
        skill: &str,
        args: Value,
        from: usize,
        guess: Option<String>,
    ) {
        let Some(next) = goal.slots[from..].iter().find(|it| it.get(&args).is_none()) else {
            return self.make(goal.what, &args);
        };
        let question = self.state.language.ask_for(std::slice::from_ref(next));
        let lines = Vec::from_iter(guess.into_iter().chain([question]));
        let (skill, field) = (skill.to_owned(), next.path.clone());
        self.ask(lines.join("\n"), Filling { skill, args, field });
    }

    fn ask(&mut self, question: String, filling: Filling) {
        let answer = Answer::new(AnswerKind::Question, question);
        self.answer(answer, Some(Awaited::Field(filling)));
    }

    /// What is optional in a workflow changes what is written, and so is asked for too.
    fn goal(&self, skill: &str) -> Option<Goal<'a>> {
        let what = *self
            .shelf
            .grants(self.skill(skill)?, &self.state.caller.tier)
            .first()?;
        let (form, asks_for_all) = match what {
            Offered::Workflow { form, .. } => (form, true),
            Offered::Tool { access, .. } => (access.form(), false),
            Offered::LoadSkill | Offered::ReadReference | Offered::ListProposals => return None,
        };
        let mut slots = form.slots();
        slots.retain(|slot| slot.is_required || asks_for_all);
        Some(Goal { what, form, slots })
    }
}

impl Goal<'_> {
    fn place_of(&self, field: &[String]) -> Option<usize> {
        self.slots.iter().position(|slot| slot.path == field)
    }

    /// The arguments with the first of these values that the slot takes.
    fn with(
        &self,
        slot: &Slot,
        args: &Value,
        values: impl IntoIterator<Item = Value>,
    ) -> Option<Value> {
        let mut filled = values.into_iter().map(|value| slot.filled(args, value));
        filled.find(|args| self.form.fault(slot, args).is_none())
    }
}
