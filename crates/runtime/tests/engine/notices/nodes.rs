//! Of many servers, one delivers.

use super::*;
use crate::shared_store::SharedStore;

#[tokio::test]
async fn each_notice_goes_once_whichever_node_owed_it_and_a_stopped_courier_is_replaced() {
    let receiver = never_answering().await;
    let (mut post, store) = (Post::to(&receiver).await, SharedStore::new());
    post.rig.store = store.link();
    let first = post.serve().await;
    until(async || !post.rig.keys("turn/notices").await.is_empty()).await;
    post.rig.store = store.link();
    let second = post.serve().await;
    second.start(small_refund()).await;
    until_heard(&receiver, 1).await;
    for _ in 0..4 {
        lull().await;
    }
    assert_eq!(heard(&receiver).len(), 1);

    first.stop().await;
    let heard = until_heard(&receiver, 2).await;
    assert_eq!(heard[0].header("webhook-id"), heard[1].header("webhook-id"));
}
