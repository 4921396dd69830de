//! The index's entries, packed many to one of sled's. sled keeps a few hundred bytes in memory for
//! every dozen entries of its own, whatever their size, and reads a table of them on opening.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

use sled::{Batch, Db, IVec, Result};

use super::format::{self, Fields};
use crate::Order;

/// Sorts after the mark, which is sled's only other entry.
const PREFIX: u8 = b'z';
/// No entry's key begins with it, so it bounds the last bucket.
const PAST_ALL_KEYS: &[u8] = &[0xff];
/// With the largest entry on top, a bucket is still under 4 KiB, and so out of sled's blob files.
const SPLITS_AT: usize = 2_560;

pub type Bytes = Vec<u8>;
/// `None` removes the entry.
pub type Changes = BTreeMap<Bytes, Option<Bytes>>;

/// A bucket is stored under the greatest key that it may hold.
fn name(bound: &[u8]) -> Bytes {
    [&[PREFIX], bound].concat()
}

fn bucket_for(db: &Db, key: &[u8]) -> Result<Option<(IVec, IVec)>> {
    db.range(name(key)..).next().transpose()
}

/// In the order of their keys.
fn entries(bucket: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut fields = Fields::new(bucket);
    std::iter::from_fn(move || Some((fields.blob()?.bytes, fields.blob()?.bytes)))
}

/// What one of sled's entries adds to the index's checksum.
pub fn weight(name: &[u8], bucket: &[u8]) -> u64 {
    format::checksum(&[name, bucket]).into()
}

pub fn get(db: &Db, key: &[u8]) -> Result<Option<Bytes>> {
    Ok(bucket_for(db, key)?.and_then(|(_, bucket)| {
        let found = entries(&bucket).find(|(held, _)| *held == key);
        found.map(|(_, value)| value.to_vec())
    }))
}

/// Up to `limit` entries from `low` on, and before `high`.
pub fn range(
    db: &Db,
    (low, high): (Bound<&[u8]>, &[u8]),
    order: Order,
    limit: usize,
) -> Result<Vec<(Bytes, Bytes)>> {
    let first = low.map(name);
    let last = match order {
        Order::Ascending => None,
        Order::Descending => bucket_for(db, high)?.map(|(name, _)| name.to_vec()),
    };
    let mut buckets = order.walk(db.range((first, last.map_or(Bound::Unbounded, Bound::Included))));
    let (wanted, mut found) = ((low, Bound::Excluded(high)), Vec::new());
    while found.len() < limit
        && let Some((name, bucket)) = buckets.next().transpose()?
    {
        let within =
            entries(&bucket).filter(|(key, _)| RangeBounds::<[u8]>::contains(&wanted, *key));
        let within = order
            .walk(Vec::from_iter(within).into_iter())
            .take(limit - found.len());
        found.extend(within.map(|(key, value)| (key.to_vec(), value.to_vec())));
        if order == Order::Ascending && name[1..] >= *high {
            break;
        }
    }
    Ok(found)
}

/// The batch that makes these changes, and what it adds to the checksum.
pub fn batch(db: &Db, changes: &Changes) -> Result<(Batch, u64)> {
    let (mut batch, mut gain) = (Batch::default(), 0_u64);
    let mut changes = changes.iter().peekable();
    while let Some((key, _)) = changes.peek() {
        let stored = bucket_for(db, key)?;
        let (bound, old) = match &stored {
            Some((name, bucket)) => (&name[1..], &bucket[..]),
            None => (PAST_ALL_KEYS, &[][..]),
        };
        let mut held = Vec::from_iter(entries(old));
        let mut is_changed = false;
        while let Some((key, value)) = changes.next_if(|(key, _)| key[..] <= *bound) {
            match (held.binary_search_by_key(&&key[..], |(key, _)| key), value) {
                (Ok(at), Some(value)) => held[at].1 = value,
                (Ok(at), None) => drop(held.remove(at)),
                (Err(at), Some(value)) => held.insert(at, (key, value)),
                (Err(_), None) => continue,
            }
            is_changed = true;
        }
        if !is_changed {
            continue;
        }
        if let Some((name, bucket)) = &stored {
            batch.remove(name);
            gain = gain.wrapping_sub(weight(name, bucket));
        }
        for (name, bucket) in pack(&held, bound) {
            gain = gain.wrapping_add(weight(&name, &bucket));
            batch.insert(name, bucket);
        }
    }
    Ok((batch, gain))
}

/// As few buckets as will do, of about one size. The last keeps the bound of the one they replace.
fn pack(held: &[(&[u8], &[u8])], bound: &[u8]) -> Vec<(Bytes, Bytes)> {
    let size: usize = held
        .iter()
        .map(|(key, value)| key.len() + value.len() + 8)
        .sum();
    let share = size.div_ceil(size.div_ceil(SPLITS_AT).max(1));
    let (mut buckets, mut bucket) = (Vec::new(), Vec::new());
    for (number, (key, value)) in (1..).zip(held) {
        format::encode_blob(&mut bucket, key);
        format::encode_blob(&mut bucket, value);
        if number == held.len() {
            buckets.push((name(bound), std::mem::take(&mut bucket)));
        } else if bucket.len() >= share {
            buckets.push((name(key), std::mem::take(&mut bucket)));
        }
    }
    buckets
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn key() -> impl Strategy<Value = Bytes> {
        prop::collection::vec(0..5u8, 1..4)
    }

    fn changes() -> impl Strategy<Value = Changes> {
        let value = (0..1_400usize, any::<u8>()).prop_map(|(size, byte)| vec![byte; size]);
        prop::collection::btree_map(key(), prop::option::weighted(0.55, value), 0..40)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn buckets_answer_as_a_plain_map_does(
            steps in prop::collection::vec((changes(), key(), key(), 1..30usize), 1..30),
        ) {
            let db = sled::Config::new().temporary(true).open().unwrap();
            let (mut model, mut sum) = (BTreeMap::new(), 0_u64);
            for (changes, low, high, limit) in steps {
                let (batch, gain) = batch(&db, &changes).unwrap();
                db.apply_batch(batch).unwrap();
                sum = sum.wrapping_add(gain);
                model.extend(changes);
                let stored = Vec::from_iter(db.iter().map(Result::unwrap));
                prop_assert_eq!(sum, stored.iter().map(|(name, it)| weight(name, it)).sum::<u64>());
                prop_assert!(stored.iter().all(|(_, it)| (1..4_096).contains(&it.len())));
                for (key, value) in &model {
                    prop_assert_eq!(&get(&db, key).unwrap(), value);
                }
                let (low, high) = (low.clone().min(high.clone()), low.max(high));
                for low in [Bound::Included(&low[..]), Bound::Excluded(&low[..])] {
                    for order in [Order::Ascending, Order::Descending] {
                        let within = model.iter().filter_map(|(key, value)| Some((key.clone(), value.clone()?)));
                        let within = within.filter(|(key, _)| RangeBounds::<[u8]>::contains(&(low, Bound::Excluded(&high[..])), &key[..]));
                        let wanted = Vec::from_iter(order.walk(within).take(limit));
                        prop_assert_eq!(range(&db, (low, &high), order, limit).unwrap(), wanted);
                    }
                }
            }
        }
    }
}
