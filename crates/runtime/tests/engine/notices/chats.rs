//! Messages to receivers that answer as Slack, Feishu and DingTalk are documented to.

use interlock_dag::Verdict;
use reqwest::Url;
use serde_json::json;

use super::*;
use crate::rig::{ADDRESS, HOUR, move_to, vote};

const SIGNED: &str = "secret: SECkey";

async fn saying(bodies: &[&str]) -> Scripted {
    let responses = bodies.iter().map(|body| response(200, "", body));
    Scripted::start(responses.collect(), 1).await
}

async fn accepting() -> Scripted {
    saying(&[r#"{"code": 0, "errcode": 0}"#]).await
}

/// From each one's kind, receiver and further keys.
fn chats(all: &[(&str, &Scripted, &str)]) -> String {
    let entry = |(number, (kind, to, more)): (usize, &(&str, &Scripted, &str))| {
        let url = format!("{}/hook?access_token=t", to.url);
        format!("  r{number}: {{ kind: {kind}, url: '{url}', {more} }}\n")
    };
    let entries = all.iter().enumerate().map(entry);
    format!("chat:\n{}", String::from_iter(entries))
}

/// The one message for a large refund, with the expiry and the link that it should give.
async fn announced(kind: &str, more: &str) -> (Post, Heard, String, String) {
    let room = accepting().await;
    let post = Post::new(&chats(&[(kind, &room, more)])).await;
    let server = post.serve().await;
    let card = server.start(large_refund()).await.approvals.remove(0);
    post.until_owed(0).await;
    let [message] = heard(&room).try_into().unwrap();
    let expiry = card.expires_at.to_string()[..16].replace('T', " ") + " UTC";
    let link = format!("{CONSOLE}/approvals/{}", card.id);
    (post, message, expiry, link)
}

/// The title and the role of each message to DingTalk.
fn gists(room: &Scripted) -> Vec<String> {
    let gist = |message: Heard| {
        let text = message.body["text"]["content"].as_str().unwrap();
        let lines = Vec::from_iter(text.lines());
        format!("{}; {}", lines[0], lines[2]).replace("Interlock: an approval ", "")
    };
    heard(room).into_iter().map(gist).collect()
}

#[tokio::test]
async fn slack_gets_plain_text_and_a_link() {
    let (_, message, expiry, link) = announced("slack", "").await;
    let title = "Interlock: an approval is needed";
    let words = format!("{title}\nWorkflow: refund\nRole: finance\nExpires: {expiry}");
    let link = format!("<{link}|Open the card>");
    let blocks = json!([
        {"type": "section", "text": {"type": "plain_text", "text": words}},
        {"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": true}},
    ]);
    let expected = json!({"text": title, "blocks": blocks, "unfurl_links": false});
    assert_eq!(message.body, expected);
}

#[tokio::test]
async fn feishu_gets_a_post_that_is_signed_in_its_body() {
    let (post, message, expiry, link) =
        announced("feishu", &format!("{SIGNED}, language: zh")).await;
    let seconds = post.seconds().to_string();
    let content = json!([
        [{"tag": "text", "text": "工作流：refund"}],
        [{"tag": "text", "text": "审批角色：finance"}],
        [{"tag": "text", "text": format!("到期时间：{expiry}")}],
        [{"tag": "a", "text": "查看审批", "href": link}],
    ]);
    let expected = json!({
        "timestamp": seconds,
        "sign": mac(format!("{seconds}\nSECkey").as_bytes(), ""),
        "msg_type": "post",
        "content": {"post": {"zh_cn": {"title": "Interlock：有新的审批待处理", "content": content}}},
    });
    assert_eq!(message.body, expected);
}

#[tokio::test]
async fn dingtalk_gets_text_that_is_signed_in_its_query() {
    let (post, message, expiry, link) = announced("dingtalk", SIGNED).await;
    let words = format!(
        "Interlock: an approval is needed\nWorkflow: refund\nRole: finance\nExpires: {expiry}\n{link}"
    );
    let expected = json!({"msgtype": "text", "text": {"content": words}});
    assert_eq!(message.body, expected);
    let millis = post.began.millis().to_string();
    let sign = mac(b"SECkey", &format!("{millis}\nSECkey"));
    let url = Url::parse(CONSOLE).unwrap().join(message.target()).unwrap();
    let query = [
        ("access_token", "t"),
        ("timestamp", &millis),
        ("sign", &sign),
    ];
    assert_eq!(json!(Vec::from_iter(url.query_pairs())), json!(query));
}

#[tokio::test]
async fn a_room_without_a_secret_gets_no_signature() {
    assert!(announced("feishu", "").await.1.body.get("sign").is_none());
    let (_, message, ..) = announced("dingtalk", "").await;
    assert_eq!(message.target(), "/hook?access_token=t");
}

#[tokio::test]
async fn an_error_under_status_200_is_a_failure() {
    let too_long = format!(r#"{{"code": 0, "msg": "{}"}}"#, "a".repeat(64 * 1024));
    for (kind, reply, pause) in [
        ("feishu", r#"{"code": 19021}"#, 5..=6),
        ("feishu", r#"{"code": 11232}"#, 60..=60),
        ("feishu", "ok", 5..=6),
        ("feishu", &too_long, 5..=6),
        ("dingtalk", r#"{"errcode": 310000}"#, 5..=6),
        ("dingtalk", r#"{"errcode": 130101}"#, 600..=600),
        ("dingtalk", r#"{"code": 0}"#, 5..=6),
    ] {
        let room = saying(&[reply]).await;
        let post = Post::new(&chats(&[(kind, &room, "")])).await;
        let server = post.serve().await;
        server.start(large_refund()).await;
        assert!(pause.contains(&post.until_failures(1).await), "{reply}");
    }
}

#[tokio::test]
async fn each_service_is_sent_to_at_its_own_pace() {
    let rooms = [accepting().await, accepting().await, accepting().await];
    let [slack, feishu, dingtalk] = &rooms;
    let post = Post::new(&chats(&[
        ("slack", slack, ""),
        ("feishu", feishu, ""),
        ("dingtalk", dingtalk, ""),
    ]))
    .await;
    post.run(large_refund()).await;
    post.run(large_refund()).await;
    let _server = post.serve().await;
    for (seconds, sent) in [
        (0, [1, 1, 1]),
        (1, [2, 2, 1]),
        (2, [2, 2, 1]),
        (1, [2, 2, 2]),
    ] {
        post.rig.move_clock(seconds);
        post.until_owed(6 - sent.iter().sum::<usize>()).await;
        lull().await;
        assert_eq!(rooms.each_ref().map(|room| heard(room).len()), sent);
    }
}

#[tokio::test]
async fn reminders_and_escalations_reach_the_rooms_of_their_roles() {
    let rooms = [accepting().await, accepting().await, accepting().await];
    let [finance, leads, all] = &rooms;
    let mut post = Post::new(&chats(&[
        ("dingtalk", finance, "roles: [finance]"),
        ("dingtalk", leads, "roles: [lead]"),
        ("dingtalk", all, ""),
    ]))
    .await;
    let clocks = "expires: 72h\n      remind: 1h\n      escalate: { role: lead, after: 2h }";
    post.rig.edit("refund.yaml", "expires: 72h", clocks);
    let tools = &mut post.rig.sources.tools.as_mut().unwrap().text;
    *tools = tools.replace("_by: finance", "_by: { role: finance, escalate_to: lead }");
    let server = post.serve().await;
    server.start(large_refund()).await;
    for (seconds, messages) in [(0, 1), (HOUR + 60, 2), (HOUR, 3), (HOUR, 4)] {
        post.rig.move_clock(seconds);
        until_heard(all, messages).await;
        post.until_owed(0).await;
    }

    let (opened, escalated) = ("is needed; Role: finance", "was escalated; Role: lead");
    let first = "is still waiting; Role: finance";
    let both = "is still waiting; Role: finance or lead";
    assert_eq!(gists(finance), [opened, first, both, both]);
    assert_eq!(gists(leads), [escalated, both]);
    assert_eq!(gists(all), [opened, first, escalated, both]);
}

#[tokio::test]
async fn a_card_that_was_decided_or_has_expired_is_not_announced() {
    let room = accepting().await;
    let post = Post::new(&chats(&[("slack", &room, "")])).await;
    let decided = post.run(large_refund()).await;
    let engine = post.engine().await;
    vote(&engine, &decided, Verdict::Reject).await.unwrap();
    post.run(move_to("o-1002", ADDRESS)).await;
    post.rig.move_clock(25 * HOUR);
    let open = post.run(large_refund()).await;
    assert_eq!(post.owed().await.len(), 3);

    let _server = post.serve().await;
    post.until_owed(0).await;
    let [message] = heard(&room).try_into().unwrap();
    assert!(message.text.contains(&open.approvals[0].id.to_string()));
}

#[tokio::test]
async fn a_role_cannot_mention_anyone() {
    let room = accepting().await;
    let mut post = Post::new(&chats(
        &["slack", "feishu", "dingtalk"].map(|kind| (kind, &room, "")),
    ))
    .await;
    let role = "'<!channel> @all'";
    post.rig
        .edit("refund.yaml", "role: finance", &format!("role: {role}"));
    let tools = &mut post.rig.sources.tools.as_mut().unwrap().text;
    *tools = tools.replace("_by: finance", &format!("_by: {role}"));
    let server = post.serve().await;
    server.start(large_refund()).await;
    for Heard { text, .. } in until_heard(&room, 3).await {
        assert!(text.contains("＜！channel＞ ＠all"), "{text}");
        assert!(!text.contains("<!") && !text.contains('@'), "{text}");
    }
}

#[tokio::test]
async fn a_confirmation_is_told_to_the_caller_each_time_it_is_asked_and_to_no_room() {
    let (room, host) = (accepting().await, answering(&[200]).await);
    let settings = chats(&[("slack", &room, "")]) + &callbacks(&[("host", &host, "")]);
    let post = Post::new(&settings).await;
    let server = post.serve().await;
    let first = server.start(rig::proposed(small_refund())).await;
    post.until_owed(0).await;
    post.rig
        .shop
        .edit_order("o-1005", |order| order.refunded = 2.into());
    let second = rig::agree(&server.engine, &first).await.unwrap();
    post.until_owed(0).await;
    let told = heard(&host)
        .into_iter()
        .map(|call| call.body["data"]["confirmation"].clone());
    assert_eq!(
        Vec::from_iter(told),
        [first, second].map(|run| json!(run.confirmation.unwrap()))
    );
    assert!(heard(&room).is_empty());
}
