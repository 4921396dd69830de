//! Mending a slip of one key, towards the words that the skills use.

use std::collections::HashMap;

use super::text::{Word, stem};

/// A shorter word is too often one letter from another real one.
const SHORTEST_TO_RESPELL: usize = 4;
const SHORTEST_WITH_A_WRONG_LETTER: usize = 6;
const FAR_COMMONER: u32 = 5;
const LONGEST_TO_RESPELL: usize = 24;

#[derive(Default)]
pub struct Spelling {
    uses: HashMap<String, u32>,
    stems: HashMap<String, u32>,
}

impl Spelling {
    pub fn learn(&mut self, words: Vec<Word>) {
        for word in words {
            *self.uses.entry(word.typed).or_default() += 1;
            *self.stems.entry(word.stem).or_default() += 1;
        }
    }

    /// Two words, where the slip was a missing space.
    pub fn mend(&self, word: Word) -> Vec<Word> {
        let typed = word.typed.as_str();
        let is_plain = typed.bytes().all(|it| it.is_ascii_lowercase());
        let uses = self.stems.get(&word.stem).copied().unwrap_or(0);
        // Examples have slips too, so a long word that was seen once may still be one.
        let is_known = uses > u32::from(typed.len() >= SHORTEST_WITH_A_WRONG_LETTER);
        if !is_plain || typed.len() > LONGEST_TO_RESPELL || is_known {
            return vec![word];
        }
        let known = slips(typed).into_iter();
        let known = known.filter_map(|meant| Some((*self.uses.get(&meant)?, meant)));
        if let Some((_, meant)) = known.max().filter(|(its, _)| *its > FAR_COMMONER * uses) {
            let stem = stem(&meant);
            return vec![Word { stem, ..word }];
        }
        // Many real words begin with a short one, as `carpet` does, so a short half must be a common one.
        let least = |half: &str| {
            if half.len() < SHORTEST_TO_RESPELL {
                2 * FAR_COMMONER
            } else {
                2
            }
        };
        let is_known = |half: &str| self.uses.get(half).is_some_and(|uses| *uses >= least(half));
        let mut halves = (2..typed.len().saturating_sub(1)).map(|at| typed.split_at(at));
        match halves.find(|(left, right)| is_known(left) && is_known(right)) {
            Some((left, right)) if uses == 0 && typed.len() >= SHORTEST_WITH_A_WRONG_LETTER => {
                vec![Word::new(left), Word::new(right)]
            }
            _ => vec![word],
        }
    }
}

/// The words of which this may be a slip.
fn slips(typed: &str) -> Vec<String> {
    let mut meant = Vec::new();
    for at in 0..=typed.len() {
        let (before, rest) = typed.split_at(at);
        if rest.len() >= 2 {
            meant.push([before, &rest[1..2], &rest[..1], &rest[2..]].concat());
        }
        if typed.len() < SHORTEST_TO_RESPELL {
            continue;
        }
        meant.extend(('a'..='z').map(|letter| format!("{before}{letter}{rest}")));
        if let Some(after) = rest
            .get(1..)
            .filter(|_| typed.len() >= SHORTEST_WITH_A_WRONG_LETTER)
        {
            meant.push([before, after].concat());
            meant.extend(('a'..='z').map(|letter| format!("{before}{letter}{after}")));
        }
    }
    meant
}
