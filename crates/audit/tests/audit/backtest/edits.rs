//! Gates, reads, writes and the catalogue.

use interlock_audit::backtest::Direction;
use interlock_dag::{Reply, Verdict};
use serde_json::json;

use super::world::*;
use super::*;

#[test]
fn a_tighter_gate_or_requirement_refuses_and_is_named_with_the_money() {
    let files = Files::of(&[ORDER, PAY]);
    let export = World::of_refunds(&files, &[20, 80, 300, 600]).export();
    let edited = files.edit("<= 900", "<= 50").edit(
        "== caller.subject,",
        "== caller.subject && input.amount < 200,",
    );
    let found = edited.backtest(&export);
    let expected = [
        "1: completed > refused at settle",
        "2: completed > refused at mine",
    ];
    assert_eq!(changes(&found), expected);
    assert_eq!(
        found.changed[0].rule.what,
        "pay requires `args.amount <= 50`"
    );
    assert_eq!(sums(&found), ["pay 2 380 > 0 0"]);
    assert_eq!(Vec::from_iter(found.rules.iter().map(|it| it.runs)), [1, 1]);
}

#[test]
fn a_read_that_history_lacks_is_unknown_and_in_no_sum() {
    let export = World::of_refunds(&Files::of(&[ORDER, PAY]), &[20, 600]).export();
    let found = Files::of(&[ORDER, RISK, PAY]).backtest(&export);
    assert_eq!(changes(&found), ["0: completed > unknown at score"]);
    assert_eq!(found.changed[0].rule.tool.as_deref(), Some("risk"));
    assert!(found.sums.is_empty());

    // The second run is refused whatever that read would have said.
    let (beside, after) = (
        call("beside", "risk", "needs: []"),
        PAY.replace("call:", "needs: [covered, beside], call:"),
    );
    let found = Files::of(&[ORDER, &beside, &after]).backtest(&export);
    assert_eq!(changes(&found), ["0: completed > unknown at beside"]);
}

#[test]
fn a_reading_stands_only_for_the_same_arguments_and_on_its_side_of_a_write() {
    let export = World::of_refunds(&Files::of(&[ORDER, RISK, PAY]), &[20]).export();
    let other = RISK.replace("${{ input.id }}", "B");
    for steps in [[ORDER, &other, PAY], [ORDER, PAY, RISK]] {
        let found = Files::of(&steps).backtest(&export);
        assert_eq!(changes(&found), ["0: completed > unknown at score"]);
    }
    let twice = call("twice", "order", "");
    assert!(
        Files::of(&[RISK, ORDER, &twice, PAY])
            .backtest(&export)
            .changed
            .is_empty()
    );
}

#[test]
fn a_reading_from_hours_later_is_used_and_said_to_be() {
    let mut world = World::of_refunds(&Files::of(&[ORDER, REVIEW, RISK, PAY]), &[200]);
    world.pass(HOUR);
    world.approve(0);
    let found = Files::of(&[ORDER, RISK, REVIEW, PAY]).backtest(&world.export());
    assert!(found.changes().next().is_none());
    assert_eq!(assumed(&found), ["1 answered_at_another_time"]);
}

#[test]
fn a_run_is_let_through_to_writes_that_history_lacks() {
    let notice = call("notice", "tell", "").replace("input.id", "steps.settle.receipt");
    let files = Files::of(&[ORDER, PAY, LINES, &notice, RECEIPT]);
    let export = World::of_refunds(&files, &[600, 950]).export();
    let found = files.edit("steps.fetch.left }", "1000 }").backtest(&export);
    assert_eq!(changes(&found), ["0: refused > completed at covered"]);
    assert_eq!(sums(&found), ["keep 0 > 3", "pay 0 0 > 1 600"]);
    assert_eq!(
        assumed(&found),
        [
            "1 write_accepted",
            "1 write_accepted",
            "1 notification_sent",
            "1 same_facts"
        ]
    );
}

#[test]
fn no_run_is_taken_past_a_rule_that_history_cannot_judge() {
    let printed = "\n- { id: printed, gate: steps.settle.receipt != '' }";
    let filed = call("filed", "keep", "").replace("input.id", "steps.settle.receipt");
    for (steps, step, writes) in [
        ([ORDER, HOLD, PAY, ""], "settle", 1),
        ([ORDER, PAY, printed, HOLD], "printed", 1),
        ([ORDER, PAY, &filed, HOLD], "filed", 1),
    ] {
        let files = Files::of(&steps);
        let export = World::of_refunds(&files, &[600]).export();
        let found = files.edit("steps.fetch.left }", "1000 }").backtest(&export);
        assert_eq!(changes(&found), [format!("0: refused > unknown at {step}")]);
        assert_eq!(found.changed[0].writes_after.len(), writes);
        assert!(found.sums.is_empty());
    }
}

#[test]
fn a_run_that_overlaps_a_changed_one_is_marked_and_so_is_a_late_reply() {
    let files = Files::of(&[ORDER, REVIEW, PAY]);
    for (verdict, kind) in [
        (Verdict::Reject, "1 write_accepted"),
        (Verdict::Approve, "1 answered_at_another_time"),
    ] {
        let mut world = World::new(&files);
        for amount in [400, 90] {
            let run = world.begin("refund", "A", amount);
            world.serve(run);
            world.pass(HOUR);
        }
        world.vote(0, "ann", verdict);
        world.serve(0);
        let found = files.edit("> 100", "> 1000").backtest(&world.export());
        assert_eq!(assumed(&found), [kind, "1 same_facts"]);
        assert_eq!(found.assumed[1].examples, [world.runs[1].id()]);
    }
}

#[test]
fn a_value_that_was_its_default_takes_the_new_one() {
    let pay = PAY.replace("amount:", "currency: \"${{ input.unit }}\", amount:");
    let files = Files::of(&[ORDER, &pay]).edit(
        "input: { id",
        "input: { unit: { type: string, default: EUR }, id",
    );
    let export = World::of_refunds(&files, &[20]).export();
    assert!(files.backtest(&export).assumed.is_empty());
    let found = files.edit("EUR", "JPY").backtest(&export);
    assert_eq!(sums(&found), ["pay EUR 1 20 > 0 0", "pay JPY 0 0 > 1 20"]);
    assert_eq!(assumed(&found), ["1 write_accepted", "1 left_to_default"]);
    assert!(found.changed.is_empty() && found.finds_a_change());
}

#[test]
fn other_arguments_are_a_change_and_currencies_stay_apart() {
    let pay = PAY.replace(
        "amount:",
        "currency: \"${{ input.amount > 50 ? 'EUR' : 'JPY' }}\", amount:",
    );
    let files = Files::of(&[ORDER, &pay, RECEIPT]);
    let export = World::of_refunds(&files, &[20, 80, 90]).export();
    let found = (files.edit("${{ input.amount }}", "${{ input.amount - 0.1 }}")).backtest(&export);
    assert_eq!(changes(&found)[0], "0: completed > completed at settle");
    assert_eq!(found.rules[0].direction, Direction::OtherWrites);
    assert_eq!(
        sums(&found),
        ["pay EUR 2 170 > 2 169.8", "pay JPY 1 20 > 1 19.9"]
    );
}

#[test]
fn a_write_that_the_backend_rejected_is_not_taken_to_land() {
    let files = Files::of(&[ORDER, PAY]);
    let mut world = World::new(&files);
    world.begin("refund", "A", 20);
    let write = world.serve_until(0, "pay").unwrap();
    world.reply(0, &write, answered(400, json!({})));
    world.begin("refund", "B", 20);
    while let Some(write) = world.serve_until(1, "pay") {
        world.reply(
            1,
            &write,
            Reply::Lost {
                cause: "reset".into(),
            },
        );
        world.pass(10);
        world.give(1, interlock_dag::Input::Wake);
    }
    assert_eq!(world.statuses(), "failed in_doubt");
    let edited = Files::of(&[ORDER, &call("notice", "tell", ""), PAY]);
    let found = (edited.edit("path: /pay }", "path: /pay }\n  retry: { attempts: 9 }"))
        .backtest(&world.export());
    assert_eq!(changes(&found), ["1: in_doubt > unknown at settle"]);
    assert_eq!(
        assumed(&found),
        ["2 notification_sent", "1 draws_as_recorded"]
    );
}

#[test]
fn a_new_refusal_after_a_write_is_one_though_history_lacks_the_undo() {
    let export = World::of_refunds(&Files::of(&[ORDER, HOLD, PAY]), &[80]).export();
    let found = (Files::of(&[ORDER, HOLD, PAY]).edit("<= 900", "<= 50")).backtest(&export);
    assert_eq!(changes(&found), ["0: completed > refused at settle"]);
    assert_eq!(
        sums(&found),
        ["keep 1 > 1", "pay 1 80 > 0 0", "reverse 0 > 1"]
    );
}

#[test]
fn input_is_held_to_the_new_schema_but_not_for_an_old_default() {
    let files = Files::of(&[ORDER, PAY]);
    let with_default = files.edit(
        "input: { id",
        "input: { note: { type: string, default: none }, id",
    );
    let export = World::of_refunds(&with_default, &[20, 80]).export();
    let found =
        (files.edit("{ type: number } }", "{ type: number, maximum: 50 } }")).backtest(&export);
    assert_eq!(changes(&found), ["1: completed > refused at -"]);
    assert!(found.changed[0].detail.as_ref().unwrap().contains("amount"));
}

#[test]
fn a_run_after_a_changed_one_on_the_same_order_is_marked() {
    let files = Files::of(&[ORDER, PAY]);
    let mut world = World::new(&files);
    for (order, amount) in [("A", 10), ("A", 80), ("B", 20), ("A", 30)] {
        world.pass(1);
        let run = world.begin("refund", order, amount);
        world.serve(run);
    }
    let found = files.edit("<= 900", "<= 50").backtest(&world.export());
    assert_eq!(assumed(&found), ["1 same_facts"]);
    assert_eq!(found.assumed[0].examples, [world.runs[3].id()]);
}

#[test]
fn a_changed_or_cut_export_is_an_error() {
    let export = World::of_refunds(&Files::of(&[ORDER, PAY]), &[20]).export();
    let cut = &export[..export.trim_end().rfind('\n').unwrap()];
    for bad in [&export.replace("\"left\":500", "\"left\":5"), cut, ""] {
        assert!(Survey::of(bad.as_bytes()).is_err());
    }
}

#[test]
fn a_sum_is_exact_or_not_given() {
    let files = Files::of(&[ORDER, PAY]);
    let export = World::of_refunds(&files, &[1, 400]).export();
    let fine = "${{ input.amount > 1 ? 400 : decimal('0.0000000000000000000000000001') }}";
    let edited = files.edit("${{ input.amount }}", fine).edit(
        "id: \"${{ input.id }}\", amount",
        "currency: X, id: \"${{ input.id }}\", amount",
    );
    assert_eq!(
        sums(&edited.backtest(&export)),
        ["pay 2 401 > 0 0", "pay X 0 0 > 2"]
    );
}

#[test]
fn a_wait_is_played_with_the_replies_and_the_events_that_it_had() {
    let keys = "until: result.level == 'low', every: 1h, expires: 9h, wake_on: calm";
    let files = Files::of(&[ORDER, &call("calm", "risk", keys), PAY]);
    let mut world = World::new(&files);
    world.risk = "high";
    world.refund(20);
    for _ in 0..3 {
        world.pass(3_600);
        world.give(0, interlock_dag::Input::Wake);
        world.serve(0);
    }
    world.pass(600);
    world.risk = "low";
    let arrival = interlock_dag::Arrival {
        name: "calm".into(),
        webhook: "shop".into(),
        id: None,
        digest: Default::default(),
        received_at: world.now,
    };
    world.give(0, interlock_dag::Input::Woken(arrival));
    world.serve(0);
    assert_eq!(world.statuses(), "completed");
    let export = world.export();
    let same = files.backtest(&export);
    assert!(changes(&same).is_empty() && assumed(&same).is_empty());
    let shorter = files.edit("expires: 9h", "expires: 2h").backtest(&export);
    assert_eq!(changes(&shorter), ["0: completed > refused at calm"]);
    let deaf = files.edit(", wake_on: calm", "").backtest(&export);
    assert_eq!(changes(&deaf), ["0: completed > waiting at calm"]);
}
