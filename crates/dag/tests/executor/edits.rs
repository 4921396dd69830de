//! An edit is a new request from its editor, which somebody else must approve.

use interlock_core::Decimal;
use interlock_dag::{Denied, Event, GroundKind, Verdict};

use crate::bench::*;

const OVER_100: &str = "id: review, if: input.amount > 100";

fn amount(amount: u32) -> String {
    format!(r#"{{"id": "A1", "amount": {amount}}}"#)
}

fn waiting(steps: &[&str]) -> Bench {
    let mut bench = Bench::start(steps, 250);
    assert_eq!(bench.serve().outcome(), "waiting");
    bench
}

impl Bench {
    fn edit_to(&mut self, step: &str, input: &str) -> &mut Self {
        let card = self.card(step);
        self.edit(&card, person("eve", &card.role), input).unwrap();
        self
    }
}

#[test]
fn every_step_is_done_again_and_the_new_arguments_are_written() {
    let mut bench = waiting(&[ORDER, &call("tell", "tell", ""), REVIEW, PAY]);
    let first = bench.card("review");
    bench.wake_after(seconds(HOUR));
    let second = bench.edit_to("review", &amount(150)).serve().card("review");
    assert_eq!(bench.calls(), "order tell order tell");
    assert_eq!(
        (second.id, second.expires_at, second.edited_by),
        (first.id, first.expires_at, vec!["eve".into()])
    );
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
    assert_eq!(bench.sent.last().unwrap().args, json(&amount(150)));
}

#[test]
fn votes_are_dropped_and_the_editor_has_none() {
    let two = REVIEW.replace("role: finance", "role: finance, count: 2");
    let mut bench = waiting(&[ORDER, &two, PAY]);
    bench.approve("review").edit_to("review", &amount(300));
    let card = bench.serve().card("review");
    assert!(card.approved_by.is_empty());
    assert_eq!(
        bench.vote(&card, person(" Eve", "finance"), Verdict::Approve),
        Err(Denied::OwnRequest(" Eve".into()))
    );
    assert_eq!(bench.approve("review").serve().outcome(), "waiting");
}

#[test]
fn an_editor_stays_a_requester_after_someone_else_edits() {
    let mut bench = waiting(&[ORDER, REVIEW, PAY]);
    let card = bench.edit_to("review", &amount(300)).serve().card("review");
    (bench.edit(&card, person("bo", "finance"), &amount(250))).unwrap();
    let card = bench.serve().card("review");
    for name in ["eve", "bo", "job"] {
        assert_eq!(
            bench.vote(&card, person(name, "finance"), Verdict::Approve),
            Err(Denied::OwnRequest(name.into()))
        );
    }
}

#[test]
fn no_digest_from_before_an_edit_is_good_though_the_card_lists_the_same() {
    let mut bench = waiting(&[ORDER, REVIEW, &call("write", "keyed", "")]);
    let first = bench.card("review");
    bench.edit_to("review", &amount(9_000)).serve();
    assert_eq!(
        bench.vote(&first, person("ann", "finance"), Verdict::Approve),
        Err(Denied::WrongDigest)
    );
}

#[test]
fn an_edit_under_the_threshold_still_needs_everyone_who_was_asked() {
    let review = (REVIEW.replace("id: review", OVER_100)).replace("finance", "finance, count: 2");
    let mut bench = waiting(&[ORDER, &review, PAY]);
    let card = bench.edit_to("review", &amount(60)).serve().card("review");
    let grounds = bench.run.card(card.id, bench.now).unwrap().grounds;
    assert_eq!(
        (grounds.len(), grounds[0].kind, &card.show),
        (1, GroundKind::Edited, &json(r#"{"left": 400}"#))
    );
    bench.approve("review").restart_after(seconds(1)).serve();
    assert_eq!(bench.count("write_began"), 0);
    (bench.vote(&card, person("bo", "finance"), Verdict::Approve)).unwrap();
    assert_eq!(bench.serve().outcome(), "completed");
    assert_eq!(bench.sent.last().unwrap().args, json(&amount(60)));
}

#[test]
fn a_card_that_is_asked_only_for_an_edit_may_have_nothing_to_show() {
    let review = (REVIEW.replace("id: review", OVER_100)).replace("order.left", "risk.level");
    let risk = call("risk", "risk", "if: input.amount > 100");
    let mut bench = waiting(&[ORDER, &risk, &review, PAY]);
    let card = bench.edit_to("review", &amount(60)).serve().card("review");
    assert_eq!(card.show, json("{}"));
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
}

#[test]
fn an_approval_of_another_role_that_was_granted_is_asked_again() {
    let first = "\n- { id: first, if: input.amount > 100, approval: { role: support } }";
    let mut bench = waiting(&[ORDER, first, REVIEW, PAY]);
    bench.approve("first").serve();
    bench.edit_to("review", &amount(60)).serve();
    assert!(bench.card("first").approved_by.is_empty());
}

#[test]
fn an_edit_cannot_switch_on_a_write_that_no_approval_stands_before() {
    let early = call("early", "unkeyed", "if: input.amount < 100");
    let mut bench = waiting(&[&early, ORDER, REVIEW, &call("late", "keyed", "")]);
    bench.edit_to("review", &amount(60)).serve();
    assert_eq!(
        (bench.outcome(), bench.count("write_began")),
        ("refused interlock early".into(), 0)
    );
}

#[test]
fn gates_and_the_interlock_judge_the_new_input() {
    let mut bench = waiting(&[ORDER, REVIEW, PAY]);
    bench.order = r#"{"owner": "u2", "left": 400}"#;
    bench.edit_to("review", r#"{"id": "B2", "amount": 250}"#);
    assert_eq!(bench.run.locks(), &["order:B2".to_owned()].into());
    assert_eq!(bench.serve().outcome(), "refused gate owner");

    let mut bench = waiting(&[ORDER, REVIEW, PAY]);
    bench.edit_to("review", &amount(500)).serve();
    assert_eq!(
        bench.approve("review").serve().outcome(),
        "refused interlock pay"
    );
}

#[test]
fn only_the_new_amount_is_held_and_it_must_fit() {
    let limit = "\n- { id: budget, limit: { per: all, sum: '${{ input.amount }}', max: 300 } }";
    let mut bench = waiting(&[ORDER, limit, REVIEW, PAY]);
    let held = |bench: &Bench| -> Decimal {
        let changes = bench.journal.iter().map(|(_, event)| match event {
            Event::BudgetHeld { hold, .. } => hold.amount,
            Event::BudgetReturned(hold) => -hold.amount,
            _ => Decimal::ZERO,
        });
        changes.sum()
    };
    assert_eq!(
        held(bench.edit_to("review", &amount(120)).serve()),
        120.into()
    );
    bench.edit_to("review", &amount(301)).serve();
    assert_eq!(
        (bench.outcome(), held(&bench)),
        ("refused limit budget".into(), Decimal::ZERO)
    );
}

#[test]
fn an_edit_that_is_denied_leaves_the_card_as_it_was() {
    let two = REVIEW.replace("role: finance", "role: finance, count: 2");
    let mut bench = waiting(&[ORDER, &two, PAY]);
    let card = bench.approve("review").card("review");
    let events = bench.journal.len();
    for (role, input, denial) in [
        ("support", amount(60), "wrong_role"),
        ("finance", amount(250), "empty_edit"),
        ("finance", r#"{"id": "A1"}"#.into(), "bad_edit"),
        ("finance", r#"{"id": 1, "amount": 6}"#.into(), "bad_edit"),
        ("finance", "[]".into(), "bad_edit"),
        (
            "finance",
            r#"{"id": "A1", "amount": 60, "tool": "unkeyed"}"#.into(),
            "bad_edit",
        ),
    ] {
        let denied = bench.edit(&card, person("eve", role), &input).unwrap_err();
        assert_eq!(<&str>::from(denied), denial, "{input}");
    }
    assert_eq!(
        (bench.journal.len(), bench.card("review").approved_by),
        (events, vec!["ann".into()])
    );

    bench.edit_to("review", &amount(60));
    let again = |bench: &mut Bench| bench.edit(&card, person("bo", "finance"), &amount(70));
    assert_eq!(again(&mut bench), Err(Denied::ApprovalClosed));
    assert_eq!(again(bench.serve()), Err(Denied::WrongDigest));
    bench.now = card.expires_at;
    assert_eq!(
        again(&mut bench),
        Err(Denied::ApprovalExpired(card.expires_at))
    );
}

#[test]
fn a_run_with_a_write_in_flight_in_doubt_or_landed_cannot_be_edited() {
    let steps = [
        &call("slow", "unkeyed", ""),
        "\n- { id: review, needs: [], approval: { role: finance } }",
        &call("other", "keyed", ""),
    ];
    for reply in [None, Some(lost()), Some(answered(200, ""))] {
        let mut bench = Bench::start(&steps, 1);
        reply.map(|reply| bench.reply("unkeyed", reply));
        assert_eq!(
            bench.edit(&bench.card("review"), person("eve", "finance"), &amount(2)),
            Err(Denied::AlreadyWritten)
        );
    }
}

#[test]
fn a_run_takes_twenty_edits() {
    let mut bench = waiting(&[ORDER, REVIEW, PAY]);
    for number in 1..=20 {
        bench.edit_to("review", &amount(number)).serve();
    }
    let card = bench.card("review");
    assert_eq!(card.edited_by, ["eve"]);
    assert_eq!(
        bench.edit(&card, person("eve", "finance"), &amount(21)),
        Err(Denied::TooManyEdits)
    );
}
