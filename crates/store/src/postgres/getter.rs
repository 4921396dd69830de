//! The one task that gathers waiting look-ups into one statement. A run makes over a dozen, and a
//! statement costs both sides far more than a key does.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::session::Session;
use crate::{Entry, StoreError};

const MAX_WAITING: usize = 4096;
const MAX_GATHERED: usize = 256;
/// After that it takes another connection, so that one dead line does not hold up every look-up.
const NEXT_WAITS_FOR: Duration = Duration::from_millis(100);

type Request = (String, oneshot::Sender<Option<Entry>>);

/// Its task ends once this is dropped.
pub(super) struct Getter {
    requests: mpsc::Sender<Request>,
    session: Arc<Session>,
}

impl Getter {
    pub fn start(session: Arc<Session>) -> Self {
        let (requests, queue) = mpsc::channel(MAX_WAITING);
        tokio::spawn(run(session.clone(), queue));
        Self { requests, session }
    }

    /// It never joins a statement that has been sent, so it sees every commit from before the call.
    pub async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        let (reply, answer) = oneshot::channel();
        // A request that cannot be queued is dropped, and its reply with it.
        drop(self.requests.send((key.to_owned(), reply)).await);
        let stopped = |_| {
            self.session
                .check_running()
                .err()
                .unwrap_or(StoreError::Closed)
        };
        answer.await.map_err(stopped)
    }
}

async fn run(session: Arc<Session>, mut queue: mpsc::Receiver<Request>) {
    let mut requests = Vec::new();
    while queue.recv_many(&mut requests, MAX_GATHERED).await > 0 {
        let answering = tokio::spawn(answer(session.clone(), mem::take(&mut requests)));
        drop(timeout(NEXT_WAITS_FOR, answering).await);
    }
}

/// An error has stopped the handle, which is where the callers find it.
async fn answer(session: Arc<Session>, requests: Vec<Request>) -> Result<(), StoreError> {
    let keys = BTreeSet::from_iter(requests.iter().map(|(key, _)| key.as_bytes()));
    let found = session.entries(Vec::from_iter(keys)).await?;
    for (key, reply) in requests {
        // The caller may have stopped waiting.
        let _ = reply.send(found.get(&key).cloned());
    }
    Ok(())
}
