//! The inbox, the search, the overview and the controls.

use interlock_dag::{Actor, RunView, Status};
use interlock_runtime::{ArchiveOrder, ErasureOrder, ProjectFiles};
use interlock_shop::{Action, Fault};

use crate::browser::Browser;
use crate::rig::{Rig, card_of};

async fn listed(browser: &mut Browser, path: &str) -> Vec<String> {
    browser
        .get(path)
        .await
        .after(r#"<a class="main" href=""#)
        .collect()
}

fn cards(runs: &[&RunView]) -> Vec<String> {
    runs.iter().copied().map(card_of).collect()
}

#[tokio::test]
async fn the_inbox_is_filtered_and_soonest_to_expire_first() {
    let rig = Rig::new().await;
    let (refund, cancellation) = (rig.refund().await, rig.cancellation().await);
    let mut ann = rig.operator("ann", "finance").await;
    ann.post(&format!("{}/claim", card_of(&refund)), &[]).await;
    for (query, wanted) in [
        ("/", &[&refund][..]),
        ("/?roles=all", &[&cancellation, &refund]),
        ("/?roles=all&workflow=refund", &[&refund]),
        ("/?roles=all&search=+o-1003+", &[&cancellation]),
        ("/?roles=all&claim=mine", &[&refund]),
        ("/?roles=all&claim=none", &[&cancellation]),
    ] {
        assert_eq!(listed(&mut ann, query).await, cards(wanted), "{query}");
    }
    ann.post(&format!("{}/release", card_of(&refund)), &[])
        .await;
    assert_eq!(listed(&mut ann, "/?claim=none").await, cards(&[&refund]));
    ann.get("/?cursor=x").await.says(422, "no such page");
}

#[tokio::test]
async fn the_next_page_keeps_the_filters() {
    let rig = Rig::new().await;
    let mut all = Vec::new();
    for _ in 0..51 {
        all.push(card_of(&rig.cancellation().await));
    }
    let mut ann = rig.operator("ann", "finance").await;
    let next = ann
        .get("/?roles=all")
        .await
        .after(r#"rel="next" href=""#)
        .next()
        .unwrap();
    let pages = [
        listed(&mut ann, "/?roles=all").await,
        listed(&mut ann, &next).await,
    ];
    assert_eq!(pages.concat(), all);
}

#[tokio::test]
async fn runs_are_found_and_refusals_counted_by_gate() {
    let rig = Rig::new().await;
    let old = rig
        .start("refund", r#"{"order_id": "o-1007"}"#, "job")
        .await;
    let waiting = rig.refund().await;
    let [old, waiting] = [old, waiting].map(|run| format!("/runs/{}", run.id));
    let mut ann = rig.operator("ann", "finance").await;
    for (query, wanted) in [
        ("search=c-100", &[&*waiting, &old][..]),
        ("search=o-1007", &[&old]),
        (&waiting.replace("/runs/", "search="), &[&waiting]),
        ("status=refused", &[&old]),
    ] {
        assert_eq!(listed(&mut ann, &format!("/runs?{query}")).await, wanted);
    }

    let strangers = rig
        .start("refund", r#"{"order_id": "o-2002"}"#, "job")
        .await;
    for path in ["/overview", &format!("/runs/{}", strangers.id)] {
        let page = ann.get(path).await;
        page.says(200, "<code>owner</code>");
        assert!(page.text.contains("a gate said no") && !page.text.contains("a tool failed"));
    }
}

#[tokio::test]
async fn a_doubt_is_settled_only_as_it_was_seen() {
    let rig = Rig::new().await;
    let mut ann = rig.operator("ann", "none").await;
    for _ in 0..3 {
        rig.shop.inject(Action::Refund, Fault::LoseRequest);
    }
    let run = rig
        .start("refund", r#"{"order_id": "o-1005"}"#, "job")
        .await;
    let (page, another) = (format!("/runs/{}", run.id), "0".repeat(64));
    let word = [
        ("digest", &*another),
        ("finding", "not_applied"),
        ("comment", "about another"),
    ];
    let reply = ann.post(&format!("{page}/settle"), &word).await;
    assert!(
        !reply
            .says(409, "is another one")
            .text
            .contains("about another")
    );
    assert_eq!(rig.status(&run).await, Status::InDoubt);

    ann.post(&format!("{page}/retry"), &[]).await;
    assert_eq!(rig.status(&run).await, Status::Completed);
}

#[tokio::test]
async fn a_version_is_rolled_back_and_restored_and_a_refused_load_explained() {
    let rig = Rig::new().await;
    let (mut ann, mut sources) = (rig.operator("ann", "none").await, rig.sources.clone());
    let mut next = sources
        .workflows
        .iter()
        .find(|file| file.path.ends_with("refund.yaml"))
        .unwrap()
        .clone();
    (next.path, next.text) = (
        "workflows/next.yaml".into(),
        next.text.replace("1.0.0", "2.0.0"),
    );
    sources.workflows.push(next);
    rig.engine
        .load(&ProjectFiles::check(sources.clone()))
        .await
        .unwrap_err();
    ann.get("/").await.says(200, "Edited files were not loaded");
    ann.get("/controls")
        .await
        .says(200, "workflows/next.yaml:3");

    sources.settings.text += "versions: { refund: { stable: 2.0.0 } }";
    rig.engine
        .load(&ProjectFiles::check(sources))
        .await
        .unwrap();
    let fields = [("workflow", "refund"), ("version", "2.0.0")];
    for (form, version) in [
        ("roll-back", "1.0.0"),
        ("roll-back", "1.0.0"),
        ("restore", "2.0.0"),
    ] {
        assert_eq!(
            ann.post(&format!("/controls/{form}"), &fields).await.status,
            303
        );
        assert_eq!(rig.refund().await.version, version);
    }
}

#[tokio::test]
async fn erased_and_archived_runs_are_listed_and_say_what_became_of_them() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(&format!("archive: {{ folder: {:?} }}", folder.path()), "").await;
    let (run, mut ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    ann.vote(&run, "approve", "").await;
    assert_eq!(rig.status(&run).await, Status::Completed);
    let (page, by) = (format!("/runs/{}", run.id), || Actor::new("dora", &[]));
    rig.engine
        .erase(&ErasureOrder::of("c-100"), by())
        .await
        .unwrap();
    let shown = ann.get(&page).await;
    for words in ["was erased", "dora", "payment.refund", "o-1006", "250"] {
        assert!(!shown.says(200, words).text.contains("c-100"));
    }
    ann.get("/runs").await.says(200, "erased");
    ann.get("/overview").await.says(200, "refund");
    ann.get(&card_of(&run)).await.says(410, "was erased");

    rig.wait_minutes(1);
    let order = ArchiveOrder {
        before: rig.engine.journal().now(),
        dry_run: false,
    };
    let moved = rig.engine.archive(&order, by()).await.unwrap();
    ann.get(&page).await.says(200, &moved.archives[0]);
}
