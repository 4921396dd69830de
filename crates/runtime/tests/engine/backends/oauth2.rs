//! Getting, keeping and renewing tokens.

use std::os::unix::fs::PermissionsExt;

use interlock_store::{Backup, EmbeddedStore};

use super::*;

const CLIENT: &str =
    "token_url: '${{ env.URL }}/token', client_id: 'a b', client_secret: 's3cr:t/+long'";
const BASIC: &str = "YSUyMGI6czNjciUzQXQlMkYlMkJsb25n";

async fn site(more: &str) -> Site {
    Site::with(&format!("oauth2: {{ {CLIENT}, {more} }}")).await
}

#[tokio::test]
async fn the_client_is_named_in_one_place_only() {
    let basic = site("scopes: [r, w], params: { audience: 'https://x' }").await;
    run(&basic.engine().await, "look").await;
    let sent = basic.state().heard[0].1.clone();
    assert!(
        sent.contains(&format!("authorization: Basic {BASIC}\r\n")),
        "{sent}"
    );
    assert!(sent.ends_with("\ngrant_type=client_credentials&audience=https%3A%2F%2Fx&scope=r+w"));

    let body = site("client_auth: body").await;
    run(&body.engine().await, "look").await;
    let sent = body.state().heard[0].1.clone();
    assert!(
        sent.ends_with("&client_id=a+b&client_secret=s3cr%3At%2F%2Blong"),
        "{sent}"
    );
    assert!(!sent.contains("authorization"));
}

#[tokio::test]
async fn one_fetch_serves_all_runs_and_a_reload_until_the_token_nears_its_end() {
    let mut site = site("").await;
    let engine = site.engine().await;
    complete_at_once(&engine, "refund", 20).await;
    site.sources.settings.text += "\nlock_timeout: 1h";
    engine
        .load(&ProjectFiles::check(site.sources.clone()))
        .await
        .unwrap();
    site.move_clock(3_000);
    run(&engine, "refund").await;
    assert_eq!(site.state().issued, 1);

    site.move_clock(545);
    site.state().token_fault = Some((503, ""));
    assert_eq!(outcome(&run(&engine, "refund").await), "completed");
    site.state().token_fault = None;
    complete_at_once(&engine, "refund", 20).await;
    assert_eq!(site.state().issued, 2);
}

#[tokio::test]
async fn a_token_that_many_calls_find_revoked_is_replaced_once() {
    for (workflow, in_the_body) in [
        ("look", false),
        ("pay", false),
        ("look", true),
        ("pay", true),
    ] {
        let mut site = site("").await;
        let judged = "/{id}', fail_if: has(reply.errors) }";
        site.sources.tools = Some(source_file(
            "tools.yaml",
            &TOOLS.replace("/{id}' }", judged),
        ));
        site.state().refuses_in_the_body = in_the_body;
        let engine = site.engine().await;
        run(&engine, workflow).await;
        site.state().revoked = 1;
        complete_at_once(&engine, workflow, 20).await;
        assert_eq!(site.state().issued, 2);

        site.state().revoked = u32::MAX;
        site.state().heard.clear();
        let failed = run(&engine, workflow).await;
        assert_eq!(outcome(&failed), format!("failed tool {workflow}"));
        assert_eq!(site.paths(), format!("/{workflow}/a /token /{workflow}/a"));
        run(&engine, workflow).await;
        assert_eq!(site.state().issued, if workflow == "look" { 4 } else { 5 });
    }
}

#[tokio::test]
async fn a_slow_token_comes_before_the_intent() {
    let site = site("").await;
    let engine = site.engine().await;
    site.gates.shut("token");
    let id = begin(&engine, order("pay", "a")).await;
    eventually(async || site.paths() == "/token").await;
    assert!(!site.journal_of(id).await.contains("write_began"));
    site.move_clock(10);
    site.gates.open("token");
    assert_eq!(outcome(&engine.wait(id).await.unwrap()), "completed");
}

#[tokio::test]
async fn an_endpoint_that_is_down_is_an_outage_and_one_that_says_no_is_our_fault() {
    let site = Site::with(&format!("outage: 1h, oauth2: {{ {CLIENT} }}")).await;
    let engine = site.engine().await;
    let refusal = r#"{"error": "invalid_client", "error_description": "not s3cr"}"#;
    for (fault, status, said) in [
        ((503, ""), Status::Waiting, "answered 503"),
        (
            (401, refusal),
            Status::Failed,
            "`invalid_client`; check `client_id`",
        ),
        ((200, refusal), Status::Failed, "`invalid_client`"),
        ((200, "<html>"), Status::Failed, "check `token_url`"),
    ] {
        site.state().token_fault = Some(fault);
        for workflow in ["look", "pay"] {
            let run = run(&engine, workflow).await;
            let journal = site.journal_of(run.id).await;
            assert_eq!(run.status, status);
            assert!(
                journal.contains(said) && !journal.contains("s3cr"),
                "{journal}"
            );
        }
    }
    assert!(site.paths().split(' ').all(|path| path == "/token"));
}

#[tokio::test]
async fn an_echoed_token_is_hidden() {
    let site = site("").await;
    for status in [200, 400] {
        site.state().fault = Some(status);
        let run = run(&site.engine().await, "pay").await;
        let journal = site.journal_of(run.id).await;
        assert!(
            journal.contains("Bearer [hidden]") && !journal.contains("access-token"),
            "{journal}"
        );
    }
}

#[tokio::test]
async fn a_rotated_refresh_token_outlives_its_engine_in_a_file_of_its_own() {
    let (folder, mut site) = (
        tempfile::tempdir().unwrap(),
        site("refresh_token: refresh-token-0").await,
    );
    let (store, backup) = (folder.path().join("store"), folder.path().join("backup"));
    site.store = Arc::new(EmbeddedStore::open(&store).unwrap());
    site.state().rotates = true;
    for _ in 0..2 {
        assert_eq!(
            outcome(&run(&site.engine().await, "refund").await),
            "completed"
        );
    }

    // The call is given up, and the engine stops, while the next is on its way.
    let engine = site.engine().await;
    site.gates.shut("token");
    let id = begin(&engine, order("look", "b")).await;
    eventually(async || site.state().issued == 3).await;
    engine.cancel(id, crate::lab::ops(), None).await.unwrap();
    site.gates.open("token");
    engine.drain().await.unwrap();

    Backup::take(&store, &backup).unwrap();
    let files = walkdir::WalkDir::new(folder.path()).into_iter().flatten();
    let text = |file: &walkdir::DirEntry| {
        String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default()).into_owned()
    };
    let holders = Vec::from_iter(files.filter(|file| text(file).contains("-token-")));
    let [file] = &holders[..] else {
        panic!("{holders:?}")
    };
    assert_eq!(
        (text(file), file.path().parent()),
        ("refresh-token-3".into(), Some(&*store.join("oauth2")))
    );
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    // A new one in the settings replaces what was kept.
    site.state().issued = 7;
    let failed = run(&site.engine().await, "look").await;
    assert!(failed.reason.unwrap().message.contains("set a new one"));
    site.sources.settings.text = site.sources.settings.text.replace("token-0", "token-7");
    assert_eq!(
        outcome(&run(&site.engine().await, "look").await),
        "completed"
    );
}

#[tokio::test]
async fn the_token_endpoints_retry_after_holds_for_every_run() {
    let site = Site::with(&format!("outage: 1h, oauth2: {{ {CLIENT} }}")).await;
    let engine = site.engine().await;
    site.state().token_fault = Some((429, ""));
    let asked = Time::from(SystemTime::now()) + Duration::from_secs(120);
    for workflow in ["look", "pay"] {
        assert!(run(&engine, workflow).await.deadline > Some(asked));
    }
    assert_eq!(site.paths(), "/token");
    site.state().token_fault = None;
    site.move_clock(200);
    assert_eq!(outcome(&run(&engine, "look").await), "completed");
}

#[tokio::test]
async fn a_write_in_line_gets_its_token_from_the_settings_that_hold_at_its_turn() {
    let mut site = Site::with(&format!("oauth2: {{ {CLIENT} }}, rate: 1/h")).await;
    let engine = site.engine().await;
    run(&engine, "look").await;
    let id = begin(&engine, order("pay", "b")).await;
    site.until_queued(id).await;
    site.gates.shut("token");
    site.reload(&engine, " }, rate: 1/h", ", scopes: [w] }")
        .await
        .unwrap();
    eventually(async || site.state().issued == 2).await;
    assert!(!site.journal_of(id).await.contains("write_began"));
    site.gates.open("token");
    assert_eq!(outcome(&engine.wait(id).await.unwrap()), "completed");
}

#[tokio::test]
async fn engines_of_one_process_share_a_token_and_a_rate_and_follow_anothers_rotation() {
    let keys = format!("rate: 2/s, oauth2: {{ {CLIENT}, refresh_token: refresh-token-0 }}");
    let (folder, mut site) = (tempfile::tempdir().unwrap(), Site::with(&keys).await);
    site.store = Arc::new(EmbeddedStore::open(&folder.path().join("store")).unwrap());
    site.state().rotates = true;
    let (host, began) = (site.host(), Instant::now());
    for _ in 0..4 {
        run(&site.engine_on(&host).await, "look").await;
    }
    assert_eq!(site.state().issued, 1);
    assert!(began.elapsed() >= Duration::from_millis(1_500));

    run(&site.engine().await, "look").await;
    site.move_clock(3_600);
    let later = run(&site.engine_on(&host).await, "look").await;
    assert_eq!(
        (outcome(&later), site.state().issued),
        ("completed".into(), 3)
    );
}

#[tokio::test]
async fn a_token_goes_bare_in_a_header_of_its_own_and_never_in_place_of_a_key() {
    let mut site = site("header: X-Token").await;
    let keyed = format!("{TOOLS}\n  idempotency: {{ header: x-token, lifetime: 1h }}");
    site.sources.tools = Some(source_file("tools.yaml", &keyed));
    let run = run(&site.engine().await, "refund").await;
    assert_eq!(
        (outcome(&run), site.paths()),
        ("failed tool pay".into(), "/token /look/a".into())
    );
    let sent = &site.state().heard[1].1;
    assert!(sent.contains("x-token: access-token-1\r\n") && !sent.contains("authorization"));
}
