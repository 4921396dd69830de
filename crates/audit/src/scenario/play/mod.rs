//! Plays the tools, the people and the clock, as a case says.

mod decisions;

use interlock_core::{Digest, RunId, Time};
use interlock_dag::{
    Actor, BackendTerms, Caller, Definitions, Input, Pause, Request, Start, Status, requests,
};
use interlock_spec::{Case, CaseDecision, Given};

use super::Mismatch;
use super::compare::call_in_words;
use super::others::Others;
use super::replies::{Backend, Choice};
use crate::Stage;

/// Replies, timers and decisions of one case.
const MAX_MOVES: usize = 100_000;

pub(super) struct Player<'c> {
    case: &'c Case,
    pub stage: Stage,
    pub now: Time,
    backend: Backend<'c>,
    others: Others,
    people: usize,
}

impl<'c> Player<'c> {
    pub fn new(case: &'c Case) -> Self {
        let (plan, id) = (&case.plan, case.run_id.unwrap_or(RunId::first_at(case.now)));
        let start = Start {
            workflow: plan.name.clone(),
            version: plan.version.clone(),
            definitions: Definitions {
                workflow: Digest::of([&plan.source]),
                catalogue: Digest::of([&plan.catalogue.source]),
            },
            input: case.input.clone(),
            caller: Caller {
                actor: person(case.caller.clone(), case.roles.clone()),
                subject: case.subject.clone(),
                tier: case.tier.clone(),
                session: case.session.clone().unwrap_or(id.to_string()),
            },
            dry_run: false,
            proposed: case.proposed,
            traceparent: None,
            event: None,
            batch: None,
        };
        let mut stage = Stage::new(id, plan.clone(), start);
        stage.setup.lock_timeout_ms = case.lock_timeout.as_millis().try_into().unwrap_or(u64::MAX);
        stage.setup.backends = BackendTerms::of_each(&case.backends);
        Self {
            case,
            stage,
            now: case.now,
            backend: Backend::new(case),
            others: Others::default(),
            people: 0,
        }
    }

    /// Fails where the case and the run cannot go on together.
    pub fn play(&mut self) -> Result<(), Mismatch> {
        let case = self.case;
        let in_run = |problem| Mismatch::new(case.line, "the run", "it goes on", problem);
        self.take(&case.given);
        let start = Input::Start(Box::new(self.stage.run.start().clone()));
        self.hear(start).map_err(in_run)?;
        let mut decisions = case.decisions.iter().peekable();
        for _ in 0..MAX_MOVES {
            let next_reply = Some(self.backend.number);
            let in_line = self.stage.run.awaited_clearance().map(str::to_owned);
            let is_due = |it: &&CaseDecision| match in_line {
                Some(_) => it.in_line && it.before_reply.or(next_reply) == next_reply,
                None => it.before_reply == next_reply,
            };
            if let Some(decision) = decisions.next_if(is_due) {
                self.decide(decision)?;
            } else if let Some(backend) = in_line {
                let cleared = Input::Cleared {
                    backend,
                    waited_long: false,
                };
                self.hear(cleared).map_err(in_run)?;
            } else if let Some((request, choice)) = self.next_call()? {
                self.reply(&request, choice).map_err(in_run)?;
            } else if let Some(deadline) = self.short_pause() {
                self.now = self.now.max(deadline);
                self.hear(Input::Wake).map_err(in_run)?;
            } else if let Some(decision) = decisions.next() {
                if let Some(number) = decision.before_reply {
                    let expected = format!("it is made before reply {number}");
                    let happened =
                        format!("the run came to rest before reply {}", self.backend.number);
                    return Err(Mismatch::new(
                        decision.line,
                        "a decision",
                        expected,
                        happened,
                    ));
                }
                self.decide(decision)?;
            } else {
                return Ok(());
            }
        }
        Err(in_run(format!(
            "it passed the limit of {MAX_MOVES} replies and timers"
        )))
    }

    pub fn left_over(&self) -> Vec<Mismatch> {
        let replies = self.backend.left_over().into_iter();
        replies.chain(self.others.left_over()).collect()
    }

    fn hear(&mut self, input: Input) -> Result<(), String> {
        let (seen, others) = (self.stage.events.len(), &mut self.others);
        let answer = |stage: &Stage, question| others.answer(stage, question);
        let heard = self.stage.hear(self.now, input, answer);
        for (_, event) in self.stage.events.iter().skip(seen) {
            self.backend.see(event);
        }
        heard.map_err(|denied| denied.to_string())
    }

    /// A run that counts as `waiting` needs the case to say that time passes.
    fn short_pause(&self) -> Option<Time> {
        let run = &self.stage.run;
        run.deadline().filter(|_| run.status() == Status::Running)
    }

    /// A call needs no reply if a parallel branch stops the run meanwhile, so those with one go first.
    fn next_call(&self) -> Result<Option<(Request, Choice<'c>)>, Mismatch> {
        let calls = Vec::from_iter(requests(&self.stage.run));
        let answerable = (calls.iter()).filter_map(|call| Some((call, self.backend.choose(call)?)));
        let first = answerable.min_by_key(|(call, choice)| (self.arrival(call, choice), call.call));
        match (first, calls.first()) {
            (Some((call, choice)), _) => Ok(Some((call.clone(), choice))),
            (None, None) => Ok(None),
            (None, Some(call)) => Err(Mismatch::new(
                self.case.line,
                "a call with no reply",
                format!("a reply under `replies` for {}", call.tool.name),
                call_in_words(&call.tool.name, &call.args),
            )),
        }
    }

    fn arrival(&self, call: &Request, choice: &Choice) -> Time {
        (self.now.max(call.not_before)).max(choice.reply.at.unwrap_or_default())
    }

    fn reply(&mut self, request: &Request, choice: Choice<'c>) -> Result<(), String> {
        self.now = self.arrival(request, &choice);
        let (call, reply) = (request.call, self.backend.give(choice, self.now));
        self.hear(Input::Reply { call, reply })
    }

    fn take(&mut self, given: &Given) {
        self.others.take(given);
        let pause = |name: &String| match self.case.plan.member(name).is_some() {
            true => Pause::Workflow(name.clone()),
            false => Pause::Tool(name.clone()),
        };
        if let Some(names) = &given.paused {
            self.stage.setup.paused = names.iter().map(pause).collect();
        }
    }
}

fn person(name: String, roles: Vec<String>) -> Actor {
    Actor {
        name,
        roles,
        asserted_by: None,
    }
}
