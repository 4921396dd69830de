//! Sums of writes. Nothing in a catalogue says what is money, so each sum names its tool and its
//! argument, and no two tools or currencies are ever added together.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{Decimal, Value};
use interlock_spec::{Catalogue, Tool};
use serde::Serialize;

use super::{Change, Write};

/// Which arguments are summed. Each is a name, or a path such as `price.value`.
#[derive(Clone, Debug)]
pub struct Measure {
    /// A write is summed by each of these that it has.
    pub arguments: BTreeSet<String>,
    pub currency: String,
}

impl Default for Measure {
    fn default() -> Self {
        Self {
            arguments: ["amount".to_owned()].into(),
            currency: "currency".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sum {
    pub tool: String,
    /// `None` for writes that have no number there, and are only counted.
    pub argument: Option<String>,
    pub currency: Option<String>,
    pub before: Total,
    pub after: Total,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Total {
    pub writes: u64,
    /// `None` without an argument, or where 28 digits cannot hold it exactly.
    #[serde(serialize_with = "as_number")]
    pub sum: Option<Decimal>,
}

fn as_number<S: serde::Serializer>(sum: &Option<Decimal>, to: S) -> Result<S::Ok, S::Error> {
    sum.map(Value::Number).serialize(to)
}

impl Measure {
    /// Whether any write in the catalogue takes the argument that this path begins with.
    pub fn is_an_argument(path: &str, catalogue: &Catalogue) -> bool {
        let first = path.split('.').next();
        let takes = |tool: &Tool| tool.input.names().any(|name| Some(name) == first);
        (catalogue.tools.values()).any(|tool| tool.write_rules().is_some() && takes(tool))
    }

    pub(super) fn sums<'a>(&self, changes: impl IntoIterator<Item = &'a Change>) -> Vec<Sum> {
        let mut totals = BTreeMap::new();
        for change in changes {
            let sides = [&change.writes_before, &change.writes_after];
            for (side, writes) in sides.into_iter().enumerate() {
                for write in writes {
                    for (argument, currency, amount) in self.amounts(write) {
                        let none = Total {
                            writes: 0,
                            sum: amount.map(|_| Decimal::ZERO),
                        };
                        let key = (&write.tool, argument, currency);
                        totals.entry(key).or_insert([none; 2])[side].add(amount);
                    }
                }
            }
        }
        let sums = totals.into_iter();
        let sums = sums.map(|((tool, argument, currency), [before, after])| Sum {
            tool: tool.clone(),
            argument: argument.cloned(),
            currency,
            before,
            after,
        });
        sums.collect()
    }

    fn amounts(&self, write: &Write) -> Vec<(Option<&String>, Option<String>, Option<Decimal>)> {
        let at = |path: &str| (path.split('.')).try_fold(&write.args, |value, key| value.get(key));
        let amounts = self.arguments.iter().filter_map(|argument| {
            let value = at(argument)?;
            let amount = (value.as_number()).or_else(|| Value::exact_decimal(value.as_str()?))?;
            let parent = argument.rsplit_once('.');
            let beside = parent.and_then(|(parent, _)| at(parent)?.get(&self.currency));
            let currency = beside.or_else(|| at(&self.currency)).map(Value::to_text);
            Some((Some(argument), currency, Some(amount)))
        });
        let mut amounts = Vec::from_iter(amounts);
        if amounts.is_empty() {
            amounts.push((None, None, None));
        }
        amounts
    }
}

impl Total {
    fn add(&mut self, amount: Option<Decimal>) {
        self.writes += 1;
        self.sum = self.sum.zip(amount).and_then(|(sum, amount)| {
            // An addition that runs out of digits rounds, and says nothing.
            let total = sum.checked_add(amount)?;
            let digits = sum.normalize().scale().max(amount.normalize().scale());
            (total.is_zero() || total.scale() >= digits).then_some(total)
        });
    }
}
