//! Parked runs, across engines.

use super::*;
use crate::lab::{keep_going, until_it_is};

async fn parked(keys: &str) -> (Site, RunView) {
    let site = Site::with(&format!("outage: 2h{keys}")).await;
    site.state().fault = Some(429);
    let run = run(&site.engine().await, "pay").await;
    assert!(matches!(&run.waiting_for, Some(Wait::Outage(it)) if it.backend == "api"));
    (site, run)
}

#[tokio::test]
async fn the_next_server_carries_on_by_itself_and_the_lock_is_free_meanwhile() {
    let (site, first) = parked(", rate: 100/s").await;
    let engine = site.engine().await;
    let second = run(&engine, "pay").await;
    assert!(matches!(second.waiting_for, Some(Wait::Outage(_))));
    assert_eq!(engine.journal().outages().await.unwrap()["api"].len(), 2);

    site.state().fault = None;
    site.move_clock(3_600);
    let _server = keep_going(&engine);
    for run in [first, second] {
        until_it_is(&engine, run.id, Status::Completed).await;
    }
    assert!(engine.journal().outages().await.unwrap().is_empty());
}

#[tokio::test]
async fn resume_sits_out_a_short_pause_and_fails_a_run_whose_time_is_up() {
    for (fault, later, status) in [
        (None, 0, Status::Completed),
        (Some(429), 7_300, Status::Failed),
    ] {
        let (site, run) = parked("").await;
        site.state().fault = fault;
        site.move_clock(later);
        let engine = site.engine().await;
        engine.resume().await.unwrap();
        assert_eq!(engine.journal().run(run.id).await.unwrap().status, status);
    }
}

#[tokio::test]
async fn a_callback_hears_of_it_once() {
    let mut site = Site::with("outage: 2h").await;
    site.sources.settings.text += "
callbacks: { desk: { url: '${{ env.URL }}/told', secret: whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA } }";
    site.state().fault = Some(503);
    let engine = site.engine().await;
    run(&engine, "look").await;
    for _ in 0..3 {
        site.move_clock(300);
        engine.fire_timers().await.unwrap();
    }
    assert_eq!(site.state().heard.len(), 4);
    let outbox = interlock_store::KeyRange {
        prefix: "outbox/".into(),
        limit: 9,
        ..Default::default()
    };
    assert_eq!(site.store.scan(&outbox).await.unwrap().len(), 1);
}
