//! CSV, as people save it.

mod columns;
mod currency;
mod grid;
mod layout;
mod reader;
mod slots;
mod totals_row;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use csv::StringRecord;
use interlock_core::Value;

use self::columns::{Columns, listed, plain};
use self::grid::Grid;
use self::layout::Layout;
use self::reader::Reader;
use self::slots::Slot;
use self::totals_row::{Finding, Running};
use crate::cells::{self, NumberStyle, Style};
use crate::{Dialect, Fault, Options, Sheet};

const SEPARATORS: [u8; 3] = *b",;\t";
const HEADINGS_ARE_WITHIN: usize = 50;

pub fn read(
    text: &str,
    fields: &BTreeMap<String, Value>,
    options: &Options,
    sheet: &mut Sheet,
) -> Result<(), Fault> {
    let slots = slots::of(fields);
    let (declared, text) = declared_separator(text);
    let (grid, top, headings) = find_headings(text, declared, &slots, options)?;
    grid.broken_quote.clone().map_or(Ok(()), Err)?;
    let columns = match Columns::new(top, &headings, &slots, options) {
        Ok(columns) => columns,
        Err(faults) => {
            sheet.faults = faults;
            return Ok(());
        }
    };
    let filled = || {
        grid.rows()
            .filter(|(_, cells)| cells.iter().any(|it| !cells::trimmed(it).is_empty()))
    };
    let body = || filled().skip_while(|(number, _)| *number <= top);
    let (styles, overall) = styles_of(body(), &columns, options);
    sheet.dialect = Dialect {
        separator: grid.separator,
        is_declared: declared.is_some(),
        decimal: overall.usual(grid.separator),
    };
    let layout = Layout::new(&columns, top, grid.separator, body());
    let mut reader = Reader::new(&columns, &slots, &styles);
    sheet.headings = reader.headings();
    for (number, cells) in filled().take_while(|(number, _)| *number < top) {
        match layout.fault_above(number, &cells) {
            Some(fault) => sheet.faults.push(fault),
            None => {
                (sheet.notes).push(format!("row {number} is above the headings, and is no run"))
            }
        }
    }
    note_unread_columns(body(), top, &columns, &slots, sheet);

    let (mut rows, mut running) = (body().peekable(), Running::new(&columns));
    while let Some((number, cells)) = rows.next().filter(|_| !sheet.is_full_of_faults()) {
        let fault = match running.judge(&cells, rows.peek().is_none(), &columns, &styles) {
            Finding::Total => {
                sheet
                    .notes
                    .push(format!("row {number} has the totals, and is no run"));
                continue;
            }
            Finding::Doubtful(problem) => Some(Fault::of_row(number, problem)),
            Finding::Ordinary => layout.fault_below(number, &cells),
        };
        if let Some(fault) = fault {
            sheet.faults.push(fault);
            continue;
        }
        running.add(&cells, &columns, &styles);
        let row = reader.row(number, &cells, &mut sheet.faults);
        sheet.add(number, row)?;
    }
    sheet.notes.extend(reader.currencies.notes(&columns));
    Ok(())
}

/// And the text without the line that declares it, which a spreadsheet does not show as a row.
fn declared_separator(text: &str) -> (Option<u8>, &str) {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    match first.trim_matches(['"', ' ']).to_lowercase().as_bytes() {
        [b's', b'e', b'p', b'=', separator, ..] if separator.is_ascii() => (Some(*separator), rest),
        _ => (None, text),
    }
}

/// The row with the most of the names that are expected, under the separator that gives the most.
fn find_headings(
    text: &str,
    declared: Option<u8>,
    slots: &[Slot],
    options: &Options,
) -> Result<(Grid, usize, StringRecord), Fault> {
    let separators = declared.map_or(SEPARATORS.to_vec(), |it| vec![it]);
    let expected = columns::expected(slots, options);
    let best_under = |separator| {
        let grid = Grid::new(text, separator);
        let scored = grid
            .rows()
            .take(HEADINGS_ARE_WITHIN)
            .map(|(number, cells)| {
                let known = cells.iter().filter(|it| expected.contains(&plain(it)));
                (Reverse(known.count()), number, cells)
            });
        let (score, number, cells) = scored.min_by_key(|(score, ..)| *score)?;
        (score.0 > 0).then_some((score, grid, number, cells))
    };
    let best = separators
        .into_iter()
        .filter_map(best_under)
        .min_by_key(|(score, ..)| *score);
    best.map(|(_, grid, number, cells)| (grid, number, cells)).ok_or_else(|| {
        let names = slots.iter().filter(|slot| !slot.has_fields).map(Slot::name);
        Fault::of_file(format!(
            "none of its first {HEADINGS_ARE_WITHIN} rows has the headings, such as {}, between commas, semicolons or tabs; add them, or name yours with --column 'HEADING=FIELD'",
            listed(["key", "subject"].map(String::from).into_iter().chain(names))
        ))
    })
}

/// Each column's, and that of all the file's numbers together.
fn styles_of(
    rows: impl Iterator<Item = (usize, StringRecord)>,
    columns: &Columns,
    options: &Options,
) -> (Vec<Style>, NumberStyle) {
    let mut overall = NumberStyle::new(options.decimal);
    let unlearnt = Style {
        numbers: overall,
        dates: options.dates,
    };
    let mut styles = vec![unlearnt; columns.all.len()];
    for (_, cells) in rows {
        for ((column, style), cell) in columns.all.iter().zip(&mut styles).zip(&cells) {
            if column.is_of_numbers() {
                let (_, digits) = cells::amount(cell);
                style.numbers.learn(&digits);
                overall.learn(&digits);
            }
        }
    }
    (styles, overall)
}

fn note_unread_columns(
    rows: impl Iterator<Item = (usize, StringRecord)>,
    top: usize,
    columns: &Columns,
    slots: &[Slot],
    sheet: &mut Sheet,
) {
    if columns.all.iter().all(|it| it.is_read() || it.is_ignored) {
        return;
    }
    let mut has_values = vec![false; columns.all.len()];
    for (_, cells) in rows {
        for (has_values, cell) in has_values.iter_mut().zip(&cells) {
            *has_values |= !cells::trimmed(cell).is_empty();
        }
    }
    let unread = columns.all.iter().zip(has_values);
    for (column, _) in
        unread.filter(|(it, has_values)| *has_values && !it.is_read() && !it.is_ignored)
    {
        match columns.objection_to(column, slots) {
            _ if sheet.is_full_of_faults() => return,
            Some(problem) => sheet
                .faults
                .push(Fault::of_cell(top, &column.heading, problem)),
            None => sheet.notes.push(format!(
                "the column `{}` is no field of the workflow, and is not read",
                column.heading
            )),
        }
    }
}
