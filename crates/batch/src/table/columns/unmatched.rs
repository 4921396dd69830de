//! What is left after matching: fields with no column, and columns with no field.

use super::{Column, Columns, listed, plain};
use crate::Options;
use crate::options::Label;
use crate::table::slots::Slot;

impl Columns {
    /// Flags that name no column, and fields that need one.
    pub(super) fn unmet(&self, slots: &[Slot], options: &Options) -> Vec<String> {
        let named = self.all.iter().filter(|it| it.has_heading);
        let headings = listed(named.map(|it| it.heading.clone()));
        let is_there = |heading: &str| {
            self.all
                .iter()
                .any(|it| plain(&it.heading) == plain(heading))
        };
        let strays = options.columns.iter().map(|(heading, _)| heading);
        let strays = strays.filter(|it| !is_there(it));
        let strays = strays
            .map(|it| format!("--column names the heading `{it}`, and there are only {headings}"));
        let is_needed = |slot: &&Slot| {
            slot.is_required
                && !(slot.has_fields
                    && slots.iter().any(|it| {
                        it.is_required && it.path.len() > slot.path.len() && it.overlaps(slot)
                    }))
        };
        let missing = self.unfilled(slots).filter(is_needed).map(|slot| {
            let name = slot.name();
            format!("there is no column `{name}`, only {headings}; if one of those holds it, say so with --column 'HEADING={name}'")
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
