//! `load`: rate, latency, CPU time and memory, with a new server for each number of clients.

use std::time::Duration;

use clap::Args;
use tokio::time::sleep_until;

use super::trial::Trial;
use crate::clients::Clients;
use crate::figures::Window;
use crate::server::Server;
use crate::site::Site;
use crate::table::{self, Table};
use crate::usage::Process;
use crate::workload::Kind;
use crate::{Outcome, Places};

#[derive(Args)]
pub struct Options {
    /// A row for each of these numbers of clients
    #[arg(long, value_delimiter = ',', default_value = "1,64")]
    clients: Vec<usize>,
    #[command(flatten)]
    trial: Trial,
}

pub async fn run(places: &Places, options: &Options) -> Outcome {
    let mut table = Table::default();
    for &count in &options.clients {
        let scratch = places.scratch()?;
        let site = Site::make(places, scratch.path(), options.trial.store.as_deref()).await?;
        let tokens = site.make_tokens().await?;
        let server = Server::start(&site).await?;
        let clients = Clients::connect(&server, &tokens.job, count, &site.workload).await?;
        let window = options.trial.window_from_now();
        let (samples, server_cpu, own_cpu) = tokio::try_join!(
            clients.run_until(Kind::Plain, window.end),
            cpu_time_in(window, server.process),
            cpu_time_in(window, Process(std::process::id())),
        )?;
        let (summary, peak) = (
            window.summary(&samples)?,
            server.process.peak_resident_bytes()?,
        );
        server.stop().await?;
        site.check_writes()?;
        table.print(&[
            ("clients", count.to_string()),
            ("runs a second", table::rate(summary.rate)),
            ("median", table::time(summary.median)),
            ("p99", table::time(summary.p99)),
            ("server's CPU a run", table::time(server_cpu / summary.runs)),
            ("server's peak memory", table::memory(peak)),
            (
                "clients' and stub's CPU a run",
                table::time(own_cpu / summary.runs),
            ),
        ])?;
    }
    Ok(())
}

async fn cpu_time_in(window: Window, process: Process) -> Outcome<Duration> {
    sleep_until(window.start.into()).await;
    let before = process.cpu_time()?;
    sleep_until(window.end.into()).await;
    Ok(process.cpu_time()? - before)
}
