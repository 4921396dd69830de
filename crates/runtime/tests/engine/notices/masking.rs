//! A canary in each kind of sensitive field, against every outlet.

use interlock_runtime::ToolError::{Rejected, TryAgain, Unknown};
use interlock_runtime::{Edit, InboxFilter, Principal, RunFilter, Status, Verdict};
use metrics_exporter_prometheus::PrometheusBuilder;

use super::log::Log;
use super::*;
use crate::lab::Mishap::{Fails, Returns};
use crate::lab::{Lab, keep_going, ops, source_file};
use crate::rig::{json, proposed, request, vote};

/// In the workflow's input, in the input of an edit, in a read's result, in a write's arguments
/// alone, and in its result.
const CANARIES: [&str; 5] = ["Larkspur", "Quillon", "5035550142", "Marrowby", "Vexholm"];

const TOOLS: &str = "
look:
  effect: read
  function: look
  retry: { backoff: 1ms }
  input: { order_id: { type: string } }
  output:
    owner: { type: string }
    contacts: { type: array, optional: true, items: { properties: { phone: { type: string, sensitive: true } } } }
pay:
  effect: write
  function: pay
  retry: { backoff: 1ms }
  input: { order_id: { type: string }, to: { type: string }, holder: { type: string, sensitive: true } }
  output: { receipt: { type: string, sensitive: true } }
  lock: order:${{ args.order_id }}
  requires: []
";

const WORKFLOW: &str = "
name: send
version: 1.0.0
input:
  order_id: { type: string }
  street: { type: string, sensitive: true }
  holder: { type: string }
  stop_at: { type: string }
steps:
  - { id: order, call: look, with: { order_id: '${{ input.order_id }}' } }
  - { id: phone, let: \"has(steps.order.contacts) ? steps.order.contacts[0].phone : ''\" }
  - id: early
    gate: input.stop_at != 'early'
    refusal: Not to ${{ input.street }}; we will ring ${{ steps.phone }}.
  - id: agreed
    if: caller.proposed
    confirm: { show: { ring: '${{ steps.phone }}' } }
  - id: review
    if: input.stop_at == 'card'
    approval: { role: support, expires: 1h, show: { note: 'Ring ${{ steps.phone }}' } }
  - id: pay
    call: pay
    with: { order_id: '${{ input.order_id }}', to: '${{ input.street }}', holder: '${{ input.holder }}' }
  - { id: late, gate: input.stop_at != 'late', refusal: 'Sent as ${{ steps.pay.receipt }}.' }
output:
  told: ${{ steps.pay.receipt }} to ${{ input.street }}, ${{ steps.phone }}
";

fn lab() -> Lab {
    let mut lab = Lab::new();
    lab.sources.tools = Some(source_file("tools.yaml", TOOLS));
    lab.sources.workflows = vec![source_file("workflows/send.yaml", WORKFLOW)];
    lab
}

fn input(order: &str, street: &str, stop_at: &str) -> String {
    let holder = if stop_at == "early" {
        ""
    } else {
        "Ada Marrowby"
    };
    format!(
        r#"{{"order_id": "{order}", "street": "14 {street} Lane", "holder": "{holder}", "stop_at": "{stop_at}"}}"#
    )
}

fn send(lab: &Lab, order: &str, stop_at: &str) -> StartRequest {
    let contacts = r#"{"owner": "c-100", "contacts": [{"phone": "5035550142"}]}"#;
    lab.inject("look", Returns(json(contacts)));
    request("send", &input(order, "Larkspur", stop_at))
}

fn canaries_in(text: &str) -> Vec<&'static str> {
    let text = text.to_lowercase();
    let found = CANARIES.into_iter();
    found
        .filter(|it| text.contains(&it.to_lowercase()))
        .collect()
}

fn as_text(view: &impl serde::Serialize) -> String {
    serde_json::to_string(view).unwrap()
}

/// Leaves a run in every state whose view holds data.
async fn run_to_every_end(lab: &Lab, engine: &Engine) -> Vec<RunView> {
    let receipt = || Returns(json(r#"{"receipt": "Vexholm-7"}"#));
    let quote =
        || "no 14 LARKSPUR LANE for \"Ada Marrowby\" on 503-555-0142 (5035550142)".to_owned();
    let mut runs = Vec::new();
    for (order, stop_at, mishaps, ends) in [
        ("a", "early", vec![], Status::Refused),
        (
            "b",
            "",
            vec![Fails(TryAgain(quote())), receipt()],
            Status::Completed,
        ),
        ("c", "late", vec![receipt()], Status::Refused),
        ("d", "", vec![Fails(Rejected(quote()))], Status::Failed),
        ("e", "", vec![Fails(Unknown(quote()))], Status::InDoubt),
        ("f", "card", vec![], Status::Waiting),
    ] {
        mishaps.into_iter().for_each(|it| lab.inject("pay", it));
        let run = engine.start(&send(lab, order, stop_at)).await.unwrap();
        assert_eq!(run.status, ends, "{run:?}");
        runs.push(run);
    }
    // The phone number is gone from its second reading, and the first street from its input.
    let card = &runs[5].approvals[0];
    let edit = Edit {
        approval: card.id,
        digest: card.digest,
        input: json(&input("f", "Quillon", "card")),
        by: rig::person("olga", "support"),
        comment: None,
    };
    runs[5] = engine.edit(edit).await.unwrap();
    runs.push(engine.start(&proposed(send(lab, "g", ""))).await.unwrap());
    assert!(runs[6].confirmation.is_some());
    runs
}

#[tokio::test]
async fn no_canary_reaches_a_log_a_list_a_notice_a_metric_or_a_key() {
    let log = Log::capture();
    let recorder = PrometheusBuilder::new().build_recorder();
    let _metrics = metrics::set_default_local_recorder(&recorder);

    let (mut lab, jobs, room) = (lab(), answering(&[200]).await, answering(&[200]).await);
    lab.sources.settings.text = format!(
        "server: {{ url: '{CONSOLE}' }}\nchat: {{ room: {{ kind: slack, url: '{}' }} }}\n{}",
        room.url,
        callbacks(&[("jobs", &jobs, "")])
    );
    let host = lab.host().with_env(|_| Some(whsec(&KEY)));
    let engine = rig::open(lab.store.clone(), &lab.sources, host)
        .await
        .unwrap();
    let runs = run_to_every_end(&lab, &engine).await;
    let going = keep_going(&engine);
    let called_back = until_heard(&jobs, 8).await;
    let posted = until_heard(&room, 1).await;
    going.abort();

    let desk = engine.desk(Principal::administrator(ops()));
    let keys = interlock_store::KeyRange {
        limit: usize::MAX,
        ..Default::default()
    };
    let keys = lab.store.scan(&keys).await.unwrap().into_iter();
    let texts = |all: Vec<Heard>| String::from_iter(all.into_iter().map(|it| it.text));
    for (outlet, text, witness) in [
        ("log", log.text(), "pay gave no reply: no [masked]"),
        (
            "runs",
            as_text(&desk.runs(RunFilter::default()).await.unwrap()),
            "Not to [masked]; we will ring [masked].",
        ),
        (
            "inbox",
            as_text(&desk.inbox(&InboxFilter::default()).await.unwrap()),
            r#""order_id":"f","to":"[masked]""#,
        ),
        (
            "one listed run",
            as_text(&desk.listed_run(runs[2].id).await.unwrap()),
            "Sent as [masked].",
        ),
        (
            "callbacks",
            texts(called_back),
            "[masked] to [masked], [masked]",
        ),
        ("chat", texts(posted), "an approval is needed"),
        (
            "metrics",
            recorder.handle().render(),
            "interlock_refusals_total",
        ),
        (
            "keys",
            keys.map(|(key, it)| key + &String::from_utf8_lossy(&it.value))
                .collect(),
            "find/",
        ),
    ] {
        assert!(
            canaries_in(&text).is_empty() && text.contains(witness),
            "{outlet}: {text}"
        );
    }

    let mut whole = Vec::new();
    for run in &runs {
        whole.push(desk.run(run.id).await.unwrap());
    }
    assert_eq!(canaries_in(&as_text(&whole)), CANARIES);
    assert_eq!(
        canaries_in(&as_text(&desk.history(runs[5].id).await.unwrap())),
        CANARIES[..4]
    );
    let card = desk.card(runs[5].approvals[0].id).await.unwrap();
    assert_eq!(
        canaries_in(&as_text(&card.changes)),
        ["Quillon", "Marrowby"]
    );
    vote(&engine, &runs[5], Verdict::Approve).await.unwrap();
    let sent = lab.calls_to("pay").pop().unwrap().args;
    assert_eq!(canaries_in(&sent.to_string()), ["Quillon", "Marrowby"]);
}

#[tokio::test]
async fn a_mark_counts_whether_it_is_in_a_runs_own_files_or_in_todays() {
    let (mut lab, marked) = (lab(), lab().files());
    let files = lab
        .sources
        .tools
        .iter_mut()
        .chain(&mut lab.sources.workflows);
    files.for_each(|file| file.text = file.text.replace(", sensitive: true", ""));
    let engine = lab.engine().await;
    let listed = async || {
        canaries_in(&as_text(
            &engine.journal().runs(&RunFilter::default()).await.unwrap(),
        ))
    };
    engine.start(&send(&lab, "a", "early")).await.unwrap();
    assert_eq!(listed().await, ["Larkspur", "5035550142"]);
    engine.load(&marked).await.unwrap();
    assert!(listed().await.is_empty());

    let newer = engine.start(&send(&lab, "b", "early")).await.unwrap();
    engine.load(&lab.files()).await.unwrap();
    let desk = engine.desk(Principal::administrator(ops()));
    assert!(canaries_in(&as_text(&desk.listed_run(newer.id).await.unwrap())).is_empty());
}
