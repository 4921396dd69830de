//! What the store, the log and the metrics come to hold.

use std::sync::Arc;

use interlock_store::EmbeddedStore;
use metrics_exporter_prometheus::PrometheusBuilder;

use super::log::Log;
use super::*;
use crate::rig::{HOUR, invoice};

const SETTINGS: &str = "
callbacks:
  jobs: { url: '${{ env.HOOK }}', secret: '${{ env.KEY }}', workflows: [invoice-update] }
chat:
  room: { kind: dingtalk, url: '${{ env.ROOM }}', secret: '${{ env.ROOM_KEY }}' }";

#[tokio::test]
async fn failures_are_logged_counted_and_journaled_without_an_address_or_a_secret() {
    let (folder, log) = (tempfile::tempdir().unwrap(), Log::capture());
    let recorder = PrometheusBuilder::new().build_recorder();
    let _metrics = metrics::set_default_local_recorder(&recorder);

    let hangs_up = Scripted::start(vec![String::new()], 1).await;
    let echo = r#"{"errcode": 310000, "errmsg": "hunter2"}"#;
    let echoes = vec![response(200, "", echo), response(410, "", echo)];
    let echoes = Scripted::start(echoes, 1).await;
    let mut post = Post::new(SETTINGS).await;
    post.rig.store = Arc::new(EmbeddedStore::open(folder.path()).unwrap());
    post.env.extend([
        ("HOOK", format!("{}/hunter2", hangs_up.url)),
        ("ROOM", format!("{}/?access_token=hunter2", echoes.url)),
        ("ROOM_KEY", "SEChunter2".to_owned()),
    ]);
    let server = post.serve().await;
    server.start(large_refund()).await;
    post.until_failures(1).await;
    post.rig.move_clock(60);
    post.until_owed(0).await;
    server.start(invoice("o-1005")).await;
    for failures in 1..=10 {
        post.until_failures(failures).await;
        post.rig.move_clock(27 * HOUR);
    }
    until(async || recorder.handle().render().matches("given_up").count() == 2).await;
    server.stop().await;

    let log = log.text();
    let journal = std::fs::read(folder.path().join("journal/0000000001.seg")).unwrap();
    let (journal, metrics) = (
        String::from_utf8_lossy(&journal),
        recorder.handle().render(),
    );
    assert!(log.contains("errcode 310000") && log.contains("a notice was given up"));
    assert!(journal.contains("notices_given_up"));
    let counted = r#"interlock_notices_total{destination="chat.room",outcome="given_up"} 1"#;
    assert!(metrics.contains(counted), "{metrics}");
    for secret in [
        "hunter2",
        &whsec(&KEY)[6..],
        &hangs_up.url[7..],
        &echoes.url[7..],
    ] {
        for text in [&log[..], &journal, &metrics] {
            assert!(!text.contains(secret), "{secret}");
        }
    }
}
