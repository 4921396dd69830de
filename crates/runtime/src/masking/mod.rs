//! Keeping what a schema calls sensitive out of logs, lists and callbacks.
//!
//! It follows values, not names. What a run was given, sent or told in a marked field is masked
//! wherever it turns up in that run.

mod conversations;
mod marks;
mod mask;
mod views;

use std::collections::HashMap;
use std::sync::Arc;

use interlock_core::{Digest, Time};
use interlock_dag::{Carried, Event, Run, RunView};
use tokio::sync::{Mutex, watch};

pub(crate) use self::conversations::ConversationMask;
use self::marks::{Marks, sensitive};
pub use self::mask::MASKED;
pub(crate) use self::mask::Mask;
use crate::{History, Journal, Project};

#[derive(Default)]
pub(crate) struct Masking {
    /// A field that is marked today is masked in older runs too.
    today: watch::Sender<Arc<Marks>>,
    /// By the digest of the files that a conversation was under.
    shelves: Mutex<HashMap<Digest, Arc<Marks>>>,
}

impl Masking {
    pub fn put_in_force(&self, project: &Project) {
        self.today
            .send_replace(Arc::new(Marks::of_project(project)));
    }

    /// Of what the run holds, and what is in these events.
    pub fn of_run(&self, run: &Run, events: &[(Time, Event)]) -> Mask {
        let own = Marks::new(run.plan().catalogue.clone(), vec![run.plan().clone()]);
        let (today, mut mask) = (self.today.borrow().clone(), Mask::default());
        let events = events.iter().map(|(_, event)| event);
        let given = run.inputs_of_children(events.clone());
        let given = given.iter().map(|(name, it)| Carried::Input(name, it));
        for carried in run.carried(events).into_iter().chain(given) {
            for value in sensitive(carried, [&own, &today]) {
                mask.learn(&value);
            }
        }
        mask
    }
}

impl Journal {
    /// A view of this run, as a list or a callback may have it.
    pub(crate) fn masked(&self, history: &History, mut view: RunView) -> RunView {
        (self.masking.of_run(&history.run, &history.events)).run(&mut view);
        view
    }
}
