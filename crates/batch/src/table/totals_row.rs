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

    pub fn add(&mut self, cells: &StringRecord, columns: &Columns, style: Style) {
        for (index, number) in numbers(cells, columns, style) {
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
        style: Style,
    ) -> Finding {
        let cell = |index| cells::trimmed(cells.get(index).unwrap_or_default());
        let all = || columns.all.iter().enumerate();
        let lacks_much = all().any(|(index, column)| column.is_vital() && cell(index).is_empty());
        let gaps = || all().filter(|(index, _)| !self.has_gap[*index] && cell(*index).is_empty());
        let is_total = |word: &String| WORDS.contains(&word.as_str());
        // In a row that is whole, a customer's name may be Total, and a reason may be a total loss.
        let caption = all().find(|(index, column)| {
            let words = words_of(cell(*index));
            let is_just_that = words.iter().all(|word| is_total(word) || word == "grand");
            let is_for_an_id = column.feeds_a_label && (is_just_that || gaps().count() > 0);
            words.iter().any(is_total) && (lacks_much || is_for_an_id)
        });
        let has_letters = |(index, _): &(usize, _)| cell(*index).contains(char::is_alphabetic);
        let leads =
            caption.map(|(index, _)| index) == all().find(has_letters).map(|(index, _)| index);
        let has_the_sum = numbers(cells, columns, style)
            .any(|(index, it)| !it.is_zero() && it == self.sums[index]);
        let is_thin = lacks_much || gaps().any(|(_, column)| column.slot.is_none());
        match (caption.is_some(), has_the_sum && is_last) {
            (true, true) if leads && (self.rows > 1 || gaps().count() > 0) => Finding::Total,
            (true, _) => Finding::Doubtful(
                "it looks like a row of totals, and not plainly the sum of all the others; check that no row is missing, and take it out",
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
    style: Style,
) -> impl Iterator<Item = (usize, Decimal)> {
    let both = columns.all.iter().zip(cells).enumerate();
    both.filter_map(move |(index, (column, cell))| {
        column
            .slot
            .as_ref()
            .filter(|slot| slot.kind == Kind::Number)?;
        Some((
            index,
            cells::read(cell, Kind::Number, style).ok()??.as_number()?,
        ))
    })
}

fn words_of(cell: &str) -> Vec<String> {
    let words = cell.split(|it: char| it.is_whitespace() || ":：()（）".contains(it));
    (words.filter(|word| !word.is_empty()).map(str::to_lowercase)).collect()
}
