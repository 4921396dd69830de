//! The parts of a view that can hold a run's data.

use interlock_core::Value;
use interlock_dag::{ApprovalView, RunView, ShownWrite};

use super::Mask;

impl Mask {
    pub(super) fn run(&self, run: &mut RunView) {
        if self.is_empty() {
            return;
        }
        self.values([&mut run.output]);
        self.values(run.standing_writes.iter_mut().map(|write| &mut write.args));
        if let Some(reason) = &mut run.reason {
            reason.message = self.text(&reason.message);
        }
        if let Some(asked) = &mut run.confirmation {
            self.values([&mut asked.input, &mut asked.show]);
            self.writes(&mut asked.writes);
        }
        if let Some(dry) = &mut run.dry_run {
            self.values(dry.writes.iter_mut().map(|write| &mut write.args));
        }
        if let Some(doubt) = &mut run.in_doubt {
            self.values([&mut doubt.args]);
            doubt.cause = self.text(&doubt.cause);
        }
        run.approvals.iter_mut().for_each(|card| self.card(card));
        for name in [&mut run.subject, &mut run.caller, &mut run.session] {
            self.name(name);
        }
    }

    fn card(&self, card: &mut ApprovalView) {
        self.values([&mut card.show]);
        self.writes(&mut card.writes);
        if let Some(edit) = &mut card.edit {
            self.values([&mut edit.asked_for, &mut edit.now]);
        }
        self.name(&mut card.subject);
        self.name(&mut card.caller);
    }

    fn writes(&self, writes: &mut [ShownWrite]) {
        self.values(writes.iter_mut().map(|write| &mut write.args));
    }

    fn values<'a>(&self, values: impl IntoIterator<Item = &'a mut Value>) {
        for value in values {
            *value = self.value(value);
        }
    }
}
