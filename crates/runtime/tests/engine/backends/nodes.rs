//! One backend, and many nodes.

use super::*;
use crate::shared_store::SharedStore;

async fn two_nodes(site: &Site) -> [Engine; 2] {
    two_nodes_on(&SharedStore::over(site.store.clone(), false), site).await
}

async fn with_a_refresh_token() -> Site {
    let client = "token_url: '${{ env.URL }}/token', client_id: id, client_secret: client-secret";
    let keys = format!("oauth2: {{ {client}, refresh_token: refresh-token-0 }}");
    Site::with(&keys).await
}

async fn two_nodes_on(store: &Arc<SharedStore>, site: &Site) -> [Engine; 2] {
    let node = async || {
        open(store.link(), &site.sources, site.host())
            .await
            .unwrap()
    };
    [node().await, node().await]
}

#[tokio::test]
async fn nodes_take_turns_at_a_rotating_refresh_token_which_the_store_cannot_read() {
    let site = with_a_refresh_token().await;
    site.state().rotates = true;
    let [first, second] = two_nodes(&site).await;
    for _ in 0..2 {
        let (one, other) = tokio::join!(run(&first, "look"), run(&second, "look"));
        assert_eq!([outcome(&one), outcome(&other)], ["completed"; 2]);
        site.move_clock(3_600);
    }
    assert_eq!(site.state().issued, 4);
    let all = interlock_store::KeyRange {
        prefix: "refresh/".into(),
        limit: 9,
        ..Default::default()
    };
    let [(_, kept)] = &site.store.scan(&all).await.unwrap()[..] else {
        panic!("one token")
    };
    let kept = String::from_utf8_lossy(&kept.value);
    assert!(!kept.contains("-token-") && !kept.contains(&hex::encode("-token-")));
}

#[tokio::test]
async fn servers_share_a_rate() {
    let site = Site::with("rate: 50/s").await;
    let [first, second] = two_nodes(&site).await;
    for server in [&first, &second, &first] {
        server.begin_serving().await.unwrap();
    }
    let began = Instant::now();
    tokio::join!(
        complete_at_once(&first, "look", 10),
        complete_at_once(&second, "look", 10)
    );
    for (number, (.., at)) in site.state().heard.iter().enumerate() {
        assert!(*at - began >= Duration::from_millis(40) * (number as u32 / 2));
    }
}

#[tokio::test]
async fn a_deposed_node_does_not_put_back_an_older_refresh_token() {
    let site = with_a_refresh_token().await;
    let store = SharedStore::over(site.store.clone(), false);
    let [first, second] = two_nodes_on(&store, &site).await;
    site.gates.shut("token");
    begin(&first, order("look", "b")).await;
    site.gates.until_reached("token", 1).await;
    site.gates.open_to_newcomers("token");
    store.end_all_leases().await;
    run(&second, "look").await;
    site.gates.open("token");
    first.idle().await;

    site.state().rotates = true;
    site.move_clock(3_600);
    assert_eq!(outcome(&run(&first, "look").await), "completed");
}

#[tokio::test]
async fn engines_of_one_process_keep_their_token_and_renew_it_through_the_latest() {
    let site = with_a_refresh_token().await;
    site.state().rotates = true;
    let (store, host) = (SharedStore::over(site.store.clone(), false), site.host());
    for issued in [1, 1, 2] {
        let link = store.link();
        let engine = open(link.clone(), &site.sources, host.clone())
            .await
            .unwrap();
        assert_eq!(outcome(&run(&engine, "look").await), "completed");
        assert_eq!(site.state().issued, issued);
        engine.idle().await;
        link.stall();
        site.move_clock(1_800);
    }
}
