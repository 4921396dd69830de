//! The checker sees through child workflows.

use crate::testing::*;
use crate::{Catalogue, Plan, Sources, check};

const RUN: &str = "- { id: c, workflow: child, with: { order: '${{ input.id }}' } }\n";
const REVIEW: &str = "- { id: review, approval: { role: finance } }\n";
const NOTE: &str = "- { id: note, call: note.add }\n";
const ONLY: &str = "child_only: true\n";

/// Its input is `order`, where its parent's is `id`.
fn child(keys: &str, steps: &str) -> String {
    let steps = steps.replace("input.id", "input.order");
    format!(
        "name: child\nversion: 1.0.0\n{keys}input: {{ order: {{ type: string }} }}\nsteps:\n{steps}"
    )
}

fn family(steps: &str, children: &[&str]) -> Sources {
    let mut sources = project("", steps);
    let files = children.iter().enumerate();
    (sources.workflows)
        .extend(files.map(|(at, text)| file(&format!("workflows/c{at}.yaml"), text)));
    sources
}

fn codes_with(steps: &str, child: &str) -> String {
    codes_in(&family(steps, &[child]))
}

#[test]
fn a_parents_read_serves_a_childs_write_only_for_the_same_order() {
    let cancel = child(ONLY, CANCEL);
    assert_eq!(codes_with(&format!("{GET}{OWNER}{RUN}"), &cancel), "");
    assert_eq!(codes_with(RUN, &cancel), "E040");
    let other = RUN.replace("input.id", "input.ids[0]");
    assert_eq!(codes_with(&format!("{GET}{OWNER}{other}"), &cancel), "E041");
    assert_eq!(codes_with(&format!("{GET}{RUN}"), &cancel), "W001");
}

#[test]
fn a_child_that_can_be_started_must_also_pass_alone_and_is_told_so_once() {
    assert_eq!(
        codes_with(&format!("{GET}{OWNER}{RUN}"), &child("", CANCEL)),
        "E040"
    );
    let found = only_in(&family(RUN, &[&child("", CANCEL)]));
    assert_eq!(
        (found.code, found.file.as_str()),
        ("E040", "workflows/c0.yaml")
    );
}

#[test]
fn a_childs_read_serves_its_parent_unless_the_child_may_be_skipped() {
    let lookup = child("", &format!("{GET}{OWNER}"));
    assert_eq!(codes_with(&format!("{RUN}{CANCEL}"), &lookup), "");
    let when = |step: &str, condition: &str| {
        step.replacen("{ id", &format!("{{ if: '{condition}', id"), 1)
    };
    let maybe = when(RUN, "input.amount > 1");
    assert_eq!(codes_with(&format!("{maybe}{CANCEL}"), &lookup), "E042");
    for condition in ["input.amount > 1", "has(steps.c)"] {
        assert_eq!(
            codes_with(&format!("{maybe}{}", when(CANCEL, condition)), &lookup),
            ""
        );
    }
    let (timed, later) = (
        when(RUN, "now > timestamp(input.id)"),
        when(CANCEL, "now > timestamp(input.id)"),
    );
    assert_eq!(codes_with(&format!("{timed}{later}"), &lookup), "E042");
}

#[test]
fn a_wait_and_a_write_inside_a_child_make_the_parents_read_stale() {
    let waits = child(
        "",
        &format!("{NOTE}{REVIEW}{}", NOTE.replace("id: note", "id: again")),
    );
    assert_eq!(
        codes_with(&format!("{GET}{OWNER}{RUN}{CANCEL}"), &waits),
        "E043"
    );
}

#[test]
fn a_gate_races_with_a_write_inside_a_child() {
    let beside = "- { id: positive, needs: [], gate: input.amount > 0 }\n";
    assert_eq!(
        codes_with(&format!("{RUN}{beside}"), &child("", NOTE)),
        "E044"
    );
}

#[test]
fn a_parents_approval_serves_a_child_only_where_it_can_see_the_arguments() {
    let grant = |amount: &str| {
        let step = format!(
            "- {{ id: grant, call: credit.grant, with: {{ amount: '${{{{ {amount} }}}}' }} }}\n"
        );
        child(ONLY, &format!("- {{ id: two, let: '2' }}\n{step}"))
    };
    let approved = format!("{REVIEW}{RUN}");
    assert_eq!(codes_with(&approved, &grant("size(input.order)")), "");
    assert_eq!(codes_with(RUN, &grant("size(input.order)")), "E045");
    assert_eq!(codes_with(&approved, &grant("steps.two")), "E046");
    let timed = approved.replace("input.id", "string(now)");
    assert_eq!(codes_with(&timed, &grant("size(input.order)")), "E046");
}

#[test]
fn input_and_output_are_typed() {
    let lookup = child("output: { total: '${{ steps.order.total }}' }\n", GET);
    let gate =
        |condition: &str| codes_with(&format!("{RUN}- {{ id: g, gate: {condition} }}\n"), &lookup);
    assert_eq!(gate("steps.c.total > 1"), "");
    for wrong in [
        "steps.c.totl > 1",
        "steps.c.total == input.id",
        "steps.order.total > 1",
    ] {
        assert_eq!(
            gate(wrong)
                .split(' ')
                .filter(|code| code.starts_with('E'))
                .count(),
            1,
            "{wrong}"
        );
    }
    for (old, new, word) in [
        ("input.id", "input.amount", "in this call to `child`"),
        ("order:", "ordr:", "has no argument `ordr`"),
        (
            ", with: { order: '${{ input.id }}' }",
            "",
            "`child` needs `order`",
        ),
        (
            "workflow: child",
            "workflow: chld",
            "there is no workflow `chld`",
        ),
        (
            "id: c,",
            "id: c, undo: { call: note.add },",
            "`undo` means nothing",
        ),
        ("id: c,", "id: c, until: 'true',", "`until` means nothing"),
        ("id: c,", "id: c, for_each: input.ids,", "needs `max`"),
        (
            "id: c,",
            "id: c, for_each: input.ids, max: 700,",
            "has 2102 steps",
        ),
    ] {
        let found = only_in(&family(&RUN.replace(old, new), &[&lookup]));
        assert!(found.message.contains(word), "{found}");
    }
}

#[test]
fn a_finding_in_a_child_shows_both_files_and_comes_once_for_all_copies() {
    let each = "- { id: c, for_each: input.ids, max: 5, workflow: child, with: { order: '${{ item }}' } }\n";
    insta::assert_snapshot!(rendered(&family(
        &format!("{GET}{OWNER}{each}"),
        &[&child(ONLY, CANCEL)]
    )));
    assert_eq!(
        codes_with(each, &child("", &format!("{GET}{OWNER}{CANCEL}"))),
        ""
    );
}

#[test]
fn workflows_cannot_run_each_other_in_a_ring_or_past_the_depth() {
    let back = "- { id: up, workflow: example, with: { id: a, ids: [], amount: 1 } }\n";
    assert_eq!(codes_with(RUN, &child("", back)), "E072 E072");
    let chain = |levels: usize| {
        let level = |at: usize| {
            let next = format!("- {{ id: c, workflow: w{} }}", at + 1);
            format!(
                "name: w{at}\nversion: 1.0.0\nsteps:\n{}",
                if at < levels { &next } else { NOTE }
            )
        };
        let files = Vec::from_iter((1..=levels).map(level));
        let files = Vec::from_iter(files.iter().map(String::as_str));
        codes_in(&family("- { id: c, workflow: w1 }\n", &files))
    };
    assert_eq!([chain(8), chain(9), chain(12)], ["", "E072", "E072"]);
}

#[test]
fn expressions_that_multiply_at_each_level_stay_small() {
    let level = |at: usize| {
        let wide = ["input.v"; 300].join(", ");
        let step = match at {
            8 => "{ id: g, gate: size(input.v) > 0 }".to_owned(),
            _ => format!(
                "{{ id: c, workflow: w{}, with: {{ v: '${{{{ [{wide}][0] }}}}' }} }}",
                at + 1
            ),
        };
        format!("name: w{at}\nversion: 1.0.0\ninput: {{ v: {{ type: string }} }}\nsteps:\n- {step}")
    };
    let files = Vec::from_iter((1..=8).map(level));
    let files = Vec::from_iter(files.iter().map(String::as_str));
    let twice =
        "- { id: a, workflow: w1, with: { v: a } }\n- { id: b, workflow: w1, with: { v: b } }\n";
    let plans = check(&family(twice, &files)).plans.unwrap();
    let gates = plans["example"]
        .steps
        .iter()
        .filter_map(|step| match &step.kind {
            crate::StepKind::Gate(gate) => Some(gate.canonical()),
            _ => None,
        });
    let gates = Vec::from_iter(gates);
    assert!(gates[0].len() < 20_000 && gates[0] != gates[1]);
}

#[test]
fn a_plan_has_the_stable_child_and_is_restored_with_it() {
    let (old, new) = (child("", NOTE), child("", GET).replace("1.0.0", "2.0.0"));
    let mut sources = family(RUN, &[&old.replace('\n', "\r\n"), &new]);
    sources.settings.text += "versions: { child: { stable: 1.0.0, canary: 2.0.0, share: 50 } }";
    let plan = check(&sources).plans.unwrap()["example"].clone();
    let catalogue = Catalogue::restore(&plan.catalogue.source).unwrap();
    let restored = Plan::restore(&plan.source, catalogue).unwrap();
    let ids = Vec::from_iter(restored.steps.iter().map(|step| step.id.as_str()));
    assert_eq!(ids, ["c:input", "c.note", "c"]);
    assert_eq!(restored.source, plan.source);
}

#[test]
fn a_child_only_workflow_cannot_be_started() {
    let checked = check(&family(RUN, &[&child(ONLY, NOTE)]));
    assert_eq!(checked.workflows().len(), 2);
    assert_eq!(
        Vec::from_iter(checked.plans.unwrap().into_keys()),
        ["example"]
    );
    let mut sources = family(RUN, &[&child(ONLY, NOTE)]);
    sources.settings.text += "webhooks: { a: { signature: stripe, secret: b, rules: \
        [{ start: child, subject: s, input: { order: o } }] } }";
    assert!(only_in(&sources).message.contains("nothing can start it"));
}

#[test]
fn a_confirmation_in_a_child_that_may_be_skipped_does_not_confirm_proposals() {
    let asks = child(ONLY, CONFIRM);
    let confirms = |step: &str| {
        let plans = check(&family(&format!("{step}{NOTE}"), &[&asks])).plans;
        plans.unwrap()["example"].confirms_proposals()
    };
    assert!(confirms(RUN));
    assert!(!confirms(
        &RUN.replace("id: c,", "id: c, if: input.amount > 1,")
    ));
}

#[test]
fn children_that_exclude_each_other_draw_a_warning_unless_only_one_can_run() {
    let once = child("excludes: [child]\n", NOTE);
    let twice = |first: &str, second: &str| {
        let step = |keys: String| RUN.replace("id: c,", &keys);
        let steps = step(format!("id: a, if: {first},")) + &step(format!("id: b, if: {second},"));
        codes_with(&steps, &once)
    };
    assert_eq!(codes_with(RUN, &once), "");
    assert_eq!(twice("input.amount > 1", "input.amount > 2"), "W009");
    assert_eq!(twice("input.amount > 1", "input.amount <= 1"), "");
}

#[test]
fn a_childs_default_is_not_taken_for_the_optional_field_that_it_fills_in() {
    let if_given = |steps: &str| steps.replace("- { id", "- { if: has(input.id), id");
    let codes = |parents: &str, childs: &str| {
        let cancel = child(ONLY, &if_given(CANCEL)).replace("type: string", childs);
        let mut sources = family(&(if_given(&format!("{GET}{OWNER}")) + RUN), &[&cancel]);
        let parent = &mut sources.workflows[0].text;
        *parent = parent.replacen("type: string", parents, 1);
        codes_in(&sources)
    };
    let (optional, filled) = ("type: string, optional: true", "type: string, default: A");
    assert_eq!(codes(optional, optional), "");
    assert_eq!(codes(filled, filled), "");
    assert_eq!(codes(optional, filled), "E041");
}

#[test]
fn a_graph_draws_one_copy_of_a_child() {
    let each = RUN.replace("id: c,", "id: c, for_each: input.ids, max: 50,");
    let plans = check(&family(&each, &[&child(ONLY, NOTE)])).plans.unwrap();
    let graph = plans["example"].mermaid();
    let edges = Vec::from_iter(graph.lines().filter(|it| it.contains("-->")).map(str::trim));
    assert_eq!(
        edges,
        ["s0 --> s1", "s1 --> s2", "s2 --> s3", "s3 --> s151"]
    );
}
