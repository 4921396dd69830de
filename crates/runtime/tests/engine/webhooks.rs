//! Runs that wait with `until`, and the events that wake and start runs.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use hmac::{Hmac, KeyInit, Mac};
use interlock_dag::{Arrival, Input};
use interlock_runtime::DeliveryOutcome::{Accepted, Ignored, Repeated};
use interlock_runtime::*;
use interlock_store::KeyRange;
use sha2::Sha256;

use crate::fragile_store::FragileStore;
use crate::lab::*;
use crate::rig::{HOUR, json, outcome, request};

const SETTINGS: &str = "
webhooks:
  pay:
    signature: stripe
    secret: [whsec_new, whsec_old]
    rules:
      - { if: event.type != 'other', wake: 'order:${{ event.order }}' }
      - if: event.type == 'disputed'
        start: mark
        subject: ${{ event.customer }}
        input: { order_id: '${{ event.order }}', ask: '${{ event.ask }}' }
  shop:
    signature: standard
    secret: whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw
    rules: [{ wake: '${{ event.test }}' }]
";

const WATCH: &str = "
name: watch
version: 1.0.0
input: { order_id: { type: string } }
steps:
  - id: sold
    call: look
    with: ${{ input }}
    until: result.owner == 'buyer'
    every: 1h
    expires: 3d
    wake_on: order:${{ input.order_id }}
";

fn lab() -> Lab {
    let mut lab = Lab::with_settings(SETTINGS);
    lab.sources
        .workflows
        .push(source_file("workflows/watch.yaml", WATCH));
    lab
}

fn watch(order: &str) -> StartRequest {
    request("watch", &format!(r#"{{"order_id": "{order}"}}"#))
}

fn sell(lab: &Lab) {
    lab.inject("look", Mishap::Returns(json(r#"{"owner": "buyer"}"#)));
}

fn event(id: &str, kind: &str) -> String {
    format!(r#"{{"id": "{id}", "type": "{kind}", "order": "o-77", "customer": "c-100"}}"#)
}

fn mac(key: &[u8], text: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key)
        .unwrap()
        .chain_update(text);
    mac.finalize().into_bytes().to_vec()
}

fn signed(secret: &str, seconds: i64, body: &str) -> String {
    hex::encode(mac(secret.as_bytes(), &format!("{seconds}.{body}")))
}

async fn deliver(engine: &Engine, body: &str) -> Result<Receipt, DeliveryError> {
    let now = engine.journal().now().millis() / 1_000;
    let header = format!("t={now},v1={}", signed("whsec_new", now, body));
    engine
        .deliver("pay", &[("Stripe-Signature", &header)], body.as_bytes())
        .await
}

async fn arrivals(engine: &Engine, run: RunId) -> Vec<Arrival> {
    let events = engine
        .journal()
        .history(run)
        .await
        .unwrap()
        .events
        .into_iter();
    Vec::from_iter(events.filter_map(|(_, event)| match event {
        Event::Heard(Input::Woken(arrival)) => Some(arrival),
        _ => None,
    }))
}

async fn pause_left(engine: &Engine, run: RunId) -> Duration {
    engine.idle().await;
    let run = engine.journal().run(run).await.unwrap();
    run.deadline.unwrap().since(engine.journal().now())
}

/// Each key with its value.
async fn kept(store: &dyn Store, prefixes: &[&str]) -> Vec<String> {
    let range = KeyRange {
        limit: usize::MAX,
        ..KeyRange::default()
    };
    let all = store.scan(&range).await.unwrap().into_iter();
    let wanted = all.filter(|(key, _)| prefixes.iter().any(|it| key.starts_with(it)));
    Vec::from_iter(wanted.map(|(key, it)| format!("{key} {}", String::from_utf8_lossy(&it.value))))
}

#[tokio::test]
async fn a_waiting_run_is_out_of_memory_and_polled_by_whichever_engine_runs() {
    let lab = lab();
    let run = lab.engine().await.start(&watch("o-77")).await.unwrap();
    assert!(matches!(run.waiting_for, Some(Wait::Until { .. })));
    for _ in 0..2 {
        lab.move_clock(36 * HOUR);
        let engine = lab.engine().await;
        engine.fire_timers().await.unwrap();
        engine.idle().await;
        assert_eq!(engine.live_runs()["watch"], 0);
    }
    let run = lab.engine().await.journal().run(run.id).await.unwrap();
    assert_eq!(outcome(&run), "refused expired sold");
    assert_eq!(lab.calls(), "look look look");
    assert!(kept(&*lab.store, &["awaits/", "due/"]).await.is_empty());
}

#[tokio::test]
async fn an_event_wakes_each_run_that_waits_for_it_and_no_other() {
    let lab = lab();
    let engine = lab.engine().await;
    let mut runs = Vec::new();
    for order in ["o-77", "o-77", "o-78"] {
        runs.push(engine.start(&watch(order)).await.unwrap().id);
    }
    (0..2).for_each(|_| sell(&lab));
    let receipt = deliver(&engine, &event("evt_1", "sold")).await.unwrap();
    assert_eq!(receipt.outcome, Accepted);
    for run in &runs[..2] {
        until_it_is(&engine, *run, Status::Completed).await;
        assert_eq!(
            arrivals(&engine, *run).await[0].id.as_deref(),
            Some("evt_1")
        );
    }
    assert!(arrivals(&engine, runs[2]).await.is_empty());
    assert_eq!(lab.calls_to("look").len(), 5);
}

#[tokio::test]
async fn an_event_is_not_lost_before_the_wait_as_it_begins_or_during_its_read() {
    for gate in [None, Some("awaiting"), Some("look")] {
        let lab = lab();
        let (engine, body) = (lab.engine().await, event("evt_1", "sold"));
        let starter = engine.clone();
        let start = async move { starter.start(&watch("o-77")).await.unwrap() };
        let run = match gate {
            None => {
                deliver(&engine, &body).await.unwrap();
                start.await
            }
            Some(gate) => {
                lab.gates.shut(gate);
                let run = tokio::spawn(start);
                lab.gates.until_reached(gate, 1).await;
                deliver(&engine, &body).await.unwrap();
                lab.gates.open(gate);
                run.await.unwrap()
            }
        };
        assert_eq!(pause_left(&engine, run.id).await.as_secs(), 1, "{gate:?}");
        assert_eq!(arrivals(&engine, run.id).await.len(), 1);
    }
}

#[tokio::test]
async fn deliveries_that_race_act_once() {
    let lab = lab();
    let engine = lab.engine().await;
    let waiting = engine.start(&watch("o-77")).await.unwrap().id;
    let mut racing = tokio::task::JoinSet::new();
    for engine in vec![engine.clone(); 12] {
        racing.spawn(async move { deliver(&engine, &event("evt_1", "disputed")).await.unwrap() });
    }
    let mut receipts = racing.join_all().await;
    receipts.retain(|receipt| receipt.outcome != Repeated);
    engine.idle().await;
    assert_eq!((receipts.len(), lab.calls_to("mark").len()), (1, 1));
    assert_eq!(arrivals(&engine, waiting).await.len(), 1);
    let started = engine
        .journal()
        .history(receipts[0].runs[0])
        .await
        .unwrap()
        .run;
    assert_eq!(started.start().caller.actor, Actor::new("webhook:pay", &[]));
    assert_eq!(started.start().event.as_deref(), Some("evt_1"));
}

#[tokio::test]
async fn a_crash_at_any_moment_loses_no_event_that_was_acknowledged_and_repeats_none() {
    let body = event("evt_1", "disputed").replace('}', r#", "ask": true}"#);
    for changes in 0.. {
        let (mut lab, store) = (lab(), Arc::new(FragileStore::default()));
        lab.store = store.clone();
        let engine = lab.engine().await;
        let waiting = engine.start(&watch("o-77")).await.unwrap().id;
        // So that nothing but the delivery itself can sync, and the crash finds a poll in flight.
        lab.gates.shut("look");
        store.stop_after(changes);
        let is_acknowledged = deliver(&engine, &body).await.is_ok();
        lab.store = store.after_crash(false).await;
        store.stop_after(0);
        lab.gates.open("look");
        engine.idle().await;

        let engine = lab.engine().await;
        let again = deliver(&engine, &body).await.unwrap().outcome;
        assert!(again == Repeated || !is_acknowledged, "{changes}");
        // It looks a little ahead, and a run's own clock has moved while the lab's stood still.
        engine.resume().await.unwrap();
        assert_eq!(pause_left(&engine, waiting).await.as_secs(), 1, "{changes}");
        assert_eq!(arrivals(&engine, waiting).await.len(), 1);
        assert_eq!(kept(&*lab.store, &["run/"]).await.len(), 2);
        if is_acknowledged {
            break;
        }
    }
}

#[tokio::test]
async fn only_a_fresh_signature_by_one_of_the_secrets_is_taken_and_a_refusal_leaves_nothing() {
    let lab = lab();
    let (engine, body) = (lab.engine().await, event("evt_1", "disputed"));
    let (now, before) = (1_800_000_000, kept(&*lab.store, &[""]).await);
    let at = |seconds| format!("t={seconds},v1={}", signed("whsec_old", seconds, &body));
    let good = signed("whsec_old", now, &body);
    let send = async |headers: &[&String], body: &str| {
        let headers = Vec::from_iter(headers.iter().map(|it| ("stripe-signature", it.as_str())));
        engine.deliver("pay", &headers, body.as_bytes()).await
    };
    let is_refused = |outcome| matches!(outcome, Err(DeliveryError::BadSignature(_)));
    for header in [
        String::new(),
        format!("t={now}"),
        format!("t={now},v1="),
        format!("t={now},v0={good}"),
        format!("t={now},v1={}", &good[..32]),
        format!("t={},v1={good}", now + 1),
        format!("t={now},t={now},v1={good}"),
        format!("t={now},v1={}", signed("whsec_other", now, &body)),
        format!("{},{}", at(now), "x".repeat(4_096)),
        at(now - 301),
        at(now + 301),
    ] {
        assert!(is_refused(send(&[&header], &body).await), "{header}");
    }
    assert!(is_refused(send(&[&at(now), &at(now)], &body).await));
    assert!(is_refused(send(&[&at(now)], &format!("{body} ")).await));
    assert!(is_refused(send(&[], "not JSON").await));
    assert_eq!(
        deliver(&engine, &event("evt_2", "other"))
            .await
            .unwrap()
            .outcome,
        Ignored
    );
    assert_eq!(kept(&*lab.store, &[""]).await, before);

    let several = format!("t={now},v1={},v1={good},v0=00", "0".repeat(64));
    assert_eq!(send(&[&several], &body).await.unwrap().outcome, Accepted);
    assert_eq!(
        send(&[&at(now - 300)], &body).await.unwrap().outcome,
        Repeated
    );
}

/// With the vector that the libraries of Standard Webhooks are tested by.
#[tokio::test]
async fn a_standard_webhook_is_known_by_its_signed_id() {
    let lab = lab();
    lab.move_clock(1_614_265_330 - 1_800_000_000);
    let (engine, body) = (lab.engine().await, r#"{"test": 2432232314}"#);
    let send = async |id: &str, signature: &str| {
        let signatures = format!("v1a,AAAA v1,AAAA v1,{signature}");
        let headers = [
            ("webhook-id", id),
            ("webhook-timestamp", "1614265330"),
            ("webhook-signature", &signatures),
        ];
        let receipt = engine.deliver("shop", &headers, body.as_bytes()).await;
        receipt.ok().map(|it| it.outcome)
    };
    let published = "g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
    assert_eq!(send("msg_2", published).await, None);
    for outcome in [Accepted, Repeated] {
        assert_eq!(
            send("msg_p5jXN8AQM9LWM0D4loKWxJek", published).await,
            Some(outcome)
        );
    }
    let key = BASE64_STANDARD
        .decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
        .unwrap();
    let other = BASE64_STANDARD.encode(mac(&key, &format!("msg_2.1614265330.{body}")));
    assert_eq!(send("msg_2", &other).await, Some(Accepted));
}

#[tokio::test]
async fn a_rule_that_fails_holds_up_no_other_and_acts_once_it_is_mended() {
    let mut lab = lab();
    let body = event("evt_1", "disputed").replace("customer", "buyer");
    let engine = lab.engine().await;
    let waiting = engine.start(&watch("o-77")).await.unwrap().id;
    let fault = deliver(&engine, &body).await.unwrap_err().to_string();
    assert!(
        fault.starts_with("rule 2 of this webhook: `subject`"),
        "{fault}"
    );
    for unusable in [
        "[",
        "{}",
        &event("a b", "sold"),
        &event("e", "disputed").replace("\"o-77\"", "7"),
    ] {
        let outcome = deliver(&engine, unusable).await;
        assert!(
            matches!(outcome, Err(DeliveryError::Unusable(_))),
            "{unusable}"
        );
    }
    engine.idle().await;
    assert_eq!(arrivals(&engine, waiting).await.len(), 1);

    lab.sources.settings.text = SETTINGS.replace("event.customer", "event.buyer");
    let engine = lab.engine().await;
    assert_eq!(deliver(&engine, &body).await.unwrap().runs.len(), 1);
    assert_eq!(arrivals(&engine, waiting).await.len(), 1);
}

#[tokio::test]
async fn the_first_rule_for_a_workflow_claims_it_even_if_it_fails() {
    let lab = Lab::with_settings(
        "
webhooks:
  pay:
    signature: stripe
    secret: whsec_new
    rules:
      - { if: event.partial, start: mark, subject: c-100, input: { order_id: '${{ event.part }}' } }
      - { start: mark, subject: c-100, input: { order_id: '${{ event.all }}' } }
",
    );
    let engine = lab.engine().await;
    let send = async |fields: &str| deliver(&engine, &format!(r#"{{"id": "e", {fields}}}"#)).await;
    for fields in [
        r#""partial": true, "part": 5, "all": "whole""#,
        r#""partial": true, "all": "whole""#,
        r#""partial": null, "part": "half", "all": "whole""#,
    ] {
        assert!(matches!(
            send(fields).await,
            Err(DeliveryError::Unusable(_))
        ));
        assert!(kept(&*lab.store, &["run/"]).await.is_empty(), "{fields}");
    }
    let receipt = send(r#""partial": true, "part": "half", "all": 9"#).await;
    let run = engine.journal().history(receipt.unwrap().runs[0]).await;
    let started = run.unwrap().run.start().input.clone();
    assert_eq!(started.get("order_id"), Some(&"half".into()));
}

#[tokio::test]
async fn nobody_acts_under_a_webhooks_name() {
    let lab = lab();
    let engine = lab.engine().await;
    let receipt = deliver(&engine, &event("evt_1", "disputed")).await;
    let run = receipt.unwrap().runs[0];
    for name in ["webhook:pay", " Webhook:pay"] {
        let by = Actor::new(name, &[]);
        let grant = Grant {
            name: name.into(),
            scopes: [Scope::Start].into(),
            roles: Vec::new(),
            workflows: None,
            customer: None,
            expires_at: None,
        };
        // As a token of an earlier version would have it, or `--as`.
        let desk = engine.desk(Principal::administrator(by.clone()));
        let request = StartRequest {
            by: by.clone(),
            ..watch("o-77")
        };
        let digest = interlock_core::Digest::of(["any"]);
        for refusal in [
            engine.create_token(grant, ops()).await.err(),
            engine.start(&request).await.err(),
            engine.confirm(run, digest, true, by).await.err(),
            desk.run(run).await.err(),
        ] {
            assert!(refusal.unwrap().to_string().contains("kept for webhooks"));
        }
    }
}

#[tokio::test]
async fn what_is_kept_of_events_names_none_of_them_and_ages_out() {
    let lab = lab();
    let (engine, store) = (lab.engine().await, &*lab.store);
    for number in 0..20 {
        deliver(&engine, &event(&format!("evt_{number}"), "sold"))
            .await
            .unwrap();
        lab.move_clock(MINUTE);
    }
    let all = kept(store, &[""]).await.concat();
    assert!(
        !["evt_", "o-77", "c-100", "whsec"]
            .iter()
            .any(|it| all.contains(it))
    );
    let _going = keep_going(&engine);
    let counts = async || {
        let count = async |prefix| kept(store, &[prefix]).await.len();
        [
            count("recent/").await,
            count("delivered/").await,
            count("fading/").await,
        ]
    };
    lab.move_clock(58 * MINUTE);
    eventually(async || counts().await == [1, 20, 21]).await;
    lab.move_clock(MINUTE);
    let late = engine.start(&watch("o-77")).await.unwrap().id;
    assert!(arrivals(&engine, late).await.is_empty());
    lab.move_clock(31 * 24 * HOUR);
    eventually(async || counts().await == [0, 0, 0]).await;
}
