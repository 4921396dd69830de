//! True time, which only the world knows, and the wall clock that engines read.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use interlock_runtime::Time;
use tokio::time::Instant;

/// A span, or a moment of true time since the world began.
pub type Millis = i64;

/// The wall clock's first reading, in 2027.
const EPOCH: Millis = 1_800_000_000_000;

pub struct Clock {
    began: Instant,
    offset: AtomicI64,
    stepped: AtomicI64,
}

impl Clock {
    pub fn start() -> Self {
        Self {
            began: Instant::now(),
            offset: AtomicI64::new(0),
            stepped: AtomicI64::new(0),
        }
    }

    pub fn now(&self) -> Millis {
        self.began.elapsed().as_millis() as Millis
    }

    pub fn wall(&self) -> Time {
        Time::from_millis(EPOCH + self.now() + self.offset.load(Ordering::Relaxed))
    }

    /// The true time of a wall clock's reading, give or take `error`.
    pub fn true_time_of(wall: Time) -> Millis {
        wall.millis() - EPOCH
    }

    pub fn step(&self, by: Millis) {
        self.offset.fetch_add(by, Ordering::Relaxed);
        self.stepped.fetch_add(by.abs(), Ordering::Relaxed);
    }

    /// By how much an engine can have mismeasured a span so far. Zero if the clock never stepped.
    pub fn error(&self) -> Millis {
        self.stepped.load(Ordering::Relaxed)
    }

    pub async fn sleep_until(&self, moment: Millis) {
        sleep(moment - self.now()).await;
    }
}

pub fn span(millis: Millis) -> Duration {
    Duration::from_millis(millis.max(0).unsigned_abs())
}

pub async fn sleep(millis: Millis) {
    if millis > 0 {
        tokio::time::sleep(span(millis)).await;
    }
}
