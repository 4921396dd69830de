//! Votes, edits and confirmations.

use interlock_dag::{Input, Verdict};

use super::world::*;
use super::*;

fn files() -> Files {
    Files::of(&[ORDER, AGREE, REVIEW, PAY])
}

/// A small refund, and one that was approved, one rejected and one left to expire.
fn history() -> String {
    let mut world = World::of_refunds(&files(), &[80, 200, 300, 400]);
    world.pass(2 * HOUR);
    world.approve(1);
    world.vote(2, "ann", Verdict::Reject);
    world.pass(4 * HOUR);
    world.give(3, Input::Wake);
    assert_eq!(world.statuses(), "completed completed refused refused");
    world.pass(700 * HOUR);
    world.export()
}

#[test]
fn a_card_that_nobody_saw_waits_however_old_it_is() {
    let found = files().edit("> 100", "> 50").backtest(&history());
    assert_eq!(changes(&found), ["0: completed > waiting at review"]);
    assert_eq!(sums(&found), ["pay 1 80 > 0 0"]);
}

#[test]
fn votes_stand_for_the_same_writes_on_a_card_that_shows_more() {
    let edited = files().edit(
        "expires: 5h",
        "expires: 5h, show: { left: \"${{ steps.fetch.left }}\" }",
    );
    assert!(edited.backtest(&history()).changes().next().is_none());
}

#[test]
fn no_vote_stands_for_other_writes_or_another_role() {
    let expected = [
        "1: completed > waiting at review",
        "2: refused > waiting at review",
        "3: refused > waiting at review",
    ];
    let more = "${{ input.amount > 100 ? input.amount + 1 : input.amount }}";
    for (old, new) in [
        ("${{ input.amount }}", more),
        ("role: finance", "role: legal"),
    ] {
        assert_eq!(
            changes(&files().edit(old, new).backtest(&history())),
            expected
        );
    }
}

#[test]
fn one_vote_fills_neither_a_quorum_of_two_nor_two_cards() {
    let found = files()
        .edit("finance,", "finance, count: 2,")
        .backtest(&history());
    assert_eq!(changes(&found), ["1: completed > waiting at review"]);
    let (first, second) = (
        REVIEW.replace("review", "first"),
        REVIEW.replace("review", "second"),
    );
    let found = Files::of(&[ORDER, &first, &second, PAY]).backtest(&history());
    assert_eq!(changes(&found), ["1: completed > waiting at second"]);
}

#[test]
fn a_card_runs_out_only_in_time_that_people_really_had() {
    let found = files().edit("5h", "1h").backtest(&history());
    assert_eq!(changes(&found), ["1: completed > refused at review"]);
    let found = files().edit("5h", "9h").backtest(&history());
    assert_eq!(changes(&found), ["3: refused > waiting at review"]);
}

#[test]
fn without_the_card_a_run_writes_on_its_first_facts_and_its_first_input() {
    let mut world = World::of_refunds(&files(), &[200, 300, 400]);
    world.pass(HOUR);
    world.edit(0, 150);
    world.serve(0);
    world.approve(0);
    world.approve(1);
    world.left = 0;
    world.approve(2);
    let found = files().edit(REVIEW, "").backtest(&world.export());
    let expected = [
        "0: completed > completed at settle",
        "1: completed > completed at review",
        "2: refused > completed at covered",
    ];
    assert_eq!(changes(&found), expected);
    assert_eq!(sums(&found), ["pay 1 150 > 2 600"]);
}

#[test]
fn a_customers_yes_stands_in_any_order_but_only_for_what_they_saw() {
    let mut world = World::new(&files());
    world.proposed = true;
    world.refund(200);
    world.pass(60);
    world.confirm(0, true);
    world.serve(0);
    world.pass(60);
    world.approve(0);
    assert!(
        Files::of(&[ORDER, REVIEW, AGREE, PAY])
            .backtest(&world.export())
            .changed
            .is_empty()
    );
    let found = Files::of(&[ORDER, AGREE, REVIEW, HOLD, PAY]).backtest(&world.export());
    assert_eq!(changes(&found), ["0: completed > waiting at agree"]);
}

#[test]
fn a_run_that_still_waits_has_changed_if_its_card_has() {
    let export = World::of_refunds(&files(), &[200]).export();
    let found = files()
        .edit("role: finance", "role: legal")
        .backtest(&export);
    assert_eq!(changes(&found), ["0: waiting > waiting at review"]);
}

#[test]
fn a_run_that_fewer_people_would_see_is_told_though_it_ends_alike() {
    let strict = files()
        .edit("finance,", "finance, count: 2,")
        .edit("caller.proposed", "input.amount > 50");
    let mut world = World::new(&strict);
    world.refund(200);
    world.confirm(0, true);
    world.serve(0);
    world.vote(0, "bob", Verdict::Approve);
    world.approve(0);
    assert_eq!(world.statuses(), "completed");
    for (edited, loss) in [
        (
            strict.edit("> 100", "> 500"),
            "would no longer be seen by `finance`",
        ),
        (
            strict.edit("count: 2,", ""),
            "would need 1 of `finance` to approve, and not 2",
        ),
        (
            strict.edit("> 50", "> 500"),
            "would no longer be confirmed by the customer",
        ),
    ] {
        let found = edited.backtest(&world.export());
        assert!(found.finds_a_change() && found.changed.is_empty(), "{loss}");
        assert_eq!(found.same_status.len(), 1);
        assert_eq!(found.rules[0].rule.what, loss);
        assert_eq!(found.rules[0].sums[0].after.sum, Some(200.into()));
    }
}

#[test]
fn a_run_that_is_refused_before_its_card_has_got_past_nobody() {
    let mut world = World::of_refunds(&files(), &[200]);
    world.vote(0, "ann", Verdict::Reject);
    let found = (files().edit("steps.fetch.left }", "10 }")).backtest(&world.export());
    assert!(!found.finds_a_change());
}
