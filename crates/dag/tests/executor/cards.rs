//! An open card: what it tells, its claim, its reminders and its escalation.

use interlock_dag::{CLAIM_LASTS, Denied, GroundKind, Input, Progress, Verdict};

use crate::bench::*;

const NUDGING: &str = "expires: 2h, remind: 25m, escalate: { role: head, after: 1h }";

fn waiting() -> Bench {
    let mut bench = Bench::start(&[ORDER, REVIEW, PAY], 250);
    bench.serve();
    bench
}

fn escalating() -> Bench {
    let tools = TOOLS.replace(
        "or_approved_by: finance",
        "or_approved_by: { role: finance, escalate_to: head }",
    );
    let review = REVIEW.replace("expires: 2h", NUDGING);
    let mut bench = Bench::new(&tools, &[ORDER, &review, PAY], 250, false).begun();
    bench.serve();
    bench
}

impl Bench {
    fn claim(&mut self, name: &str, role: &str) -> Result<(), Denied> {
        let (approval, by) = (self.card("review").id, person(name, role));
        self.give(Input::Claim { approval, by })
    }

    fn release(&mut self, name: &str) -> Result<(), Denied> {
        let (approval, by) = (self.card("review").id, person(name, "finance"));
        self.give(Input::Release { approval, by })
    }

    fn claimant(&self) -> Option<String> {
        let card = self.run.view_at(self.now).approvals.remove(0);
        card.claim.map(|claim| claim.by)
    }
}

#[test]
fn a_card_tells_why_it_is_asked_and_what_stands_now() {
    let tools = TOOLS.replace(
        "left: { type: number }",
        "left: { type: number }\n    amount: { type: number }",
    );
    let review = REVIEW.replace("id: review", "id: review, if: input.amount > 100");
    let mut bench = Bench::new(&tools, &[ORDER, &review, PAY], 250, false).begun();
    bench.order = r#"{"owner": "u1", "left": 400, "amount": 7, "id": "A1"}"#;
    let id = bench.serve().card("review").id;
    let card = bench.run.card(id, bench.now).unwrap();
    let grounds = card.grounds.iter();
    assert_eq!(
        Vec::from_iter(grounds.map(|it| (it.kind, it.rule.as_deref().unwrap()))),
        [
            (GroundKind::Condition, "input.amount > 100"),
            (GroundKind::UnmetRule, "args.amount <= 100")
        ]
    );
    assert_eq!(card.changes[0].present, json(r#"{"amount": 7}"#));
    assert_eq!(card.facts[0].result, json(bench.order));
    assert_eq!(
        Vec::from_iter(bench.run.steps().iter().map(|step| step.progress)),
        [
            Progress::Done,
            Progress::Done,
            Progress::Waiting,
            Progress::NotReached
        ]
    );
}

#[test]
fn a_claim_keeps_other_claims_out_but_no_vote() {
    let mut bench = waiting();
    assert_eq!(
        bench.claim("bo", "support"),
        Err(Denied::WrongRole("finance".into()))
    );
    bench.claim("bo", "finance").unwrap();
    let taken = Err(Denied::Claimed("bo".into()));
    assert_eq!(bench.claim("cy", "finance"), taken);
    assert_eq!(bench.release("cy"), taken);
    assert_eq!(bench.serve().calls(), "order");
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
}

#[test]
fn a_claim_ends_when_it_is_released_or_lapses() {
    let mut bench = waiting();
    bench.claim("bo", "finance").unwrap();
    bench.release("BO").unwrap();
    bench.claim("cy", "finance").unwrap();
    bench.restart_after(CLAIM_LASTS - seconds(1));
    assert_eq!(bench.claimant(), Some("cy".into()));
    bench.wake_after(seconds(1));
    assert_eq!(bench.claimant(), None);
    assert_eq!(bench.claim("bo", "finance"), Ok(()));
}

#[test]
fn a_vote_frees_the_voters_claim_for_the_second_approver() {
    let two = REVIEW.replace("role: finance", "role: finance, count: 2");
    let mut bench = Bench::start(&[ORDER, &two, PAY], 250);
    bench.serve().claim("ann", "finance").unwrap();
    assert_eq!(bench.approve("review").claimant(), None);
}

#[test]
fn reminders_and_the_escalation_come_on_time_and_read_nothing() {
    let mut bench = escalating();
    let asked_at = bench.now;
    while bench.run.deadline().is_some() {
        bench.wake_at_deadline();
    }
    let minutes_of = |kind: &str| -> Vec<u64> {
        let events = bench.journal.iter().filter(|(_, it)| it.kind() == kind);
        (events.map(|(at, _)| at.since(asked_at).as_secs() / 60)).collect()
    };
    assert_eq!(minutes_of("approval_reminded"), [25, 50, 75, 100]);
    assert_eq!(minutes_of("approval_escalated"), [60]);
    assert_eq!(minutes_of("ended"), [120]);
    assert_eq!(bench.count("calls_prepared"), 1);
}

#[test]
fn reminders_that_were_missed_come_as_one() {
    let mut bench = escalating();
    let next = bench.now + seconds(100 * 60);
    bench.restart_after(seconds(80 * 60));
    assert_eq!(
        (bench.count("approval_reminded"), bench.run.deadline()),
        (1, Some(next))
    );
    assert_eq!(bench.card("review").escalated_to, Some("head".into()));
}

#[test]
fn the_other_role_decides_only_from_the_escalation_on() {
    let mut bench = escalating();
    let card = bench.wake_after(seconds(HOUR - 1)).card("review");
    let approve = |bench: &mut Bench| bench.vote(&card, person("di", "head"), Verdict::Approve);
    assert_eq!(
        approve(&mut bench),
        Err(Denied::WrongRole("finance".into()))
    );
    approve(bench.wake_after(seconds(1))).unwrap();
    assert_eq!(bench.serve().outcome(), "completed");
}

#[test]
fn an_escalated_vote_is_no_good_to_a_tool_that_has_stopped_allowing_it() {
    let mut bench = escalating();
    let card = bench.wake_after(seconds(HOUR)).card("review");
    bench.edit_tools("or_approved_by: finance", "or_approved_by: finance");
    (bench.vote(&card, person("di", "head"), Verdict::Approve)).unwrap();
    assert_eq!(bench.serve().outcome(), "refused interlock pay");
}

#[test]
fn an_edit_restarts_no_clock() {
    let mut bench = escalating();
    let card = bench.wake_after(seconds(HOUR)).card("review");
    let deadline = bench.run.deadline();
    (bench.edit(
        &card,
        person("di", "head"),
        r#"{"id": "A1", "amount": 200}"#,
    ))
    .unwrap();
    assert_eq!(bench.serve().run.deadline(), deadline);
    assert_eq!(bench.card("review").escalated_to, Some("head".into()));
}

fn with_a_rule_on_what_is_left(steps: &[&str]) -> Bench {
    let tools = TOOLS.replace("args.amount <= 100", "order.left >= 300");
    let mut bench = Bench::new(&tools, steps, 50, false).begun();
    bench.serve();
    bench
}

const PLAIN_REVIEW: &str = "\n- { id: review, approval: { role: finance } }";

#[test]
fn an_approval_does_not_waive_a_rule_that_was_met_when_it_was_given() {
    let mut bench = with_a_rule_on_what_is_left(&[ORDER, PLAIN_REVIEW, PAY]);
    let first = bench.card("review");
    bench.order = r#"{"owner": "u1", "left": 60}"#;
    let second = bench.approve("review").serve().card("review");
    let grounds = bench.run.card(second.id, bench.now).unwrap().grounds;
    assert!(second.digest != first.digest && second.approved_by.is_empty());
    assert_eq!(grounds[0].kind, interlock_dag::GroundKind::UnmetRule);
    // A rule that is met again needs no third look.
    bench.order = r#"{"owner": "u1", "left": 400}"#;
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
}

#[test]
fn a_card_tells_of_a_rule_that_is_judged_only_after_it() {
    let mut bench = with_a_rule_on_what_is_left(&[PLAIN_REVIEW, ORDER, PAY]);
    let card = bench.run.card(bench.card("review").id, bench.now).unwrap();
    assert_eq!(card.grounds[0].kind, interlock_dag::GroundKind::LaterRule);
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
}

#[test]
fn a_card_shows_an_edit_and_names_the_writes_that_it_cannot_list() {
    let late = r#"
- { id: late, call: keyed, with: { id: "${{ steps.pay.receipt }}" } }"#;
    let mut bench = Bench::start(&[ORDER, REVIEW, PAY, late], 250);
    let card = bench.serve().card("review");
    assert!(card.later_writes == ["keyed"] && card.edit.is_none());
    let input = r#"{"id": "A1", "amount": 260}"#;
    bench.edit(&card, person("eve", "finance"), input).unwrap();
    let edit = bench.serve().card("review").edit.unwrap();
    assert_eq!(
        (edit.asked_for, edit.now),
        (json(&input.replace("260", "250")), json(input))
    );
}

#[test]
fn claims_have_a_limit_and_votes_go_on_past_it() {
    let mut bench = Bench::start(&[ORDER, REVIEW, PAY], 250);
    let claim = interlock_dag::Input::Claim {
        approval: bench.serve().card("review").id,
        by: person("ann", "finance"),
    };
    let taken = (0..600).take_while(|_| bench.give(claim.clone()).is_ok());
    assert_eq!(taken.count(), 500);
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
}
