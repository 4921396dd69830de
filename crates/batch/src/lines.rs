//! JSON Lines of `{input, subject, session, tier, key}`.

use interlock_core::{JsonError, Value};

use crate::options::Label;
use crate::{Fault, Options, Row, Sheet};

/// Something may stand above the first, and is then refused as a line and not as a heading.
pub fn are_json(text: &str) -> bool {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take(2).any(|line| {
        let rest = line.trim_start_matches('[').trim_start().strip_prefix('{');
        // An id in braces, as GUIDs are written, is a cell.
        let is_id = |inner: &str| !inner.trim().is_empty() && !inner.contains([':', '"']);
        rest.is_some_and(|rest| rest.split_once('}').is_none_or(|(inner, _)| !is_id(inner)))
    })
}

pub fn read(text: &str, options: &Options, sheet: &mut Sheet) -> Result<(), Fault> {
    if text.trim_start().starts_with('[') {
        return Err(Fault::of_file(
            "it is one JSON array; put each object on a line of its own, as `jq -c '.[]'` does",
        ));
    }
    if !options.columns.is_empty() || !options.ignored.is_empty() {
        return Err(Fault::of_file(
            "it is JSON Lines, which has no columns; leave --column and --ignore out",
        ));
    }
    for (line, number) in text.lines().zip(1..) {
        // Files that were joined have a byte-order mark in the middle.
        match line.trim_start_matches('\u{feff}').trim() {
            _ if sheet.is_full_of_faults() => break,
            "" => {}
            line => match row(line, options) {
                Ok(row) => sheet.add(number, row)?,
                Err(problem) => sheet.faults.push(Fault::of_row(number, problem)),
            },
        }
    }
    Ok(())
}

fn row(line: &str, options: &Options) -> Result<Row, String> {
    let whole = Value::parse(line.as_bytes()).map_err(|error| match error {
        JsonError::Syntax(error) => format!(
            "it is not valid JSON, at character {}; each line is one whole object, with no comment, code fence, trailing comma or NaN",
            error.column()
        ),
        error => error.to_string(),
    })?;
    let fields =
        (whole.as_map()).ok_or_else(|| format!("it is {}, and must be an object", whole.kind()))?;
    let is_known =
        |name: &&String| *name == "input" || Label::ALL.iter().any(|it| it.to_string() == **name);
    if let Some(stray) = fields.keys().find(|name| !is_known(name)) {
        let stray: String = stray.chars().take(80).collect();
        return Err(format!(
            "`{stray}` is not known; a line has `input`, `subject`, `key`, `session` and `tier`, and the workflow's fields go in `input`"
        ));
    }
    let input = fields.get("input").cloned();
    let mut row = Row {
        input: input.unwrap_or(Value::Map(Default::default())),
        ..Row::default()
    };
    for label in Label::ALL {
        if let Some(text) = label_of(&whole, label, options)? {
            label.set(&mut row, text);
        }
    }
    Ok(row)
}

fn label_of(line: &Value, label: Label, options: &Options) -> Result<Option<String>, String> {
    let own = line
        .get(&label.to_string())
        .filter(|it| **it != Value::Null);
    let value_of = |name: &str| {
        let path = name.strip_prefix("input.").unwrap_or(name);
        let field = path
            .split('.')
            .try_fold(line.get("input")?, |value, name| value.get(name));
        text_of(field.or(line.get(name))?).filter(|text| !text.trim().is_empty())
    };
    match (label.template(options), own) {
        (Some(template), Some(_)) if !template.names().any(|it| it == label.to_string()) => Err(
            format!("it has a `{label}`, and --{label} gives another; keep one"),
        ),
        (Some(template), _) => match template.fill(value_of) {
            Err(name) if label.is_needed() => {
                Err(format!("it has no `{name}`, which --{label} needs"))
            }
            filled => Ok(filled.ok()),
        },
        (None, Some(own)) => text_of(own)
            .map(Some)
            .ok_or_else(|| format!("`{label}` is {}, and must be a string", own.kind())),
        (None, None) if label.is_needed() => Err(format!("it has no `{label}`; {}", label.mend())),
        (None, None) => Ok(None),
    }
}

fn text_of(value: &Value) -> Option<String> {
    matches!(value, Value::Text(_) | Value::Number(_) | Value::Bool(_))
        .then(|| value.canonical().to_text())
}
