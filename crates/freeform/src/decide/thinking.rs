//! The rounds with the model.

use interlock_skills::ModelReply;

use super::Decider;
use crate::{AnswerKind, Event, Work};

/// Of one turn, whatever the skills allow.
const MAX_ROUNDS: u32 = 12;
const MAX_CALLS_AT_ONCE: usize = 16;

impl Decider<'_> {
    pub(super) fn think(&mut self, falls_back: bool) {
        let has_rounds_left = self.state.turn.iter().any(|it| it.rounds < MAX_ROUNDS);
        if !(self.has_model() && has_rounds_left) {
            return self.fall_back(self.top());
        }
        let apart = self.loaded().into_iter().find(|skill| skill.is_apart);
        let apart = apart.map(|skill| skill.name.clone());
        self.emit(Event::Began(Work::Thinking { falls_back, apart }));
    }

    /// Text beside a call is not shown: it was written before the call's outcome was known.
    pub(super) fn hear_model(&mut self, ModelReply { text, calls, .. }: &ModelReply) {
        match calls.len() {
            0 if !text.trim().is_empty() => self.say(AnswerKind::Model, text.trim()),
            1..=MAX_CALLS_AT_ONCE => {}
            _ => self.fall_back(self.top()),
        }
    }
}
