//! Wherever a copy is cut off, at most one of the two stores can be used, and a rerun finishes it.

use interlock_store::{
    Backup, DatabaseProblem, EmbeddedStore, PostgresStore, Relocation, Store, StoreError, Tally,
};
use tempfile::TempDir;

use crate::helpers::{Place, record, refusal, set, stopped_by};

/// More than a page of streams and of keys, a stream that spans a page's end, and two that the
/// index has yet to hear of.
const ALL: Tally = Tally {
    streams: 303,
    records: 20_302,
    keys: 300,
};

async fn source() -> (TempDir, EmbeddedStore) {
    let folder = TempDir::new().unwrap();
    let store = EmbeddedStore::open(folder.path()).unwrap();
    for number in 0..300 {
        let mut commit = record(&format!("run/{number}"), 0);
        commit.set = set(&format!("key/{number}"), Some("value")).set;
        store.append(commit).await.unwrap();
    }
    let mut long = record("run/", 0);
    long.records = Vec::from_iter((0..20_000_u32).map(|it| it.to_be_bytes().to_vec()));
    store.append(long).await.unwrap();
    drop(store);
    let store = EmbeddedStore::open(folder.path()).unwrap();
    store.append(record("run/1a", 0)).await.unwrap();
    store.append(record("", 0)).await.unwrap();
    (folder, store)
}

fn has_moved<T>(outcome: Result<T, StoreError>) -> bool {
    matches!(outcome, Err(StoreError::Moved { .. }))
}

async fn is_closed(place: &Place) -> bool {
    let opened = PostgresStore::open(&place.address()).await;
    matches!(refusal(opened), DatabaseProblem::Arriving)
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn an_unfinished_copy_is_used_by_nobody_and_is_replaced_by_the_next() {
    let (place, (folder, store)) = (Place::new(), source().await);
    let early_node = place.open().await;
    let first = Relocation::fill(&store, &place.address()).await.unwrap();
    assert!(is_closed(&place).await);
    stopped_by(early_node.append(record("early", 0)).await);
    assert_eq!(place.count("records").await as u64, ALL.records);

    let mut meanwhile = set("key/0", None);
    meanwhile.stream_length = 1;
    store.append(meanwhile).await.unwrap();
    let second = Relocation::fill(&store, &place.address()).await.unwrap();
    assert!(matches!(
        stopped_by(first.finish(Vec::new()).await),
        DatabaseProblem::Overtaken
    ));
    assert!(folder.path().join("journal").exists());
    let extra = vec![("extra".to_owned(), Vec::new())];
    assert_eq!(
        second.finish(extra).await.unwrap(),
        Tally { keys: 299, ..ALL }
    );

    let node = place.open().await;
    assert_eq!(node.get("key/0").await.unwrap(), None);
    assert!(node.get("extra").await.unwrap().is_some());
    assert_eq!(
        node.read("run/").await.unwrap()[19_999],
        19_999_u32.to_be_bytes()
    );
    drop(store);
    assert!(has_moved(EmbeddedStore::open(folder.path())));
    assert!(has_moved(Backup::take(
        folder.path(),
        &folder.path().join("x")
    )));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_copy_cut_off_after_retiring_its_source_is_finished_there_and_nowhere_else() {
    let (place, (folder, store)) = (Place::new(), source().await);
    let relocation = Relocation::fill(&store, &place.address()).await.unwrap();
    place
        .sql("ALTER TABLE interlock_store ADD CONSTRAINT cut CHECK (arrived IS NULL)")
        .await;
    stopped_by(relocation.finish(Vec::new()).await);
    place
        .sql("ALTER TABLE interlock_store DROP CONSTRAINT cut")
        .await;
    drop(store);
    assert!(has_moved(EmbeddedStore::open(folder.path())) && is_closed(&place).await);

    let resume = async |place: &Place| Relocation::resume(folder.path(), &place.address()).await;
    let is_refused = |outcome| matches!(refusal(outcome), DatabaseProblem::NotTheCopy { .. });
    let elsewhere = Place::new();
    assert!(is_refused(resume(&elsewhere).await));
    drop(elsewhere.open().await);
    assert!(is_refused(resume(&elsewhere).await));
    // As if the database had been restored to a moment of the copy.
    place.sql("UPDATE groups SET number = -number - 1").await;
    assert!(is_refused(resume(&place).await));
    place.sql("UPDATE groups SET number = -number - 1").await;

    for length in 1..3 {
        assert!(resume(&place).await.unwrap());
        place
            .open()
            .await
            .append(record("run/7", length))
            .await
            .unwrap();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_store_in_use_is_never_overwritten() {
    let (place, (_folder, store)) = (Place::new(), source().await);
    let node = place.open().await;
    node.append(record("theirs", 0)).await.unwrap();
    let problem = refusal(Relocation::fill(&store, &place.address()).await);
    assert!(matches!(problem, DatabaseProblem::Occupied));
    assert_eq!(node.read("theirs").await.unwrap().len(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_copy_that_reads_back_changed_is_refused() {
    let (_folder, store) = source().await;
    for (table, row, named) in [
        ("records", "stream = 'run/99'", "run/99"),
        ("keys", "key = 'key/99'", "a key"),
    ] {
        let place = Place::new();
        drop(place.open().await);
        let lose_one = format!(
            "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
            CREATE TRIGGER lose BEFORE INSERT ON {table} FOR EACH ROW WHEN (NEW.{row})
            EXECUTE FUNCTION lose()"
        );
        place.sql(&lose_one).await;
        let problem = refusal(Relocation::fill(&store, &place.address()).await);
        assert!(
            matches!(problem, DatabaseProblem::Differs(what) if what == named)
                && is_closed(&place).await
        );
    }
}
