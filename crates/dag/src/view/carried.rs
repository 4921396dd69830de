//! The values that have passed through a run, each with the schema that speaks of it.

use interlock_core::Value;
use interlock_spec::{Child, Passage, StepKind, Tool};

use crate::state::UndoState;
use crate::{Body, Event, Input, Reply, Run, Site};

/// A whole object of fields, after the name of its workflow or tool.
#[derive(Clone, Copy, Debug)]
pub enum Carried<'a> {
    Input(&'a str, &'a Value),
    Args(&'a str, &'a Value),
    Result(&'a str, &'a Value),
    /// A body from which this tool took its result.
    Reply(&'a Tool, &'a Body),
}

impl Run {
    /// Those that it holds now, and those in these events of its own. Some come more than once.
    pub fn carried<'a>(&'a self, events: impl IntoIterator<Item = &'a Event>) -> Vec<Carried<'a>> {
        let (mut all, mut reply) = (self.held(), None);
        for event in events {
            match event {
                Event::Heard(Input::Reply {
                    reply: Reply::Answered { body, .. },
                    ..
                }) => reply = Some(body),
                Event::Heard(_) => reply = None,
                Event::CallAnswered { tool, .. } => {
                    let answered = self.plan.catalogue.tools.get(tool).zip(reply);
                    all.extend(answered.map(|(tool, body)| Carried::Reply(tool, body)));
                }
                Event::PollMissed { site, .. } => {
                    let reading = self.tool_at(site).zip(reply);
                    all.extend(reading.map(|(tool, body)| Carried::Reply(tool, body)));
                }
                other => all.extend(self.carried_by(other)),
            }
        }
        all
    }

    /// What each child was given in these events or would be given now, after its workflow's name.
    /// A card can show a field before its child begins, so each is worked out as early as it can be.
    pub fn inputs_of_children<'a>(
        &self,
        events: impl IntoIterator<Item = &'a Event>,
    ) -> Vec<(&str, Value)> {
        let (mut all, mut inputs) = (Vec::new(), vec![&self.start.input, &self.input]);
        for event in events {
            if let Event::StepDone { step, value } = event {
                let child = self.plan.child_entered_at(step);
                all.extend(child.map(|it| (it.plan.name.as_str(), value.clone())));
            } else if let Event::InputReplaced { input } = event {
                inputs.push(input);
            }
        }
        inputs.dedup();
        for step in &self.plan.steps {
            let StepKind::Passage(Passage::Input { workflow, with, .. }) = &step.kind else {
                continue;
            };
            for input in &inputs {
                let scope = self.scope().with("input", input);
                let fields = with.iter();
                let known =
                    fields.filter_map(|(name, it)| Some((name.clone(), it.evaluate(&scope).ok()?)));
                all.push((workflow, Value::map(known)));
            }
        }
        all
    }

    /// The children that have begun, each with its input.
    pub fn children_begun(&self) -> impl Iterator<Item = (&Child, &Value)> {
        self.plan.steps.iter().filter_map(|step| {
            Some((
                self.plan.child_entered_at(&step.id)?,
                self.results.get(&step.id)?,
            ))
        })
    }

    fn held(&self) -> Vec<Carried<'_>> {
        let inputs = [&self.start.input, &self.input];
        let mut all = Vec::from(inputs.map(|input| Carried::Input(&self.plan.name, input)));
        for (index, step) in self.plan.steps.iter().enumerate() {
            let Some(tool) = step.call().map(|call| &call.tool.name) else {
                continue;
            };
            let results = match self.results.get(&step.id) {
                Some(Value::List(each)) if step.is_repeated() => each.as_slice(),
                one => one.map_or(&[][..], std::slice::from_ref),
            };
            all.extend(results.iter().map(|it| Carried::Result(tool, it)));
            let items = self.items(index).iter();
            all.extend(items.map(|item| Carried::Args(tool, &item.prepared.args)));
        }
        for fact in self.facts.values() {
            all.push(Carried::Args(&fact.tool.name, &fact.args));
            all.push(Carried::Result(&fact.tool.name, &fact.result));
        }
        for write in &self.landed {
            all.push(Carried::Args(&write.tool, &write.prepared.args));
            all.push(Carried::Result(&write.tool, &write.result));
        }
        all.extend(
            self.calls
                .values()
                .map(|it| Carried::Args(&it.tool.name, &it.args)),
        );
        all.extend(
            self.write
                .iter()
                .map(|it| Carried::Args(&it.tool.name, &it.args)),
        );
        if let UndoState::Prepared { site, args } = &self.undo {
            all.extend(self.tool_name(site).map(|tool| Carried::Args(tool, args)));
        }
        all
    }

    fn carried_by<'a>(&'a self, event: &'a Event) -> Vec<Carried<'a>> {
        let shown = |write: &'a crate::CardWrite| Carried::Args(&write.tool, &write.args);
        match event {
            Event::InputReplaced { input } => vec![Carried::Input(&self.plan.name, input)],
            Event::CallsPrepared { tool, calls, .. } => {
                Vec::from_iter(calls.iter().map(|call| Carried::Args(tool, &call.args)))
            }
            Event::RecheckAsked { tool, args, .. }
            | Event::ProbeAsked { tool, args, .. }
            | Event::WriteBegan { tool, args, .. }
            | Event::UndoPrepared { tool, args, .. } => vec![Carried::Args(tool, args)],
            Event::WriteSimulated(write) => vec![Carried::Args(&write.tool, &write.args)],
            Event::WriteLanded { site, result, .. } => Vec::from_iter(
                self.tool_name(site)
                    .map(|tool| Carried::Result(tool, result)),
            ),
            Event::ApprovalAsked(asked) => asked.writes.iter().map(shown).collect(),
            Event::ConfirmationAsked(asked) => asked.writes.iter().map(shown).collect(),
            Event::Heard(_)
            | Event::SetupSeen(_)
            | Event::StepDone { .. }
            | Event::StepSkipped { .. }
            | Event::StepAssumed { .. }
            | Event::Refreshed { .. }
            | Event::CallAnswered { .. }
            | Event::CallRetried { .. }
            | Event::CallFailed { .. }
            | Event::PollBegan { .. }
            | Event::PollAsked { .. }
            | Event::PollMissed { .. }
            | Event::WriteQueued { .. }
            | Event::TokenRefused { .. }
            | Event::OutageMet { .. }
            | Event::WriteResent { .. }
            | Event::WriteMissed { .. }
            | Event::WriteUnsettled { .. }
            | Event::WriteDoubted { .. }
            | Event::ApprovalKept { .. }
            | Event::ApprovalGranted { .. }
            | Event::ApprovalReminded { .. }
            | Event::ApprovalEscalated { .. }
            | Event::ConfirmationKept { .. }
            | Event::BudgetHeld { .. }
            | Event::BudgetSpent(_)
            | Event::BudgetReturned(_)
            | Event::PausedByLimit(_)
            | Event::SessionClaimed
            | Event::SessionReturned
            | Event::ChildClaimed { .. }
            | Event::ChildReturned { .. }
            | Event::LocksQueued { .. }
            | Event::LocksTaken { .. }
            | Event::LocksReleased { .. }
            | Event::Deferred { .. }
            | Event::Parked(_)
            | Event::Unparked
            | Event::Stopped { .. }
            | Event::UndoAbandoned { .. }
            | Event::Ended { .. }
            | Event::Reopened => Vec::new(),
        }
    }

    fn tool_name(&self, site: &Site) -> Option<&str> {
        self.tool_at(site).map(|tool| tool.name.as_str())
    }
}
