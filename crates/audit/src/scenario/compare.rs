//! Holding a run to what its case expects.

use std::collections::BTreeSet;

use interlock_core::{Map, Value};
use interlock_dag::{Event, RunView, Status, Wait};
use interlock_spec::{Case, ExpectedCall, Placed, Plan};

use super::Mismatch;

/// Of a value in a message.
const MAX_SHOWN: usize = 400;
/// One write too many shifts all that follow.
const MAX_CALL_MISMATCHES: usize = 5;

pub(super) struct Sent<'e> {
    pub tool: &'e str,
    pub args: &'e Value,
}

/// Those that passed their rules, whatever came of sending them. Further attempts at one write are that write.
pub(super) fn writes<'e>(events: impl IntoIterator<Item = &'e Event>) -> Vec<Sent<'e>> {
    let begun = events.into_iter().filter_map(|event| match event {
        Event::WriteBegan {
            site, tool, args, ..
        } => Some((site, tool, args)),
        _ => None,
    });
    let mut begun = Vec::from_iter(begun);
    begun.dedup();
    (begun.into_iter().map(|(_, tool, args)| Sent { tool, args })).collect()
}

pub(super) fn notifications<'e>(
    plan: &Plan,
    events: impl IntoIterator<Item = &'e Event>,
) -> Vec<Sent<'e>> {
    let notifies = |tool: &String| {
        plan.catalogue
            .tools
            .get(tool)
            .is_some_and(|it| it.is_notify())
    };
    let mut sent = Vec::new();
    for event in events {
        if let Event::CallsPrepared { tool, calls, .. } = event
            && notifies(tool)
        {
            sent.extend(calls.iter().map(|call| Sent {
                tool,
                args: &call.args,
            }));
        }
    }
    sent
}

pub(super) fn waiting_for(view: &RunView) -> Option<&'static str> {
    Some(match view.waiting_for.as_ref()? {
        _ if view.status != Status::Waiting => return None,
        Wait::Approval => "approval",
        Wait::Confirmation => "confirmation",
        Wait::Until { .. } => "until",
        Wait::Timer(_) => "timer",
        Wait::Run(_) => "run",
        Wait::Pause(_) => "pause",
        Wait::Outage(_) => "outage",
    })
}

pub(super) fn standing(view: &RunView) -> Value {
    Value::list(
        view.standing_writes
            .iter()
            .map(|it| it.step.as_str().into()),
    )
}

pub(super) fn approvals(view: &RunView) -> Vec<Value> {
    let cards = view.approvals.iter().map(|card| {
        Value::map([
            ("step", card.step.as_str().into()),
            ("role", card.role.as_str().into()),
            ("show", card.show.clone()),
        ])
    });
    cards.collect()
}

pub(super) fn at_the_end(case: &Case, view: &RunView, events: &[Event]) -> Vec<Mismatch> {
    let (expect, reason) = (&case.expect, view.reason.as_ref());
    let status = Value::from(view.status.to_string());
    let mut found = Vec::new();
    if expect.status.value != status {
        let (line, expected) = (expect.status.line, expect.status.value.to_text());
        found.push(Mismatch::new(
            line,
            "status",
            expected,
            in_words(view, events.iter()),
        ));
    } else {
        let kind = reason.map(|it| it.kind.to_string().into());
        let step = reason.and_then(|it| it.step.clone()).map(Value::from);
        let message = reason.map(|it| it.message.as_str().into());
        let waits = waiting_for(view).map(Value::from);
        let fields = [
            ("reason.kind", &expect.reason_kind, kind),
            ("reason.step", &expect.reason_step, step),
            ("reason.message", &expect.reason_message, message),
            ("output", &expect.output, Some(view.output.clone())),
            ("waiting_for", &expect.waiting_for, waits),
            ("standing", &expect.standing, Some(standing(view))),
        ];
        found.extend(fields.into_iter().filter_map(|(what, expected, actual)| {
            let Placed { line, value } = expected.as_ref()?;
            difference(*line, what, Some(value), Some(&actual.unwrap_or_default()))
        }));
        found.extend(expect.approvals.iter().flat_map(|it| open_cards(it, view)));
    }
    let (writes, notified) = (writes(events), notifications(&case.plan, events));
    found.extend(calls("write", &expect.writes, &writes, true));
    found.extend(calls(
        "notification",
        &expect.notifications,
        &notified,
        true,
    ));
    found
}

/// For a run that could not be played to its end: the writes that it should not have sent.
pub(super) fn so_far(case: &Case, events: &[Event]) -> Vec<Mismatch> {
    calls("write", &case.expect.writes, &writes(events), false)
}

fn open_cards(expected: &Placed<Vec<Map>>, view: &RunView) -> Option<Mismatch> {
    let open = approvals(view);
    let step = |step: Option<&Value>| step.map(Value::to_text).unwrap_or_default();
    let wanted = BTreeSet::from_iter(expected.value.iter().map(|card| step(card.get("step"))));
    let actual = BTreeSet::from_iter(open.iter().map(|card| step(card.get("step"))));
    if wanted != actual {
        let [wanted, actual] =
            [wanted, actual].map(|it| Value::list(it.into_iter().map(Into::into)));
        return Some(Mismatch::new(
            expected.line,
            "open approvals",
            wanted,
            actual,
        ));
    }
    expected.value.iter().find_map(|wanted| {
        let card = open
            .iter()
            .find(|it| it.get("step") == wanted.get("step"))?;
        wanted.iter().find_map(|(key, value)| {
            let what = format!("the approval `{}`, {key}", step(card.get("step")));
            difference(expected.line, &what, Some(value), card.get(key))
        })
    })
}

fn calls(
    noun: &str,
    expected: &Placed<Vec<Placed<ExpectedCall>>>,
    sent: &[Sent],
    is_over: bool,
) -> Vec<Mismatch> {
    let count = sent
        .len()
        .max(if is_over { expected.value.len() } else { 0 });
    let compare = |index| {
        let (wanted, actual): (Option<&Placed<ExpectedCall>>, Option<&Sent>) =
            (expected.value.get(index), sent.get(index));
        let line = wanted.map_or(expected.line, |it| it.line);
        let what = format!("{noun} {}", index + 1);
        match (wanted.map(|it| &it.value), actual) {
            (Some(wanted), Some(actual)) if wanted.tool == actual.tool => {
                let what = format!("{what}, {}: args", wanted.tool);
                difference(line, &what, Some(&wanted.args), Some(actual.args))
            }
            (wanted, actual) => Some(Mismatch::new(
                line,
                what,
                wanted.map_or("none".into(), |it| call_in_words(&it.tool, &it.args)),
                actual.map_or("none".into(), |it| call_in_words(it.tool, it.args)),
            )),
        }
    };
    (0..count)
        .filter_map(compare)
        .take(MAX_CALL_MISMATCHES)
        .collect()
}

/// Names the first field in which they differ. Numbers are compared by value.
fn difference(
    line: usize,
    path: &str,
    expected: Option<&Value>,
    actual: Option<&Value>,
) -> Option<Mismatch> {
    match (expected, actual) {
        _ if expected == actual => None,
        (Some(Value::Map(one)), Some(Value::Map(other))) => (one.keys().chain(other.keys()))
            .find_map(|key| {
                difference(line, &format!("{path}.{key}"), one.get(key), other.get(key))
            }),
        (Some(Value::List(one)), Some(Value::List(other))) if one.len() == other.len() => (0..one
            .len())
            .find_map(|at| difference(line, &format!("{path}[{at}]"), one.get(at), other.get(at))),
        _ => {
            let [expected, actual] =
                [expected, actual].map(|it| it.map_or("no such field".into(), shown));
            Some(Mismatch::new(line, path, expected, actual))
        }
    }
}

fn shown(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_SHOWN) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

pub(super) fn call_in_words(tool: &str, args: &Value) -> String {
    format!("{tool}: {}", shown(args))
}

/// Reads on from "the run is".
pub(super) fn in_words<'e>(
    view: &RunView,
    events: impl DoubleEndedIterator<Item = &'e Event>,
) -> String {
    if let Some(doubt) = &view.in_doubt {
        return format!("in_doubt at `{}`: {}", doubt.site, doubt.cause);
    }
    if let Some(cause) = waiting_for(view) {
        let steps = view
            .approvals
            .iter()
            .map(|card| format!(" `{}`", card.step));
        return format!("waiting, for: {cause}{}", String::from_iter(steps));
    }
    let Some(reason) = &view.reason else {
        return view.status.to_string();
    };
    let detail = events.rev().find_map(|event| match event {
        Event::Stopped { detail, .. } => Some(detail),
        _ => None,
    });
    let step = String::from_iter(reason.step.iter().map(|step| format!(" at `{step}`")));
    let detail = String::from_iter(detail.into_iter().flatten().map(|it| format!(" [{it}]")));
    format!(
        "{}{step} ({}): {}{detail}",
        view.status, reason.kind, reason.message
    )
}
