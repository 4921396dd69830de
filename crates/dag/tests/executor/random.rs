//! Random replies, restarts, votes and commands, judged by a backend that keeps its own ledger.

use std::collections::BTreeMap;

use interlock_core::{Digest, RunId, Time, Value};
use interlock_dag::shared::Turn;
use interlock_dag::{
    BackendTerms, ConfirmationView, Event, Input, Pause, Reply, Request, Resolution, Site, Status,
    Verdict,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::bench::*;
use crate::undo::{HOLD, LINES};
use crate::until::{HIGH, LOW, calm};

const LIMIT: &str = "\n- { id: budget, limit: { per: all, max: 9 } }";

fn workflows() -> [String; 10] {
    let branch = [
        "\n- { id: side, needs: [owner], approval: { role: finance, expires: 5h } }",
        &call("aside", "unkeyed", ""),
    ]
    .concat();
    [
        [ORDER, LIMIT, &call("tell", "tell", ""), REVIEW, PAY].concat(),
        [
            ORDER,
            HOLD,
            LINES,
            &call("last", "unkeyed", ""),
            &call("tell", "tell", ""),
        ]
        .concat(),
        [ORDER, LIMIT, HOLD, &call("probed", "probed", ""), &branch].concat(),
        [
            ORDER,
            REVIEW,
            LINES,
            PAY,
            &branch,
            &call("join", "risk", "needs: [pay, aside]"),
        ]
        .concat(),
        [
            ORDER,
            LIMIT,
            "\n- { id: review, if: input.amount > 100, approval: { role: finance, expires: 5h,
                remind: 1h, escalate: { role: head, after: 90m } } }",
            HOLD,
            LINES,
        ]
        .concat(),
        [
            ORDER,
            LIMIT,
            AGREE,
            &call("tell", "tell", ""),
            REVIEW,
            HOLD,
            PAY,
        ]
        .concat(),
        [
            ORDER,
            AGREE,
            HOLD,
            LINES,
            "\n- { id: again, needs: [owner], confirm: { expires: 3h } }",
            &call("aside", "unkeyed", ""),
        ]
        .concat(),
        [ORDER, LIMIT, REVIEW, PAY, &calm("every: 1h, expires: 6h")].concat(),
        [ORDER, &calm("every: 20s, expires: 5m"), REVIEW, HOLD, PAY].concat(),
        [
            ORDER,
            HOLD,
            &calm("every: 10m, expires: 2h"),
            &call("last", "unkeyed", ""),
            &branch,
        ]
        .concat(),
    ]
}

struct World {
    bench: Bench,
    /// How often each write has taken effect, by its key, and when it first did.
    ledger: BTreeMap<String, (u32, Time)>,
    /// What the customer said yes to.
    agreed: Vec<ConfirmationView>,
    /// The backend fails every call until then.
    down_until: Time,
}

impl World {
    fn take_effect(&mut self, request: &Request) {
        let Some(terms) = &request.write else { return };
        let honours_keys = !matches!(request.tool.name.as_str(), "unkeyed" | "probed");
        let now = self.bench.now;
        let (count, first_at) = self.ledger.entry(terms.key.clone()).or_insert((0, now));
        let remembers = honours_keys && now <= *first_at + seconds(HOUR);
        *count = if remembers { 1 } else { *count + 1 };
        if request.tool.name == "probed" {
            self.bench.order = r#"{"owner": "u1", "left": 0}"#;
        }
    }

    fn answer(&mut self, request: Request, fault: u8) {
        let fault = match self.bench.now < self.down_until {
            true => [7, 8, 10, 10, 12, 13][usize::from(fault) % 6],
            false => fault,
        };
        if matches!(fault, 0..=7) {
            self.take_effect(&request);
        }
        let reply = match fault {
            0..=6 => self.bench.usual_reply(&request),
            7 | 8 => lost(),
            9 => answered(400, ""),
            10 => Reply::NotSent {
                cause: "refused".into(),
            },
            12 => answered(503, ""),
            13 => answered(401, ""),
            _ => throttled(Some(self.bench.now + seconds(100))),
        };
        self.bench.reply_to(request, reply);
    }

    /// A truthful operator, who looks in the ledger.
    fn resolve(&mut self) {
        let Some(doubt) = self.bench.run.view().in_doubt else {
            return;
        };
        let result: Value = json(r#"{"receipt": "r1"}"#);
        let landed = self.ledger.contains_key(&doubt.key);
        self.bench
            .resolve(if landed {
                Resolution::Applied { result }
            } else {
                Resolution::NotApplied
            })
            .unwrap();
    }

    fn vote(&mut self, verdict: Verdict) {
        let (mut run, agrees) = (self.bench.run.view(), verdict == Verdict::Approve);
        if let Some(asked) = run.confirmation {
            if self.bench.answer(asked.digest, agrees).is_ok() && agrees {
                self.agreed.push(asked);
            }
        } else if let Some(card) = run.approvals.pop() {
            drop(self.bench.vote(&card, person("ann", "finance"), verdict));
        }
    }

    fn work_on_card(&mut self, choice: u8) {
        let Some(card) = self.bench.run.view().approvals.pop() else {
            return;
        };
        let (approval, by) = (card.id, person("eve", "finance"));
        let input = format!(
            r#"{{"id": "A{choice}", "amount": {}}}"#,
            40 * u32::from(choice)
        );
        drop(match choice {
            0 => self.bench.give(Input::Claim { approval, by }),
            1 => self.bench.give(Input::Release { approval, by }),
            _ => self.bench.edit(&card, by, &input),
        });
    }

    fn change_setup(&mut self, choice: u8) {
        match choice {
            0 => self.bench.pause(Pause::Workflow("test".into())),
            1 => self.bench.pause(Pause::Tool("keyed".into())),
            2 => self.bench.pause(Pause::Tool("reverse".into())),
            3 => self.bench.pause(Pause::Tool("pay".into())),
            4 => self.bench.pause(Pause::Shutdown),
            5 => {
                let place = Digest::of([self.bench.journal.len().to_string()]);
                self.bench.setup.places.insert("shop".into(), place);
                &mut self.bench
            }
            _ => self.bench.unpause(),
        };
    }

    /// Judges the writes that leave under the pauses and the votes of their moment.
    fn act_and_check(&mut self, action: u8, choice: u8) {
        let known = self.bench.journal.len();
        self.act(action, choice);
        let (bench, paused) = (&self.bench, &self.bench.setup.paused);
        for (place, (_, event)) in bench.journal.iter().enumerate().skip(known) {
            let (Event::WriteBegan { site, .. } | Event::WriteResent { site, .. }) = event else {
                continue;
            };
            let tool = Pause::Tool(bench.run.tool_at(site).unwrap().name.clone());
            assert!(!paused.contains(&tool) && !paused.contains(&Pause::Workflow("test".into())));
            assert!(!paused.contains(&Pause::Shutdown) || event.kind() == "write_resent");
            let mut kinds = bench.journal[..place].iter().map(|(_, event)| event.kind());
            let last_word = kinds.rfind(|kind| ["edit", "approval_granted"].contains(kind));
            assert_ne!(last_word, Some("edit"), "an edit was written unapproved");
            if event.kind() == "write_began" {
                self.check_wait_was_over(site, &bench.journal[..place]);
            }
        }
        self.check_consent();
        self.check();
    }

    /// The first write behind an `until` follows a reading that ended it, made under the lock it holds.
    fn check_wait_was_over(&self, write: &Site, before: &[(Time, Event)]) {
        let plan = self.bench.run.plan();
        let is_behind = |site: &Site| {
            let ancestors = &plan.steps[plan.index[&site.step]].ancestors;
            plan.index.get("calm").is_some_and(|at| ancestors[*at])
        };
        let mut events = before.iter().map(|(_, event)| event);
        let has_written =
            |it: &Event| matches!(it, Event::WriteLanded { site, .. } if is_behind(site));
        if is_behind(write) && !events.clone().any(has_written) {
            let last = events.rfind(|event| match event {
                Event::CallAnswered { site, .. } | Event::PollMissed { site, .. } => {
                    site.step == "calm"
                }
                other => ["locks_taken", "parked", "restart"].contains(&other.kind()),
            });
            assert_eq!(last.map(Event::kind), Some("call_answered"));
        }
    }

    /// Whatever is on its way was agreed to: as it is, or with the input before any step.
    fn check_consent(&self) {
        let run = &self.bench.run;
        for request in self
            .bench
            .requests()
            .iter()
            .filter(|_| run.start().proposed)
        {
            let is_shown = |asked: &ConfirmationView| {
                let mut writes = asked.writes.iter();
                writes.any(|write| write.tool == request.tool.name && write.args == request.args)
            };
            let mut agreed = self
                .agreed
                .iter()
                .filter(|asked| asked.input == *run.input());
            assert!(
                match request.tool.name.as_str() {
                    "order" | "risk" => true,
                    "tell" | "reverse" => agreed.next().is_some(),
                    _ => agreed.any(|asked| asked.step.is_none() || is_shown(asked)),
                },
                "{} was not agreed to",
                request.tool.name
            );
        }
    }

    fn act(&mut self, action: u8, choice: u8) {
        let requests = self.bench.requests();
        let request = requests
            .get(usize::from(choice) % requests.len().max(1))
            .cloned();
        match (action, request) {
            (0..=12, _) if self.bench.run.awaited_clearance().is_some() => {
                _ = self.bench.clear(choice == 11)
            }
            (0..=19, Some(request)) => self.answer(request, choice),
            (0..=9, None)
                if self.bench.run.deadline().is_some()
                    && self.bench.run.view().approvals.is_empty()
                    && self.bench.run.view().confirmation.is_none() =>
            {
                _ = self.bench.wake_at_deadline()
            }
            (0..=20, _) => self.vote(Verdict::Approve),
            (21, request) => {
                request
                    .iter()
                    .filter(|_| choice.is_multiple_of(2))
                    .for_each(|request| self.take_effect(request));
                self.bench.restart_after(seconds(u64::from(choice) * 400));
            }
            (22, _) => self.resolve(),
            (23, _) => drop(self.bench.retry()),
            (24, _) if choice == 0 => drop(self.bench.cancel()),
            (24, _) if choice == 1 => self.vote(Verdict::Reject),
            (26..=29, _) => self.work_on_card(choice),
            (30..=32, _) => self.change_setup(choice),
            (33 | 34, _) => self.bench.risk = if choice < 4 { LOW } else { HIGH },
            (35 | 36, _) => drop(self.bench.event("risk:A1", choice.into())),
            (37, _) => self.down_until = self.bench.now + seconds(u64::from(choice).pow(4)),
            // Time enough for an outage to run its course.
            (38, _) => (0..choice * 12).for_each(|turn| self.act_and_check(0, turn % 5)),
            _ => {
                let behind = choice
                    .is_multiple_of(3)
                    .then(|| RunId::new(self.bench.now, [2; 10]));
                self.bench.turn = Turn {
                    behind,
                    stalled: choice.is_multiple_of(2),
                    ..Turn::default()
                };
                self.bench.wake_after(seconds(1));
            }
        }
    }

    fn check(&self) {
        let (run, requests) = (&self.bench.run, self.bench.requests());
        assert!(
            self.ledger.values().all(|(count, _)| *count == 1),
            "a write landed twice"
        );
        let writes = requests
            .iter()
            .filter(|request| request.write.is_some())
            .count();
        assert!(
            writes == 0
                || (writes == 1 && !run.locks().is_empty() && run.queued_behind().is_none())
        );
        assert!(
            run.deadline()
                .is_none_or(|deadline| deadline > run.updated_at()),
            "a timer is due that did not fire"
        );
        assert!(
            run.outage().is_none() || run.has_unsettled_write() || run.locks().is_empty(),
            "it waits for a backend with its locks held"
        );
        match run.status() {
            Status::Running => assert!(
                !requests.is_empty()
                    || run.deadline().is_some()
                    || run.awaited_clearance().is_some(),
                "it is stuck"
            ),
            Status::Waiting => assert!(
                match requests.as_slice() {
                    [] => run.deadline().is_some() || run.held_by().is_some(),
                    polls => polls.iter().all(|it| it.tool.name == "risk"),
                },
                "it waits for ever"
            ),
            Status::InDoubt => assert!(!run.locks().is_empty()),
            Status::Completed | Status::Refused | Status::Failed | Status::Cancelled => {
                assert!(requests.is_empty() && run.locks().is_empty());
                assert_eq!(
                    self.bench.count("write_landed"),
                    self.ledger.len(),
                    "the journal and the ledger differ"
                );
                assert_eq!(
                    self.bench.count("budget_held"),
                    self.bench.count("budget_spent") + self.bench.count("budget_returned")
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_write_lands_twice_and_every_run_can_be_brought_to_an_end(
        workflow in 0..10usize,
        proposed in any::<bool>(),
        (outage_minutes, has_oauth2) in (prop::option::weighted(0.7, 1..180u64), any::<bool>()),
        script in prop::collection::vec((0..39u8, 0..12u8), 0..80),
    ) {
        let begin = if proposed { Bench::proposed } else { Bench::start };
        let mut bench = begin(&[&workflows()[workflow]], 250).with_terms(BackendTerms {
            outage_ms: outage_minutes.map(|minutes| minutes * 60_000),
            queues_writes: has_oauth2,
            renews_token: has_oauth2,
        });
        bench.risk = HIGH;
        let mut world = World { bench, ledger: BTreeMap::new(), agreed: Vec::new(), down_until: Time::default() };
        for (action, choice) in script {
            world.act_and_check(action, choice);
        }
        world.bench.unpause().risk = LOW;
        world.down_until = Time::default();
        for action in [25, 0, 22, 20].into_iter().cycle().take(240) {
            if world.bench.run.status().has_ended() {
                break;
            }
            world.act_and_check(action, 1);
        }
        prop_assert!(world.bench.run.status().has_ended(), "{}", world.bench.outcome());
    }
}
