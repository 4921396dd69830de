//! Limits and `excludes`, which span runs.

use interlock_audit::ExportFilter;
use interlock_dag::Verdict;

use super::random::Dice;
use super::world::*;
use super::*;

fn files() -> Files {
    Files::of(&[ORDER, DAILY, PAY])
}

#[test]
fn a_run_that_is_now_refused_frees_its_share() {
    let world = World::of_refunds(&files(), &[400, 150, 100, 100]);
    assert_eq!(world.statuses(), "completed completed refused refused");
    let found = files()
        .edit("steps.fetch.left }", "300 }")
        .backtest(&world.export());
    let expected = [
        "0: completed > refused at covered",
        "2: refused > completed at daily",
        "3: refused > completed at daily",
    ];
    assert_eq!(changes(&found), expected);
}

#[test]
fn a_run_that_is_let_through_takes_its_share_until_it_ages_out() {
    let mut world = World::of_refunds(&files(), &[550, 100]);
    world.pass(25 * HOUR);
    world.refund(100);
    let found = files()
        .edit("steps.fetch.left }", "600 }")
        .backtest(&world.export());
    let expected = [
        "0: refused > completed at covered",
        "1: completed > refused at daily",
    ];
    assert_eq!(changes(&found), expected);
}

#[test]
fn a_run_that_is_held_or_unknown_draws_as_it_did() {
    let mut world = World::of_refunds(&files(), &[550 - 100, 100, 100]);
    world.pass(25 * HOUR);
    world.refund(100);
    assert_eq!(world.statuses(), "completed completed refused completed");
    let read = call("score", "risk", "if: input.amount > 100");
    for (step, after) in [(REVIEW, "waiting at review"), (&read, "unknown at score")] {
        for steps in [[ORDER, step, DAILY, PAY], [ORDER, DAILY, step, PAY]] {
            let found = Files::of(&steps).backtest(&world.export());
            assert_eq!(changes(&found), [format!("0: completed > {after}")]);
        }
    }
}

#[test]
fn spending_outside_the_export_counts_where_history_asked_and_is_owned_up_to_elsewhere() {
    let world = World::of_refunds(&files(), &[300, 100, 100]);
    let filter = ExportFilter {
        since: Some(world.runs[1].id().started_at()),
        ..ExportFilter::default()
    };
    let export = world.export_of(
        filter,
        |run| if run == 0 { Kept::Nothing } else { Kept::Whole },
    );
    let tighter = files().edit("max: 600", "max: 450");
    let early = DAILY.replace("steps.wanted", "input.amount");
    let found = tighter.edit("daily", "renamed").backtest(&export);
    assert_eq!(changes(&found), ["2: completed > refused at renamed"]);
    assert_eq!(assumed(&found), ["2 others_as_recorded"]);
    for recounted in [
        tighter.edit("window: 24h } }", "window: 48h } }"),
        Files::of(&[ORDER, &early, PAY]),
    ] {
        let found = recounted.backtest(&export);
        assert!(found.changes().next().is_none());
        assert_eq!(assumed(&found), ["2 partial_count"]);
        assert!(recounted.backtest(&world.export()).assumed.is_empty());
    }
}

#[test]
fn a_limit_that_is_moved_ahead_keeps_what_history_was_told() {
    let daily = DAILY.replace("steps.wanted", "input.amount");
    let world = World::of_refunds(&Files::of(&[ORDER, &daily, PAY]), &[500, 200]);
    let export = world.export_of(ExportFilter::default(), |run| {
        [Kept::Erased, Kept::Whole][run]
    });
    assert!(
        Files::of(&[&daily, ORDER, PAY])
            .backtest(&export)
            .changed
            .is_empty()
    );
}

#[test]
fn a_tools_limit_counts_across_workflows_and_its_pause_is_told() {
    let files = Files::of(&[ORDER, PAY]).and("goodwill", &[ORDER, PAY]);
    let mut world = World::of_refunds(&files, &[300]);
    world.pass(1);
    world.begin("goodwill", "B", 300);
    world.serve(1);
    let found = files
        .edit("max: 9000", "max: 500, then: pause")
        .backtest(&world.export());
    assert_eq!(changes(&found), ["1: completed > refused at settle"]);
    assert_eq!(
        found.rules[0].rule.what,
        "pay has a limit, in entry 3 of its `requires`"
    );
    assert_eq!(assumed(&found), ["1 pause_lifted"]);
}

#[test]
fn excludes_is_judged_anew_in_each_session() {
    let free = Files::of(&[ORDER, PAY]).and("goodwill", &[ORDER, PAY]);
    let exclusive = free.edit("name: refund", "name: refund\nexcludes: [goodwill]");
    let history = |files: &Files| {
        let mut world = World::new(files);
        for (workflow, session) in [("refund", "s"), ("goodwill", "t"), ("goodwill", "s")] {
            world.pass(1);
            world.session = Some(session);
            let run = world.begin(workflow, session, 20);
            world.serve(run);
        }
        world
    };
    let found = exclusive.backtest(&history(&free).export());
    assert_eq!(changes(&found), ["2: completed > refused at -"]);
    let without_the_last = [Kept::Whole, Kept::Whole, Kept::Erased];
    let part = history(&free).export_of(ExportFilter::default(), |run| without_the_last[run]);
    assert_eq!(assumed(&exclusive.backtest(&part)), ["1 partial_session"]);
    let world = history(&exclusive);
    let later = world.export_of(ExportFilter::default(), |run| {
        [Kept::Erased, Kept::Whole][run.min(1)]
    });
    for export in [world.export(), later] {
        assert_eq!(
            changes(&free.backtest(&export)),
            ["2: refused > completed at -"]
        );
    }
}

#[test]
fn a_claim_in_the_same_millisecond_does_not_overtake_a_question() {
    let files =
        Files::of(&[ORDER, PAY, "\nexcludes: [goodwill]"]).and("goodwill", &[ORDER, REVIEW, PAY]);
    let mut world = World::new(&files);
    world.session = Some("s");
    world.begin("refund", "A", 20);
    world.begin("goodwill", "B", 200);
    world.pass(1);
    for run in [1, 0] {
        let read = &world.requests(run)[0];
        world.reply(run, read, world.usual_reply(read));
    }
    assert_eq!(world.statuses(), "running waiting");
    assert!(files.backtest(&world.export()).changes().next().is_none());
}

/// The same customers and approvers, at the same times, whatever the files.
fn week(files: &Files, seed: u64) -> World {
    let (mut world, mut dice, start) = (World::new(files), Dice(seed), World::new(files).now);
    let mut votes = std::collections::BTreeMap::new();
    for tick in 0..120 {
        world.now = start;
        world.pass(tick as u64 * HOUR / 2);
        for (run, verdict) in votes.remove(&tick).unwrap_or(Vec::new()) {
            world.vote(run, "ann", verdict);
            world.serve(run);
        }
        if dice.below(3) == 0 && tick < 110 {
            let run = world.refund(30 + 40 * dice.below(6) as u32);
            let verdict = [Verdict::Approve, Verdict::Approve, Verdict::Reject][dice.below(3)];
            let due: &mut Vec<_> = votes.entry(tick + 1 + dice.below(8)).or_default();
            due.push((run, verdict));
        }
    }
    world
}

#[test]
fn a_new_or_tighter_limit_refuses_just_the_runs_that_it_really_would() {
    let strict = Files::of(&[ORDER, DAILY, REVIEW, PAY]);
    let (candidate, mut refused) = (strict.candidate(), 0);
    for (seed, lax) in (0..4).zip(
        [strict.edit(DAILY, ""), strict.edit("600", "8000")]
            .iter()
            .cycle(),
    ) {
        let (was, would_be) = (week(lax, seed), week(&strict, seed));
        let pairs = was.runs.iter().zip(&would_be.runs).enumerate();
        let expected = pairs.filter(|(_, (was, would_be))| was.status() != would_be.status());
        let expected =
            Vec::from_iter(expected.map(|(run, _)| format!("{run}: completed > refused at daily")));
        assert_eq!(
            changes(&play(&was.export(), &candidate)),
            expected,
            "seed {seed}"
        );
        refused += expected.len();
    }
    assert!(refused > 20);
}

#[test]
fn a_refusal_that_rests_on_an_erased_runs_draw_says_so() {
    let files = Files::of(&[ORDER, PAY]);
    let world = World::of_refunds(&files, &[150, 20]);
    let export = world.export_of(ExportFilter::default(), |run| {
        [Kept::Erased, Kept::Whole][run]
    });
    let lowered = files.edit("max: 9000", "max: 100");
    assert_eq!(
        assumed(&lowered.backtest(&export)),
        ["1 others_as_recorded"]
    );
    assert!(files.backtest(&export).assumed.is_empty());
    let whole = lowered.backtest(&world.export());
    assert_eq!(changes(&whole), ["0: completed > refused at settle"]);
}
