//! Pauses, across runs and restarts.

use interlock_runtime::{Engine, Pause, StartRequest, Status, Wait};

use crate::lab::*;
use crate::rig::{outcome, person};

fn tool(name: &str) -> Pause {
    Pause::Tool(name.into())
}

async fn status_of(engine: &Engine, request: StartRequest) -> Status {
    engine.start(&request).await.unwrap().status
}

#[tokio::test]
async fn a_pause_holds_what_it_names_across_a_restart_until_it_ends() {
    for (pause, respelt) in [
        (tool("pay"), tool("pay")),
        (
            Pause::Workflow("refund".into()),
            Pause::Workflow("refund".into()),
        ),
        (Pause::Caller("JOB".into()), Pause::Caller("Job ".into())),
    ] {
        let lab = Lab::new();
        let why = Some("double payments".to_owned());
        (lab.engine()
            .await
            .pause(pause.clone(), ops(), why.clone())
            .await)
            .unwrap();

        let engine = lab.engine().await;
        let held = engine.start(&pay("a", 5)).await.unwrap();
        assert!(matches!(held.waiting_for, Some(Wait::Pause(_))));
        let other = StartRequest {
            by: person("other", "none"),
            ..mark("a", false)
        };
        assert_eq!(status_of(&engine, other).await, Status::Completed);

        let engine = lab.engine().await;
        assert!(engine.resume().await.unwrap().is_empty());
        let listed = engine.pauses().await.unwrap().remove(0);
        assert_eq!(
            (listed.pause, listed.by, listed.comment),
            (pause, Some("olga".into()), why)
        );
        let _going = keep_going(&engine);
        engine.unpause(respelt, ops(), None).await.unwrap();
        until_it_is(&engine, held.id, Status::Completed).await;
        assert_eq!(lab.calls(), "look mark look pay");
        assert!(engine.pauses().await.unwrap().is_empty());
    }
}

#[tokio::test]
async fn a_write_that_was_decided_before_the_pause_and_not_yet_stored_does_not_begin() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    lab.gates.shut("intent");
    let run = begin(&engine, pay("a", 5)).await;
    lab.gates.until_reached("intent", 1).await;
    engine.pause(tool("pay"), ops(), None).await.unwrap();
    lab.gates.open("intent");
    assert_eq!(engine.wait(run).await.unwrap().status, Status::Waiting);
    assert_eq!(lab.calls(), "look");
}

#[tokio::test]
async fn a_restart_sends_no_write_in_doubt_to_a_paused_tool() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    (0..3).for_each(|_| lab.lose_next_reply("pay"));
    let run = engine.start(&pay("a", 5)).await.unwrap();
    assert_eq!(run.status, Status::InDoubt);
    engine.pause(tool("pay"), ops(), None).await.unwrap();

    let engine = lab.engine().await;
    engine.resume().await.unwrap();
    assert_eq!(lab.calls_to("pay").len(), 3);
    assert_eq!(engine.wait(run.id).await.unwrap().status, Status::InDoubt);
    assert_eq!(status_of(&engine, mark("a", false)).await, Status::Waiting);
    engine.unpause(tool("pay"), ops(), None).await.unwrap();
    engine.retry(run.id, ops()).await.unwrap();
    engine.idle().await;
    assert_eq!(lab.calls(), "look pay pay pay pay mark");
}

#[tokio::test]
async fn a_limit_that_is_reached_pauses_for_every_customer() {
    for (path, old, new, pause) in [
        (
            "refund.yaml",
            "max: 9000",
            "max: 10, then: pause",
            Pause::Workflow("refund".into()),
        ),
        (
            "tools.yaml",
            "    - { holds: args",
            "    - { limit: { per: '${{ caller.subject }}', sum: '${{ args.amount }}', max: 10, then: pause } }\n    - { holds: args",
            tool("pay"),
        ),
    ] {
        let mut lab = Lab::new();
        lab.edit(path, old, new);
        let engine = lab.engine().await;
        engine.dry_run(&pay("a", 11)).await.unwrap();
        assert_eq!(status_of(&engine, pay("a", 10)).await, Status::Completed);
        let over = engine.start(&pay("a", 1)).await.unwrap();
        assert!(outcome(&over).starts_with("refused limit"));

        let engine = lab.engine().await;
        let listed = engine.pauses().await.unwrap().remove(0);
        assert_eq!(
            (&listed.pause, listed.by, listed.run),
            (&pause, None, Some(over.id))
        );
        assert_eq!(status_of(&engine, pay("c-2/a", 1)).await, Status::Waiting);
        engine.unpause(pause, ops(), None).await.unwrap();
        engine.resume().await.unwrap();
        assert_eq!(lab.calls_to("pay").len(), 2);
    }
}

#[tokio::test]
async fn a_pause_that_would_hold_nothing_is_refused() {
    let mut lab = Lab::new();
    let engine = lab.engine().await;
    for (pause, refusal) in [
        (tool("pya"), "unknown_tool"),
        (tool("look"), "unknown_tool"),
        (Pause::Workflow("refnd".into()), "unknown_workflow"),
        (Pause::Caller(" ".into()), "bad_text"),
        (Pause::Shutdown, "bad_text"),
    ] {
        assert_eq!(code(engine.pause(pause, ops(), None).await), refusal);
    }
    assert_eq!(
        code(engine.unpause(tool("pay"), ops(), None).await),
        "not_paused"
    );

    engine.start(&pay("a", 500)).await.unwrap();
    lab.sources.workflows.pop();
    let (engine, gone) = (lab.engine().await, Pause::Workflow("refund".into()));
    assert_eq!(code(engine.pause(gone, ops(), None).await), "ok");
}
