//! The one task that gathers waiting commits into groups, and learns each one's outcome.

use std::sync::Arc;
use std::time::Duration;

use deadpool_postgres::Pool;
use tokio::sync::{mpsc, oneshot};

use super::DatabaseProblem;
use super::group::{Change, Group, WRITE_GROUP};
use super::schema::FORMAT;
use super::session::{Parameter, Session, Ticket};
use crate::StoreError;

const MAX_WAITING: usize = 4096;
/// Other nodes wait while a group is written, so it is kept short.
const MAX_GROUP_COMMITS: usize = 256;
pub(super) const GROUP_BYTES: usize = 4 << 20;
/// Well within the time for which the database keeps outcomes.
const SEEN_LATELY: Duration = Duration::from_secs(30);

type Reply = oneshot::Sender<Result<(), StoreError>>;

/// Its task ends once this is dropped and the queue is written.
pub(super) struct Writer(mpsc::Sender<(Change, Reply)>);

impl Writer {
    /// The pool is the writer's own, so that no crowd of reads holds a commit up.
    pub fn start(session: Arc<Session>, pool: Pool) -> Self {
        let (sender, queue) = mpsc::channel(MAX_WAITING);
        tokio::spawn(run(session, pool, queue));
        Self(sender)
    }

    /// Returns once it has its place in the queue, with a future for its outcome.
    pub async fn queue(
        &self,
        change: Change,
    ) -> Result<impl Future<Output = Result<(), StoreError>> + use<>, StoreError> {
        let (reply, outcome) = oneshot::channel();
        let sent = self.0.send((change, reply)).await;
        sent.map_err(|_| StoreError::Closed)?;
        Ok(async { outcome.await.map_err(|_| StoreError::Closed)? })
    }
}

async fn run(session: Arc<Session>, pool: Pool, mut queue: mpsc::Receiver<(Change, Reply)>) {
    while let Some((first, reply)) = queue.recv().await {
        let (mut bytes, mut changes, mut replies) = (first.size(), vec![first], vec![reply]);
        while changes.len() < MAX_GROUP_COMMITS
            && bytes < GROUP_BYTES
            && let Ok((change, reply)) = queue.try_recv()
        {
            bytes += change.size();
            changes.push(change);
            replies.push(reply);
        }
        let outcomes = send(&session, &pool, &changes).await.unwrap_or_default();
        for (place, (change, reply)) in changes.into_iter().zip(replies).enumerate() {
            let outcome = match outcomes.get(place) {
                Some(0) => Ok(()),
                Some(1) => Err(StoreError::StreamMoved {
                    stream: change.commit.stream,
                }),
                Some(2) => Err(StoreError::KeyChanged),
                // If sending stopped the handle, this gives that cause.
                _ => Err(session.stop(DatabaseProblem::OutcomeForgotten)),
            };
            // The caller may have stopped waiting.
            let _ = reply.send(outcome);
        }
    }
}

/// Every sending has the same ticket, so the database applies the first to arrive and answers the
/// others with its outcomes.
async fn send(session: &Session, pool: &Pool, changes: &[Change]) -> Result<Vec<i16>, StoreError> {
    if session.seen().at.elapsed() > SEEN_LATELY {
        session.look().await?;
    }
    let (seen, ticket, group) = (session.seen(), rand::random::<Ticket>(), Group::of(changes));
    let (copy, ticket) = (
        session.copy.as_ref().map(Ticket::as_slice),
        ticket.as_slice(),
    );
    let mut parameters: Vec<Parameter> = vec![&FORMAT, &copy, &seen.number, &seen.ticket, &ticket];
    parameters.extend(group.parameters());
    let answer = session.persist(pool, WRITE_GROUP, &parameters).await?;
    if answer.was_resent {
        session.look().await?;
    }
    let outcomes: Option<_> = session.column(session.witness(&answer.rows)?, "outcomes")?;
    Ok(outcomes.unwrap_or_default())
}
