//! An approval is for exact arguments, once, for a time.

use interlock_dag::{Denied, Verdict};

use crate::bench::*;

fn waiting(review: &str) -> Bench {
    let mut bench = Bench::start(&[ORDER, review, PAY], 250);
    assert_eq!(bench.serve().outcome(), "waiting");
    bench
}

fn quorum() -> Bench {
    waiting(&REVIEW.replace("role: finance", "role: finance, count: 2"))
}

#[test]
fn the_card_shows_the_exact_write() {
    let card = waiting(REVIEW).card("review");
    assert_eq!(
        (card.writes[0].args.clone(), card.show),
        (
            json(r#"{"id": "A1", "amount": 250}"#),
            json(r#"{"left": 400}"#)
        )
    );
}

#[test]
fn only_the_right_people_count_and_each_once() {
    let mut bench = quorum();
    let card = bench.card("review");
    let mut approve = |name, role| bench.vote(&card, person(name, role), Verdict::Approve);
    assert_eq!(
        approve("ann", "support"),
        Err(Denied::WrongRole("finance".into()))
    );
    assert_eq!(
        approve("JOB", "finance"),
        Err(Denied::OwnRequest("JOB".into()))
    );
    assert_eq!(
        approve("u1", "finance"),
        Err(Denied::OwnRequest("u1".into()))
    );
    assert_eq!(approve("ann", "finance"), Ok(()));
    assert_eq!(
        approve("Ann ", "finance"),
        Err(Denied::SecondVote("Ann ".into()))
    );
    assert_eq!(bench.serve().calls(), "order");
    bench
        .vote(&card, person("bo", "finance"), Verdict::Approve)
        .unwrap();
    assert_eq!(bench.serve().outcome(), "completed");
}

#[test]
fn one_rejection_ends_it_even_from_someone_who_had_approved() {
    for name in ["bo", "ann"] {
        let mut bench = quorum();
        let card = bench.approve("review").card("review");
        bench
            .vote(&card, person(name, "finance"), Verdict::Reject)
            .unwrap();
        assert_eq!(bench.outcome(), "refused rejected review");
        assert_eq!(
            bench.vote(&card, person("cy", "finance"), Verdict::Approve),
            Err(Denied::ApprovalClosed)
        );
    }
}

#[test]
fn changed_facts_ask_again_with_no_votes_and_the_first_expiry() {
    let mut bench = waiting(REVIEW);
    let first = bench.card("review");
    bench.wake_after(seconds(HOUR)).order = r#"{"owner": "u1", "left": 300}"#;
    let second = bench.approve("review").serve().card("review");
    assert_eq!(
        (second.expires_at, second.approved_by.len(), bench.calls()),
        (first.expires_at, 0, "order order".into())
    );
    assert_eq!(
        bench.vote(&first, person("bo", "finance"), Verdict::Approve),
        Err(Denied::WrongDigest)
    );
}

#[test]
fn changed_arguments_ask_again_though_nothing_shown_has_changed() {
    let all = PAY.replace("input.amount", "steps.order.left");
    let mut bench = Bench::start(
        &[
            ORDER,
            "\n- { id: review, approval: { role: finance } }",
            &all,
        ],
        0,
    );
    bench.serve().order = r#"{"owner": "u1", "left": 900}"#;
    assert_eq!(
        bench.approve("review").serve().card("review").writes[0].args,
        json(r#"{"id": "A1", "amount": 900}"#)
    );
}

#[test]
fn the_same_number_in_other_digits_is_no_change() {
    let mut bench = waiting(REVIEW);
    bench.order = r#"{"left": 400.00, "owner": "u1"}"#;
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
}

#[test]
fn a_deadline_fires_once_and_a_clock_that_steps_back_does_not_undo_it() {
    let mut bench = waiting(REVIEW);
    let (card, asked_at) = (bench.card("review"), bench.now);
    bench.now = card.expires_at;
    assert!(matches!(
        bench.vote(&card, person("ann", "finance"), Verdict::Approve),
        Err(Denied::ApprovalExpired(_))
    ));
    bench.wake_after(seconds(HOUR)).now = asked_at;
    assert_eq!(
        bench.vote(&card, person("ann", "finance"), Verdict::Approve),
        Err(Denied::ApprovalClosed)
    );
    bench.wake_after(seconds(9 * HOUR));
    assert_eq!(
        (bench.outcome(), bench.count("ended"), bench.run.deadline()),
        ("refused expired review".into(), 1, None)
    );
}

#[test]
fn a_grant_that_is_not_used_in_its_time_lapses() {
    let mut bench = waiting(REVIEW);
    bench
        .approve("review")
        .restart_after(seconds(3 * HOUR))
        .serve();
    assert_eq!(
        (bench.outcome(), bench.count("write_began")),
        ("refused expired review".into(), 0)
    );
}

#[test]
fn a_grant_at_the_last_moment_is_good_while_the_run_keeps_working() {
    let mut bench = waiting(REVIEW);
    bench
        .wake_after(seconds(2 * HOUR - 1))
        .approve("review")
        .wake_after(seconds(5));
    assert_eq!(bench.serve().outcome(), "completed");
}

#[test]
fn a_grant_that_served_one_write_does_not_serve_another_after_its_time() {
    let mut bench = Bench::start(&[ORDER, REVIEW, &call("first", "keyed", ""), PAY], 250);
    bench
        .serve()
        .approve("review")
        .serve_until("keyed")
        .reply("keyed", answered(200, ""));
    assert_eq!(
        bench.restart_after(seconds(3 * HOUR)).serve().outcome(),
        "refused interlock pay"
    );
}

#[test]
fn of_two_parallel_approvals_each_releases_only_its_own_write() {
    let branches = [
        "\n- { id: a, needs: [], approval: { role: finance } }",
        &call("write_a", "keyed", ""),
        "\n- { id: b, needs: [], approval: { role: finance } }",
        &call("write_b", "unkeyed", ""),
        &call("join", "tell", "needs: [write_a, write_b]"),
    ];
    let mut bench = Bench::start(&branches, 1);
    let a = bench.card("a");
    assert_eq!(
        (bench.approve("b").serve().outcome(), bench.calls()),
        ("waiting".into(), "unkeyed".into())
    );
    assert_eq!(bench.card("a").digest, a.digest);
    assert_eq!(bench.approve("a").serve().calls(), "unkeyed keyed tell");
}

#[test]
fn a_decision_sent_again_does_not_answer_the_next_approval() {
    let mut bench = Bench::start(
        &[
            ORDER,
            REVIEW,
            &REVIEW.replace("id: review", "id: second"),
            PAY,
        ],
        250,
    );
    let first = bench.serve().card("review");
    bench.approve("review").serve();
    assert_eq!(
        bench.vote(&first, person("ann", "finance"), Verdict::Approve),
        Err(Denied::ApprovalClosed)
    );
    let crossed = interlock_dag::ApprovalView {
        id: bench.card("second").id,
        ..first
    };
    assert_eq!(
        bench.vote(&crossed, person("ann", "finance"), Verdict::Approve),
        Err(Denied::WrongDigest)
    );
    assert_eq!(
        (bench.serve().outcome(), bench.count("write_began")),
        ("waiting".into(), 0)
    );
}

#[test]
fn a_slow_write_beside_a_step_that_waits_finishes_once_and_under_its_lock() {
    let steps = [
        &call("slow", "unkeyed", ""),
        "\n- { id: review, needs: [], approval: { role: finance } }",
        &call("other", "keyed", ""),
    ];
    let mut bench = Bench::start(&steps, 1);
    assert_eq!(
        (
            bench.wake_after(seconds(5)).outcome(),
            bench.run.locks().len()
        ),
        ("running".into(), 1)
    );
    assert_eq!(
        (bench.serve().outcome(), bench.run.locks().len()),
        ("waiting".into(), 0)
    );
    assert_eq!(bench.approve("review").serve().calls(), "unkeyed keyed");
}
