//! Plays many worlds, and prints what was injected and what came of it.

use std::io;
use std::num::{NonZeroUsize, ParseIntError};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use clap::{Parser, value_parser};
use interlock_sim::{Options, Report, Tally, USUAL_SIZE, command_for, simulate};

const SHOWN_OF_EACH_KIND: usize = 3;

/// Runs the real engine through seeded faults, and audits what its backends saw.
#[derive(Parser)]
#[command(name = "interlock-sim")]
struct Args {
    /// One seed, or the first and the last as 1-20. Each seed is a world.
    #[arg(long, value_parser = seeds, required_unless_present = "runs")]
    seeds: Option<RangeInclusive<u64>>,
    /// Take no further seed once there have been this many runs. Seeds count from 1 unless given.
    #[arg(long)]
    runs: Option<u64>,
    /// Requests in each world.
    #[arg(long, default_value_t = USUAL_SIZE as u64, value_parser = value_parser!(u64).range(1..=100_000))]
    size: u64,
    /// Worlds played at once.
    #[arg(long, default_value = "1")]
    threads: NonZeroUsize,
    /// Write each world's project, export, ledger and evidence under this folder.
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

struct Progress {
    seeds: RangeInclusive<u64>,
    tally: Tally,
    failed: Vec<u64>,
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let number = |text: &str| text.parse().map_err(|it: ParseIntError| it.to_string());
    let seeds = number(first)?..=number(last)?;
    match seeds.is_empty() {
        true => Err("the first seed is past the last".to_owned()),
        false => Ok(seeds),
    }
}

fn main() -> ExitCode {
    let (args, began) = (Args::parse(), Instant::now());
    let progress = Mutex::new(Progress {
        seeds: args.seeds.clone().unwrap_or(1..=u64::MAX),
        tally: Tally::default(),
        failed: Vec::new(),
    });
    std::thread::scope(|threads| {
        for _ in 0..args.threads.get() {
            threads.spawn(|| work(&args, &progress));
        }
    });
    let mut done = (progress.into_inner()).unwrap_or_else(PoisonError::into_inner);
    let (runs, seconds) = (done.tally.runs, began.elapsed().as_secs_f64());
    let pace = runs as f64 / seconds;
    println!(
        "{}\n{runs} runs in {seconds:.1} s, {pace:.0} a second",
        done.tally
    );
    if done.failed.is_empty() {
        println!("No finding.");
        return ExitCode::SUCCESS;
    }
    done.failed.sort_unstable();
    println!("These seeds failed: {:?}", done.failed);
    ExitCode::FAILURE
}

fn work(args: &Args, progress: &Mutex<Progress>) {
    let progress = || progress.lock().unwrap_or_else(PoisonError::into_inner);
    let options = Options {
        size: args.size as usize,
        keeps_files: args.keep.is_some(),
    };
    let next_seed = || {
        let mut progress = progress();
        let is_enough = args.runs.is_some_and(|runs| progress.tally.runs >= runs);
        progress.seeds.next().filter(|_| !is_enough)
    };
    while let Some(seed) = next_seed() {
        let report = simulate(seed, options);
        let mut progress = progress();
        progress.tally.add(&report.tally);
        if !report.findings.is_empty() {
            progress.failed.push(seed);
            print_findings(seed, options.size, &report);
        }
        if let Some(folder) = args.keep.as_ref().map(|it| it.join(seed.to_string()))
            && let Err(error) = keep(&folder, &report)
        {
            eprintln!("cannot write to {}: {error}", folder.display());
        }
    }
}

fn print_findings(seed: u64, size: usize, report: &Report) {
    let kinds = report
        .findings
        .chunk_by(|one, next| one.breach == next.breach);
    for finding in kinds.flat_map(|kind| kind.iter().take(SHOWN_OF_EACH_KIND)) {
        println!("seed {seed}: {finding}");
    }
    let (count, command) = (report.findings.len(), command_for(seed, size));
    println!("seed {seed} has {count} in all. To repeat it: {command}\n");
}

fn keep(folder: &Path, report: &Report) -> io::Result<()> {
    std::fs::create_dir_all(folder.join("workflows"))?;
    (report.files.iter()).try_for_each(|(path, text)| std::fs::write(folder.join(path), text))
}
