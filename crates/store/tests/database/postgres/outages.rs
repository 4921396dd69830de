//! The server restarts, turns read-only, stays away, or comes back with less than it had.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use interlock_store::{DatabaseProblem, PostgresStore, Store};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::helpers::{record, refusal, stopped_by, until};
use crate::server::Server;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn crashes_lose_no_commit_though_the_server_would_not_wait_for_the_disk() {
    let server = Server::start();
    server.restart_with("synchronous_commit = off\nwal_writer_delay = 10s");
    let (store, is_over) = (
        Arc::new(server.place.open().await),
        Arc::new(AtomicBool::new(false)),
    );
    let mut writers = JoinSet::new();
    for stream in ["a", "b", "c", "d"] {
        let (store, is_over, mut length) = (store.clone(), is_over.clone(), 0);
        writers.spawn(async move {
            while !is_over.load(Ordering::Relaxed) {
                store.append(record(stream, length)).await.unwrap();
                length += 1;
            }
            assert_eq!(store.read(stream).await.unwrap().len() as u64, length);
        });
    }
    for mode in ["immediate", "fast", "immediate"] {
        let before = store.read("a").await.unwrap().len();
        until(async || store.read("a").await.unwrap().len() > before + 20).await;
        server.cluster("restart", &[mode]);
    }
    is_over.store(true, Ordering::Relaxed);
    writers.join_all().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_standby_is_never_read_and_is_waited_out() {
    let server = Server::start();
    let store = Arc::new(server.place.open().await);
    server.shell("touch data/standby.signal");
    server.cluster("restart", &[]);
    let newcomer = PostgresStore::open(&server.place.address()).await;
    assert!(matches!(refusal(newcomer), DatabaseProblem::ReadOnly));

    let (reader, writer) = (store.clone(), store.clone());
    let read = tokio::spawn(async move { reader.get("key").await });
    let commit = tokio::spawn(async move { writer.append(record("run", 0)).await });
    sleep(Duration::from_secs(1)).await;
    assert!(!read.is_finished() && !commit.is_finished());
    server.place.sql("SELECT pg_promote()").await;
    assert_eq!(read.await.unwrap().unwrap(), None);
    commit.await.unwrap().unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_lack_of_room_is_waited_out() {
    let place = crate::helpers::Place::new();
    let store = place.open().await;
    let no_room = "CREATE SEQUENCE tries;
        CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('tries') < 4 THEN RAISE disk_full; END IF; RETURN NEW;
        END $$;
        CREATE TRIGGER no_room BEFORE INSERT ON groups FOR EACH ROW EXECUTE FUNCTION no_room()";
    place.sql(no_room).await;
    store.append(record("run", 0)).await.unwrap();
    assert_eq!(place.count("records, tries WHERE last_value = 4").await, 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_long_outage_stops_the_handle_for_good() {
    let server = Server::start();
    let store = server.place.open_with(10_000, 300).await;
    server.cluster("stop", &[]);
    let newcomer = PostgresStore::open(&server.place.address()).await;
    assert!(matches!(refusal(newcomer), DatabaseProblem::Unreachable(_)));
    let problem = stopped_by(store.append(record("run", 0)).await);
    assert!(matches!(problem, DatabaseProblem::Outage { .. }));
    server.cluster("start", &[]);
    stopped_by(store.get("key").await);
    stopped_by(store.sync().await);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_database_that_has_gone_back_stops_those_who_saw_more() {
    let server = Server::start();
    let place = &server.place;
    let (writer, reader, sleeper) = (place.open().await, place.open().await, place.open().await);
    server.cluster("stop", &[]);
    server.shell("cp -a data earlier");
    server.cluster("start", &[]);
    writer.append(record("run", 0)).await.unwrap();
    for store in [&reader, &sleeper] {
        assert_eq!(store.read("run").await.unwrap().len(), 1);
    }
    server.cluster("stop", &[]);
    server.shell("rm -r data; mv earlier data");
    server.cluster("start", &[]);

    let went_back = |problem| matches!(problem, DatabaseProblem::WentBack);
    assert!(went_back(stopped_by(reader.read("run").await)));
    assert!(went_back(stopped_by(
        writer.append(record("other", 0)).await
    )));
    assert_eq!(place.count("records").await, 0);

    // The count alone would no longer show it.
    let newcomer = place.open().await;
    for length in 0..3 {
        newcomer.append(record("new", length)).await.unwrap();
    }
    assert!(went_back(stopped_by(sleeper.read("run").await)));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_cancelled_wait_for_the_synchronous_replica_is_no_success() {
    let server = Server::start();
    let store = server.place.open().await;
    server.restart_with("synchronous_standby_names = 'absent'");
    let commit = tokio::spawn(async move { store.append(record("run", 0)).await });
    let waiting = "pg_stat_activity WHERE wait_event = 'SyncRep'";
    for _ in 0..3 {
        crate::helpers::until(async || server.place.count(waiting).await > 0).await;
        (server
            .place
            .sql(&format!("SELECT pg_cancel_backend(pid) FROM {waiting}")))
        .await;
        sleep(Duration::from_millis(200)).await;
        assert!(!commit.is_finished());
    }
    server.restart_with("synchronous_standby_names = ''");
    commit.await.unwrap().unwrap();
    assert_eq!(server.place.count("records").await, 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_silent_host_does_not_hide_the_next() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut place = crate::helpers::Place::new();
    let hosts = format!("@{},", silent.local_addr().unwrap());
    place.database = place.database.replace('@', &hosts);
    place.open().await.append(record("run", 0)).await.unwrap();
}
