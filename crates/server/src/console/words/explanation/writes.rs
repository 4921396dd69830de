//! A write at the interlock: what it rested on, and the tool's rules.

use interlock_audit::{Readings, WriteJudged};
use interlock_dag::{Check, CheckKind, CheckOutcome};
use interlock_spec::Language;

use super::calls::use_of;
use super::{Part, Point, checks, listed};
use crate::console::words::{Tone, say};

pub fn point(language: Language, write: &WriteJudged) -> Point {
    let tool = &write.call.tool;
    let point = match write.key {
        Some(_) => Point::new(
            Tone::Write,
            say!(language, "It sent the write {tool}.", "发送了写入 {tool}。"),
        ),
        None => Point::new(
            Tone::Trouble,
            say!(
                language,
                "The tool's rules stopped the write {tool}, so it was not sent.",
                "写入 {tool} 被工具的规则拦下，没有发送。"
            ),
        ),
    };
    let key = write.key.iter();
    let key = key.map(|key| Part::Note(say!(language, "Its key is {key}.", "其幂等键为 {key}。")));
    (point.with(use_of(language, &write.call)).with(key))
        .with(grounds(language, write).map(Part::Note))
        .with(rules(language, write))
}

fn grounds(language: Language, write: &WriteJudged) -> Option<String> {
    let numbers = |spans: &[Readings]| {
        let span = |Readings { first, last }: &Readings| match last - first {
            0 => first.to_string(),
            1 => listed(language, [first, last].map(usize::to_string)),
            _ => format!("{first}–{last}"),
        };
        let is_one = matches!(spans, [one] if one.first == one.last);
        let (noun, list) = (
            if is_one { "reading" } else { "readings" },
            listed(language, spans.iter().map(span)),
        );
        (!spans.is_empty()).then(|| say!(language, "{noun} {list}", "第 {list} 次读取"))
    };
    let earlier = numbers(&write.rests_on)?;
    Some(match numbers(&write.renewed) {
        None => say!(language, "It rests on {earlier}.", "其依据是{earlier}。"),
        Some(renewed) => say!(
            language,
            "The steps before it rest on {earlier}, and its rules on {renewed}.",
            "之前各步骤的依据是{earlier}，其规则的依据是{renewed}。"
        ),
    })
}

fn rules(language: Language, write: &WriteJudged) -> Vec<Part> {
    let is_newer =
        |check: &&Check| matches!(check.kind, CheckKind::Requirement { is_newer: true, .. });
    let (newer, own): (Vec<&Check>, Vec<&Check>) = write.checks.iter().partition(is_newer);
    let told = |check: &&Check| Part::Point(checks::point(language, check));
    let is_alike = |(one, other): (&&Check, &&Check)| {
        **one
            == Check {
                kind: one.kind,
                ..(*other).clone()
            }
    };
    let mut parts = Vec::new();
    if !own.is_empty() {
        parts.push(Part::Note(say!(
            language,
            "Just before, the tool's own rules were checked:",
            "发送前检查了工具自身的规则："
        )));
        parts.extend(own.iter().map(told));
    }
    if newer.len() == own.len() && own.iter().zip(&newer).all(is_alike) {
        parts.extend(newer.first().map(|_| Part::Note(say!(
            language,
            "The catalogue of tools had changed since the run began. The one then in force had the same rules, with the same outcomes.",
            "运行开始后工具目录有过变动。当时生效的目录中规则相同，结果也相同。"
        ))));
    } else if !newer.is_empty() {
        parts.push(Part::Note(say!(
            language,
            "The catalogue of tools had changed since the run began, so the rules then in force were checked too:",
            "运行开始后工具目录有过变动，因此还检查了当时生效的规则："
        )));
        parts.extend(newer.iter().map(told));
    }
    let number = write.checks_left_out;
    parts.extend((number > 0).then(|| {
        Part::Note(say!(
            language,
            "Left out, before the last: {number} more that were passed.",
            "在最后一条之前，略去了另外 {number} 条已通过的检查。"
        ))
    }));
    if write
        .checks
        .last()
        .is_some_and(|it| matches!(it.outcome, CheckOutcome::Unmet | CheckOutcome::Error))
    {
        parts.push(Part::Note(say!(
            language,
            "No later rule was checked.",
            "其后的规则没有再检查。"
        )));
    }
    parts
}
