//! Tools written as Rust functions fall under the same rules as a backend.

use interlock_runtime::ToolError::{Rejected, TryAgain, Unknown};
use interlock_runtime::{Error, Host, Resolution, RunFilter, StartRequest, Value};

use crate::lab::Mishap::{Fails, Panics, Returns};
use crate::lab::*;
use crate::rig::{json, open, outcome};

async fn fare(lab: &Lab, request: StartRequest) -> (String, String) {
    let run = lab.engine().await.start(&request).await.unwrap();
    (outcome(&run), lab.calls())
}

#[tokio::test]
async fn each_answer_of_a_function_means_what_the_like_reply_would() {
    let why = || "why".to_owned();
    let huge = Value::from("x".repeat(2 << 20));
    for (function, mishaps, ends, calls) in [
        (
            "look",
            vec![Fails(Unknown(why())), Panics],
            "completed",
            "look look look pay",
        ),
        (
            "look",
            vec![Fails(Rejected(why()))],
            "failed tool order",
            "look",
        ),
        (
            "look",
            vec![Returns(json("{}"))],
            "failed tool order",
            "look",
        ),
        (
            "pay",
            vec![Fails(Rejected(why()))],
            "refused tool pay",
            "look pay",
        ),
        (
            "pay",
            vec![Fails(Unknown(why())), Panics],
            "completed",
            "look pay pay pay",
        ),
        (
            "pay",
            vec![Panics, Panics, Panics],
            "in_doubt",
            "look pay pay pay",
        ),
        (
            "pay",
            vec![Panics, Fails(Rejected(why()))],
            "in_doubt",
            "look pay pay",
        ),
        ("pay", vec![Returns(Value::Null)], "in_doubt", "look pay"),
        (
            "mark",
            vec![Fails(TryAgain(why()))],
            "completed",
            "mark mark",
        ),
        (
            "mark",
            vec![Fails(Rejected(why()))],
            "failed tool mark",
            "mark",
        ),
        ("mark", vec![Fails(Unknown(why()))], "in_doubt", "mark"),
        ("mark", vec![Panics], "in_doubt", "mark"),
        ("mark", vec![Returns(huge)], "in_doubt", "mark"),
    ] {
        let lab = Lab::new();
        mishaps.into_iter().for_each(|it| lab.inject(function, it));
        let request = match function {
            "mark" => mark("a", false),
            _ => pay("a", 5),
        };
        assert_eq!(fare(&lab, request).await, (ends.into(), calls.into()));
    }
}

#[tokio::test]
async fn a_write_has_one_key_at_every_attempt_and_a_read_has_none() {
    let lab = Lab::new();
    lab.lose_next_reply("pay");
    fare(&lab, pay("a", 5)).await;
    fare(&lab, pay("a", 5)).await;
    let keys = Vec::from_iter(lab.calls_to("pay").into_iter().map(|it| it.key.unwrap()));
    assert!(keys[0] == keys[1] && keys[1] != keys[2]);
    assert_eq!(lab.calls_to("pay")[1].args, pay("a", 5).input);
    assert_eq!(lab.calls_to("look")[0].key, None);
}

#[tokio::test]
async fn a_write_that_times_out_is_in_doubt_and_no_restart_repeats_it() {
    let mut lab = Lab::new();
    lab.edit("tools.yaml", "timeout: 5m", "timeout: 20ms");
    lab.gates.shut("mark");
    let run = lab.engine().await.start(&mark("a", false)).await.unwrap();
    assert_eq!(
        run.in_doubt.unwrap().cause,
        "mark gave no reply: it timed out"
    );

    let engine = lab.engine().await;
    engine.resume().await.unwrap();
    assert_eq!(code(engine.retry(run.id, ops()).await), "cannot_retry");
    let result = Value::Null;
    let settled = engine.resolve(run.id, ops(), Resolution::Applied { result }, "seen".into());
    assert_eq!(outcome(&settled.await.unwrap()), "completed");
    assert_eq!(lab.calls(), "mark");
}

#[tokio::test]
async fn a_function_is_not_called_once_its_time_to_be_sent_has_passed() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    lab.gates.shut("intent");
    let run = tokio::spawn(async move { engine.start(&mark("a", false)).await.unwrap().id });
    lab.gates.until_reached("intent", 1).await;
    lab.move_clock(10);
    lab.gates.open("intent");
    let history = lab
        .engine()
        .await
        .journal()
        .history(run.await.unwrap())
        .await;
    let kinds = Vec::from_iter(history.unwrap().events.iter().map(|(_, it)| it.kind()));
    assert!(kinds.contains(&"write_missed"));
    assert_eq!(lab.calls(), "mark");
}

#[tokio::test]
async fn a_program_that_lacks_a_function_makes_no_run() {
    let lab = Lab::new();
    let engine = open(lab.store.clone(), &lab.sources, Host::default());
    let engine = engine.await.unwrap();
    let error = engine.start(&mark("a", false)).await.unwrap_err();
    assert!(matches!(error, Error::MissingFunction { function, .. } if function == "mark"));
    let runs = engine.journal().runs(&RunFilter::default()).await;
    assert!(runs.unwrap().items.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_write_that_left_late_gets_its_whole_time_to_settle() {
    let mut lab = Lab::new();
    lab.edit("tools.yaml", "timeout: 5m", PROBE_THAT_SAYS_NO);
    let engine = lab.engine().await;
    lab.lose_next_reply("mark");
    lab.gates.shut("mark");
    let run = begin(&engine, mark("a", false)).await;
    lab.gates.until_reached("mark", 1).await;
    // As if the process had stalled for this long, with the write in hand.
    lab.move_clock(10 * MINUTE);
    lab.gates.open("mark");
    tokio::time::sleep(std::time::Duration::from_secs(14)).await;
    assert_eq!(lab.calls(), "mark look");
    until_it_is(&engine, run, interlock_dag::Status::Completed).await;
    assert_eq!(lab.calls(), "mark look look mark");
}
