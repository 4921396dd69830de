//! Which of a run's values are personal, and in which fields they were met.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::Value;
use interlock_spec::{Catalogue, Fields, Mark, Plan};

use super::transcript::{Did, Transcript};

/// Each with the fields that hold it, such as `input.address.city`.
#[derive(Default)]
pub(super) struct Personal(pub BTreeMap<Secret, BTreeSet<String>>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Secret {
    /// A string, a number or a map's key.
    Text(String),
    /// A boolean. It is known by its key, since its value is everywhere.
    Flag(String),
}

/// Where a value is, within a field.
struct Place<'a> {
    path: String,
    key: &'a str,
    /// The keys that some schema of the project names. Any other key is data.
    names: &'a BTreeSet<String>,
}

impl Personal {
    /// The customer's id, people's names, and what any of these files marks as sensitive.
    pub fn of(transcript: &Transcript, plans: &[&Plan], catalogues: &[&Catalogue]) -> Self {
        let (mut found, caller) = (Self::default(), &transcript.start.caller);
        found.add_text("subject", &caller.subject);
        found.add_text("session", &caller.session);
        found.add_text("caller", &caller.actor.name);
        let mut inputs = vec![&transcript.start.input];
        let mut results = Vec::from_iter(transcript.results());
        for decided in &transcript.decisions {
            match &decided.does {
                Did::AtCard { by, input, .. } => {
                    found.add_text("by", &by.name);
                    inputs.extend(input);
                }
                Did::Applied(tool, result) => results.push((&tool.name, result.clone())),
                Did::Word(..) | Did::Wait | Did::Wake(_) | Did::Given(_) => {}
            }
        }
        let names = &names(plans, catalogues);
        for plan in plans {
            (inputs.iter()).for_each(|input| found.add_marked("input", &plan.input, input, names));
            for (name, input) in &transcript.inputs_of_children {
                (plan.member(name).iter())
                    .for_each(|it| found.add_marked(name, &it.input, input, names));
            }
        }
        for tools in catalogues.iter().map(|catalogue| &catalogue.tools) {
            for (name, args) in &transcript.calls {
                (tools.get(name).iter())
                    .for_each(|it| found.add_marked(name, &it.input, args, names));
            }
            for (name, result) in &results {
                let output = tools.get(*name).and_then(|tool| tool.output.as_ref());
                (output.iter()).for_each(|output| found.add_marked(name, output, result, names));
            }
        }
        found
    }

    fn add_marked(
        &mut self,
        owner: &str,
        fields: &Fields,
        values: &Value,
        names: &BTreeSet<String>,
    ) {
        let place = Place {
            path: owner.to_owned(),
            key: "",
            names,
        };
        let blanked = fields.replace_marked(Mark::Sensitive, values, |_| Value::Null);
        self.add(&place, values, &blanked);
    }

    /// `blanked` is `value` with null for each part that is marked.
    fn add(&mut self, place: &Place, value: &Value, blanked: &Value) {
        match value {
            _ if value == blanked => {}
            Value::List(items) => {
                let inner = Place {
                    path: format!("{}[]", place.path),
                    ..*place
                };
                for (index, item) in items.iter().enumerate() {
                    let blanked = match blanked {
                        Value::List(blanked) => &blanked[index],
                        _ => &Value::Null,
                    };
                    self.add(&inner, item, blanked);
                }
            }
            Value::Map(fields) => {
                for (key, inner) in fields.iter() {
                    let within = blanked.get(key).unwrap_or(&Value::Null);
                    let is_named = place.names.contains(key);
                    let path = format!("{}.{}", place.path, if is_named { key } else { "*" });
                    let is_marked =
                        *blanked == Value::Null || (*within == Value::Null && inner != within);
                    if !is_named && is_marked {
                        self.add_text(&path, key);
                    }
                    self.add(
                        &Place {
                            path,
                            key,
                            ..*place
                        },
                        inner,
                        within,
                    );
                }
            }
            Value::Null => {}
            Value::Bool(_) => self.insert(&place.path, Secret::Flag(place.key.to_owned())),
            Value::Text(_) | Value::Number(_) | Value::WideNumber(_) => {
                self.add_text(&place.path, &value.canonical().to_text());
            }
        }
    }

    fn add_text(&mut self, field: &str, text: &str) {
        if text.contains(char::is_alphanumeric) {
            self.insert(field, Secret::Text(text.to_owned()));
        }
    }

    fn insert(&mut self, field: &str, secret: Secret) {
        self.0.entry(secret).or_default().insert(field.to_owned());
    }
}

fn names(plans: &[&Plan], catalogues: &[&Catalogue]) -> BTreeSet<String> {
    let tools = catalogues.iter().flat_map(|it| it.tools.values());
    let of_tools = tools.flat_map(|tool| [&tool.input].into_iter().chain(&tool.output));
    let plans = plans.iter().flat_map(|plan| plan.family());
    let all = plans.map(|plan| &plan.input).chain(of_tools);
    let mut names = BTreeSet::new();
    for (name, schema) in all.flat_map(Fields::schemas) {
        names.insert(name);
        add_properties(&schema, &mut names);
    }
    names
}

fn add_properties(schema: &Value, names: &mut BTreeSet<String>) {
    let named = schema.get("properties").and_then(Value::as_map);
    names.extend(named.into_iter().flat_map(|it| it.keys().cloned()));
    match schema {
        Value::Map(parts) => parts.values().for_each(|it| add_properties(it, names)),
        Value::List(parts) => parts.iter().for_each(|it| add_properties(it, names)),
        _ => {}
    }
}
