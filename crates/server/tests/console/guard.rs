//! Forms from elsewhere, cookies, headers and limits.

use cookie::SameSite;
use interlock_dag::Status;
use interlock_runtime::Scope;

use crate::rig::{Rig, card_of, grant};

#[tokio::test]
async fn no_form_is_taken_without_its_own_token_or_from_another_site() {
    let rig = Rig::new().await;
    let (run, ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    let (mut untokened, mut mistokened, mut neighbour) = (ann.clone(), ann.clone(), ann.clone());
    untokened.form_token.clear();
    mistokened.form_token = rig.operator("bob", "finance").await.form_token;
    neighbour.headers.push(("sec-fetch-site", "same-site"));

    let (card, page) = (card_of(&run), format!("/runs/{}", run.id));
    let forms = [
        (&*card, "vote claim release edit/save"),
        (&page, "settle acknowledge cancel retry"),
        ("/controls", "pause unpause roll-back restore"),
        ("", "sign-in/token sign-out language"),
    ];
    for forger in [untokened, mistokened, neighbour] {
        forger
            .clone()
            .vote(&run, "approve", "")
            .await
            .says(403, "another site");
        for (page, verbs) in forms {
            for verb in verbs.split(' ') {
                let reply = forger.clone().post(&format!("{page}/{verb}"), &[]).await;
                reply.says(403, "another site");
            }
        }
    }
    assert_eq!(rig.status(&run).await, Status::Waiting);
    assert_eq!(ann.clone().vote(&run, "approve", "").await.status, 303);
}

#[tokio::test]
async fn another_site_cannot_sign_a_stranger_in() {
    let rig = Rig::new().await;
    let token = rig.token(grant("mallory", Scope::Operate, "none")).await;
    let (mut forger, mut stranger) = (rig.stranger(), rig.stranger());
    forger.get("/sign-in").await;
    stranger.form_token = forger.form_token;
    stranger
        .post("/sign-in/token", &[("token", &token)])
        .await
        .says(403, "another site");
    assert!(!stranger.is_signed_in().await);
}

#[tokio::test]
async fn cookies_are_secure_but_for_plain_loopback() {
    let published = "server: { url: 'https://interlock.example.com' }";
    for (settings, header, is_secure) in [
        ("", ("accept", "*/*"), false),
        ("", ("host", "localhost:7410"), false),
        ("", ("host", "interlock.example.com"), true),
        ("", ("host", "127.0.0.1.example.com"), true),
        ("", ("x-forwarded-proto", "https"), true),
        (published, ("accept", "*/*"), true),
    ] {
        let rig = Rig::with(settings, "").await;
        let (token, mut browser) = (
            rig.token(grant("ann", Scope::Operate, "none")).await,
            rig.stranger(),
        );
        browser.headers.push(header);
        let reply = browser.sign_in(&token, "/").await;
        let [cookie] = &reply.cookies()[..] else {
            panic!("{:?}", reply.headers)
        };
        assert_eq!(
            (cookie.http_only(), cookie.same_site()),
            (Some(true), Some(SameSite::Lax))
        );
        assert_eq!(cookie.secure().is_some(), is_secure, "{header:?}");
        assert_eq!(cookie.name().starts_with("__Host-"), is_secure);
        assert!(
            !token.contains(cookie.value())
                && !browser
                    .get("/")
                    .await
                    .says(200, "ann")
                    .text
                    .contains(cookie.value())
        );
    }
}

#[tokio::test]
async fn every_reply_has_the_policy_and_no_page_needs_more_than_it_allows() {
    let rig = Rig::new().await;
    let (run, mut ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    let (card, page) = (card_of(&run), format!("/runs/{}", run.id));
    let fixed = "/ /attention /runs /conversations /skills /overview /controls /sign-in /nowhere /runs/%ff /sign-out";
    let mut replies = vec![rig.stranger().get("/").await];
    for path in fixed
        .split(' ')
        .chain([&*card, &format!("{card}/edit"), &page])
    {
        replies.push(ann.get(path).await);
    }
    for reply in replies {
        let policy = reply.header("content-security-policy");
        assert!(
            policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'")
        );
        assert!(!policy.contains("unsafe") && !policy.contains('*'));
        let others = ["cache-control", "x-content-type-options", "referrer-policy"];
        assert_eq!(
            others.map(|name| reply.header(name)),
            ["no-store", "nosniff", "same-origin"]
        );
        assert!(
            !reply.text.contains("style=") && !reply.text.contains("://") && reply.status < 500
        );
        for source in reply.after(" src=\"") {
            assert_eq!(rig.stranger().get(&source).await.status, 200);
        }
    }
}

#[tokio::test]
async fn signing_in_leads_back_within_the_console_only() {
    let rig = Rig::new().await;
    let token = rig.token(grant("ann", Scope::Operate, "none")).await;
    let asked = rig.stranger().get("/runs?search=o-1").await;
    assert_eq!(
        asked.header("location"),
        "/sign-in?back=%2Fruns%3Fsearch%3Do-1"
    );
    for (back, wanted) in [
        ("/runs?search=o-1", "/runs?search=o-1"),
        ("https://example.com", "/"),
        ("//example.com", "/"),
        ("/\\example.com", "/"),
        ("/\t/example.com", "/"),
        ("/\r\nset-cookie: a=b", "/"),
    ] {
        let mut browser = rig.stranger();
        assert_eq!(
            browser.sign_in(&token, back).await.header("location"),
            wanted
        );
        assert_eq!(
            browser
                .post("/language", &[("back", back)])
                .await
                .header("location"),
            wanted
        );
    }
}

#[tokio::test]
async fn a_stranger_may_send_little_and_an_operator_a_whole_input() {
    let rig = Rig::new().await;
    let filler = "x".repeat(17 << 10);
    rig.stranger()
        .post("/language", &[("back", &filler)])
        .await
        .says(413, "16 KiB");
    let (run, mut ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    ann.edit(&run, "text:order_id", &"字".repeat(300_000))
        .await
        .says(422, "<code>order_id</code>");
}
