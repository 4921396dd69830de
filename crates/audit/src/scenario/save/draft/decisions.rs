//! A case's `decisions`.

use std::time::Duration;

use interlock_core::Time;

use super::{Draft, Yaml, duration, given, number};
use crate::scenario::save::transcript::Did;

impl Draft<'_> {
    /// `clock` is the earliest that the case's time can be.
    pub(super) fn decisions(&self, mut clock: Time) -> Yaml {
        let mut list = Vec::new();
        let (all, is_ordered) = (self.transcript.decisions.iter(), self.details.order);
        for decided in all.filter(|it| is_ordered || !it.is_implied) {
            let mut at = decided.at;
            let mut keys = match &decided.does {
                Did::AtCard {
                    verb,
                    step,
                    by,
                    has_role,
                    input,
                } => vec![
                    (*verb, Some(Yaml::word(step))),
                    ("input", input.clone().map(Yaml::Data)),
                    (
                        "by",
                        self.details
                            .people
                            .then(|| Yaml::Data(by.name.as_str().into())),
                    ),
                    (
                        "roles",
                        (self.details.people || !has_role).then(|| Yaml::words(&by.roles)),
                    ),
                ],
                Did::Word(key, word) => vec![(*key, Some(Yaml::word(word)))],
                Did::Applied(tool, result) => vec![
                    ("resolve", Some(Yaml::word("applied"))),
                    ("result", self.result(tool, result)),
                ],
                Did::Wait => {
                    let span = self.rounded(at.since(clock).max(Duration::from_millis(1)));
                    (at, clock) = (at - span, clock + span);
                    vec![("wait", Some(duration(span)))]
                }
                Did::Wake(step) => vec![("wake", Some(Yaml::word(step)))],
                Did::Given(changes) => vec![("given", Some(given(changes)))],
            };
            let is_placed = is_ordered || decided.interrupts;
            keys.push((
                "before_reply",
                is_placed.then(|| number(decided.before_reply)),
            ));
            keys.push(("in_line", decided.in_line.then(|| Yaml::Data(true.into()))));
            keys.push(("at", self.details.times.then(|| Yaml::word(at))));
            list.push(Yaml::keys(keys));
        }
        Yaml::List(list)
    }
}
