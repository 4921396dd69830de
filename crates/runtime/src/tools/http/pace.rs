//! Spacing the calls to one backend, so that its `rate` is never passed.
//!
//! A call first gets a [`Turn`], which may take long, and then leaves, which takes a moment at most.
//! A write's intent is journaled between the two.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

/// As many calls have a turn at once as can leave in this time, so that writes can share a sync.
const LONGEST_DEPARTURE: Duration = Duration::from_millis(500);

/// When the last one went through. Those who wait at it do so in order.
pub(super) type Turnstile = Mutex<Option<Instant>>;

pub(super) struct Pace {
    spacing: Duration,
    /// For a run's first call. Only one such call at a time joins those of the runs under way,
    /// which keeps their line short: the long wait comes before a run's reads, not after them.
    door: Turnstile,
    turns: Arc<Semaphore>,
    /// It outlives an edit of the rate.
    exit: Arc<Turnstile>,
}

pub(super) struct Turn {
    pace: Arc<Pace>,
    _permit: Option<OwnedSemaphorePermit>,
}

impl Pace {
    pub fn new(spacing: Duration, exit: Arc<Turnstile>) -> Self {
        let turns = LONGEST_DEPARTURE.div_duration_f64(spacing) as usize;
        Self {
            spacing,
            door: Turnstile::default(),
            turns: Arc::new(Semaphore::new(turns.max(1))),
            exit,
        }
    }

    pub async fn turn(self: &Arc<Self>, is_under_way: bool) -> Turn {
        if is_under_way {
            return self.next_turn().await;
        }
        let mut last_let_in = self.door.lock().await;
        self.keep_distance(*last_let_in).await;
        let turn = self.next_turn().await;
        *last_let_in = Some(Instant::now());
        turn
    }

    async fn next_turn(self: &Arc<Self>) -> Turn {
        let permit = self.turns.clone().acquire_owned().await.ok();
        if self.spacing > LONGEST_DEPARTURE {
            let last_left = *self.exit.lock().await;
            self.keep_distance(last_left).await;
        }
        Turn {
            pace: self.clone(),
            _permit: permit,
        }
    }

    async fn keep_distance(&self, last: Option<Instant>) {
        let due = last.map(|last| last + self.spacing);
        if let Some(due) = due.filter(|due| *due > Instant::now()) {
            sleep_until(due).await;
        }
    }
}

impl Turn {
    pub fn is_at(&self, pace: &Arc<Pace>) -> bool {
        Arc::ptr_eq(&self.pace, pace)
    }

    /// Send as soon as this returns.
    pub async fn leave(self) {
        let mut last_left = self.pace.exit.lock().await;
        self.pace.keep_distance(*last_left).await;
        *last_left = Some(Instant::now());
    }
}
