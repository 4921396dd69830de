//! What a replay says of records that the executor would not have written.

use interlock_audit::{Difference, replay};
use interlock_runtime::{Host, Pause};

use super::*;
use crate::released::{RELEASED_STORES, store_of};
use crate::rig::*;

async fn approved_refund() -> String {
    let rig = Rig::new().await;
    rig.approve(&rig.run(refund("o-1006", "300")).await).await;
    whole_export(rig.engine().await.journal()).await
}

/// Changes the first line that has `kind`, and gives its number and the first difference.
fn first_difference(export: &str, kind: &str, old: &str, new: &str) -> (u64, Difference) {
    let mut lines = Vec::from_iter(export.lines().map(String::from));
    let kind = format!(r#""kind":"{kind}""#);
    let at = lines
        .iter()
        .position(|it| it.contains(&kind) && it.contains(old))
        .unwrap();
    lines[at] = lines[at].replace(old, new);
    let mut replayed = replay(lines.join("\n").as_bytes());
    assert_eq!(replayed.flaw.unwrap().line, at as u64 + 1);
    (at as u64 + 1, replayed.differences.remove(0))
}

#[tokio::test]
async fn the_first_event_and_field_that_differ_are_named() {
    let export = approved_refund().await;
    let (line, it) = first_difference(&export, "write_began", r#""amount":300"#, r#""amount":30"#);
    assert_eq!(
        (it.line, it.field.unwrap()),
        (line, "write_began.args.amount".into())
    );
    assert_eq!(it.problem, "the record has 30, and the replay gives 300");

    for (kind, old, new, wanted) in [
        ("reply", r#""paid":"#, r#""paid":1"#, "step_done.value"),
        (
            "vote",
            r#""approve""#,
            r#""reject""#,
            "the replay gives stopped",
        ),
        (
            "vote",
            r#""finance""#,
            r#""support""#,
            "cannot be decided again",
        ),
        ("ended", r#""at":"2"#, r#""at":"3"#, "at"),
        (
            "answer",
            r#""used":"0""#,
            r#""used":"900""#,
            "the replay gives stopped",
        ),
        ("definition", "> 200", "> 2000", "missing or was changed"),
    ] {
        let (_, it) = first_difference(&export, kind, old, new);
        assert!(
            it.field.as_deref() == Some(wanted) || it.problem.contains(wanted),
            "{it:?}"
        );
    }
}

#[tokio::test]
async fn an_export_that_is_cut_off_or_changed_to_no_effect_does_not_pass() {
    let export = approved_refund().await;
    let (all_but_the_seal, _) = export.trim_end().rsplit_once('\n').unwrap();
    for changed in [all_but_the_seal, &export.replace(r#""ann""#, r#""eve""#)] {
        assert!(!replay(changed.as_bytes()).is_identical());
    }
}

#[tokio::test]
async fn a_run_replays_under_each_catalogue_and_pause_that_it_met() {
    let mut rig = Rig::new().await;
    let (first, second) = (refund("o-1006", "250"), refund("o-1006", "300"));
    let (first, second) = (rig.run(first).await, rig.run(second).await);
    let (engine, pause) = (rig.engine().await, Pause::Tool("payment.refund".into()));
    engine
        .pause(pause.clone(), person("ann", "ops"), None)
        .await
        .unwrap();
    assert_eq!(outcome(&rig.approve(&first).await), "waiting");
    rig.edit(
        "tools.yaml",
        "holds: args.amount == round",
        "holds: args.amount < 280 && args.amount == round",
    );
    let engine = rig.engine().await;
    engine
        .unpause(pause, person("ann", "ops"), None)
        .await
        .unwrap();
    assert_eq!(
        outcome(&rig.approve(&second).await),
        "refused interlock pay"
    );
    engine.resume().await.unwrap();
    assert_eq!(assert_sound(engine.journal()).await.runs, 2);
}

/// As in temporalio/sdk-typescript 1582, where a patch release could not replay older histories.
#[tokio::test]
async fn what_each_released_version_stored_replays_identically() {
    for (version, runs, conversations) in RELEASED_STORES {
        let (_folder, store) = store_of(version);
        let replayed = assert_sound(&Journal::open(store, Host::default()).await.unwrap()).await;
        assert_eq!(
            (replayed.runs, replayed.conversations),
            (runs, conversations)
        );
    }
}
