//! A batch's file once it has been read: its rows, and all that is wrong with them.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use interlock_core::{MAX_INPUT_BYTES, Value, json_len};
use serde::Serialize;

use crate::{
    DecimalMark, Options, Row, RowFault, Template, key_likeness, key_spelling, lines, table,
};

pub const MAX_FILE_BYTES: usize = 64 << 20;
pub const MAX_ROWS: usize = 100_000;
/// Reading stops here, so that a file that is wrong throughout is refused quickly.
pub const MAX_FAULTS: usize = 1_000;

/// How `.xlsx` and `.ods` begin, and `.xls`.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

#[derive(Debug, Default)]
pub struct Sheet {
    /// Those with faults too, as far as they could be read.
    pub rows: Vec<Row>,
    /// For each of them: its row as a spreadsheet counts, or its line.
    pub numbers: Vec<usize>,
    /// With any of these, no row may start.
    pub faults: Vec<Fault>,
    /// What was passed over.
    pub notes: Vec<String>,
    pub dialect: Dialect,
    /// By field, as `RowFault` names them: the column's heading.
    pub(crate) headings: BTreeMap<String, String>,
}

/// How the file is written, and so how its reader's spreadsheet wants results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub separator: u8,
    /// A first line such as `sep=|` names the separator.
    pub is_declared: bool,
    pub decimal: DecimalMark,
}

impl Default for Dialect {
    fn default() -> Self {
        Self {
            separator: b',',
            is_declared: false,
            decimal: DecimalMark::Point,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    /// None for the file as a whole.
    pub row: Option<usize>,
    pub column: Option<String>,
    pub problem: String,
}

impl Fault {
    pub(crate) fn of_file(problem: impl ToString) -> Self {
        Self {
            row: None,
            column: None,
            problem: problem.to_string(),
        }
    }

    pub(crate) fn of_row(row: usize, problem: impl ToString) -> Self {
        Self {
            row: Some(row),
            ..Self::of_file(problem)
        }
    }

    pub(crate) fn of_cell(row: usize, column: &str, problem: impl ToString) -> Self {
        Self {
            column: Some(column.to_owned()),
            ..Self::of_row(row, problem)
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.row, &self.column) {
            (Some(row), Some(column)) => write!(f, "row {row}, column `{column}`: ")?,
            (Some(row), None) => write!(f, "row {row}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.problem)
    }
}

impl Sheet {
    /// Reads CSV or JSON Lines. `fields` has the JSON Schema of each field of the workflow's input.
    /// The engine is still to check each row against them.
    pub fn read(bytes: &[u8], fields: &BTreeMap<String, Value>, options: &Options) -> Self {
        let mut sheet = Self::default();
        if let Err(fault) = sheet.fill(bytes, fields, options) {
            sheet.faults.push(fault);
        }
        sheet.refuse_repeated_keys();
        sheet
    }

    fn fill(
        &mut self,
        bytes: &[u8],
        fields: &BTreeMap<String, Value>,
        options: &Options,
    ) -> Result<(), Fault> {
        if WORKBOOKS.iter().any(|start| bytes.starts_with(start)) {
            return Err(Fault::of_file(
                "it is a workbook, such as .xlsx, or an archive; save the sheet as \"CSV UTF-8\", and give that",
            ));
        }
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Fault::of_file(format!(
                "it is larger than the limit of {limit} MiB; split it"
            )));
        }
        if let Some(name) = options.key.as_ref().and_then(Template::run_on_name) {
            return Err(Fault::of_file(format!(
                "--key has nothing between `{{{name}}}` and the digit or name before it, so two rows could get one key, or one row two; put a `-` there"
            )));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(Fault::of_file(
                "it is not UTF-8 text; save it as \"CSV UTF-8\", or as UTF-8",
            ));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            return Err(Fault::of_file("it is empty"));
        }
        match lines::are_json(&text) {
            true => lines::read(&text, options, self),
            false => table::read(&text, fields, options, self),
        }
    }

    pub(crate) fn add(&mut self, number: usize, row: Row) -> Result<(), Fault> {
        if self.rows.len() == MAX_ROWS {
            self.rows.clear();
            self.numbers.clear();
            return Err(Fault::of_file(format!(
                "it has more than the limit of {MAX_ROWS} rows; split it"
            )));
        }
        if json_len(&row) > MAX_INPUT_BYTES {
            self.faults.push(Fault::of_row(
                number,
                "it is larger than the limit of 1 MiB",
            ));
        } else {
            self.rows.push(row);
            self.numbers.push(number);
        }
        Ok(())
    }

    pub fn is_full_of_faults(&self) -> bool {
        self.faults.len() >= MAX_FAULTS
    }

    /// Adds what the engine found in the row at this index, but not of a cell that could not be read.
    pub fn add_faults(&mut self, index: usize, found: &[RowFault]) {
        let (number, known) = (self.numbers[index], self.faults.len());
        for RowFault { field, problem } in found {
            let column = self.heading_of(field);
            let is_told = |fault: &Fault| {
                let follows = fault.column.is_none() || fault.column == column || field == "key";
                let is_within = |heading: &String| {
                    let mut inner = self.headings.iter().filter(|(_, it)| *it == heading);
                    inner.any(|(inner, _)| inner.starts_with(&format!("{field}.")))
                };
                fault.row == Some(number) && (follows || fault.column.iter().any(is_within))
            };
            if !self.is_full_of_faults() && !self.faults[..known].iter().any(is_told) {
                self.faults.push(Fault {
                    column,
                    ..Fault::of_row(number, problem)
                });
            }
        }
    }

    /// `input.lines[2].sku` is in the column of `input.lines`.
    fn heading_of(&self, field: &str) -> Option<String> {
        let ends = field.match_indices(['.', '[']).map(|(at, _)| at);
        let mut wholes = ends.chain([field.len()]).rev();
        wholes.find_map(|end| self.headings.get(&field[..end]).cloned())
    }

    fn refuse_repeated_keys(&mut self) {
        let mut first = HashMap::new();
        for (row, &number) in self.rows.iter().zip(&self.numbers) {
            let (earlier, key) = *first
                .entry(key_likeness(&row.key))
                .or_insert((number, &row.key));
            if earlier != number && !row.key.is_empty() && self.faults.len() < MAX_FAULTS {
                let but = match key_spelling(key) == key_spelling(&row.key) {
                    true => "",
                    false => ", but for capitals or zeros before a number",
                };
                let problem = format!(
                    "it has the key of row {earlier}{but}; take one out, or give each a key of its own if both are meant"
                );
                self.faults.push(Fault {
                    column: self.headings.get("key").cloned(),
                    ..Fault::of_row(number, problem)
                });
            }
        }
    }
}
