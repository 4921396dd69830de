//! A write at the interlock, with its rules and the readings that it rests on.

use std::collections::BTreeMap;
use std::mem::take;

use interlock_core::Value;
use interlock_dag::{Prepared, Site};

use super::{Teller, tool_use};
use crate::explain::bounds::MAX_CHECKS;
use crate::explain::{Readings, What, WriteJudged};

impl Teller {
    pub(super) fn note_prepared(&mut self, step: &str, calls: &[Prepared]) {
        let is_repeated = self.step(step).is_some_and(|it| it.is_repeated());
        for (number, call) in calls.iter().enumerate() {
            let site = Site {
                step: step.to_owned(),
                item: is_repeated.then_some(number),
                undo: false,
            };
            self.prepared.insert(site, call.args.clone());
        }
    }

    pub(super) fn tell_refused_write(&mut self) {
        if let Some(site) = self.judged.first().map(|check| check.site.clone()) {
            let args = self.prepared.get(&site).cloned().unwrap_or_default();
            self.tell_write(&site, &args, None);
        }
    }

    pub(super) fn tell_write(&mut self, site: &Site, args: &Value, key: Option<String>) {
        let mut checks = take(&mut self.judged);
        let (Some(tool), Some(step)) = (self.run.tool_at(site), self.step(&site.step)) else {
            return;
        };
        // The last is the one that refused, if one did.
        let checks_left_out = checks.len().saturating_sub(MAX_CHECKS);
        if checks_left_out > 0 {
            checks.drain(MAX_CHECKS - 1..checks.len() - 1);
        }
        let index = &self.run.plan().index;
        let is_earlier =
            |read: &Site| (index.get(&read.step)).is_some_and(|at| step.ancestors[*at]);
        let write = WriteJudged {
            call: tool_use(tool, args),
            checks,
            checks_left_out,
            rests_on: spans(&self.read, is_earlier),
            renewed: spans(&self.renewed, is_earlier),
            key,
        };
        self.writing = write.key.as_ref().map(|_| site.clone());
        self.tell(Some(site.clone()), What::Write(Box::new(write)));
    }
}

fn spans(readings: &BTreeMap<Site, usize>, counts: impl Fn(&Site) -> bool) -> Vec<Readings> {
    let counted = readings.iter().filter(|(site, _)| counts(site));
    let mut numbers = Vec::from_iter(counted.map(|(_, number)| *number));
    numbers.sort_unstable();
    let span = |numbers: &[usize]| Readings {
        first: numbers[0],
        last: numbers[numbers.len() - 1],
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(span).collect()
}
