//! The clock and the environment, which an embedding program or a test can replace.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use interlock_core::Time;
use tokio::time::Instant;

type Environment = dyn Fn(&str) -> Option<String> + Send + Sync;

#[derive(Clone)]
pub struct Host {
    pub clock: Arc<dyn Fn() -> Time + Send + Sync>,
    pub env: Arc<Environment>,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            clock: Arc::new(|| SystemTime::now().into()),
            env: Arc::new(|name| std::env::var(name).ok()),
        }
    }
}

/// One run's time. If the host's clock is behind the run's last event, it goes on from that event
/// at the usual pace, so a clock that steps back neither repeats a timer nor stalls a retry.
#[derive(Clone)]
pub(crate) struct RunClock {
    host: Host,
    last_event: Time,
    seen: Instant,
}

impl RunClock {
    pub fn new(host: &Host, last_event: Time) -> Self {
        Self {
            host: host.clone(),
            last_event,
            seen: Instant::now(),
        }
    }

    pub fn now(&self) -> Time {
        (self.host.clock)().max(self.last_event + self.seen.elapsed())
    }

    pub fn until(&self, at: Time) -> Duration {
        at.since(self.now())
    }
}
