//! Lists, traces and counts of conversations.

use std::collections::BTreeMap;
use std::time::Duration;

use interlock_store::Commit;

use super::*;
use crate::lab::code;
use crate::rig::{HOUR, json, refund};

pub(super) fn auditor(talk: &Talk) -> Desk {
    talk.engine.desk(Principal {
        scopes: [Scope::Audit].into(),
        ..host_named("auditor")
    })
}

async fn another(talk: &Talk, new: NewConversation) -> Talk {
    Talk {
        id: talk.desk.open_conversation(&new).await.unwrap().id,
        engine: talk.engine.clone(),
        desk: talk.desk.clone(),
    }
}

/// An hour apart: a query, a stranger's order, and a message that nothing fits.
async fn three_talks(stage: &Stage) -> [Talk; 3] {
    let query = stage.talk().await;
    query.say("order-query", "where is it").await;
    stage.rig.move_clock(HOUR);
    let denied = another(&query, NewConversation::with("c-300")).await;
    denied.say("order-query", "where is it").await;
    stage.rig.move_clock(HOUR);
    let refused = another(&query, NewConversation::with("c-100")).await;
    let joke = refused.desk.say(refused.id, "tell me a joke", None).await;
    assert_eq!(joke.unwrap().answer.unwrap().kind, AnswerKind::NothingFits);
    [query, denied, refused]
}

async fn stage() -> Stage {
    let query = [calls("order_query", &order("o-1004")), says("So.")];
    let mut replies = [query.clone(), query].concat();
    // Routing's second opinion, if it is asked for.
    replies.push(says("none"));
    Stage::new(replies).await
}

#[tokio::test]
async fn every_filter_gives_its_conversations_newest_first_on_pages_of_any_size() {
    let stage = stage().await;
    let talks = three_talks(&stage).await;
    let (desk, [query, denied, refused]) = (auditor(&talks[0]), talks.map(|talk| talk.id));
    for (filter, wanted) in [
        (literal!({}), vec![refused, denied, query]),
        (literal!({"subject": "c-100"}), vec![refused, query]),
        (literal!({"subject": "c-1"}), vec![]),
        (literal!({"denied": true}), vec![denied]),
        (literal!({"refused": true}), vec![refused]),
        (literal!({"skill": "order-query"}), vec![denied, query]),
        (literal!({"subject": "c-100", "denied": true}), vec![]),
    ] {
        for limit in [1, 2, 50] {
            let mut filter: ConversationFilter = serde_json::from_value(filter.clone()).unwrap();
            filter.limit = Some(limit);
            let mut found = Vec::new();
            loop {
                let page = desk.conversations(&filter).await.unwrap();
                assert!(page.items.len() <= limit);
                found.extend(page.items.iter().map(|it| it.id));
                filter.cursor = page.next;
                if filter.cursor.is_none() {
                    break;
                }
            }
            assert_eq!(found, wanted, "{filter:?}");
        }
    }
    let lost = ConversationFilter {
        cursor: Some("nowhere".into()),
        ..ConversationFilter::default()
    };
    assert_eq!(code(desk.conversations(&lost).await), "bad_text");
}

#[tokio::test]
async fn usage_counts_the_conversations_that_began_in_its_period() {
    let stage = stage().await;
    let [query, denied, _] = three_talks(&stage).await;
    let desk = auditor(&query);
    let all = desk.skill_usage(Time::from_millis(-1 << 45)).await.unwrap();
    assert_eq!((all.conversations, all.messages, all.refused), (3, 3, 1));
    assert_eq!(
        (all.refusal_rate, all.asked_rate),
        (Some(1. / 3.), Some(0.))
    );
    assert_eq!(all.denials, [(DenialKind::Data, 1)].into());
    let spent = stage.model.requests().len() as f64;
    assert_eq!(
        (all.prompt_tokens_per_turn, all.completion_tokens_per_turn),
        (Some(spent * 300. / 2.), Some(spent * 20. / 2.))
    );
    let top = &all.skills[0];
    let uses = [("order.list".into(), 0), ("order.query".into(), 2)];
    assert_eq!(
        (&*top.name, top.triggers, &top.uses),
        ("order-query", 2, &BTreeMap::from(uses))
    );
    let others = stage.project.skills().keys().filter(|it| **it != top.name);
    assert!(all.never_triggered.iter().eq(others));
    assert_eq!(all.never_used["order-query"], ["order.list"]);
    assert_eq!(all.never_used["refund"], ["refund"]);

    let began = desk.conversation(denied.id).await.unwrap().started_at;
    let later = desk.skill_usage(began - Duration::from_mins(1)).await;
    let later = later.unwrap();
    assert_eq!((later.conversations, later.skills[0].triggers), (2, 1));
    let none = desk.skill_usage(began + Duration::from_hours(2)).await;
    let none = none.unwrap();
    assert_eq!((none.conversations, none.refusal_rate), (0, None));
}

#[tokio::test]
async fn usage_says_when_its_period_has_too_many_conversations() {
    let stage = Stage::new(Vec::new()).await;
    let talk = stage.talk().await;
    let (store, stream) = (&stage.rig.store, format!("conversation/{}", talk.id));
    let summary = store.get(&stream).await.unwrap().unwrap().value;
    let older = (1..=100_000).map(|millis| {
        let id = ConversationId::new(Time::from_millis(millis), [1; 10]);
        (format!("conversation/{id}"), Some(summary.clone()))
    });
    let commit = Commit {
        stream: "filler".into(),
        stream_length: 0,
        records: Vec::new(),
        expect: Vec::new(),
        set: older.collect(),
    };
    store.append(commit).await.unwrap();
    let usage = auditor(&talk).skill_usage(Time::default()).await.unwrap();
    assert_eq!(
        (usage.conversations, usage.is_cut_short, usage.since),
        (100_000, true, Time::from_millis(1))
    );
}

#[tokio::test]
async fn a_host_cannot_tell_a_strangers_order_from_one_that_does_not_exist() {
    let asking = |id| [calls("order_query", &order(id)), says("So.")];
    let stage = Stage::new([asking("o-2001"), asking("o-9999")].concat()).await;
    let withheld = stage.talk().await;
    withheld.say("order-query", "where is it").await;
    let missing = another(&withheld, NewConversation::with("c-100")).await;
    missing.say("order-query", "where is it").await;
    let tally = async |desk: &Desk, talk: &Talk| desk.conversation(talk.id).await.unwrap().tally;
    let (host, auditor) = (&missing.desk, auditor(&missing));
    assert_eq!(tally(host, &withheld).await, tally(host, &missing).await);
    let visit = NewConversation {
        session: Some("visit".into()),
        ..NewConversation::with("c-100")
    };
    let again = host.open_conversation(&visit).await.unwrap();
    assert_eq!((again.id, again.tally.denials.len()), (withheld.id, 0));
    assert_ne!(
        tally(&auditor, &withheld).await,
        tally(&auditor, &missing).await
    );
}

#[tokio::test]
async fn a_run_leads_to_the_conversation_that_proposed_it_and_to_no_other() {
    let stage = Stage::new(vec![calls("propose_refund", REFUND)]).await;
    let named = stage.talk().await;
    let nameless = another(&named, NewConversation::with("c-100")).await;
    let desk = auditor(&named);
    for talk in [&named, &nameless] {
        let run = talk.say("refund", "pay").await.answer.unwrap().run.unwrap();
        assert_eq!(desk.conversation_of(run).await.unwrap(), Some(talk.id));
    }
    let new = NewConversation {
        channel: Some(Channel::Agent),
        session: Some("visit".into()),
        ..NewConversation::with("c-100")
    };
    let agent = another(&named, new).await;
    let (name, args) = ("propose_refund".into(), json(REFUND));
    let turn = agent.desk.call(agent.id, ToolCall { name, args }).await;
    let run = turn.unwrap().answer.unwrap().run.unwrap();
    assert_eq!(desk.conversation_of(run).await.unwrap(), Some(agent.id));

    let posing = StartRequest {
        session: Some(nameless.id.to_string()),
        proposed: true,
        ..refund("o-1005", "1")
    };
    let run = named.engine.start(&posing).await.unwrap().id;
    assert_eq!(desk.conversation_of(run).await.unwrap(), None);
}
