//! A case's `replies`.

use std::collections::BTreeMap;

use interlock_core::{Map, Value};
use interlock_dag::{Outcome, Reply, classify};
use interlock_spec::Tool;

use super::{Draft, Yaml, duration, number};
use crate::scenario::save::transcript::Heard;

type Said = Vec<(&'static str, Option<Yaml>)>;

impl Draft<'_> {
    pub(super) fn replies(&self) -> Yaml {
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

    pub(super) fn result(&self, tool: &Tool, result: &Value) -> Option<Yaml> {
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
}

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
