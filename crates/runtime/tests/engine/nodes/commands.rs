//! What holds on one node holds across them, with their news or without.

use interlock_dag::Vote;

use super::*;
use crate::shared_store::FIRST_MILLISECOND;

async fn race(nodes: &[Node], requests: impl Iterator<Item = StartRequest>) -> Vec<RunView> {
    let racing = JoinSet::from_iter(requests.zip(nodes.iter().cycle()).map(|(request, node)| {
        let engine = node.engine.clone();
        async move { engine.start(&request).await.unwrap() }
    }));
    in_time(racing.join_all()).await
}

#[tokio::test(start_paused = true)]
async fn a_request_key_and_a_limit_are_one_for_all_nodes() {
    let mut cluster = Cluster::new();
    cluster.lab.edit("refund.yaml", "max: 9000", "max: 100");
    let nodes = [
        cluster.server().await,
        cluster.server().await,
        cluster.node().await,
    ];
    let runs = race(&nodes, (0..9).map(|_| keyed("k", pay("a", 10)))).await;
    assert!((runs.iter()).all(|it| (it.id, it.status) == (runs[0].id, Status::Completed)));
    assert_eq!(cluster.lab.calls(), "look pay");

    race(&nodes, (0..30).map(|n| pay(&format!("o{n}"), 10))).await;
    assert_eq!(cluster.lab.calls_to("pay").len(), 10);
    assert_sound(nodes[0].engine.journal()).await;
}

#[tokio::test(start_paused = true)]
async fn runs_on_one_order_take_turns_and_news_only_shortens_the_wait() {
    for is_lost in [false, true] {
        let cluster = Cluster::with_news_lost(is_lost);
        let nodes = [cluster.server().await, cluster.server().await];
        let began = nodes[0].engine.journal().now();
        race(&nodes, (0..10).map(|_| pay("a", 5))).await;
        assert_eq!(cluster.lab.calls(), ["look pay"; 10].join(" "));
        assert_eq!(nodes[0].engine.journal().now() > began, is_lost);
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_is_cancelled_from_a_node_that_does_not_drive_it() {
    for is_lost in [false, true] {
        let cluster = Cluster::with_news_lost(is_lost);
        let (first, second) = (cluster.server().await, cluster.node().await);
        let run = cluster.hang_at("look", &first, pay("a", 5)).await;
        let told = second.engine.cancel(run, ops(), None).await.unwrap();
        assert_eq!(told.status, Status::Cancelled);
        in_time(first.engine.idle()).await;

        let run = cluster.hang_at("pay", &first, pay("b", 5)).await;
        assert_eq!(
            code(second.engine.cancel(run, ops(), None).await),
            "write_unsettled"
        );
        assert_eq!(cluster.lab.calls(), "look look pay");
    }
}

#[tokio::test(start_paused = true)]
async fn what_a_vote_on_another_node_sets_going_is_sent_once_by_the_runs_driver() {
    for is_lost in [false, true] {
        let mut cluster = Cluster::with_news_lost(is_lost);
        let aside = "steps:\n  - { id: aside, call: look, with: { order_id: x } }\n  - { id: review, needs: [], ";
        cluster
            .lab
            .edit("mark.yaml", "steps:\n  - { id: review, ", aside);
        let (first, second) = (cluster.server().await, cluster.node().await);
        let run = cluster.hang_at("look", &first, mark("a", true)).await;
        let asking = second.engine.journal().run(run).await.unwrap();
        let hasty = second.engine.within(Duration::ZERO);
        vote(&hasty, &asking, Verdict::Approve).await.unwrap();
        sleep(A_LONG_WHILE).await;
        cluster.lab.gates.open("look");
        until_it_is(&second.engine, run, Status::Completed).await;
        assert_eq!(
            (cluster.lab.calls(), cluster.takeovers_of(run).await),
            ("look mark".into(), 0)
        );
        assert_sound(first.engine.journal()).await;
    }
}

#[tokio::test(start_paused = true)]
async fn of_two_votes_at_once_on_two_nodes_one_counts() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let asking = first.engine.start(&pay("a", 500)).await.unwrap();
    let (yes, no) = tokio::join!(
        vote(&first.engine, &asking, Verdict::Approve),
        vote(&second.engine, &asking, Verdict::Reject)
    );
    assert_ne!(yes.is_ok(), no.is_ok());
    assert_eq!(cluster.lab.calls_to("pay").len(), usize::from(yes.is_ok()));
}

#[tokio::test(start_paused = true)]
async fn a_pause_from_one_node_stops_a_write_that_another_has_decided_on() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.node().await);
    let run = cluster.hang_at("intent", &first, pay("a", 5)).await;
    (second.engine.pause(Pause::Everything, ops(), None).await).unwrap();
    cluster.lab.gates.open("intent");
    until_it_is(&second.engine, run, Status::Waiting).await;
    assert_eq!(cluster.lab.calls(), "look");
    (second.engine.unpause(Pause::Everything, ops(), None).await).unwrap();
    until_it_is(&second.engine, run, Status::Completed).await;
}

#[tokio::test(start_paused = true)]
async fn a_timer_goes_by_the_stores_clock_and_outlives_the_node_that_set_it() {
    let mut cluster = Cluster::new();
    cluster.lab.edit("mark.yaml", "expires: 1h", "expires: 40s");
    let (first, others) = (
        cluster.node().await,
        [cluster.server().await, cluster.server().await],
    );
    let asking = first.engine.start(&mark("a", true)).await.unwrap();
    assert_eq!(
        asking.approvals[0].expires_at.millis() as u64,
        FIRST_MILLISECOND + 40_000
    );
    first.link.stall();
    until_it_is(&others[0].engine, asking.id, Status::Refused).await;
    assert_sound(others[1].engine.journal()).await;
}

#[tokio::test(start_paused = true)]
async fn a_name_that_is_only_asserted_cannot_approve() {
    let node = Cluster::new().node().await;
    let asking = node.engine.start(&pay("a", 500)).await.unwrap();
    let by = Actor {
        asserted_by: Some("root".into()),
        ..Actor::new("ann", &["finance"])
    };
    let vote = |verdict| {
        node.engine
            .vote(Vote::on(&asking.approvals[0], verdict, by.clone()))
    };
    assert_eq!(code(vote(Verdict::Approve).await), "forbidden");
    assert_eq!(code(vote(Verdict::Reject).await), "ok");
}

#[tokio::test(start_paused = true)]
async fn nodes_that_seal_at_once_make_one_chain() {
    let cluster = Cluster::new();
    let nodes = [cluster.node().await, cluster.node().await];
    race(&nodes, (0..4).map(|n| pay(&format!("o{n}"), 5))).await;
    let [first, second] = nodes.each_ref().map(|it| it.engine.journal());
    let (one, other) = tokio::join!(first.seal(), second.seal());
    assert_eq!(one.unwrap().hash(), other.unwrap().hash());
    assert_sound(first).await;
}
