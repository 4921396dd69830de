//! Deciding cards. The rules are the executor's; these see that the console meets them and tells of them.

use interlock_dag::Status;
use interlock_runtime::{StartRequest, Value};

use crate::rig::{Rig, card_of, person};

#[tokio::test]
async fn the_requester_the_customer_and_the_wrong_role_cannot_approve() {
    let rig = Rig::new().await;
    let run = rig.refund().await;
    for (name, role, told) in [
        ("Job", "finance", "someone else must approve"),
        ("c-100", "finance", "someone else must approve"),
        ("ann", "support", "needs the role <code>finance</code>"),
    ] {
        let mut browser = rig.operator(name, role).await;
        browser.get(&card_of(&run)).await.says(200, told);
        browser.vote(&run, "approve", "").await.says(403, told);
    }
    assert!(rig.shop.ledger().is_empty());
}

#[tokio::test]
async fn a_rejection_without_a_reason_is_not_taken() {
    let rig = Rig::new().await;
    let (run, mut ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    ann.vote(&run, "reject", " \r\n")
        .await
        .says(422, "Give a reason");
    assert_eq!(rig.status(&run).await, Status::Waiting);
}

#[tokio::test]
async fn a_vote_or_an_edit_on_a_card_that_has_changed_does_not_count() {
    let rig = Rig::new().await;
    let (run, mut ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    rig.operator("bob", "finance")
        .await
        .edit(&run, "number:amount", "599.90")
        .await;
    let vote = ann.vote(&run, "approve", "Looks right").await;
    vote.says(409, "changed after you opened it")
        .says(409, "599.90")
        .says(409, "Looks right");
    let edit = ann.edit(&run, "number:amount", "77").await;
    edit.says(409, "changed after you opened it")
        .says(409, r#"value="599.90""#);
    assert!(rig.shop.ledger().is_empty());
}

#[tokio::test]
async fn a_closed_card_says_what_became_of_it() {
    let rig = Rig::new().await;
    let (mut ann, mut bob) = (
        rig.operator("ann", "finance").await,
        rig.operator("bob", "finance").await,
    );
    let (approved, edited, cancelled) =
        (rig.refund().await, rig.refund().await, rig.refund().await);
    bob.vote(&approved, "approve", "").await;
    bob.edit(&edited, "number:amount", "9999").await;
    bob.post(&format!("/runs/{}/cancel", cancelled.id), &[])
        .await;
    for (run, told) in [
        (approved, "Approved by bob"),
        (edited, "bob edited the input"),
        (cancelled, "bob cancelled the run"),
    ] {
        rig.status(&run).await;
        ann.get(&card_of(&run)).await.says(200, told);
        ann.vote(&run, "approve", "")
            .await
            .says(409, "did not count")
            .says(409, told);
        ann.edit(&run, "number:amount", "1")
            .await
            .says(409, "did not count")
            .says(409, told);
    }

    let late = rig.refund().await;
    rig.wait_minutes(73 * 60);
    let mut ann = rig.operator("ann", "finance").await;
    ann.vote(&late, "approve", "").await;
    rig.engine.resume().await.unwrap();
    ann.get(&card_of(&late))
        .await
        .says(200, "Expired before it was approved");
    assert_eq!(rig.shop.ledger().len(), 1);
}

#[tokio::test]
async fn users_text_is_never_markup_and_hides_nothing() {
    let rig = Rig::new().await;
    let hostile = "<i id=planted>\"'\u{202e}\u{200b}";
    let address = r#"{"recipient": "<i id=planted>", "street": "PO Box 1\u3164", "city": "A", "region": "B",
                      "postal_code": "12345", "country": "US"}"#;
    let input = format!(r#"{{"order_id": "o-1001", "address": {address}}}"#);
    let run = rig.start("address-update", &input, hostile).await;
    let mut ann = rig.operator(&format!("ann{hostile}"), "support").await;
    let (card, page) = (card_of(&run), format!("/runs/{}", run.id));
    ann.post(&format!("{card}/claim"), &[]).await;
    let pause = [("kind", "caller"), ("name", hostile), ("comment", hostile)];
    ann.post("/controls/pause", &pause).await;

    let mut bob = rig.operator("bob", "support").await;
    let mut replies = vec![bob.post(&format!("{card}/claim"), &[]).await];
    for path in [
        "/",
        "/runs",
        "/controls",
        &card,
        &format!("{card}/edit"),
        &page,
    ] {
        replies.push(bob.get(path).await);
    }
    bob.get(&card).await.says(200, "U+3164");
    ann.vote(&run, "reject", hostile).await;
    replies.extend([bob.get(&card).await, ann.get(&page).await]);
    for reply in replies {
        assert!(reply.text.contains("&lt;i id=planted") && reply.text.contains("U+202E"));
        assert!(!reply.text.contains("<i id=planted"));
        // The form that ends a pause must send its name back as it is.
        let seen = reply.text.replace("\u{202e}\u{200b}\"><button>Unpause", "");
        assert!(!seen.contains(['\u{202e}', '\u{200b}', '\u{3164}']));
    }
}

#[tokio::test]
async fn a_chinese_reader_gets_statuses_timelines_times_and_errors_in_chinese() {
    let rig = Rig::new().await;
    let (run, mut job) = (rig.refund().await, rig.operator("job", "finance").await);
    job.headers
        .push(("accept-language", "zh-CN,zh;q=0.9,en;q=0.8"));
    job.vote(&run, "approve", "")
        .await
        .says(403, "必须由他人批准")
        .says(403, "71 小时后");
    job.edit(&run, "number:amount", "0")
        .await
        .says(422, "请修正标出的字段")
        .says(422, "数字；大于 0");
    let page = job.get(&format!("/runs/{}", run.id)).await;
    page.says(200, "等待中")
        .says(200, "请求 finance 角色的 1 人批准");
}

#[tokio::test]
async fn an_approval_that_led_to_no_write_is_not_told_as_a_success() {
    let rig = Rig::new().await;
    let (run, mut ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    rig.shop
        .edit_order("o-1006", |order| order.refunded = 1.into());
    ann.vote(&run, "approve", "").await;
    ann.get(&card_of(&run))
        .await
        .says(200, "your approval no longer counts");

    let run = rig.refund().await;
    ann.edit(&run, "number:amount", "2500").await;
    ann.get(&card_of(&run))
        .await
        .says(200, "did not go through");
    assert!(rig.shop.ledger().is_empty());
}

#[tokio::test]
async fn the_next_approver_sees_what_was_edited() {
    let rig = Rig::new().await;
    let (run, mut ann) = (rig.refund().await, rig.operator("ann", "finance").await);
    ann.edit(&run, "number:amount", "599.90").await;
    let card = rig
        .operator("bob", "finance")
        .await
        .get(&card_of(&run))
        .await;
    card.says(
        200,
        r#"data-label="Asked for"><span class="literal"><bdi>250<"#,
    )
    .says(
        200,
        r#"data-label="Edited to"><span class="literal"><bdi>599.90<"#,
    );
}

#[tokio::test]
async fn a_run_that_waits_for_its_customer_says_so_and_offers_no_card() {
    let rig = Rig::new().await;
    let input = Value::map([("order_id", "o-1006".into())]);
    let mut request = StartRequest::new("refund", input, person("host"), "c-100");
    request.proposed = true;
    let run = rig.engine.start(&request).await.unwrap();
    let (mut ann, page) = (
        rig.operator("ann", "finance").await,
        format!("/runs/{}", run.id),
    );
    let shown = ann.get(&page).await;
    shown
        .says(200, "It waits for the customer")
        .says(200, "payment.refund")
        .says(200, "640");
    assert_eq!(shown.after("href=\"/approvals/").count(), 0);

    let digest = run.confirmation.unwrap().digest;
    rig.engine
        .confirm(run.id, digest, false, request.by)
        .await
        .unwrap();
    ann.get(&page)
        .await
        .says(200, "said that the customer declined");
    ann.headers.push(("accept-language", "zh-CN"));
    ann.get(&page)
        .await
        .says(200, "请客户确认")
        .says(200, "客户已拒绝");
}
