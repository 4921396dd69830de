//! Older files, canaries, and the runs that cannot be played.

use interlock_audit::ExportFilter;

use super::world::*;
use super::*;

#[test]
fn an_edit_is_told_apart_from_an_earlier_one() {
    let first = Files::of(&[ORDER, PAY]);
    let second = first.edit("steps.fetch.left }", "200 }");
    let mut world = World::of_refunds(&first, &[50, 150, 300]);
    world.load(&second);
    world.refund(160);
    let found = first
        .edit("steps.fetch.left }", "100 }")
        .backtest(&world.export());
    let expected = [
        "1: completed > refused at covered",
        "3: completed > refused at covered",
    ];
    assert_eq!(changes(&found), expected);
    assert_eq!(
        Vec::from_iter(found.already_different.iter().map(|it| place_of(it.run))),
        [2]
    );

    // Going back is an edit too, though history has those files.
    world.refund(400);
    assert_eq!(
        changes(&first.backtest(&world.export())),
        ["4: refused > completed at covered"]
    );
}

#[test]
fn a_canary_keeps_its_runs_unless_it_is_given_all() {
    let mut files = Files::of(&[ORDER, PAY]).edit(
        "backends:",
        "versions: { refund: { stable: 1.0.0, canary: 2.0.0, share: 10 } }\nbackends:",
    );
    let next = files
        .edit("1.0.0", "2.0.0")
        .edit("steps.fetch.left }", "100 }");
    files.0.workflows.extend(next.0.workflows);
    let mut world = World::of_refunds(&files, &[200]);
    world.version = Some("2.0.0");
    world.refund(200);
    assert_eq!(world.statuses(), "completed refused");
    let found = files.backtest(&world.export());
    assert!(found.changed.is_empty() && found.already_different.is_empty());
    assert_eq!(
        Vec::from_iter(found.versions.iter().map(|it| &it.played)),
        ["1.0.0", "2.0.0"]
    );
    let found = play(
        &world.export(),
        &files.candidate().with_canaries_for_all().unwrap(),
    );
    assert_eq!(changes(&found), ["0: completed > refused at covered"]);
}

#[test]
fn every_run_is_played_or_counted_as_not() {
    let files = Files::of(&[ORDER, PAY]);
    let mut world = World::of_refunds(&files.clone().and("gone", &[ORDER, PAY]), &[1, 2, 3]);
    world.begin("gone", "B", 4);
    let kept = [Kept::Archived, Kept::Erased, Kept::Whole, Kept::Whole];
    let found = files.backtest(&world.export_of(ExportFilter::default(), |run| kept[run]));
    assert_eq!((found.played, found.changed.len()), (1, 0));
    assert!(found.finds_a_change());
    assert_eq!(
        serde_json::to_string(&found.not_played).unwrap(),
        r#"{"erased":1,"archived":{"old.jsonl":1},"no_workflow":{"gone":1}}"#
    );
}

#[test]
fn what_is_unknown_under_the_last_files_too_is_still_unknown() {
    let mut world = World::of_refunds(&Files::of(&[ORDER, PAY]), &[50]);
    world.load(&Files::of(&[ORDER, RISK, PAY]));
    world.refund(1);
    let small = "\n- { id: small, gate: input.amount < 10 }";
    let found = Files::of(&[ORDER, RISK, small, PAY]).backtest(&world.export());
    assert_eq!(changes(&found), ["0: completed > unknown at score"]);
    assert!(found.already_different.is_empty());
}

#[test]
fn nothing_is_concluded_from_no_runs_or_with_archived_ones() {
    let files = Files::of(&[ORDER, PAY]);
    let world = World::of_refunds(&files, &[1, 2]);
    for (kept, is_conclusive) in [
        ([Kept::Erased, Kept::Whole], true),
        ([Kept::Archived, Kept::Whole], false),
        ([Kept::Erased, Kept::Nothing], false),
    ] {
        let found = files.backtest(&world.export_of(ExportFilter::default(), |run| kept[run]));
        assert_eq!(found.is_conclusive(), is_conclusive);
    }
}
