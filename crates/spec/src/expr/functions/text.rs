//! Strings and patterns.

use regex::{Regex, RegexBuilder};

use super::Args;
use crate::expr::val::{Outcome, Val};

/// Once compiled. Each repeat of a class such as `\p{L}` takes about 50 KiB.
pub(crate) const MAX_PATTERN_BYTES: usize = 64 << 20;
const PATTERN_TOO_LARGE: &str = "this pattern repeats too much: the limit is 64 MiB once compiled, \
    or about 1,000 repeats of a class such as `\\p{L}`; write `+`, and test the length separately";
const MAX_COMPUTED_PATTERN: usize = 1 << 10;
const MAX_COMPUTED_PATTERN_BYTES: usize = 1 << 20;
/// What compiling a pattern during a run counts as.
const PATTERN_STEPS: usize = 10_000;

fn build(pattern: &str, max_bytes: usize) -> Result<Regex, regex::Error> {
    RegexBuilder::new(&with_ascii_classes(pattern))
        .size_limit(max_bytes)
        .build()
}

/// For a pattern that is written out.
pub(in crate::expr) fn compile_pattern(pattern: &str) -> Result<Regex, String> {
    build(pattern, MAX_PATTERN_BYTES).map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => PATTERN_TOO_LARGE.to_owned(),
        // The reason is on the last line, below a copy of the pattern.
        other => {
            let report = other.to_string();
            let reason = report.lines().last().unwrap_or_default();
            format!(
                "this pattern is not valid: {}",
                reason.trim_start_matches("error: ")
            )
        }
    })
}

/// In CEL `\d` is 0 to 9. In the regex crate it is a digit of any script.
fn with_ascii_classes(pattern: &str) -> String {
    let (mut rewritten, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        let escaped = if letter == '\\' { letters.next() } else { None };
        match escaped {
            Some('d') => rewritten.push_str("[[:digit:]]"),
            Some('D') => rewritten.push_str("[[:^digit:]]"),
            Some('w') => rewritten.push_str("[[:word:]]"),
            Some('W') => rewritten.push_str("[[:^word:]]"),
            Some('s') => rewritten.push_str("[[:space:]]"),
            Some('S') => rewritten.push_str("[[:^space:]]"),
            _ => rewritten.extend([letter].into_iter().chain(escaped)),
        }
    }
    rewritten
}

pub(super) fn matches(args: &mut Args) -> Outcome {
    let (text, pattern) = (args.text(0)?, args.text(1)?);
    if let Some(compiled) = args.pattern {
        return Ok(compiled.is_match(text).into());
    }
    if pattern.len() > MAX_COMPUTED_PATTERN {
        return Err("a computed pattern is longer than the limit of 1 KiB".into());
    }
    let compiled = build(pattern, MAX_COMPUTED_PATTERN_BYTES).map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => {
            "a computed pattern repeats too much: the limit is 1 MiB once compiled"
        }
        _ => "the pattern is not valid",
    })?;
    // A pattern from data can be chosen to be slow on every byte.
    args.meter
        .spend(PATTERN_STEPS + text.len().saturating_mul(pattern.len()))?;
    Ok(compiled.is_match(text).into())
}

pub(super) fn write(args: &mut Args) -> Outcome {
    let value = args.values[0].to_json()?;
    Ok(if args.trim_zeros {
        value.canonical()
    } else {
        value
    }
    .to_text()
    .into())
}

pub(super) fn read_bool(args: &mut Args) -> Outcome {
    match args.text(0)? {
        "true" | "True" | "TRUE" | "t" | "1" => Ok(true.into()),
        "false" | "False" | "FALSE" | "f" | "0" => Ok(false.into()),
        _ => Err("the string is neither `true` nor `false`".into()),
    }
}

fn joined(args: &mut Args, parts: &[Val], between: &str) -> Outcome {
    let parts = parts.iter().map(Val::text).collect::<Outcome<Vec<_>>>()?;
    let gaps = between.len().saturating_mul(parts.len().saturating_sub(1));
    args.meter.make_text(
        parts
            .iter()
            .map(|part| part.len())
            .fold(gaps, usize::saturating_add),
    )?;
    Ok(parts.join(between).into())
}

pub(super) fn concatenate(args: &mut Args) -> Outcome {
    joined(args, args.values, "")
}

pub(super) fn join(args: &mut Args, between: &str) -> Outcome {
    let parts = args.items(0)?;
    joined(args, &parts, between)
}

pub(super) fn split(args: &mut Args) -> Outcome {
    let (text, between) = (args.text(0)?, args.text(1)?);
    // An empty separator gives the characters, without the empty ends that `split` adds.
    let parts = text
        .split(between)
        .filter(|part| !(between.is_empty() && part.is_empty()));
    args.meter.spend(parts.clone().count())?;
    Ok(Val::list(parts.map(Val::from).collect()))
}

pub(super) fn replace(args: &mut Args) -> Outcome {
    let (text, old, new) = (args.text(0)?, args.text(1)?, args.text(2)?);
    let count = text.matches(old).count();
    args.meter.spend(count)?;
    let kept = text.len() - count * old.len();
    args.meter
        .make_text(kept.saturating_add(count.saturating_mul(new.len())))?;
    Ok(text.replace(old, new).into())
}
