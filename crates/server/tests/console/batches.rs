//! Reviewing a batch's cards together.

use interlock_dag::{RunView, Status};
use interlock_runtime::{StartRequest, Value};

use crate::browser::{Browser, Reply};
use crate::rig::{Rig, person};

const NAME: &str = "<i>night";
const PAGE: &str = "/batch?name=%3Ci%3Enight";

async fn row(rig: &Rig, amount: &str) -> RunView {
    let input = format!(r#"{{"order_id": "o-1006", "amount": {amount}}}"#);
    let request = StartRequest {
        key: Some(amount.into()),
        batch: Some(NAME.into()),
        ..StartRequest::new(
            "refund",
            Value::parse(input.as_bytes()).unwrap(),
            person("job"),
            "c-100",
        )
    };
    rig.engine.start(&request).await.unwrap()
}

async fn post(browser: &mut Browser, page: &Reply, fields: &[(&str, &str)]) -> Reply {
    let seen = page.after(r#"name="seen" value=""#).next().unwrap();
    let fields = [&[("name", NAME), ("seen", &seen)], fields].concat();
    browser.post("/batch/vote", &fields).await
}

#[tokio::test]
async fn only_the_cards_that_were_shown_and_not_left_out_are_approved() {
    let rig = Rig::new().await;
    let (kept, out, changed) = (
        row(&rig, "201.10").await,
        row(&rig, "202.20").await,
        row(&rig, "203").await,
    );
    let mut ann = rig.operator("ann", "finance").await;
    ann.get("/").await.says(200, PAGE);
    let page = ann.get(PAGE).await;
    page.says(200, "3 cards")
        .says(200, "606.30")
        .says(200, "&lt;i&gt;night");
    assert!(!page.text.contains(NAME));

    let mut bob = rig.operator("bob", "finance").await;
    bob.edit(&changed, "number:amount", "300").await;
    let late = row(&rig, "204").await;
    let tick = format!("out-{}", out.approvals[0].id);
    let again = post(&mut ann, &page, &[(&tick, "on")]).await;
    again
        .says(200, "1 card, and 3 more left out")
        .says(200, "<b>201.10</b>");
    assert!(rig.shop.ledger().is_empty());

    let told = post(&mut ann, &page, &[(&tick, "on"), ("verdict", "approve")]).await;
    (told
        .says(200, "1 of 2")
        .says(200, "changed after you opened"))
    .says(200, "got no vote: 1");
    assert_eq!(rig.status(&kept).await, Status::Completed);
    for run in [out, changed, late] {
        assert_eq!(rig.status(&run).await, Status::Waiting);
    }
    assert_eq!(rig.shop.ledger().len(), 1);
}

#[tokio::test]
async fn each_vote_meets_the_checks_of_a_single_one() {
    let rig = Rig::new().await;
    let run = row(&rig, "250").await;
    for (name, role, told) in [
        ("job", "finance", "someone else must approve"),
        ("sam", "support", "need a role"),
    ] {
        let mut browser = rig.operator(name, role).await;
        let page = browser.get(PAGE).await;
        post(&mut browser, &page, &[("verdict", "approve")])
            .await
            .says(200, told);
    }
    let mut ann = rig.operator("ann", "finance").await;
    let page = ann.get(PAGE).await;
    post(&mut ann, &page, &[("verdict", "reject")])
        .await
        .says(422, "Give a reason");
    ann.headers.push(("sec-fetch-site", "cross-site"));
    post(&mut ann, &page, &[("verdict", "approve")])
        .await
        .says(403, "another site");
    assert_eq!(rig.status(&run).await, Status::Waiting);

    ann.headers = vec![("accept-language", "zh")];
    let told = post(&mut ann, &page, &[("verdict", "reject"), ("comment", "no")]).await;
    told.says(200, "已计入 1 票");
    assert_eq!(rig.status(&run).await, Status::Refused);
}
