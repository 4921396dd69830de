//! Runs that meet seeded luck are saved, and their cases must pass.

mod world;

use std::collections::BTreeSet;

use interlock_audit::scenario::{Coverage, Recording, Unsaveable, save};
use interlock_core::Value;
use interlock_dag::*;

use self::world::World;
use super::{checked, project, run, sources};

const INPUT: &str = r#"{"id": "A1", "amount": 5.50, "skus": ["a", "b"], "name": "Åse Nordmann"}"#;

fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

fn answered(status: u16, body: &str) -> Reply {
    Reply::Answered {
        status,
        body: Body::Json(json(body)),
        retry_at: None,
    }
}

fn calm(seed: u32, input: &str) -> Recording {
    let mut world = World::new(seed, 100_000_000, input);
    world.come_to_rest();
    world.recording()
}

#[test]
fn a_run_that_met_an_outage_or_stood_in_line_is_saved_too() {
    let (mut sources, mut outages) = (sources(), 0);
    sources.settings.text = sources
        .settings
        .text
        .replace("' }", "', outage: 2h, rate: 1/s }");
    let project = checked(&sources);
    for seed in 0..150 {
        let mut world = World::of(&project, seed, 2 + seed % 2, INPUT);
        world.come_to_rest();
        for _ in 0..world.roll(6) {
            world.decide();
            world.come_to_rest();
        }
        let recording = world.recording();
        outages += usize::from(
            recording
                .events
                .iter()
                .any(|(_, it)| it.kind() == "outage_met"),
        );
        let saved = save(&recording, &project, None, false);
        let saved = saved.unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        assert_eq!(saved.fails_today, None, "seed {seed}");
    }
    assert!(outages > 10, "{outages}");
}

#[test]
fn any_run_at_rest_is_saved_as_a_case_that_passes() {
    let mut kinds = BTreeSet::new();
    for seed in 0..400 {
        let mut world = World::new(seed, 4 + seed % 7 * 2, INPUT);
        world.come_to_rest();
        for _ in 0..world.roll(9) {
            world.decide();
            world.come_to_rest();
        }
        let recording = world.recording();
        let saved = save(&recording, project(), None, false);
        let saved = saved.unwrap_or_else(|cause| panic!("seed {seed}: {cause}"));
        let report = run(&saved.text, project(), &mut Coverage::default()).remove(0);
        assert!(
            report.passed && saved.fails_today.is_none(),
            "{seed}: {report:#?}"
        );
        assert_eq!(report.status, world.stage.run.status());
        for personal in [
            "SECRET", "Nordmann", "555 01", "4711", "clerk", "host-9", "talk-77",
        ] {
            assert!(!saved.text.contains(personal), "{seed}: {}", saved.text);
        }
        kinds.extend(
            recording
                .events
                .iter()
                .map(|(_, event)| event.kind().to_owned()),
        );
        kinds.insert(report.status.to_string());
        kinds.extend(
            world
                .stage
                .run
                .reason()
                .map(|reason| reason.kind.to_string()),
        );
    }
    let wanted = "completed refused failed cancelled waiting in_doubt limit excluded rejected expired \
        interlock edit confirm retry resolve restart undo_prepared probe_asked write_resent \
        locks_queued paused_by_limit approval_granted";
    let missing = wanted.split(' ').filter(|kind| !kinds.contains(*kind));
    assert_eq!(Vec::from_iter(missing), [""; 0]);
}

#[test]
fn a_run_that_polls_is_saved_with_its_polls_and_its_events() {
    let (project, mut texts) = (super::waiting::project(), String::new());
    for seed in (1..240).step_by(2) {
        let mut world = World::of(&project, seed, 4 + seed % 7, INPUT);
        world.come_to_rest();
        for turn in 0..world.roll(9) {
            world.is_risky = turn < 4;
            world.decide();
            world.come_to_rest();
        }
        let saved = save(&world.recording(), &project, None, false);
        let saved = saved.unwrap_or_else(|cause| panic!("seed {seed}: {cause}"));
        let report = run(&saved.text, &project, &mut Coverage::default()).remove(0);
        assert!(report.passed, "{seed}: {report:#?}");
        texts += &saved.text;
    }
    assert!(texts.contains("wake: risk") && texts.contains("waiting_for: until"));
    assert!(!texts.contains("SECRET"));
}

#[test]
fn a_run_with_a_child_is_saved_without_what_the_child_calls_sensitive() {
    let mut sources = super::children::sources();
    let parent = &mut sources.workflows[0].text;
    *parent = parent.replace(", sensitive: true", "");
    let project = checked(&sources);
    for seed in 0..120 {
        let mut world = World::of(&project, seed, 4 + seed % 7 * 2, INPUT);
        world.come_to_rest();
        for _ in 0..world.roll(9) {
            world.decide();
            world.come_to_rest();
        }
        let saved = save(&world.recording(), &project, None, false);
        let saved = saved.unwrap_or_else(|cause| panic!("seed {seed}: {cause}"));
        let report = run(&saved.text, &project, &mut Coverage::default()).remove(0);
        assert!(report.passed, "{seed}: {report:#?}");
        assert!(!saved.text.contains("Nordmann"), "{seed}: {}", saved.text);
    }
}

#[test]
fn a_plain_run_gives_a_plain_case() {
    let saved = save(&calm(0, INPUT), project(), Some("It works"), false).unwrap();
    assert_eq!(saved.text, include_str!("saved.yaml"));
}

#[test]
fn a_sensitive_value_stays_only_where_the_outcome_needs_it_or_when_asked() {
    let recording = calm(1, INPUT);
    let saved = save(&recording, project(), None, false).unwrap();
    assert_eq!(saved.replaced, ["input.name", "order.phone", "subject"]);
    assert_eq!(saved.kept, ["order.country"]);
    assert!(saved.text.contains("hold real values: order.country\n"));
    let real = save(&recording, project(), None, true).unwrap();
    assert!(real.text.contains("Call Åse Nordmann on +47 555 01 234"));
    assert_eq!((real.replaced.len(), real.kept.len()), (0, 4));
}

#[test]
fn any_text_and_any_digits_are_read_back_as_they_were() {
    let texts = [
        "",
        " a ",
        "no",
        "null",
        "~",
        "007",
        "1e3",
        "a: b",
        "a, b",
        "# c",
        "*a",
        "${{ x }}",
        "'\"\\",
        "a\nb\r\tc",
        "\u{0}\u{7f}\u{85}\u{2028}\u{feff}\u{ffff}",
        "杭州 🙂 e\u{301}",
        "- x",
        "[",
        "<<",
    ];
    for texts in texts.chunks(5) {
        let input = Value::map([
            ("id", "A1".into()),
            ("amount", json("0.1000000000000000000000000010")),
            ("skus", Value::list(texts.iter().map(|text| (*text).into()))),
            ("name", "nobody".into()),
        ]);
        let recording = calm(0, &input.to_string());
        let saved = save(&recording, project(), Some(texts[1]), true).unwrap();
        let cases =
            interlock_spec::check_scenarios(&super::file("", &saved.text), project()).unwrap();
        assert_eq!(cases[0].input.to_string(), input.to_string());
    }
}

#[test]
fn a_run_of_a_workflow_that_has_changed_is_saved_as_it_went_and_said_to_fail() {
    let mut sources = sources();
    sources.workflows[0].text = sources.workflows[0].text.replace("max: 1000", "max: 5");
    let saved = save(&calm(0, INPUT), &checked(&sources), None, false).unwrap();
    assert!(saved.text.contains("status: completed"));
    assert!(saved.fails_today.unwrap().contains("refused at `daily`"));
}

#[test]
fn a_run_that_is_at_work_is_not_saved() {
    let recording = World::new(0, 1000, INPUT).recording();
    assert!(matches!(
        save(&recording, project(), None, false),
        Err(Unsaveable::Running)
    ));
}

#[test]
fn keys_booleans_and_undeclared_parts_are_hidden_and_what_is_left_is_named_exactly() {
    let mut sources = sources();
    let fields = "input:
  contacts: { type: object, sensitive: true }
  pregnant: { type: boolean, sensitive: true }
  to: { sensitive: true, type: object, properties: { city: { type: string }, adult: { type: boolean } } }
";
    let workflow = &mut sources.workflows[0].text;
    *workflow = (workflow.replacen("input:\n", fields, 1))
        .replace("caller.subject\n", "caller.subject && input.to.adult\n");
    let lines =
        "lines: { type: array, items: { type: object, properties: { sku: { type: string } } } }";
    let tools = &mut sources.tools.as_mut().unwrap().text;
    *tools = tools.replace("    left:", &format!("    {lines}\n    left:"));
    let more = r#"{"contacts": {"jane.doe@example.com": "sister"}, "pregnant": true,
        "to": {"city": "Oslo", "adult": true}, "#;
    let project = checked(&sources);
    let mut world = World::of(&project, 0, 100_000_000, &INPUT.replacen('{', more, 1));
    world.come_to_rest();
    let saved = save(&world.recording(), &project, None, false).unwrap();
    for real in ["jane", "sister", "pregnant: true", "Oslo", "SECRET"] {
        assert!(!saved.text.contains(real), "{real}: {}", saved.text);
    }
    assert!(saved.text.contains("lines:") && saved.fails_today.is_none());
    assert_eq!(saved.kept, ["input.to.adult", "order.country"]);
    for field in ["input.contacts.*", "input.pregnant", "input.to.city"] {
        assert!(saved.replaced.iter().any(|it| it == field), "{field}");
    }
}

#[test]
fn of_a_reply_that_is_judged_and_picked_from_only_the_result_is_saved() {
    for (key, status) in [
        ("unknown_if", 500),
        ("retry_if", 429),
        ("fail_if", 401),
        ("error_if", 422),
    ] {
        let mut sources = sources();
        let result =
            "result: { owner: '${{ reply.owner }}', left: 400, tel: '${{ reply.phone }}' }";
        let tools = &mut sources.tools.as_mut().unwrap().text;
        *tools = (tools.replace("phone:", "tel:"))
            .replace("/orders/{id}\"", &format!("/orders/{{id}}\", {result}"))
            .replace("/pay }", &format!("/pay, {key}: args.amount > 5 }}"));
        sources.workflows[0].text = sources.workflows[0].text.replace(".phone", ".tel");
        let project = checked(&sources);
        let mut world = World::of(&project, 1, 100_000_000, INPUT);
        world.come_to_rest();
        while !world.stage.run.view().approvals.is_empty() {
            let card = &world.stage.run.view().approvals[0];
            let by = Actor::new(&format!("clerk-{}", world.stage.events.len()), &["finance"]);
            world.give(Input::Vote(Vote::on(card, Verdict::Approve, by)));
            world.come_to_rest();
        }
        let saved = save(&world.recording(), &project, None, false).unwrap();
        let text = &saved.text;
        assert!(text.contains(&format!("status: {status}")), "{text}");
        assert!(saved.replaced.contains(&"order.tel".to_owned()), "{text}");
        assert!(
            !text.contains("555 01") && !text.contains("Norway"),
            "{text}"
        );
    }
}
