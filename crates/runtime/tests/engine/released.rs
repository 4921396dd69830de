//! Stores that released versions wrote, in `tests/stores`. They are never made again: if this fails,
//! the code has broken a stored format.

use std::path::Path;
use std::sync::Arc;

use interlock_core::Time;
use interlock_runtime::RunFilter;
use interlock_store::EmbeddedStore;

use crate::rig::*;

#[tokio::test]
async fn a_store_of_0_1_0_opens_whole_and_goes_on() {
    let (folder, segment) = (tempfile::tempdir().unwrap(), "journal/0000000001.seg");
    std::fs::create_dir(folder.path().join("journal")).unwrap();
    std::fs::copy(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/stores/0.1.0")
            .join(segment),
        folder.path().join(segment),
    )
    .unwrap();
    let rig = Rig {
        store: Arc::new(EmbeddedStore::open(folder.path()).unwrap()),
        ..Rig::new().await
    };

    let runs = rig.runs(RunFilter::default()).await;
    assert_eq!(
        runs.iter().map(outcome).collect::<Vec<_>>(),
        ["completed", "waiting", "refused gate recent", "completed"]
    );
    rig.move_clock(
        (runs[3].updated_at.millis() - Time::from(std::time::SystemTime::now()).millis()) / 1_000,
    );

    assert_eq!(
        rig.run(keyed("k", move_to("o-1001", ADDRESS))).await.id,
        runs[0].id
    );
    assert_eq!(
        outcome(&rig.run(in_session("s", move_to("o-1001", ADDRESS))).await),
        "refused limit twice"
    );
    assert_eq!(
        outcome(&rig.run(in_session("s", cancel("o-1010"))).await),
        "refused excluded hold"
    );
    assert_eq!(outcome(&rig.approve(&runs[1]).await), "completed");
}
