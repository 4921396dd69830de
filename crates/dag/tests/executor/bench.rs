//! Plays the driver, the backend and the clock for one run.

use std::sync::Arc;
use std::time::Duration;

use interlock_core::{Decimal, Digest, RunId, Time, Value};
use interlock_dag::shared::{Answer, Question, Session, Turn};
use interlock_dag::*;
use interlock_spec::{Catalogue, Plan, SourceFile, Sources, check};

pub const TOOLS: &str = include_str!("tools.yaml");

pub const HOUR: u64 = 3_600;

pub const ORDER: &str = r#"
- { id: order, call: order, with: { id: "${{ input.id }}" }, refusal: Not found. }
- { id: owner, gate: steps.order.owner == caller.subject }"#;
pub const PAY: &str = r#"
- { id: pay, call: pay, with: { id: "${{ input.id }}", amount: "${{ input.amount }}" } }"#;
pub const REVIEW: &str = r#"
- { id: review, approval: { role: finance, expires: 2h, show: { left: "${{ steps.order.left }}" } } }"#;
pub const AGREE: &str = r#"
- { id: agree, if: caller.proposed, confirm: { show: { left: "${{ steps.order.left }}" } } }"#;

/// A step that calls `tool` on the input's id, with any further keys.
pub fn call(id: &str, tool: &str, more: &str) -> String {
    format!("\n- {{ id: {id}, call: {tool}, with: {{ id: \"${{{{ input.id }}}}\" }}, {more} }}")
}

pub fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

pub fn answered(status: u16, body: &str) -> Reply {
    let body = if body.is_empty() {
        Body::Empty
    } else {
        Body::Json(json(body))
    };
    Reply::Answered {
        status,
        body,
        retry_at: None,
    }
}

pub fn unreadable() -> Reply {
    Reply::Answered {
        status: 200,
        body: Body::Unreadable {
            cause: "cut".into(),
        },
        retry_at: None,
    }
}

pub fn throttled(retry_at: Option<Time>) -> Reply {
    Reply::Answered {
        status: 429,
        body: Body::Empty,
        retry_at,
    }
}

pub fn never_sent() -> Reply {
    Reply::NotSent {
        cause: "refused".into(),
    }
}

pub fn lost() -> Reply {
    Reply::Lost {
        cause: "reset".into(),
    }
}

pub fn person(name: &str, role: &str) -> Actor {
    Actor::new(name, &[role])
}

pub fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub struct Bench {
    pub run: Run,
    pub now: Time,
    pub setup: Setup,
    pub turn: Turn,
    pub used: Decimal,
    pub excluded_by: Option<String>,
    pub session: Session,
    /// What the reads answer.
    pub order: &'static str,
    pub risk: &'static str,
    /// Every request that got a reply, in order.
    pub sent: Vec<Request>,
    pub journal: Vec<(Time, Event)>,
    catalogues: Vec<Arc<Catalogue>>,
}

impl Bench {
    pub fn start(steps: &[&str], amount: u32) -> Self {
        Self::new(TOOLS, steps, amount, false).begun()
    }

    pub fn new(tools: &str, steps: &[&str], amount: u32, dry_run: bool) -> Self {
        Self::with_children(tools, steps, &[], amount, dry_run)
    }

    /// Each child is a whole file.
    pub fn with_children(
        tools: &str,
        steps: &[&str],
        children: &[&str],
        amount: u32,
        dry_run: bool,
    ) -> Self {
        let file = |path: &str, text: &str| SourceFile {
            path: path.into(),
            text: text.into(),
        };
        let head = "name: test\nversion: 1.0.0\ninput: { id: { type: string }, amount: { type: number } }\nsteps:";
        let checked = check(&Sources {
            settings: file(
                "interlock.yaml",
                "backends: { shop: &it { url: 'http://127.0.0.1' }, other: *it }",
            ),
            tools: Some(file("tools.yaml", tools)),
            workflows: (children.iter().enumerate())
                .map(|(at, text)| file(&format!("child{at}.yaml"), text))
                .chain([file("test.yaml", &format!("{head}{}", steps.concat()))])
                .collect(),
        });
        let plan = checked
            .plans
            .unwrap_or_else(|| panic!("{:#?}", checked.diagnostics))["test"]
            .clone();
        let now = "2027-01-01T00:00:00Z".parse().unwrap();
        let definitions = Definitions {
            workflow: Digest::of([&plan.source]),
            catalogue: Digest::of([tools]),
        };
        let start = Start {
            workflow: "test".into(),
            version: "1.0.0".into(),
            definitions,
            input: json(&format!(r#"{{"id": "A1", "amount": {amount}}}"#)),
            caller: Caller {
                actor: person("job", "finance"),
                subject: "u1".into(),
                tier: None,
                session: "s".into(),
            },
            dry_run,
            proposed: false,
            traceparent: None,
            event: None,
            batch: None,
        };
        Self {
            catalogues: vec![plan.catalogue.clone()],
            run: Run::new(RunId::new(now, [1; 10]), plan, start),
            now,
            setup: Setup {
                catalogue: definitions.catalogue,
                places: [("shop".into(), Digest::of(["here"]))].into(),
                lock_timeout_ms: 600_000,
                allows_for_stalls: true,
                ..Setup::default()
            },
            turn: Turn::default(),
            used: Decimal::ZERO,
            excluded_by: None,
            session: Session::default(),
            order: r#"{"owner": "u1", "left": 400}"#,
            risk: r#"{"level": "low"}"#,
            sent: Vec::new(),
            journal: Vec::new(),
        }
    }

    pub fn proposed(steps: &[&str], amount: u32) -> Self {
        let mut bench = Self::new(TOOLS, steps, amount, false);
        let start = Start {
            proposed: true,
            ..bench.run.start().clone()
        };
        bench.run = Run::new(bench.run.id(), bench.run.plan().clone(), start);
        bench.begun()
    }

    pub fn begun(mut self) -> Self {
        self.give(Input::Start(Box::new(self.run.start().clone())))
            .unwrap();
        self
    }

    /// Edits today's catalogue.
    pub fn edit_tools(&mut self, old: &str, new: &str) {
        assert!(TOOLS.contains(old), "{old}");
        let text = TOOLS.replacen(old, new, 1);
        self.setup.catalogue = Digest::of([&text]);
        self.catalogues.push(Catalogue::restore(&text).unwrap());
    }

    fn moment<'a>(&'a self, now: Time, setup: &'a Setup) -> Moment<'a> {
        let catalogue = self
            .catalogues
            .iter()
            .find(|catalogue| Digest::of([&catalogue.source]) == setup.catalogue);
        Moment {
            now,
            setup,
            catalogue: catalogue.unwrap(),
        }
    }

    pub fn give(&mut self, input: Input) -> Result<(), Denied> {
        let decision = decide(&self.run, self.moment(self.now, &self.setup), input)?;
        for event in decision.events {
            apply(&mut self.run, decision.at, &event);
            note_setup(&mut self.setup, &event);
            self.session.count(self.run.plan(), &event);
            self.journal.push((decision.at, event));
        }
        let answer = match decision.question {
            None => return Ok(()),
            Some(Question::Turn { .. }) => Answer::Turn(self.turn),
            Some(Question::Budget { budget, .. }) => Answer::Budget {
                budget,
                used: self.used,
            },
            Some(Question::Session { child }) => Answer::on_session(self.run.plan(), child, |it| {
                self.excluded_by.clone().or(self.session.excluder_of(it))
            }),
        };
        self.give(Input::Answer(answer))
    }

    pub fn requests(&self) -> Vec<Request> {
        let sends = pending(&self.run)
            .into_iter()
            .filter_map(|effect| match effect {
                Effect::Send(request) => Some(request),
                Effect::Wake(_) => None,
            });
        sends.collect()
    }

    pub fn asking_for(&self) -> Vec<String> {
        self.requests()
            .iter()
            .map(|request| request.tool.name.clone())
            .collect()
    }

    /// The tools called so far, as one line.
    pub fn calls(&self) -> String {
        self.sent
            .iter()
            .map(|request| request.tool.name.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn reply(&mut self, tool: &str, reply: Reply) -> &mut Self {
        let request = self
            .requests()
            .into_iter()
            .find(|request| request.tool.name == tool);
        self.reply_to(
            request.unwrap_or_else(|| panic!("{tool} is not among {:?}", self.asking_for())),
            reply,
        )
    }

    pub fn reply_to(&mut self, request: Request, reply: Reply) -> &mut Self {
        self.now = self.now.max(request.not_before);
        self.give(Input::Reply {
            call: request.call,
            reply,
        })
        .unwrap();
        self.sent.push(request);
        self
    }

    pub fn usual_reply(&self, request: &Request) -> Reply {
        let body = match request.tool.name.as_str() {
            "order" => self.order,
            "risk" => self.risk,
            _ => r#"{"receipt": "r1"}"#,
        };
        answered(200, body)
    }

    /// Answers all but `tool`, and sits out short pauses, until nothing else can happen.
    pub fn serve_until(&mut self, tool: &str) -> &mut Self {
        loop {
            match self
                .requests()
                .into_iter()
                .find(|request| request.tool.name != tool)
            {
                Some(request) => self.reply_to(request.clone(), self.usual_reply(&request)),
                None if self.run.awaited_clearance().is_some() => self.clear(false),
                None if self.requests().is_empty() && self.run.status() == Status::Running => {
                    self.wake_at_deadline()
                }
                None => return self,
            };
        }
    }

    pub fn serve(&mut self) -> &mut Self {
        self.serve_until("")
    }

    pub fn wake_at_deadline(&mut self) -> &mut Self {
        self.now = self
            .run
            .deadline()
            .expect("a run with nothing in flight has a timer");
        self.wake_after(Duration::ZERO)
    }

    pub fn wake_after(&mut self, span: Duration) -> &mut Self {
        self.now = self.now + span;
        self.give(Input::Wake).unwrap();
        self
    }

    pub fn restart_after(&mut self, span: Duration) -> &mut Self {
        self.now = self.now + span;
        self.give(Input::Restart).unwrap();
        self.wake_after(Duration::ZERO)
    }

    pub fn card(&self, step: &str) -> ApprovalView {
        self.run
            .view()
            .approvals
            .into_iter()
            .find(|card| card.step == step)
            .expect("the card is open")
    }

    pub fn vote(&mut self, card: &ApprovalView, by: Actor, verdict: Verdict) -> Result<(), Denied> {
        self.give(Input::Vote(Vote::on(card, verdict, by)))
    }

    pub fn edit(&mut self, card: &ApprovalView, by: Actor, input: &str) -> Result<(), Denied> {
        self.give(Input::Edit(Edit {
            approval: card.id,
            digest: card.digest,
            input: json(input),
            by,
            comment: None,
        }))
    }

    pub fn question(&self) -> ConfirmationView {
        self.run.view().confirmation.expect("the customer is asked")
    }

    /// As the run's caller.
    pub fn answer(&mut self, digest: Digest, agreed: bool) -> Result<(), Denied> {
        let by = self.run.start().caller.actor.clone();
        self.give(Input::Confirm { digest, agreed, by })
    }

    pub fn agree(&mut self) -> &mut Self {
        self.answer(self.question().digest, true).unwrap();
        self
    }

    pub fn with_terms(mut self, terms: BackendTerms) -> Self {
        self.setup.backends.insert("shop".into(), terms);
        self
    }

    pub fn clear(&mut self, waited_long: bool) -> &mut Self {
        let backend = self.run.awaited_clearance().expect("a write is in line");
        let backend = backend.to_owned();
        self.give(Input::Cleared {
            backend,
            waited_long,
        })
        .unwrap();
        self
    }

    pub fn pause(&mut self, pause: Pause) -> &mut Self {
        self.setup.paused.insert(pause);
        self
    }

    pub fn unpause(&mut self) -> &mut Self {
        self.setup.paused.clear();
        self.wake_after(Duration::ZERO)
    }

    pub fn approve(&mut self, step: &str) -> &mut Self {
        let card = self.card(step);
        self.vote(&card, person("ann", &card.role), Verdict::Approve)
            .unwrap();
        self
    }

    pub fn resolve(&mut self, resolution: Resolution) -> Result<(), Denied> {
        self.give(Input::Resolve {
            by: person("ann", "ops"),
            resolution,
            comment: "looked".into(),
            digest: None,
        })
    }

    pub fn cancel(&mut self) -> Result<(), Denied> {
        self.give(Input::Cancel {
            by: person("ann", "ops"),
            comment: None,
        })
    }

    pub fn retry(&mut self) -> Result<(), Denied> {
        self.give(Input::Retry {
            by: Some(person("ann", "ops")),
        })
    }

    /// Such as `completed`, or `refused gate owner`.
    pub fn outcome(&self) -> String {
        let view = self.run.view();
        let reason = view
            .reason
            .map(|reason| format!(" {} {}", reason.kind, reason.step.unwrap_or_default()));
        format!("{}{}", view.status, reason.unwrap_or_default())
            .trim_end()
            .to_owned()
    }

    pub fn standing(&self) -> Vec<String> {
        self.run
            .view()
            .standing_writes
            .into_iter()
            .map(|write| write.step)
            .collect()
    }

    pub fn count(&self, kind: &str) -> usize {
        self.journal
            .iter()
            .filter(|(_, event)| event.kind() == kind)
            .count()
    }

    /// Decides the run again from its stored form alone, and expects the very same events.
    fn replay(&self) {
        let stored: Vec<(Time, Event)> =
            serde_json::from_str(&serde_json::to_string(&self.journal).unwrap()).unwrap();
        let plan = self.run.plan();
        let mut run = Run::new(
            self.run.id(),
            Plan::restore(&plan.source, plan.catalogue.clone()).unwrap(),
            self.run.start().clone(),
        );
        let mut setup = Setup::default();
        for recorded in stored.chunk_by(|_, (_, next)| !matches!(next, Event::Heard(_))) {
            let (at, Event::Heard(input)) = &recorded[0] else {
                panic!("a decision opens with its input")
            };
            if let Some((_, seen @ Event::SetupSeen(_))) = recorded.get(1) {
                note_setup(&mut setup, seen);
            }
            let decision = decide(&run, self.moment(*at, &setup), input.clone()).unwrap();
            assert_eq!(
                decision.events,
                recorded
                    .iter()
                    .map(|(_, event)| event.clone())
                    .collect::<Vec<_>>()
            );
            for (at, event) in recorded {
                apply(&mut run, *at, event);
                note_setup(&mut setup, event);
            }
        }
    }
}

fn note_setup(setup: &mut Setup, event: &Event) {
    match event {
        Event::SetupSeen(seen) => *setup = seen.clone(),
        Event::PausedByLimit(pause) => _ = setup.paused.insert(pause.clone()),
        _ => {}
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.replay();
        }
    }
}
