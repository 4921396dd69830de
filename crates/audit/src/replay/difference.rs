//! Where a replay first parts from the record.

use std::collections::BTreeSet;

use interlock_core::Value;
use serde::Serialize;

use crate::StreamName;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub stream: StreamName,
    /// Of the export.
    pub line: u64,
    /// The event's place in its stream, from 0.
    pub event: usize,
    /// Such as `write_began.args.amount`. `None` where no two events could be compared.
    pub field: Option<String>,
    pub problem: String,
}

/// The path of the first field in which two values differ, and what each has there.
pub(super) fn first_between<'a>(
    path: String,
    recorded: Option<&'a Value>,
    replayed: Option<&'a Value>,
) -> Option<(String, [Option<&'a Value>; 2])> {
    match (recorded, replayed) {
        _ if recorded == replayed => None,
        (Some(Value::Map(one)), Some(Value::Map(other))) => {
            let names = BTreeSet::from_iter(one.keys().chain(other.keys()));
            names.into_iter().find_map(|name| {
                let dot = if path.is_empty() { "" } else { "." };
                first_between(format!("{path}{dot}{name}"), one.get(name), other.get(name))
            })
        }
        (Some(Value::List(one)), Some(Value::List(other))) => (0..one.len().max(other.len()))
            .find_map(|at| first_between(format!("{path}[{at}]"), one.get(at), other.get(at))),
        _ => Some((path, [recorded, replayed])),
    }
}
