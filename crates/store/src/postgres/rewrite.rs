//! Replacing records' bytes, in pieces small enough not to hold other nodes up.

use std::time::Duration;

use super::PostgresStore;
use super::error::describe;
use super::group::{Change, ROW_BYTES};
use super::writer::GROUP_BYTES;
use crate::{Commit, Rewrite, StoreError};

const VACUUM_PATIENCE: Duration = Duration::from_secs(60);

impl PostgresStore {
    pub(super) async fn replace(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        // A stream never shrinks, so this holds for as long as it is needed.
        for Rewrite { stream, records } in &rewrites {
            if self.session.length(stream).await? < records.len() as u64 {
                let stream = stream.clone();
                return Err(StoreError::TooFewRecords { stream });
            }
        }
        let commits = rewrites
            .into_iter()
            .flat_map(|it| pieces(it.stream, it.records));
        if self.write_all(commits, true).await? {
            self.vacuum().await;
        }
        self.session.check_running()
    }

    /// Queues them in order without waiting for each, so that they share groups. False if there
    /// were none.
    pub(super) async fn write_all(
        &self,
        commits: impl Iterator<Item = Commit>,
        overwrites: bool,
    ) -> Result<bool, StoreError> {
        let mut outcomes = Vec::new();
        for commit in commits {
            outcomes.push(self.writer.queue(Change { commit, overwrites }).await?);
        }
        let were_any = !outcomes.is_empty();
        for outcome in outcomes {
            outcome.await?;
        }
        Ok(were_any)
    }

    /// The new bytes are committed, and autovacuum does this in time, so a failure is only logged.
    async fn vacuum(&self) {
        let vacuum = async {
            let client = self.connections.pool(1).map_err(|it| it.to_string())?;
            let client = client.get().await.map_err(|it| it.to_string())?;
            let outcome = client
                .batch_execute("VACUUM (TRUNCATE false) records")
                .await;
            outcome.map_err(|error| describe(&error))
        };
        let outcome = tokio::time::timeout(VACUUM_PATIENCE, vacuum).await;
        if let Err(cause) = outcome.unwrap_or_else(|_| Err("it is still going on".to_owned())) {
            let address = &self.session.address;
            tracing::warn!("replaced records stay in {address} until a vacuum is done: {cause}");
        }
    }
}

/// A stream's records from the first on, as commits of about a group's size at most.
pub(super) fn pieces(stream: String, records: Vec<Vec<u8>>) -> Vec<Commit> {
    let (mut pieces, mut room) = (Vec::<Commit>::new(), 0_usize);
    for (stream_length, record) in (0..).zip(records) {
        if room == 0 {
            room = GROUP_BYTES;
            pieces.push(Commit {
                stream: stream.clone(),
                stream_length,
                ..Commit::default()
            });
        }
        room = room.saturating_sub(record.len() + ROW_BYTES);
        if let Some(piece) = pieces.last_mut() {
            piece.records.push(record);
        }
    }
    pieces
}
