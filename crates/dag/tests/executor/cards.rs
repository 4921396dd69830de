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
