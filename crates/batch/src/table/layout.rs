//! Rows whose cells are not where the headings say, and would be lost or read as their neighbours'.

use std::collections::BTreeSet;

use csv::StringRecord;

use super::SEPARATORS;
use super::columns::{Column, Columns, plain};
use crate::Fault;
use crate::cells::{self, trimmed};

/// As in `Exported:,today`.
const MAX_TITLE_CELLS: usize = 2;

pub struct Layout<'a> {
    columns: &'a Columns,
    top: usize,
    separator: char,
    /// Of the columns that are read.
    names: BTreeSet<String>,
    vital: usize,
    /// By column: whether it could take the second half of a number that a comma has cut in two.
    may_take_a_tail: Vec<bool>,
}

impl<'a> Layout<'a> {
    pub fn new(
        columns: &'a Columns,
        top: usize,
        separator: u8,
        body: impl Iterator<Item = (usize, StringRecord)>,
    ) -> Self {
        let read = columns.all.iter().filter(|it| it.is_read());
        Self {
            columns,
            top,
            separator: separator.into(),
            names: read.map(|it| plain(&it.heading)).collect(),
            vital: columns.all.iter().filter(|it| it.is_vital()).count(),
            may_take_a_tail: may_take_tails(columns, separator, body),
        }
    }

    /// Whether its cells can be read does not matter, since a row with a fault is still a row.
    pub fn fault_above(&self, number: usize, cells: &StringRecord) -> Option<Fault> {
        let is_filled = |cell: &str| !trimmed(cell).is_empty();
        let filled = cells.iter().filter(|it| is_filled(it)).count();
        let mut vital = (self.columns.all.iter().enumerate()).filter(|(_, it)| it.is_vital());
        let is_whole = vital.all(|(index, _)| cells.get(index).is_some_and(is_filled));
        let is_wide = filled > MAX_TITLE_CELLS && filled * 2 > self.vital;
        match self.has_headings(cells) {
            true => Some(self.second_headings(number)),
            false => (is_whole || is_wide).then(|| Fault::of_row(number, format!(
                "it looks like data, but the headings are in row {}; move them to the top, or take this row out if it is a title",
                self.top
            ))),
        }
    }

    pub fn fault_below(&self, number: usize, cells: &StringRecord) -> Option<Fault> {
        let (has, least, most) = (
            cells.len(),
            self.columns.named().len(),
            self.columns.all.len(),
        );
        let problem = match () {
            () if self.has_headings(cells) => return Some(self.second_headings(number)),
            () if !cells.as_slice().contains(char::is_alphanumeric) => {
                "it has only signs, as a row of units or a ruled line has; take it out".to_owned()
            }
            () if has > most => format!(
                "it has {has} cells, and the headings have {most}; put quotes around a cell that has the separator in it, such as \"1,234.50\""
            ),
            () if has < least => format!(
                "it has only {has} of {least} cells; fill it up, with empty cells if need be, or take it out if it is a footer or a code fence"
            ),
            () => return (0..has).find_map(|index| self.fault_in_cell(number, cells, index)),
        };
        Some(Fault::of_row(number, problem))
    }

    fn fault_in_cell(&self, number: usize, cells: &StringRecord, index: usize) -> Option<Fault> {
        let column = &self.columns.all[index];
        if self.may_take_a_tail[index] && is_tail(cells, index, column) {
            let problem = format!(
                "it and `{}` may be one number that a comma has cut in two; write that with no comma, and fill the row up. If they are two, add .0 to this one",
                column.heading
            );
            let cut = &self.columns.all[index - 1];
            return Some(Fault::of_cell(number, &cut.heading, problem));
        }
        let problem = "its quotes hold what looks like another row, as two ditto marks would; write the text out, or take the line break out of the cell";
        (self.holds_a_row(cells, index)).then(|| Fault::of_cell(number, &column.heading, problem))
    }

    /// Two stray quotes make one cell of all that lies between them.
    fn holds_a_row(&self, cells: &StringRecord, index: usize) -> bool {
        let (cell, least) = (&cells[index], self.columns.named().len());
        if !cell.contains('\n') || cell.matches(self.separator).count() + 1 < least.max(2) {
            return false;
        }
        let lines = Vec::from_iter(cell.split('\n').skip(1));
        lines.iter().zip(1..).any(|(line, place)| {
            let after = cells
                .iter()
                .skip(index + 1)
                .filter(|_| place == lines.len());
            let row = Vec::from_iter(line.split(self.separator).chain(after));
            let fits = |(column, cell): (&Column, &&str)| {
                let cell = trimmed(cell);
                !column.is_of_numbers() || cell.is_empty() || cell.contains(char::is_numeric)
            };
            (least..=self.columns.all.len()).contains(&row.len())
                && self.columns.all.iter().zip(&row).all(fits)
        })
    }

    /// In any order, and between any separator.
    fn has_headings(&self, cells: &StringRecord) -> bool {
        let pieces = cells
            .iter()
            .flat_map(|it| it.split(SEPARATORS.map(char::from)));
        let names = pieces.chain(cells).map(plain);
        let known = BTreeSet::from_iter(names.filter(|it| self.names.contains(it))).len();
        known >= self.names.len().clamp(1, 2) && known * 2 > self.vital
    }

    fn second_headings(&self, number: usize) -> Fault {
        Fault::of_row(
            number,
            format!(
                "it has headings, and so has row {}; keep one row of them, at the top, with every row's cells in their order",
                self.top
            ),
        )
    }
}

/// Not where the file shows that a column has numbers of its own.
fn may_take_tails(
    columns: &Columns,
    separator: u8,
    body: impl Iterator<Item = (usize, StringRecord)>,
) -> Vec<bool> {
    // Otherwise such a row has a cell too many, and is refused for that.
    let may_end_early = columns.named().last().is_some_and(|it| !it.is_vital());
    let follows_numbers = |index: usize| index > 0 && columns.all[index - 1].is_of_numbers();
    let could = |(index, column): (usize, &Column)| {
        separator == b',' && may_end_early && follows_numbers(index) && !column.is_of_numbers()
    };
    let mut may_take = Vec::from_iter(columns.all.iter().enumerate().map(could));
    if !may_take.contains(&true) {
        return may_take;
    }
    let (mut rows, mut wholes) = (0, vec![0; may_take.len()]);
    for (_, cells) in body {
        rows += 1;
        for (index, (may, cell)) in may_take.iter_mut().zip(&cells).enumerate() {
            if *may && is_decimal(trimmed(cell)) {
                *may = is_tail(&cells, index, &columns.all[index]);
                wholes[index] += usize::from(!cell.contains('.'));
            }
        }
    }
    let both = may_take.into_iter().zip(wholes);
    (both.map(|(may, wholes)| may && (rows == 1 || wholes < rows))).collect()
}

fn is_decimal(cell: &str) -> bool {
    cell.starts_with(|it: char| it.is_ascii_digit())
        && cell.bytes().all(|it| it.is_ascii_digit() || it == b'.')
}

/// As `234.50` is after `1`, or `50` after `12`. A whole number that a row needs is taken for an id.
fn is_tail(cells: &StringRecord, index: usize, column: &Column) -> bool {
    let head = cells::amount(&cells[index - 1]).1;
    let (head, tail) = (head.trim_start_matches('-'), trimmed(&cells[index]));
    let is_whole = is_decimal(head) && !head.contains('.');
    is_whole
        && is_decimal(tail)
        && match tail.find('.') {
            Some(at) => at == 3 && head.len() <= 3,
            None => !column.is_vital() && (tail.len() <= 2 || tail.len() == 3 && head.len() <= 3),
        }
}
