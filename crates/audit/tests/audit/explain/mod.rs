//! What an explanation holds. Its words are tested with the command line.

mod play;

use interlock_audit::{Happening, Readings, Story, What, WriteJudged};
use interlock_core::Value;
use interlock_dag::CheckOutcome::{Error, Met, Unmet, Waived};
use interlock_dag::{
    Actor, Body, Check, CheckKind, CheckOutcome, Edit, Event, Input, Reply, Status, Verdict,
};

use self::play::{Play, TOOLS, json};

const PAY: &str = r#"
input: { amount: { type: number } }
steps:
  - { id: order, call: order, with: { id: o-1 } }
  - { id: covered, gate: input.amount <= steps.order.left }
  - { id: review, if: input.amount > 100, approval: { role: finance, expires: 1h } }
  - { id: pay, call: pay, with: { id: o-1, amount: "${{ input.amount }}" } }
"#;

const SHIP: &str = r#"
input: { ids: { type: array, items: { type: string } } }
steps:
  - id: ship
    for_each: input.ids
    max: 1000
    call: ship
    with: { id: "${{ item }}" }
    undo: { call: recall, with: { id: "${{ item }}" } }
"#;

fn payment(amount: i64) -> Play {
    let mut play = Play::new(PAY, Value::map([("amount", amount.into())])).started();
    play.serve_orders_with(300);
    play
}

fn approve(play: &mut Play, left: i64) {
    play.vote(Verdict::Approve, "ann");
    play.serve_orders_with(left);
}

fn checks_at<'a>(story: &'a Story, step: &str) -> Vec<(&'a Check, &'a Happening)> {
    let checks = story.happenings.iter().filter_map(|it| match &it.what {
        What::Check { check, .. } => Some((&**check, it)),
        _ => None,
    });
    checks
        .filter(|(check, _)| check.site.step == step)
        .collect()
}

fn writes(story: &Story) -> Vec<&WriteJudged> {
    let writes = story.happenings.iter().filter_map(|it| match &it.what {
        What::Write(write) => Some(&**write),
        _ => None,
    });
    writes.collect()
}

fn seen(check: &Check, name: &str) -> Value {
    let mut values = check.rule.iter().flat_map(|rule| &rule.values);
    let seen = values.find(|seen| seen.name == name);
    seen.unwrap().excerpt.value.clone()
}

fn outcomes(write: &WriteJudged) -> Vec<CheckOutcome> {
    write.checks.iter().map(|check| check.outcome).collect()
}

#[test]
fn both_readings_are_told_and_the_write_rests_on_the_later() {
    let mut play = payment(150);
    approve(&mut play, 200);
    let story = play.story();
    let gates = checks_at(&story, "covered").into_iter();
    assert_eq!(
        Vec::from_iter(
            gates.map(|(check, it)| (seen(check, "steps.order.left"), it.is_superseded))
        ),
        [(300.into(), true), (200.into(), false)]
    );
    let conditions = checks_at(&story, "review").into_iter();
    assert_eq!(
        Vec::from_iter(conditions.map(|(_, it)| it.is_superseded)),
        [true, false]
    );
    let [write] = writes(&story).try_into().unwrap();
    assert_eq!(write.rests_on, [Readings { first: 2, last: 2 }]);
    assert_eq!(seen(&write.checks[0], "result.left"), 200.into());
}

#[test]
fn each_entry_is_told_once_with_the_approval_that_stood_in() {
    let mut play = payment(150);
    play.used = 40.into();
    approve(&mut play, 300);
    let story = play.story();
    let [write] = writes(&story).try_into().unwrap();
    assert_eq!(outcomes(write), [Met, Waived, Met]);
    let approval = write.checks[1].or_approved_by.as_ref().unwrap();
    assert_eq!(approval.step.as_deref(), Some("review"));
    assert_eq!(approval.given_by, [Actor::new("ann", &["finance"])]);
    let limit = write.checks[2].limit.clone().unwrap();
    assert_eq!(
        [limit.used, limit.amount, limit.max],
        [40, 150, 500].map(Value::from)
    );
    assert_eq!(story.summary.waived, write.checks[1..2]);
}

#[test]
fn a_rule_that_was_tightened_meanwhile_is_told_beside_the_runs_own() {
    let mut play = payment(150);
    play.put_in_force(&TOOLS.replace("<= result.left", "<= result.left - 200"));
    approve(&mut play, 300);
    let story = play.story();
    let [write] = writes(&story).try_into().unwrap();
    assert_eq!(
        (outcomes(write), &write.key),
        (vec![Met, Waived, Met, Unmet], &None)
    );
    assert_eq!(
        write.call.args.value,
        json(r#"{"id": "o-1", "amount": 150}"#)
    );
    let (entry, is_newer) = (1, true);
    let stopped_by = story.summary.stopped_by.unwrap();
    assert_eq!(stopped_by.kind, CheckKind::Requirement { entry, is_newer });
    assert!(story.summary.writes.is_empty() && story.summary.waived.is_empty());
}

#[test]
fn a_tools_limit_that_refuses_has_its_sums() {
    let mut play = Play::new(PAY, json(r#"{"amount": 60}"#)).started();
    play.used = 450.into();
    play.serve_orders_with(300);
    let limit = play.story().summary.stopped_by.unwrap().limit.unwrap();
    assert_eq!((limit.used, limit.fits), (450.into(), false));
}

#[test]
fn an_expression_that_fails_is_not_told_as_a_no() {
    let workflow = PAY.replace(
        "input.amount <= steps.order.left",
        "steps.order.note == 'x'",
    );
    let mut play = Play::new(&workflow, json(r#"{"amount": 1}"#)).started();
    play.serve_orders_with(300);
    let summary = play.story().summary;
    assert_eq!(
        (summary.status, summary.stopped_by.unwrap().outcome),
        (Status::Failed, Error)
    );
}

#[test]
fn an_edit_voids_earlier_votes_and_overrules_a_false_condition() {
    let workflow = PAY.replace("role: finance", "role: finance, count: 2");
    let mut play = Play::new(&workflow, json(r#"{"amount": 150}"#)).started();
    play.serve_orders_with(300);
    play.vote(Verdict::Approve, "ann");
    let card = play.run.view().approvals.remove(0);
    play.hear(Input::Edit(Edit {
        approval: card.id,
        digest: card.digest,
        input: json(r#"{"amount": 50}"#),
        by: Actor::new("bob", &["finance"]),
        comment: None,
    }));
    play.serve_orders_with(300);
    play.vote(Verdict::Approve, "cy");
    let story = play.story();
    let voters = story.summary.votes.iter().map(|vote| &*vote.by.name);
    assert_eq!(Vec::from_iter(voters), ["cy"]);
    assert_eq!(story.summary.awaited_roles, ["finance"]);
    let (_, condition) = checks_at(&story, "review")[1];
    assert!(matches!(
        condition.what,
        What::Check {
            is_overruled: true,
            ..
        }
    ));
}

#[test]
fn no_check_is_told_for_what_the_executor_would_not_decide() {
    let mut play = payment(50);
    for (_, event) in &mut play.events {
        if let Event::Heard(Input::Reply {
            reply: Reply::Answered { body, .. },
            ..
        }) = event
        {
            *body = Body::Json(json(r#"{"left": 1}"#));
        }
    }
    let story = play.story();
    assert!(!story.summary.is_decided_alike);
    assert!(checks_at(&story, "covered").is_empty());
    assert!(writes(&story)[0].checks.is_empty());
}

#[test]
fn a_large_value_is_cut_between_characters_and_says_so() {
    let mut play = Play::new(PAY, json(r#"{"amount": 1}"#)).started();
    let order = Value::map([("left", 0.into()), ("note", "杭".repeat(100_000).into())]);
    play.serve(|_| (200, order.clone()));
    let text = serde_json::to_string(&play.story()).unwrap();
    let whole = format!(r#""whole_bytes":{}"#, order.to_string().len());
    assert!(
        text.len() < 12_000 && text.contains(&whole),
        "{}",
        text.len()
    );
}

#[test]
fn a_thousand_items_are_counted_and_the_one_that_failed_is_told() {
    let ids = Value::list((0..1000).map(|number| format!("p{number}").into()));
    let mut play = Play::new(SHIP, Value::map([("ids", ids)])).started();
    play.serve(
        |request| match (&*request.tool.name, request.args.to_string()) {
            ("ship", args) if args.contains("p990") => (400, Value::Null),
            ("recall", args) if args.contains("p900") => (400, Value::Null),
            _ => (200, Value::Null),
        },
    );
    let story = play.story();
    let [tally] = &story.summary.writes[..] else {
        panic!("{:?}", story.summary);
    };
    assert_eq!([tally.standing, tally.undone, tally.missed], [901, 89, 1]);
    let sent = writes(&story)
        .into_iter()
        .map(|it| it.call.args.value.get("id").unwrap().to_text());
    assert_eq!(
        Vec::from_iter(sent),
        ["p0", "p1", "p2", "p900", "p990", "p900"]
    );
    let left_out = story.happenings.iter().filter_map(|it| match it.what {
        What::ItemsLeftOut { items, notable } => Some((items, notable)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(left_out), [(986, 0), (89, 0)]);
}

#[test]
fn a_long_run_keeps_its_start_and_its_end() {
    let mut play = payment(150);
    let (approval, by) = (
        play.run.view().approvals[0].id,
        Actor::new("bob", &["finance"]),
    );
    for _ in 0..300 {
        play.hear(Input::Claim {
            approval,
            by: by.clone(),
        });
        play.hear(Input::Restart);
    }
    approve(&mut play, 300);
    let story = play.story();
    assert_eq!((story.happenings.len(), writes(&story).len()), (501, 1));
    assert!(matches!(
        story.happenings[100].what,
        What::LeftOut { happenings: 101.. }
    ));
}
