//! A sorted map of any size in bounded memory. Changes gather in memory and in a checkpoint, and each
//! full generation of them becomes a table. Newer layers hide older ones.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::checkpoint::{self, Checkpoint};
use super::cursor::compare;
use super::reader::Reader;
use super::tables::{self, Tables};
use super::{Bounds, Bytes, Changes};
use crate::Order;
use crate::embedded::entries::Mark;
use crate::embedded::fault::Fault;

/// Opening after a crash goes over up to two generations again.
pub const GENERATION_BYTES: u64 = 1 << 20;
/// A command opens the store each time, so closing leaves it at most this part of one.
const LEFT_AT_CLOSE: u64 = 16;
/// Closing waits only for a merge of up to this many generations' bytes.
const MERGED_AT_CLOSE: u64 = 16;
/// Past this it waits for any merge, or a store that no server ever opens would gather tables for ever.
const MOST_TABLES_AT_CLOSE: usize = 32;

const MAX_ANSWERS: usize = 1_024;

type Job = Option<JoinHandle<Result<(), Fault>>>;

pub struct Layers {
    dir: PathBuf,
    generation_bytes: u64,
    checkpoint: Checkpoint,
    current: Changes,
    /// The generation before, whose table may not be written yet.
    previous: Arc<Changes>,
    tables: Arc<Tables>,
    reader: RefCell<Reader>,
    /// Some keys, such as the pauses, are asked for by every commit, and most others twice.
    answers: RefCell<HashMap<Bytes, Option<Bytes>>>,
    writing: Job,
    merging: Job,
}

impl Layers {
    /// The tables alone. `load_checkpoint` comes next.
    pub fn open(dir: &Path, generation_bytes: u64) -> Result<Self, Fault> {
        let tables = Tables::open(dir.to_owned())?;
        Ok(Self {
            dir: dir.to_owned(),
            generation_bytes,
            checkpoint: Checkpoint::after(dir, tables::end_of(&tables.list())),
            current: Changes::new(),
            previous: Arc::default(),
            tables: Arc::new(tables),
            reader: RefCell::default(),
            answers: RefCell::default(),
            writing: None,
            merging: None,
        })
    }

    pub fn load_checkpoint(&mut self) -> Result<(), Fault> {
        for (generation, dir) in Checkpoint::list(&self.dir)? {
            match generation.cmp(&self.checkpoint.stretch.first) {
                Ordering::Less => checkpoint::remove(&dir)?,
                Ordering::Equal => self.current = self.checkpoint.load()?,
                Ordering::Greater => return Err(Fault::missing_part()),
            }
        }
        Ok(())
    }

    /// It names a frame that was synced, even after a failure.
    pub fn mark(&self) -> Mark {
        self.checkpoint.stretch.after
    }

    pub fn commit(&mut self, changes: Changes, mark: Mark) -> Result<(), Fault> {
        // Whatever can fail comes first, so that the caller may rebuild and try again.
        if self.checkpoint.bytes() >= self.generation_bytes {
            self.end_generation()?;
        }
        self.checkpoint.add(&changes, mark);
        for (key, value) in changes {
            self.answers.get_mut().remove(&key);
            self.current.insert(key, value);
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<(), Fault> {
        if self.checkpoint.is_saved {
            return Ok(());
        }
        // A checkpoint is of no use without the table before it.
        self.finish_writing()?;
        self.checkpoint.save()
    }

    pub fn close(mut self) -> Result<(), Fault> {
        if self.tables.list().len() <= MOST_TABLES_AT_CLOSE {
            (self.tables).limit_merges_to(self.generation_bytes * MERGED_AT_CLOSE);
        }
        let has_much = self.checkpoint.bytes() > self.generation_bytes / LEFT_AT_CLOSE;
        match has_much {
            true => self.end_generation()?,
            false => self.save()?,
        }
        self.finish_writing()?;
        finish(&mut self.merging)?;
        self.tables.merge_what_is_due()
    }

    /// A table that could not be written fails every call, so `previous` is never let go without it.
    fn finish_writing(&mut self) -> Result<(), Fault> {
        finish(&mut self.writing)?;
        let (written, _) = tables::end_of(&self.tables.list());
        if written + 1 != self.checkpoint.stretch.first {
            return Err(Fault::missing_part());
        }
        Ok(())
    }

    fn end_generation(&mut self) -> Result<(), Fault> {
        self.finish_writing()?;
        if self.merging.as_ref().is_none_or(JoinHandle::is_finished) {
            match finish(&mut self.merging) {
                // The machine refused, perhaps hours ago. The tables are as they were.
                Err(Fault::Store(error)) => tracing::warn!("a merge will be tried again: {error}"),
                outcome => outcome?,
            }
            if self.tables.next_merge().is_some() {
                let tables = self.tables.clone();
                self.merging = self.spawn(move || tables.merge_what_is_due())?;
            }
        }
        // Until now `previous` has hidden whatever the reader remembers of its keys.
        self.reader.get_mut().forget_gaps_filled_by(&self.previous);
        let stretch = self.checkpoint.stretch;
        let ended = self.checkpoint.replace_with_next(&self.dir);
        let changes = Arc::new(mem::take(&mut self.current));
        let older = mem::replace(&mut self.previous, changes.clone());
        let tables = self.tables.clone();
        self.writing = self.spawn(move || {
            // Freeing it takes milliseconds, which commits would wait for.
            drop(older);
            tables.add(stretch, &changes)?;
            ended.delete()
        })?;
        Ok(())
    }

    fn spawn(
        &self,
        work: impl FnOnce() -> Result<(), Fault> + Send + 'static,
    ) -> Result<Job, Fault> {
        let thread = thread::Builder::new().name("index".into()).spawn(work);
        thread.map(Some).map_err(Fault::io(&self.dir))
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Bytes>, Fault> {
        let mut answers = self.answers.borrow_mut();
        if let Some(answer) = answers.get(key) {
            return Ok(answer.clone());
        }
        let answer = match self.current.get(key).or_else(|| self.previous.get(key)) {
            Some(value) => value.clone(),
            None => self.reader.borrow_mut().get(&self.tables.list(), key)?,
        };
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.insert(key.to_vec(), answer.clone());
        Ok(answer)
    }

    /// Up to `limit` entries. The low bound must not be above the high one.
    pub fn range(
        &self,
        bounds: Bounds,
        order: Order,
        limit: usize,
    ) -> Result<Vec<(Bytes, Bytes)>, Fault> {
        let (tables, mut reader) = (self.tables.list(), self.reader.borrow_mut());
        let mut stored = reader.scan(&tables, bounds, order)?;
        let mut in_memory = [&self.current, &*self.previous]
            .map(|layer| order.walk(layer.range::<[u8], _>(bounds)).peekable());
        let (mut found, mut next_stored) = (Vec::new(), stored.next()?);
        while found.len() < limit {
            let heads = in_memory
                .iter_mut()
                .filter_map(|layer| layer.peek().copied());
            let recent = heads.min_by(|(one, _), (other, _)| compare(order, one, other));
            let comes_first = |(key, _): &mut (Bytes, Bytes)| {
                recent.is_none_or(|(recent, _)| compare(order, key, recent).is_lt())
            };
            if let Some(entry) = next_stored.take_if(comes_first) {
                found.push(entry);
                next_stored = stored.next()?;
                continue;
            }
            let Some((key, value)) = recent else { break };
            for layer in &mut in_memory {
                layer.next_if(|(next, _)| *next == key);
            }
            if next_stored.as_ref().is_some_and(|(next, _)| next == key) {
                next_stored = stored.next()?;
            }
            found.extend(value.clone().map(|value| (key.clone(), value)));
        }
        Ok(found)
    }
}

/// No thread of its own touches the folder afterwards.
impl Drop for Layers {
    fn drop(&mut self) {
        self.tables.limit_merges_to(0);
        // What they failed to do is found on the next opening.
        let _ = (finish(&mut self.writing), finish(&mut self.merging));
    }
}

fn finish(job: &mut Job) -> Result<(), Fault> {
    let outcome = job.take().map_or(Ok(Ok(())), JoinHandle::join);
    outcome.unwrap_or_else(|_| Err(Fault::damaged_files()))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::ops::Bound;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn key() -> impl Strategy<Value = Bytes> {
        prop::collection::vec(0..6u8, 1..4)
    }

    /// Sets and removals come in runs, as they do in a queue.
    fn changes() -> impl Strategy<Value = Changes> {
        let value = || (0..600usize, any::<u8>()).prop_map(|(size, byte)| vec![byte; size]);
        prop::sample::select(&[0.02, 0.5, 0.98][..]).prop_flat_map(move |sets| {
            prop::collection::btree_map(key(), prop::option::weighted(sets, value()), 0..120)
        })
    }

    fn open(dir: &Path) -> Layers {
        let mut layers = Layers::open(dir, 2_000).unwrap();
        layers.load_checkpoint().unwrap();
        layers
    }

    #[test]
    fn a_generation_whose_table_failed_is_never_let_go() {
        let dir = tempfile::tempdir().unwrap();
        let mut layers = open(dir.path());
        std::fs::create_dir(dir.path().join("1-1.draft")).unwrap();
        let outcomes = (0..5).map(|key| {
            let changes = [(vec![key], Some(vec![0; 3_000]))].into();
            layers.commit(changes, Mark::default()).is_ok()
        });
        assert_eq!(Vec::from_iter(outcomes), [true, true, false, false, false]);
        assert!(layers.get(&[0]).unwrap().is_some());
    }

    #[test]
    fn a_merge_that_the_machine_refused_fails_no_commit() {
        let dir = tempfile::tempdir().unwrap();
        let mut layers = open(dir.path());
        let full = Fault::io(dir.path())(std::io::ErrorKind::StorageFull.into());
        layers.merging = layers.spawn(|| Err(full)).unwrap();
        while !layers.merging.as_ref().unwrap().is_finished() {
            thread::yield_now();
        }
        for key in 0..2 {
            let changes = [(vec![key], Some(vec![0; 3_000]))].into();
            layers.commit(changes, Mark::default()).unwrap();
        }
        assert!(layers.merging.is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn layers_answer_as_a_plain_map_does(
            steps in prop::collection::vec((changes(), key(), key(), 1..200usize, 0..16u8), 20..50),
        ) {
            let dir = tempfile::tempdir().unwrap();
            let (mut layers, mut model) = (open(dir.path()), BTreeMap::new());
            for (frame, (changes, low, high, limit, then)) in (1..).zip(steps) {
                layers.commit(changes.clone(), Mark { frame, ..Mark::default() }).unwrap();
                model.extend(changes);
                if then < 2 {
                    if then == 0 { layers.close().unwrap() } else { layers.save().unwrap(); drop(layers) }
                    layers = open(dir.path());
                }
                prop_assert_eq!(layers.mark().frame, frame);
                for (key, value) in &model {
                    prop_assert_eq!(&layers.get(key).unwrap(), value);
                }
                let (low, high) = (low.clone().min(high.clone()), low.max(high));
                for bounds in [
                    (Bound::Included(&low[..]), Bound::Excluded(&high[..])),
                    (Bound::Excluded(&low[..]), Bound::Included(&high[..])),
                    (Bound::Unbounded, Bound::Unbounded),
                ] {
                    for order in [Order::Ascending, Order::Descending] {
                        let within = order.walk(model.range::<[u8], _>(bounds));
                        let within = within.filter_map(|(key, value)| Some((key.clone(), value.clone()?)));
                        prop_assert_eq!(layers.range(bounds, order, limit).unwrap(), Vec::from_iter(within.take(limit)));
                    }
                }
            }
        }
    }
}
