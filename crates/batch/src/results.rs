//! Outcomes as CSV that is safe to open in a spreadsheet.

use std::collections::BTreeSet;

use csv::{ReaderBuilder, Terminator, WriterBuilder};
use interlock_core::Value;
use interlock_dag::RunView;

use crate::{DecimalMark, Dialect, Outcome};

const HEADINGS: [&str; 8] = [
    "row", "key", "subject", "status", "earlier", "run", "reason", "message",
];
/// Without it Excel does not read UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet shortens a number with more.
const MAX_PLAIN_DIGITS: usize = 11;

pub fn results_as_csv(outcomes: &[Outcome], dialect: Dialect) -> csv::Result<Vec<u8>> {
    let runs = || outcomes.iter().filter_map(|it| it.run.as_ref());
    let outputs = runs().flat_map(|run| fields_of(run).map(|(name, _)| name));
    let outputs = BTreeSet::from_iter(outputs);
    let declaration =
        (dialect.is_declared).then(|| format!("sep={}\r\n", char::from(dialect.separator)));
    let start = format!("{BYTE_ORDER_MARK}{}", declaration.unwrap_or_default());
    let mut writer = (WriterBuilder::new()
        .delimiter(dialect.separator)
        .terminator(Terminator::CRLF))
    .from_writer(start.into_bytes());
    let headings = HEADINGS
        .into_iter()
        .chain(outputs.iter().map(String::as_str));
    writer.write_record(headings.map(inert))?;
    for outcome in outcomes {
        let run = outcome.run.as_ref();
        let reason = run.and_then(|run| run.reason.as_ref());
        let texts = [
            outcome.row.to_string(),
            outcome.key.clone(),
            outcome.subject.clone(),
            match run.is_some_and(|run| run.dry_run.is_some()) {
                true => format!("would_be_{}", outcome.status),
                false => outcome.status.to_string(),
            },
            (if outcome.earlier { "yes" } else { "no" }).to_owned(),
            run.filter(|run| run.dry_run.is_none())
                .map(|run| run.id.to_string())
                .unwrap_or_default(),
            reason.map(|it| it.kind.to_string()).unwrap_or_default(),
            (outcome.problem.clone().or_else(|| message(run?))).unwrap_or_default(),
        ];
        let fields = Vec::from_iter(run.into_iter().flat_map(fields_of));
        let values = outputs.iter().map(|name| {
            let field = fields.iter().find(|(other, _)| other == name);
            field
                .map(|(_, value)| cell(value, dialect))
                .unwrap_or_default()
        });
        writer.write_record(texts.iter().map(|text| inert(text)).chain(values))?;
    }
    writer
        .into_inner()
        .map_err(|error| error.into_error().into())
}

/// Whether a file has results, as CSV or as JSON, and no column that someone has added.
pub fn are_results(file: &[u8]) -> bool {
    let file = file
        .strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(file);
    let table = match file {
        [b's', b'e', b'p', b'=', rest @ ..] => rest.splitn(2, |it| *it == b'\n').nth(1),
        _ => Some(file),
    };
    table.is_some_and(is_table_of_results)
        || file.starts_with(b"[{\"row\":")
        || file.trim_ascii() == b"[]"
}

fn is_table_of_results(table: &[u8]) -> bool {
    let after_first = table.iter().find(|it| !b"\"row".contains(it));
    let mut reader =
        (ReaderBuilder::new().delimiter(after_first.copied().unwrap_or(b','))).from_reader(table);
    let is_ours = |it: &str| it.starts_with("output.") || ["output", "would_write"].contains(&it);
    let has_ours = reader.headers().is_ok_and(|all| {
        all.iter().take(HEADINGS.len()).eq(HEADINGS) && all.iter().skip(HEADINGS.len()).all(is_ours)
    });
    // A row with more cells than the headings is an error.
    has_ours && reader.byte_records().all(|row| row.is_ok())
}

fn message(run: &RunView) -> Option<String> {
    let card = || {
        Some(format!(
            "waits for approval by the role {}",
            run.approvals.first()?.role
        ))
    };
    let doubt = || Some(run.in_doubt.as_ref()?.cause.clone());
    let timer = || Some(format!("goes on at {}", run.deadline?.to_the_second()));
    (run.reason.as_ref().map(|it| it.message.clone()))
        .or_else(doubt)
        .or_else(card)
        .or_else(timer)
}

/// The output's fields, and what a dry run would write.
fn fields_of(run: &RunView) -> impl Iterator<Item = (String, Value)> {
    let output = match &run.output {
        Value::Null => Vec::new(),
        Value::Map(fields) => Vec::from_iter(
            fields
                .iter()
                .map(|(name, it)| (format!("output.{name}"), it.clone())),
        ),
        other => vec![("output".to_owned(), other.clone())],
    };
    let writes = run.dry_run.as_ref().map(|dry| {
        let made = dry.writes.iter().map(|it| (&it.tool, &it.args));
        let asked = run
            .approvals
            .iter()
            .flat_map(|card| &card.writes)
            .filter(|it| !it.undo);
        let all = made.chain(asked.map(|it| (&it.tool, &it.args)));
        let all = Vec::from_iter(all.map(|(tool, args)| format!("{tool} {args}")));
        ("would_write".to_owned(), all.join(" and ").into())
    });
    output.into_iter().chain(writes)
}

fn cell(value: &Value, dialect: Dialect) -> String {
    match value {
        Value::Null => String::new(),
        Value::Number(number) if number.trunc().abs().to_string().len() <= MAX_PLAIN_DIGITS => {
            match dialect.decimal {
                DecimalMark::Point => number.to_string(),
                DecimalMark::Comma => number.to_string().replace('.', ","),
            }
        }
        other => inert(&other.to_text()),
    }
}

/// An apostrophe goes before what a spreadsheet would run as a formula, or spoil as a number. It may
/// split the line at another separator than ours, so a formula after any of those gets one too.
fn inert(text: &str) -> String {
    let is_numeric = text.starts_with(|it: char| it.is_ascii_digit())
        && text
            .chars()
            .all(|it| it.is_ascii_digit() || ".,eE".contains(it));
    let is_plain = text.bytes().all(|it| it.is_ascii_digit())
        && text.len() <= MAX_PLAIN_DIGITS
        && !text.starts_with('0');
    let (mut safe, mut may_begin_a_cell) = (
        String::from(if is_numeric && !is_plain { "'" } else { "" }),
        true,
    );
    for letter in text.chars() {
        let letter = if letter.is_control() { ' ' } else { letter };
        if may_begin_a_cell && "=+-@＝＋－＠".contains(letter) {
            safe.push('\'');
        }
        may_begin_a_cell =
            ",;".contains(letter) || may_begin_a_cell && (letter.is_whitespace() || letter == '"');
        safe.push(letter);
    }
    safe
}
