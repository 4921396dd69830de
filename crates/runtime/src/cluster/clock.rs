//! The store's time, carried forward between readings by this machine's steady clock.

use std::time::Duration;

use interlock_core::Time;
use interlock_store::Sharing;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::Error;

/// A reading that took longer may be that much out of date.
const SLOWEST_READING: Duration = Duration::from_millis(250);
const FIRST_READINGS: usize = 5;

#[derive(Clone)]
pub(super) struct StoreClock(watch::Sender<Reading>);

#[derive(Clone, Copy)]
struct Reading {
    time: Time,
    heard: Instant,
    is_prompt: bool,
}

impl Reading {
    async fn of(store: &dyn Sharing) -> Result<Self, Error> {
        let asked = Instant::now();
        let millis = store.now().await?;
        Ok(Self {
            time: Time::from_millis(millis.cast_signed()),
            heard: Instant::now(),
            is_prompt: asked.elapsed() <= SLOWEST_READING,
        })
    }
}

impl StoreClock {
    pub async fn set_by(store: &dyn Sharing) -> Result<Self, Error> {
        let mut reading = Reading::of(store).await?;
        for _ in 1..FIRST_READINGS {
            if !reading.is_prompt {
                reading = Reading::of(store).await?;
            }
        }
        Ok(Self(watch::Sender::new(reading)))
    }

    pub fn now(&self) -> Time {
        let reading = *self.0.borrow();
        reading.time + reading.heard.elapsed()
    }

    /// Asks the store itself.
    pub async fn read(&self, store: &dyn Sharing) -> Result<Time, Error> {
        let reading = Reading::of(store).await?;
        if reading.is_prompt {
            self.0.send_replace(reading);
        }
        Ok(reading.time)
    }
}
