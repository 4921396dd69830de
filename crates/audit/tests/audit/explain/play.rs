//! One run on the real executor, a second at a time, with a catalogue that a test can change.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use interlock_audit::{Origin, RunRecord, Story};
use interlock_core::{Decimal, Digest, RunId, Time, Value};
use interlock_dag::shared::{Answer, Question, Turn};
use interlock_dag::{
    Actor, Body, Caller, Definitions, Effect, Event, Input, Moment, Reply, Request, Run, Setup,
    Start, Verdict, Vote, decide_and_apply, pending,
};
use interlock_spec::{Catalogue, Plan};

pub const TOOLS: &str = include_str!("tools.yaml");

pub struct Play {
    pub run: Run,
    pub events: Vec<(Time, Event)>,
    /// Of every budget.
    pub used: Decimal,
    now: Time,
    setup: Setup,
    catalogues: BTreeMap<Digest, Arc<Catalogue>>,
}

pub fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

impl Play {
    /// `workflow` lacks its name and version.
    pub fn new(workflow: &str, input: Value) -> Self {
        let (catalogue, now) = (
            Catalogue::restore(TOOLS).unwrap(),
            Time::from_millis(1 << 40),
        );
        let source = format!("name: test\nversion: 1.0.0\n{workflow}");
        let start = Start {
            workflow: "test".into(),
            version: "1.0.0".into(),
            definitions: Definitions {
                workflow: Digest::of([&source]),
                catalogue: Digest::of([TOOLS]),
            },
            input,
            caller: Caller {
                actor: Actor::new("job", &[]),
                subject: "c-1".into(),
                tier: None,
                session: "s".into(),
            },
            dry_run: false,
            proposed: false,
            traceparent: None,
            event: None,
            batch: None,
        };
        let plan = Plan::restore(&source, catalogue).unwrap();
        let mut play = Self {
            run: Run::new(RunId::new(now, [7; 10]), plan, start.clone()),
            events: Vec::new(),
            used: Decimal::ZERO,
            now,
            setup: Setup::default(),
            catalogues: BTreeMap::new(),
        };
        play.put_in_force(TOOLS);
        play
    }

    pub fn started(mut self) -> Self {
        self.hear(Input::Start(Box::new(self.run.start().clone())));
        self
    }

    pub fn put_in_force(&mut self, tools: &str) {
        self.setup.catalogue = Digest::of([tools]);
        self.setup.lock_timeout_ms = 60_000;
        (self.catalogues).insert(self.setup.catalogue, Catalogue::restore(tools).unwrap());
    }

    pub fn hear(&mut self, input: Input) {
        self.now = self.now + Duration::from_secs(1);
        let mut next = Some(input);
        while let Some(input) = next {
            let moment = Moment {
                now: self.now,
                setup: &self.setup,
                catalogue: &self.catalogues[&self.setup.catalogue],
            };
            let (run, decision) = decide_and_apply(self.run.clone(), moment, input).unwrap();
            self.run = run;
            (self.events).extend(decision.events.into_iter().map(|it| (decision.at, it)));
            next = decision.question.map(|question| {
                Input::Answer(match question {
                    Question::Turn { .. } => Answer::Turn(Turn::default()),
                    Question::Session { .. } => Answer::Session { excluded_by: None },
                    Question::Budget { budget, .. } => Answer::Budget {
                        budget,
                        used: self.used,
                    },
                })
            });
        }
    }

    /// Answers calls, with a status and a body, until the run asks for none.
    pub fn serve(&mut self, mut backend: impl FnMut(&Request) -> (u16, Value)) {
        while let Some(Effect::Send(request)) = pending(&self.run).first() {
            let (status, body) = backend(request);
            let reply = Reply::Answered {
                status,
                body: Body::Json(body),
                retry_at: None,
            };
            let call = request.call;
            self.hear(Input::Reply { call, reply });
        }
    }

    /// Every order has this much left, and every write lands.
    pub fn serve_orders_with(&mut self, left: i64) {
        self.serve(|_| (200, Value::map([("left", left.into())])));
    }

    pub fn vote(&mut self, verdict: Verdict, name: &str) {
        let card = self.run.approvals(self.now).next().unwrap();
        let by = Actor::new(name, &["finance"]);
        self.hear(Input::Vote(Vote::on(&card, verdict, by)));
    }

    pub fn story(&self) -> Story {
        let record = RunRecord {
            id: self.run.id(),
            plan: self.run.plan().clone(),
            events: self.events.clone(),
            catalogues: self.catalogues.clone(),
            origin: Origin::NotFound,
        };
        record.story().unwrap()
    }
}
