//! Finding phrases in a clause, and the lists of them in `language.txt`.

use std::collections::HashMap;
use std::ops::Range;

use super::text::{Word, words};

const LANGUAGE: &str = include_str!("language.txt");

/// Phrases, each with what it stands for.
pub struct Phrases<T> {
    by_first_stem: HashMap<String, Vec<(Vec<Word>, T)>>,
    /// One of these may stand between any two words of a phrase.
    fillers: Vec<&'static str>,
}

impl<T> Phrases<T> {
    pub fn new<'a>(phrases: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut by_first_stem = HashMap::<_, Vec<_>>::new();
        for (phrase, meaning) in phrases {
            let words = words(phrase);
            if let Some(first) = words.first().map(|it| it.stem.clone()) {
                by_first_stem
                    .entry(first)
                    .or_default()
                    .push((words, meaning));
            }
        }
        Self {
            by_first_stem,
            fillers: Vec::new(),
        }
    }

    /// So that "turn off" is found in "turn it off".
    pub fn with_gaps(self) -> Self {
        Self {
            fillers: list("filling").collect(),
            ..self
        }
    }

    /// In the order of their first words.
    pub fn find(&self, words: &[Word]) -> Vec<(Range<usize>, &T)> {
        let mut found = Vec::new();
        for (at, word) in words.iter().enumerate() {
            for (phrase, meaning) in self.by_first_stem.get(&word.stem).into_iter().flatten() {
                let length = self.length(phrase, &words[at..]);
                found.extend(length.map(|length| (at..at + length, meaning)));
            }
        }
        found
    }

    /// How many of `words` the phrase takes, if they begin with it.
    fn length(&self, phrase: &[Word], words: &[Word]) -> Option<usize> {
        phrase.iter().try_fold(0, |at, wanted| {
            let word = words.get(at)?;
            let is_filler = word.stem != wanted.stem && self.fillers.contains(&word.typed.as_str());
            let at = at + usize::from(is_filler);
            (words.get(at)?.stem == wanted.stem).then_some(at + 1)
        })
    }
}

pub fn list(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    let heading = format!("[{name}]");
    let lines = LANGUAGE.lines().skip_while(move |line| *line != heading);
    let lines = lines.skip(1).take_while(|line| !line.is_empty());
    lines.flat_map(|line| line.split(", "))
}

pub fn overlap(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}
