//! What becomes of owed notices when their destination changes.

use super::*;
use crate::rig::HOUR;

const FROM_ENV: &str = "callbacks: { jobs: { url: '${{ env.HOOK }}', secret: '${{ env.KEY }}' } }";

/// A server with one notice that has failed once, and is due again when the clock is moved.
async fn owing(receiver: &Scripted) -> (Post, Server) {
    let post = Post::to(receiver).await;
    let server = post.serve().await;
    server.start(small_refund()).await;
    post.until_failures(1).await;
    (post, server)
}

#[tokio::test]
async fn a_rotated_secret_signs_what_was_owed() {
    let receiver = answering(&[500, 200]).await;
    let (mut post, server) = owing(&receiver).await;
    let settings =
        callbacks(&[("jobs", &receiver, "")]).replace("${{ env.KEY }}", &whsec(&[9; 24]));
    post.reload(&server, &settings).await.unwrap();
    post.rig.move_clock(HOUR);
    assert!(until_heard(&receiver, 2).await[1].is_signed_with(&[9; 24]));
}

#[tokio::test]
async fn a_new_url_gets_nothing_that_was_owed_to_the_old_and_going_back_loses_nothing() {
    let (old, new) = (answering(&[500, 200]).await, answering(&[200]).await);
    let (mut post, server) = owing(&old).await;
    let moved = callbacks(&[("jobs", &new, "")]);
    post.reload(&server, &moved).await.unwrap();
    post.rig.move_clock(71 * HOUR);
    let later = server.start(small_refund()).await;
    let calls = until_heard(&new, 1).await;
    lull().await;
    assert_eq!(calls[0].body["data"]["id"], later.id.to_string());
    assert_eq!((heard(&old).len(), heard(&new).len()), (1, 1));

    let restored = callbacks(&[("jobs", &old, "")]);
    post.reload(&server, &restored).await.unwrap();
    post.until_owed(0).await;
    assert_eq!((heard(&old).len(), post.given_up().await), (2, vec![]));
}

#[tokio::test]
async fn what_is_owed_to_a_removed_destination_is_given_up_after_three_days() {
    let receiver = answering(&[200]).await;
    let mut post = Post::to(&receiver).await;
    let engine = post.engine().await;
    for _ in 0..101 {
        engine.start(&refund("o-2002", "1")).await.unwrap();
    }
    post.configure("");
    let _server = post.serve().await;
    post.rig.move_clock(72 * HOUR);
    post.until_owed(0).await;
    let actions = post.given_up().await;
    let batches = actions.iter().map(|(to, _, lost)| (&to[..], lost.len()));
    assert!(batches.eq([("callbacks.jobs", 100), ("callbacks.jobs", 1)]));
    assert!(receiver.requests().is_empty());
}

#[tokio::test]
async fn a_narrowed_filter_drops_what_it_no_longer_asks_for() {
    let receiver = answering(&[500, 200]).await;
    let (mut post, server) = owing(&receiver).await;
    let narrowed = callbacks(&[("jobs", &receiver, "workflows: [cancel-order]")]);
    post.reload(&server, &narrowed).await.unwrap();
    post.rig.move_clock(HOUR);
    post.until_owed(0).await;
    assert_eq!(heard(&receiver).len(), 1);
}

#[tokio::test]
async fn what_a_store_of_0_2_0_owed_is_delivered() {
    let (receiver, mut post) = (answering(&[200]).await, Post::new(FROM_ENV).await);
    let (_folder, store) = crate::released::store_of("0.2.0");
    post.rig.store = store;
    post.began = post.rig.runs(Default::default()).await[2].updated_at;
    post.rig.move_clock(HOUR);
    post.env.insert("HOOK", receiver.url.clone());
    assert_eq!(post.owed().await.len(), 4);
    let _server = post.serve().await;
    post.until_owed(0).await;
    assert_eq!(until_heard(&receiver, 4).await.len(), 4);
}

#[tokio::test]
async fn notices_wait_for_a_server_that_has_the_variables() {
    let (receiver, mut post) = (answering(&[200]).await, Post::new(FROM_ENV).await);
    let server = post.serve().await;
    server.start(small_refund()).await;
    post.rig.move_clock(100 * HOUR);
    lull().await;
    assert_eq!(
        server.engine.in_force().problems(),
        ["`callbacks.jobs` cannot be used: set the environment variable HOOK"]
    );
    server.stop().await;

    post.env.insert("HOOK", receiver.url.clone());
    let _server = post.serve().await;
    assert!(until_heard(&receiver, 1).await[0].is_signed_with(&KEY));
}

#[tokio::test]
async fn values_from_the_environment_meet_the_rules_of_written_ones_and_are_not_quoted() {
    let chat = "chat: { room: { kind: slack, url: 'https://a.example' } }";
    for (variable, value, problem) in [
        ("HOOK", "ftp://hunter2.example", "not an address to post to"),
        (
            "HOOK",
            "https://a.example#hunter2",
            "not an address to post to",
        ),
        ("KEY", "hunter2", "is not `whsec_`"),
        ("DESK", "https://a.example/hunter2", "a whole site"),
    ] {
        let mut post = Post::new(&format!("{FROM_ENV}\n{chat}")).await;
        let text = &mut post.rig.sources.settings.text;
        *text = text.replace(CONSOLE, "${{ env.DESK }}");
        let sound = ["HOOK", "DESK"].map(|name| (name, CONSOLE.to_owned()));
        post.env.extend(sound);
        post.env.insert(variable, value.to_owned());
        let said = post.engine().await.in_force().problems().join("; ");
        assert!(
            said.contains(problem) && !said.contains("hunter2"),
            "{said}"
        );
    }
}

#[tokio::test]
async fn a_reload_that_would_make_a_destination_unusable_is_refused() {
    let receiver = answering(&[200]).await;
    let mut post = Post::to(&receiver).await;
    let server = post.serve().await;
    let refusal = post.reload(&server, FROM_ENV).await.unwrap_err();
    assert!(refusal.to_string().contains("variable HOOK"), "{refusal}");
    server.start(small_refund()).await;
    until_heard(&receiver, 1).await;
}
