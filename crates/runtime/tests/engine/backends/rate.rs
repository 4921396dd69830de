//! Taking turns at a backend.

use super::*;

#[tokio::test]
async fn runs_get_through_no_faster_than_the_rate_and_none_is_left_halfway_for_long() {
    let site = Site::with("rate: 100/s").await;
    let began = Instant::now();
    let runs = complete_at_once(&site.engine().await, "refund", 60).await;
    for (number, (.., at)) in site.state().heard.iter().enumerate() {
        assert!(*at - began >= Duration::from_millis(10) * number as u32);
    }
    assert_eq!(site.state().heard.len(), 120);
    for run in runs {
        let journal = site.journal_of(run.id).await;
        assert_eq!(journal.matches(r#""kind":"write_queued""#).count(), 1);
        assert!(!journal.contains("parked") && !journal.contains("write_missed"));
    }
}

#[tokio::test]
async fn a_run_under_way_goes_before_those_that_have_not_begun() {
    let site = Site::with("rate: 1/600ms").await;
    let engine = site.engine().await;
    for id in 0..9 {
        begin(&engine, order("refund", id)).await;
    }
    eventually(async || site.paths().contains("/pay/0")).await;
    assert!(!site.paths().contains("/look/8"), "{}", site.paths());
}

#[tokio::test]
async fn a_write_that_stood_long_in_line_reads_again_and_is_not_late() {
    let site = Site::with("rate: 1/s").await;
    let engine = site.engine().await;
    run(&engine, "look").await;
    let id = begin(&engine, order("aside", "b")).await;
    site.until_queued(id).await;
    tokio::task::yield_now().await;
    site.move_clock(60);
    assert_eq!(outcome(&engine.wait(id).await.unwrap()), "completed");
    assert_eq!(site.paths(), "/look/a /aside/b /aside/b /pay/b");
}

#[tokio::test]
async fn a_run_in_line_can_be_cancelled_and_holds_up_no_shutdown_or_reload() {
    let site = Site::with("rate: 1/h").await;
    let engine = site.engine().await;
    run(&engine, "look").await;
    engine
        .load(&ProjectFiles::check(site.sources.clone()))
        .await
        .unwrap();
    let cancelled = begin(&engine, order("pay", "b")).await;
    let left = begin(&engine, order("pay", "c")).await;
    let cancelled = in_time(engine.cancel(cancelled, crate::lab::ops(), None)).await;
    assert_eq!(cancelled.unwrap().status, Status::Cancelled);
    in_time(engine.drain()).await.unwrap();
    assert_eq!(site.paths(), "/look/a");

    let next = site.engine().await;
    assert_eq!(outcome(&next.wait(left).await.unwrap()), "completed");
}

#[tokio::test]
async fn a_raised_or_removed_rate_frees_those_in_line_at_no_cost() {
    for raised in ["rate: 50/s", "outage: 1s"] {
        let mut site = Site::with("rate: 1/h").await;
        let engine = site.engine().await;
        run(&engine, "look").await;
        let mut runs = Vec::new();
        for (id, workflow) in ["look", "pay", "tell", "pay"].into_iter().enumerate() {
            runs.push(begin(&engine, order(workflow, id)).await);
        }
        site.until_queued(runs[3]).await;
        site.reload(&engine, "rate: 1/h", raised).await.unwrap();
        for id in runs {
            assert_eq!(
                outcome(&in_time(engine.wait(id)).await.unwrap()),
                "completed"
            );
            assert!(!site.journal_of(id).await.contains("write_missed"));
        }
    }
}

#[tokio::test]
async fn a_rate_in_files_that_are_refused_holds_for_nobody() {
    let mut site = Site::with("rate: 1/h").await;
    let engine = site.engine().await;
    let began = Instant::now();
    run(&engine, "look").await;
    let id = begin(&engine, order("pay", "b")).await;
    site.until_queued(id).await;
    let unset = ", headers: { A: '${{ env.UNSET }}' }";
    let refused = format!("1000/s }}\n  third: {{ url: 'http://127.0.0.1'{unset}");
    site.reload(&engine, "1/h", &refused).await.unwrap_err();
    site.reload(&engine, &refused, "1/2s").await.unwrap();
    assert_eq!(
        outcome(&in_time(engine.wait(id)).await.unwrap()),
        "completed"
    );
    assert!(site.state().heard[1].2 - began >= Duration::from_secs(2));
}

#[tokio::test]
async fn a_notification_in_line_holds_up_no_cancel_or_shutdown() {
    let site = Site::with("rate: 1/h").await;
    let engine = site.engine().await;
    run(&engine, "look").await;
    let cancelled = begin(&engine, order("tell", "b")).await;
    let left = begin(&engine, order("tell", "c")).await;
    let cancelled_later = begin(&engine, order("tell", "d")).await;
    let cancelled = in_time(engine.cancel(cancelled, crate::lab::ops(), None)).await;
    assert_eq!(cancelled.unwrap().status, Status::Cancelled);
    in_time(engine.drain()).await.unwrap();

    let next = site.engine().await;
    let cancelled = in_time(next.cancel(cancelled_later, crate::lab::ops(), None)).await;
    assert_eq!(cancelled.unwrap().status, Status::Cancelled);
    assert_eq!(site.paths(), "/look/a");
    assert_eq!(
        outcome(&in_time(next.wait(left)).await.unwrap()),
        "completed"
    );
    assert_eq!(site.paths(), "/look/a /tell/c");
}
