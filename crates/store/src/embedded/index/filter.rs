//! A Bloom filter for each leaf. Most look-ups are for a new request key or a free lock, which no
//! table has.

use crate::embedded::format;

/// Together they let about one absent key in a hundred through.
const BITS_A_KEY: usize = 10;
const PROBES: u32 = 6;

#[derive(Clone, Copy)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(key: &[u8]) -> Self {
        // A CRC is linear, so keys that differ alike would collide alike.
        Self(u64::from(format::checksum(&[key])).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub fn may_be_in(self, filter: &[u8]) -> bool {
        (self.bits(filter.len())).all(|(byte, bit)| filter.get(byte).is_none_or(|it| it & bit != 0))
    }

    fn bits(self, bytes: usize) -> impl Iterator<Item = (usize, u8)> {
        let (first, step) = ((self.0 >> 32) as u32, self.0 as u32);
        (0..PROBES).map(move |probe| {
            let spread = u64::from(first.wrapping_add(step.wrapping_mul(probe)));
            let bit = ((spread * bytes as u64 * 8) >> 32) as usize;
            (bit / 8, 1 << (bit % 8))
        })
    }
}

pub fn filter_of(keys: &[Fingerprint]) -> Vec<u8> {
    let bytes = (keys.len() * BITS_A_KEY).div_ceil(8);
    let mut filter = vec![0; bytes];
    for (byte, bit) in keys.iter().flat_map(|key| key.bits(bytes)) {
        filter[byte] |= bit;
    }
    filter
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_passes_every_key_that_it_has_and_few_others() {
        let key = |number: u32| Fingerprint::of(format!("request/{number:08}").as_bytes());
        let held = Vec::from_iter((0..40).map(key));
        let filter = filter_of(&held);
        assert!(held.iter().all(|it| it.may_be_in(&filter)));
        let passed = (40..10_040).filter(|it| key(*it).may_be_in(&filter));
        assert!(passed.count() < 300);
    }
}
