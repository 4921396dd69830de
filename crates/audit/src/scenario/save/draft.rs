//! The case for a transcript, with more or fewer of its details.

use std::collections::BTreeMap;
use std::time::Duration;

use interlock_core::{Decimal, Map, Time, Value};
use interlock_dag::{Outcome, Reply, Status, classify};
use interlock_spec::Tool;

use super::Recording;
use super::stand_ins::StandIns;
use super::transcript::{Changes, Did, Heard, Transcript};
use super::yaml::Yaml;
use crate::scenario::compare::{self, Sent};

/// What most cases can do without.
#[derive(Clone, Copy)]
pub(super) struct Details {
    /// Of every reply and decision, to the millisecond.
    times: bool,
    /// Which of parallel calls was answered first, and every timer.
    order: bool,
    run_id: bool,
    session: bool,
    /// The caller's and the approvers' names and roles.
    people: bool,
    /// The fields of replies that their tools' `output` does not declare.
    undeclared: bool,
    /// The same, within the fields that it declares.
    undeclared_within: bool,
}

impl Details {
    pub const ALL: Self = Self::every(true);
    pub const NONE: Self = Self::every(false);
    pub const OMISSIONS: [fn(Self) -> Self; 7] = [
        |it| Self { order: false, ..it },
        |it| Self { times: false, ..it },
        |it| Self {
            session: false,
            ..it
        },
        |it| Self {
            run_id: false,
            ..it
        },
        |it| Self {
            people: false,
            ..it
        },
        |it| Self {
            undeclared: false,
            ..it
        },
        |it| Self {
            undeclared_within: false,
            ..it
        },
    ];

    const fn every(is_given: bool) -> Self {
        Self {
            times: is_given,
            order: is_given,
            run_id: is_given,
            session: is_given,
            people: is_given,
            undeclared: is_given,
            undeclared_within: is_given,
        }
    }
}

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

    fn replies(&self) -> Yaml {
        let mut by_tool: BTreeMap<&str, Vec<&Heard>> = BTreeMap::new();
        for heard in &self.transcript.replies {
            by_tool.entry(&heard.tool.name).or_default().push(heard);
        }
        let lists = by_tool.into_iter();
        Yaml::keys(lists.map(|(tool, heard)| (tool, Some(self.replies_of_one_tool(&heard)))))
    }

    /// Told apart by the arguments that differ between its calls, unless all had one reply.
    fn replies_of_one_tool(&self, heard: &[&Heard]) -> Yaml {
        let said = Vec::from_iter(heard.iter().map(|one| self.says(one)));
        let differs = |name: &str| {
            heard
                .iter()
                .any(|it| it.args.get(name) != heard[0].args.get(name))
        };
        let is_uniform = said.iter().all(|one| *one == said[0]);
        let names = heard[0].tool.input.names();
        let names = Vec::from_iter(names.filter(|name| !is_uniform && differs(name)));
        let mut groups: Vec<(Map, Vec<(Said, i64)>)> = Vec::new();
        let mut places = BTreeMap::new();
        for (one, says) in heard.iter().zip(said) {
            let argument = |name: &&str| Some((name.to_string(), one.args.get(name)?.clone()));
            let when = Map::from_iter(names.iter().filter_map(argument));
            let key = Value::from(when.clone()).canonical().to_string();
            let place = *places.entry(key).or_insert(groups.len());
            groups.extend((place == groups.len()).then(|| (when, Vec::new())));
            match groups[place].1.last_mut() {
                Some((last, times)) if *last == says => *times += 1,
                _ => groups[place].1.push((says, 1)),
            }
        }
        // One that names fewer arguments answers the others' calls too, so it goes after them.
        groups.sort_by_key(|(when, _)| std::cmp::Reverse(when.len()));
        let fewest = groups.last().map_or(0, |(when, _)| when.len());
        let mut list = Vec::new();
        for (when, turns) in groups {
            let last = (when.len() == fewest).then_some(turns.len() - 1);
            for (index, (says, times)) in turns.into_iter().enumerate() {
                let times = (times > 1 && Some(index) != last).then(|| Yaml::Word(times.into()));
                let when = (!when.is_empty()).then(|| Yaml::Data(when.clone().into()));
                list.push(Yaml::keys(
                    [("when", when), ("times", times)].into_iter().chain(says),
                ));
            }
        }
        match <[Yaml; 1]>::try_from(list) {
            Ok([one]) => one,
            Err(list) => Yaml::List(list),
        }
    }

    /// Of a body, only the result is kept. What else a 2xx said becomes the status that means the same.
    fn says(&self, heard: &Heard) -> Said {
        let error = |word: &str| vec![("error", Some(Yaml::word(word)))];
        let answered = |status: u16| {
            let span = (heard.reply.retry_at()).map(|at| self.rounded(at.since(heard.at)));
            vec![
                ("status", Some(Yaml::Word(i64::from(status).into()))),
                ("retry_after", span.filter(|it| !it.is_zero()).map(duration)),
            ]
        };
        let outcome = classify(&heard.tool, &heard.args, &heard.reply);
        let mut said = match (&heard.reply, outcome) {
            (_, Outcome::Garbled(_) | Outcome::Unclear(_)) => error("unreadable"),
            (Reply::Answered { .. }, Outcome::Done(_)) => {
                let result = heard.result().and_then(|it| self.result(&heard.tool, &it));
                Vec::from_iter(result.map(|result| ("result", Some(result))))
            }
            (
                Reply::Answered {
                    status: 200..=299, ..
                },
                Outcome::Rejected(_),
            ) if heard.tool.http().is_some_and(|it| !it.rejects_with(422)) => error("declined"),
            (Reply::Answered { status, .. }, outcome) => {
                let status = match (status, outcome) {
                    (200..=299, Outcome::TryAgain(_)) => 429,
                    (200..=299, Outcome::OurFault(_)) => 401,
                    (200..=299, Outcome::Rejected(_)) => 422,
                    (200..=299, _) => 500,
                    (other, _) => *other,
                };
                answered(status)
            }
            (Reply::Postponed { .. }, _) => answered(429),
            (Reply::NotSent { .. }, _) => error("not_sent"),
            (Reply::Unsendable { .. }, _) => error("unsendable"),
            (Reply::Declined { .. }, _) => error("declined"),
            (Reply::Lost { .. }, _) => error("lost"),
        };
        said.push(("number", self.details.order.then(|| number(heard.number))));
        said.push(("at", self.details.times.then(|| Yaml::word(heard.at))));
        said
    }

    fn result(&self, tool: &Tool, result: &Value) -> Option<Yaml> {
        let is_ignored = tool.write_rules().is_some() || tool.is_notify();
        let kept = match (&tool.output, result) {
            (_, Value::Null) => return None,
            (Some(output), Value::Map(fields)) => {
                let schemas = Map::from_iter(output.schemas());
                Value::map(fields.iter().filter_map(|(name, value)| {
                    let kept = match schemas.get(name) {
                        Some(schema) if !self.details.undeclared_within => declared(schema, value),
                        None if !self.details.undeclared => return None,
                        _ => value.clone(),
                    };
                    Some((name, kept))
                }))
            }
            (None, _) if is_ignored && !self.details.undeclared => return None,
            _ => result.clone(),
        };
        Some(Yaml::Data(kept))
    }

    /// Up to whole seconds, where times are left out.
    fn rounded(&self, span: Duration) -> Duration {
        match self.details.times || span.subsec_millis() == 0 {
            true => span,
            false => Duration::from_secs(span.as_secs() + 1),
        }
    }

    /// `clock` is the earliest that the case's time can be.
    fn decisions(&self, mut clock: Time) -> Yaml {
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

    fn expect(&self) -> Yaml {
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

type Said = Vec<(&'static str, Option<Yaml>)>;

/// An object that names no `properties`, or gives a schema for others, declares all that it has.
fn declared(schema: &Value, value: &Value) -> Value {
    let others = (schema.get("additionalProperties")).filter(|it| it.as_map().is_some());
    match (value, schema.get("items"), schema.get("properties")) {
        (Value::List(items), Some(schema), _) => {
            Value::list(items.iter().map(|item| declared(schema, item)))
        }
        (Value::Map(fields), _, named) if named.or(others).is_some() => {
            Value::map(fields.iter().filter_map(|(name, inner)| {
                let schema = named.and_then(|named| named.get(name)).or(others)?;
                Some((name, declared(schema, inner)))
            }))
        }
        _ => value.clone(),
    }
}

fn calls(sent: &[Sent]) -> Yaml {
    let call = |one: &Sent| Yaml::keys([(one.tool, Some(Yaml::Data(one.args.clone())))]);
    Yaml::List(sent.iter().map(call).collect())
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
