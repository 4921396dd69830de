//! From a message to the skills that take it.

use interlock_skills::{Route, RouteDecision};
use interlock_spec::Skill;

use super::Decider;
use crate::{Answer, AnswerKind, Awaited, Choice, Event, LoadCause, Work, reading};

const MAX_SUGGESTIONS: usize = 7;

impl<'a> Decider<'a> {
    pub(super) fn hear_message(&mut self, text: &str, skill: Option<&str>) {
        let awaited = self.state.turn.as_ref().and_then(|it| it.awaited.clone());
        let (mut chosen, mut about) = (skill.and_then(|name| self.skill(name)), vec![text]);
        if let Some(Awaited::Choice {
            skills,
            about: first,
        }) = &awaited
        {
            chosen = chosen.or_else(|| self.listed(reading::chosen(text, skills)?));
            if chosen.is_some_and(|skill| skills.contains(&skill.name)) {
                about.push(first);
            }
        }
        match (chosen, &awaited) {
            (Some(skill), _) => self.take_up(&[skill], LoadCause::Chosen, &about),
            (None, Some(Awaited::Choice { .. })) if reading::is_no(text) => {
                self.say(AnswerKind::NothingFits, self.state.language.dropped());
            }
            (None, Some(Awaited::Field(filling))) if self.fill(filling, text) => {}
            (None, _) => self.emit(Event::Began(Work::Routing)),
        }
    }

    pub(super) fn follow_route(&mut self, route: &Route) {
        let Some(turn) = self.state.turn.clone() else {
            return;
        };
        let skills = route
            .candidates
            .iter()
            .filter_map(|it| self.listed(&it.skill));
        let skills = Vec::from_iter(skills.filter(|_| route.decision != RouteDecision::None));
        let best = skills
            .first()
            .filter(|_| route.decision == RouteDecision::Match);
        let goes_on = self.has_model() && self.state.mid_task().is_some();
        match (best, &turn.awaited) {
            // It did not fit the field, and is no new request either.
            (None, Some(Awaited::Field(filling))) => self.ask_again(filling),
            (Some(best), Some(Awaited::Field(filling))) if best.name == filling.skill => {
                self.go_on_filling(best, filling, &turn.text);
            }
            (Some(_), awaited) => {
                if matches!(awaited, Some(Awaited::Field(_))) {
                    let text = self.state.language.form_dropped();
                    self.emit(Event::Reported(Answer::new(AnswerKind::Declined, text)));
                }
                self.take_up(&skills, LoadCause::Routed, &[&turn.text]);
            }
            (None, _) if goes_on => self.think(false),
            (None, _) if !skills.is_empty() => self.ask_which(&skills, turn.text),
            (None, _) if self.shelf.has_legacy_prompt() => self.think(true),
            // Such as "and the other one?", which only the history explains.
            (None, _) if self.has_model() && self.top().is_some() => self.think(false),
            (None, _) => self.say_what_would_fit(),
        }
    }

    /// With how open proposals stand, since it may have been about one of those.
    fn say_what_would_fit(&mut self) {
        let language = self.state.language;
        let listed = self.shelf.listed(&self.state.caller.tier);
        let labels = listed
            .iter()
            .take(MAX_SUGGESTIONS)
            .map(|it| language.label(it));
        let mut lines = vec![language.nothing_fits(&Vec::from_iter(labels))];
        lines.extend(self.open_proposals());
        self.say(AnswerKind::NothingFits, lines.join("\n"));
    }

    fn take_up(&mut self, skills: &[&'a Skill], cause: LoadCause, about: &[&str]) {
        match self.has_model() {
            true => {
                self.switch_to(skills, cause);
                self.think(false);
            }
            false => {
                self.switch_to(&skills[..1], cause);
                self.begin_filling(skills[0], about);
            }
        }
    }

    fn ask_which(&mut self, skills: &[&Skill], about: String) {
        let language = self.state.language;
        let choices = Vec::from_iter(skills.iter().map(|skill| Choice {
            skill: skill.name.clone(),
            label: language.label(skill),
        }));
        let answer = Answer::new(AnswerKind::Choice, language.which(&choices));
        let skills = choices.iter().map(|it| it.skill.clone()).collect();
        let awaits = Awaited::Choice { skills, about };
        self.answer(Answer { choices, ..answer }, Some(awaits));
    }
}
