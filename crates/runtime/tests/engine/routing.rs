//! Routing where the embedding model cannot be had.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::SeqCst};

use interlock_runtime::{Host, Project, RouteDecision, Routing, Time};
use tempfile::TempDir;
use tokio::net::TcpListener;

fn project(settings: &str) -> (TempDir, Project) {
    let folder = TempDir::new().unwrap();
    let skill = "---\nname: hours\ndescription: Opening hours.\n---\nNine to five.\n";
    fs::create_dir_all(folder.path().join("skills/hours")).unwrap();
    fs::write(folder.path().join("skills/hours/SKILL.md"), skill).unwrap();
    fs::write(folder.path().join("interlock.yaml"), settings).unwrap();
    let project = Project::read(folder.path()).unwrap();
    (folder, project)
}

async fn note(project: &Project, host: &Host) -> String {
    let route = Routing::new(project, host)
        .route("opening hours", "customer")
        .await;
    assert_eq!(route.decision, RouteDecision::Match);
    route.note.unwrap()
}

#[tokio::test]
async fn the_note_says_why_there_was_no_model() {
    for (settings, variable, why) in [
        ("{}", None, "set XDG_CACHE_HOME"),
        (
            "skills: {embedding: none}",
            None,
            "`skills.embedding` is `none`",
        ),
        ("{}", Some("none"), "INTERLOCK_EMBEDDING is `none`"),
        (
            "skills: {embedding: none}",
            Some("elsewhere"),
            "elsewhere/config.json",
        ),
    ] {
        let host = Host::default().with_env(move |name| {
            (variable.filter(|_| name == "INTERLOCK_EMBEDDING")).map(String::from)
        });
        let note = note(&project(settings).1, &host).await;
        assert!(note.contains(why), "{note}");
    }
}

#[tokio::test]
async fn a_failed_fetch_stands_for_a_while_even_across_reloads() {
    let hub = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", hub.local_addr().unwrap());
    let (tries, minutes) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicI64::new(0)));
    let (counted, clock) = (tries.clone(), minutes.clone());
    tokio::spawn(async move {
        while let Ok(_dropped) = hub.accept().await {
            counted.fetch_add(1, SeqCst);
        }
    });
    let (folder, project) = project("{}");
    let home = folder.path().display().to_string();
    let host = Host::default()
        .with_clock(move || Time::from_millis(60_000 * clock.load(SeqCst)))
        .with_env(move |name| match name {
            "HF_ENDPOINT" => Some(url.clone()),
            "HOME" => Some(home.clone()),
            _ => None,
        });
    for (minute, expected) in [(0, 1), (9, 1), (11, 2), (12, 2)] {
        minutes.store(minute, SeqCst);
        assert!(
            note(&project, &host)
                .await
                .contains("cannot fetch config.json")
        );
        assert_eq!(tries.load(SeqCst), expected);
    }
}
