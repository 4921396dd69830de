//! What people, the clock and other runs do in a case.

use std::collections::BTreeMap;

use interlock_core::Decimal;

use super::{Loader, flag, is_whole, names};
use crate::expr::{listed, shortened};
use crate::grammar::MOVES;
use crate::load::{count, duration};
use crate::rules::{pointless_key, unfit_case, wrong_value};
use crate::yaml::Node;
use crate::{AtCard, CaseDecision, Given, Move, Placed, Plan, Step, StepKind, Tool};

const AT_CARD: &[&str] = &["approve", "reject", "edit"];
/// The keys that only some kinds of decision have.
const COMPANIONS: [(&str, &[&str]); 4] = [
    ("by", AT_CARD),
    ("roles", AT_CARD),
    ("input", &["edit"]),
    ("result", &["resolve"]),
];

impl Loader<'_> {
    pub(super) fn decisions(&mut self, case: &Node, plan: &Plan) -> Vec<CaseDecision> {
        let nodes = case.items_of("decisions").iter();
        let load = |node: &Node| {
            Some(CaseDecision {
                line: self.lines.at(node),
                at: node.get("at").and_then(|node| self.time(node)),
                before_reply: node.get("before_reply").and_then(count),
                in_line: node.text_of("in_line") == Some("true"),
                does: self.does(node, plan)?,
            })
        };
        nodes.filter(|it| is_whole(it)).filter_map(load).collect()
    }

    fn does(&mut self, decision: &Node, plan: &Plan) -> Option<Move> {
        let kind = self.kind_of(decision)?;
        let node = decision.get(kind)?;
        Some(match (kind, node.text().unwrap_or_default()) {
            ("approve", _) => Move::Approve(self.at_card(decision, node, plan)),
            ("reject", _) => Move::Reject(self.at_card(decision, node, plan)),
            ("edit", _) => {
                let card = self.at_card(decision, node, plan);
                if !decision.has("input") {
                    self.missing(decision, "`edit` needs `input`", "add the whole new input");
                }
                Move::Edit(card, self.input(&[decision.get("input")?], decision, plan))
            }
            ("customer", answer) => Move::Confirm {
                agreed: answer == "agree",
            },
            ("resolve", "applied") => {
                Move::Applied(decision.get("result").map(Node::value).unwrap_or_default())
            }
            ("resolve", _) => {
                self.pointless(decision, "result", "`result` goes with `resolve: applied`");
                Move::NotApplied
            }
            ("operator", "cancel") => Move::Cancel,
            ("operator", _) => Move::Retry,
            ("wait", _) => Move::Wait(duration(node)?),
            ("event", name) => Move::Event(name.to_owned()),
            ("wake", step) => {
                let listens = |step: &Step| step.until().is_some_and(|it| it.wake_on.is_some());
                unfit_case::check_step(self.report, node, plan, "steps with `wake_on`", listens);
                Move::Wake(step.to_owned())
            }
            ("engine", "takeover") => Move::Takeover,
            ("engine", _) => Move::Restart,
            _ => Move::Given(self.given(node, plan)),
        })
    }

    fn kind_of(&mut self, decision: &Node) -> Option<&'static str> {
        let mut kinds = MOVES.into_iter().filter(|kind| decision.has(kind));
        let Some(kind) = kinds.next() else {
            if self.report.faults().spare(decision) {
                let help = format!("give it one of {}", listed(MOVES));
                self.missing(decision, "this decision does nothing", &help);
            }
            return None;
        };
        for other in kinds {
            let message = format!("a decision cannot have both `{kind}` and `{other}`");
            self.pointless(decision, other, &message);
        }
        for (key, kinds) in COMPANIONS.iter().filter(|(_, it)| !it.contains(&kind)) {
            let message = format!("`{key}` goes only with {}", listed(*kinds));
            self.pointless(decision, key, &message);
        }
        Some(kind)
    }

    fn pointless(&mut self, decision: &Node, key: &str, message: &str) {
        if let Some(node) = decision.get(key) {
            (self
                .report
                .add(&pointless_key::RULE, node.key.clone(), message))
            .help("remove it, or begin another decision with `- `");
        }
    }

    fn at_card(&mut self, decision: &Node, step: &Node, plan: &Plan) -> AtCard {
        self.check_approval(step, plan);
        AtCard {
            step: step.text().unwrap_or_default().to_owned(),
            by: decision.text_of("by").map(str::to_owned),
            roles: decision.get("roles").map(names),
        }
    }

    pub(super) fn check_approval(&mut self, step: &Node, plan: &Plan) {
        let asks = |step: &Step| matches!(step.kind, StepKind::Approval(_));
        unfit_case::check_step(self.report, step, plan, "approvals", asks);
    }

    pub(super) fn given(&mut self, given: &Node, plan: &Plan) -> Given {
        let pausable = writes_of(plan).map(|tool| tool.name.as_str());
        let pausable = Vec::from_iter(pausable.chain(plan.family().map(|it| it.name.as_str())));
        for node in given.items_of("paused") {
            if let Some(name) = node.text().filter(|name| !pausable.contains(name)) {
                let message = format!("a pause of `{}` cannot hold this run", shortened(name));
                let help = format!("name one of {}", listed(&pausable));
                unfit_case::report(self.report, node.place(), &message, &help);
            }
        }
        let wrote = given.get("wrote").map(Node::items);
        Given {
            wrote: wrote.map(|all| all.iter().filter_map(|it| self.workflow(it)).collect()),
            used: self.used(given, plan),
            paused: given.get("paused").map(names),
            locked: given.get("locked").and_then(flag),
        }
    }

    fn used(&mut self, given: &Node, plan: &Plan) -> BTreeMap<String, Placed<Decimal>> {
        let (limits, mut used) = (limits_of(plan), BTreeMap::new());
        let entries = given.entries_of("used").iter();
        for (name, node) in entries.filter(|(_, node)| !node.is_broken()) {
            if !limits.iter().any(|limit| limit == &**name) {
                let message = format!("{} meets no limit `{}`", plan.name, shortened(name));
                let help = (self.report).suggest(name, "limits", limits.iter().map(String::as_str));
                unfit_case::report(self.report, node.key.clone(), &message, &help);
            }
            match node.value().as_number().filter(|it| *it >= Decimal::ZERO) {
                Some(amount) => drop(used.insert(name.to_string(), self.placed(node, amount))),
                None => {
                    let message = "what a limit has counted must be a number, zero or more";
                    wrong_value::report(self.report, node, message, "write digits, without quotes");
                }
            }
        }
        used
    }
}

fn writes_of(plan: &Plan) -> impl Iterator<Item = &Tool> {
    let calls = plan.steps.iter().filter_map(Step::write);
    calls.flat_map(|call| std::iter::once(&*call.tool).chain(call.undo.iter().map(|it| &*it.tool)))
}

/// As `used` names them.
fn limits_of(plan: &Plan) -> Vec<String> {
    let steps = plan.steps.iter();
    let steps = steps.filter(|step| matches!(step.kind, StepKind::Limit(_)));
    let homes = steps.map(|step| plan.home_of(&step.id));
    let mut names =
        Vec::from_iter(homes.map(|(home, id)| Given::name_of_step_limit(plan, &home.name, id)));
    for tool in writes_of(plan) {
        let requires = tool.requires().iter();
        let count = requires.filter(|entry| entry.limit.is_some()).count();
        names.extend((1..=count).map(|number| Given::name_of_limit(&tool.name, number)));
    }
    names
}
