//! What an administrator could try, who has the store and the key.

use interlock_audit::{ERASED, ExportFilter, Flaw, SigningKey, StreamName, Verified};

use crate::ledger::*;

#[track_caller]
fn fails(outcome: Result<Verified, Flaw>, words: &str) -> u64 {
    let flaw = outcome.unwrap_err();
    assert!(flaw.problem.contains(words), "{flaw}");
    flaw.line
}

fn of_refunds() -> ExportFilter {
    ExportFilter {
        workflow: Some("refund".into()),
        ..ExportFilter::default()
    }
}

/// The sample, with the first run's amount changed and a chain that fits it.
fn rewritten() -> Ledger {
    let mut ledger = Ledger::sample();
    let (now, sealed) = (ledger.now, ledger.streams.remove(&run(1)).unwrap().sealed);
    ledger.now = 0;
    ledger.add(run(1), "start", r#"{"amount":2}"#);
    ledger.add(run(1), "parked", r#""approval""#);
    ledger.streams.get_mut(&run(1)).unwrap().sealed = sealed;
    ledger.now = now;
    ledger
}

#[test]
fn a_later_export_extends_each_earlier_seal_also_when_it_is_filtered() {
    let mut ledger = Ledger::sample();
    for earlier in &ledger.seals {
        check(ledger.export(1), 1, Some(earlier)).unwrap();
    }
    ledger.streams.remove(&run(2));
    let filtered = ledger.export_as(of_refunds(), 1);
    assert_eq!(
        check(filtered, 1, ledger.seals.first())
            .unwrap()
            .contents
            .runs,
        3
    );
}

#[test]
fn a_sealed_run_cannot_be_rewritten_or_dropped() {
    fails(check(rewritten().export(1), 1, None), "they were rewritten");
    let mut ledger = Ledger::sample();
    ledger.streams.remove(&run(4));
    assert_eq!(
        fails(check(ledger.export(1), 1, None), "dropped or rewritten"),
        3
    );
}

#[test]
fn a_run_cannot_be_cut_back_to_an_earlier_seal() {
    let mut ledger = Ledger::sample();
    let kept = ledger.streams.get_mut(&run(2)).unwrap();
    (_, _) = (kept.records.pop(), kept.sealed.pop());
    fails(check(ledger.export(1), 1, None), "dropped or rewritten");
}

#[test]
fn one_head_cannot_be_counted_twice_in_place_of_another() {
    let mut ledger = Ledger::sample();
    ledger.streams.remove(&run(1));
    let kept = ledger.streams.get_mut(&run(2)).unwrap();
    kept.sealed.insert(0, kept.sealed[0].clone());
    fails(check(ledger.export(1), 1, None), "do not have");
}

#[test]
fn a_past_that_is_signed_again_does_not_extend_the_earlier_seal() {
    let (earlier, mut ledger) = (Ledger::sample().seals.remove(0), rewritten());
    ledger.seals.clear();
    ledger.streams.values_mut().for_each(|it| it.sealed.clear());
    ledger.seal(1, None);
    check(ledger.export(1), 1, None).unwrap();
    fails(check(ledger.export(1), 1, Some(&earlier)), "signed again");
    let later = Ledger::sample().seals.remove(1);
    fails(check(ledger.export(1), 1, Some(&later)), "earlier state");
}

#[test]
fn the_earlier_seal_cannot_be_kept_while_those_around_it_are_replaced() {
    let (honest, mut ledger) = (Ledger::sample(), Ledger::default());
    ledger.seal(1, None);
    ledger.seals.push(honest.seals[1].clone());
    let export = ledger.export_as(of_refunds(), 1);
    fails(
        check(export, 1, honest.seals.last()),
        "does not follow the one before",
    );
}

#[test]
fn a_rewritten_run_cannot_be_sealed_as_new_behind_a_filter() {
    let mut ledger = rewritten();
    ledger.streams.get_mut(&run(1)).unwrap().sealed.clear();
    ledger.seal(1, None);
    let export = ledger.export_as(of_refunds(), 1);
    let line = fails(
        check(&export, 1, Some(&ledger.seals[1])),
        "put into the past",
    );
    assert_eq!(line, line_with(&export, r#""amount":2}"#));
}

#[test]
fn a_payload_cannot_go_without_an_erasure_on_record() {
    let mut ledger = Ledger::sample();
    ledger.blank(run(4));
    let export = ledger.export(1);
    let line = fails(check(&export, 1, None), "no erasure");
    assert_eq!(line, export.lines().count() as u64 - 1);
    let mut ledger = Ledger::sample();
    ledger.blank(run(3));
    fails(check(ledger.export(1), 1, None), "no erasure");
}

#[test]
fn an_erasure_must_have_erased_and_have_its_action() {
    for (blanks, payload) in [
        (false, erased_by(1)),
        (true, erased_by(2)),
        (true, "0".into()),
    ] {
        let mut ledger = Ledger::sample();
        if blanks {
            ledger.blank(run(4));
        }
        ledger.add(run(4), ERASED, &payload);
        ledger.seal(1, None);
        fails(check(ledger.export(1), 1, None), "says that run/");
    }
}

/// The whole export with this run as archived, and the archive, which owns to its last seal alone.
fn archived(mut ledger: Ledger, name: StreamName) -> (String, String) {
    let mut archive = ledger.clone();
    archive.archive = Some("old".into());
    archive.streams.retain(|other, _| *other == name);
    let sealed = &mut archive.streams.get_mut(&name).unwrap().sealed;
    sealed.drain(..sealed.len() - 1);
    ledger.streams.get_mut(&name).unwrap().archive = Some("old".into());
    (ledger.export(1), archive.export(1))
}

#[test]
fn an_archive_hides_no_rewritten_or_backdated_run() {
    let earlier = Ledger::sample().seals.pop().unwrap();
    let judge = |ledger, name| {
        let (export, archive) = archived(ledger, name);
        let export = check(export, 1, Some(&earlier)).unwrap();
        export.check_archive("old", archive.as_bytes())
    };
    judge(Ledger::sample(), run(1)).unwrap();

    let mut ledger = Ledger::sample();
    let sealed = ledger.streams.remove(&run(4)).unwrap().sealed;
    (0..2).for_each(|_| ledger.add(run(4), "start", r#"{"amount":8}"#));
    ledger.streams.get_mut(&run(4)).unwrap().sealed = sealed;
    ledger.seal(1, None);
    assert!(
        judge(ledger, run(4))
            .unwrap_err()
            .contains("changed or replaced")
    );

    let mut ledger = Ledger::sample();
    ledger.now = 0;
    ledger.add(run(5), "start", "{}");
    ledger.seal(1, None);
    assert!(
        judge(ledger, run(5))
            .unwrap_err()
            .contains("put into the past")
    );
}

#[test]
fn only_runs_and_conversations_are_archived_and_a_definition_is_its_text() {
    let (export, _) = archived(Ledger::sample(), StreamName::Action(1));
    fails(check(export, 1, None), "cannot be in such an archive");
    let mut ledger = Ledger::sample();
    let name = StreamName::Definition(interlock_core::Digest::of(["gate: false"]));
    ledger.add(name, "definition", r#"{"source":"gate: true"}"#);
    ledger.seal(1, None);
    fails(check(ledger.export(1), 1, None), "not the text of");
}

#[test]
fn a_record_is_read_in_one_way_only() {
    let export = Ledger::sample().export(1);
    for spelling in [r#""kind":"v\u006fte""#, r#""kind": "vote""#] {
        let changed = link_anew(export.replace(r#""kind":"vote""#, spelling).as_bytes());
        assert_eq!(
            fails(check(changed, 1, None), "not spelt"),
            line_with(&export, r#""vote""#)
        );
    }
}

#[test]
fn a_retired_key_never_signs_again() {
    let mut ledger = Ledger::sample();
    ledger.seal(1, Some(2));
    let earlier = ledger.seal(2, None);
    ledger.seal(1, None);
    fails(
        check(ledger.export(1), 1, Some(&earlier)),
        "had been retired",
    );
}

#[test]
fn an_old_key_trusts_only_the_keys_that_it_handed_over_to() {
    let mut ledger = Ledger::sample();
    fails(check(ledger.export(1), 2, None), "neither the key given");
    fails(check(ledger.export(2), 1, None), "closing seal");
    ledger.seal(1, Some(2));
    ledger.seal(2, None);
    for trusted in [1, 2] {
        let verified = check(ledger.export(2), trusted, ledger.seals.first()).unwrap();
        assert_eq!(
            (verified.seal.key, verified.unannounced_keys),
            (key(2).public(), vec![])
        );
    }
    ledger.seal(3, None);
    for trusted in [1, 2] {
        fails(
            check(ledger.export(3), trusted, None),
            "neither the key given",
        );
    }
    assert_eq!(
        check(ledger.export(3), 3, None).unwrap().unannounced_keys,
        [5]
    );
}

#[test]
fn a_key_file_is_read_as_editors_save_it() {
    let text = key(1).to_pem().unwrap();
    for saved in [text.replace('\n', " \r\n"), format!("\u{feff}{text}\n\n")] {
        assert_eq!(
            SigningKey::from_pem(&saved).unwrap().public(),
            key(1).public()
        );
    }
}
