//! The `interlock` command: wiring and printing. Every rule lives in the libraries.

mod actor;
mod announcement;
mod args;
mod bounded;
mod commands;
mod database;
mod exit;
mod failure;
mod folders;
mod json_argument;
mod logs;
mod new_file;
mod print;

use std::process::ExitCode;
use std::time::Duration;

use crate::args::{Cli, Verb};
use crate::exit::Exit;
use crate::failure::Failure;

/// With the system's allocator, a fifth of a busy server's time goes on allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Each holds memory of its own, and a trickle of reads would keep all that one burst has started.
const SPARE_THREADS_LAST: Duration = Duration::from_millis(100);

/// Returns, and never calls `process::exit`, so that the store is always closed first.
fn main() -> ExitCode {
    let exit = match Cli::from_arguments() {
        Ok(cli) => execute(cli).unwrap_or_else(|failure| failure.report()),
        Err(usage) if usage.use_stderr() => {
            print::to_stderr(&print::usage(usage));
            Exit::Usage
        }
        Err(help) => {
            drop(help.print());
            Exit::Done
        }
    };
    ExitCode::from(exit as u8)
}

fn execute(cli: Cli) -> Result<Exit, Failure> {
    logs::start(match cli.verb {
        Verb::Serve { .. } => logs::Reader::Machine,
        Verb::Demo { .. } => logs::Reader::Visitor,
        _ => logs::Reader::Person,
    })?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_keep_alive(SPARE_THREADS_LAST)
        .build()
        .map_err(Failure::io("start its threads"))?;
    runtime.block_on(commands::execute(cli))
}
