//! A conversation takes one turn at a time, and the engine only so many at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use interlock_core::ConversationId;
use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

use crate::cluster::Turn;
use crate::driver::Context;
use crate::mutex::locked;
use crate::{Error, keys};

const MAX_BUSY_CONVERSATIONS: usize = 1_000;
const MAX_WAITING_TURNS: usize = 32;

#[derive(Default)]
pub(crate) struct Seats(Mutex<HashMap<ConversationId, Weak<Queue<()>>>>);

/// Here, and among the nodes of a shared store.
pub(crate) type Seat = (OwnedMutexGuard<()>, Option<Turn>);

impl Context {
    pub async fn take_seat(&self, id: ConversationId) -> Result<Seat, Error> {
        let here = self.seats.queue(id)?.lock_owned().await;
        Ok((here, self.journal.turn(&turn_at(id)).await?))
    }

    pub async fn is_seat_taken(&self, id: ConversationId) -> Result<bool, Error> {
        let is_taken_here =
            (locked(&self.seats.0).get(&id)).is_some_and(|it| it.strong_count() > 0);
        match &self.journal.node {
            Some(node) if !is_taken_here => {
                Ok(node.has_live_holder(&turn_at(id)).await? == Some(true))
            }
            Some(_) | None => Ok(is_taken_here),
        }
    }
}

fn turn_at(id: ConversationId) -> String {
    keys::turn(&keys::conversation(id))
}

impl Seats {
    fn queue(&self, id: ConversationId) -> Result<Arc<Queue<()>>, Error> {
        let mut queues = locked(&self.0);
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
