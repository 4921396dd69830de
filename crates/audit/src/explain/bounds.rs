//! Keeping the story of a long run short, and saying what is left out.

use std::collections::{BTreeMap, BTreeSet};

use interlock_dag::{CheckOutcome, Event};

use super::{Happening, What};

/// Of a card's writes, grounds or facts, and of the messages before a proposal.
pub(super) const MAX_LISTED: usize = 12;
/// Of one write.
pub(super) const MAX_CHECKS: usize = 40;
/// Of an erased run.
pub(super) const MAX_KEPT_WRITES: usize = 100;
const FIRST_ITEMS: usize = 3;
/// Of one step, besides its first.
const MAX_NOTABLE_ITEMS: usize = 10;
const FIRST_HAPPENINGS: usize = 100;
const LAST_HAPPENINGS: usize = 400;
const MAX_TEXT_CHARS: usize = 4_000;

pub(super) fn clipped(text: &str) -> String {
    match text.char_indices().nth(MAX_TEXT_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

pub(super) fn shorten(happenings: Vec<Happening>) -> Vec<Happening> {
    let mut kept = without_plain_items(happenings);
    let left_out = (kept.len()).saturating_sub(FIRST_HAPPENINGS + LAST_HAPPENINGS);
    if left_out > 0 {
        let what = What::LeftOut {
            happenings: left_out,
        };
        let gap = Happening {
            site: None,
            ..stand_in(&kept[FIRST_HAPPENINGS], what)
        };
        kept.splice(FIRST_HAPPENINGS..FIRST_HAPPENINGS + left_out, [gap]);
    }
    kept
}

/// One happening stands for all the items that a step leaves out, and one for their undos.
fn without_plain_items(happenings: Vec<Happening>) -> Vec<Happening> {
    let mut notable = BTreeMap::<String, BTreeSet<usize>>::new();
    for happening in happenings.iter().filter(|it| is_notable(&it.what)) {
        if let Some(site) = &happening.site {
            let later = site.item.filter(|item| *item >= FIRST_ITEMS);
            notable.entry(site.step.clone()).or_default().extend(later);
        }
    }
    let (mut kept, mut gaps, none) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    for happening in happenings {
        let Some((site, item)) = (happening.site.as_ref()).and_then(|it| Some((it, it.item?)))
        else {
            kept.push(happening);
            continue;
        };
        let notable = notable.get(&site.step).unwrap_or(&none);
        // The last ones, since the one at which the run stopped is among them.
        let mut told = notable.iter().rev().take(MAX_NOTABLE_ITEMS);
        if item < FIRST_ITEMS || told.any(|it| *it == item) {
            kept.push(happening);
            continue;
        }
        let pass = (site.step.clone(), site.undo, happening.is_superseded);
        let (place, counted) = gaps.entry(pass).or_insert_with(|| {
            let (items, notable) = (0, 0);
            kept.push(stand_in(&happening, What::ItemsLeftOut { items, notable }));
            (kept.len() - 1, BTreeSet::new())
        });
        if counted.insert(item)
            && let What::ItemsLeftOut {
                items,
                notable: among,
            } = &mut kept[*place].what
        {
            *items += 1;
            *among += usize::from(notable.contains(&item));
        }
    }
    kept
}

fn stand_in(first: &Happening, what: What) -> Happening {
    let mut site = first.site.clone();
    site.iter_mut().for_each(|site| site.item = None);
    Happening {
        site,
        what,
        ..*first
    }
}

fn is_notable(what: &What) -> bool {
    match what {
        What::Write(write) => {
            write.key.is_none() || (write.checks.iter()).any(|it| it.outcome != CheckOutcome::Met)
        }
        What::Event { event, .. } => !matches!(
            **event,
            Event::WriteLanded { .. } | Event::UndoPrepared { .. }
        ),
        _ => false,
    }
}
