//! Compensation.

use interlock_dag::{Denied, Input, Resolution, Verdict};

use crate::bench::*;

pub const HOLD: &str = "\n- { id: hold, call: keyed, with: { id: h }, undo: { call: reverse, with: { id: '${{ result.receipt }}' } } }";
pub const LINES: &str = "
- { id: lines, for_each: \"['a', 'b']\", max: 2, call: keyed, with: { id: '${{ item }}' },
    undo: { call: reverse, with: { id: '${{ item }}' } } }";
const NO: &str = "\n- { id: never, gate: 'false' }";

fn undone(bench: &Bench) -> Vec<String> {
    let reversals = bench
        .sent
        .iter()
        .filter(|request| request.tool.name == "reverse");
    reversals
        .map(|request| request.args.get("id").unwrap().to_text())
        .collect()
}

#[test]
fn writes_are_undone_in_reverse_each_under_its_own_key() {
    let mut bench = Bench::start(&[ORDER, HOLD, LINES, NO], 1);
    assert_eq!(
        (bench.serve().outcome(), undone(&bench)),
        (
            "refused gate never".into(),
            vec!["b".into(), "a".into(), "r1".into()]
        )
    );
    let keys: std::collections::BTreeSet<_> = bench
        .sent
        .iter()
        .filter_map(|request| Some(request.write.clone()?.key))
        .collect();
    assert_eq!(
        (
            keys.len(),
            bench.standing().len(),
            bench.run.needs_attention()
        ),
        (6, 0, false)
    );
}

#[test]
fn nothing_is_undone_once_a_commit_has_landed() {
    let mut bench = Bench::start(
        &[ORDER, HOLD, &call("point", "unkeyed", "commit: true"), NO],
        1,
    );
    assert_eq!(
        (undone(bench.serve()).len(), bench.standing()),
        (0, vec!["hold".into(), "point".into()])
    );
    assert!(bench.run.needs_attention());
    let acknowledge = Input::Acknowledge {
        by: person("ann", "ops"),
        comment: None,
    };
    bench.give(acknowledge.clone()).unwrap();
    assert_eq!(
        (bench.run.needs_attention(), bench.give(acknowledge)),
        (false, Err(Denied::NothingToAcknowledge))
    );
}

#[test]
fn a_commit_that_was_rejected_commits_nothing() {
    let mut bench = Bench::start(&[ORDER, HOLD, &call("point", "unkeyed", "commit: true")], 1);
    assert_eq!(
        undone(
            bench
                .serve_until("unkeyed")
                .reply("unkeyed", answered(400, ""))
                .serve()
        ),
        ["r1"]
    );
}

#[test]
fn an_undo_meets_the_interlock() {
    let mut bench = Bench::start(&[ORDER, HOLD, NO], 1);
    bench.serve_until("keyed").order = r#"{"owner": "u2", "left": 400}"#;
    assert_eq!(
        (undone(bench.serve()).len(), bench.standing()),
        (0, vec!["hold".into()])
    );
}

#[test]
fn an_undo_that_fails_leaves_earlier_writes_standing_until_it_is_retried() {
    let mut bench = Bench::start(&[ORDER, HOLD, LINES, NO], 1);
    bench
        .serve_until("reverse")
        .reply("reverse", answered(200, ""))
        .serve_until("reverse")
        .reply("reverse", answered(400, ""));
    assert_eq!(
        (bench.serve().outcome(), bench.standing()),
        (
            "refused gate never".into(),
            vec!["hold".into(), "lines".into()]
        )
    );
    bench.retry().unwrap();
    assert_eq!(
        (undone(bench.serve()).join(" "), bench.standing().len()),
        ("b a a r1".into(), 0)
    );
}

#[test]
fn a_run_in_doubt_is_not_undone_until_a_person_says_that_the_write_missed() {
    let mut bench = Bench::start(&[ORDER, HOLD, &call("last", "unkeyed", "")], 1);
    bench
        .serve_until("unkeyed")
        .reply("unkeyed", lost())
        .restart_after(seconds(60))
        .serve();
    assert_eq!(
        (bench.outcome(), undone(&bench).len()),
        ("in_doubt".into(), 0)
    );
    bench.resolve(Resolution::NotApplied).unwrap();
    assert_eq!(
        (bench.serve().outcome(), undone(&bench)),
        ("failed tool last".into(), vec!["r1".into()])
    );
}

#[test]
fn a_write_in_flight_when_another_branch_stops_the_run_is_waited_for_and_undone() {
    let branch = [
        "\n- { id: review, needs: [], approval: { role: finance } }",
        &call("other", "unkeyed", ""),
    ]
    .concat();
    let mut bench = Bench::start(&[ORDER, HOLD, &branch], 1);
    let card = bench.serve_until("keyed").card("review");
    assert_eq!(bench.cancel(), Err(Denied::WriteUnsettled));
    bench
        .vote(&card, person("ann", "finance"), Verdict::Reject)
        .unwrap();
    assert_eq!(bench.asking_for(), ["keyed"]);
    assert_eq!(
        (bench.serve().outcome(), undone(&bench)),
        ("refused rejected review".into(), vec!["r1".into()])
    );
}

#[test]
fn cancelling_a_waiting_run_takes_the_lock_again_to_undo() {
    let mut bench = Bench::start(&[ORDER, HOLD, REVIEW, &call("last", "unkeyed", "")], 1);
    assert!(bench.serve().run.locks().is_empty());
    bench.cancel().unwrap();
    assert_eq!(
        (bench.run.locks().len(), bench.run.view().approvals.len()),
        (1, 0)
    );
    assert_eq!(
        (bench.serve().outcome(), bench.calls()),
        (
            "cancelled cancelled".into(),
            "order keyed order reverse".into()
        )
    );
}

#[test]
fn an_undo_that_needs_an_approval_is_not_made_after_its_time() {
    let tools = format!("{TOOLS}    - approved_by: finance\n");
    let hold = HOLD.replace("result.receipt", "input.id");
    for (pause, standing) in [(60, 0), (3 * 3_600, 1)] {
        let steps = [
            ORDER,
            REVIEW,
            &hold,
            "\n- { id: later, approval: { role: finance } }",
        ];
        let mut bench = Bench::new(&tools, &steps, 1, false).begun();
        bench
            .serve()
            .approve("review")
            .serve()
            .wake_after(seconds(pause))
            .cancel()
            .unwrap();
        assert_eq!(bench.serve().standing().len(), standing);
    }
}
