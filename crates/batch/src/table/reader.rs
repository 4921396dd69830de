//! One row of cells to one request.

use std::collections::BTreeMap;
use std::sync::Arc;

use csv::StringRecord;
use interlock_core::{Map, Value};

use super::columns::{Column, Columns};
use super::currency::Currencies;
use super::slots::Slot;
use crate::cells::{self, Kind, Style, key_part};
use crate::options::Label;
use crate::{Fault, Row};

pub struct Reader<'a> {
    columns: &'a Columns,
    /// By column.
    styles: &'a [Style],
    /// The columns that keys are made from.
    key_parts: Vec<usize>,
    pub currencies: Currencies,
    /// By each name in a template: its column.
    sources: BTreeMap<&'a str, usize>,
}

impl<'a> Reader<'a> {
    pub fn new(columns: &'a Columns, slots: &[Slot], styles: &'a [Style]) -> Self {
        let names = columns
            .labels
            .iter()
            .flat_map(|(_, template)| template.names());
        let keys = columns.labels.iter().filter(|it| it.0 == Label::Key);
        let key_parts = keys.flat_map(|(_, template)| template.names());
        Self {
            columns,
            styles,
            key_parts: key_parts.filter_map(|it| columns.index_of(it)).collect(),
            currencies: Currencies::new(columns, slots),
            sources: names
                .filter_map(|name| Some((name, columns.index_of(name)?)))
                .collect(),
        }
    }

    /// By field, as the engine names them in a fault.
    pub fn headings(&self) -> BTreeMap<String, String> {
        let fields = self.columns.all.iter().filter_map(|column| {
            Some((
                format!("input.{}", column.slot.as_ref()?.name()),
                column.heading.clone(),
            ))
        });
        let labels = self.columns.labels.iter().filter_map(|(label, template)| {
            Some((
                label.to_string(),
                self.source(template.names().next()?)?.1.heading.clone(),
            ))
        });
        fields.chain(labels).collect()
    }

    /// What cannot be read is left out, and is a fault.
    pub fn row(&mut self, number: usize, cells: &StringRecord, faults: &mut Vec<Fault>) -> Row {
        let (mut input, mut values) = (Map::new(), Vec::new());
        for (index, column) in self.columns.all.iter().enumerate() {
            let value = self.value(number, cells, index);
            match (&value, &column.slot) {
                (Err(problem), _) => faults.push(Fault::of_cell(number, &column.heading, problem)),
                (Ok(Some(value)), Some(slot)) => put(&mut input, &slot.path, value.clone()),
                (Ok(None), Some(slot)) if slot.is_required && slot.takes_null => {
                    put(&mut input, &slot.path, Value::Null)
                }
                (Ok(_), _) => {}
            }
            values.push(value);
        }
        let mut row = Row {
            input: input.into(),
            ..Row::default()
        };
        // By value and not as it is written, so that saving the file again changes no key.
        let text_of = |name: &str| {
            let value = values[self.source(name)?.0].as_ref().ok()?.as_ref()?;
            Some(value.canonical().to_text())
        };
        for (label, template) in &self.columns.labels {
            match template.fill(text_of).map_err(|name| self.source(name)) {
                Ok(text) => label.set(&mut row, text),
                Err(Some((index, column))) if label.is_needed() && values[index].is_ok() => {
                    let problem = format!("it is empty, and the row needs it for its {label}");
                    faults.push(Fault::of_cell(number, &column.heading, problem));
                }
                Err(_) => {}
            }
        }
        row
    }

    fn source(&self, name: &str) -> Option<(usize, &Column)> {
        let index = *self.sources.get(name)?;
        Some((index, &self.columns.all[index]))
    }

    fn value(
        &mut self,
        number: usize,
        cells: &StringRecord,
        index: usize,
    ) -> Result<Option<Value>, String> {
        let column = &self.columns.all[index];
        let kind = column.slot.as_ref().map_or(Kind::Text, |slot| slot.kind);
        let cell = cells.get(index).filter(|_| column.is_read());
        let value = cells::read(cell.unwrap_or_default(), kind, self.styles[index])?;
        match (kind, &value) {
            (Kind::Number, Some(_)) => self.currencies.check((number, cells), (index, column))?,
            (Kind::Text, Some(text)) if self.key_parts.contains(&index) => {
                key_part::check(&text.to_text(), &column.heading)?
            }
            _ => {}
        }
        Ok(match &column.slot {
            Some(slot) => value.map(|it| slot.as_chosen(it)),
            None => value,
        })
    }
}

fn put(fields: &mut Map, path: &[String], value: Value) {
    match path {
        [] => {}
        [name] => drop(fields.insert(name.clone(), value)),
        [name, rest @ ..] => {
            let inner = fields
                .entry(name.clone())
                .or_insert_with(|| Map::new().into());
            if let Value::Map(inner) = inner {
                put(Arc::make_mut(inner), rest, value);
            }
        }
    }
}
