//! The locks under which the backend would not be as history's runs read it.

use std::collections::{BTreeSet, HashMap};

use interlock_core::RunId;

/// For each lock, the runs under it whose writes so far differ from the recorded ones.
#[derive(Default)]
pub(super) struct Disturbed(HashMap<String, BTreeSet<RunId>>);

impl Disturbed {
    pub fn note<'a>(&mut self, run: RunId, locks: impl Iterator<Item = &'a String>, differs: bool) {
        for lock in locks {
            if differs {
                self.0.entry(lock.clone()).or_default().insert(run);
            } else if let Some(runs) = self.0.get_mut(lock) {
                runs.remove(&run);
                if runs.is_empty() {
                    self.0.remove(lock);
                }
            }
        }
    }

    /// The latest other run that disturbs one of these locks.
    pub fn by<'a>(&self, run: RunId, locks: impl Iterator<Item = &'a String>) -> Option<RunId> {
        let runs = locks.filter_map(|lock| self.0.get(lock)?.iter().rfind(|other| **other != run));
        runs.max().copied()
    }
}
