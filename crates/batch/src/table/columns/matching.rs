//! Giving the columns to a run's labels and to the workflow's fields.

use super::{Columns, listed, plain};
use crate::options::Label;
use crate::table::slots::Slot;
use crate::{Options, Template};

impl Columns {
    pub(super) fn find_label(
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

    pub(super) fn find_fields(&mut self, slots: &[Slot], options: &Options) -> Vec<String> {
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
