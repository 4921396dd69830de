//! A read that is repeated until it says so.

use std::time::Duration;

use interlock_core::{Digest, Time};
use interlock_dag::{Arrival, Denied, Input, Pause, Reply, Status, Wait};

use crate::bench::*;
use crate::undo::HOLD;

pub const LOW: &str = r#"{"level": "low"}"#;
pub const HIGH: &str = r#"{"level": "high"}"#;
pub const DAYS: &str = "every: 1h, expires: 3d";

pub fn calm(keys: &str) -> String {
    let until = "until: result.level == 'low', wake_on: 'risk:${{ input.id }}'";
    call("calm", "risk", &format!("{until}, {keys}"))
}

fn waiting(steps: &[&str], amount: u32) -> Bench {
    let mut bench = Bench::start(steps, amount);
    bench.risk = HIGH;
    bench.serve();
    bench
}

impl Bench {
    pub fn event(&mut self, name: &str, id: usize) -> Result<(), Denied> {
        self.give(Input::Woken(Arrival {
            name: name.into(),
            webhook: "shop".into(),
            id: Some(id.to_string()),
            digest: Digest::of([id.to_string()]),
            received_at: self.now,
        }))
    }

    fn poll(&mut self) -> &mut Self {
        self.wake_at_deadline().serve()
    }

    fn calm_down(&mut self) -> &mut Self {
        self.risk = LOW;
        self.poll()
    }

    fn pause_left(&self) -> Duration {
        self.run.deadline().unwrap().since(self.now)
    }

    fn expires_at(&self) -> Time {
        match self.run.view().waiting_for {
            Some(Wait::Until { expires_at, .. }) => expires_at,
            other => panic!("it waits for {other:?}"),
        }
    }
}

#[test]
fn after_its_write_a_run_polls_with_no_lock_and_outlives_its_approval() {
    let paid = "\n- { id: paid, gate: steps.calm.level == 'low' }";
    let mut bench = waiting(&[ORDER, REVIEW, PAY, &calm(DAYS), paid], 250);
    bench.approve("review").serve();
    assert_eq!(bench.calls(), "order order pay risk");
    assert_eq!(bench.expires_at(), bench.now + seconds(72 * HOUR));
    for _ in 0..30 {
        let known = bench.journal.len();
        bench.wake_at_deadline();
        assert_eq!(bench.asking_for(), ["risk"]);
        assert!(bench.run.status() == Status::Waiting && bench.run.locks().is_empty());
        bench.serve();
        assert_eq!(bench.journal.len() - known, 4);
        assert_eq!(bench.pause_left(), seconds(HOUR));
    }
    assert_eq!(bench.calm_down().outcome(), "completed");
    assert_eq!(
        bench.calls(),
        format!("order order pay{}", " risk".repeat(32))
    );
}

#[test]
fn a_write_after_the_wait_acts_on_what_is_read_anew_under_the_lock() {
    let mut bench = waiting(&[ORDER, &calm(DAYS), PAY], 50);
    bench.poll().poll();
    assert_eq!(bench.count("locks_taken"), 1);
    assert_eq!(bench.calm_down().outcome(), "completed");
    assert_eq!(bench.calls(), "order risk risk risk risk order risk pay");

    let mut bench = waiting(&[ORDER, &calm(DAYS), PAY], 50);
    bench.order = r#"{"owner": "other", "left": 400}"#;
    assert_eq!(bench.calm_down().outcome(), "refused gate owner");
}

#[test]
fn what_is_no_longer_so_under_the_lock_is_waited_for_again_in_the_same_time() {
    let mut bench = waiting(&[ORDER, &calm(DAYS), PAY], 50);
    let expires_at = bench.expires_at();
    bench.wake_at_deadline().reply("risk", answered(200, LOW));
    assert!(!bench.run.locks().is_empty());
    assert_eq!(bench.serve().expires_at(), expires_at);
    assert!(bench.run.locks().is_empty() && bench.count("write_began") == 0);
}

#[test]
fn a_wait_that_was_over_is_read_once_more_after_a_later_one() {
    let steps = [ORDER, &calm("expires: 10m"), REVIEW, PAY];
    for (risk, outcome) in [(LOW, "completed"), (HIGH, "refused expired calm")] {
        let mut bench = Bench::start(&steps, 250);
        bench.serve().wake_after(seconds(HOUR)).risk = risk;
        assert_eq!(bench.approve("review").serve().outcome(), outcome);
        assert_eq!(bench.calls().matches("risk").count(), 2);
    }
}

#[test]
fn the_last_read_is_made_when_the_time_is_up_however_late_that_is_seen() {
    let steps = [ORDER, HOLD, &calm("every: 2h, expires: 3h")];
    let mut bench = waiting(&steps, 50);
    bench.restart_after(seconds(HOUR)).poll();
    assert_eq!(bench.pause_left(), seconds(HOUR));
    assert_eq!(bench.poll().outcome(), "refused expired calm");
    assert_eq!(bench.calls(), "order keyed risk risk risk order reverse");

    let mut bench = waiting(&steps, 50);
    bench.risk = LOW;
    assert_eq!(
        bench.restart_after(seconds(99 * HOUR)).serve().outcome(),
        "completed"
    );

    let mut bench = waiting(&steps, 50);
    bench.wake_at_deadline().now = bench.now + seconds(9 * HOUR);
    bench.reply("risk", answered(200, HIGH));
    assert_eq!(
        bench.asking_for(),
        ["risk"],
        "that read left in time, and may be old"
    );
}

#[test]
fn a_backend_that_is_down_fails_only_the_last_read_and_a_retry_makes_that_again() {
    let mut bench = waiting(&[&calm("every: 1h, expires: 4h")], 50);
    let unsent = Reply::NotSent {
        cause: "refused".into(),
    };
    for fault in [answered(500, ""), lost(), unsent, answered(503, "")] {
        assert_eq!(bench.outcome(), "waiting");
        bench.wake_at_deadline();
        (0..3).for_each(|_| _ = bench.reply("risk", fault.clone()));
    }
    assert_eq!(bench.outcome(), "failed tool calm");
    bench.retry().unwrap();
    assert_eq!(bench.asking_for(), ["risk"]);
    assert_eq!(
        bench.reply("risk", answered(200, LOW)).outcome(),
        "completed"
    );
}

#[test]
fn a_retry_after_is_kept_to_and_a_rejection_ends_the_wait() {
    let mut bench = waiting(&[&calm(DAYS)], 50);
    let later = bench.wake_at_deadline().now + seconds(5 * HOUR);
    bench.reply("risk", throttled(Some(later)));
    assert_eq!(bench.run.deadline(), Some(later));
    bench.wake_at_deadline().reply("risk", answered(404, ""));
    assert_eq!(bench.outcome(), "failed tool calm");
}

#[test]
fn a_condition_that_errs_is_no_pass_even_after_a_retry() {
    let wait = call("calm", "risk", "until: int(steps.calm.level) > 1");
    let mut bench = waiting(&[&wait, ORDER, HOLD], 50);
    bench.retry().unwrap();
    assert_eq!(bench.serve().outcome(), "failed expression calm");
    assert_eq!(bench.calls(), "risk risk");
}

#[test]
fn quick_reads_are_sat_out_for_half_a_minute_and_no_longer() {
    let mut bench = waiting(&[ORDER, &calm("every: 10s, expires: 1h"), PAY], 50);
    assert_eq!(bench.calls(), "order risk risk risk risk");
    assert!(bench.outcome() == "waiting" && bench.run.locks().is_empty());
    assert_eq!(bench.poll().outcome(), "waiting");

    let mut bench = Bench::start(&[ORDER, &calm("every: 10s, expires: 1h"), PAY], 50);
    bench.serve_until("risk").reply("risk", answered(200, HIGH));
    assert_eq!(bench.serve().calls(), "order risk risk order risk pay");
    assert_eq!((bench.count("locks_taken"), bench.count("parked")), (1, 0));
}

#[test]
fn a_write_after_a_quick_wait_acts_on_no_reading_from_before_it() {
    let steps = [ORDER, &calm("every: 2s, expires: 1h"), PAY];
    for (order, outcome) in [
        (r#"{"owner": "other", "left": 400}"#, "refused gate owner"),
        (r#"{"owner": "u1", "left": 1}"#, "refused interlock pay"),
    ] {
        let mut bench = Bench::start(&steps, 50);
        bench.serve_until("risk").reply("risk", answered(200, HIGH));
        bench.order = order;
        assert_eq!(bench.serve().outcome(), outcome);
    }
    let at_once = Bench::start(&steps, 50).serve().calls();
    assert_eq!(at_once, "order risk pay");
}

const DRAINED: &str = r#"{"owner": "u1", "left": 60}"#;

/// `calm` is met at once, the run waits at `drained`, and by then `calm` is past and no longer true.
fn behind_two_waits(keys: &str, before_the_write: &str) -> Bench {
    let until = format!("until: result.left < 100, {DAYS}, {keys}");
    let (first, second) = (calm("expires: 10m"), call("drained", "order", &until));
    let last = call("last", "unkeyed", "");
    let mut bench = Bench::start(&[ORDER, HOLD, &first, &second, before_the_write, &last], 50);
    assert_eq!(bench.serve().outcome(), "waiting");
    (bench.risk, bench.order) = (HIGH, DRAINED);
    bench.poll();
    bench
}

#[test]
fn a_wait_that_another_has_followed_stays_met_and_is_still_read_anew() {
    for keys in ["", "if: input.amount > 1"] {
        let bench = behind_two_waits(keys, "");
        assert_eq!(bench.outcome(), "completed");
        assert!(bench.calls().ends_with("order risk order unkeyed"));
    }
    let gate = "\n- { id: low, gate: steps.calm.level == 'low' }";
    let gated = behind_two_waits("", gate);
    assert_eq!(gated.outcome(), "refused gate low");
}

#[test]
fn a_wait_must_still_hold_for_a_write_that_no_later_wait_comes_before() {
    let beside = REVIEW.replace("id: review", "id: review, needs: [calm]");
    let mut bench = behind_two_waits("", &beside);
    assert_eq!(
        bench.approve("review").serve().outcome(),
        "refused expired calm"
    );
    let reason = bench.run.view().reason.unwrap();
    assert!(reason.message.ends_with("happened, but is no longer so."));
    assert!(format!("{:?}", bench.journal).contains("` was met at "));

    let never = call(
        "never",
        "order",
        "if: input.amount > 99, until: result.left < 0",
    );
    let mut bench = waiting(&[ORDER, &calm(DAYS), &never, PAY], 50);
    bench.wake_at_deadline().reply("risk", answered(200, LOW));
    assert_eq!(bench.serve().outcome(), "waiting");
}

#[test]
fn a_wait_stays_met_only_for_the_input_and_arguments_that_met_it() {
    let drained = call("drained", "order", "until: result.left > 0");
    let mut bench = Bench::start(&[ORDER, &calm(DAYS), &drained, REVIEW, PAY], 250);
    let card = bench.serve().card("review");
    bench.risk = HIGH;
    let input = r#"{"id": "A1", "amount": 200}"#;
    bench.edit(&card, person("eve", "finance"), input).unwrap();
    assert_eq!(bench.serve().run.awaited_events().count(), 1);

    let of_order = calm(DAYS).replace("\"${{ input.id }}", "\"at-${{ steps.order.left }}");
    let mut bench = Bench::start(&[ORDER, &of_order, &drained, REVIEW, PAY], 50);
    bench.serve();
    (bench.risk, bench.order) = (HIGH, DRAINED);
    bench.approve("review").serve();
    assert_eq!(bench.run.awaited_events().count(), 1);
}

#[test]
fn an_event_does_not_shorten_a_retry_after() {
    let mut bench = waiting(&[&calm(DAYS)], 50);
    let later = bench.wake_at_deadline().now + seconds(600);
    bench.reply("risk", throttled(Some(later)));
    assert_eq!(bench.pause_left(), seconds(HOUR));
    bench.event("risk:A1", 1).unwrap();
    assert_eq!(bench.run.deadline(), Some(later));
    bench.poll().event("risk:A1", 2).unwrap();
    assert_eq!(bench.asking_for(), ["risk"]);
}

#[test]
fn an_event_brings_a_read_at_once_and_more_in_case_that_lags() {
    let mut bench = waiting(&[&calm(DAYS)], 50);
    assert_eq!(bench.event("risk:B2", 1), Err(Denied::NotAwaited));
    bench.event("risk:A1", 1).unwrap();
    assert_eq!(bench.asking_for(), ["risk"]);
    assert_eq!(bench.serve().event("risk:A1", 1), Err(Denied::NotAwaited));
    let mut pauses = Vec::new();
    for _ in 0..10 {
        pauses.push(bench.pause_left().as_secs());
        bench.poll();
    }
    assert_eq!(pauses, [1, 2, 6, 18, 54, 162, 486, 1458, HOUR, HOUR]);
    bench.calm_down();
    assert_eq!(bench.event("risk:A1", 2), Err(Denied::NotAwaited));
}

#[test]
fn an_event_that_comes_while_the_read_is_out_is_not_lost() {
    let mut bench = Bench::start(&[&calm(DAYS)], 50);
    bench.event("risk:A1", 1).unwrap();
    assert_eq!(
        bench.reply("risk", answered(200, HIGH)).pause_left(),
        seconds(1)
    );
}

#[test]
fn a_flood_of_events_is_thinned_and_the_last_of_it_is_still_soon_seen() {
    let mut bench = waiting(&[&calm("every: 1d, expires: 9d")], 50);
    for id in 0..3_000 {
        drop(bench.event("risk:A1", id));
        bench.serve().now = bench.now + seconds(1);
        if bench.run.deadline() <= Some(bench.now) {
            bench.wake_after(Duration::ZERO).serve();
        }
    }
    assert!(bench.count("woken") < 35 && bench.journal.len() < 700);
    assert!(bench.pause_left() < seconds(900));
}

#[test]
fn polls_go_on_beside_an_open_card_and_under_a_pause_and_repeat_nothing_else() {
    let side = calm("needs: [owner], every: 10m");
    let mut bench = waiting(&[ORDER, REVIEW, PAY, &side], 250);
    bench.poll().poll();
    assert_eq!(bench.calls(), "order risk risk risk");
    assert_eq!(bench.run.view().waiting_for, Some(Wait::Approval));
    bench
        .pause(Pause::Tool("pay".into()))
        .approve("review")
        .serve()
        .sent
        .clear();
    assert_eq!(bench.poll().poll().calls(), "risk risk");
    bench.unpause().serve();
    assert_eq!(bench.calm_down().outcome(), "completed");
}

#[test]
fn an_edit_changes_the_event_and_not_the_time() {
    let side = calm("needs: [owner], every: 3h, expires: 1h");
    let mut bench = waiting(&[ORDER, REVIEW, PAY, &side], 250);
    let (card, deadline) = (bench.card("review"), bench.run.deadline());
    bench.wake_after(seconds(600));
    let input = r#"{"id": "B2", "amount": 250}"#;
    bench.edit(&card, person("eve", "finance"), input).unwrap();
    assert_eq!(bench.serve().run.deadline(), deadline);
    assert_eq!(
        Vec::from_iter(bench.run.awaited_events()),
        [("calm", "risk:B2")]
    );
}

#[test]
fn a_cancelled_run_undoes_its_write_and_waits_for_nothing() {
    let mut bench = waiting(&[ORDER, HOLD, &calm(DAYS)], 50);
    bench.wake_at_deadline().cancel().unwrap();
    assert_eq!(bench.run.awaited_events().count(), 0);
    assert_eq!(bench.serve().outcome(), "cancelled cancelled");
    assert_eq!(bench.calls(), "order keyed risk order reverse");
}

#[test]
fn a_dry_run_waits_before_its_first_write_and_assumes_the_wait_after_it() {
    let dry = |steps: &[&str]| {
        let mut bench = Bench::new(TOOLS, steps, 50, true).begun();
        bench.risk = HIGH;
        bench.serve().run.view()
    };
    assert_eq!(dry(&[ORDER, &calm(DAYS), PAY]).status, Status::Waiting);
    let run = dry(&[ORDER, PAY, &calm(DAYS)]);
    assert_eq!(run.status, Status::Completed);
    assert_eq!(run.dry_run.unwrap().assumed, ["calm"]);
}
