//! What a child shares with other runs: its budget, its session, its pauses and its versions.

use interlock_audit::KeptRun;
use interlock_runtime::{Pause, RunFilter, StartRequest, Status};

use crate::lab::*;
use crate::rig::{json, outcome};

const BOTH: &str = "
name: both
version: 1.0.0
input: { order_id: { type: string }, amount: { type: number } }
steps:
  - { id: refund, workflow: refund, with: '${{ input }}' }
  - { id: flag, workflow: flag, with: { order_id: '${{ input.order_id }}' } }
";

const FLAG: &str = "
name: flag
version: 1.0.0
child_only: true
excludes: [mark]
input: { order_id: { type: string, sensitive: true, keep: true } }
steps:
  - { id: mark, call: mark, with: '${{ input }}' }
";

fn family() -> Lab {
    let mut lab = Lab::new();
    let files = [("both.yaml", BOTH), ("flag.yaml", FLAG)];
    (lab.sources.workflows).extend(files.map(|(path, text)| source_file(path, text)));
    lab
}

fn of(workflow: &str, request: StartRequest) -> StartRequest {
    let workflow = workflow.into();
    StartRequest {
        workflow,
        ..request
    }
}

#[tokio::test]
async fn a_child_only_workflow_is_not_started_but_can_be_paused() {
    let lab = family();
    let engine = lab.engine().await;
    let alone = engine.start(&of("flag", mark("a", false))).await;
    assert_eq!(code(alone), "child_only");

    let pause = Pause::Workflow("flag".into());
    engine.pause(pause.clone(), ops(), None).await.unwrap();
    let held = engine.start(&of("both", pay("a", 5))).await.unwrap();
    assert_eq!(
        (held.status, lab.calls()),
        (Status::Waiting, "look pay".into())
    );

    let engine = lab.engine().await;
    let _going = keep_going(&engine);
    engine.unpause(pause, ops(), None).await.unwrap();
    until_it_is(&engine, held.id, Status::Completed).await;
    assert_eq!(lab.calls(), "look pay mark");
}

#[tokio::test]
async fn a_childs_limit_counts_its_own_runs() {
    let engine = family().engine().await;
    engine.start(&pay("a", 8_999)).await.unwrap();
    let run = engine.start(&of("both", pay("b", 2))).await.unwrap();
    assert_eq!(outcome(&run), "refused limit refund.daily");
}

#[tokio::test]
async fn what_a_child_excludes_holds_both_ways() {
    let engine = family().engine().await;
    let start = async |session: &str, request| {
        let session = Some(session.into());
        let request = StartRequest { session, ..request };
        outcome(&engine.start(&request).await.unwrap())
    };
    let both = || of("both", pay("a", 5));
    assert_eq!(start("one", both()).await, "completed");
    let later = start("one", mark("a", false)).await;
    assert_eq!(later, "refused excluded mark");
    assert_eq!(start("two", mark("a", false)).await, "completed");
    assert_eq!(start("two", both()).await, "refused excluded flag.mark");
}

#[tokio::test]
async fn a_child_that_was_rolled_back_does_not_run_inside_its_parent() {
    let mut lab = family();
    lab.sources.settings.text = "versions: { refund: { stable: 2.0.0 } }".into();
    let newer = source_file("2.yaml", &REFUND.replace("1.0.0", "2.0.0"));
    lab.sources.workflows.push(newer);
    let engine = lab.engine().await;
    let start = async || code(engine.start(&of("both", pay("a", 5))).await);
    engine.roll_back("refund", None, ops()).await.unwrap();
    assert_eq!(start().await, "child_rolled_back");
    engine.restore("refund", "2.0.0", ops()).await.unwrap();
    assert_eq!(start().await, "ok");
}

#[tokio::test]
async fn what_a_child_calls_sensitive_is_masked_before_that_child_begins() {
    let engine = family().engine().await;
    let run = engine
        .start(&of("both", pay("order-4711", 500)))
        .await
        .unwrap();
    assert!(format!("{run:?}").contains("order-4711"));
    let listed = engine.journal().runs(&RunFilter::default()).await.unwrap();
    let listed = format!("{listed:?}");
    assert!(listed.contains("[masked]") && !listed.contains("order-4711"));
}

#[tokio::test]
async fn what_a_child_marks_to_keep_is_kept() {
    let engine = family().engine().await;
    let id = engine.start(&of("both", pay("a", 5))).await.unwrap().id;
    let history = engine.journal().history(id).await.unwrap();
    let (run, tools) = (&history.run, &history.run.plan().catalogue);
    let kept = KeptRun::of(run, &history.events, tools, None).children;
    let expected = ("flag".to_owned(), json(r#"{"order_id": "a"}"#));
    assert_eq!(Vec::from_iter(kept), [expected]);
}
