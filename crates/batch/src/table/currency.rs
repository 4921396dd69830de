//! Signs such as `$` beside numbers. The workflow gets only the number, so a sign is let go only
//! where it says nothing new.

use csv::StringRecord;

use super::columns::{Column, Columns};
use super::slots::Slot;
use crate::cells::{self, narrow, trimmed};
use crate::money;

pub struct Currencies {
    /// Where a row states its currency: a column, or else a field's default.
    sources: Vec<(Option<usize>, Option<String>)>,
    /// By column: the row of its first number, and the sign that this has.
    firsts: Vec<Option<(usize, Option<String>)>>,
    /// By column: a sign that no row's currency has borne out.
    unchecked: Vec<Option<String>>,
}

impl Currencies {
    pub fn new(columns: &Columns, slots: &[Slot]) -> Self {
        let place = |slot: &Slot| {
            let is_its = |it: &Column| it.slot.as_ref().is_some_and(|it| it.path == slot.path);
            columns.all.iter().position(is_its)
        };
        let is_currency = |slot: &&Slot| {
            slot.path
                .last()
                .is_some_and(|it| money::names_a_currency(it))
        };
        let fields = slots.iter().filter(is_currency);
        let others = (columns.all.iter().enumerate())
            .filter(|(_, it)| money::names_a_currency(&it.heading))
            .map(|(index, _)| (Some(index), None));
        Self {
            sources: (fields.map(|slot| (place(slot), slot.default.clone())))
                .chain(others)
                .collect(),
            firsts: vec![None; columns.all.len()],
            unchecked: vec![None; columns.all.len()],
        }
    }

    /// For each number of a column, from the top.
    pub fn check(
        &mut self,
        (number, cells): (usize, &StringRecord),
        (index, column): (usize, &Column),
    ) -> Result<(), String> {
        let own = cells::amount(cells.get(index).unwrap_or_default()).0;
        let above = money::sign_in(&narrow(&column.heading));
        let signs = Vec::from_iter(own.as_deref().into_iter().chain(above));
        let sign = signs.first().map(|it| it.to_string());
        let stated = self.stated_in(cells);
        for sign in &signs {
            if let Some(currency) = stated.iter().find(|it| !money::can_mean(sign, it)) {
                let currency = String::from_iter(currency.chars().take(20));
                return Err(format!(
                    "it is in `{sign}`, and the row's currency is `{currency}`; mend the one that is wrong, or write the bare number"
                ));
            }
        }
        if let Some(code) = sign
            .as_ref()
            .filter(|it| stated.is_empty() && !money::is_sign(it))
        {
            return Err(format!(
                "it has `{code}` beside the number, and the row has no currency to bear that out; write the bare number"
            ));
        }
        let is_in_cents = |it: &Slot| it.is_whole || money::names_a_minor_unit(&it.name());
        if let Some(sign) = sign
            .as_ref()
            .filter(|_| column.slot.iter().any(is_in_cents))
        {
            return Err(format!(
                "it is in `{sign}`, and its field may count cents or the like; write it in the field's own unit, with no currency in the cell or its heading"
            ));
        }
        let (first_row, first) = self.firsts[index].get_or_insert((number, sign.clone()));
        let told = |sign: &Option<String>| match sign {
            Some(sign) => format!("is in `{sign}`"),
            None => "has no currency sign".to_owned(),
        };
        match signs[..] {
            _ if !stated.is_empty() => Ok(()),
            [own, above] if own != above => Err(format!(
                "it is in `{own}`, and its heading says `{above}`; mend the one that is wrong"
            )),
            _ if *first != sign => Err(format!(
                "it {}, and row {first_row} {}; without a column of currencies, give all the amounts in one, and write them alike",
                told(&sign),
                told(first)
            )),
            _ => {
                self.unchecked[index] = sign;
                Ok(())
            }
        }
    }

    pub fn notes(&self, columns: &Columns) -> impl Iterator<Item = String> {
        (columns.all.iter().zip(&self.unchecked)).filter_map(|(column, sign)| {
            Some(format!(
                "the column `{}` is in `{}`, and the workflow gets only its numbers",
                column.heading,
                sign.as_ref()?
            ))
        })
    }

    fn stated_in(&self, cells: &StringRecord) -> Vec<String> {
        let stated = self.sources.iter().filter_map(|(index, default)| {
            let cell = index.and_then(|index| cells.get(index)).map(trimmed);
            cell.filter(|it| !it.is_empty()).or(default.as_deref())
        });
        stated.map(narrow).collect()
    }
}
