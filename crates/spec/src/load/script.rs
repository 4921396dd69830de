//! Loads a tool's `script`.

use std::ops::RangeInclusive;

use super::{every, if_given, owned};
use crate::Script;
use crate::report::Report;
use crate::rules::wrong_value;
use crate::yaml::Node;

const DEFAULT_MEMORY: u64 = 256 << 20;
const MEMORY: RangeInclusive<u64> = 16 << 20..=16 << 30;

pub(super) fn script(report: &mut Report, node: &Node) -> Option<Script> {
    let run = node.get("run").and_then(|run| {
        let words = words(report, run)?;
        every(words.iter().map(|word| owned(word.text())))
    });
    let memory = if_given(node, "memory", |node| memory(report, node));
    Some(Script {
        folder: owned(node.text_of("folder"))?,
        run: run?,
        memory_bytes: memory?.unwrap_or(DEFAULT_MEMORY),
        data: if_given(node, "data", |data| owned(data.text()))?,
    })
}

/// A program and its arguments.
pub(super) fn words<'a>(report: &mut Report, list: &'a Node) -> Option<&'a [Node]> {
    if list.items().is_empty() && !list.is_broken() {
        let help = "list the program and then each argument, as in `[python3, main.py]`";
        wrong_value::report(report, list, "this names no program", help);
    }
    Some(list.items()).filter(|words| !words.is_empty())
}

fn memory(report: &mut Report, node: &Node) -> Option<u64> {
    let text = node.text()?;
    let bytes = [("MiB", 20), ("GiB", 30)].iter().find_map(|(unit, shift)| {
        let count: u32 = text.strip_suffix(unit)?.trim_end().parse().ok()?;
        Some(u64::from(count) << shift).filter(|bytes| MEMORY.contains(bytes))
    });
    if bytes.is_none() {
        let message = "`memory` must be a size from `16MiB` to `16GiB`";
        let help = "give a whole number and `MiB` or `GiB`, as in `512MiB`";
        wrong_value::report(report, node, message, help);
    }
    bytes
}
