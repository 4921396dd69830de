//! Rows that sum up others, and must not become runs.

use csv::StringRecord;
use interlock_core::Decimal;

use super::columns::Columns;
use crate::cells::{self, Kind, Style};

#[rustfmt::skip]
const WORDS: [&str; 20] = [
    "total", "totals", "subtotal", "sum", "summe", "gesamt", "gesamtsumme", "totale", "totaal", "totales",
    "somme", "suma", "итого", "合计", "总计", "小计", "合計", "總計", "小計", "합계",
];

pub enum Finding {
    Ordinary,
    /// It is called a total, and adds up.
    Total,
    Doubtful(&'static str),
}

/// What the rows so far come to, column by column.
pub struct Running {
    sums: Vec<Decimal>,
    has_gap: Vec<bool>,
    rows: usize,
}

impl Running {
    pub fn new(columns: &Columns) -> Self {
        Self {
            sums: vec![Decimal::ZERO; columns.all.len()],
            has_gap: vec![false; columns.all.len()],
            rows: 0,
        }
    }

    pub fn add(&mut self, cells: &StringRecord, columns: &Columns, styles: &[Style]) {
        for (index, number) in numbers(cells, columns, styles) {
            self.sums[index] = self.sums[index].saturating_add(number);
        }
        for (has_gap, cell) in self.has_gap.iter_mut().zip(cells) {
            *has_gap |= cells::trimmed(cell).is_empty();
        }
        self.rows += 1;
    }

    pub fn judge(
        &self,
        cells: &StringRecord,
        is_last: bool,
        columns: &Columns,
        styles: &[Style],
    ) -> Finding {
        let cell = |index| cells::trimmed(cells.get(index).unwrap_or_default());
        let all = || columns.all.iter().enumerate();
        let lacks_much = all().any(|(index, column)| column.is_vital() && cell(index).is_empty());
        let gaps = || all().filter(|(index, _)| !self.has_gap[*index] && cell(*index).is_empty());
        let is_total = |word: &String| WORDS.contains(&word.as_str());
        let is_just_that = |index| {
            let is_part = |word: &String| {
                is_total(word) || word == "grand" || !word.contains(char::is_alphabetic)
            };
            words_of(cell(index)).iter().all(is_part)
        };
        let has_id_beside = |caption| {
            all().any(|(it, column)| it != caption && column.feeds_a_label && !cell(it).is_empty())
        };
        let has_the_sum = numbers(cells, columns, styles)
            .any(|(index, it)| !it.is_zero() && it == self.sums[index]);
        // In a row that is whole, a customer's name may be Total, and a reason may be a total loss.
        let caption = all().find(|(index, column)| {
            if !words_of(cell(*index)).iter().any(is_total) {
                return false;
            }
            let is_bare = is_just_that(*index) && (has_the_sum || !has_id_beside(*index));
            lacks_much || column.feeds_a_label && (is_bare || gaps().count() > 0)
        });
        // Only a row that says nothing else is passed over.
        let is_no_request = caption
            .is_some_and(|(index, _)| !has_id_beside(index) && (lacks_much || is_just_that(index)));
        let has_letters = |(index, _): &(usize, _)| cell(*index).contains(char::is_alphabetic);
        let leads =
            caption.map(|(index, _)| index) == all().find(has_letters).map(|(index, _)| index);
        let is_thin = lacks_much || gaps().any(|(_, column)| column.slot.is_none());
        match (caption.is_some(), has_the_sum && is_last) {
            (true, true) if is_no_request && leads && (self.rows > 1 || gaps().count() > 0) => {
                Finding::Total
            }
            (true, _) => Finding::Doubtful(
                "it looks like a row of totals, and not plainly the sum of all the others; check that no row is missing, and take it out. If it is a request, fill in its empty cells, or if it has none, move it to the top",
            ),
            (false, true) if self.rows > 1 && is_thin => Finding::Doubtful(
                "it looks like a row of totals, with the sum of the rows above and empty cells; take it out, or fill them in",
            ),
            (false, _) => Finding::Ordinary,
        }
    }
}

fn numbers(
    cells: &StringRecord,
    columns: &Columns,
    styles: &[Style],
) -> impl Iterator<Item = (usize, Decimal)> {
    let both = columns.all.iter().zip(cells).enumerate();
    both.filter_map(move |(index, (column, cell))| {
        column.is_of_numbers().then_some(())?;
        Some((
            index,
            cells::read(cell, Kind::Number, styles[index])
                .ok()??
                .as_number()?,
        ))
    })
}

fn words_of(cell: &str) -> Vec<String> {
    let words = cell.split(|it: char| it.is_whitespace() || ":：()（）".contains(it));
    (words.filter(|word| !word.is_empty()).map(str::to_lowercase)).collect()
}
