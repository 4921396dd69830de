//! One run on the real executor, with no driver: the caller plays the clock, the tools, the people
//! and what runs share.

use std::sync::Arc;

use interlock_core::{RunId, Time};
use interlock_dag::shared::{Answer, Question};
use interlock_dag::{Denied, Event, Input, Moment, Run, Setup, Start, decide_and_apply};
use interlock_spec::Plan;

pub struct Stage {
    pub run: Run,
    pub events: Vec<(Time, Event)>,
    /// Its `catalogue` must name the plan's own.
    pub setup: Setup,
}

impl Stage {
    /// Its first input must be this same `start`.
    pub fn new(id: RunId, plan: Arc<Plan>, start: Start) -> Self {
        let setup = Setup {
            catalogue: start.definitions.catalogue,
            lock_timeout_ms: u64::MAX,
            allows_for_stalls: true,
            ..Setup::default()
        };
        Self {
            run: Run::new(id, plan, start),
            events: Vec::new(),
            setup,
        }
    }

    /// Goes on until the executor has no question left. `answer` sees the events so far.
    pub fn hear(
        &mut self,
        now: Time,
        input: Input,
        mut answer: impl FnMut(&Self, Question) -> Answer,
    ) -> Result<(), Denied> {
        let (plan, mut next) = (self.run.plan().clone(), Some(input));
        while let Some(input) = next {
            let moment = Moment {
                now,
                setup: &self.setup,
                catalogue: &plan.catalogue,
            };
            // On a copy, since a denied input must leave the run as it was.
            let (run, decision) = decide_and_apply(self.run.clone(), moment, input)?;
            self.run = run;
            for event in decision.events {
                if let Event::PausedByLimit(pause) = &event {
                    self.setup.paused.insert(pause.clone());
                }
                self.events.push((decision.at, event));
            }
            next = (decision.question).map(|question| Input::Answer(answer(self, question)));
        }
        Ok(())
    }
}
