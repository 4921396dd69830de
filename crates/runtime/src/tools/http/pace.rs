//! Spacing the calls to one backend, so that its `rate` is never passed.
//!
//! A call first gets a [`Turn`], which may take long, and then leaves, which takes a moment at most.
//! A write's intent is journaled between the two.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep};

/// As many calls have a turn at once as can leave in this time, so that writes can share a sync.
const LONGEST_DEPARTURE: Duration = Duration::from_millis(500);

/// Calls wait at each of its locks in order, and the first of them watches the state.
#[derive(Default)]
pub(super) struct Pace {
    state: watch::Sender<State>,
    /// For a run's first call. Only one such call at a time joins those of the runs under way,
    /// which keeps their line short: the long wait comes before a run's reads, not after them.
    door: Mutex<Option<Instant>>,
    line: Mutex<()>,
    exit: Mutex<()>,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// As the `rate` has it, for all servers together. Zero without one.
    whole_spacing: Duration,
    other_servers: u32,
    turns: usize,
    last_left: Option<Instant>,
}

pub(super) struct Turn {
    pace: Arc<Pace>,
    /// A write may have its intent by the time that the rate is lowered, and cannot wait longer.
    spacing: Duration,
}

impl Pace {
    /// It holds for those who are waiting, too.
    pub fn set(&self, spacing: Duration) {
        self.state
            .send_modify(|state| state.whole_spacing = spacing);
    }

    pub fn share_among(&self, servers: u32) {
        self.state
            .send_modify(|state| state.other_servers = servers.saturating_sub(1));
    }

    pub fn is_free(&self) -> bool {
        self.state.borrow().whole_spacing.is_zero()
    }

    pub async fn turn(self: &Arc<Self>, is_under_way: bool) -> Turn {
        if is_under_way {
            return self.next_turn().await;
        }
        let mut last_let_in = self.door.lock().await;
        self.wait(|state| left_of(state.spacing(), *last_let_in))
            .await;
        let turn = self.next_turn().await;
        *last_let_in = Some(Instant::now());
        turn
    }

    async fn next_turn(self: &Arc<Self>) -> Turn {
        let _first = self.line.lock().await;
        let spacing = self.wait(State::until_next_turn).await.spacing();
        self.state.send_modify(|state| state.turns += 1);
        Turn {
            pace: self.clone(),
            spacing,
        }
    }

    /// Gives the state under which no time was left.
    async fn wait(&self, time_left: impl Fn(State) -> Duration) -> State {
        let mut changes = self.state.subscribe();
        loop {
            let state = *changes.borrow_and_update();
            match time_left(state) {
                Duration::ZERO => return state,
                span => tokio::select! {
                    () = sleep(span) => {}
                    _ = changes.changed() => {}
                },
            }
        }
    }
}

impl State {
    /// Between this server's calls.
    fn spacing(self) -> Duration {
        self.whole_spacing.saturating_mul(self.other_servers + 1)
    }

    fn until_next_turn(self) -> Duration {
        let spacing = self.spacing();
        let most = LONGEST_DEPARTURE.div_duration_f64(spacing) as usize;
        if self.turns >= most.max(1) {
            Duration::MAX
        } else if spacing > LONGEST_DEPARTURE {
            left_of(spacing, self.last_left)
        } else {
            Duration::ZERO
        }
    }
}

impl Turn {
    /// Send as soon as this returns.
    pub async fn leave(self) {
        let (pace, granted) = (&self.pace, self.spacing);
        let _first = pace.exit.lock().await;
        (pace.wait(|state| left_of(state.spacing().min(granted), state.last_left))).await;
        (pace.state).send_modify(|state| state.last_left = Some(Instant::now()));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.pace.state.send_modify(|state| state.turns -= 1);
    }
}

fn left_of(spacing: Duration, since: Option<Instant>) -> Duration {
    since.map_or(Duration::ZERO, |it| spacing.saturating_sub(it.elapsed()))
}

#[cfg(test)]
mod tests {
    use tokio::time::timeout;

    use super::*;

    #[tokio::test]
    async fn a_lowered_rate_holds_for_all_but_those_who_have_their_turn() {
        let pace = Arc::new(Pace::default());
        pace.set(Duration::from_millis(250));
        let turns = [pace.turn(true).await, pace.turn(true).await];
        let mut third = std::pin::pin!(pace.turn(true));
        assert!(timeout(Duration::ZERO, &mut third).await.is_err());
        pace.set(Duration::from_hours(1));
        for turn in turns {
            timeout(Duration::from_mins(1), turn.leave()).await.unwrap();
        }
        assert!(timeout(Duration::from_millis(500), third).await.is_err());
    }
}
