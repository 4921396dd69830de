//! A tool's `requires` holds at the write, whatever the workflow says.

use crate::bench::*;

const UNGATED: &str = "\n- { id: order, call: order, with: { id: '${{ input.id }}' } }";

#[test]
fn a_workflow_with_no_gate_still_cannot_write() {
    for (order, amount) in [
        (r#"{"owner": "u2", "left": 400}"#, 10),
        (r#"{"owner": "u1", "left": 9.99}"#, 10),
        (r#"{"owner": "u1", "left": 400}"#, 101),
    ] {
        let mut bench = Bench::start(&[UNGATED, PAY], amount);
        bench.order = order;
        assert_eq!(
            (bench.serve().outcome(), bench.calls()),
            ("refused interlock pay".into(), "order".into())
        );
    }
}

#[test]
fn an_approval_stands_in_only_for_the_rule_that_names_its_role() {
    let support = REVIEW.replace("finance", "support");
    for (review, amount, outcome) in [
        (REVIEW, 400, "completed"),
        (REVIEW, 401, "refused interlock pay"),
        (&support, 400, "refused interlock pay"),
    ] {
        let mut bench = Bench::start(&[UNGATED, review, PAY], amount);
        assert_eq!(bench.serve().approve("review").serve().outcome(), outcome);
    }
}

#[test]
fn an_approval_of_one_write_is_no_approval_of_its_twin() {
    let gate = "\n- { id: side, needs: [order], approval: { role: support } }";
    let twin = PAY.replace("id: pay,", "id: twin,");
    let mut bench = Bench::start(&[UNGATED, REVIEW, PAY, gate, &twin], 150);
    bench
        .serve()
        .approve("review")
        .serve()
        .approve("side")
        .serve();
    assert_eq!(
        (bench.outcome(), bench.count("write_began")),
        ("refused interlock twin".into(), 1)
    );
}

#[test]
fn a_waiting_run_meets_todays_rules_and_still_its_own() {
    for (old, new) in [
        (
            "holds: args.amount <= order.left",
            "holds: args.amount <= 5",
        ),
        (
            "or_approved_by: finance",
            "or_approved_by: { role: finance, count: 2 }",
        ),
        (
            "or_approved_by: finance",
            "or_approved_by: finance\n    - approved_by: legal",
        ),
        (
            "or_approved_by: finance",
            "or_approved_by: finance\n    - { call: risk, same: [id] }",
        ),
        ("\npay:", "\npay_later:"),
    ] {
        let mut bench = Bench::start(&[ORDER, REVIEW, PAY], 200);
        bench.serve().edit_tools(old, new);
        assert_eq!(
            bench.approve("review").serve().outcome(),
            "refused interlock pay",
            "{new}"
        );
    }
    let mut loosened = Bench::start(&[ORDER, REVIEW, PAY], 500);
    loosened
        .serve()
        .edit_tools("holds: args.amount <= order.left", "holds: 'true'");
    assert_eq!(
        loosened.approve("review").serve().outcome(),
        "refused interlock pay"
    );
}

#[test]
fn same_is_compared_by_value() {
    let tools = TOOLS.replacen("same: [id]", "same: []", 1);
    let other_order = "\n- { id: order, call: order, with: { id: B2 } }";
    let mut bench = Bench::new(&tools, &[other_order, REVIEW, PAY], 10, false).begun();
    bench.serve().edit_tools("same: [id]", "same: [id]");
    assert_eq!(
        bench.approve("review").serve().outcome(),
        "refused interlock pay"
    );
}

#[test]
fn each_write_is_judged_on_a_read_made_after_the_last_one_landed() {
    let twice = "\n- { id: pay, for_each: '[60, 60]', max: 2, call: pay, with: { id: '${{ input.id }}', amount: '${{ item }}' } }";
    let mut bench = Bench::start(&[ORDER, twice], 0);
    bench.order = r#"{"owner": "u1", "left": 100}"#;
    bench.serve_until("pay").order = r#"{"owner": "u1", "left": 40}"#;
    assert_eq!(
        (bench.serve().outcome(), bench.calls()),
        ("refused interlock pay".into(), "order pay order".into())
    );
    assert_eq!(bench.standing(), ["pay"]);
}

#[test]
fn a_rule_that_errors_fails_the_run_even_with_an_approval() {
    let tools = TOOLS.replace("args.amount <= 100", "100 / args.amount > 1");
    let mut bench = Bench::new(&tools, &[ORDER, REVIEW, PAY], 0, false).begun();
    assert_eq!(
        bench.serve().approve("review").serve().outcome(),
        "failed expression pay"
    );
}

#[test]
fn a_tools_limit_refuses_unless_approved_and_counts_either_way() {
    let tools = TOOLS.replace(
        "holds: args.amount <= 100",
        "limit: { per: all, sum: '${{ args.amount }}', max: 100 }",
    );
    for (review, outcome, spent) in [("", "refused limit pay", 0), (REVIEW, "completed", 1)] {
        let mut bench = Bench::new(&tools, &[ORDER, review, PAY], 50, false).begun();
        bench.used = 51.into();
        if !bench.serve().run.view().approvals.is_empty() {
            bench.approve("review").serve();
        }
        assert_eq!(
            (bench.outcome(), bench.count("budget_spent")),
            (outcome.into(), spent)
        );
    }
}

#[test]
fn a_call_that_has_become_a_write_is_not_made() {
    let mut bench = Bench::start(&[ORDER, REVIEW, &call("tell", "tell", "")], 1);
    bench.serve().edit_tools(
        "effect: notify",
        "effect: write\n  lock: all\n  requires: []",
    );
    assert_eq!(
        (bench.approve("review").serve().outcome(), bench.calls()),
        ("refused interlock tell".into(), "order".into())
    );
}

#[test]
fn a_named_read_must_satisfy_later_entries_whichever_step_made_it() {
    let (ample, scant) = (
        r#"{"owner": "u1", "left": 400}"#,
        r#"{"owner": "u1", "left": 1}"#,
    );
    for (first, second) in [(ample, scant), (scant, ample)] {
        let mut bench = Bench::start(&[UNGATED, &call("second", "order", ""), PAY], 10);
        bench
            .reply("order", answered(200, first))
            .reply("order", answered(200, second));
        assert_eq!(bench.outcome(), "refused interlock pay");
    }
}
