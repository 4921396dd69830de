//! A run's events in plain words. Locks, budgets and other bookkeeping are left to its history.

pub(super) mod events;
pub(super) mod inputs;

use std::collections::HashMap;

use interlock_core::{Time, Value};
use interlock_dag::{Body, Event, Input, Reply};
use interlock_runtime::{HistoryEntry, HistoryView};
use interlock_spec::{Language, in_any_copy};

use super::{quoted, say};

/// Reads and replies are cut to this many characters. What a write sent is never cut.
const GLIMPSE: usize = 100;

pub struct Entry {
    /// Of its event in the history.
    pub seq: usize,
    pub at: Time,
    /// Empty for the run as a whole.
    pub step: String,
    pub tone: Tone,
    pub sentence: String,
    /// What was sent or answered. It follows the sentence.
    pub data: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Tone {
    Routine,
    Person,
    /// Its data is what will be or was written.
    Write,
    Trouble,
    Milestone,
}

impl Entry {
    /// The data as one line of JSON, cut short if it is long and no write's.
    pub fn glimpse(&self) -> Option<String> {
        let mut text = quoted(self.data.as_ref()?);
        let cut = text.char_indices().nth(GLIMPSE);
        if let Some((cut, _)) = cut.filter(|_| self.tone != Tone::Write) {
            text.replace_range(cut.., "…");
        }
        Some(text)
    }
}

pub fn timeline(history: &HistoryView, language: Language) -> Vec<Entry> {
    let (mut entries, mut reply) = (Vec::new(), None);
    let kinds = history
        .steps
        .iter()
        .map(|it| (in_any_copy(&it.id), &it.kind));
    let kinds: HashMap<_, _> = kinds.collect();
    for HistoryEntry { seq, at, event, .. } in &history.events {
        let step = events::step(event);
        let kind = kinds.get(&in_any_copy(&step)).map_or("", |kind| kind);
        let sentence = match event {
            Event::Heard(input) => {
                reply = body_of(input);
                inputs::sentence(language, input)
            }
            _ => events::sentence(language, event, kind),
        };
        let Some(sentence) = sentence else { continue };
        let entry = |sentence, data: Option<&Value>| Entry {
            seq: *seq,
            at: *at,
            step: step.clone(),
            tone: events::tone(event),
            sentence,
            data: data.cloned(),
        };
        let data = data_of(event, kind, &mut reply).into_iter();
        entries.extend(data.map(|data| entry(sentence.clone(), data)));
        if let Event::Stopped {
            detail: Some(detail),
            ..
        } = event
        {
            entries.push(entry(
                say!(language, "because {detail}", "原因：{detail}"),
                None,
            ));
        }
    }
    entries
}

fn body_of(input: &Input) -> Option<&Value> {
    match input {
        Input::Reply {
            reply:
                Reply::Answered {
                    body: Body::Json(body),
                    ..
                },
            ..
        } => Some(body),
        _ => None,
    }
}

/// One for each time that the event's sentence is told. `reply` is what the event follows from, and is shown once.
fn data_of<'a>(
    event: &'a Event,
    kind: &str,
    reply: &mut Option<&'a Value>,
) -> Vec<Option<&'a Value>> {
    vec![match event {
        Event::CallsPrepared { calls, .. } => {
            return calls.iter().map(|call| Some(&call.args)).collect();
        }
        Event::Heard(Input::Start(start)) => Some(&start.input),
        Event::StepDone { value, .. } if matches!(kind, "let" | "workflow") => Some(value),
        Event::CallAnswered { .. }
        | Event::CallFailed { .. }
        | Event::CallRetried { .. }
        | Event::PollMissed { .. }
        | Event::WriteMissed { .. }
        | Event::WriteUnsettled { .. }
        | Event::WriteDoubted { .. } => reply.take(),
        Event::WriteBegan { args, .. } => Some(args),
        Event::WriteLanded { result, .. } if *result != Value::Null => Some(result),
        Event::ConfirmationAsked(asked) if asked.show != Value::Map(Default::default()) => {
            Some(&asked.show)
        }
        Event::InputReplaced { input } => Some(input),
        _ => None,
    }]
}
