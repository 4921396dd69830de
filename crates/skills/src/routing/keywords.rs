//! Where a clause names a skill.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use interlock_spec::Skill;

use super::phrases::{Phrases, list};
use super::text::{Word, stem, words};

#[derive(Clone, Debug)]
pub struct Keyword {
    /// Its place among the router's skills.
    pub skill: usize,
    pub is_core: bool,
    pub text: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub keyword: Keyword,
    pub at: Range<usize>,
}

pub struct Keywords(Phrases<Keyword>);

impl Keywords {
    pub fn new(skills: &[Arc<Skill>]) -> Self {
        let mut keywords = Vec::new();
        for (place, skill) in skills.iter().enumerate() {
            let cues = &skill.cues;
            let mut core: BTreeSet<_> = cues.core.iter().cloned().collect();
            let mut auxiliary: BTreeSet<_> = cues.auxiliary.iter().cloned().collect();
            if core.is_empty() {
                core.insert(spoken(&skill.name));
                auxiliary.extend(telling_words(&spoken(&skill.name)));
                auxiliary.extend(telling_words(&skill.description));
            }
            let auxiliary = auxiliary.difference(&core).map(|text| (text, false));
            let all = core.iter().map(|text| (text, true)).chain(auxiliary);
            keywords.extend(all.map(|(text, is_core)| Keyword {
                skill: place,
                is_core,
                text: text.as_str().into(),
            }));
        }
        let phrases = keywords.iter().map(|it| (&*it.text, it.clone()));
        Self(Phrases::new(phrases).with_gaps())
    }

    pub fn find(&self, words: &[Word]) -> Vec<Hit> {
        let hit = |(at, keyword): (_, &Keyword)| Hit {
            keyword: keyword.clone(),
            at,
        };
        self.0.find(words).into_iter().map(hit).collect()
    }
}

/// A name or a folder, as words.
pub fn spoken(name: &str) -> String {
    name.replace(['-', '_', '/'], " ")
}

pub fn is_common(word: &Word) -> bool {
    static COMMON: LazyLock<HashSet<String>> = LazyLock::new(|| list("common").map(stem).collect());
    word.is_number() || COMMON.contains(&word.stem)
}

/// Of Chinese, each pair of characters.
pub fn telling_words(text: &str) -> Vec<String> {
    let words = words(text);
    let is_telling = |word: &&Word| !is_common(word);
    let telling = words.iter().enumerate().filter(|(_, it)| is_telling(it));
    let telling = telling.filter_map(|(at, word)| match word.is_character() {
        true => {
            let next = words.get(at + 1).filter(|it| it.is_character());
            Some(format!("{}{}", word.typed, next.filter(is_telling)?.typed))
        }
        false => Some(word.typed.clone()),
    });
    telling.collect()
}
