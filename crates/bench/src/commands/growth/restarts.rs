//! Start-up after SIGKILL under load.

use std::time::Instant;

use super::Growth;
use crate::Outcome;
use crate::figures::median;
use crate::server::Server;
use crate::table::{self, Cell};
use crate::workload::Kind;

impl Growth<'_> {
    /// Each start is timed from the spawn until a new run has completed.
    pub(super) async fn kill_and_restart(
        &self,
        mut server: Server,
    ) -> Outcome<(Server, [Cell; 2])> {
        let workload = &self.site.workload;
        let (mut times, mut peaks) = (Vec::new(), Vec::new());
        for _ in 0..self.options.kills.get() {
            let clients = self.clients(&server, &self.tokens.job).await?;
            let killing = async {
                tokio::time::sleep(self.options.window).await;
                server.kill().await
            };
            let (unanswered, ()) = tokio::try_join!(clients.run_until_cut_off(), killing)?;

            let (change, began) = (workload.next(Kind::Plain), Instant::now());
            server = Server::start(&self.site).await?;
            let mut client = server.client(&self.tokens.job).await?;
            workload.accept(&change, &client.start(&change).await?)?;
            times.push(began.elapsed());
            peaks.push(server.process.peak_resident_bytes()?);

            // As a job would, with the same keys. Only then can the writes be counted.
            for change in unanswered {
                workload.accept(&change, &client.start(&change).await?)?;
            }
            self.settle()?;
        }
        let cells = [
            ("start after a kill", table::time(median(&mut times)?)),
            (
                "peak memory at that start",
                table::memory(median(&mut peaks)?),
            ),
        ];
        Ok((server, cells))
    }
}
