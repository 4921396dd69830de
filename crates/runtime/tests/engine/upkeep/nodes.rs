//! A node that stalls in the middle of its upkeep, and comes back when another has taken over.

use super::*;
use crate::rig::open;
use crate::shared_store::SharedStore;

async fn two_nodes(office: &Office) -> (Arc<SharedStore>, [Engine; 2]) {
    let (lab, store) = (
        &office.lab,
        SharedStore::over(office.lab.store.clone(), false),
    );
    let node = async || open(store.link(), &lab.sources, lab.host()).await.unwrap();
    let nodes = [node().await, node().await];
    for order in ["mei/a", "tom/a"] {
        nodes[0].start(&pay(order, 5)).await.unwrap();
    }
    lab.move_clock(1);
    (store, nodes)
}

#[tokio::test]
async fn a_deposed_archiver_drops_no_record_and_leaves_no_copy() {
    let office = Office::new();
    let (store, [first, second]) = two_nodes(&office).await;
    office.lab.gates.shut("parting");
    let moving = tokio::spawn(async move { archive(&first).await });
    office.lab.gates.until_reached("parting", 1).await;
    store.end_all_leases().await;
    verified(&second, ExportFilter::default()).await;

    office.lab.gates.open("parting");
    assert_eq!(code(moving.await.unwrap()), "deposed");
    assert!(office.files().is_empty() && office.holds("mei/a").await);
    assert_eq!(archive(&second).await.unwrap().runs, 2);
    office.prove(&second).await;
}

#[tokio::test]
async fn a_deposed_erasers_draft_cannot_bring_back_the_next_customer() {
    let office = Office::new();
    let (_, [first, second]) = two_nodes(&office).await;
    archive(&first).await.unwrap();
    let file = office.files().remove(0);
    fs::copy(&file, file.with_extension("0123456789ab.draft")).unwrap();
    erase(&second, "tom").await.unwrap();
    assert!(office.files() == [file] && !office.holds("tom/a").await);
}

#[tokio::test]
async fn a_sealer_that_stalled_wipes_no_key_that_was_made_meanwhile() {
    let (office, keys) = (Office::new(), TempDir::new().unwrap());
    let (store, [first, second]) = two_nodes(&office).await;
    let file = keys.path().join("key.pem");
    fs::write(
        &file,
        interlock_audit::SigningKey::from_seed(&[7; 32])
            .to_pem()
            .unwrap(),
    )
    .unwrap();
    let rotation = |file| Rotation {
        file,
        without_handover: false,
    };
    (first
        .journal()
        .rotate_key(&rotation(Some(file)), &ops())
        .await)
        .unwrap();
    first.idle().await;

    office.lab.gates.shut("reading signer");
    let sealing = tokio::spawn(async move { first.journal().seal().await });
    office.lab.gates.until_reached("reading signer", 1).await;
    office.lab.gates.open_to_newcomers("reading signer");
    store.end_all_leases().await;
    (second.journal().rotate_key(&rotation(None), &ops()).await).unwrap();
    office.lab.gates.open("reading signer");
    sealing.await.unwrap().unwrap();
    office.prove(&second).await;
}
