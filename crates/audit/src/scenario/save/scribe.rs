//! Following a recorded run, to take down its transcript.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{Decimal, Time, Value};
use interlock_dag::shared::Answer;
use interlock_dag::{
    Actor, Event, Input, Pause, Resolution, Run, Status, Verdict, apply, requests,
};

use super::Recording;
use super::transcript::{Changes, Decided, Did, Heard, Transcript};
use crate::scenario::others::Limits;

/// What the case has said so far of other runs and operators.
#[derive(Default)]
struct Said {
    used: BTreeMap<String, Decimal>,
    wrote: Option<Option<String>>,
    paused: BTreeSet<String>,
    locked: bool,
}

struct Scribe {
    run: Run,
    limits: Limits,
    said: Said,
    is_queued: bool,
    given: Changes,
    replies: Vec<Heard>,
    decisions: Vec<Decided>,
    has_restarted: bool,
}

/// `None` if the recording does not begin with its start.
pub(super) fn transcribe(recording: &Recording) -> Option<Transcript> {
    let (started_at, Event::Heard(Input::Start(start))) = recording.events.first()? else {
        return None;
    };
    let mut scribe = Scribe {
        run: Run::new(recording.id, recording.plan.clone(), (**start).clone()),
        limits: Limits::default(),
        said: Said::default(),
        is_queued: false,
        given: Changes::default(),
        replies: Vec::new(),
        decisions: Vec::new(),
        has_restarted: false,
    };
    let is_new =
        |event: &Event| matches!(event, Event::Heard(it) if !matches!(it, Input::Answer(_)));
    for events in recording.events.chunk_by(|_, (_, next)| !is_new(next)) {
        scribe.note(events);
    }
    scribe.replies.sort_by_key(|heard| heard.call);
    let given = (scribe.run).inputs_of_children(recording.events.iter().map(|(_, it)| it));
    Some(Transcript {
        inputs_of_children: (given.into_iter().map(|(name, it)| (name.to_owned(), it))).collect(),
        start: (**start).clone(),
        started_at: *started_at,
        view: scribe.run.view(),
        given: scribe.given,
        replies: scribe.replies,
        decisions: scribe.decisions,
        calls: calls_prepared(recording),
    })
}

fn calls_prepared(recording: &Recording) -> Vec<(String, Value)> {
    let mut all = Vec::new();
    let mut add = |tool: &str, args: &Value| all.push((tool.to_owned(), args.clone()));
    for (_, event) in &recording.events {
        match event {
            Event::CallsPrepared { tool, calls, .. } => {
                calls.iter().for_each(|it| add(tool, &it.args))
            }
            Event::UndoPrepared { tool, args, .. } | Event::ProbeAsked { tool, args, .. } => {
                add(tool, args)
            }
            Event::ApprovalAsked(asked) => {
                asked.writes.iter().for_each(|it| add(&it.tool, &it.args))
            }
            _ => {}
        }
    }
    all
}

impl Scribe {
    /// `events` are one input, and all that followed from it.
    fn note(&mut self, events: &[(Time, Event)]) {
        let Some((at, Event::Heard(input))) = events.first() else {
            return;
        };
        let (at, was_queued) = (*at, self.is_queued);
        let was_held = self.run.held_by().is_some();
        let is_busy = self.run.status() == Status::Running && !was_queued;
        let is_polling = self.run.status() == Status::Waiting && requests(&self.run).count() > 0;
        let before_reply = self.replies.len() + 1;
        let in_line = self.run.awaited_clearance().is_some();
        let decided = |does, is_implied| Decided {
            at,
            before_reply,
            interrupts: is_busy || is_polling,
            in_line,
            is_implied,
            does,
        };
        let (heard, did) = (self.heard(at, input), self.did(input));
        let changes = self.follow(events);
        let follows_restart = std::mem::replace(&mut self.has_restarted, input.is_restart());
        if matches!(input, Input::Start(_)) {
            (self.given.paused, self.given.locked) = (changes.paused, changes.locked);
            return;
        }
        let frees = was_held && changes.paused.is_some() || was_queued && changes.locked.is_some();
        if changes != Changes::default() {
            // A restart wakes the run itself, and must find the world as it was found then.
            let place =
                self.decisions.len() - usize::from(follows_restart && *input == Input::Wake);
            self.decisions
                .insert(place, decided(Did::Given(changes), false));
        }
        let moves = events.iter().any(|(_, it)| is_progress(it, was_queued));
        if let Some(heard) = heard {
            self.replies.push(heard);
        } else if let Some(did) = did {
            self.decisions.push(decided(did, false));
        } else if *input == Input::Wake && moves && !follows_restart {
            self.decisions.push(decided(Did::Wait, is_busy || frees));
        }
    }

    fn heard(&self, at: Time, input: &Input) -> Option<Heard> {
        let Input::Reply { call, reply } = input else {
            return None;
        };
        requests(&self.run)
            .find(|request| request.call == *call)
            .map(|request| Heard {
                call: *call,
                number: self.replies.len() + 1,
                at,
                tool: request.tool,
                args: request.args,
                reply: reply.clone(),
            })
    }

    fn did(&self, input: &Input) -> Option<Did> {
        let at_card = |verb, approval, by: &Actor, input: Option<&Value>| {
            let mut open = self.run.view().approvals.into_iter();
            let card = open.find(|card| card.id == approval)?;
            Some(Did::AtCard {
                verb,
                has_role: by.roles.contains(&card.role),
                step: card.step,
                by: by.clone(),
                input: input.cloned(),
            })
        };
        Some(match input {
            Input::Vote(vote) => match vote.verdict {
                Verdict::Approve => at_card("approve", vote.approval, &vote.by, None)?,
                Verdict::Reject => at_card("reject", vote.approval, &vote.by, None)?,
            },
            Input::Edit(edit) => at_card("edit", edit.approval, &edit.by, Some(&edit.input))?,
            Input::Confirm { agreed: true, .. } => Did::Word("customer", "agree"),
            Input::Confirm { agreed: false, .. } => Did::Word("customer", "decline"),
            Input::Resolve { resolution, .. } => match resolution {
                Resolution::Applied { result } => {
                    let tool = self.run.tool_at(&self.run.view().in_doubt?.site)?;
                    Did::Applied(tool.clone(), result.clone())
                }
                Resolution::NotApplied => Did::Word("resolve", "not_applied"),
            },
            Input::Cancel { .. } => Did::Word("operator", "cancel"),
            Input::Retry { by: None } if self.run.outage().is_some() => Did::Wait,
            Input::Retry { .. } => Did::Word("operator", "retry"),
            Input::Woken(arrival) => {
                let mut awaited = self.run.awaited_events();
                Did::Wake(
                    awaited
                        .find(|(_, name)| *name == arrival.name)?
                        .0
                        .to_owned(),
                )
            }
            // After either, the run reads its facts again.
            Input::Restart
            | Input::Cleared {
                waited_long: true, ..
            } => Did::Word("engine", "restart"),
            Input::Takeover => Did::Word("engine", "takeover"),
            Input::Start(_)
            | Input::Wake
            | Input::Reply { .. }
            | Input::Answer(_)
            | Input::Cleared { .. }
            | Input::Claim { .. }
            | Input::Release { .. }
            | Input::Acknowledge { .. } => return None,
        })
    }

    /// Applies the events, and gives what they show to have changed outside the run.
    fn follow(&mut self, events: &[(Time, Event)]) -> Changes {
        let mut changes = Changes::default();
        for (at, event) in events {
            match event {
                Event::Heard(Input::Answer(answer)) => self.learn(answer, *at, &mut changes),
                Event::SetupSeen(setup) => {
                    let paused = setup.paused.iter().map(|pause| self.name_of(pause));
                    let paused = BTreeSet::from_iter(paused);
                    if paused != self.said.paused {
                        changes.paused = Some(paused.iter().cloned().collect());
                        self.said.paused = paused;
                    }
                }
                Event::PausedByLimit(pause) => drop(self.said.paused.insert(self.name_of(pause))),
                Event::LocksQueued { .. } => self.is_queued = true,
                Event::LocksTaken { .. } | Event::LocksReleased { .. } => self.is_queued = false,
                _ => {}
            }
            self.limits.see(*at, event);
            apply(&mut self.run, *at, event);
        }
        changes
    }

    /// A pause of the caller or of everything holds the same writes as one of the workflow.
    fn name_of(&self, pause: &Pause) -> String {
        match pause {
            Pause::Tool(name) | Pause::Workflow(name) => name.clone(),
            Pause::Caller(_) | Pause::Everything | Pause::Shutdown | Pause::OldCatalogue => {
                self.run.plan().name.clone()
            }
        }
    }

    /// What is first asked late may as well have been so from the start.
    fn learn(&mut self, answer: &Answer, at: Time, changes: &mut Changes) {
        match answer {
            Answer::Turn(turn) => {
                let locked = turn.behind.is_some() || turn.free_at > at;
                if locked != std::mem::replace(&mut self.said.locked, locked) {
                    changes.locked = Some(locked);
                }
            }
            Answer::Budget { budget, used } => {
                let theirs = used.saturating_sub(self.limits.own(budget).used(None));
                let (name, theirs) = (
                    self.limits.name_of(self.run.plan(), budget),
                    theirs.max(Decimal::ZERO),
                );
                match self.said.used.insert(name.clone(), theirs) {
                    None if !theirs.is_zero() => drop(self.given.used.insert(name, theirs)),
                    Some(earlier) if earlier != theirs => drop(changes.used.insert(name, theirs)),
                    None | Some(_) => {}
                }
            }
            Answer::ChildSession {
                excluded_by: None, ..
            } => {}
            Answer::Session { excluded_by } | Answer::ChildSession { excluded_by, .. } => {
                let wrote = Vec::from_iter(excluded_by.clone());
                match self.said.wrote.replace(excluded_by.clone()) {
                    None if !wrote.is_empty() => self.given.wrote = Some(wrote),
                    Some(earlier) if earlier != *excluded_by => changes.wrote = Some(wrote),
                    None | Some(_) => {}
                }
            }
        }
    }
}

/// Whether a case's run must be woken for it. In a case, a run in a lock's queue is always parked.
fn is_progress(event: &Event, is_queued: bool) -> bool {
    match event {
        Event::Heard(_) | Event::SetupSeen(_) | Event::ApprovalReminded { .. } => false,
        Event::Parked(_) | Event::Unparked => !is_queued,
        _ => true,
    }
}
