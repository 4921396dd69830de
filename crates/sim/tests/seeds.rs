//! The first seeds, in small worlds.

use std::process::Command;

use interlock_sim::{Options, Tally, command_for, simulate};

const SMALL: Options = Options {
    size: 60,
    keeps_files: false,
};
const FEWEST_SEEDS: u64 = 12;
const MOST_SEEDS: u64 = 100;

fn never_seen(tally: &Tally) -> Vec<&'static str> {
    let rows = tally.faults.rows().chain(tally.outcomes.rows());
    rows.filter_map(|(name, count)| (count == 0).then_some(name))
        .collect()
}

/// A change to the engine changes what a seed plays out, so it takes as many seeds as it needs.
#[test]
fn every_fault_and_outcome_occurs_and_no_promise_is_broken() {
    let mut tally = Tally::default();
    for seed in 1..=MOST_SEEDS {
        let report = simulate(seed, SMALL);
        assert_eq!(report.findings, [], "{}", command_for(seed, SMALL.size));
        tally.add(&report.tally);
        if seed >= FEWEST_SEEDS && never_seen(&tally).is_empty() {
            break;
        }
    }
    assert_eq!(never_seen(&tally), [""; 0]);
    assert!(tally.worlds_of_one_node > 0 && tally.worlds_of_several_nodes > 0);
}

#[test]
fn a_seed_plays_out_the_same_each_time_and_unlike_any_other() {
    let (mut tally, mut digests) = (Tally::default(), Vec::new());
    for seed in 1..=4 {
        let report = simulate(seed, SMALL);
        assert_eq!(report, simulate(seed, SMALL), "seed {seed}");
        assert!(!digests.contains(&report.digest));
        digests.push(report.digest);
        tally.add(&report.tally);
    }
    assert!(tally.worlds_of_one_node > 0 && tally.worlds_of_several_nodes > 0);
}

#[test]
fn the_command_plays_until_it_has_its_runs_and_keeps_each_worlds_files() {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_interlock-sim"))
        .args(["--runs", "7", "--size", "5", "--keep"])
        .arg(folder.path())
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}");
    assert!(printed.contains("crash in sync") && printed.ends_with("No finding.\n"));
    let second = folder.path().join("2");
    interlock_runtime::Project::read(&second).unwrap();
    let export = std::fs::read(second.join("export.jsonl")).unwrap();
    assert!(interlock_audit::replay(export.as_slice()).is_identical());
}
