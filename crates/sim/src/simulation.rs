//! One world, from its seed to its audit.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use interlock_runtime::{Error, Host, Journal, Project, Sources};
use tokio::task::JoinSet;

use crate::auditor::journal::Export;
use crate::auditor::{Breach, Case, Finding};
use crate::clock::sleep;
use crate::dice::Dice;
use crate::fleet::Fleet;
use crate::people::{self, People};
use crate::rules::Rules;
use crate::world::World;
use crate::{Tally, outcomes, panics, settling, weather};

/// After the last request, faults go on for this long.
const LAST_GUSTS: i64 = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many requests a world's callers make.
    pub size: usize,
    /// Whether the report is to have `files`.
    pub keeps_files: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub tally: Tally,
    /// Of every fault, commit, call and answer, and its time.
    pub digest: u64,
    /// The project, the export, the ledger and the evidence, by path.
    pub files: Vec<(String, String)>,
}

impl Report {
    fn of_breakdown(cause: impl ToString) -> Self {
        Self {
            findings: vec![Finding::new(Breach::Breakdown, cause.to_string())],
            ..Self::default()
        }
    }
}

/// The same seed and size give the same report, but for the salts and signatures in its files.
pub fn simulate(seed: u64, options: Options) -> Report {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = match builder.enable_time().start_paused(true).build() {
        Ok(runtime) => runtime,
        Err(error) => return Report::of_breakdown(error),
    };
    drop(panics::take());
    let life = AssertUnwindSafe(|| runtime.block_on(live(seed, options)));
    let (mut report, panics) = (catch_unwind(life).unwrap_or_default(), panics::take());
    let breakdown = |panic| Finding::new(Breach::Breakdown, panic);
    report.findings.extend(panics.into_iter().map(breakdown));
    report
}

async fn live(seed: u64, options: Options) -> Report {
    let dice = Dice::new(seed);
    let (rules, files) = match Rules::draw_checked(&dice) {
        Ok(drawn) => drawn,
        Err(objection) => return Report::of_breakdown(objection),
    };
    let world = Arc::new(World::new(dice, rules, options.size));
    let report = async {
        let (fleet, findings) = play(&world, files.project()?, options.size).await;
        let sources = options.keeps_files.then_some(&files.sources);
        audit(&fleet, findings, sources).await
    };
    report.await.unwrap_or_else(Report::of_breakdown)
}

/// Ends with every node dead. The findings are those on progress.
async fn play(world: &Arc<World>, project: Project, size: usize) -> (Arc<Fleet>, Vec<Finding>) {
    let fleet = Fleet::new(world, project);
    let (people, mut nodes, mut managers) = (People::new(&fleet), JoinSet::new(), JoinSet::new());
    for node in 0..world.rules.nodes {
        nodes.spawn(fleet.clone().supervise(node));
    }
    tokio::spawn(weather::blow(fleet.clone()));
    tokio::spawn(people.clone().sweep_doubts());
    tokio::spawn(people.clone().seal_history());
    tokio::spawn(people.clone().tighten_rules());
    managers.spawn(people.clone().manage_pauses());
    people.bring_requests(size).await;
    sleep(LAST_GUSTS).await;

    world.calm_down();
    people.leave();
    let mut findings = settling::leave_alone(world, &people).await;
    managers.shutdown().await;
    if findings.is_empty() {
        findings = settling::help_to_the_end(world, &people).await;
    }
    nodes.shutdown().await;
    fleet.processes().iter().for_each(|process| process.kill());
    (fleet, findings)
}

async fn audit(
    fleet: &Fleet,
    mut findings: Vec<Finding>,
    sources: Option<&Sources>,
) -> Result<Report, Error> {
    let world = &fleet.world;
    // An export uses a second thread, so nothing from here on may count towards the digest.
    let (digest, seconds, now) = (
        world.digest(),
        world.clock.now() / 1_000,
        world.clock.wall(),
    );
    let (evidence, ledger) = (world.evidence().clone(), world.shop().ledger.clone());
    let store = Arc::new(fleet.storage.remains(world).await?);
    ledger
        .iter()
        .for_each(|it| outcomes::count_landing(world, it));
    let journal = Journal::open(store, Host::default().with_clock(move || now)).await?;
    let runs = people::list(&journal, None).await?;
    runs.iter().for_each(|run| outcomes::count_run(world, run));
    let tally = world.tally().clone();
    let export = Export::of(&journal).await?;

    let case = Case {
        rules: &world.rules,
        ledger: &ledger,
        evidence: &evidence,
        runs: &BTreeMap::from_iter(runs.into_iter().map(|run| (run.id, run))),
        clock_error: world.clock.error(),
    };
    let (records, of_journal) = export.judge(&evidence);
    findings.extend(case.judge().into_iter().chain(of_journal));
    findings.sort_by_key(|finding| finding.breach);
    let is_shared = world.rules.has_shared_store;
    Ok(Report {
        findings,
        tally: Tally {
            worlds_of_one_node: (!is_shared).into(),
            worlds_of_several_nodes: is_shared.into(),
            runs: case.runs.len() as u64,
            records,
            simulated_seconds: seconds.unsigned_abs(),
            ..tally
        },
        digest,
        files: sources.map_or_else(Vec::new, |it| files_of(it, &case, export)),
    })
}

fn files_of(sources: &Sources, case: &Case, export: Export) -> Vec<(String, String)> {
    let project = [&sources.settings].into_iter().chain(&sources.tools);
    let project = project.chain(&sources.workflows);
    let ledger = (case.ledger.iter()).map(|it| format!("{} ms: {}\n", it.at, it.write));
    let seen = [
        ("export.jsonl", export.text),
        ("ledger.txt", ledger.collect()),
        ("evidence.txt", format!("{:#?}\n", case.evidence)),
    ];
    (project.map(|file| (file.path.clone(), file.text.clone())))
        .chain(seen.map(|(path, text)| (path.to_owned(), text)))
        .collect()
}
