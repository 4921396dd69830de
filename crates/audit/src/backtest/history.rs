//! A recorded run, as what the world said to it and when.

use std::collections::HashMap;
use std::sync::Arc;

use interlock_core::{RunId, Time};
use interlock_dag::{CallId, Event, Input, Reply, Request, Run, Setup, Start, apply, requests};
use interlock_spec::Plan;

use super::outcome::Outcome;
use super::trail::{Asking, CallKey, Footprint, Trail};
use crate::{Definitions, Flaw, Stream};

pub(super) struct History {
    pub id: RunId,
    pub plan: Arc<Plan>,
    pub start: Start,
    /// Never empty.
    pub beats: Vec<Beat>,
    pub trail: Trail,
    pub outcome: Outcome,
}

/// One input, with the questions that it led to.
pub(super) struct Beat {
    pub at: Time,
    pub cue: Cue,
    pub setup: Arc<Setup>,
    /// The answers about what runs share, and the changes to it.
    pub shared: Vec<Event>,
    /// The calls that were out afterwards.
    pub awaited: Vec<CallKey>,
    /// What it had written by its end.
    pub footprint: Footprint,
    pub deadline: Option<Time>,
    pub is_queued: bool,
    pub awaits_clearance: Option<String>,
}

pub(super) enum Cue {
    Start,
    Reply(Exchange),
    /// A vote, an edit or a confirmation, with what that person had before them.
    Word {
        input: Input,
        seen: Box<Asking>,
    },
    /// With the write that the person looked into.
    Resolution {
        input: Input,
        write: CallKey,
    },
    /// It means the same under any files.
    Plain(Input),
}

pub(super) struct Exchange {
    pub call: CallId,
    pub key: CallKey,
    pub footprint: Footprint,
    pub reply: Reply,
}

/// The keys of a run's calls, each worked out once.
#[derive(Default)]
pub(super) struct Keys(HashMap<CallId, CallKey>);

impl Keys {
    pub fn requests(&mut self, run: &Run) -> Vec<(CallKey, Request)> {
        let keyed = |request: Request| {
            let key = || CallKey::of(&request.tool.name, &request.args);
            (*self.0.entry(request.call).or_insert_with(key), request)
        };
        requests(run).map(keyed).collect()
    }
}

pub(super) fn start_of(stream: &Stream) -> Result<Start, Flaw> {
    match stream.entries().next().map(|it| it.parse()).transpose()? {
        Some(Event::Heard(Input::Start(start))) => Ok(*start),
        _ => Err(Flaw::at(
            stream.line,
            "the run does not begin with its start",
        )),
    }
}

impl History {
    pub fn read(id: RunId, stream: &Stream, definitions: &mut Definitions) -> Result<Self, Flaw> {
        let flaw = |problem: String| Flaw::at(stream.line, format!("{}: {problem}", stream.name));
        let start = start_of(stream)?;
        let plan = definitions.plan(start.definitions).map_err(flaw)?;
        let mut run = Run::new(id, plan.clone(), start.clone());
        let (mut trail, mut keys) = (Trail::default(), Keys::default());
        let (mut beats, mut setup) = (Vec::new(), Arc::<Setup>::default());
        let events = stream.events::<Event>()?;
        let follows = |event: &Event| !matches!(event, Event::Heard(_)) || is_shared(event);
        for events in events.chunk_by(|_, (_, next)| follows(next)) {
            let cue = Cue::of(&events[0].1, &trail, &keys)
                .ok_or_else(|| flaw("it has an answer to something that it never asked".into()))?;
            let mut began_under = setup.clone();
            for (place, (at, event)) in events.iter().enumerate() {
                apply(&mut run, *at, event);
                trail.note(*at, event);
                match event {
                    Event::SetupSeen(seen) => setup = Arc::new(seen.clone()),
                    Event::PausedByLimit(pause) => {
                        Arc::make_mut(&mut setup).paused.insert(pause.clone());
                    }
                    _ => {}
                }
                if place == 1 && matches!(event, Event::SetupSeen(_)) {
                    began_under = setup.clone();
                }
            }
            let shared = events.iter().map(|(_, event)| event);
            beats.push(Beat {
                at: events[0].0,
                cue,
                setup: began_under,
                shared: shared.filter(|it| is_shared(it)).cloned().collect(),
                awaited: Vec::from_iter(keys.requests(&run).into_iter().map(|(key, _)| key)),
                footprint: trail.footprint(),
                deadline: run.deadline(),
                is_queued: run.queued_behind().is_some(),
                awaits_clearance: run.awaited_clearance().map(str::to_owned),
            });
        }
        Ok(Self {
            outcome: Outcome::of(&run, &trail),
            id,
            plan,
            start,
            beats,
            trail,
        })
    }
}

impl Cue {
    fn of(event: &Event, trail: &Trail, keys: &Keys) -> Option<Self> {
        let Event::Heard(input) = event else {
            return None;
        };
        let word = |digest| {
            let seen = trail.open().find(|asking| asking.digest == digest)?;
            Some(Self::Word {
                input: input.clone(),
                seen: Box::new(seen.clone()),
            })
        };
        Some(match input {
            Input::Start(_) => Self::Start,
            Input::Reply { call, reply } => Self::Reply(Exchange {
                call: *call,
                key: *keys.0.get(call)?,
                footprint: trail.footprint(),
                reply: reply.clone(),
            }),
            Input::Vote(vote) => word(vote.digest)?,
            Input::Edit(edit) => word(edit.digest)?,
            Input::Confirm { digest, .. } => word(*digest)?,
            Input::Resolve { .. } => Self::Resolution {
                input: input.clone(),
                write: trail.footprint().unsettled?,
            },
            // A claim bars no vote, so all that it does to the run is to wake it.
            Input::Claim { .. } | Input::Release { .. } => Self::Plain(Input::Wake),
            Input::Restart
            | Input::Takeover
            | Input::Wake
            | Input::Woken(_)
            | Input::Cleared { .. }
            | Input::Cancel { .. }
            | Input::Retry { .. }
            | Input::Acknowledge { .. } => Self::Plain(input.clone()),
            Input::Answer(_) => return None,
        })
    }
}

fn is_shared(event: &Event) -> bool {
    matches!(event, Event::Heard(Input::Answer(_)))
        || event.budget().is_some()
        || event.is_about_session()
}
