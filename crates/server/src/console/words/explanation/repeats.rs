//! What a run did twice with the same outcome is told in full only once, so that what changed during
//! a wait stands out.

use interlock_audit::{Happening, What};
use interlock_dag::{Check, Excerpt};
use interlock_spec::Language;

use super::{Point, listed};
use crate::console::words::{Tone, say};

/// The reading or check that superseded this one, if it came out the same.
pub fn repeat_of(happenings: &[Happening], place: usize) -> Option<&Happening> {
    let first = Some(&happenings[place]).filter(|it| it.is_superseded)?;
    let mut later = happenings[place + 1..]
        .iter()
        .filter(|it| it.site == first.site);
    let compared = later.find_map(|again| Some((again, compare(&first.what, &again.what)?)));
    compared.and_then(|(again, is_same)| is_same.then_some(again))
}

/// `None` if they are not two of one kind.
fn compare(first: &What, again: &What) -> Option<bool> {
    match (first, again) {
        (
            What::Call {
                call,
                reading,
                reply,
                ..
            },
            What::Call {
                call: other,
                reading: Some(_),
                reply: other_reply,
                ..
            },
        ) => {
            let body = reply.as_ref().and_then(|it| it.body.as_ref());
            Some(
                reading.is_some()
                    && call == other
                    && reply == other_reply
                    && is_whole(body.into_iter().chain([&call.args])),
            )
        }
        (
            What::Check {
                check,
                value,
                is_overruled,
            },
            What::Check {
                check: other,
                value: other_value,
                is_overruled: other_is,
            },
        ) if check.kind == other.kind => {
            let seen = check
                .rule
                .iter()
                .flat_map(|rule| &rule.values)
                .map(|it| &it.excerpt);
            Some(
                timeless(check) == timeless(other)
                    && (value, is_overruled) == (other_value, other_is)
                    && is_whole(seen.chain(value)),
            )
        }
        _ => None,
    }
}

/// Two values that were cut may differ past the cut.
fn is_whole<'a>(mut values: impl Iterator<Item = &'a Excerpt>) -> bool {
    values.all(|it| it.whole_bytes.is_none())
}

fn timeless(check: &Check) -> Check {
    let mut check = check.clone();
    if let Some(rule) = &mut check.rule {
        rule.values.retain(|seen| seen.name != "now");
    }
    if let Some(limit) = &mut check.limit {
        limit.counted_since = None;
    }
    check
}

pub fn reading(language: Language, tool: &str, first: usize, later: usize) -> Point {
    let sentence = say!(
        language,
        "Reading {first}: it read {tool}, and got the same as in reading {later} below.",
        "第 {first} 次读取：{tool}，结果与下面的第 {later} 次相同。"
    );
    Point::new(Tone::Routine, sentence)
}

pub fn checks<'a>(language: Language, checks: impl Iterator<Item = &'a Happening>) -> Point {
    let mut steps = Vec::from_iter(checks.filter_map(|it| Some(it.site.as_ref()?.to_string())));
    steps.dedup();
    let noun = if steps.len() == 1 { "step" } else { "steps" };
    let steps = listed(language, steps.iter().map(|step| format!("`{step}`")));
    let sentence = say!(
        language,
        "The {noun} {steps} came out here just as below, with the same values.",
        "以下各步在此检查过，后面再次检查时的值和结果都相同：{steps}。"
    );
    Point::new(Tone::Routine, sentence)
}
