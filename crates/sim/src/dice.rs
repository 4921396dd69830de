//! The one source of chance in a world. It is SplitMix64, so a seed outlasts any crate's upgrade.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Dice(AtomicU64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(AtomicU64::new(scramble(seed)))
    }

    fn next(&self) -> u64 {
        scramble(self.0.fetch_add(GOLDEN_GAMMA, Ordering::Relaxed))
    }

    /// Zero if `count` is.
    pub fn below(&self, count: usize) -> usize {
        (self.next() % count.max(1) as u64) as usize
    }

    pub fn within(&self, range: RangeInclusive<i64>) -> i64 {
        let count = (range.end() - range.start()).max(0) + 1;
        range.start() + self.below(count as usize) as i64
    }

    pub fn percent(&self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Copy, const COUNT: usize>(&self, choices: [T; COUNT]) -> T {
        choices[self.below(COUNT)]
    }

    pub fn fill(&self, bytes: &mut [u8]) {
        bytes.fill_with(|| self.next() as u8);
    }
}

fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
