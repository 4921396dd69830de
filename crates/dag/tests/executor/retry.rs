//! Trying a run again.

use interlock_dag::{Denied, Input};

use crate::bench::*;
use crate::undo::HOLD;

#[test]
fn a_failed_run_goes_on_from_fresh_facts() {
    let mut bench = Bench::start(&[ORDER, &call("risk", "risk", ""), PAY], 1);
    bench
        .serve_until("risk")
        .reply("risk", answered(401, ""))
        .retry()
        .unwrap();
    assert_eq!(
        (bench.serve().outcome(), bench.calls()),
        ("completed".into(), "order risk order risk pay".into())
    );
}

#[test]
fn a_retry_does_not_repeat_a_write_that_landed() {
    let mut bench = Bench::start(&[ORDER, PAY, &call("tell", "tell", "")], 1);
    assert_eq!(
        bench
            .serve_until("tell")
            .reply("tell", answered(400, ""))
            .standing(),
        ["pay"]
    );
    bench.retry().unwrap();
    assert_eq!(
        (bench.serve().calls(), bench.standing().len()),
        ("order pay tell tell".into(), 0)
    );
}

#[test]
fn a_run_that_was_refused_cancelled_or_undone_stays_ended() {
    let mut refused = Bench::start(&[ORDER, PAY], 500);
    let mut cancelled = Bench::start(&[ORDER, PAY], 1);
    cancelled.cancel().unwrap();
    let mut undone = Bench::start(&[ORDER, HOLD, &call("tell", "tell", "")], 1);
    undone.serve_until("tell").reply("tell", answered(400, ""));
    for bench in [&mut refused, &mut cancelled, &mut undone] {
        assert!(matches!(bench.serve().retry(), Err(Denied::CannotRetry(_))));
    }
}

#[test]
fn the_engine_retries_a_doubt_by_itself_only_where_attempts_ran_out() {
    for (last, retried) in [(lost(), true), (answered(400, ""), false)] {
        let mut bench = Bench::start(&[&call("write", "keyed", "")], 1);
        for reply in [lost(), lost(), last] {
            bench.serve_until("keyed").reply("keyed", reply);
        }
        assert_eq!(bench.outcome(), "in_doubt");
        assert_eq!(bench.give(Input::Retry { by: None }).is_ok(), retried);
        assert_eq!(bench.serve().outcome() == "completed", retried);
    }
}
