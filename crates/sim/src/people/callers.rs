//! Starting runs, and following each until it ends.

use std::sync::Arc;

use interlock_runtime::{Actor, RunId, RunView, StartRequest, Status, Value};

use super::{People, supervisor};
use crate::Fault;
use crate::clock::{sleep, span};
use crate::evidence::Ticket;
use crate::fleet::Miss;
use crate::shop::owner_of;

/// The last is an approver too.
const CALLERS: [&str; 3] = ["bot", "desk", "ann"];
const TICKETS_PER_ORDER: usize = 3;
const MOST_TRIES: usize = 8;

pub(super) fn input_of(ticket: &Ticket, amount: i64) -> Value {
    let lines = ticket.lines.iter().map(|line| line.as_str().into());
    Value::map([
        ("ticket", (ticket.number as i64).into()),
        ("order", ticket.order.into()),
        ("amount", amount.into()),
        ("lines", Value::list(lines)),
    ])
}

impl People {
    /// Returns once the last has been sent on its way.
    pub async fn bring_requests(self: &Arc<Self>, count: usize) {
        let (world, dice) = (&self.world, &self.world.dice);
        let (longest_gap, mut order) = (dice.pick([60, 120, 250]), 0);
        for number in 0..count {
            if !world.strikes(Fault::RaceOnOneOrder) {
                sleep(dice.within(0..=longest_gap * 3 / 2)).await;
                order = dice.below(count / TICKETS_PER_ORDER) as i64;
            }
            let ticket = self.draw_ticket(number, order);
            world.evidence().tickets.push(ticket);
            tokio::spawn(self.clone().pursue(number));
        }
    }

    fn draw_ticket(&self, number: usize, order: i64) -> Ticket {
        let (world, dice) = (&self.world, &self.world.dice);
        let subject = match world.strikes(Fault::OrderOfAnother) {
            true => owner_of(order + 100),
            false => owner_of(order),
        };
        let mut ticket = Ticket {
            number,
            began_at: world.clock.now(),
            workflow: dice.below(world.rules.workflows.len()),
            caller: dice.pick(CALLERS).to_owned(),
            session: format!("{subject}/{}", dice.below(3)),
            subject,
            key: dice.percent(85).then(|| format!("key{number}")),
            is_proposed: dice.percent(6),
            order,
            amount: dice.within(10..=150),
            lines: ["a", "b"][..dice.pick([0, 1, 2, 2])]
                .iter()
                .map(|line| (*line).to_owned())
                .collect(),
            ..Ticket::default()
        };
        if number > 0 && world.strikes(Fault::KeyReused) {
            let other = number - 1 - dice.below(number.min(4));
            (ticket.caller, ticket.key) =
                self.note(other, |it| (it.caller.clone(), it.key.clone()));
        }
        ticket
    }

    async fn pursue(self: Arc<Self>, ticket: usize) {
        let request = self.note(ticket, |it| {
            let workflow = &self.world.rules.workflows[it.workflow].name;
            let (input, by) = (input_of(it, it.amount), Actor::new(&it.caller, &[]));
            StartRequest {
                session: Some(it.session.clone()),
                key: it.key.clone(),
                proposed: it.is_proposed,
                ..StartRequest::new(workflow, input, by, &it.subject)
            }
        });
        if request.key.is_some() && self.world.strikes(Fault::KeyRepeated) {
            let (people, request) = (self.clone(), request.clone());
            let delay = self.world.dice.pick([0, 0, 3, 60, 5_000]);
            tokio::spawn(async move {
                sleep(delay).await;
                people.start(ticket, &request).await
            });
        }
        if let Some(run) = self.start(ticket, &request).await {
            self.follow(ticket, run).await;
        }
    }

    /// Only a request with a key is sent again after no answer.
    async fn start(&self, ticket: usize, request: &StartRequest) -> Option<RunView> {
        let dice = &self.world.dice;
        for _ in (0..MOST_TRIES).take_while(|_| !self.have_left()) {
            let call = self.ask(ticket, |engine| async move { engine.start(request).await });
            let outcome = match self.world.strikes(Fault::CallDropped) {
                true => tokio::time::timeout(span(dice.within(0..=60)), call).await,
                false => Ok(call.await),
            };
            match outcome.unwrap_or(Err(Miss::Unanswered)) {
                Ok(run) => return Some(run),
                Err(Miss::Unanswered) if request.key.is_none() => break,
                Err(_) => sleep(dice.within(200..=2_500)).await,
            }
        }
        None
    }

    async fn follow(self: &Arc<Self>, ticket: usize, mut run: RunView) {
        let (world, id) = (&self.world, run.id);
        let mut may_retry = true;
        while !self.have_left() {
            let is_retryable = run.can_retry && std::mem::take(&mut may_retry);
            let moved = if is_retryable && world.strikes(Fault::RunRetried) {
                self.retry(ticket, id).await
            } else if run.status.has_ended() {
                return;
            } else if world.strikes(Fault::RunCancelled) {
                self.cancel(ticket, id).await
            } else if run.confirmation.is_some() {
                self.confirm(ticket, &run).await
            } else if let Some(card) = run.approvals.get(world.dice.below(run.approvals.len())) {
                self.decide(ticket, card).await
            } else {
                if run.status == Status::InDoubt {
                    tokio::spawn(self.clone().resolve(run.clone()));
                }
                Err(Miss::Refused)
            };
            run = match moved {
                Ok(run) => run,
                Err(_) => self.look_later(ticket, id).await.unwrap_or(run),
            };
        }
    }

    async fn look_later(&self, ticket: usize, id: RunId) -> Result<RunView, Miss> {
        sleep(self.world.dice.within(1_000..=7_000)).await;
        let look =
            |engine: interlock_runtime::Engine| async move { engine.journal().run(id).await };
        self.ask(ticket, look).await
    }

    pub(super) async fn retry(&self, ticket: usize, id: RunId) -> Result<RunView, Miss> {
        (self.ask(ticket, |engine| async move {
            engine.retry(id, supervisor()).await
        }))
        .await
    }

    async fn cancel(&self, ticket: usize, id: RunId) -> Result<RunView, Miss> {
        let run = self.command(ticket, |engine, comment| async move {
            engine.cancel(id, supervisor(), Some(comment)).await
        });
        let run = run.await?;
        self.note(ticket, |it| it.was_stopped = true);
        Ok(run)
    }

    async fn confirm(&self, ticket: usize, run: &RunView) -> Result<RunView, Miss> {
        let digest = run.confirmation.as_ref().ok_or(Miss::Refused)?.digest;
        let (id, agrees, by) = (
            run.id,
            self.world.dice.percent(85),
            Actor::new(&run.caller, &[]),
        );
        sleep(self.world.dice.within(0..=1_500)).await;
        self.note(ticket, |it| it.may_have_agreed |= agrees);
        let run = self.ask(ticket, |engine| async move {
            engine.confirm(id, digest, agrees, by).await
        });
        let run = run.await?;
        self.note(ticket, |it| it.was_stopped |= !agrees);
        Ok(run)
    }
}
