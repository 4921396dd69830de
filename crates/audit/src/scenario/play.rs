//! Plays the tools, the people and the clock, as a case says.

use interlock_core::{Digest, RunId, Time};
use interlock_dag::{
    Actor, ApprovalView, Arrival, BackendTerms, Caller, Definitions, Edit, Input, Pause, Request,
    Resolution, Start, Status, Verdict, Vote, Wait, requests,
};
use interlock_spec::{AtCard, Case, CaseDecision, Given, Move};

use super::Mismatch;
use super::compare::{call_in_words, in_words};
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

    fn decide(&mut self, decision: &CaseDecision) -> Result<(), Mismatch> {
        let at = decision.at.unwrap_or(self.now);
        self.now = self.now.max(at);
        self.make(decision, at).map_err(|problem| {
            let expected = "the run asks for it, and takes it";
            Mismatch::new(decision.line, "a decision", expected, problem)
        })
    }

    fn make(&mut self, decision: &CaseDecision, at: Time) -> Result<(), String> {
        let by = person("operator".into(), Vec::new());
        let resolve = |by, resolution| Input::Resolve {
            by,
            resolution,
            comment: String::new(),
            digest: None,
        };
        let input = match &decision.does {
            Move::Approve(at) => self.vote(at, Verdict::Approve)?,
            Move::Reject(at) => self.vote(at, Verdict::Reject)?,
            Move::Edit(at, input) => {
                let (card, by) = self.at_card(at)?;
                Input::Edit(Edit {
                    approval: card.id,
                    digest: card.digest,
                    input: input.clone(),
                    by,
                    comment: None,
                })
            }
            Move::Confirm { agreed } => self.confirm(*agreed)?,
            Move::Applied(result) => {
                let result = result.clone();
                resolve(by, Resolution::Applied { result })
            }
            Move::NotApplied => resolve(by, Resolution::NotApplied),
            Move::Cancel => Input::Cancel { by, comment: None },
            Move::Retry => Input::Retry { by: Some(by) },
            Move::Wait(span) => {
                self.check_unended()?;
                self.now = self.now.max(at + *span);
                Input::Wake
            }
            Move::Event(name) => self.event(decision, |_, awaited| awaited == name)?,
            Move::Wake(step) => self.event(decision, |waiting, _| waiting == step)?,
            Move::Restart => self.restart(Input::Restart)?,
            Move::Takeover => self.restart(Input::Takeover)?,
            Move::Given(given) => {
                self.take(given);
                let is_freed = match self.stage.run.view().waiting_for {
                    Some(Wait::Pause(_)) => given.paused.is_some(),
                    Some(Wait::Run(_)) => given.locked.is_some(),
                    Some(
                        Wait::Approval
                        | Wait::Confirmation
                        | Wait::Timer(_)
                        | Wait::Until { .. }
                        | Wait::Outage(_),
                    )
                    | None => false,
                };
                if !is_freed || decision.before_reply.is_some() {
                    return self.check_may_go_on();
                }
                Input::Wake
            }
        };
        self.hear(input)
    }

    fn event(
        &self,
        decision: &CaseDecision,
        is_meant: impl Fn(&str, &str) -> bool,
    ) -> Result<Input, String> {
        let awaited = Vec::from_iter(self.stage.run.awaited_events());
        let Some((_, name)) = awaited.iter().find(|(step, name)| is_meant(step, name)) else {
            let names = Vec::from_iter(awaited.iter().map(|(_, name)| format!("`{name}`")));
            return Err(self.instead(&match names.is_empty() {
                true => "no event is waited for".to_owned(),
                false => format!("only {} would wake it", names.join(" or ")),
            }));
        };
        let id = format!("{}.{}", decision.line, self.stage.events.len());
        Ok(Input::Woken(Arrival {
            name: (*name).to_owned(),
            webhook: "case".to_owned(),
            digest: Digest::of([&id]),
            id: Some(id),
            received_at: self.now,
        }))
    }

    /// Gives the input that sets the run going again.
    fn restart(&mut self, how: Input) -> Result<Input, String> {
        self.check_unended()?;
        self.hear(how)?;
        Ok(Input::Wake)
    }

    fn check_unended(&self) -> Result<(), String> {
        match self.stage.run.status().has_ended() {
            true => Err(self.instead("there is nothing to wait for")),
            false => Ok(()),
        }
    }

    /// A run that has ended may yet be tried again.
    fn check_may_go_on(&self) -> Result<(), String> {
        match self.stage.run.view().can_retry {
            true => Ok(()),
            false => self.check_unended(),
        }
    }

    fn vote(&mut self, at: &AtCard, verdict: Verdict) -> Result<Input, String> {
        let (card, by) = self.at_card(at)?;
        Ok(Input::Vote(Vote::on(&card, verdict, by)))
    }

    fn at_card(&mut self, at: &AtCard) -> Result<(ApprovalView, Actor), String> {
        let mut open = self.stage.run.view().approvals.into_iter();
        let card = (open.find(|card| card.step == at.step))
            .ok_or_else(|| self.instead(&format!("`{}` is not open", at.step)))?;
        self.people += 1;
        let name = at.by.clone().unwrap_or(format!("person {}", self.people));
        let roles = at.roles.clone().unwrap_or(vec![card.role.clone()]);
        Ok((card, person(name, roles)))
    }

    fn confirm(&mut self, agreed: bool) -> Result<Input, String> {
        let asked = self.stage.run.view().confirmation;
        let asked = asked.ok_or_else(|| self.instead("the customer is not asked"))?;
        if let Some(step) = asked.step.filter(|_| agreed) {
            self.backend.pass(&step);
        }
        Ok(Input::Confirm {
            digest: asked.digest,
            agreed,
            by: self.stage.run.start().caller.actor.clone(),
        })
    }

    fn instead(&self, problem: &str) -> String {
        let events = self.stage.events.iter().map(|(_, event)| event);
        let outcome = in_words(&self.stage.run.view(), events);
        format!("{problem}; the run is {outcome}")
    }
}

fn person(name: String, roles: Vec<String>) -> Actor {
    Actor {
        name,
        roles,
        asserted_by: None,
    }
}
