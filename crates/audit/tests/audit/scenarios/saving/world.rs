//! A driver, a backend and people whose luck comes from a seed.

use std::time::Duration;

use interlock_audit::Stage;
use interlock_audit::scenario::Recording;
use interlock_core::{Digest, RunId, Time, Value};
use interlock_dag::shared::{Answer, Question, Turn};
use interlock_dag::*;
use interlock_spec::Checked;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{INPUT, answered, json, project};

/// Plays a driver in a world where one thing in `odds` goes wrong.
pub struct World {
    pub stage: Stage,
    now: Time,
    dice: TestRng,
    odds: u32,
    pub is_risky: bool,
    others_used: i64,
    /// For so many more calls.
    down_for: u32,
}

impl World {
    pub fn new(seed: u32, odds: u32, input: &str) -> Self {
        Self::of(project(), seed, odds, input)
    }

    pub fn of(project: &Checked, seed: u32, odds: u32, input: &str) -> Self {
        let plan = project.versions["swap"][0].clone();
        let now: Time = "2027-05-06T07:08:09.123Z".parse().unwrap();
        let start = Start {
            workflow: "swap".into(),
            version: "1.0.0".into(),
            definitions: Definitions {
                workflow: Digest::of([&plan.source]),
                catalogue: Digest::of([&plan.catalogue.source]),
            },
            input: json(input),
            caller: Caller {
                actor: Actor::new("host-9", &[]),
                subject: "customer-4711".into(),
                tier: (seed % 5 == 4).then(|| "timed".into()),
                session: "talk-77".into(),
            },
            dry_run: false,
            proposed: seed % 3 == 2,
            traceparent: None,
            event: None,
            batch: None,
        };
        let mut world = Self {
            stage: Stage::new(RunId::new(now, [seed as u8; 10]), plan, start.clone()),
            now,
            dice: TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8)),
            odds,
            is_risky: seed % 2 == 1,
            others_used: (seed / 2 % 10).into(),
            down_for: 0,
        };
        world.stage.setup.lock_timeout_ms = 24 * 3_600_000;
        world.stage.setup.backends =
            BackendTerms::of_each(&project.settings.as_ref().unwrap().backends);
        world.give(Input::Start(Box::new(start)));
        world
    }

    pub fn roll(&mut self, sides: u32) -> u32 {
        self.dice.next_u32() % sides
    }

    pub fn give(&mut self, input: Input) {
        let millis = self.roll(40).into();
        self.now = self.now + Duration::from_millis(millis);
        let [is_locked, is_spent, is_excluded] =
            [2, 4, 8].map(|rarity| self.roll(self.odds * rarity) == 1);
        let usual = self.others_used;
        let answer = |stage: &Stage, question| match question {
            Question::Turn { .. } => Answer::Turn(Turn {
                behind: is_locked.then(|| RunId::first_at(Time::default())),
                stalled: is_locked && millis % 2 == 0,
                ..Turn::default()
            }),
            Question::Budget { budget, .. } => {
                let spent = |(_, event): &&(Time, Event)| matches!(event, Event::BudgetSpent(hold) if hold.budget == budget);
                let own = stage.events.iter().filter(spent).count() as i64;
                let theirs = if is_spent { 999 } else { usual };
                Answer::Budget {
                    budget,
                    used: (own + theirs).into(),
                }
            }
            Question::Session { child } => Answer::on_session(stage.run.plan(), child, |plan| {
                plan.excludes.first().filter(|_| is_excluded).cloned()
            }),
        };
        // A denied input leaves no trace, as in the journal.
        drop(self.stage.hear(self.now, input, answer));
    }

    fn reply_to(&mut self, request: &Request) -> Reply {
        let cause = "it said SECRET".to_owned();
        // Single failures seldom spend a tool's attempts.
        if !self.stage.setup.backends.is_empty() && self.down_for == 0 && self.roll(6) == 0 {
            self.down_for = 3 + self.roll(5);
        }
        if self.down_for > 0 {
            self.down_for -= 1;
            let retry_at = self.now + Duration::from_secs(self.roll(40).into());
            return match self.roll(4) {
                0 => answered(503, "{}"),
                1 => Reply::Postponed { cause, retry_at },
                _ => Reply::NotSent { cause },
            };
        }
        if self.roll(self.odds) == 1 || request.write.is_some() && self.roll(self.odds) == 1 {
            return match self.roll(8) {
                0 => answered(404, r#""SECRET""#),
                1 => answered(422, "{}"),
                2 => answered(503, "{}"),
                3 => Reply::Answered {
                    status: 200,
                    body: Body::Unreadable { cause },
                    retry_at: None,
                },
                4 => Reply::NotSent { cause },
                5 => Reply::Answered {
                    status: 429,
                    body: Body::Empty,
                    retry_at: Some(self.now + Duration::from_secs(self.roll(90).into())),
                },
                _ => Reply::Lost { cause },
            };
        }
        let is_odd = self.roll(self.odds) == 1;
        let body = match request.tool.name.as_str() {
            "order" => format!(
                r#"{{"owner": "customer-4711", "left": {}, "phone": "+47 555 01 234", "country": "Norway", "card": "SECRET", "lines": [{{"sku": "a", "price": "SECRET"}}]}}"#,
                if is_odd { "4.00" } else { "400.00" }
            ),
            "risk" => format!(
                r#"{{"level": "{}"}}"#,
                if self.is_risky != is_odd {
                    "high"
                } else {
                    "low"
                }
            ),
            "payments" if self.roll(2) == 0 => format!(
                r#"{{"keys": ["{}"]}}"#,
                self.stage.run.id().write_key("pay")
            ),
            "payments" => r#"{"keys": []}"#.into(),
            _ => r#"{"echo": "SECRET"}"#.into(),
        };
        answered(200, &body)
    }

    fn interfere(&mut self) {
        let by = Actor::new("ops", &[]);
        match self.roll(5) {
            0 => self.give(Input::Cancel { by, comment: None }),
            1 => drop(self.stage.setup.paused.insert(Pause::Tool("pay".into()))),
            2 => drop(
                self.stage
                    .setup
                    .paused
                    .insert(Pause::Caller("host-9".into())),
            ),
            _ => {
                self.give(Input::Restart);
                self.give(Input::Wake);
            }
        }
    }

    pub fn come_to_rest(&mut self) {
        while self.stage.run.status() == Status::Running || requests(&self.stage.run).count() > 0 {
            let calls = Vec::from_iter(requests(&self.stage.run));
            if self.roll(self.odds * 2) == 1 {
                self.interfere();
            } else if let Some(backend) = self.stage.run.awaited_clearance().map(str::to_owned) {
                let waited_long = self.roll(8) == 0;
                self.give(Input::Cleared {
                    backend,
                    waited_long,
                });
            } else if calls.is_empty() {
                if self.stage.run.queued_behind().is_none() {
                    self.now = self.stage.run.deadline().unwrap();
                }
                self.give(Input::Wake);
            } else {
                let request = &calls[self.roll(calls.len() as u32) as usize];
                self.now = self.now.max(request.not_before);
                let (call, reply) = (request.call, self.reply_to(request));
                self.give(Input::Reply { call, reply });
            }
        }
    }

    pub fn decide(&mut self) {
        let minutes = self.roll(20);
        self.now = self.now + Duration::from_mins(minutes.into());
        let (view, roll) = (self.stage.run.view(), self.roll(10));
        let by = Actor::new(&format!("clerk-{}", self.roll(1000)), &["finance"]);
        let resolve = |by, resolution| Input::Resolve {
            by,
            resolution,
            comment: "SECRET".into(),
            digest: None,
        };
        let input = match (view.approvals.first(), &view.confirmation) {
            _ if view.can_retry && roll < 5 => Input::Retry { by: Some(by) },
            _ if view.in_doubt.is_some() && roll < 8 => resolve(
                by,
                Resolution::Applied {
                    result: Value::Null,
                },
            ),
            _ if view.in_doubt.is_some() => resolve(by, Resolution::NotApplied),
            _ if view.status.has_ended() => return,
            _ if roll < 4 && self.stage.run.awaited_events().count() > 0 => Input::Woken(Arrival {
                name: "risk:A1".into(),
                webhook: "SECRET".into(),
                id: Some("SECRET".into()),
                digest: Digest::of([self.now.to_string()]),
                received_at: self.now,
            }),
            (Some(card), _) if roll == 0 => Input::Vote(Vote::on(card, Verdict::Reject, by)),
            (Some(card), _) if roll == 1 => Input::Edit(Edit {
                approval: card.id,
                digest: card.digest,
                input: json(&INPUT.replace("5.50", "3")),
                by,
                comment: Some("SECRET".into()),
            }),
            (Some(card), _) if roll < 9 => Input::Vote(Vote::on(card, Verdict::Approve, by)),
            (_, Some(asked)) if roll < 9 => Input::Confirm {
                digest: asked.digest,
                agreed: roll > 0,
                by: Actor::new("host-9", &[]),
            },
            _ => {
                self.stage.setup.paused.clear();
                self.now = self.now + Duration::from_hours(self.roll(6).into());
                Input::Wake
            }
        };
        self.give(input);
    }

    pub fn recording(&self) -> Recording {
        Recording {
            id: self.stage.run.id(),
            plan: self.stage.run.plan().clone(),
            events: self.stage.events.clone(),
        }
    }
}
