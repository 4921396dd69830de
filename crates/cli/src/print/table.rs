//! Lists in columns. One can be printed before its end is known, so a column is as wide as its
//! longest cell so far.

use std::marker::PhantomData;

use super::Page;

pub trait Row {
    const COLUMNS: &'static [Column];

    /// One for each column.
    fn cells(&self) -> Vec<String>;
}

#[derive(Clone, Copy)]
pub struct Column {
    title: &'static str,
    width: usize,
    is_flush_right: bool,
}

impl Column {
    /// The width is room for the usual cell, so that a later page seldom needs more.
    pub const fn new(title: &'static str, width: usize) -> Self {
        Self {
            title,
            width,
            is_flush_right: false,
        }
    }

    pub const fn of_counts(title: &'static str) -> Self {
        Self {
            is_flush_right: true,
            ..Self::new(title, title.len())
        }
    }

    fn pad(&self, cell: &str) -> String {
        let room = " ".repeat(self.width.saturating_sub(cell.chars().count()));
        match self.is_flush_right {
            true => room + cell,
            false => format!("{cell}{room}"),
        }
    }
}

pub struct Table<T> {
    columns: Vec<Column>,
    has_begun: bool,
    rows: PhantomData<fn(T)>,
}

impl<T: Row> Default for Table<T> {
    fn default() -> Self {
        Self {
            columns: T::COLUMNS.to_vec(),
            has_begun: false,
            rows: PhantomData,
        }
    }
}

impl<T: Row> Table<T> {
    /// The first page begins with the titles.
    pub fn page(&mut self, items: &[T]) -> Page {
        let mut rows = Vec::new();
        if !std::mem::replace(&mut self.has_begun, true) {
            rows.push(T::COLUMNS.iter().map(|it| it.title.to_owned()).collect());
        }
        rows.extend(items.iter().map(Row::cells));
        for cells in &rows {
            for (column, cell) in self.columns.iter_mut().zip(cells) {
                column.width = column.width.max(cell.chars().count());
            }
        }
        let mut page = Page::default();
        for cells in &rows {
            let padded = self
                .columns
                .iter()
                .zip(cells)
                .map(|(it, cell)| it.pad(cell));
            page.line(Vec::from_iter(padded).join("  "));
        }
        page
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Row for [&str; 3] {
        const COLUMNS: &'static [Column] = &[
            Column::new("NAME", 6),
            Column::of_counts("RUNS"),
            Column::new("FOR", 0),
        ];

        fn cells(&self) -> Vec<String> {
            self.map(str::to_owned).into()
        }
    }

    #[test]
    fn a_long_cell_widens_its_column_for_its_page_and_those_after() {
        let mut table = Table::default();
        let first = table.page(&[["pay", "1", "ann"], ["pay-it-back", "20000", "bo"]]);
        let second = table.page(&[["pay", "3", "cy"]]);
        insta::assert_snapshot!([first.as_str(), second.as_str()].concat(), @r"
        NAME          RUNS  FOR
        pay              1  ann
        pay-it-back  20000  bo
        pay              3  cy
        ");
    }
}
