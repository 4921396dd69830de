//! The customer agrees to exact arguments, once, and a proposed run does nothing before they have.

use interlock_dag::{Actor, Denied, Input, Run, Verdict, Vote, Wait};
use interlock_spec::Plan;

use crate::bench::*;

const LESS_LEFT: &str = r#"{"owner": "u1", "left": 90}"#;
const EDITED: &str = r#"{"id": "A1", "amount": 150}"#;

fn asking(steps: &[&str], amount: u32) -> Bench {
    let mut bench = Bench::proposed(steps, amount);
    bench.serve();
    assert_eq!(bench.run.view().waiting_for, Some(Wait::Confirmation));
    bench
}

fn always() -> String {
    AGREE.replace("if: caller.proposed, ", "")
}

impl Bench {
    fn edit_amount(&mut self) -> &mut Self {
        let card = self.card("review");
        self.edit(&card, person("eve", "finance"), EDITED).unwrap();
        self.serve()
    }
}

#[test]
fn it_waits_without_its_lock_and_writes_what_was_shown_on_fresh_facts() {
    let mut bench = asking(&[ORDER, AGREE, PAY], 50);
    let asked = bench.question();
    assert!(bench.run.locks().is_empty() && bench.run.view().approvals.is_empty());
    assert_eq!(
        (asked.step.as_deref(), asked.show, asked.expires_at),
        (
            Some("agree"),
            json(r#"{"left": 400}"#),
            bench.now + seconds(1_800)
        )
    );
    assert_eq!(bench.agree().serve().outcome(), "completed");
    assert_eq!(bench.calls(), "order order pay");
    assert_eq!(bench.sent[2].args, asked.writes[0].args);
}

#[test]
fn a_job_is_asked_only_where_the_workflow_says_so() {
    assert_eq!(
        Bench::start(&[ORDER, PAY], 50).serve().outcome(),
        "completed"
    );
    assert_eq!(
        Bench::start(&[ORDER, AGREE, PAY], 50).serve().outcome(),
        "completed"
    );
    let mut bench = Bench::start(&[ORDER, &always(), PAY], 50);
    assert_eq!(bench.serve().outcome(), "waiting");
    assert_eq!(bench.agree().serve().outcome(), "completed");
}

#[test]
fn a_no_and_silence_each_refuse_the_run() {
    for (steps, step) in [([ORDER, AGREE, PAY], " agree"), ([ORDER, "", PAY], "")] {
        let mut bench = asking(&steps, 50);
        let digest = bench.question().digest;
        bench.answer(digest, false).unwrap();
        assert_eq!(bench.outcome(), format!("refused rejected{step}"));
        assert_eq!(bench.answer(digest, true), Err(Denied::NothingToConfirm));

        let mut bench = asking(&steps, 50);
        let asked = bench.question();
        bench.now = asked.expires_at;
        assert!(bench.run.view_at(bench.now).confirmation.is_none());
        assert_eq!(
            bench.answer(asked.digest, true),
            Err(Denied::ConfirmationExpired(asked.expires_at))
        );
        assert_eq!(
            bench.wake_at_deadline().outcome(),
            format!("refused expired{step}")
        );
    }
}

#[test]
fn only_the_caller_answers() {
    let mut bench = asking(&[ORDER, AGREE, PAY], 50);
    let digest = bench.question().digest;
    let posing = Actor {
        asserted_by: Some("root".into()),
        ..person("job", "finance")
    };
    for by in [person("ann", "finance"), person("u1", "finance"), posing] {
        for agreed in [true, false] {
            let by = by.clone();
            assert_eq!(
                bench.give(Input::Confirm { digest, agreed, by }),
                Err(Denied::NotTheCaller)
            );
        }
    }
    assert_eq!(bench.agree().serve().outcome(), "completed");
}

#[test]
fn changed_facts_ask_again_and_no_answer_counts_twice() {
    let mut bench = asking(&[ORDER, AGREE, PAY], 50);
    let (first, facts) = (bench.question(), bench.order);
    bench.order = LESS_LEFT;
    let second = bench.agree().serve().question();
    assert_eq!(second.show, json(r#"{"left": 90}"#));
    bench.order = facts;
    assert_eq!(bench.agree().serve().question().show, first.show);
    for old in [first.digest, second.digest] {
        assert_eq!(bench.answer(old, true), Err(Denied::WrongDigest));
    }
    let last = bench.question().digest;
    assert_eq!(
        bench.agree().answer(last, false),
        Err(Denied::NothingToConfirm)
    );
    assert_eq!(bench.serve().calls(), "order order order order pay");
}

#[test]
fn changed_arguments_ask_again_though_nothing_shown_has_changed() {
    let all = PAY.replace("input.amount", "steps.order.left");
    let mut bench = asking(&[ORDER, "\n- { id: agree, confirm: {} }", &all], 1);
    bench.order = LESS_LEFT;
    let again = bench.agree().serve().question();
    assert_eq!(again.writes[0].args, json(r#"{"id": "A1", "amount": 90}"#));
    assert_eq!(bench.agree().serve().outcome(), "completed");
}

#[test]
fn a_gate_is_met_again_after_the_answer() {
    let mut bench = asking(&[ORDER, AGREE, PAY], 50);
    bench.order = r#"{"owner": "u2", "left": 400}"#;
    assert_eq!(bench.agree().serve().outcome(), "refused gate owner");
}

#[test]
fn an_open_question_keeps_its_time_when_its_facts_are_read_again() {
    let side = [ORDER, AGREE, PAY, &call("side", "risk", "needs: [owner]")];
    for (facts, kept) in [
        (r#"{"owner": "u1", "left": 400}"#, true),
        (LESS_LEFT, false),
    ] {
        let mut bench = Bench::proposed(&side, 50);
        let first = bench.serve_until("risk").question();
        bench.order = facts;
        let second = bench.restart_after(seconds(600)).serve().question();
        assert_eq!(
            (second.digest == first.digest, second.expires_at),
            (kept, first.expires_at)
        );
    }
}

#[test]
fn a_confirmation_and_an_approval_never_stand_in_for_each_other() {
    let mut bench = asking(&[ORDER, AGREE, PAY], 250);
    assert_eq!(bench.agree().serve().outcome(), "refused interlock pay");

    let mut bench = asking(&[ORDER, AGREE, REVIEW, PAY], 250);
    let vote = Vote {
        approval: bench.run.id().approval("agree"),
        digest: bench.question().digest,
        verdict: Verdict::Approve,
        by: person("ann", "finance"),
        comment: None,
    };
    assert_eq!(bench.give(Input::Vote(vote)), Err(Denied::ApprovalClosed));
    let card = bench.agree().serve().card("review");
    assert_eq!(bench.run.view().waiting_for, Some(Wait::Approval));
    assert_eq!(
        bench.answer(card.digest, true),
        Err(Denied::NothingToConfirm)
    );
}

#[test]
fn an_agreement_outlasts_a_long_approval() {
    let mut bench = asking(&[ORDER, AGREE, REVIEW, PAY], 250);
    bench.agree().serve().wake_after(seconds(HOUR));
    assert_eq!(bench.approve("review").serve().outcome(), "completed");
    assert_eq!(bench.count("confirmation_asked"), 1);
}

#[test]
fn an_edit_asks_the_customer_again_with_time_to_answer() {
    // The second covers no write that has the amount, and the third asks before any step.
    let keyed = call("keyed", "keyed", "");
    for steps in [[AGREE, PAY], [AGREE, &keyed], ["", PAY]] {
        let mut bench = asking(&[ORDER, steps[0], REVIEW, steps[1]], 250);
        bench.agree().serve().wake_after(seconds(HOUR));
        let again = bench.edit_amount().question();
        assert_eq!(
            (again.input, again.expires_at),
            (json(EDITED), bench.now + seconds(1_800))
        );
        assert!(bench.run.view().approvals.is_empty());
        bench.agree().serve().approve("review");
        assert_eq!(bench.serve().outcome(), "completed");
    }
}

#[test]
fn an_edit_cannot_switch_a_confirmation_off() {
    let large = AGREE.replace("caller.proposed", "input.amount > 200");
    let mut bench = Bench::start(&[ORDER, &large, REVIEW, PAY], 250);
    let again = bench.serve().agree().serve().edit_amount().question();
    assert_eq!(again.writes[0].args, json(EDITED));
}

#[test]
fn a_proposed_run_asks_before_any_step_unless_its_workflow_is_sure_to() {
    let under = |condition| AGREE.replace("caller.proposed", condition);
    let (tell, aside) = (
        call("tell", "tell", ""),
        call("aside", "keyed", "needs: [owner]"),
    );
    for steps in [
        PAY.to_owned(),
        tell.clone(),
        under("input.amount > 100") + PAY,
        under("caller.proposed && input.amount > 100") + PAY,
        under("'!caller.proposed'") + PAY,
        [&tell, AGREE, PAY].concat(),
        [AGREE, PAY, &aside].concat(),
    ] {
        let mut bench = asking(&[ORDER, &steps], 50);
        let asked = bench.restart_after(seconds(60)).serve().question();
        assert_eq!(
            (asked.step, asked.input),
            (None, bench.run.input().clone()),
            "{steps}"
        );
        assert!(
            bench.sent.is_empty() && bench.run.locks().is_empty(),
            "{steps}"
        );
        while bench.serve().run.view().confirmation.is_some() {
            bench.agree();
        }
        assert_eq!(bench.outcome(), "completed", "{steps}");
    }
    for sure in [always(), under("( caller . proposed )")] {
        let bench = asking(&[ORDER, &sure, &tell, PAY], 50);
        assert_eq!(bench.question().step.as_deref(), Some("agree"));
    }
    assert_eq!(Bench::proposed(&[ORDER], 50).serve().outcome(), "completed");
}

#[test]
fn a_write_that_differs_from_what_was_agreed_is_stopped_at_the_interlock() {
    let (late, write) = (call("late", "risk", ""), call("write", "reverse", ""));
    let mut bench = Bench::new(TOOLS, &[ORDER, &always(), &late, &write], 50, false);
    // The checker refuses `now` here, and a restored plan is not checked.
    let plan = bench.run.plan();
    let (head, tail) = plan.source.rsplit_once("input.id").unwrap();
    let plan = Plan::restore(
        &[head, "string(now)", tail].concat(),
        plan.catalogue.clone(),
    )
    .unwrap();
    bench.run = Run::new(bench.run.id(), plan, bench.run.start().clone());
    let mut bench = bench.begun();
    bench
        .serve()
        .agree()
        .serve_until("risk")
        .wake_after(seconds(1));
    assert_eq!(bench.serve().outcome(), "refused interlock write");
}

#[test]
fn nobody_is_asked_for_a_write_that_the_session_rules_out() {
    let mut bench = Bench::proposed(&[ORDER, AGREE, PAY], 50);
    bench.excluded_by = Some("other".into());
    assert_eq!(bench.serve().outcome(), "refused excluded pay");
}
