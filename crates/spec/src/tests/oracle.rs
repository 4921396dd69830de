//! The rules of order against brute force, on random graphs.
//!
//! The oracle knows nothing of ancestors or of conjuncts. It tries every order in which the steps
//! could run, and every way in which their conditions could come out.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;

use super::seeded_runner;
use crate::report::Report;
use crate::testing::{HEADING, TOOLS};
use crate::{load, rules};

const STEPS: usize = 7;
const TESTS: [&str; 2] = ["input.amount > 1", "input.id != ''"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Read(char),
    Cancel(char),
    Gate,
    Approval(&'static str),
    Credit,
    /// A write, whose argument may depend on an earlier step.
    Note(Option<usize>),
    /// A write whose argument is the time.
    Stamp,
}

#[derive(Clone, Debug)]
struct Step {
    kind: Kind,
    parents: Vec<usize>,
    /// A bit for each of `TESTS` in its `if`.
    condition: u8,
}

fn step(at: usize) -> impl Strategy<Value = Step> {
    let order = || select(&['A', 'A', 'A', 'B'][..]);
    let kind = prop_oneof![
        3 - 2 * u32::from(at > 2) => order().prop_map(Kind::Read),
        1 + 2 * u32::from(at > 3) => order().prop_map(Kind::Cancel),
        1 => Just(Kind::Gate),
        2 => select(&["finance", "support"][..]).prop_map(Kind::Approval),
        1 => Just(Kind::Credit),
        1 => Just(Kind::Stamp),
        2 => (0..=at).prop_map(move |used| Kind::Note((used < at).then_some(used))),
    ];
    let edges = proptest::collection::vec(proptest::bool::weighted(0.55), at);
    (kind, edges, select(&[0, 0, 0, 0, 1, 2, 3][..])).prop_map(|(kind, edges, condition)| Step {
        kind,
        parents: (0..edges.len()).filter(|parent| edges[*parent]).collect(),
        condition,
    })
}

fn yaml(at: usize, step: &Step) -> String {
    let body = match step.kind {
        Kind::Read(id) => format!("call: order.get, with: {{ id: {id} }}"),
        Kind::Cancel(id) => format!("call: order.cancel, with: {{ id: {id} }}"),
        Kind::Gate => "gate: true".to_owned(),
        Kind::Approval(role) => format!("approval: {{ role: {role} }}"),
        Kind::Credit => "call: credit.grant, with: { amount: 1 }".to_owned(),
        Kind::Stamp => "call: note.add, with: { text: 'at ${{ now }}' }".to_owned(),
        Kind::Note(None) => "call: note.add".to_owned(),
        Kind::Note(Some(used)) => {
            format!("call: note.add, with: {{ text: 'ran: ${{{{ has(steps.s{used}) }}}}' }}")
        }
    };
    let tests = (0..TESTS.len()).filter(|bit| step.condition >> bit & 1 == 1);
    let condition = Vec::from_iter(tests.map(|bit| TESTS[bit])).join(" && ");
    let condition = if condition.is_empty() {
        condition
    } else {
        format!("if: {condition}, ")
    };
    let needs = Vec::from_iter(step.parents.iter().map(|parent| format!("s{parent}"))).join(", ");
    format!("- {{ id: s{at}, needs: [{needs}], {condition}{body} }}\n")
}

struct Oracle<'a> {
    steps: &'a [Step],
    /// Whether the first comes before the second in every schedule.
    always: [[bool; STEPS]; STEPS],
}

impl Oracle<'_> {
    fn try_schedules(&mut self, done: &mut Vec<usize>) {
        for next in 0..STEPS {
            let is_ready = self.steps[next].parents.iter().all(|p| done.contains(p));
            if is_ready && !done.contains(&next) {
                for waiting in (0..STEPS).filter(|step| !done.contains(step)) {
                    self.always[waiting][next] = false;
                }
                done.push(next);
                self.try_schedules(done);
                done.pop();
            }
        }
    }

    fn before(&self, at: usize, is_wanted: impl Fn(usize, Kind) -> bool) -> Vec<usize> {
        let earlier = (0..STEPS).filter(|other| self.always[*other][at]);
        earlier
            .filter(|other| is_wanted(*other, self.steps[*other].kind))
            .collect()
    }

    fn runs(&self, at: usize, truth: u8) -> bool {
        self.steps[at].condition & !truth == 0
    }

    fn runs_with(&self, earlier: usize, later: usize) -> bool {
        (0..4).all(|truth| !self.runs(later, truth) || self.runs(earlier, truth))
    }

    /// Whether, as the conditions came out, it is the first write after some approval.
    fn comes_first(&self, at: usize, truth: u8) -> bool {
        let is_between =
            |a: usize, w: usize| self.always[a][w] && self.always[w][at] && self.runs(w, truth);
        let leads_here = |a: usize| self.runs(a, truth) && !self.writes().any(|w| is_between(a, w));
        self.runs(at, truth) && self.approvals_before(at).into_iter().any(leads_here)
    }

    fn writes(&self) -> impl Iterator<Item = usize> {
        let is_write = |kind| {
            matches!(
                kind,
                Kind::Cancel(_) | Kind::Credit | Kind::Note(_) | Kind::Stamp
            )
        };
        (0..STEPS).filter(move |at| is_write(self.steps[*at].kind))
    }

    fn approvals_before(&self, at: usize) -> Vec<usize> {
        self.before(at, |_, kind| matches!(kind, Kind::Approval(_)))
    }

    fn judge_cancel(&self, at: usize, id: char) -> Option<&'static str> {
        let mut waits = self.approvals_before(at);
        waits.retain(|wait| self.writes().any(|write| self.always[write][*wait]));
        let same = self.before(at, |_, kind| kind == Kind::Read(id));
        let certain = Vec::from_iter(same.iter().filter(|read| self.runs_with(**read, at)));
        let is_fresh = |read: &&usize| waits.iter().all(|wait| self.always[*wait][**read]);
        let faults = [
            (
                "E040",
                self.before(at, |_, kind| matches!(kind, Kind::Read(_)))
                    .is_empty(),
            ),
            ("E041", same.is_empty()),
            ("E042", certain.is_empty()),
            ("E043", !certain.iter().any(is_fresh)),
        ];
        faults
            .into_iter()
            .find(|(_, found)| *found)
            .map(|(code, _)| code)
    }

    fn judge_note(&self, at: usize, used: usize) -> Option<&'static str> {
        let approvals = self.approvals_before(at);
        let is_unseen = |truth| {
            let sees = |a: &usize| self.runs(*a, truth) && self.always[used][*a];
            self.comes_first(at, truth) && !approvals.iter().any(sees)
        };
        match self.always[used][at] {
            false => Some("E032"),
            true => (0..4).any(is_unseen).then_some("E046"),
        }
    }

    fn races(&self, guard: usize) -> bool {
        self.writes().any(|write| {
            let is_own = |other: usize| self.always[guard][other] && !self.always[write][other];
            !self.always[write][guard] && !self.writes().any(is_own)
        })
    }

    fn judge(&self, at: usize) -> Option<&'static str> {
        match self.steps[at].kind {
            Kind::Read(_) | Kind::Note(None) => None,
            Kind::Cancel(id) => self.judge_cancel(at, id),
            Kind::Note(Some(used)) => self.judge_note(at, used),
            Kind::Stamp => (0..4)
                .any(|truth| self.comes_first(at, truth))
                .then_some("E047"),
            Kind::Gate | Kind::Approval(_) => self.races(at).then_some("E044"),
            Kind::Credit => {
                let will_do = |a, kind| kind == Kind::Approval("finance") && self.runs_with(a, at);
                self.before(at, will_do).is_empty().then_some("E045")
            }
        }
    }
}

/// Each finding with the write that it is about. A race may be with several and E047 has no
/// path, so those are only counted.
fn sorted<'a>(findings: impl Iterator<Item = (&'a str, String)>) -> Vec<(&'a str, String)> {
    let findings = findings.map(|(code, id)| {
        (
            code,
            if matches!(code, "E044" | "E047") {
                String::new()
            } else {
                id
            },
        )
    });
    let mut findings: Vec<_> = findings.collect();
    findings.sort();
    findings
}

#[test]
fn the_rules_agree_with_brute_force() {
    let (toolbox, _) = load::catalogue(&mut Report::new("tools.yaml", TOOLS));
    let file_order = Just(Vec::from_iter(0..STEPS)).prop_shuffle();
    let graphs = (Vec::from_iter((0..STEPS).map(step)), file_order);
    let met = RefCell::new(BTreeSet::new());
    let outcome = seeded_runner(1000).run(&graphs, |(steps, file_order)| {
        let mut oracle = Oracle {
            steps: &steps,
            always: [[true; STEPS]; STEPS],
        };
        oracle.try_schedules(&mut Vec::new());
        let expected =
            sorted((0..STEPS).filter_map(|at| Some((oracle.judge(at)?, format!("s{at}")))));

        let text: String = file_order.iter().map(|at| yaml(*at, &steps[*at])).collect();
        let mut report = Report::new("w.yaml", &format!("{HEADING}steps:\n{text}"));
        let draft = load::workflows(std::slice::from_mut(&mut report), &toolbox, None).remove(0);
        rules::check_order(&mut report, &draft);
        let errors = report.finish().into_iter().filter(|one| one.is_error());
        let found = sorted(errors.map(|mut one| (one.code, one.path.pop().unwrap_or_default())));

        prop_assert_eq!(&found, &expected, "\n{}", text);
        met.borrow_mut()
            .insert(found.first().map_or("none", |(code, _)| code));
        Ok(())
    });
    outcome.unwrap();
    let all = [
        "E032", "E040", "E041", "E042", "E043", "E044", "E045", "E046", "E047", "none",
    ];
    assert_eq!(Vec::from_iter(met.take()), all);
}
