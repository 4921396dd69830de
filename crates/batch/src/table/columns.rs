//! What each column holds, by its heading.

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

    fn find_label(
        &mut self,
        label: Label,
        slots: &[Slot],
        options: &Options,
    ) -> Result<(), String> {
        let name = label.to_string();
        let has_own = |name: &str| {
            self.all
                .iter()
                .any(|it| !it.is_ignored && plain(&it.name) == plain(name))
        };
        let is_a_field = slots.iter().any(|slot| plain(&slot.name()) == name);
        let template = match (label.template(options), has_own(&name)) {
            (Some(template), true)
                if !is_a_field && !template.names().any(|it| plain(it) == name) =>
            {
                return Err(format!(
                    "there is a column `{name}`, and --{name} gives another; leave the flag out, or add --ignore {name}"
                ));
            }
            (Some(template), _) => template.clone(),
            (None, true) if is_a_field && !has_own(&format!("input.{name}")) => {
                if !label.is_needed() {
                    return Ok(());
                }
                return Err(format!(
                    "the workflow has a field `{name}`, and a run has a {name} too; head the field's column `input.{name}`, or give the run's with --{name}"
                ));
            }
            (None, true) => Template::of_name(&name),
            (None, false) if label.is_needed() => {
                return Err(format!("there is no column `{name}`; {}", label.mend()));
            }
            (None, false) => return Ok(()),
        };
        for name in template.names() {
            match &mut Vec::from_iter(self.all.iter_mut().filter(|it| it.is_called(name)))[..] {
                [only] => only.feeds_a_label = true,
                [] => {
                    return Err(format!(
                        "--{label} needs a column `{name}`, and there is none"
                    ));
                }
                _ => {
                    return Err(format!(
                        "two columns are called `{name}`; rename or remove one"
                    ));
                }
            }
        }
        self.labels.push((label, template));
        Ok(())
    }

    fn find_fields(&mut self, slots: &[Slot], options: &Options) -> Vec<String> {
        let (mut problems, mut taken) = (Vec::new(), Vec::<(Slot, String)>::new());
        let own_labels = self
            .labels
            .iter()
            .filter(|(label, _)| label.template(options).is_none());
        let own_labels = Vec::from_iter(own_labels.map(|(label, _)| label.to_string()));
        for column in self
            .all
            .iter_mut()
            .filter(|it| it.has_heading || it.name != it.heading)
        {
            if column.is_ignored || own_labels.contains(&plain(&column.name)) {
                continue;
            }
            let heading = &column.heading;
            match &slots_called(&column.name, slots)[..] {
                [] if column.name != *heading && !column.feeds_a_label => problems.push(format!(
                    "--column names `{}`, which is no field of the workflow; it has {}",
                    column.name,
                    listed(slots.iter().map(Slot::name))
                )),
                [] => {}
                [slot] => match taken.iter().find(|(other, _)| other.overlaps(slot)) {
                    Some((_, other)) => problems.push(format!(
                        "the columns `{other}` and `{heading}` both give `{}`; remove one",
                        slot.name()
                    )),
                    None => {
                        taken.push((slot.clone(), heading.clone()));
                        column.slot = Some(slot.clone());
                    }
                },
                several => problems.push(format!(
                    "the column `{heading}` could be {}; spell it exactly",
                    listed(several.iter().map(Slot::name))
                )),
            }
        }
        problems
    }

    /// Flags that name no column, and fields that need one.
    fn unmet(&self, slots: &[Slot], options: &Options) -> Vec<String> {
        let headings = || {
            listed(
                self.all
                    .iter()
                    .filter(|it| it.has_heading)
                    .map(|it| it.heading.clone()),
            )
        };
        let strays = options.columns.iter().map(|(heading, _)| heading);
        let strays = strays.filter(|it| {
            !self
                .all
                .iter()
                .any(|column| plain(&column.heading) == plain(it))
        });
        let strays = strays.map(|it| {
            format!(
                "--column names the heading `{it}`, and there are only {}",
                headings()
            )
        });
        let is_needed = |slot: &&Slot| {
            slot.is_required
                && !(slot.has_fields
                    && slots.iter().any(|it| {
                        it.is_required && it.path.len() > slot.path.len() && it.overlaps(slot)
                    }))
        };
        let missing = self.unfilled(slots).filter(is_needed).map(|slot| {
            let name = slot.name();
            format!("there is no column `{name}`, only {}; if one of those holds it, say so with --column 'HEADING={name}'", headings())
        });
        strays.chain(missing).collect()
    }

    fn unfilled<'a>(&self, slots: &'a [Slot]) -> impl Iterator<Item = &'a Slot> {
        let filled = || self.all.iter().filter_map(|column| column.slot.as_ref());
        slots
            .iter()
            .filter(move |slot| !filled().any(|it| it.overlaps(slot)))
    }

    /// Why a column with values in it, of which nothing is read, cannot just be passed over.
    pub fn objection_to(&self, column: &Column, slots: &[Slot]) -> Option<String> {
        let heading = &column.heading;
        let is_alike = |name: &String| strsim::jaro_winkler(name, &plain(heading)) > 0.85;
        let labels = Label::ALL
            .into_iter()
            .filter(|it| self.labels.iter().all(|(used, _)| used != it));
        let fields = self
            .unfilled(slots)
            .filter(|slot| !slot.has_fields)
            .map(Slot::name);
        let candidates =
            Vec::from_iter(fields.chain(labels.map(|it| it.to_string()).filter(is_alike)));
        let ignore = format!("--ignore '{heading}'");
        match candidates
            .iter()
            .find(|it| is_alike(&plain(it)))
            .or(candidates.first())
        {
            _ if !column.has_heading => Some(format!(
                "it has values and no heading; give it one, or add {ignore}"
            )),
            Some(likely) => Some(format!(
                "it is no field of the workflow, and may be meant as {}; add --column '{heading}={likely}' or the like, or {ignore}",
                listed(candidates.iter().cloned())
            )),
            None => None,
        }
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

/// An exact name comes before one that is only spelt alike.
fn slots_called(name: &str, slots: &[Slot]) -> Vec<Slot> {
    let bare = name.strip_prefix("input.").unwrap_or(name);
    let exact = slots.iter().filter(|slot| slot.name() == bare).cloned();
    let alike = (slots
        .iter()
        .filter(|slot| plain(&slot.name()) == plain(bare)))
    .cloned();
    let free = slots.iter().filter_map(|slot| slot.free_field(bare));
    let ways: [Vec<Slot>; 3] = [exact.collect(), alike.collect(), free.collect()];
    ways.into_iter()
        .find(|slots| !slots.is_empty())
        .unwrap_or_default()
}

pub fn listed(names: impl Iterator<Item = String>) -> String {
    const MOST: usize = 20;
    let mut names = Vec::from_iter(names.take(MOST + 1).map(|name| format!("`{name}`")));
    if let Some(last) = names.get_mut(MOST) {
        "and more".clone_into(last);
    }
    names.join(", ")
}
