//! Dry runs.

use crate::bench::*;

fn dry(steps: &[&str], amount: u32) -> Bench {
    let mut bench = Bench::new(TOOLS, steps, amount, true).begun();
    bench.serve();
    assert!(
        bench
            .sent
            .iter()
            .all(|request| request.write.is_none() && !request.tool.is_notify())
    );
    bench
}

#[test]
fn it_ends_as_the_run_would() {
    assert_eq!(
        dry(&[ORDER, PAY, "\noutput: '${{ steps.pay.receipt }}'"], 10).outcome(),
        "completed"
    );
    assert_eq!(dry(&[ORDER, PAY], 101).outcome(), "refused interlock pay");
    assert_eq!(
        dry(&[ORDER, &call("tell", "tell", ""), REVIEW, PAY], 101).outcome(),
        "waiting"
    );
}

#[test]
fn it_says_what_it_could_not_know() {
    let later = "
- { id: paid, gate: steps.after.left == 0 }
- { id: file, call: keyed, with: { id: '${{ steps.pay.receipt }}' } }";
    let bench = dry(
        &[
            ORDER,
            PAY,
            &call("after", "order", ""),
            later,
            &call("last", "keyed", ""),
        ],
        10,
    );
    let report = bench.run.view().dry_run.unwrap();
    let writes: Vec<_> = report
        .writes
        .iter()
        .map(|write| {
            (
                write.site.step.as_str(),
                write.checked,
                write.unknown_args.join(""),
            )
        })
        .collect();
    assert_eq!(
        writes,
        [
            ("pay", true, String::new()),
            ("file", false, "id".into()),
            ("last", false, String::new())
        ]
    );
    assert_eq!(
        (report.assumed, bench.outcome(), bench.calls()),
        (
            vec!["after".into(), "paid".into()],
            "completed".into(),
            "order".into()
        )
    );
}

#[test]
fn a_later_write_still_meets_the_rules_that_need_no_read() {
    let steps = [ORDER, &call("first", "keyed", ""), PAY];
    assert_eq!(
        [dry(&steps, 100).outcome(), dry(&steps, 101).outcome()],
        ["completed", "refused interlock pay"]
    );
}
