//! An erasure or a move, against a retry, a start or an export.

use tokio::spawn;

use super::*;

async fn with_a_failed_run() -> (Office, Engine, RunId) {
    let office = Office::new();
    let engine = office.lab.engine().await;
    engine.start(&pay("mei/a", 5)).await.unwrap();
    let run = failed(&office.lab, &engine, "mei/b").await;
    office.lab.move_clock(1);
    (office, engine, run)
}

#[tokio::test]
async fn a_retry_that_comes_first_stops_the_whole_erasure() {
    let (office, engine, run) = with_a_failed_run().await;
    engine.journal().seal().await.unwrap();
    let (gates, own) = (&office.lab.gates, engine.clone());
    gates.shut("parting");
    let erasing = spawn(async move { erase(&own, "mei").await });
    gates.until_reached("parting", 1).await;
    gates.shut("pay");
    engine
        .within(std::time::Duration::ZERO)
        .retry(run, ops())
        .await
        .unwrap();
    gates.until_reached("pay", 1).await;
    // The sealer takes away the mark of a stream that has grown.
    engine.journal().seal().await.unwrap();
    gates.open("parting");
    assert_eq!(code(erasing.await.unwrap()), "still_open");
    gates.open("pay");
    until_it_is(&engine, run, Status::Completed).await;
    assert_eq!(office.prove(&engine).await.contents.erased, 0);
}

#[tokio::test]
async fn a_retry_that_comes_second_is_turned_away_and_pays_nothing() {
    for told in ["erased", "archived"] {
        let (office, engine, run) = with_a_failed_run().await;
        let (gates, own) = (&office.lab.gates, engine.clone());
        gates.shut("reopening");
        let retrying = spawn(async move { own.retry(run, ops()).await });
        gates.until_reached("reopening", 1).await;
        match told {
            "erased" => drop(erase(&engine, "mei").await.unwrap()),
            _ => drop(archive(&engine).await.unwrap()),
        }
        gates.open("reopening");
        assert_eq!(code(retrying.await.unwrap()), told);
        assert_eq!(office.lab.calls_to("pay").len(), 1);
        office.prove(&engine).await;
    }
}

#[tokio::test]
async fn a_run_that_is_retried_while_its_archive_is_written_stays_and_leaves_no_copy() {
    let (office, engine, run) = with_a_failed_run().await;
    let (gates, own) = (&office.lab.gates, engine.clone());
    gates.shut("parting");
    let moving = spawn(async move { archive(&own).await });
    gates.until_reached("parting", 1).await;
    engine.retry(run, ops()).await.unwrap();
    gates.open("parting");
    assert_eq!(moving.await.unwrap().unwrap().runs, 1);
    engine.journal().history(run).await.unwrap();
    assert!(office.files().len() == 1 && !office.in_files().contains("mei/b"));
    office.prove(&engine).await;
}

#[tokio::test]
async fn a_run_that_begins_during_an_erasure_is_a_later_one() {
    let (office, engine, _) = with_a_failed_run().await;
    let (gates, own) = (&office.lab.gates, engine.clone());
    gates.shut("parting");
    let erasing = spawn(async move { erase(&own, "mei").await });
    gates.until_reached("parting", 1).await;
    let later = engine.start(&pay("mei/c", 500)).await.unwrap();
    gates.open("parting");
    assert_eq!(erasing.await.unwrap().unwrap().runs.len(), 2);
    vote(&engine, &later, Verdict::Approve).await.unwrap();
    assert_eq!(found(&engine, "mei").await, [later.id]);
    assert_eq!(office.prove(&engine).await.contents.erased, 2);
}

#[tokio::test]
async fn an_export_is_broken_off_by_an_erasure_and_not_by_a_move() {
    for erases in [true, false] {
        let (office, engine, run) = with_a_failed_run().await;
        let (gates, key) = (
            &office.lab.gates,
            engine.journal().seal().await.unwrap().key,
        );
        let gate = format!("gone/run/{run}");
        gates.shut(&gate);
        let export = engine.journal().export(of_customer("mei")).await.unwrap();
        gates.until_reached(&gate, 1).await;
        gates.open_to_newcomers(&gate);
        match erases {
            true => drop(erase(&engine, "mei").await.unwrap()),
            false => drop(archive(&engine).await.unwrap()),
        }
        gates.open(&gate);
        match read_out(export).await {
            Ok(text) if !erases => {
                let held = verify(text.as_bytes(), key, None).unwrap().contents;
                assert_eq!(held.runs + held.archived.values().sum::<u64>(), 2);
            }
            outcome => assert_eq!((erases, code(outcome)), (true, "export_again")),
        }
    }
}
