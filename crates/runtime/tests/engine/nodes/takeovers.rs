//! A node that dies or stalls, and one that only seems to.

use super::*;

#[tokio::test(start_paused = true)]
async fn a_live_nodes_run_is_left_alone_however_long_its_write_takes() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("pay", &first, pay("a", 5)).await;
    let waiting = tokio::spawn(async move { second.engine.wait(run).await });
    sleep(A_LONG_WHILE).await;
    cluster.lab.gates.open("pay");
    let told = in_time(waiting).await.unwrap().unwrap();
    assert_eq!(
        (told.status, cluster.lab.calls()),
        (Status::Completed, "look pay".into())
    );
}

#[tokio::test(start_paused = true)]
async fn a_stalled_nodes_write_is_sent_again_under_its_key_and_that_node_is_fenced_off() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("pay", &first, pay("a", 5)).await;
    first.link.stall();
    let stalled_at = first.engine.journal().now();
    let ended = until_it_is(&second.engine, run, Status::Completed).await;
    assert!(ended.updated_at.since(stalled_at) < Duration::from_secs(6));

    cluster.lab.gates.open("pay");
    first.link.go_on();
    in_time(first.engine.idle()).await;
    let keys = Vec::from_iter(cluster.lab.calls_to("pay").into_iter().map(|it| it.key));
    assert_eq!((keys.len(), &keys[0]), (2, &keys[1]));
    assert_eq!(cluster.takeovers_of(run).await, 1);
    assert_eq!(
        second.engine.journal().run(run).await.unwrap().updated_at,
        ended.updated_at
    );

    // It is a member again, whose runs are its own.
    sleep(A_LONG_WHILE).await;
    let next = cluster.hang_at("pay", &first, pay("b", 5)).await;
    sleep(A_LONG_WHILE).await;
    assert_eq!(cluster.takeovers_of(next).await, 0);
    assert_sound(second.engine.journal()).await;
}

#[tokio::test(start_paused = true)]
async fn a_deposed_node_begins_no_write_on_the_strength_of_its_last_read() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("look", &first, pay("a", 5)).await;
    first.link.stall();
    cluster.lab.gates.shut("pay");
    cluster.lab.gates.until_reached("pay", 1).await;
    cluster.lab.gates.open("look");
    first.link.go_on();
    sleep(A_LONG_WHILE).await;
    cluster.lab.gates.open("pay");
    until_it_is(&second.engine, run, Status::Completed).await;
    assert_eq!(cluster.lab.calls(), "look look pay");
}

fn with_a_probe_that_says_no() -> Cluster {
    let mut cluster = Cluster::new();
    cluster
        .lab
        .edit("tools.yaml", "timeout: 5m", PROBE_THAT_SAYS_NO);
    cluster
}

#[tokio::test(start_paused = true)]
async fn after_a_takeover_a_probes_no_never_sends_an_unkeyed_write_again() {
    let cluster = with_a_probe_that_says_no();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("mark", &first, mark("a", false)).await;
    first.link.stall();
    let doubted = until_it_is(&second.engine, run, Status::InDoubt).await;
    assert!(format!("{:?}", doubted.in_doubt).contains("may yet send it"));

    let retried = second.engine.retry(run, ops()).await.unwrap();
    assert_eq!(
        (retried.status, cluster.lab.calls_to("mark").len()),
        (Status::InDoubt, 1)
    );
    assert_sound(second.engine.journal()).await;
}

#[tokio::test(start_paused = true)]
async fn a_probes_no_counts_if_the_lost_node_had_no_attempt_in_hand() {
    let cluster = with_a_probe_that_says_no();
    let (first, second) = (cluster.server().await, cluster.server().await);
    cluster.lab.lose_next_reply("mark");
    let run = cluster.hang_at("look", &first, mark("a", false)).await;
    first.link.stall();
    until_it_is(&second.engine, run, Status::Completed).await;
    assert_eq!(
        (
            cluster.takeovers_of(run).await,
            cluster.lab.calls_to("mark").len()
        ),
        (1, 2)
    );
}

#[tokio::test(start_paused = true)]
async fn nobody_is_deposed_for_the_time_that_the_store_was_away() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("mark", &first, mark("a", false)).await;
    first.link.stall();
    second.link.stall();
    sleep(A_LONG_WHILE).await;
    second.link.go_on();
    sleep(Duration::from_secs(2)).await;
    let health = [&first, &second].map(|node| code(node.engine.health()));
    assert_eq!(health, ["out_of_touch", "ok"]);
    first.link.go_on();
    sleep(A_LONG_WHILE).await;
    cluster.lab.gates.open("mark");
    until_it_is(&second.engine, run, Status::Completed).await;
    assert_eq!(cluster.takeovers_of(run).await, 0);
}

#[tokio::test(start_paused = true)]
async fn a_node_that_stops_hands_its_runs_on_without_a_wait() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("look", &first, pay("a", 5)).await;
    let stopped_at = first.engine.journal().now();
    first.engine.drain().await.unwrap();
    let ended = until_it_is(&second.engine, run, Status::Completed).await;
    assert!(ended.updated_at.since(stopped_at) < Duration::from_secs(1));
}

#[tokio::test(start_paused = true)]
async fn a_command_gets_past_a_dead_commands_lock_with_no_server() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.node().await, cluster.node().await);
    cluster.hang_at("look", &first, pay("a", 5)).await;
    first.link.stall();
    let run = in_time(second.engine.start(&pay("a", 6))).await.unwrap();
    assert_eq!(
        (run.status, cluster.lab.calls_to("pay").len()),
        (Status::Completed, 2)
    );
}

#[tokio::test(start_paused = true)]
async fn nobody_is_deposed_by_a_node_that_hardly_noticed_the_outage_or_came_after_it() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("mark", &first, mark("a", false)).await;
    sleep(A_LONG_WHILE).await;
    first.link.stall();
    sleep(Duration::from_millis(1_500)).await;
    second.link.stall();
    sleep(Duration::from_millis(3_500)).await;
    second.link.go_on();
    let _third = cluster.server().await;
    sleep(Duration::from_secs(2)).await;
    first.link.go_on();
    sleep(A_LONG_WHILE).await;
    assert_eq!(cluster.takeovers_of(run).await, 0);
}

#[tokio::test(start_paused = true)]
async fn a_waiting_run_gets_its_turn_though_the_node_that_freed_the_lock_has_stopped() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.node().await, cluster.server().await);
    cluster.lab.lose_next_reply("mark");
    let doubted = first.engine.start(&mark("a", false)).await.unwrap();
    let behind = first.engine.start(&pay("a", 5)).await.unwrap();
    assert_eq!(
        (doubted.status, behind.status),
        (Status::InDoubt, Status::Waiting)
    );
    sleep(A_LONG_WHILE).await;

    let waking = format!("reading run/{}", behind.id);
    cluster.lab.gates.shut(&waking);
    let resolving = first
        .engine
        .resolve(doubted.id, ops(), Resolution::NotApplied, "No.".into());
    resolving.await.unwrap();
    cluster.lab.gates.until_reached(&waking, 1).await;
    first.link.stall();
    cluster.lab.gates.open(&waking);
    until_it_is(&second.engine, behind.id, Status::Completed).await;
    sleep(A_LONG_WHILE).await;
    assert!(
        crate::upkeep::keys(&*cluster.lab.store, "called/")
            .await
            .is_empty()
    );
}

#[tokio::test(start_paused = true)]
async fn a_run_far_back_in_line_comes_to_name_the_locks_new_holder() {
    let cluster = Cluster::new();
    let (node, request) = (cluster.server().await, mark("a", false));
    let start = async || node.engine.start(&request).await.unwrap().id;
    cluster.lab.lose_next_reply("mark");
    let (doubted, next, last) = (start().await, start().await, start().await);
    cluster.lab.lose_next_reply("mark");
    let word = Resolution::NotApplied;
    let resolved = node.engine.resolve(doubted, ops(), word, "no".into());
    resolved.await.unwrap();
    sleep(A_LONG_WHILE * 2).await;
    let last = node.engine.journal().run(last).await.unwrap();
    assert_eq!(last.waiting_for, Some(Wait::Run(next)));
}

#[tokio::test(start_paused = true)]
async fn a_dead_nodes_run_is_taken_over_on_a_store_that_is_always_slow() {
    let cluster = Cluster::new();
    let (first, second) = (cluster.server().await, cluster.server().await);
    let run = cluster.hang_at("pay", &first, pay("a", 5)).await;
    (second.link.delay_ms).store(300, std::sync::atomic::Ordering::Relaxed);
    first.link.stall();
    until_it_is(&second.engine, run, Status::Completed).await;
}
