//! Following a run's events, and noting what a reader needs of each.

mod calls;
mod events;
mod people;
mod writes;

use std::collections::BTreeMap;

use interlock_core::{Time, Value};
use interlock_dag::{Check, CheckKind, CheckOutcome, Event, Excerpt, Run, Site, apply};
use interlock_spec::{Catalogue, Step, Tool};

use self::calls::called;
use super::{CardShown, Happening, Returned, ToolUse, What};

pub(super) struct Teller {
    /// As it was before the event that is being told.
    run: Run,
    told: Vec<Happening>,
    seq: usize,
    now: Time,
    /// The reply that this decision follows from.
    reply: Option<Returned>,
    /// The checks of the write that is at the interlock.
    judged: Vec<Check>,
    /// The arguments of each write, once they are worked out.
    prepared: BTreeMap<Site, Value>,
    writing: Option<Site>,
    readings: usize,
    /// The last reading of each read, by the step itself and since then for the interlock.
    read: BTreeMap<Site, usize>,
    renewed: BTreeMap<Site, usize>,
    cards: BTreeMap<String, CardShown>,
}

impl Teller {
    pub fn new(run: Run) -> Self {
        Self {
            run,
            told: Vec::new(),
            seq: 0,
            now: Time::default(),
            reply: None,
            judged: Vec::new(),
            prepared: BTreeMap::new(),
            writing: None,
            readings: 0,
            read: BTreeMap::new(),
            renewed: BTreeMap::new(),
            cards: BTreeMap::new(),
        }
    }

    /// An input, and the events that follow from it.
    pub fn follow(&mut self, decision: &[(Time, Event)], today: &Catalogue) {
        let events = Vec::from_iter(decision.iter().map(|(_, event)| event.clone()));
        self.now = decision.first().map_or(self.now, |(at, _)| *at);
        let witnessed = self.run.witness(self.now, &events, today);
        let mut checks = witnessed.checks.into_iter().peekable();
        (self.reply, self.judged) = (None, Vec::new());
        for (place, event) in events.iter().enumerate() {
            if witnessed.differs_at == Some(place) {
                self.judged.clear();
                self.tell(None, What::Differs);
            }
            // An `until` judges the reading that its event tells of, and so is told after it.
            let mut of_reading = None;
            while let Some((_, check)) = checks.next_if(|(led_to, _)| *led_to == place) {
                match check.kind {
                    CheckKind::Until => of_reading = Some(check),
                    _ => self.tell_check(check, event),
                }
            }
            self.tell_event(event);
            if let Some(check) = of_reading {
                self.tell_check(check, event);
            }
            apply(&mut self.run, self.now, event);
            if let Event::ApprovalAsked(asked) = event {
                self.tell_card(asked.id, &asked.step);
            }
            self.seq += 1;
        }
    }

    pub fn finish(mut self) -> (Run, Vec<Happening>) {
        self.seq = self.seq.saturating_sub(1);
        let run = self.run.clone();
        for call in run.open_calls() {
            self.tell(Some(call.site.clone()), called(&call, None, None));
        }
        (run, self.told)
    }

    fn tell(&mut self, site: Option<Site>, what: What) {
        self.told.push(Happening {
            seq: self.seq,
            at: self.now,
            site,
            is_superseded: false,
            what,
        });
    }

    fn tell_check(&mut self, check: Check, led_to: &Event) {
        let value = match (check.kind, led_to) {
            (CheckKind::Requirement { .. }, _) => return self.judged.push(check),
            // The step is begun again when the wait is over.
            (CheckKind::Condition, Event::Deferred { .. }) => return,
            (CheckKind::Value, Event::StepDone { value, .. }) => Some(Excerpt::of(value)),
            _ => None,
        };
        // A step that people have answered is begun again without being named in a refresh.
        if check.kind == CheckKind::Condition {
            for earlier in &mut self.told {
                if let What::Check { check: made, .. } = &earlier.what {
                    earlier.is_superseded |= (made.kind, &made.site) == (check.kind, &check.site);
                }
            }
        }
        let is_overruled = (check.kind, check.outcome)
            == (CheckKind::Condition, CheckOutcome::Unmet)
            && !matches!(led_to, Event::StepSkipped { .. });
        let (site, check) = (check.site.clone(), Box::new(check));
        self.tell(
            Some(site),
            What::Check {
                check,
                value,
                is_overruled,
            },
        );
    }

    fn step(&self, id: &str) -> Option<&Step> {
        let plan = self.run.plan();
        plan.steps.get(*plan.index.get(id)?)
    }
}

fn site_of(step: &str) -> Option<Site> {
    Some(Site {
        step: step.to_owned(),
        item: None,
        undo: false,
    })
}

fn tool_use(tool: &Tool, args: &Value) -> ToolUse {
    ToolUse {
        tool: tool.name.clone(),
        description: tool.description.clone(),
        args: Excerpt::of(args),
    }
}
