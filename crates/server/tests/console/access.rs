//! Who gets in with a token, and to what.

use interlock_dag::Status;
use interlock_runtime::{Grant, Holder, Scope};

use crate::rig::{Rig, card_of, grant, person};

#[tokio::test]
async fn a_stranger_is_sent_to_sign_in_from_everywhere() {
    let rig = Rig::new().await;
    let (run, mut stranger) = (rig.refund().await, rig.stranger());
    let (card, page) = (card_of(&run), format!("/runs/{}", run.id));
    for path in [
        "/",
        "/attention",
        "/runs",
        "/overview",
        "/controls",
        &card,
        &format!("{card}/edit"),
        &page,
    ] {
        let reply = stranger.get(path).await;
        assert!(
            reply.header("location").starts_with("/sign-in") && reply.text.is_empty(),
            "{path}"
        );
    }
    stranger.get("/sign-in").await;
    let reply = stranger.vote(&run, "approve", "").await;
    stranger
        .get(reply.header("location"))
        .await
        .says(200, "nothing was done")
        .says(200, &card);
    assert_eq!(rig.status(&run).await, Status::Waiting);
}

#[tokio::test]
async fn only_a_good_token_that_oversees_signs_in() {
    let rig = Rig::new().await;
    let (job, mut browser) = (
        rig.token(grant("job", Scope::Start, "finance")).await,
        rig.stranger(),
    );
    browser
        .sign_in("ilk_0", "/")
        .await
        .says(403, "unknown, revoked or expired");
    assert!(
        !browser
            .sign_in(&job, "/")
            .await
            .says(403, "does not allow")
            .text
            .contains(&job)
    );
    assert!(!browser.is_signed_in().await);
    let pasted = format!(
        " {}\n",
        rig.token(grant("ann", Scope::Operate, "none")).await
    );
    browser.sign_in(&pasted, "/").await;
    assert!(browser.is_signed_in().await);
}

#[tokio::test]
async fn a_session_ends_on_the_server_by_signing_out_revoking_or_time() {
    let rig = Rig::new().await;
    let mut ann = rig.operator("ann", "none").await;
    let (mut bob, mut cat) = (
        rig.operator("bob", "none").await,
        rig.operator("cat", "none").await,
    );
    ann.clone().post("/sign-out", &[]).await;
    rig.engine
        .revoke(&Holder::Name("bob".into()), person("owner"))
        .await
        .unwrap();
    assert!(!ann.is_signed_in().await && !bob.is_signed_in().await && cat.is_signed_in().await);
    rig.wait_minutes(12 * 60);
    assert!(!cat.is_signed_in().await);
}

#[tokio::test]
async fn an_auditor_sees_everything_and_changes_nothing() {
    let rig = Rig::new().await;
    let (run, mut auditor) = (
        rig.refund().await,
        rig.signed_in(grant("aud", Scope::Audit, "finance")).await,
    );
    let (card, page) = (card_of(&run), format!("/runs/{}", run.id));
    assert_eq!(auditor.get("/").await.header("location"), "/overview");
    for path in [
        "/attention",
        "/runs",
        "/overview",
        "/controls",
        &card,
        &page,
    ] {
        let reply = auditor.get(path).await;
        let forms = Vec::from_iter(reply.says(200, "aud").after(r#"method="post" action=""#));
        assert_eq!(forms, ["/language", "/sign-out"], "{path}");
    }
    for reply in [
        auditor.vote(&run, "approve", "").await,
        auditor.edit(&run, "number:amount", "5").await,
        auditor.post(&format!("{card}/claim"), &[]).await,
        auditor.post(&format!("{page}/cancel"), &[]).await,
        auditor
            .post(
                "/controls/pause",
                &[("kind", "workflow"), ("name", "refund")],
            )
            .await,
    ] {
        reply.says(403, "does not allow");
    }
    assert_eq!(rig.status(&run).await, Status::Waiting);
}

#[tokio::test]
async fn a_token_held_to_a_workflow_learns_of_no_other() {
    let rig = Rig::new().await;
    let (refund, _) = (rig.refund().await, rig.cancellation().await);
    let workflows = Some(["cancel-order".into()].into());
    let mut held = rig
        .signed_in(Grant {
            workflows,
            ..grant("ann", Scope::Operate, "finance")
        })
        .await;
    for path in ["/?roles=all", "/runs", "/overview", "/controls"] {
        let reply = held.get(path).await;
        assert!(
            !reply.says(200, "cancel-order").text.contains("refund"),
            "{path}"
        );
    }
    held.get(&card_of(&refund)).await.says(404, "no such card");
    held.get(&format!("/runs/{}", refund.id))
        .await
        .says(404, "no such run");
    held.vote(&refund, "approve", "")
        .await
        .says(404, "no such card");
}
