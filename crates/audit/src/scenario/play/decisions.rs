//! Makes a case's decisions: those of people, and those about the world outside the run.

use interlock_core::{Digest, Time};
use interlock_dag::{Actor, ApprovalView, Arrival, Edit, Input, Resolution, Verdict, Vote, Wait};
use interlock_spec::{AtCard, CaseDecision, Given, Move};

use super::{Player, person};
use crate::scenario::Mismatch;
use crate::scenario::compare::in_words;

impl Player<'_> {
    pub(super) fn decide(&mut self, decision: &CaseDecision) -> Result<(), Mismatch> {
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
                let wait = self.stage.run.view().waiting_for;
                let is_freed = wait.is_some_and(|wait| speaks_of(given, &wait));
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

fn speaks_of(given: &Given, wait: &Wait) -> bool {
    match wait {
        Wait::Pause(_) => given.paused.is_some(),
        Wait::Run(_) => given.locked.is_some(),
        Wait::Approval
        | Wait::Confirmation
        | Wait::Timer(_)
        | Wait::Until { .. }
        | Wait::Outage(_) => false,
    }
}
