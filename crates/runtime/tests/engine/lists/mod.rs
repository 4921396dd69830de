//! Lists, the inbox and the counts, against plain filters over every run.

mod world;

use std::collections::BTreeMap;

use interlock_runtime::*;
use rand::prelude::*;

use self::world::World;
use crate::lab::*;
use crate::rig::{HOUR, person, request};

const CUSTOMERS: [&str; 3] = ["c-1", "c-2", "c-3"];
const CALLERS: [&str; 2] = ["job", "cron"];

fn fits<T: PartialEq>(wanted: &Option<T>, found: &T) -> bool {
    wanted.iter().all(|wanted| wanted == found)
}

async fn all_pages<T>(
    limit: usize,
    page: impl AsyncFn(Option<String>) -> Result<Page<T>, Error>,
) -> Vec<T> {
    let (mut items, mut cursor) = (Vec::new(), None);
    for _ in 0..200 {
        let page = page(cursor).await.unwrap();
        assert!(page.items.len() <= limit);
        items.extend(page.items);
        cursor = page.next;
        if cursor.is_none() {
            return items;
        }
    }
    panic!("the pages never end")
}

#[tokio::test]
async fn every_filter_and_page_size_lists_the_runs_that_it_should() {
    let (mut world, mut listed) = (World::new(1).await, 0);
    for round in 0..250 {
        let limit = world.dice.random_range(1..12);
        let filter = RunFilter {
            batch: None,
            status: world.sometimes(&[
                Status::Waiting,
                Status::Refused,
                Status::Completed,
                Status::InDoubt,
            ]),
            workflow: world.some_text(&["refund", "mark"]),
            version: world.some_text(&["1.0.0", "1.1.0"]),
            caller: world.some_text(&CALLERS),
            subject: world.some_text(&CUSTOMERS),
            search: world.some_term(),
            attention: world.dice.random_ratio(1, 8),
            since: world.some_time(),
            until: world.some_time(),
            order: [RunOrder::Newest, RunOrder::Oldest][round % 2],
            cursor: None,
            limit: Some(limit),
        };
        let (desk, known) = world.seen_by(round % 5 == 0);
        let wanted = known.filter(|it| {
            let run = &it.run;
            fits(&filter.status, &run.status)
                && fits(&filter.workflow, &run.workflow)
                && fits(&filter.version, &run.version)
                && fits(&filter.caller, &run.caller)
                && fits(&filter.subject, &run.subject)
                && it.is_found_by(&filter.search)
                && (run.needs_attention || !filter.attention)
                && filter.since.is_none_or(|since| since <= it.began)
                && filter.until.is_none_or(|until| it.began < until)
        });
        let mut wanted = Vec::from_iter(wanted.map(|it| it.run.id));
        if filter.order == RunOrder::Newest {
            wanted.reverse();
        }
        let page = async |cursor| {
            desk.runs(RunFilter {
                cursor,
                ..filter.clone()
            })
            .await
        };
        let found = all_pages(limit, page).await;
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.id)),
            wanted,
            "{filter:?}"
        );
        listed += found.len();
    }
    assert!(listed > 1_000, "{listed}");
}

#[tokio::test]
async fn every_filter_and_page_size_lists_the_open_cards_soonest_to_expire_first() {
    let (mut world, mut listed) = (World::new(2).await, 0);
    for round in 0..120 {
        let limit = world.dice.random_range(1..12);
        let roles = [&["head"][..], &["finance", "head"], &["support"], &[]];
        let claims = [
            ClaimFilter::Unclaimed,
            ClaimFilter::By("Bo".into()),
            ClaimFilter::By("cy".into()),
        ];
        let filter = InboxFilter {
            batch: None,
            roles: (world.sometimes(&roles)).map(|roles| Actor::new("", roles).roles),
            workflow: world.some_text(&["refund", "mark"]),
            search: world.some_term(),
            claim: claims.get(round % 6).cloned().unwrap_or_default(),
            cursor: None,
            limit: Some(limit),
        };
        let (desk, known) = world.seen_by(round % 5 == 0);
        let cards =
            (known.filter(|it| it.is_found_by(&filter.search))).flat_map(|it| &it.run.approvals);
        let wanted = cards.filter(|card| {
            let may_decide =
                |role: &String| *role == card.role || card.escalated_to.as_ref() == Some(role);
            let claimant = card.claim.as_ref().map(|claim| claim.by.clone());
            fits(&filter.workflow, &card.workflow)
                && (filter.roles.iter()).all(|roles| roles.iter().any(may_decide))
                && match &filter.claim {
                    ClaimFilter::Any => true,
                    ClaimFilter::Unclaimed => claimant.is_none(),
                    ClaimFilter::By(name) => claimant == Some(name.to_lowercase()),
                }
        });
        let mut wanted = Vec::from_iter(wanted.map(|card| (card.expires_at, card.id)));
        wanted.sort();
        let page = async |cursor| {
            desk.inbox(&InboxFilter {
                cursor,
                ..filter.clone()
            })
            .await
        };
        let found = all_pages(limit, page).await;
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| (it.expires_at, it.id))),
            wanted,
            "{filter:?}"
        );
        listed += found.len();
    }
    let cards = || world.known.iter().flat_map(|it| &it.run.approvals);
    assert!(cards().any(|it| it.claim.is_some()) && cards().any(|it| it.escalated_to.is_some()));
    assert!(listed > 500, "{listed}");
}

fn tally<K: Ord>(counts: impl Iterator<Item = (K, usize)>) -> BTreeMap<K, usize> {
    let mut tally = BTreeMap::new();
    for (key, count) in counts.filter(|(_, count)| *count > 0) {
        *tally.entry(key).or_default() += count;
    }
    tally
}

#[tokio::test]
async fn the_overview_counts_outcomes_refusals_and_the_queue() {
    let world = World::new(3).await;
    for (is_held, first) in [(false, 0), (false, 50), (true, 0)] {
        let (since, (desk, known)) = (world.known[first].began, world.seen_by(is_held));
        let (overview, known) = (desk.overview(since).await.unwrap(), Vec::from_iter(known));
        let recent = || (known.iter().filter(|it| it.began >= since)).map(|it| &it.run);

        let outcomes = overview.outcomes.iter().flat_map(|it| {
            (it.runs.iter()).map(|(status, count)| ((&it.workflow, &it.version, *status), *count))
        });
        let wanted = recent().map(|run| ((&run.workflow, &run.version, run.status), 1));
        assert_eq!(tally(outcomes), tally(wanted));

        let refusals = overview.refusals.iter();
        assert!(refusals.clone().rev().is_sorted_by_key(|it| it.runs));
        let wanted = recent()
            .filter(|run| run.status == Status::Refused)
            .map(|run| {
                let reason = run.reason.as_ref().unwrap();
                ((&run.workflow, reason.kind, &reason.step), 1)
            });
        assert_eq!(
            tally(refusals.map(|it| ((&it.workflow, it.kind, &it.step), it.runs))),
            tally(wanted)
        );

        let queue = overview.queue.iter().flat_map(|lane| {
            assert_eq!(lane.open, lane.by_age.iter().sum::<usize>());
            let ages = lane.by_age.iter().enumerate();
            ages.map(|(age, count)| ((&lane.workflow, &lane.role, age), *count))
        });
        let wanted = known.iter().flat_map(|it| &it.run.approvals).map(|card| {
            let age = world.now.since(card.asked_at);
            let age = QUEUE_AGES.iter().filter(|bound| age >= **bound).count();
            ((&card.workflow, &card.role, age), 1)
        });
        assert_eq!(tally(queue), tally(wanted));

        let troubled = known.iter().filter(|it| it.run.needs_attention).count();
        assert!(troubled > 0 && overview.needing_attention == troubled);
    }
}

#[tokio::test]
async fn a_page_of_the_inbox_passes_over_claims_without_losing_a_card() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let mut last = None;
    for number in 0..=210 {
        lab.move_clock(1);
        let card = engine
            .start(&mark("a", true))
            .await
            .unwrap()
            .approvals
            .remove(0);
        if number < 210 {
            engine
                .claim(card.id, person("bo", "support"))
                .await
                .unwrap();
        }
        last = Some(card.id);
    }
    let filter = |cursor| InboxFilter {
        claim: ClaimFilter::Unclaimed,
        limit: Some(2),
        cursor,
        ..InboxFilter::default()
    };
    let found = all_pages(2, async |cursor| {
        engine.journal().inbox(&filter(cursor)).await
    })
    .await;
    assert_eq!(
        Vec::from_iter(found.iter().map(|card| card.id)),
        Vec::from_iter(last)
    );
    lab.move_clock(2 * HOUR);
    assert!(
        engine
            .journal()
            .inbox(&filter(None))
            .await
            .unwrap()
            .items
            .is_empty()
    );
}

#[tokio::test]
async fn a_search_finds_ids_in_numbers_and_lists_but_no_amount() {
    let mut lab = Lab::new();
    let fields = "invoice_no: { type: integer }, amount: { type: number }, parcel_ids: { type: array }, ask:";
    lab.edit("mark.yaml", "ask:", fields);
    let engine = lab.engine().await;
    let input = r#"{"order_id": "单-7", "invoice_no": 41, "amount": 42, "parcel_ids": ["P1", 43]}"#;
    engine.start(&request("mark", input)).await.unwrap();
    for (term, runs) in [
        ("单-7", 1),
        ("41", 1),
        ("42", 0),
        ("p1", 1),
        ("43", 1),
        ("单", 0),
    ] {
        let filter = RunFilter {
            search: Some(term.into()),
            ..RunFilter::default()
        };
        assert_eq!(
            engine.journal().runs(&filter).await.unwrap().items.len(),
            runs,
            "{term}"
        );
    }
}

#[tokio::test]
async fn bad_cursors_and_limits_are_refused() {
    let engine = Lab::new().engine().await;
    let (journal, long) = (engine.journal(), "9".repeat(1_000));
    let cursors =
        ["", "x", "-1", "1.x", "../meta", &long].map(|cursor| (Some(cursor.to_owned()), None));
    let limits = [0, MAX_PAGE_ITEMS + 1].map(|limit| (None, Some(limit)));
    for (cursor, limit) in cursors.into_iter().chain(limits) {
        let runs = RunFilter {
            cursor: cursor.clone(),
            limit,
            ..RunFilter::default()
        };
        let cards = InboxFilter {
            cursor: cursor.clone(),
            limit,
            ..InboxFilter::default()
        };
        let outcomes = [
            code(journal.runs(&runs).await),
            code(journal.inbox(&cards).await),
            code(journal.actions(cursor.as_deref(), limit).await),
        ];
        assert_eq!(outcomes, ["bad_text"; 3], "{cursor:?} {limit:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn actions_that_race_are_numbered_without_gaps_and_listed_newest_first() {
    let (engine, mut racing) = (Lab::new().engine().await, tokio::task::JoinSet::new());
    for number in 0..20 {
        let (engine, pause) = (engine.clone(), Pause::Caller(format!("job-{number}")));
        racing.spawn(async move { engine.pause(pause, ops(), None).await.unwrap() });
    }
    racing.join_all().await;
    let page =
        async |cursor: Option<String>| engine.journal().actions(cursor.as_deref(), Some(7)).await;
    let numbers = all_pages(7, page).await.into_iter().map(|it| it.number);
    assert!(numbers.eq((1..=20).rev()));
    assert_eq!(engine.pauses().await.unwrap().len(), 20);
}

#[tokio::test]
async fn a_list_and_the_overview_stop_at_their_bounds_and_say_so() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let real = engine.start(&mark("a", false)).await.unwrap();
    let summary = lab.store.get(&format!("run/{}", real.id)).await.unwrap();
    let summary = String::from_utf8(summary.unwrap().value)
        .unwrap()
        .replace("mark", "other");
    let later = |millis| real.started_at + std::time::Duration::from_millis(millis);
    let others = (1..=50_000).map(|millis| {
        let key = format!("run/{}", RunId::new(later(millis), [1; 10]));
        (key, Some(summary.clone().into_bytes()))
    });
    let commit = interlock_store::Commit {
        stream: "others".into(),
        set: others.collect(),
        ..Default::default()
    };
    lab.store.append(commit).await.unwrap();

    let filter = |cursor| RunFilter {
        workflow: Some("mark".into()),
        cursor,
        ..RunFilter::default()
    };
    let first = engine.journal().runs(&filter(None)).await.unwrap();
    assert!(first.items.is_empty() && first.next.is_some());
    let page = async |cursor: Option<String>| {
        engine
            .journal()
            .runs(&filter(cursor.or(first.next.clone())))
            .await
    };
    assert_eq!(all_pages(50, page).await[0].id, real.id);

    let desk = engine.desk(Principal::administrator(ops()));
    let overview = desk.overview(Time::default()).await.unwrap();
    assert!(overview.is_cut_short && overview.since > Time::default());
    assert_eq!(overview.outcomes[0].runs[&Status::Completed], 50_000);
}
