//! CSV, as people save it.

mod columns;
mod grid;
mod reader;
mod slots;
mod totals_row;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use csv::StringRecord;
use interlock_core::Value;

use self::columns::{Columns, listed, plain};
use self::grid::Grid;
use self::reader::Reader;
use self::slots::Slot;
use self::totals_row::{Finding, Running};
use crate::cells::{self, Kind, Style};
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
    let (grid, top, headings) = find_headings(text, &slots, options)?;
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
    let style = style_of(body(), &columns, grid.separator, options);
    sheet.dialect = Dialect {
        separator: grid.separator,
        decimal: style.numbers.usual(grid.separator),
    };
    let reader = Reader::new(&columns, style);
    sheet.headings = reader.headings();
    for (number, cells) in filled().take_while(|(number, _)| *number < top) {
        if reader.could_be_a_row(&cells) {
            let problem = format!(
                "it looks like data, but the headings are in row {top}; move them to the top"
            );
            sheet.faults.push(Fault::of_row(number, problem));
        }
    }
    note_unread_columns(body(), top, &columns, &slots, sheet);

    let (mut rows, mut running) = (body().peekable(), Running::new(&columns));
    while let Some((number, cells)) = rows.next().filter(|_| !sheet.is_full_of_faults()) {
        let problem = match running.judge(&cells, rows.peek().is_none(), &columns, style) {
            Finding::Total => {
                sheet
                    .notes
                    .push(format!("row {number} has the totals, and is no run"));
                continue;
            }
            Finding::Doubtful(problem) => Some(problem.to_owned()),
            Finding::Ordinary => misfit(&cells, &headings, &columns),
        };
        if let Some(problem) = problem {
            sheet.faults.push(Fault::of_row(number, problem));
            continue;
        }
        running.add(&cells, &columns, style);
        let row = reader.row(number, &cells, &mut sheet.faults);
        sheet.add(number, row)?;
    }
    Ok(())
}

/// The row with the most of the names that are expected, under the separator that gives the most.
fn find_headings(
    text: &str,
    slots: &[Slot],
    options: &Options,
) -> Result<(Grid, usize, StringRecord), Fault> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    // A spreadsheet does not show this line, so it is no row.
    let (text, separators) = match first.trim_matches(['"', ' ']).to_lowercase().as_bytes() {
        [b's', b'e', b'p', b'=', separator, ..] if separator.is_ascii() => (rest, vec![*separator]),
        _ => (text, SEPARATORS.to_vec()),
    };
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

fn style_of(
    rows: impl Iterator<Item = (usize, StringRecord)>,
    columns: &Columns,
    separator: u8,
    options: &Options,
) -> Style {
    let mut numbers = cells::NumberStyle::new(options.decimal, separator);
    for (_, cells) in rows {
        for (column, cell) in columns.all.iter().zip(&cells) {
            if column
                .slot
                .as_ref()
                .is_some_and(|it| it.kind == Kind::Number)
            {
                numbers.learn(cells::trimmed(cell));
            }
        }
    }
    Style {
        numbers,
        dates: options.dates,
    }
}

fn note_unread_columns(
    rows: impl Iterator<Item = (usize, StringRecord)>,
    top: usize,
    columns: &Columns,
    slots: &[Slot],
    sheet: &mut Sheet,
) {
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

/// With a cell too many or too few, each after it would be read as its neighbour's.
fn misfit(cells: &StringRecord, headings: &StringRecord, columns: &Columns) -> Option<String> {
    let named = columns
        .all
        .iter()
        .rposition(|it| it.has_heading)
        .map_or(0, |last| last + 1);
    let (has, most) = (cells.len(), headings.len());
    let repeats = |(cell, heading)| cells::trimmed(cell) == cells::trimmed(heading);
    if has > most {
        Some(format!(
            "it has {has} cells, and the headings have {most}; put quotes around a cell that has the separator in it, such as \"1,234.50\""
        ))
    } else if has < named {
        Some(format!(
            "it has only {has} of {named} cells; fill it up, with empty cells if need be, or take it out if it is a footer or a code fence"
        ))
    } else {
        (cells.iter().zip(headings).all(repeats))
            .then(|| "it repeats the headings; take it out".to_owned())
    }
}
