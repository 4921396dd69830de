//! A conversation takes one turn at a time, and the engine only so many at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use interlock_core::ConversationId;
use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

use crate::Error;

const MAX_BUSY_CONVERSATIONS: usize = 1_000;
const MAX_WAITING_TURNS: usize = 32;

#[derive(Default)]
pub(crate) struct Seats(Mutex<HashMap<ConversationId, Weak<Queue<()>>>>);

impl Seats {
    pub async fn take(&self, id: ConversationId) -> Result<OwnedMutexGuard<()>, Error> {
        Ok(self.queue(id)?.lock_owned().await)
    }

    pub fn is_taken(&self, id: ConversationId) -> bool {
        let queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues.get(&id).is_some_and(|it| it.strong_count() > 0)
    }

    fn queue(&self, id: ConversationId) -> Result<Arc<Queue<()>>, Error> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        match queues.get(&id).and_then(Weak::upgrade) {
            Some(queue) if Arc::strong_count(&queue) <= MAX_WAITING_TURNS => Ok(queue),
            None if queues.len() < MAX_BUSY_CONVERSATIONS => {
                let queue = Arc::default();
                queues.insert(id, Arc::downgrade(&queue));
                Ok(queue)
            }
            _ => Err(Error::TooManyTurns),
        }
    }
}
