//! Random histories. Files that decide the same must change nothing, whatever befell the runs.

use std::collections::BTreeSet;
use std::time::Duration;

use interlock_audit::ExportFilter;
use interlock_dag::{Input, Pause, Reply, Request, Resolution, Verdict};
use serde_json::json;

use super::world::*;
use super::*;

const SEEDS: u64 = 12;
const WORKFLOWS: [&str; 6] = [
    "refund",
    "undoing",
    "probing",
    "branching",
    "nudging",
    "asking",
];

/// SplitMix64, so that a failure is told by its seed alone.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }
}

fn files() -> Files {
    let (tell, aside) = (call("notice", "tell", ""), call("aside", "unkeyed", ""));
    let side =
        "\n- { id: second, needs: [covered], approval: { role: finance, count: 2, expires: 9h } }";
    let nudged = REVIEW.replace("5h", "5h, remind: 1h, escalate: { role: head, after: 20s }");
    let pausing = "\n- { id: brake, limit: { per: all, max: 1, window: 1h, then: pause } }";
    let again = "\n- { id: again, needs: [covered], confirm: { expires: 2h } }";
    let join = call("join", "risk", "needs: [settle, aside]");
    let parallel = call("beside", "risk", "needs: []");
    Files::of(&[ORDER, RISK, DAILY, &tell, REVIEW, PAY, RECEIPT])
        .and(
            "undoing",
            &[
                ORDER,
                HOLD,
                pausing,
                LINES,
                &aside,
                &tell,
                "\nexcludes: [refund]",
            ],
        )
        .and(
            "probing",
            &[
                ORDER,
                DAILY,
                &call("asked", "probed", ""),
                side,
                &aside,
                &parallel,
            ],
        )
        .and(
            "branching",
            &[ORDER, REVIEW, LINES, PAY, side, &aside, &join],
        )
        .and("nudging", &[ORDER, DAILY, &nudged, HOLD, PAY])
        .and(
            "asking",
            &[ORDER, AGREE, DAILY, REVIEW, HOLD, PAY, again, &aside],
        )
        .edit("max: 9000", "max: 700")
}

/// Every step has another name, and every file another digest.
fn renamed(files: &Files) -> Files {
    let steps = "fetch mine wanted covered score safe daily review agree reserve lines settle notice aside second brake again join beside asked";
    let rename = |files: Files, step| files.edit(step, &format!("{step}_2"));
    let files = steps.split(' ').fold(files.clone(), rename);
    files
        .edit("settle_2: 5s", "settle: 5s")
        .edit("\nversion: 1.0.0", " # a comment\nversion: 1.0.1")
        .edit("\nrisk:", "\n# a comment\nrisk:")
}

fn answer(world: &mut World, run: usize, request: &Request, fault: usize) {
    let reply = match fault {
        0 | 1 => Reply::Lost {
            cause: "reset".into(),
        },
        2 => answered(400, json!({})),
        3 => Reply::NotSent {
            cause: "refused".into(),
        },
        4 => Reply::Answered {
            status: 429,
            body: interlock_dag::Body::Empty,
            retry_at: Some(world.now + Duration::from_secs(100)),
        },
        5 if request.write.is_some() => answered(200, json!({})),
        _ => world.usual_reply(request),
    };
    world.reply(run, request, reply);
}

fn act(world: &mut World, dice: &mut Dice) {
    let going = (0..world.runs.len()).filter(|run| !world.runs[*run].status().has_ended());
    let going = Vec::from_iter(going);
    if going.is_empty() || dice.below(25) == 0 {
        world.proposed = dice.below(4) == 0;
        world.session = [None, Some("s")][dice.below(2)];
        let (order, amount) = (
            format!("A{}", dice.below(5)),
            50 + 70 * dice.below(4) as u32,
        );
        world.begin(WORKFLOWS[dice.below(WORKFLOWS.len())], &order, amount);
        return;
    }
    // Often no time passes, so that runs meet within a millisecond.
    world.now = world.now + Duration::from_millis([0, 0, 7, 400][dice.below(4)]);
    let (run, by) = (going[dice.below(going.len())], person("ops"));
    let requests = world.requests(run);
    let input = match dice.below(60) {
        0..=30 if world.runs[run].awaited_clearance().is_some() => Input::Cleared {
            backend: "shop".into(),
            waited_long: dice.below(5) == 0,
        },
        0..=44 if !requests.is_empty() => {
            let request = &requests[dice.below(requests.len())];
            let fault = dice.below(if request.write.is_some() { 14 } else { 40 });
            return answer(world, run, request, fault);
        }
        0..=24 if world.confirm(run, dice.below(12) > 0) => return,
        0..=24 if world.vote(run, ["ann", "bob"][dice.below(2)], Verdict::Approve) => return,
        25..=27 if world.edit(run, 60 + 90 * dice.below(3) as u32) => return,
        28 if world.vote(run, "ann", Verdict::Reject) => return,
        29..=31 if world.card(run).is_some() => {
            let approval = world.card(run).unwrap().id;
            match dice.below(2) {
                0 => Input::Claim {
                    approval,
                    by: person("eve"),
                },
                _ => Input::Release {
                    approval,
                    by: person("eve"),
                },
            }
        }
        32..=38 if world.runs[run].view().in_doubt.is_some() => Input::Resolve {
            by,
            resolution: match dice.below(3) {
                0 => Resolution::NotApplied,
                _ => Resolution::Applied {
                    result: value(json!({"receipt": "r2"})),
                },
            },
            comment: "looked".into(),
            digest: world.runs[run].view().in_doubt.map(|doubt| doubt.digest),
        },
        0..=44 => {
            let is_near = |at: &interlock_core::Time| {
                at.since(world.now).as_secs() < 200 || dice.below(12) == 0
            };
            let deadline = world.runs[run].deadline().filter(is_near);
            world.now = world.now.max(deadline.unwrap_or_default());
            Input::Wake
        }
        45 | 46 => {
            world.pass([0, 5, 40, 2 * HOUR][dice.below(4)]);
            world.give(run, Input::Restart);
            Input::Wake
        }
        47..=50 => {
            let any = dice.below(world.runs.len());
            world.give(any, Input::Retry { by: Some(by) });
            return;
        }
        51 => [Input::Cancel { by, comment: None }, Input::Wake][dice.below(2)].clone(),
        52 => {
            let any = dice.below(world.runs.len());
            world.give(any, Input::Acknowledge { by, comment: None });
            return;
        }
        53 => {
            let tool = ["pay", "keep", "reverse"][dice.below(3)];
            world.paused.insert(Pause::Tool(tool.into()));
            return;
        }
        54..=56 => return world.paused.clear(),
        _ => {
            world.left = [500, 500, 400, 0, 150, 500][dice.below(6)];
            world.risk = ["low", "low", "low", "high"][dice.below(4)];
            return;
        }
    };
    world.give(run, input);
}

#[test]
fn files_that_decide_the_same_change_no_run_of_any_history() {
    let files = files();
    let candidates = [files.candidate(), renamed(&files).candidate()];
    let (mut kinds, mut statuses) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..SEEDS {
        let (mut world, mut dice) = (World::new(&files), Dice(seed));
        (0..400).for_each(|_| act(&mut world, &mut dice));
        world.pass([0, 100 * HOUR][dice.below(2)]);
        kinds.extend(world.kinds());
        statuses.extend(world.runs.iter().map(|run| run.status()));
        // Some of the runs that drew on the limits are not there to be counted.
        let kept = |run| match (seed % 3, run % 4) {
            (1, 0) => Kept::Nothing,
            (2, 1) => Kept::Erased,
            _ => Kept::Whole,
        };
        let export = world.export_of(ExportFilter::default(), kept);
        for (which, candidate) in candidates.iter().enumerate() {
            let found = play(&export, candidate);
            assert_eq!(changes(&found), [""; 0], "seed {seed}, files {which}");
            assert_eq!(assumed(&found), [""; 0], "seed {seed}, files {which}");
            assert!(found.played > 0 && found.already_different.is_empty());
        }
    }
    let met = "restart resolve edit claim release cancel retry acknowledge confirm vote reopened locks_queued probe_asked recheck_asked write_resent undo_prepared undo_abandoned approval_escalated paused_by_limit call_retried session_returned";
    assert_eq!(
        Vec::from_iter(met.split(' ').filter(|it| !kinds.contains(it))),
        [""; 0]
    );
    assert_eq!(statuses.len(), 7);
}

#[test]
fn nor_do_they_through_outages_and_turns() {
    let (files, mut kinds) = (files(), BTreeSet::new());
    let candidate = renamed(&files).candidate();
    let terms = interlock_dag::BackendTerms {
        outage_ms: Some(600_000),
        queues_writes: true,
        renews_token: true,
    };
    for seed in 0..SEEDS {
        let (mut world, mut dice) = (World::new(&files), Dice(seed));
        world.backends.insert("shop".into(), terms);
        (0..400).for_each(|_| act(&mut world, &mut dice));
        kinds.extend(world.kinds());
        let found = play(&world.export(), &candidate);
        assert_eq!(changes(&found), [""; 0], "seed {seed}");
        assert!(found.played > 0 && found.already_different.is_empty());
    }
    assert!(kinds.contains("outage_met") && kinds.contains("cleared"));
}

#[test]
fn nor_do_they_where_history_ran_under_older_files_too() {
    let files = files();
    let older = (files.edit(DAILY, "").edit(RISK, ""))
        .edit("amount > 100", "amount > 200")
        .edit("args.amount <= 900", "args.amount <= 200");
    let candidates = [files.candidate(), renamed(&files).candidate()];
    let mut already_different = 0;
    for seed in 0..SEEDS / 4 {
        let (mut world, mut dice) = (World::new(&older), Dice(seed));
        (0..200).for_each(|_| act(&mut world, &mut dice));
        world.load(&files);
        WORKFLOWS
            .iter()
            .for_each(|name| _ = world.begin(name, name, 120));
        (0..200).for_each(|_| act(&mut world, &mut dice));
        for candidate in &candidates {
            let found = play(&world.export(), candidate);
            // The older files never read the risk.
            let mut known = changes(&found);
            known.retain(|change| !change.contains("> unknown"));
            assert_eq!(known, [""; 0], "seed {seed}");
            already_different += found.already_different.len();
        }
    }
    assert!(already_different > 3);
}

/// Each of these takes runs off history's path, with faults, doubts and undos on the way.
#[test]
fn any_edit_gives_an_answer_for_every_run() {
    let files = files();
    let edits = [
        (REVIEW, ""),
        ("amount > 100", "amount > 10"),
        ("${{ input.amount }}", "${{ input.amount - 1 }}"),
        ("['a', 'b', 'b']", "['b', 'c']"),
        ("steps.wanted <= steps.fetch.left", "steps.wanted > 0"),
        ("max: 700", "max: 100"),
        ("window: 1h, then", "window: 900h, then"),
        ("expires: 5h }", "expires: 1m }"),
        ("  input: *id", "  retry: { attempts: 5 }\n  input: *id"),
    ];
    let exports = Vec::from_iter((0..2).map(|seed| {
        let (mut world, mut dice) = (World::new(&files), Dice(seed));
        (0..400).for_each(|_| act(&mut world, &mut dice));
        (world.export(), world.runs.len() as u64)
    }));
    for (old, new) in edits {
        let (candidate, mut changed) = (files.edit(old, new).candidate(), 0);
        for (export, runs) in &exports {
            let found = play(export, &candidate);
            assert_eq!(found.played, *runs);
            assert!(
                found
                    .changed
                    .iter()
                    .all(|it| !it.rule.what.contains("inputs"))
            );
            changed += found.changes().count();
        }
        assert!(changed > 0, "{new}");
    }
}
