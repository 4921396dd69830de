//! The binary's time and memory for `audit export`, `verify`, `replay` and `backtest`, on a million
//! runs:
//!
//!     cargo bench -p interlock-cli --bench audit
//!
//! `RUNS` sets another number. `FOLDER` names a place to keep the store, and to find it again.
//! `PROJECT=crates/cli/starter` takes the shorter refund of `interlock init`.

mod history;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

const BINARY: &str = env!("CARGO_BIN_EXE_interlock");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const USUAL_RUNS: usize = 1_000_000;

/// The system counts all of a process's children as one, so each job gets a parent of its own.
fn main() -> Outcome {
    let runs = env::var("RUNS").map_or(Ok(USUAL_RUNS), |runs| runs.parse())?;
    match &Vec::from_iter(env::args().skip(1))[..] {
        [job] if job == "make" => {
            tokio::runtime::Runtime::new()?.block_on(history::make(Path::new("store"), runs))
        }
        // For `tests/postgres/measure`.
        [job, url] if job == "postgres" => {
            tokio::runtime::Runtime::new()?.block_on(history::make_in_postgres(url, runs))
        }
        [job, arguments @ ..] if job == "measure" => measure(arguments, runs),
        _ => measure_all(),
    }
}

fn project() -> String {
    format!("{ROOT}/{}", env::var("PROJECT").unwrap_or_default())
}

fn measure_all() -> Outcome {
    let scratch = tempfile::tempdir()?;
    let folder = env::var_os("FOLDER").map_or_else(|| scratch.path().into(), PathBuf::from);
    fs::create_dir_all(&folder)?;
    env::set_current_dir(folder)?;
    let again = |arguments: &[&str]| succeed(Command::new(env::current_exe()?).args(arguments));
    if !Path::new("store").exists() {
        again(&["make"])?;
    }
    let key = interlock(&["key"]).stdout(Stdio::piped()).output()?.stdout;
    again(&["measure", "export", "--output", "export.jsonl"])?;
    println!(
        "the export has {} bytes",
        fs::metadata("export.jsonl")?.len()
    );
    again(&[
        "measure",
        "verify",
        "export.jsonl",
        "--key",
        str::from_utf8(&key)?,
    ])?;
    again(&["measure", "replay", "export.jsonl"])?;
    again(&[
        "measure",
        "backtest",
        "export.jsonl",
        "--project",
        &project(),
    ])?;
    Ok(fs::remove_file("export.jsonl")?)
}

fn measure(arguments: &[String], runs: usize) -> Outcome {
    let began = Instant::now();
    succeed(&mut interlock(arguments))?;
    let (seconds, usage) = (
        began.elapsed().as_secs_f64(),
        getrusage(UsageWho::RUSAGE_CHILDREN)?,
    );
    let busy = (usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1e3;
    println!(
        "{}: {seconds:.1} s, {busy:.1} s of one core, {:.0} runs a second, at most {} MiB",
        arguments[0],
        runs as f64 / seconds,
        usage.max_rss() >> 10
    );
    Ok(())
}

fn interlock(arguments: &[impl AsRef<std::ffi::OsStr>]) -> Command {
    let mut command = Command::new(BINARY);
    command.args(["--store", "store", "audit"]).args(arguments);
    command
}

fn succeed(command: &mut Command) -> Outcome {
    match command.status()? {
        status if status.success() => Ok(()),
        status => Err(format!("{command:?} ended with {status}").into()),
    }
}
