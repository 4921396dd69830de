//! The case for a transcript, with more or fewer of its details.

mod decisions;
mod expect;
mod replies;

use std::time::Duration;

use interlock_core::{Decimal, Value};

use super::Recording;
use super::details::Details;
use super::stand_ins::StandIns;
use super::transcript::{Changes, Transcript};
use super::yaml::Yaml;

pub(super) struct Draft<'a> {
    pub recording: &'a Recording,
    pub transcript: &'a Transcript,
    pub name: Option<&'a str>,
    pub names_version: bool,
    pub details: Details,
    pub stand_ins: StandIns,
}

impl Draft<'_> {
    pub fn text(&self) -> String {
        let mut file = self.file();
        file.for_each_datum(&mut |value| *value = self.stand_ins.put_in(value));
        file.text()
    }

    /// All that the case would tell of the run without stand-ins.
    pub fn values(&self) -> Vec<Value> {
        let mut values = Vec::new();
        (self.file()).for_each_datum(&mut |value| values.push(value.clone()));
        values
    }

    fn file(&self) -> Yaml {
        let (start, details) = (&self.transcript.start, self.details);
        let (caller, began) = (&start.caller, self.transcript.started_at);
        let text = |text: &str| Yaml::Data(text.into());
        let people = details.people.then_some(&caller.actor);
        let now = if details.times {
            began
        } else {
            began.to_the_second()
        };
        let case = Yaml::keys([
            ("name", Some(Yaml::word(self.title()))),
            ("workflow", Some(Yaml::word(&start.workflow))),
            (
                "version",
                self.names_version.then(|| Yaml::word(&start.version)),
            ),
            ("now", Some(Yaml::word(now))),
            (
                "run_id",
                details.run_id.then(|| Yaml::word(self.recording.id)),
            ),
            ("subject", Some(text(&caller.subject))),
            ("tier", caller.tier.as_ref().map(Yaml::word)),
            ("session", details.session.then(|| text(&caller.session))),
            ("caller", people.map(|actor| text(&actor.name))),
            (
                "roles",
                people.and_then(|actor| Yaml::words(&actor.roles).if_any()),
            ),
            ("proposed", start.proposed.then(|| Yaml::Word(true.into()))),
            ("input", Some(Yaml::Data(start.input.clone()))),
            ("given", given(&self.transcript.given).if_any()),
            ("replies", self.replies().if_any()),
            ("decisions", self.decisions(now).if_any()),
            ("expect", Some(self.expect())),
        ]);
        Yaml::keys([("cases", Some(Yaml::List(vec![case])))])
    }

    fn title(&self) -> String {
        let view = &self.transcript.view;
        let step = view.reason.iter().filter_map(|reason| reason.step.as_ref());
        let step = String::from_iter(step.map(|step| format!(" at {step}")));
        let plain = format!("A run of {} is {}{step}", view.workflow, view.status);
        self.name.map_or(plain, str::to_owned)
    }

    /// Up to whole seconds, where times are left out.
    fn rounded(&self, span: Duration) -> Duration {
        match self.details.times || span.subsec_millis() == 0 {
            true => span,
            false => Duration::from_secs(span.as_secs() + 1),
        }
    }
}

fn given(changes: &Changes) -> Yaml {
    let used = changes.used.iter();
    let used = used.map(|(name, amount)| (name.as_str(), Some(Yaml::Word((*amount).into()))));
    Yaml::keys([
        ("used", Yaml::keys(used).if_any()),
        ("wrote", changes.wrote.as_deref().map(Yaml::words)),
        ("paused", changes.paused.as_deref().map(Yaml::words)),
        ("locked", changes.locked.map(|it| Yaml::Word(it.into()))),
    ])
}

fn number(number: usize) -> Yaml {
    Yaml::Word(Decimal::from(number).into())
}

fn duration(span: Duration) -> Yaml {
    let units = [(3_600_000, "h"), (60_000, "m"), (1000, "s"), (1, "ms")];
    let mut left = span.as_millis();
    let parts = units.into_iter().filter_map(|(length, unit)| {
        let count = left / length;
        left %= length;
        (count > 0).then(|| format!("{count}{unit}"))
    });
    Yaml::word(Vec::from_iter(parts).join(" "))
}
