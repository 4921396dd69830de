//! Words as the numbers that the classifier weighs.

use std::collections::{BTreeMap, HashMap};

use super::keywords::is_common;
use super::message::Part;
use super::text::Word;

// What each kind of feature weighs, beside a telling word.
const COMMON_WORD: f32 = 0.5;
const PAIR: f32 = 0.7;
const SPELLING: f32 = 0.7;
const CORE_KEYWORD: f32 = 0.7;
const AUXILIARY_KEYWORD: f32 = 0.35;
const NEIGHBOUR: f32 = 0.15;
const INQUIRY: f32 = 0.4;
const LETTERS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// A word, or two neighbours.
    Words(String),
    /// A few letters of a word, which survive most slips.
    Letters(String),
    Core(usize),
    Auxiliary(usize),
    /// A question about this skill's subject.
    About(usize),
    Inquiry,
    /// The word before or after any core keyword of this skill, so that its synonyms share what is learnt.
    Before(usize, String),
    After(usize, String),
}

/// By the features' numbers, in their order.
pub type Sparse = Vec<(usize, f32)>;

pub struct Vocabulary {
    /// The number of each feature, and how rare it is.
    known: HashMap<Feature, (usize, f32)>,
    unknown_rarity: f32,
}

impl Vocabulary {
    pub fn new<'a>(lines: impl Iterator<Item = &'a [Part]>, skills: usize) -> Self {
        let keywords = (0..skills).flat_map(|it| [Feature::Core(it), Feature::Auxiliary(it)]);
        let mut uses: BTreeMap<_, f32> = keywords.map(|it| (it, 0.0)).collect();
        let mut count = 1.0_f32;
        for parts in lines {
            count += 1.0;
            for feature in features(parts).into_keys() {
                *uses.entry(feature).or_default() += 1.0;
            }
        }
        let rarity = |uses: f32| 1.0 + (count / (1.0 + uses)).ln();
        let numbered = uses.into_iter().enumerate();
        Self {
            known: (numbered.map(|(number, (it, uses))| (it, (number, rarity(uses))))).collect(),
            unknown_rarity: rarity(1.0),
        }
    }

    pub fn len(&self) -> usize {
        self.known.len()
    }

    pub fn number(&self, feature: &Feature) -> Option<usize> {
        self.known.get(feature).map(|(number, _)| *number)
    }

    /// Unknown words count towards the length, so that one known word among many says little.
    pub fn weigh(&self, parts: &[Part]) -> Sparse {
        let (mut words, mut letters) = (f32::EPSILON, f32::EPSILON);
        let mut found = Vec::new();
        for (feature, weight) in features(parts) {
            let known = self.known.get(&feature);
            let rare = weight * known.map_or(self.unknown_rarity, |(_, rarity)| *rarity);
            match feature {
                Feature::Words(_) => words += rare * rare,
                Feature::Letters(_) => letters += rare * rare,
                _ => {}
            }
            found.extend(known.map(|(number, _)| (feature, *number, weight, rare)));
        }
        let scaled = found
            .into_iter()
            .map(|(feature, number, weight, rare)| match feature {
                Feature::Words(_) => (number, rare / words.sqrt()),
                Feature::Letters(_) => (number, SPELLING * rare / letters.sqrt()),
                _ => (number, weight),
            });
        scaled.collect()
    }
}

fn features(parts: &[Part]) -> BTreeMap<Feature, f32> {
    let mut features = BTreeMap::new();
    let weight = |word: &Word| if is_common(word) { COMMON_WORD } else { 1.0 };
    for part in parts {
        for word in &part.words {
            features.insert(Feature::Words(word.feature().to_owned()), weight(word));
            if !is_common(word) && !word.is_character() {
                let letters: Vec<_> = format!(" {} ", word.stem).chars().collect();
                let runs = letters.windows(LETTERS - 1).chain(letters.windows(LETTERS));
                features.extend(runs.map(|run| (Feature::Letters(run.iter().collect()), 1.0)));
            }
        }
        for (first, second) in part.words.iter().zip(part.words.iter().skip(1)) {
            let pair = format!("{} {}", first.feature(), second.feature());
            let weight = (weight(first) + weight(second)) / 2.0;
            match first.is_character() && second.is_character() {
                // Pairs of characters do for Chinese what letters do for English.
                true => features.insert(Feature::Letters(pair), weight),
                false => features.insert(Feature::Words(pair), PAIR * weight),
            };
        }
        for keyword in part.hits.iter().map(|hit| &hit.keyword) {
            let (feature, weight) = match keyword.is_core {
                true if part.requests(keyword.skill) => {
                    (Feature::Core(keyword.skill), CORE_KEYWORD)
                }
                true => (Feature::About(keyword.skill), CORE_KEYWORD),
                false => (Feature::Auxiliary(keyword.skill), AUXILIARY_KEYWORD),
            };
            features.insert(feature, weight);
        }
        for hit in part.hits.iter().filter(|hit| hit.keyword.is_core) {
            let word = |word: Option<&Word>| word.map_or("", Word::feature).to_owned();
            let (skill, before) = (hit.keyword.skill, part.words[..hit.at.start].last());
            features.insert(Feature::Before(skill, word(before)), NEIGHBOUR);
            features.insert(
                Feature::After(skill, word(part.words.get(hit.at.end))),
                NEIGHBOUR,
            );
        }
        if part.inquires && !parts.iter().any(Part::demands) {
            features.insert(Feature::Inquiry, INQUIRY);
        }
    }
    features
}

pub fn cosine(left: &Sparse, right: &Sparse) -> f32 {
    let length = |it: &Sparse| {
        it.iter()
            .map(|(_, value)| value * value)
            .sum::<f32>()
            .sqrt()
    };
    let product = |(number, value): &(usize, f32)| {
        let at = right.binary_search_by_key(number, |(number, _)| *number);
        at.map_or(0.0, |at| value * right[at].1)
    };
    left.iter().map(product).sum::<f32>() / (length(left) * length(right)).max(f32::EPSILON)
}
