//! Measures a release binary from outside, on Linux:
//!
//!     cargo build --release
//!     cargo run --release -p interlock-bench -- load

mod api;
mod clients;
mod commands;
mod figures;
mod http;
mod server;
mod site;
mod stub;
mod table;
mod usage;
mod workload;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use tempfile::TempDir;
use tokio::signal::unix::{SignalKind, signal};

use commands::{check, growth, hot, load};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Measures a release binary of Interlock, and prints Markdown tables
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    places: Places,
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
struct Places {
    /// The binary to measure
    #[arg(
        long,
        global = true,
        env = "INTERLOCK_BIN",
        default_value = "target/release/interlock"
    )]
    binary: PathBuf,
    /// Where stores are made, and so which disk is measured [default: the temporary folder]
    #[arg(long, global = true)]
    folder: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Rate, latency, CPU time and memory on a new store
    Load(load::Options),
    /// What changes as one store fills
    Growth(growth::Options),
    /// What a queue at one order's lock costs the other orders
    Hot(hot::Options),
    /// The time of `interlock check` on large workflows
    Check(check::Options),
}

impl Places {
    fn scratch(&self) -> Outcome<TempDir> {
        let parent = self.folder.clone().unwrap_or_else(std::env::temp_dir);
        std::fs::create_dir_all(&parent)?;
        Ok(TempDir::with_prefix_in("interlock-bench-", parent)?)
    }
}

// One thread for the clients and the stub, which leaves the other cores to the server.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match run(Arguments::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::FAILURE
        }
    }
}

async fn run(Arguments { places, command }: Arguments) -> Outcome {
    if !places.binary.is_file() {
        let binary = places.binary.display();
        return Err(format!("there is no {binary}; build it, or set INTERLOCK_BIN").into());
    }
    let measuring = async {
        match command {
            Command::Load(options) => load::run(&places, &options).await,
            Command::Growth(options) => growth::run(&places, &options).await,
            Command::Hot(options) => hot::run(&places, &options).await,
            Command::Check(options) => check::run(&places, &options).await,
        }
    };
    // Caught, so that no server and no store of many gigabytes is left behind.
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        outcome = measuring => outcome,
        _ = interrupt.recv() => Err("interrupted".into()),
        _ = terminate.recv() => Err("terminated".into()),
    }
}
