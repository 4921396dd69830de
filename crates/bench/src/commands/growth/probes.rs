//! The measurements at one size, but for restarts.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::Growth;
use crate::Outcome;
use crate::api::{Card, Run};
use crate::figures::{Window, median_time};
use crate::server::Server;
use crate::table::{self, Cell};
use crate::usage::bytes_on_disk;
use crate::workload::{Kind, WORKFLOW};

const PAGE: u64 = 50;
/// For the server to seal and flush what the last runs left, which is no idle work.
const REST: Duration = Duration::from_secs(3);

impl Growth<'_> {
    pub(super) fn disk(&self) -> Outcome<[Cell; 2]> {
        let (store, stock) = (self.site.folder.join("store"), self.stock());
        let a_run = |part| -> Outcome<String> {
            let bytes = bytes_on_disk(&store.join(part))?;
            Ok(table::count(bytes / (stock.ended + stock.waiting)))
        };
        Ok([
            ("journal, bytes a run", a_run("journal")?),
            ("index, bytes a run", a_run("index")?),
        ])
    }

    /// The rate is of runs that complete, whatever fills the store. The peak covers the filling too.
    pub(super) async fn under_load(&self, server: &Server) -> Outcome<[Cell; 2]> {
        let (length, parts) = (self.options.window, self.options.windows);
        let clients = self.clients(server, &self.tokens.job).await?;
        let window = Window::after(length, length * parts.get());
        let samples = clients.run_until(Kind::Plain, window.end).await?;
        let peak = server.process.peak_resident_bytes()?;
        Ok([
            (
                "runs a second",
                table::rate(window.median_rate(&samples, parts)?),
            ),
            ("peak memory under load", table::memory(peak)),
        ])
    }

    pub(super) async fn idle(&self, server: &Server) -> Outcome<Cell> {
        sleep(REST).await;
        let (before, began) = (server.process.cpu_time()?, Instant::now());
        sleep(self.options.idle).await;
        let share = (server.process.cpu_time()? - before).div_duration_f64(began.elapsed());
        Ok(("idle share of a core", format!("{:.1}%", share * 100.0)))
    }

    pub(super) async fn inbox(&self, server: &Server) -> Outcome<[Cell; 2]> {
        let wanted = PAGE.min(self.stock().waiting);
        let check = |cards: Vec<Card>| match cards.len() as u64 {
            found if found == wanted => Ok(()),
            found => Err(format!("the inbox showed {found} cards, not {wanted}").into()),
        };
        let mut operator = server.client(&self.tokens.operator).await?;
        let page = self.time(async || check(operator.inbox(PAGE, None).await?.items));
        let list = self.time(async || {
            let arguments = ["approvals", "list", "--json", "--limit", &PAGE.to_string()];
            check(serde_json::from_str(&self.site.output(&arguments).await?)?)
        });
        Ok([
            ("inbox's first page", page.await?),
            ("`approvals list`", list.await?),
        ])
    }

    pub(super) async fn show_oldest(&self) -> Outcome<String> {
        let id = &self.found.oldest_run;
        let show = async || match self.site.output(&["runs", "show", id]).await? {
            printed if printed.contains(id) => Ok(()),
            printed => Err(format!("`runs show {id}` printed {printed}").into()),
        };
        self.time(show).await
    }

    pub(super) async fn run_alone(&self) -> Outcome<String> {
        let run = async || {
            let change = self.site.workload.next(Kind::Plain);
            let arguments = [
                ["run", WORKFLOW].as_slice(),
                &["--subject", &change.customer],
                &["--input", &change.input],
                &["--key", &change.key, "--json"],
            ];
            let run: Run = serde_json::from_str(&self.site.output(&arguments.concat()).await?)?;
            self.site.workload.accept(&change, &run)
        };
        self.time(run).await
    }

    async fn time(&self, job: impl AsyncFnMut() -> Outcome) -> Outcome<String> {
        Ok(table::time(median_time(self.options.repeats, job).await?))
    }
}
