//! An engine that keeps running: timers, draining, its limit on live runs, and impatient callers.

use std::time::Duration;

use interlock_runtime::{Engine, RunId, StartRequest, Status, Verdict, Vote};
use interlock_shop::Action;

use crate::lab::*;
use crate::rig::{self, HOUR, Rig, keyed, outcome, person, vote};
use crate::scripted::{Scripted, response};

const TWO_LIVE: &str = "server: { max_live_runs: 2 }";

async fn count(engine: &Engine, run: RunId, kind: &str) -> usize {
    let events = engine.journal().history(run).await.unwrap().events;
    events.iter().filter(|(_, it)| it.kind() == kind).count()
}

#[tokio::test]
async fn timers_fire_across_restarts_and_each_once() {
    let lab = Lab::new();
    let run = lab.engine().await.start(&pay("a", 9_000)).await.unwrap().id;
    for (seconds, kind) in [
        (100 * MINUTE, "approval_reminded"),
        (30 * MINUTE, "approval_escalated"),
        (2 * HOUR, "ended"),
    ] {
        lab.move_clock(seconds);
        let engine = lab.engine().await;
        let going = keep_going(&engine);
        eventually(async || count(&engine, run, kind).await == 1).await;
        engine.drain().await.unwrap();
        in_time(going).await.unwrap().unwrap();
    }
    let engine = lab.engine().await;
    assert_eq!(
        outcome(&engine.wait(run).await.unwrap()),
        "refused expired review"
    );
    assert_eq!(count(&engine, run, "approval_reminded").await, 1);
    assert_eq!(
        outcome(&engine.start(&pay("a", 5)).await.unwrap()),
        "completed"
    );
}

#[tokio::test]
async fn a_run_that_a_crash_cut_off_is_taken_up_unasked() {
    let mut rig = Rig::new().await;
    rig.cut_off_after_its_intent(rig::refund("o-1005", "5"))
        .await;
    let (run, engine) = (rig.runs(Default::default()).await[0].id, rig.engine().await);
    let _going = keep_going(&engine);
    until_it_is(&engine, run, Status::Completed).await;
    assert_eq!(rig.done(), [Action::Refund]);
}

#[tokio::test]
async fn draining_sees_a_write_through_begins_none_and_leaves_the_rest_to_the_next_engine() {
    let mut lab = Lab::new();
    let then_mark =
        "No. }\n  - { id: mark, call: mark, with: { order_id: '${{ input.order_id }}' } }";
    lab.edit("refund.yaml", "No. }", then_mark);
    let engine = lab.engine().await;
    let waiting = engine.start(&mark("w", true)).await.unwrap();
    lab.gates.shut("pay");
    let writing = begin(&engine, pay("a", 5)).await;
    lab.gates.until_reached("pay", 1).await;
    lab.gates.shut("look");
    let queued = begin(&engine, mark("a", false)).await;
    let reading = begin(&engine, pay("b", 5)).await;
    lab.gates.until_reached("look", 1).await;

    let meanwhile = async {
        eventually(async || engine.is_draining()).await;
        assert_eq!(code(engine.start(&mark("c", false)).await), "shutting_down");
        assert_eq!(
            code(vote(&engine, &waiting, Verdict::Approve).await),
            "shutting_down"
        );
        lab.gates.open("pay");
    };
    let drained = async {
        engine.drain().await.unwrap();
        count(&engine, writing, "write_landed").await
    };
    assert_eq!(
        in_time(async { tokio::join!(drained, meanwhile) }).await.0,
        1
    );
    assert_eq!(lab.calls(), "look pay look");

    lab.gates.open("look");
    let engine = lab.engine().await;
    let _going = keep_going(&engine);
    for run in [writing, queued, reading] {
        until_it_is(&engine, run, Status::Completed).await;
    }
    assert_eq!(
        (lab.calls_to("pay").len(), lab.calls_to("mark").len()),
        (2, 3)
    );
}

#[tokio::test]
async fn a_workflow_at_its_limit_turns_away_only_its_own_new_runs() {
    let lab = Lab::with_settings(TWO_LIVE);
    let engine = lab.engine().await;
    let mut cards = Vec::new();
    for order in ["x", "y", "z"] {
        cards.push(engine.start(&pay(order, 500)).await.unwrap());
    }
    lab.gates.shut("look");
    let first = begin(&engine, keyed("k", pay("a", 5))).await;
    begin(&engine, pay("b", 5)).await;

    let surplus = keyed("later", pay("c", 5));
    assert_eq!(code(engine.start(&surplus).await), "too_many_runs");
    assert_eq!(code(engine.dry_run(&surplus).await), "too_many_runs");
    assert_eq!(begin(&engine, keyed("k", pay("a", 5))).await, first);
    assert_eq!(
        outcome(&engine.start(&mark("d", false)).await.unwrap()),
        "completed"
    );
    assert_eq!(code(vote(&engine, &cards[0], Verdict::Reject).await), "ok");

    lab.gates.open("look");
    engine.idle().await;
    assert_eq!(engine.live_runs().values().sum::<usize>(), 0);
    assert_eq!(outcome(&engine.start(&surplus).await.unwrap()), "completed");
}

#[tokio::test]
async fn runs_that_queue_for_one_order_leave_the_places_to_others_up_to_a_limit() {
    let lab = Lab::with_settings(TWO_LIVE);
    let engine = lab.engine().await;
    lab.gates.shut("look");
    for order in ["hot", "hot", "hot", "other"] {
        begin(&engine, pay(order, 5)).await;
    }
    lab.gates.until_reached("look", 2).await;
    assert_eq!(code(engine.start(&pay("third", 5)).await), "too_many_runs");
    lab.gates.open("look");
    engine.idle().await;
    assert_eq!(lab.calls_to("pay").len(), 4);

    lab.gates.shut("look");
    for _ in 0..4 {
        begin(&engine, pay("hotter", 5)).await;
    }
    assert_eq!(code(engine.start(&pay("hotter", 5)).await), "too_many_runs");
}

#[tokio::test]
async fn a_timer_fires_though_new_runs_fill_every_place() {
    let lab = Lab::with_settings(TWO_LIVE);
    let engine = lab.engine().await;
    let waiting = engine.start(&pay("x", 500)).await.unwrap().id;
    lab.gates.shut("look");
    for order in ["a", "b"] {
        begin(&engine, pay(order, 5)).await;
    }
    lab.move_clock(5 * HOUR);
    let _going = keep_going(&engine);
    until_it_is(&engine, waiting, Status::Refused).await;
}

#[tokio::test]
async fn a_slow_backlog_leaves_room_for_new_runs_and_for_other_workflows() {
    let lab = Lab::with_settings(TWO_LIVE);
    let (engine, caller) = (
        lab.engine().await,
        interlock_runtime::Pause::Caller("job".into()),
    );
    engine.pause(caller.clone(), ops(), None).await.unwrap();
    for order in ["a", "b", "c"] {
        engine.start(&pay(order, 5)).await.unwrap();
    }
    lab.move_clock(1);
    let last = engine.start(&mark("d", false)).await.unwrap().id;
    lab.gates.shut("look");
    engine.unpause(caller, ops(), None).await.unwrap();
    let _going = keep_going(&engine);
    until_it_is(&engine, last, Status::Completed).await;
    assert_eq!(engine.live_runs()["refund"], 1);
    begin(&engine, pay("e", 5)).await;

    lab.gates.open("look");
    eventually(async || lab.calls_to("pay").len() == 4).await;
}

#[tokio::test]
async fn a_backend_that_never_answers_gets_256_reads_and_holds_up_no_other() {
    let answers = vec![response(200, "", r#"{"owner": "c-100"}"#)];
    let slow = Scripted::start(answers.clone(), 1_000).await;
    let quick = Scripted::start(answers, 1).await;
    let mut lab = Lab::with_settings(&format!(
        "backends: {{ slow: {{ url: '{}' }}, quick: {{ url: '{}' }} }}",
        slow.url, quick.url
    ));
    lab.edit(
        "tools.yaml",
        "function: look",
        "http: { backend: slow, method: GET, path: /o }",
    );
    let peek = "peek: { effect: read, http: { backend: quick, method: GET, path: /o } }\npay:";
    lab.edit("tools.yaml", "pay:", peek);
    lab.edit(
        "mark.yaml",
        "steps:",
        "steps:\n  - { id: peek, call: peek }",
    );
    let engine = lab.engine().await;
    for order in 0..270 {
        begin(&engine, pay(&order.to_string(), 1)).await;
    }
    eventually(async || slow.requests().len() >= 256).await;
    let other = in_time(engine.start(&mark("a", false))).await.unwrap();
    assert_eq!(
        (other.status, slow.requests().len()),
        (Status::Completed, 256)
    );
}

#[tokio::test]
async fn a_caller_that_stops_waiting_hears_of_a_denial_and_stops_nothing() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let (hasty, run) = (
        engine.within(Duration::ZERO),
        engine.start(&pay("a", 500)).await.unwrap(),
    );
    lab.gates.shut("pay");
    let own = Vote::on(
        &run.approvals[0],
        Verdict::Approve,
        person("job", "finance"),
    );
    assert_eq!(code(hasty.vote(own).await), "own_request");
    let voted = vote(&hasty, &run, Verdict::Approve).await.unwrap();
    assert!(voted.status == Status::Running && voted.approvals.is_empty());
    let brief = engine.within(Duration::from_millis(5));
    assert_eq!(brief.wait(run.id).await.unwrap().status, Status::Running);
    lab.gates.open("pay");
    assert_eq!(engine.wait(run.id).await.unwrap().status, Status::Completed);
}

#[tokio::test]
async fn a_request_that_is_dropped_at_any_point_makes_one_whole_run() {
    for gate in ["withdrawn", "pauses", "look", "intent", "pay"] {
        let lab = Lab::new();
        let (engine, request) = (lab.engine().await, keyed("k", pay("a", 5)));
        lab.gates.shut(gate);
        tokio::select! {
            _ = engine.start(&request) => panic!("it passed {gate}"),
            () = lab.gates.until_reached(gate, 1) => {}
        }
        lab.gates.open(gate);
        engine.idle().await;
        assert_eq!(
            lab.calls(),
            if gate == "withdrawn" { "" } else { "look pay" }
        );
        assert_eq!(outcome(&engine.start(&request).await.unwrap()), "completed");
        assert_eq!(lab.calls(), "look pay");
    }
}

#[tokio::test]
async fn a_sound_traceparent_reaches_every_tool_even_after_a_restart_and_no_other_does() {
    let sound = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    for given in [
        sound.to_owned(),
        sound.to_uppercase(),
        sound.replace("00f067aa0ba902b7", "0000000000000000"),
        format!("{sound}\r\nx-admin: 1"),
        String::new(),
    ] {
        let server = Scripted::start(vec![response(200, "", r#"{"owner": "c-100"}"#)], 1).await;
        let mut lab =
            Lab::with_settings(&format!("backends: {{ api: {{ url: '{}' }} }}", server.url));
        lab.edit(
            "tools.yaml",
            "function: look",
            "http: { backend: api, method: GET, path: /o }",
        );
        let request = StartRequest {
            traceparent: Some(given.clone()),
            ..pay("a", 500)
        };
        let run = lab.engine().await.start(&request).await.unwrap();
        vote(&lab.engine().await, &run, Verdict::Approve)
            .await
            .unwrap();

        let expected = Some(sound).filter(|_| given == sound);
        assert_eq!(lab.calls_to("pay")[0].traceparent.as_deref(), expected);
        let requests = server.requests();
        let headers = (requests.iter()).map(|it| {
            it.lines()
                .find_map(|line| line.strip_prefix("traceparent: "))
        });
        assert_eq!(Vec::from_iter(headers), [expected; 2]);
    }
}

#[tokio::test]
async fn draining_leaves_a_resend_to_the_next_engine() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    lab.gates.shut("pay");
    lab.lose_next_reply("pay");
    let run = begin(&engine, pay("a", 5)).await;
    lab.gates.until_reached("pay", 1).await;
    let release = async {
        eventually(async || engine.is_draining()).await;
        lab.gates.open("pay");
    };
    in_time(async { tokio::join!(engine.drain(), release) })
        .await
        .0
        .unwrap();
    assert_eq!(lab.calls_to("pay").len(), 1);
    let engine = lab.engine().await;
    let _going = keep_going(&engine);
    until_it_is(&engine, run, Status::Completed).await;
}

#[tokio::test]
async fn a_dry_run_whose_caller_has_left_still_counts_as_live() {
    let lab = Lab::with_settings(TWO_LIVE);
    let engine = lab.engine().await;
    lab.gates.shut("look");
    for reached in 1..=2 {
        let request = pay("a", 5);
        tokio::select! {
            _ = engine.dry_run(&request) => panic!("its read is held"),
            () = lab.gates.until_reached("look", reached) => {}
        }
    }
    assert_eq!(
        code(in_time(engine.dry_run(&pay("a", 5))).await),
        "too_many_runs"
    );
}

#[tokio::test]
async fn a_key_belongs_to_its_caller_however_the_name_is_spelt() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    for name in ["Job", "job", "JOB "] {
        let request = StartRequest {
            by: person(name, "any"),
            ..keyed("k", pay("a", 5))
        };
        engine.start(&request).await.unwrap();
    }
    assert_eq!(lab.calls_to("pay").len(), 1);
}
