//! Why one run wrote, or why it did not. This is data: the words for it are the console's.

mod bounds;
mod card;
mod from_export;
mod gist;
mod model;
mod origin;
mod teller;

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::{Digest, RunId, Time};
use interlock_dag::{Event, Excerpt, Input, Run};
use interlock_spec::{Catalogue, Plan};

use self::bounds::MAX_KEPT_WRITES;
pub use self::from_export::explain_from_export;
pub use self::model::*;
use self::teller::Teller;
use crate::Erased;

/// All that a run's story is made from.
pub struct RunRecord {
    pub id: RunId,
    pub plan: Arc<Plan>,
    pub events: Vec<(Time, Event)>,
    /// Those that `catalogues_in_force` names.
    pub catalogues: BTreeMap<Digest, Arc<Catalogue>>,
    /// It counts only if the run was proposed.
    pub origin: Origin,
}

/// The catalogues that were in force at some moment of a run.
pub fn catalogues_in_force(events: &[(Time, Event)]) -> impl Iterator<Item = Digest> {
    events.iter().filter_map(|(_, event)| match event {
        Event::SetupSeen(setup) => Some(setup.catalogue),
        _ => None,
    })
}

impl Account {
    pub fn erased(began_at: Time, mut erased: Erased) -> Self {
        let kept = erased.run.iter_mut().map(|run| &mut run.writes);
        let writes_left_out = kept
            .map(|it| it.drain(it.len().min(MAX_KEPT_WRITES)..).len())
            .sum();
        Self::Erased(Box::new(Remains {
            began_at,
            erased,
            writes_left_out,
        }))
    }
}

impl RunRecord {
    /// The error says what the record lacks.
    pub fn story(self) -> Result<Story, String> {
        let Some((at, Event::Heard(Input::Start(start)))) = self.events.first() else {
            return Err("its first record is not a start".to_owned());
        };
        let mut teller = Teller::new(Run::new(self.id, self.plan.clone(), (**start).clone()));
        let mut today = &self.plan.catalogue;
        for decision in (self.events).chunk_by(|_, (_, next)| !matches!(next, Event::Heard(_))) {
            for digest in catalogues_in_force(decision) {
                let missing = || format!("the catalogue {digest} is missing");
                today = self.catalogues.get(&digest).ok_or_else(missing)?;
            }
            teller.follow(decision, today);
        }
        let (run, happenings) = teller.finish();
        Ok(Story {
            summary: gist::of(&run, &happenings),
            request: Asking {
                at: *at,
                workflow: start.workflow.clone(),
                version: start.version.clone(),
                description: self.plan.description.clone(),
                by: start.caller.actor.clone(),
                subject: start.caller.subject.clone(),
                input: Excerpt::of(&start.input),
                event: start.event.clone(),
                origin: start.proposed.then_some(self.origin),
            },
            happenings: bounds::shorten(happenings),
        })
    }
}
