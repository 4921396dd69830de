//! An engine in small: many runs on one clock, with real locks, budgets and sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use interlock_audit::*;
use interlock_core::{Chain, Digest, RunId, Salt, Time, Value};
use interlock_dag::shared::{Answer, Budget, BudgetId, LockQueue, Question, Session, Turn};
use interlock_dag::*;
use interlock_spec::Checked;
use serde_json::json;

use super::Files;

pub const HOUR: u64 = 3_600;

pub struct World {
    pub now: Time,
    pub runs: Vec<Run>,
    pub paused: BTreeSet<Pause>,
    pub backends: BTreeMap<String, interlock_dag::BackendTerms>,
    /// What every order has left, and its risk.
    pub left: u32,
    pub risk: &'static str,
    /// For the next runs.
    pub session: Option<&'static str>,
    pub proposed: bool,
    pub version: Option<&'static str>,
    project: Checked,
    sources: BTreeSet<String>,
    journals: Vec<Vec<(Time, Event)>>,
    locks: BTreeMap<String, LockQueue>,
    budgets: BTreeMap<String, Budget>,
    sessions: BTreeMap<String, Session>,
}

/// What an export has of a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Kept {
    Whole,
    Nothing,
    Erased,
    Archived,
}

pub fn place_of(id: RunId) -> usize {
    usize::from_str_radix(&id.to_string()[32..], 16).unwrap()
}

pub fn value(json: serde_json::Value) -> Value {
    Value::parse(json.to_string().as_bytes()).unwrap()
}

pub fn answered(status: u16, body: serde_json::Value) -> Reply {
    Reply::Answered {
        status,
        body: Body::Json(value(body)),
        retry_at: None,
    }
}

pub fn person(name: &str) -> Actor {
    Actor::new(name, &["finance"])
}

impl World {
    pub fn new(files: &Files) -> Self {
        Self {
            now: "2027-01-01T00:00:00Z".parse().unwrap(),
            runs: Vec::new(),
            paused: BTreeSet::new(),
            backends: BTreeMap::new(),
            left: 500,
            risk: "low",
            session: None,
            proposed: false,
            version: None,
            project: files.checked(),
            sources: BTreeSet::new(),
            journals: Vec::new(),
            locks: BTreeMap::new(),
            budgets: BTreeMap::new(),
            sessions: BTreeMap::new(),
        }
    }

    /// One refund after another, each of an order of its own.
    pub fn of_refunds(files: &Files, amounts: &[u32]) -> Self {
        let mut world = Self::new(files);
        amounts.iter().for_each(|amount| _ = world.refund(*amount));
        world
    }

    pub fn load(&mut self, files: &Files) {
        self.project = files.checked();
    }

    pub fn refund(&mut self, amount: u32) -> usize {
        self.pass(1);
        let run = self.begin("refund", &format!("A{}", self.runs.len()), amount);
        self.serve(run)
    }

    pub fn begin(&mut self, workflow: &str, order: &str, amount: u32) -> usize {
        let mut versions = self.project.versions[workflow].iter();
        let plan = versions.find(|it| self.version.is_none_or(|version| version == it.version));
        let (plan, place) = (plan.unwrap().clone(), self.runs.len());
        let id = RunId::new(
            self.now,
            (place as u128).to_be_bytes()[6..].try_into().unwrap(),
        );
        let input = value(json!({"id": order, "amount": amount}));
        let start = Start {
            workflow: plan.name.clone(),
            version: plan.version.clone(),
            definitions: interlock_dag::Definitions {
                workflow: Digest::of([&plan.source]),
                catalogue: Digest::of([&plan.catalogue.source]),
            },
            input: plan.input.accept(&input).unwrap(),
            caller: Caller {
                actor: person("job"),
                subject: "u1".into(),
                tier: None,
                session: self.session.map_or(id.to_string(), str::to_owned),
            },
            dry_run: false,
            proposed: self.proposed,
            traceparent: None,
            event: None,
            batch: None,
        };
        self.sources.insert(plan.source.clone());
        self.runs.push(Run::new(id, plan, start.clone()));
        self.journals.push(Vec::new());
        self.give(place, Input::Start(Box::new(start)));
        place
    }

    pub fn pass(&mut self, seconds: u64) {
        self.now = self.now + Duration::from_secs(seconds);
    }

    /// False if it is denied.
    pub fn give(&mut self, run: usize, input: Input) -> bool {
        let catalogue = self.project.catalogue.clone().unwrap();
        self.sources.insert(catalogue.source.clone());
        let pauses = self.runs[run].pausable_by();
        let setup = Setup {
            catalogue: Digest::of([&catalogue.source]),
            lock_timeout_ms: 600_000,
            paused: self.paused.intersection(&pauses).cloned().collect(),
            backends: self.backends.clone(),
            ..Setup::default()
        };
        let moment = Moment {
            now: self.now,
            setup: &setup,
            catalogue: &catalogue,
        };
        let Ok(decision) = decide(&self.runs[run], moment, input) else {
            return false;
        };
        for event in decision.events {
            apply(&mut self.runs[run], decision.at, &event);
            self.share(run, &event);
            self.journals[run].push((decision.at, event));
        }
        decision.question.is_none_or(|question| {
            let answer = self.answer(run, question);
            self.give(run, Input::Answer(answer))
        })
    }

    fn budget(&mut self, id: &BudgetId) -> &mut Budget {
        self.budgets.entry(format!("{id:?}")).or_default()
    }

    fn session_of(&mut self, run: usize) -> &mut Session {
        let name = self.runs[run].start().caller.session.clone();
        self.sessions.entry(name).or_default()
    }

    fn share(&mut self, run: usize, event: &Event) {
        let (id, plan, now) = (self.runs[run].id(), self.runs[run].plan().clone(), self.now);
        match event {
            Event::LocksQueued { locks } | Event::LocksTaken { locks } => {
                (locks.iter()).for_each(|it| self.locks.entry(it.clone()).or_default().join(id));
            }
            Event::LocksReleased { locks, free_at } => {
                for lock in locks {
                    self.locks.get_mut(lock).unwrap().leave(id, *free_at, now);
                }
            }
            Event::BudgetHeld {
                hold,
                counted_since,
            } => {
                self.budget(&hold.budget).hold(hold.amount, *counted_since);
            }
            Event::BudgetSpent(hold) => self.budget(&hold.budget).spend(hold.amount, now),
            Event::BudgetReturned(hold) => self.budget(&hold.budget).give_back(hold.amount),
            _ if event.is_about_session() => self.session_of(run).count(&plan, event),
            Event::PausedByLimit(pause) => _ = self.paused.insert(pause.clone()),
            _ => {}
        }
    }

    fn answer(&mut self, run: usize, question: Question) -> Answer {
        let (id, plan) = (self.runs[run].id(), self.runs[run].plan().clone());
        match question {
            Question::Turn { locks } => {
                let behind = (locks.iter()).find_map(|lock| self.locks.get(lock)?.ahead_of(id));
                let is_stalled = |it| self.runs[place_of(it)].status() != Status::Running;
                Answer::Turn(Turn {
                    behind,
                    stalled: behind.is_some_and(is_stalled),
                    ..Turn::default()
                })
            }
            Question::Budget { budget, since } => Answer::Budget {
                used: self.budget(&budget).used(since),
                budget,
            },
            Question::Session { child } => {
                Answer::on_session(&plan, child, |it| self.session_of(run).excluder_of(it))
            }
        }
    }

    pub fn requests(&self, run: usize) -> Vec<Request> {
        requests(&self.runs[run]).collect()
    }

    pub fn usual_reply(&self, request: &Request) -> Reply {
        let body = match request.tool.name.as_str() {
            "order" => json!({"owner": "u1", "left": self.left}),
            "risk" => json!({"level": self.risk}),
            _ => json!({"receipt": "r1"}),
        };
        answered(200, body)
    }

    pub fn reply(&mut self, run: usize, request: &Request, reply: Reply) {
        self.now = self.now.max(request.not_before);
        let call = request.call;
        assert!(self.give(run, Input::Reply { call, reply }));
    }

    /// Answers all but `tool`, and gives that one's request if it comes.
    pub fn serve_until(&mut self, run: usize, tool: &str) -> Option<Request> {
        while let Some(request) = self.requests(run).into_iter().next() {
            if request.tool.name == tool {
                return Some(request);
            }
            self.now = self.now + Duration::from_millis(10);
            self.reply(run, &request, self.usual_reply(&request));
        }
        None
    }

    pub fn serve(&mut self, run: usize) -> usize {
        self.serve_until(run, "");
        run
    }

    pub fn card(&self, run: usize) -> Option<ApprovalView> {
        self.runs[run].view().approvals.pop()
    }

    pub fn vote(&mut self, run: usize, name: &str, verdict: Verdict) -> bool {
        let vote = self
            .card(run)
            .map(|card| Vote::on(&card, verdict, person(name)));
        vote.is_some_and(|vote| self.give(run, Input::Vote(vote)))
    }

    pub fn approve(&mut self, run: usize) {
        assert!(self.vote(run, "ann", Verdict::Approve));
        self.serve(run);
    }

    pub fn edit(&mut self, run: usize, amount: u32) -> bool {
        let id = self.runs[run].input().get("id").unwrap().to_text();
        let edit = self.card(run).map(|card| Edit {
            approval: card.id,
            digest: card.digest,
            input: value(json!({"id": id, "amount": amount})),
            by: person("eve"),
            comment: None,
        });
        edit.is_some_and(|edit| self.give(run, Input::Edit(edit)))
    }

    pub fn confirm(&mut self, run: usize, agreed: bool) -> bool {
        self.runs[run].view().confirmation.is_some_and(|asked| {
            let (digest, by) = (asked.digest, person("job"));
            self.give(run, Input::Confirm { digest, agreed, by })
        })
    }

    pub fn statuses(&self) -> String {
        Vec::from_iter(self.runs.iter().map(|run| run.status().to_string())).join(" ")
    }

    pub fn kinds(&self) -> impl Iterator<Item = &'static str> {
        self.journals
            .iter()
            .flatten()
            .map(|(_, event)| event.kind())
    }

    pub fn export(&self) -> String {
        self.export_of(ExportFilter::default(), |_| Kept::Whole)
    }

    /// With no more of a proof than a reader looks at.
    pub fn export_of(&self, filter: ExportFilter, kept: impl Fn(usize) -> Kept) -> String {
        fn record(at: Time, kind: &str, payload: impl serde::Serialize) -> Vec<u8> {
            let payload = serde_json::value::to_raw_value(&payload).unwrap();
            serde_json::to_vec(&Chain::new("any").extend(at, kind, Salt([7; 16]), payload)).unwrap()
        }

        let header = json!({"format": EXPORT_FORMAT, "at": self.now, "filter": filter});
        let mut writer = ExportWriter::new(&serde_json::from_value(header).unwrap()).unwrap();
        let mut write = |name, archive: Option<&str>, records: Vec<Vec<u8>>| {
            let sealed = vec![Inclusion {
                seal: 1,
                length: records.len() as u64,
                hash: Digest::default(),
                position: 0,
                path: Vec::new(),
            }];
            let archive = archive.map(str::to_owned);
            writer
                .stream(&StreamLine {
                    name,
                    archive,
                    sealed,
                })
                .unwrap();
            records.iter().for_each(|it| writer.record(it));
        };
        for source in &self.sources {
            let records = vec![record(self.now, "definition", json!({"source": source}))];
            write(StreamName::Definition(Digest::of([source])), None, records);
        }
        for (place, (run, journal)) in self.runs.iter().zip(&self.journals).enumerate() {
            let name = StreamName::Run(run.id());
            let records = journal
                .iter()
                .map(|(at, event)| record(*at, event.kind(), event));
            match kept(place) {
                Kept::Whole => write(name, None, records.collect()),
                Kept::Erased => write(name, None, vec![record(self.now, ERASED, json!({}))]),
                Kept::Archived => write(name, Some("old.jsonl"), Vec::new()),
                Kept::Nothing => {}
            }
        }
        let key = SigningKey::from_seed(&[1; 32]);
        let terms = SealTerms {
            follows: None,
            at: self.now,
            tree: &HeadTree::new(Vec::new()),
            successor: None,
        };
        String::from_utf8(writer.end(&Seal::new(terms, &key), &key).unwrap()).unwrap()
    }
}
