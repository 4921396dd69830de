//! A true history over several segments, harmed in any way, and then opened as a store.

#![no_main]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use arbitrary::Arbitrary;
use interlock_fuzz::journal::{self, FRAME_HEADER};
use interlock_store::{Commit, EmbeddedStore, Store, StoreError};

const ID: u64 = 0x1d;
const NAMES: [&str; 3] = ["a", "ab", "b"];

#[derive(Arbitrary, Debug)]
struct Case {
    /// The store was opened before the harm, so its index knows where the journal ended.
    has_index: bool,
    harms: [Option<Harm>; 3],
    steps: [Option<Step>; 16],
}

/// One commit, in a frame of its own.
#[derive(Arbitrary, Debug)]
struct Step {
    name: u8,
    records: u8,
    /// Its size in eights of bytes, so that some are too large for the index to hold.
    value: Option<u8>,
    begins_segment: bool,
}

#[derive(Arbitrary, Debug)]
struct Harm {
    segment: u8,
    at: u16,
    kind: HarmKind,
}

#[derive(Arbitrary, Debug)]
enum HarmKind {
    Flip(u8),
    Zero(u8),
    Drop(u8),
    Cut,
    Insert(Vec<u8>),
    /// A write that the disk put in the wrong place.
    Stray {
        segment: u8,
        from: u16,
        length: u8,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    streams: [Vec<Vec<u8>>; 3],
    keys: BTreeMap<usize, (u64, Vec<u8>)>,
}

#[derive(Default)]
struct History {
    segments: Vec<Vec<u8>>,
    frames: Vec<Vec<u8>>,
    /// Before the first frame, and after each.
    states: Vec<State>,
}

libfuzzer_sys::fuzz_target!(|case: Case| {
    let scratch = interlock_fuzz::scratch();
    let (store, folder) = (scratch.path(), scratch.path().join("journal"));
    let history = History::of(&case.steps);
    fs::create_dir(&folder).unwrap();
    if case.has_index {
        write(&folder, &history.segments);
        drop(EmbeddedStore::open(store).unwrap());
    }
    let mut harmed = history.segments.clone();
    case.harms
        .iter()
        .flatten()
        .for_each(|it| it.apply(&mut harmed));
    write(&folder, &harmed);

    match EmbeddedStore::open(store) {
        Ok(opened) => {
            let kept = match case.has_index {
                true => history.frames.len(),
                false => history.frames_left_in(&harmed),
            };
            let failed_reads = compare(&opened, &history.states[kept]);
            assert!(failed_reads == 0 || (case.has_index && harmed != history.segments));
        }
        Err(error) => {
            assert!(
                harmed != history.segments,
                "a sound journal is refused: {error}"
            );
            for (number, bytes) in (1..).zip(&harmed) {
                let left = fs::read(journal::segment_path(&folder, number)).unwrap();
                assert!(left == *bytes, "the evidence was changed");
            }
        }
    }
});

fn write(folder: &Path, segments: &[Vec<u8>]) {
    for (number, bytes) in (1..).zip(segments) {
        fs::write(journal::segment_path(folder, number), bytes).unwrap();
    }
}

/// Every read is true or fails. Gives how many failed.
fn compare(store: &EmbeddedStore, truth: &State) -> usize {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let mut failures = Vec::<StoreError>::new();
    for (index, name) in NAMES.into_iter().enumerate() {
        match runtime.block_on(store.read(name)) {
            Ok(records) => assert_eq!(records, truth.streams[index]),
            Err(error) => failures.push(error),
        }
        match runtime.block_on(store.get(name)) {
            Ok(entry) => assert_eq!(
                entry.map(|it| (it.version.0, it.value)).as_ref(),
                truth.keys.get(&index)
            ),
            Err(error) => failures.push(error),
        }
    }
    failures.len()
}

impl History {
    fn of(steps: &[Option<Step>]) -> Self {
        let mut history = Self::default();
        let (mut state, mut segment) = (State::default(), journal::segment_header(1, ID, 1));
        for (number, step) in (1..).zip(steps.iter().flatten()) {
            history.states.push(state.clone());
            if step.begins_segment {
                let next = journal::segment_header(history.segments.len() as u32 + 2, ID, number);
                history.segments.push(std::mem::replace(&mut segment, next));
            }
            let frame = journal::frame(
                ID,
                number,
                &journal::commit(number, &state.take(number, step)),
            );
            segment.extend(&frame);
            history.frames.push(frame);
        }
        history.states.push(state);
        history.segments.push(segment);
        history
    }

    /// With no index, the newest segment may lose its end, but no frame that another is seen to follow.
    fn frames_left_in(&self, harmed: &[Vec<u8>]) -> usize {
        let (newest, left) = (self.segments.last().unwrap(), harmed.last().unwrap());
        let (bodies, dropped) = journal::sound_bodies(left);
        let kept = self.frames.len() - journal::sound_bodies(newest).0.len() + bodies.len();
        for later in self.frames.iter().skip(kept + 1) {
            let mut places = dropped.windows(FRAME_HEADER);
            assert!(
                !places.any(|it| later.starts_with(it)),
                "damage passed for a torn end"
            );
        }
        kept
    }
}

impl State {
    fn take(&mut self, number: u64, step: &Step) -> Commit {
        let index = usize::from(step.name) % NAMES.len();
        let record = |place| format!("record {place} of commit {number}").into_bytes();
        let records = Vec::from_iter((0..step.records % 4).map(record));
        let value = step
            .value
            .map(|size| vec![number as u8; 8 * usize::from(size)]);
        let stream_length = self.streams[index].len() as u64;
        self.streams[index].extend(records.clone());
        match &value {
            Some(value) => self.keys.insert(index, (number, value.clone())),
            None => self.keys.remove(&index),
        };
        Commit {
            stream: NAMES[index].to_owned(),
            stream_length,
            records,
            expect: Vec::new(),
            set: vec![(NAMES[index].to_owned(), value)],
        }
    }
}

impl Harm {
    fn apply(&self, segments: &mut [Vec<u8>]) {
        let before = segments.to_vec();
        let stretch = |bytes: &[u8], at: u16, length: u8| {
            let start = usize::from(at) % (bytes.len() + 1);
            start..bytes.len().min(start + usize::from(length))
        };
        let bytes = &mut segments[usize::from(self.segment) % before.len()];
        let here = |length| {
            stretch(
                &before[usize::from(self.segment) % before.len()],
                self.at,
                length,
            )
        };
        match &self.kind {
            HarmKind::Flip(bit) => bytes[here(1)]
                .iter_mut()
                .for_each(|it| *it ^= 1 << (bit % 8)),
            HarmKind::Zero(length) => bytes[here(*length)].fill(0),
            HarmKind::Drop(length) => drop(bytes.drain(here(*length))),
            HarmKind::Cut => bytes.truncate(here(0).start),
            HarmKind::Insert(garbage) => drop(bytes.splice(here(0), garbage.clone())),
            HarmKind::Stray {
                segment,
                from,
                length,
            } => {
                let source = &before[usize::from(*segment) % before.len()];
                drop(bytes.splice(
                    here(*length),
                    source[stretch(source, *from, *length)].to_vec(),
                ));
            }
        }
    }
}
