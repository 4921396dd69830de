//! The part of a conversation that led to a run.

use interlock_core::{ConversationId, RunId, Time};
use interlock_freeform::{Event, Input, Work};

use super::bounds::{MAX_LISTED, clipped};
use super::{Proposed, Proposer, Utterance};

impl Proposed {
    /// The first proposal in this conversation that came to that run.
    pub fn find(
        run: RunId,
        conversation: ConversationId,
        events: &[(Time, Event)],
    ) -> Option<Self> {
        let (place, skill) =
            events
                .windows(2)
                .enumerate()
                .find_map(|(place, pair)| match pair {
                    [
                        (_, Event::Began(Work::Proposing { skill, .. })),
                        (_, Event::Heard(Input::RunSeen(news))),
                    ] if news.run == run => Some((place, skill)),
                    _ => None,
                })?;
        let before = || events[..place].iter().rev();
        let proposer = before().find_map(|(_, event)| match event {
            Event::Heard(Input::ModelAnswered(_)) => Some(Proposer::Model),
            Event::Heard(Input::Call(_)) => Some(Proposer::Agent),
            Event::Heard(Input::Message { .. }) => Some(Proposer::Skill),
            _ => None,
        })?;
        let loaded = before().find_map(|(_, event)| match event {
            Event::SkillLoaded { skill: mark, .. } if mark.name == *skill => Some(mark),
            _ => None,
        });
        let said = before().filter(|_| proposer != Proposer::Agent);
        let mut said = said.filter_map(utterance);
        let mut messages = Vec::from_iter(said.by_ref().take(MAX_LISTED));
        messages.reverse();
        Some(Self {
            conversation,
            proposer,
            skill: skill.clone(),
            skill_version: loaded.and_then(|mark| mark.version.clone()),
            messages,
            earlier_messages: said.count(),
        })
    }
}

fn utterance((at, event): &(Time, Event)) -> Option<Utterance> {
    let (is_the_customers, text) = match event {
        Event::Heard(Input::Message { text, .. }) => (true, text),
        Event::Answered { answer, .. } | Event::Reported(answer) => (false, &answer.text),
        _ => return None,
    };
    Some(Utterance {
        at: *at,
        is_the_customers,
        text: clipped(text),
    })
}
