//! A gate may be out of date after a wait.

use std::cell::LazyCell;

use fixedbitset::FixedBitSet;

use super::opposites::Opposites;
use super::reads::Search;
use super::required_gate::demanded;
use super::unused_read::{looked_at, looks};
use super::{Example, Rule, Weight};
use crate::load::{Draft, DraftStep, Site, Write};
use crate::report::Report;
use crate::{Call, StepIndex, StepKind};

pub(crate) const RULE: Rule = Rule {
    code: "W002",
    weight: Weight::Warning,
    title: "A gate may be out of date after a wait",
    what: "A gate looks at a read. A write follows that read, and in a parallel branch an \
        approval, a confirmation or an `until` and a second write rely on the gate. There is no warning if the read is repeated \
        and gated after the wait, if the second tool's `holds` has the gate's condition, or if \
        the branches have opposite `if`s, such as `x <= 100` and `x > 100`.",
    why: "What led to a write that has landed is never repeated. If the first write lands \
        during the wait, the second rests on what the gate saw before it, and only its tool's \
        `requires` is tested against fresh facts.",
    mend: "read and gate again after the wait, or put the rule in the tool's `requires`",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: open
  gate: steps.order.state == 'open'
- id: note
  call: note.add
- id: review
  needs: [open]
  approval: { role: support }
- id: cancel
  call: order.cancel
  with: { id: \"${{ input.id }}\" }
",
    ),
};

/// While the run waits at `wait`, `rival` may land, and `read` is then not made again.
#[derive(Clone, Copy)]
struct Staleness {
    read: StepIndex,
    wait: StepIndex,
    rival: StepIndex,
}

struct Graph<'a> {
    draft: &'a Draft<'a>,
    looks: Vec<FixedBitSet>,
    gates: FixedBitSet,
    reads: FixedBitSet,
    /// For each step, those that make the same call.
    alike: Vec<FixedBitSet>,
    /// Each wait, with the writes that may land while it is open.
    rivals: Vec<(StepIndex, FixedBitSet)>,
}

pub(super) fn check(report: &mut Report, draft: &Draft, searches: &[Search]) {
    // An error may be in the step that reads or gates again.
    if !report.faults().is_empty() {
        return;
    }
    let opposites = Opposites::new(draft);
    let rivals = rivals(draft, &opposites);
    if rivals.is_empty() {
        return;
    }
    let graph = Graph {
        draft,
        looks: looks(draft),
        gates: draft.steps_where(|step| step.guard() == Some("gate")),
        reads: draft.steps_where(|step| step.call().is_some_and(is_read)),
        alike: (draft.steps.iter())
            .map(|one| draft.steps_where(|other| are_alike(one, other)))
            .collect(),
        rivals,
    };
    let conjuncts = Vec::from_iter(draft.steps.iter().map(|step| match &step.kind {
        Some(StepKind::Gate(condition)) => Some(condition.conjuncts()),
        _ => None,
    }));
    let mut unreported = graph.gates.clone();
    for write in draft.writes().filter(|write| !write.is_undo) {
        let mut gates = &unreported & &write.step.position.ancestors;
        let opposites = opposites.of(write.step);
        gates.difference_with(&opposites);
        let stale = graph.stale_reads(&write, &gates, &opposites);
        let demanded = LazyCell::new(|| demanded(draft, &write, searches));
        let is_required = |at: StepIndex| conjuncts[at].iter().any(|it| it.is_subset(&demanded));
        for at in gates.ones() {
            let seen = stale.iter().find(|one| graph.looks[at].contains(one.read));
            if let Some(seen) = seen.filter(|_| !is_required(at)) {
                complain(report, draft, &draft.steps[at], &write, *seen);
                unreported.remove(at);
            }
        }
    }
}

fn is_read(call: &Call) -> bool {
    call.tool.write_rules().is_none() && !call.tool.is_notify()
}

fn rivals(draft: &Draft, opposites: &Opposites) -> Vec<(StepIndex, FixedBitSet)> {
    let steps = draft.steps.iter().enumerate();
    let waits = steps.filter(|(_, step)| step.is_wait());
    let rivals = waits.map(|(at, wait)| {
        let mut writes = draft.steps_where(|step| step.is_write() && !step.follows(at));
        writes.difference_with(&opposites.of(wait));
        writes.difference_with(&wait.position.ancestors);
        (at, writes)
    });
    rivals.filter(|(_, writes)| !writes.is_clear()).collect()
}

impl Graph<'_> {
    /// Those of the reads that these gates look at.
    fn stale_reads(
        &self,
        write: &Write,
        gates: &FixedBitSet,
        opposites: &FixedBitSet,
    ) -> Vec<Staleness> {
        let steps = &self.draft.steps;
        let waits = self.rivals.iter().filter(|(at, _)| write.step.follows(*at));
        let waits: Vec<_> = waits.collect();
        let by_own_if = looked_at(self.draft, write.step, &[Site::If], &self.looks);
        let by_gates = self.reads_seen_by(gates);
        let gated = self.reads_seen_by(&(&self.gates & &write.step.position.ancestors));
        let gated = &gated | &by_own_if;
        let stale = by_gates.ones().filter_map(|read| {
            let renewed = self.waits_before_a_repeat(read, write, &gated);
            let mut followers = steps[read].position.descendants.clone();
            followers.difference_with(opposites);
            let mut waits = waits.iter().filter(|(wait, _)| !renewed.contains(*wait));
            let (wait, rivals) = waits.rfind(|(_, rivals)| !rivals.is_disjoint(&followers))?;
            let (wait, rival) = (*wait, rivals.intersection(&followers).next()?);
            Some(Staleness { read, wait, rival })
        });
        stale.collect()
    }

    fn reads_seen_by(&self, gates: &FixedBitSet) -> FixedBitSet {
        let mut seen = FixedBitSet::with_capacity(self.reads.len());
        gates.ones().for_each(|at| seen.union_with(&self.looks[at]));
        &seen & &self.reads
    }

    /// The steps after which the read is made again, and gated, whenever the write is made.
    fn waits_before_a_repeat(
        &self,
        read: StepIndex,
        write: &Write,
        gated: &FixedBitSet,
    ) -> FixedBitSet {
        let steps = &self.draft.steps;
        let mut found = FixedBitSet::with_capacity(steps.len());
        for at in (gated & &self.alike[read]).ones() {
            let again = &steps[at];
            if write.step.implies(again) {
                found.union_with(&again.position.ancestors);
                found.extend(again.polls().then_some(at));
            }
        }
        found
    }
}

fn are_alike(one: &DraftStep, other: &DraftStep) -> bool {
    let Some((one, other)) = one.call().zip(other.call()) else {
        return false;
    };
    let [ours, theirs] = [one, other].map(|call| {
        let arguments = call.with.iter();
        arguments.map(|(name, value)| (name, value.canonical()))
    });
    one.tool.name == other.tool.name && ours.eq(theirs)
}

fn complain(report: &mut Report, draft: &Draft, gate: &DraftStep, write: &Write, stale: Staleness) {
    let [read, wait, rival] = [stale.read, stale.wait, stale.rival].map(|at| &draft.steps[at]);
    let message = format!(
        "`{}` may be out of date for {} after the wait at `{}`",
        gate.id,
        write.name(),
        wait.id
    );
    let frozen = format!("once this has landed, `{}` is not read again", read.id);
    report
        .add(&RULE, gate.place("gate"), message)
        .also(rival.place("call"), frozen)
        .also(
            wait.place("id"),
            "meanwhile the run waits here, without its locks",
        )
        .path(draft.path(Some(stale.wait), write.at))
        .help(format!(
            "repeat `{}` and `{}` between `{}` and `{}`, or put the rule in the `requires` of `{}`",
            read.id, gate.id, wait.id, write.step.id, write.tool.name
        ));
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const OPEN: &str = "- { id: open, gate: steps.order.state == 'open' }\n";
    const NOTE: &str = "- { id: note, call: note.add }\n";
    const REVIEW: &str = "- { id: review, needs: [open], approval: { role: a } }\n";

    fn after_the_wait(steps: &str) -> String {
        codes(&[GET, OPEN, NOTE, REVIEW, steps, CANCEL].concat())
    }

    #[test]
    fn only_the_same_read_with_a_gate_mends_it() {
        let again = GET.replace("id: order", "id: again");
        let gate = "- { id: still, gate: steps.again.state == 'open' }\n";
        assert_eq!(after_the_wait(""), "W002");
        assert_eq!(after_the_wait(&again), "W002");
        assert_eq!(
            after_the_wait(&(again.replace("input.id", "caller.name") + gate)),
            "W002"
        );
        assert_eq!(after_the_wait(&gate.replace("again", "order")), "W002 W002");
        assert_eq!(after_the_wait(&(again + gate)), "");
    }

    #[test]
    fn a_confirmation_is_a_wait() {
        let confirm = REVIEW.replace("approval: { role: a }", "confirm: {}");
        assert_eq!(codes(&[GET, OPEN, NOTE, &confirm, CANCEL].concat()), "W002");
    }

    #[test]
    fn an_until_is_a_wait_and_with_a_gate_its_own_mend() {
        let keys = "id: again, needs: [open], until: result.customer != ''";
        let wait = GET.replace("id: order", keys);
        let gate = "- { id: still, gate: steps.again.state == 'open' }\n";
        assert_eq!(codes(&[GET, OPEN, NOTE, &wait, CANCEL].concat()), "W002");
        assert_eq!(codes(&[GET, OPEN, NOTE, &wait, gate, CANCEL].concat()), "");
    }

    #[test]
    fn it_is_the_read_that_the_other_write_must_follow() {
        let with_note = |needs: &str| {
            let note = NOTE.replace("call", &format!("needs: [{needs}], call"));
            let value = "- { id: state, let: steps.order.state }\n";
            let open = OPEN.replace("order.state", "state");
            codes(&[GET, value, &open, &note, REVIEW, CANCEL].concat())
        };
        assert_eq!(with_note("order"), "W002");
        assert_eq!(with_note(""), "");
        assert_eq!(with_note("review"), "");
    }

    #[test]
    fn parallel_approvals_load_with_one_warning_for_each_gate() {
        let other = "- { id: other, approval: { role: b } }\n";
        assert_eq!(
            codes(&[GET, OPEN, other, NOTE, REVIEW, CANCEL].concat()),
            "W002"
        );
    }

    #[test]
    fn a_write_under_the_opposite_condition_is_no_rival() {
        let under = |first: &str, second: &str| {
            let [note, cancel] = [(NOTE, first), (CANCEL, second)]
                .map(|(step, test)| step.replace("call", &format!("if: {test}, call")));
            codes(&[GET, OPEN, &note, REVIEW, &cancel].concat())
        };
        assert_eq!(under("input.amount <= 1", "input.amount > 1"), "");
        assert_eq!(under("input.amount <= 1", "input.amount >= 1"), "W002");
        let at = "timestamp(input.id)";
        assert_eq!(
            under(&format!("now < {at}"), &format!("now >= {at}")),
            "W002"
        );
    }

    #[test]
    fn a_rule_that_the_tool_holds_is_tested_afresh() {
        let under = |entry: &str| {
            let tools = requiring(&format!("{{ call: order.get, same: [id], {entry} }}"));
            let open = OPEN.replace("'open'", "'open' && steps.order.customer != input.id");
            let write = CANCEL.replace("order.cancel", "t");
            codes_in(&project(
                &tools,
                &[GET, &open, NOTE, REVIEW, &write].concat(),
            ))
        };
        let both = "holds: result.customer != args.id && result.state == 'open'";
        assert_eq!(under(both), "");
        assert_eq!(under("holds: result.state == 'open'"), "W002");
        assert_eq!(under(&format!("{both}, or_approved_by: a")), "W002");
    }
}
