//! Rates and percentiles.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use crate::Outcome;

/// Past this, three repeats must do.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub struct Sample {
    answered: Instant,
    took: Duration,
}

impl Sample {
    pub fn since(began: Instant) -> Self {
        let answered = Instant::now();
        let took = answered - began;
        Self { answered, took }
    }
}

/// A run counts in the window in which it was answered.
#[derive(Clone, Copy)]
pub struct Window {
    pub start: Instant,
    pub end: Instant,
}

pub struct Summary {
    pub runs: u32,
    pub rate: f64,
    pub median: Duration,
    pub p99: Duration,
}

impl Window {
    pub fn after(warm_up: Duration, length: Duration) -> Self {
        let start = Instant::now() + warm_up;
        let end = start + length;
        Self { start, end }
    }

    fn latencies(self, samples: &[Sample]) -> impl Iterator<Item = Duration> {
        (samples.iter())
            .filter(move |sample| (self.start..self.end).contains(&sample.answered))
            .map(|sample| sample.took)
    }

    pub fn summary(self, samples: &[Sample]) -> Outcome<Summary> {
        let mut latencies = Vec::from_iter(self.latencies(samples));
        Ok(Summary {
            runs: latencies.len().try_into()?,
            rate: latencies.len() as f64 / (self.end - self.start).as_secs_f64(),
            median: median(&mut latencies)?,
            p99: percentile(&mut latencies, 99)?,
        })
    }

    /// The median rate of its equal parts, which one stall does not move.
    pub fn median_rate(self, samples: &[Sample], parts: NonZeroU32) -> Outcome<f64> {
        let length = (self.end - self.start) / parts.get();
        let mut counts = Vec::from_iter((0..parts.get()).map(|part| {
            let start = self.start + length * part;
            let end = start + length;
            Self { start, end }.latencies(samples).count()
        }));
        Ok(median(&mut counts)? as f64 / length.as_secs_f64())
    }
}

pub fn median<T: Copy + Ord>(values: &mut [T]) -> Outcome<T> {
    percentile(values, 50)
}

/// By nearest rank, so it is always a value that was seen.
fn percentile<T: Copy + Ord>(values: &mut [T], percent: usize) -> Outcome<T> {
    let rank = (values.len() * percent).div_ceil(100);
    let place = rank
        .checked_sub(1)
        .ok_or("nothing ended in time to be measured")?;
    Ok(*values.select_nth_unstable(place).1)
}

pub async fn median_time(
    repeats: NonZeroU32,
    mut job: impl AsyncFnMut() -> Outcome,
) -> Outcome<Duration> {
    let (mut times, first) = (Vec::new(), Instant::now());
    for _ in 0..repeats.get() {
        let began = Instant::now();
        job().await?;
        times.push(began.elapsed());
        if times.len() >= 3 && first.elapsed() > PATIENCE {
            break;
        }
    }
    median(&mut times)
}

pub fn parse_seconds(text: &str) -> Outcome<Duration> {
    match Duration::try_from_secs_f64(text.parse()?)? {
        Duration::ZERO => Err("it must be more than 0".into()),
        duration => Ok(duration),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let mut values = Vec::from_iter((1..=200).rev());
        assert_eq!(percentile(&mut values, 99).unwrap(), 198);
        assert_eq!(percentile(&mut [3, 9, 1], 99).unwrap(), 9);
        assert_eq!(median(&mut [3, 9, 1]).unwrap(), 3);
        assert_eq!(median(&mut [7]).unwrap(), 7);
        assert!(median::<u8>(&mut []).is_err());
    }

    #[test]
    fn a_rate_leaves_out_the_warm_up_and_the_drain() {
        let (began, ms) = (Instant::now(), Duration::from_millis);
        let samples = [900, 1000, 1100, 1200, 1300, 1400, 2000, 2499, 2500].map(|at| Sample {
            answered: began + ms(at),
            took: ms(at),
        });
        let window = Window {
            start: began + ms(1000),
            end: began + ms(2500),
        };
        let summary = window.summary(&samples).unwrap();
        assert_eq!((summary.runs, summary.rate), (7, 7.0 / 1.5));
        assert_eq!((summary.median, summary.p99), (ms(1300), ms(2499)));
        // The half seconds hold 5, 0 and 2.
        let parts = NonZeroU32::new(3).unwrap();
        assert_eq!(window.median_rate(&samples, parts).unwrap(), 4.0);
    }
}
