//! A case's `expect`.

use interlock_core::Value;
use interlock_dag::Status;

use super::{Draft, Yaml};
use crate::scenario::compare::{self, Sent};

impl Draft<'_> {
    pub(super) fn expect(&self) -> Yaml {
        let view = &self.transcript.view;
        let events = || self.recording.events.iter().map(|(_, event)| event);
        let reason = view.reason.as_ref().map(|reason| {
            // A failure's message is the engine's own, and may quote what a backend said.
            let is_customers = view.status == Status::Refused;
            Yaml::keys([
                ("kind", Some(Yaml::word(reason.kind))),
                ("step", reason.step.as_ref().map(Yaml::word)),
                (
                    "message",
                    is_customers.then(|| Yaml::Data(reason.message.as_str().into())),
                ),
            ])
        });
        let approvals = view.approvals.iter().map(|card| {
            Yaml::keys([
                ("step", Some(Yaml::word(&card.step))),
                ("role", Some(Yaml::word(&card.role))),
                ("show", Some(Yaml::Data(card.show.clone()))),
            ])
        });
        let notified = compare::notifications(&self.recording.plan, events());
        let has_standing = !view.standing_writes.is_empty();
        Yaml::keys([
            ("status", Some(Yaml::word(view.status))),
            ("reason", reason),
            (
                "output",
                (view.output != Value::Null).then(|| Yaml::Data(view.output.clone())),
            ),
            ("waiting_for", compare::waiting_for(view).map(Yaml::word)),
            ("approvals", Yaml::List(approvals.collect()).if_any()),
            ("notifications", calls(&notified).if_any()),
            ("writes", Some(calls(&compare::writes(events())))),
            (
                "standing",
                has_standing.then(|| Yaml::Word(compare::standing(view))),
            ),
        ])
    }
}

fn calls(sent: &[Sent]) -> Yaml {
    let call = |one: &Sent| Yaml::keys([(one.tool, Some(Yaml::Data(one.args.clone())))]);
    Yaml::List(sent.iter().map(call).collect())
}
