//! Folds one event into a conversation. Loading one from the journal is the same fold.

use interlock_core::Time;
use interlock_skills::{Message, ModelReply, valid_name};

use crate::state::{Loaded, Turn};
use crate::{
    Answer, AnswerKind, Awaited, Conversation, Event, Input, Language, Proposal, RunNews, Tally,
    ToolOutcome, Work,
};

pub fn apply(conversation: &mut Conversation, at: Time, event: &Event) {
    let counts = Tally::of(conversation, event);
    conversation.tally.add(counts);
    conversation.now = at;
    conversation.events += 1;
    match event {
        Event::Heard(input) => conversation.hear(input),
        Event::ShelfSeen(digest) => conversation.shelf = *digest,
        Event::SkillLoaded { skill, .. } => conversation.put_on_top(&skill.name),
        Event::SkillUnloaded { name, .. } => conversation.loaded.retain(|it| it.name != *name),
        Event::Began(work) => conversation.begin(work),
        Event::Denied { .. } => {}
        Event::Told { content, is_error } => conversation.close_call(content, *is_error),
        Event::Answered { answer, awaits } => conversation.end_turn(answer, awaits),
        Event::Reported(answer) => conversation.history.say(&answer.text),
    }
}

impl Conversation {
    fn hear(&mut self, input: &Input) {
        let work = self.turn.as_mut().and_then(|turn| turn.work.take());
        match input {
            Input::Open(_) => self.started_at = self.now,
            Input::Message { text, .. } => {
                // A street's name says nothing of the language that its owner reads.
                if !matches!(self.awaited, Some(Awaited::Field(_))) {
                    self.language = Language::of(text).unwrap_or(self.language);
                }
                self.history.begin(text);
                self.begin_turn().text = text.clone();
            }
            Input::Call(call) => {
                self.begin_turn().open_calls = [(String::new(), call.clone())].into()
            }
            Input::Routed { .. } => self.turn.iter_mut().for_each(|it| it.began_at = self.now),
            Input::ModelAnswered(reply) => self.open_calls(reply),
            Input::RunSeen(news) => self.note_run(work, news),
            Input::ToolAnswered(ToolOutcome::Done(_)) => {
                if let (
                    Some(Work::Calling {
                        is_notify: true, ..
                    }),
                    Some(turn),
                ) = (work, &mut self.turn)
                {
                    turn.receipt = Some(None);
                }
            }
            Input::ToolAnswered(_) | Input::ReferenceRead { .. } | Input::Failed { .. } => {}
        }
    }

    fn begin_turn(&mut self) -> &mut Turn {
        let skills = self.loaded_skills().map(String::from).collect();
        self.turn.insert(Turn {
            began_at: self.now,
            awaited: self.awaited.take(),
            skills,
            ..Turn::default()
        })
    }

    /// The ids are our own, since providers differ on what they give and on what they take back.
    fn open_calls(&mut self, ModelReply { text, calls, .. }: &ModelReply) {
        let Some(turn) = self.turn.as_mut().filter(|_| !calls.is_empty()) else {
            return;
        };
        let ids = (0..).map(|place| format!("c{:06}{place:02}", self.events));
        let mut calls = Vec::from_iter(ids.zip(calls.iter().cloned()));
        turn.open_calls.extend(calls.clone());
        // One bad name in the history would have every later request refused.
        for (_, call) in &mut calls {
            call.name = valid_name(&call.name);
        }
        let text = text.clone();
        self.history.add(Message::Assistant { text, calls });
    }

    fn close_call(&mut self, content: &str, is_error: bool) {
        let Some(turn) = &mut self.turn else { return };
        if let Some(receipt) = &mut turn.receipt {
            receipt.get_or_insert_with(|| content.to_owned());
        }
        if let Some((call, _)) = turn.open_calls.pop_front() {
            self.history.add(Message::Result {
                call,
                content: content.to_owned(),
                is_error,
            });
        }
    }

    fn put_on_top(&mut self, name: &str) {
        self.loaded.retain(|skill| skill.name != name);
        let loaded = Loaded {
            name: name.to_owned(),
            last_used: self.events,
            is_mid_task: true,
        };
        self.loaded.insert(0, loaded);
        if let Some(turn) = &mut self.turn {
            turn.skills.insert(name.to_owned());
        }
    }

    fn begin(&mut self, work: &Work) {
        let Some(turn) = &mut self.turn else { return };
        turn.work = Some(work.clone());
        match work {
            Work::Routing => {}
            Work::Reading { .. } => turn.references_read += 1,
            Work::Thinking { falls_back, apart } => {
                // The skills that routing switched away from have no say in this turn.
                if turn.rounds == 0 {
                    turn.skills = self.loaded.iter().map(|it| it.name.clone()).collect();
                }
                turn.rounds += 1;
                turn.falls_back = *falls_back;
                // After a choice, the message that it is about came a turn earlier.
                let turns = 1 + usize::from(matches!(turn.awaited, Some(Awaited::Choice { .. })));
                apart
                    .iter()
                    .for_each(|it| self.history.keep_apart(it, turns));
            }
            Work::Calling { skill, .. } => {
                *turn.calls_made.entry(skill.clone()).or_default() += 1;
                self.note_use(skill);
            }
            Work::Proposing {
                skill,
                workflow,
                input,
                key,
                ..
            } => {
                self.note_use(skill);
                if !self.proposals.iter().any(|earlier| earlier.key == *key) {
                    self.proposals.push(Proposal {
                        workflow: workflow.clone(),
                        input: input.clone(),
                        key: key.clone(),
                        news: None,
                    });
                }
            }
        }
    }

    fn note_use(&mut self, name: &str) {
        if let Some(skill) = self.loaded.iter_mut().find(|skill| skill.name == name) {
            (skill.last_used, skill.is_mid_task) = (self.events, false);
        }
    }

    fn note_run(&mut self, work: Option<Work>, news: &RunNews) {
        let is_its = |proposal: &&mut Proposal| match &work {
            Some(Work::Proposing { key, .. }) => proposal.key == *key,
            _ => proposal.news.iter().any(|known| known.run == news.run),
        };
        if let Some(proposal) = self.proposals.iter_mut().find(is_its) {
            proposal.news = Some(news.clone());
        }
    }

    fn end_turn(&mut self, answer: &Answer, awaits: &Option<Awaited>) {
        // Providers refuse a history in which a call has no result.
        while self.turn.iter().any(|turn| !turn.open_calls.is_empty()) {
            self.close_call("The turn ended here, with the answer that follows.", false);
        }
        self.history.say(&answer.text);
        (self.turn, self.awaited) = (None, awaits.clone());
        if let Some(top) = self.loaded.first_mut() {
            top.is_mid_task = match answer.kind {
                AnswerKind::Question => true,
                AnswerKind::Model => top.is_mid_task || answer.text.contains(['?', '？']),
                _ => false,
            };
        }
    }
}
