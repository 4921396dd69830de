//! Following a run's events, and noting what a reader needs of each.

use std::collections::BTreeMap;
use std::mem::take;

use interlock_core::{Time, Value};
use interlock_dag::{
    Body, CallId, Check, CheckKind, CheckOutcome, Event, Excerpt, Input, OpenCall, Reply,
    Resolution, Run, Site, Vote, Wait, apply,
};
use interlock_spec::{Catalogue, StepKind, Tool};

use super::bounds::{MAX_CHECKS, clipped};
use super::{
    Ballot, CallPurpose, CardShown, Happening, Readings, Returned, Shown, ToolUse, What,
    WriteJudged,
};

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
            if let Event::ApprovalAsked(asked) = event
                && let Some(card) = self.run.card(asked.id, self.now).map(CardShown::of)
            {
                self.cards.insert(asked.step.clone(), card.clone());
                self.tell(site_of(&asked.step), What::Card(Box::new(card)));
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
        for earlier in self
            .told
            .iter_mut()
            .filter(|_| check.kind == CheckKind::Condition)
        {
            if let What::Check { check: made, .. } = &earlier.what {
                earlier.is_superseded |= (made.kind, &made.site) == (check.kind, &check.site);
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

    fn tell_event(&mut self, event: &Event) {
        let site = match event {
            Event::Heard(input) => return self.tell_input(input),
            Event::CallsPrepared { step, calls, .. } => {
                let is_repeated = self.step(step).is_some_and(|it| it.is_repeated());
                for (number, call) in calls.iter().enumerate() {
                    let site = site_of(step).map(|site| Site {
                        item: is_repeated.then_some(number),
                        ..site
                    });
                    self.prepared.extend(site.map(|it| (it, call.args.clone())));
                }
                return;
            }
            Event::CallAnswered { call, .. } => return self.tell_call(*call, true),
            Event::CallFailed { call, site, .. } => {
                self.tell_call(*call, false);
                Some(site.clone())
            }
            Event::PollBegan { step, .. } => site_of(step),
            Event::PollAsked { step } => return self.supersede_reading(step),
            Event::PollMissed {
                call, cause: None, ..
            } => return self.tell_call(*call, true),
            Event::PollMissed { call, site, .. } => {
                self.tell_call(*call, false);
                Some(site.clone())
            }
            Event::WriteBegan {
                site, args, key, ..
            } => return self.tell_write(site, args, Some(key.clone())),
            Event::WriteLanded { site, .. } | Event::WriteMissed { site, .. } => {
                self.writing = None;
                if matches!(event, Event::WriteLanded { .. }) {
                    self.renewed.clear();
                }
                Some(site.clone())
            }
            Event::UndoPrepared { site, args, .. } => {
                self.prepared.insert(site.clone(), args.clone());
                Some(site.clone())
            }
            Event::CallRetried { site, .. }
            | Event::TokenRefused { site }
            | Event::OutageMet { site, .. }
            | Event::WriteResent { site, .. }
            | Event::WriteUnsettled { site, .. }
            | Event::WriteDoubted { site, .. } => Some(site.clone()),
            Event::ConfirmationAsked(asked) => {
                let writes = asked.writes.iter().map(|write| (write.into(), None));
                let question = What::Question {
                    digest: asked.digest,
                    expires_at: asked.expires_at,
                    input: Excerpt::of(self.run.input()),
                    shown: Shown::of(writes, &asked.show),
                };
                return self.tell(asked.step.as_deref().and_then(site_of), question);
            }
            Event::StepDone { step, .. } => match self.step(step).map(|it| &it.kind) {
                Some(StepKind::Approval(_) | StepKind::Confirm(_)) => site_of(step),
                _ => return,
            },
            Event::StepSkipped { step } if self.cards.contains_key(step) => site_of(step),
            Event::ApprovalGranted { step }
            | Event::ApprovalReminded { step }
            | Event::ApprovalEscalated { step, .. } => site_of(step),
            Event::Refreshed { steps } if !steps.is_empty() => {
                self.supersede(|step| steps.contains(step));
                None
            }
            Event::InputReplaced { .. } => {
                self.supersede(|_| true);
                None
            }
            Event::Stopped { .. } | Event::PausedByLimit(_) | Event::UndoAbandoned { .. } => {
                self.tell_refused_write();
                None
            }
            Event::Parked(Wait::Timer(_) | Wait::Run(_) | Wait::Pause(_))
            | Event::Ended { .. }
            | Event::Reopened => None,
            Event::SetupSeen(_)
            | Event::StepSkipped { .. }
            | Event::StepAssumed { .. }
            | Event::Refreshed { .. }
            | Event::RecheckAsked { .. }
            | Event::ProbeAsked { .. }
            | Event::WriteSimulated(_)
            | Event::ApprovalAsked(_)
            | Event::ApprovalKept { .. }
            | Event::ConfirmationKept { .. }
            | Event::BudgetHeld { .. }
            | Event::BudgetSpent(_)
            | Event::BudgetReturned(_)
            | Event::SessionClaimed
            | Event::SessionReturned
            | Event::ChildClaimed { .. }
            | Event::ChildReturned { .. }
            | Event::LocksQueued { .. }
            | Event::LocksTaken { .. }
            | Event::LocksReleased { .. }
            | Event::Deferred { .. }
            | Event::WriteQueued { .. }
            | Event::Parked(
                Wait::Approval | Wait::Confirmation | Wait::Until { .. } | Wait::Outage(_),
            )
            | Event::Unparked => return,
        };
        self.tell(site, as_recorded(event.clone()));
    }

    fn tell_input(&mut self, input: &Input) {
        let site = match input {
            Input::Start(_) | Input::Wake | Input::Answer(_) => return,
            Input::Cleared { waited_long, .. } if !waited_long => return,
            Input::Reply { call, reply } => return self.tell_reply(*call, reply),
            Input::Vote(vote) => return self.tell_vote(vote),
            Input::Resolve { .. } => self.writing.clone(),
            Input::Restart
            | Input::Takeover
            | Input::Woken(_)
            | Input::Cleared { .. }
            | Input::Edit(_)
            | Input::Confirm { .. }
            | Input::Claim { .. }
            | Input::Release { .. }
            | Input::Cancel { .. }
            | Input::Retry { .. }
            | Input::Acknowledge { .. } => None,
        };
        self.tell(site, as_recorded(Event::Heard(input.clone())));
    }

    fn tell_reply(&mut self, call: CallId, reply: &Reply) {
        let Reply::Answered { status, body, .. } = reply else {
            return;
        };
        let returned = Returned {
            status: Some(*status),
            body: match body {
                Body::Json(body) | Body::Picked(body) => Some(Excerpt::of(body)),
                Body::Empty | Body::Unreadable { .. } => None,
            },
        };
        if self.run.open_calls().any(|open| open.id == call) {
            self.reply = Some(returned);
        } else {
            self.tell(self.writing.clone(), What::Reply(returned));
        }
    }

    fn tell_call(&mut self, id: CallId, is_answered: bool) {
        let Some(call) = self.run.open_calls().find(|open| open.id == id) else {
            return;
        };
        let is_a_reading = is_answered && !call.tool.is_notify() && !call.is_probe;
        self.readings += usize::from(is_a_reading);
        let reading = is_a_reading.then_some(self.readings);
        match (reading, call.renews) {
            (Some(number), Some(read)) => drop(self.renewed.insert(read.clone(), number)),
            (Some(number), None) => drop(self.read.insert(call.site.clone(), number)),
            (None, _) => {}
        }
        let reply = self.reply.take().unwrap_or_default();
        let (site, what) = (call.site.clone(), called(&call, reading, Some(reply)));
        self.tell(Some(site), what);
    }

    fn tell_vote(&mut self, vote: &Vote) {
        let Some(card) = self.run.card(vote.approval, self.now) else {
            return;
        };
        let step = card.approval.step.clone();
        let further = match self.step(&step).map(|it| &it.kind) {
            Some(StepKind::Approval(approval)) => approval.escalation.as_ref(),
            _ => None,
        };
        let role = &card.approval.role;
        let further = further.filter(|_| !vote.by.roles.contains(role));
        let ballot = Ballot {
            step: step.clone(),
            by: vote.by.clone(),
            role: further.map_or(role, |to| &to.role).clone(),
            at: self.now,
            verdict: vote.verdict,
            comment: vote.comment.clone(),
            digest: vote.digest,
        };
        let card = CardShown::of(card);
        let earlier = self.cards.insert(step.clone(), card.clone());
        let card = (earlier.as_ref() != Some(&card)).then(|| Box::new(card));
        self.tell(site_of(&step), What::Vote { ballot, card });
    }

    fn tell_refused_write(&mut self) {
        if let Some(site) = self.judged.first().map(|check| check.site.clone()) {
            let args = self.prepared.get(&site).cloned().unwrap_or_default();
            self.tell_write(&site, &args, None);
        }
    }

    fn tell_write(&mut self, site: &Site, args: &Value, key: Option<String>) {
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

    fn supersede(&mut self, is_repeated: impl Fn(&String) -> bool) {
        self.read.retain(|site, _| !is_repeated(&site.step));
        self.renewed.clear();
        for happening in &mut self.told {
            let is_of_facts = match &happening.what {
                What::Call { purpose, .. } => *purpose == CallPurpose::Read,
                What::Check { check, .. } => check.kind != CheckKind::Probe,
                _ => false,
            };
            let mut site = happening.site.iter();
            happening.is_superseded |= is_of_facts && site.any(|site| is_repeated(&site.step));
        }
    }

    /// That it reads again tells that the `until` was not met, so only the last such check is kept.
    fn supersede_reading(&mut self, step: &str) {
        let site = site_of(step);
        let is_reading = |it: &Happening| it.site == site && matches!(it.what, What::Call { .. });
        let Some(place) = self.told.iter().rposition(is_reading) else {
            return;
        };
        self.told[place].is_superseded = true;
        let is_check =
            |it: &mut Happening| it.site == site && matches!(it.what, What::Check { .. });
        self.told.extract_if(place.., is_check).for_each(drop);
    }

    fn step(&self, id: &str) -> Option<&interlock_spec::Step> {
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

fn called(call: &OpenCall, reading: Option<usize>, reply: Option<Returned>) -> What {
    What::Call {
        purpose: match call.renews {
            Some(_) => CallPurpose::Recheck,
            None if call.is_probe => CallPurpose::Probe,
            None if call.tool.is_notify() => CallPurpose::Notify,
            None => CallPurpose::Read,
        },
        call: tool_use(call.tool, call.args),
        reading,
        reply,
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

fn as_recorded(mut event: Event) -> What {
    let value = match &mut event {
        Event::WriteLanded { result: value, .. }
        | Event::InputReplaced { input: value }
        | Event::UndoPrepared { args: value, .. }
        | Event::Ended { output: value, .. }
        | Event::Heard(Input::Resolve {
            resolution: Resolution::Applied { result: value },
            ..
        }) => take(value),
        Event::Heard(Input::Edit(edit)) => take(&mut edit.input),
        Event::Stopped { reason, .. } => {
            reason.message = clipped(&reason.message);
            Value::Null
        }
        _ => Value::Null,
    };
    What::Event {
        event: Box::new(event),
        data: (value != Value::Null).then(|| Excerpt::of(&value)),
    }
}
