//! A tools.yaml that reaches the nodes one by one.

use super::*;

fn tighten(cluster: &mut Cluster) {
    let rule = "requires: [{ holds: args.order_id != 'barred' }]";
    cluster.lab.edit("tools.yaml", "requires: []", rule);
}

async fn is_old(node: &Node) -> bool {
    node.engine.has_old_catalogue().await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn an_older_node_leaves_its_writes_to_one_with_the_current_rules() {
    let mut cluster = Cluster::new();
    let old = cluster.server().await;
    let barred = cluster.hang_at("intent", &old, pay("a", 5)).await;
    cluster
        .lab
        .edit("tools.yaml", "args.amount <= 100", "args.amount <= 1");
    cluster
        .lab
        .edit("refund.yaml", "input.amount > 100", "input.amount > 1");
    let new = cluster.server().await;
    cluster.lab.gates.open("intent");
    until_it_is(&new.engine, barred, Status::Refused).await;

    let held = old.engine.start(&pay("b", 1)).await.unwrap();
    assert_eq!(held.waiting_for, Some(Wait::Pause(Pause::OldCatalogue)));
    until_it_is(&old.engine, held.id, Status::Completed).await;
    assert_eq!(cluster.lab.calls_to("pay").len(), 1);
    assert_sound(new.engine.journal()).await;
}

#[tokio::test(start_paused = true)]
async fn neither_a_restart_nor_a_late_reload_nor_a_command_changes_the_rules_back() {
    let mut cluster = Cluster::new();
    let (late, first) = (cluster.server().await, cluster.lab.sources.clone());
    cluster.lab.edit("tools.yaml", "timeout: 5m", "timeout: 6m");
    let (_, second) = (cluster.server().await, cluster.lab.files());
    tighten(&mut cluster);
    let current = cluster.server().await;

    late.engine.load(&second).await.unwrap();
    cluster.lab.sources = first;
    let restarted = cluster.server().await;
    cluster.lab.edit("tools.yaml", "timeout: 5m", "timeout: 7m");
    let command = cluster.node().await;
    for node in [&late, &restarted, &command] {
        let run = node.engine.start(&mark("barred", false)).await.unwrap();
        let ended = until_it_is(&current.engine, run.id, Status::Refused).await;
        assert_eq!(outcome(&ended), "refused interlock mark");
    }
    assert!(!is_old(&current).await && cluster.lab.calls().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_running_server_that_is_given_the_former_file_goes_back_to_it() {
    let mut cluster = Cluster::new();
    let (edited, other, former) = (
        cluster.server().await,
        cluster.server().await,
        cluster.lab.files(),
    );
    tighten(&mut cluster);
    edited.engine.load(&cluster.lab.files()).await.unwrap();
    assert_eq!((is_old(&edited).await, is_old(&other).await), (false, true));
    edited.engine.load(&former).await.unwrap();
    assert_eq!(
        (is_old(&edited).await, is_old(&other).await),
        (false, false)
    );
}

#[tokio::test(start_paused = true)]
async fn an_older_node_resends_no_write_under_a_key_that_todays_rules_say_has_expired() {
    let mut cluster = Cluster::new();
    cluster.lab.edit(
        "tools.yaml",
        "timeout: 10m\n  retry: { backoff: 1ms }\n  idem",
        "timeout: 30s\n  retry: { backoff: 1ms }\n  idem",
    );
    let (first, old) = (cluster.node().await, cluster.server().await);
    let run = cluster.hang_at("pay", &first, pay("a", 5)).await;
    cluster
        .lab
        .edit("tools.yaml", "lifetime: 24h", "lifetime: 45s");
    cluster.server().await.engine.drain().await.unwrap();
    sleep(A_LONG_WHILE).await;
    first.link.stall();
    until_it_is(&old.engine, run, Status::InDoubt).await;
    assert_eq!(cluster.lab.calls(), "look pay");
    assert_sound(old.engine.journal()).await;
}
