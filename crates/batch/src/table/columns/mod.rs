//! What each column holds, by its heading.

mod matching;
mod unmatched;

use std::collections::BTreeSet;

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use super::slots::Slot;
use crate::cells::Kind;
use crate::options::Label;
use crate::{Fault, Options, Template, cells};

const MAX_COLUMNS: usize = 1_000;
const MAX_HEADING_CHARS: usize = 80;

pub struct Columns {
    pub all: Vec<Column>,
    pub labels: Vec<(Label, Template)>,
}

pub struct Column {
    /// Such as `#3` where it has none.
    pub heading: String,
    pub has_heading: bool,
    /// Its heading, or what `--column` calls it.
    name: String,
    pub slot: Option<Slot>,
    /// A key, a subject or the like is made from it.
    pub feeds_a_label: bool,
    pub is_ignored: bool,
}

/// `Order ID`, `order_id` and `orderId` are one name. `Amount (%)` is not `amount`.
pub fn plain(name: &str) -> String {
    let letters = name
        .nfkc()
        .filter(|it| it.is_alphanumeric() || "#%‰¢".contains(*it));
    letters.flat_map(char::to_lowercase).collect()
}

/// The headings by which the row that has them is known.
pub fn expected(slots: &[Slot], options: &Options) -> BTreeSet<String> {
    let templates = Label::ALL
        .iter()
        .filter_map(|label| label.template(options));
    let names = (slots
        .iter()
        .flat_map(|slot| [slot.name(), format!("input.{}", slot.name())]))
    .chain(Label::ALL.map(|label| label.to_string()))
    .chain(templates.flat_map(Template::names).map(String::from))
    .chain(options.columns.iter().map(|(heading, _)| heading.clone()));
    names
        .map(|name| plain(&name))
        .filter(|name| !name.is_empty())
        .collect()
}

impl Column {
    pub fn is_read(&self) -> bool {
        self.slot.is_some() || self.feeds_a_label
    }

    pub fn is_of_numbers(&self) -> bool {
        (self.slot.as_ref()).is_some_and(|slot| slot.kind == Kind::Number)
    }

    /// No row is whole without it.
    pub fn is_vital(&self) -> bool {
        self.feeds_a_label || self.slot.as_ref().is_some_and(|slot| slot.is_required)
    }

    fn is_called(&self, name: &str) -> bool {
        let mut names = [&self.heading, &self.name]
            .into_iter()
            .cloned()
            .chain(self.slot.as_ref().map(Slot::name));
        names.any(|own| plain(&own) == plain(name))
    }
}

impl Columns {
    pub fn new(
        number: usize,
        headings: &StringRecord,
        slots: &[Slot],
        options: &Options,
    ) -> Result<Self, Vec<Fault>> {
        let named = headings.iter().filter(|it| !cells::trimmed(it).is_empty());
        if named.count() > MAX_COLUMNS {
            return Err(vec![Fault::of_row(
                number,
                format!("it has more than the limit of {MAX_COLUMNS} columns"),
            )]);
        }
        let all = headings
            .iter()
            .zip(1..)
            .map(|(heading, place)| column(heading, place, options));
        let mut columns = Self {
            all: all.collect(),
            labels: Vec::new(),
        };
        let mut problems = Vec::new();
        for label in Label::ALL {
            problems.extend(columns.find_label(label, slots, options).err());
        }
        problems.extend(columns.find_fields(slots, options));
        problems.extend(columns.unmet(slots, options));
        match problems.is_empty() {
            true => Ok(columns),
            false => Err(problems
                .into_iter()
                .map(|it| Fault::of_row(number, it))
                .collect()),
        }
    }

    /// Up to the last with a heading.
    pub fn named(&self) -> &[Column] {
        let last = self.all.iter().rposition(|it| it.has_heading);
        &self.all[..last.map_or(0, |last| last + 1)]
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|column| column.is_called(name))
    }
}

fn column(heading: &str, place: usize, options: &Options) -> Column {
    let has_heading = !cells::trimmed(heading).is_empty();
    let heading = match has_heading {
        true => cells::trimmed(heading)
            .chars()
            .take(MAX_HEADING_CHARS)
            .collect(),
        false => format!("#{place}"),
    };
    let is_this = |other: &String| plain(other) == plain(&heading);
    let renamed = options.columns.iter().find(|(other, _)| is_this(other));
    Column {
        name: renamed.map_or(&heading, |(_, name)| name).clone(),
        is_ignored: options.ignored.iter().any(is_this),
        heading,
        has_heading,
        slot: None,
        feeds_a_label: false,
    }
}

pub fn listed(names: impl Iterator<Item = String>) -> String {
    const MOST: usize = 20;
    let mut names = Vec::from_iter(names.take(MOST + 1).map(|name| format!("`{name}`")));
    if let Some(last) = names.get_mut(MOST) {
        "and more".clone_into(last);
    }
    names.join(", ")
}
