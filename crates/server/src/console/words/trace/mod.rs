//! A conversation's events in plain words, turn by turn.

mod causes;
mod teller;

use interlock_core::{RunId, Time, Value};
use interlock_freeform::{Event, Input, Work};
use interlock_runtime::{Trace, TraceEntry};
use interlock_spec::Language;

pub use self::causes::denial_kind;
use self::teller::Teller;
use super::{Tone, say};

/// The opening, a turn, or news between two turns.
pub struct Passage {
    pub title: String,
    pub at: Time,
    pub lines: Vec<Line>,
}

pub struct Line {
    /// Who or what it tells of, such as the model or a tool.
    pub topic: String,
    pub tone: Tone,
    pub sentence: String,
    /// It follows the sentence.
    pub detail: Option<Detail>,
}

pub enum Detail {
    /// It may be a customer's or a model's, and must not pass for our own words.
    Text(String),
    Data(Value),
    Run(RunId),
}

pub fn trace(trace: &Trace, language: Language) -> Vec<Passage> {
    let (mut passages, mut turns) = (Vec::<Passage>::new(), 0);
    let mut teller = Teller::new(language, trace.conversation.channel);
    let mut is_in_a_turn = false;
    for (place, TraceEntry { at, event, .. }) in trace.events.iter().enumerate() {
        let title = match event {
            Event::Heard(Input::Open(_)) => Some(say!(language, "Opening", "开始")),
            Event::Heard(Input::Message { .. } | Input::Call(_)) => {
                (turns, is_in_a_turn) = (turns + 1, true);
                Some(say!(language, "Turn {turns}", "第 {turns} 轮"))
            }
            Event::Heard(_) if !is_in_a_turn => Some(say!(language, "News", "后续进展")),
            _ => None,
        };
        is_in_a_turn &= !matches!(event, Event::Answered { .. });
        passages.extend(title.map(|title| Passage {
            title,
            at: *at,
            lines: Vec::new(),
        }));
        teller.tell(event);
        if matches!(event, Event::Heard(Input::Message { skill: None, .. }))
            && !is_routed(&trace.events[place + 1..])
        {
            teller.tell_of_no_routing();
        }
        if is_in_a_turn && place + 1 == trace.events.len() {
            teller.tell_of_no_answer();
        }
        if let Some(passage) = passages.last_mut() {
            passage.lines.append(&mut teller.lines);
        }
    }
    passages
}

/// Of the events that follow a message.
fn is_routed(events: &[TraceEntry]) -> bool {
    let events = events.iter().map(|entry| &entry.event);
    let mut decided = events.take_while(|event| !matches!(event, Event::Heard(_)));
    decided.any(|event| matches!(event, Event::Began(Work::Routing)))
}
