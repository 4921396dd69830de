//! The lines that a router learns from: what the skills say of themselves, and a background that is
//! for none of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use interlock_spec::Skill;

use super::features::{Sparse, cosine};
use super::keywords::{spoken, telling_words};
use super::message::{Message, Part, Reader};
use super::phrases::list;
use super::spelling::Spelling;
use super::text::{stem, words};

const BACKGROUND: &str = include_str!("background.txt");
/// With fewer examples, a skill is also learnt from each sentence of its description.
const ENOUGH_EXAMPLES: usize = 10;
const ALIKE: f32 = 0.6;
const RAREST_FEATURES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Example(usize),
    Description(usize),
    CounterExample(usize),
    Background,
}

pub struct Line {
    pub source: Source,
    pub message: Message,
    pub text: String,
    /// The skills that a line for none may be for after all, since it has their keywords or is
    /// like one of their examples.
    pub spared: Vec<usize>,
}

impl Source {
    pub fn skill(self) -> Option<usize> {
        match self {
            Self::Example(skill) | Self::Description(skill) => Some(skill),
            Self::CounterExample(_) | Self::Background => None,
        }
    }
}

pub fn has_few_examples(skill: &Skill) -> bool {
    skill.cues.examples.len() < ENOUGH_EXAMPLES
}

pub fn texts(skills: &[Arc<Skill>]) -> Vec<(Source, String)> {
    let mut texts = Vec::new();
    for (place, skill) in skills.iter().enumerate() {
        let cues = &skill.cues;
        let examples = cues.examples.iter().map(|it| it.text.clone());
        texts.extend(examples.map(|text| (Source::Example(place), text)));
        let counter_examples = cues.counter_examples.iter().cloned();
        texts.extend(counter_examples.map(|text| (Source::CounterExample(place), text)));
        texts.extend(descriptions(skill).map(|text| (Source::Description(place), text)));
    }
    let background = BACKGROUND
        .lines()
        .filter(|it| !it.is_empty() && !it.starts_with("# "));
    texts.extend(background.map(|text| (Source::Background, text.to_owned())));
    texts
}

fn descriptions(skill: &Skill) -> impl Iterator<Item = String> {
    let prose = [Some(&skill.description), skill.cues.when_to_use.as_ref()];
    let mut texts = BTreeSet::from([spoken(&skill.name)]);
    if has_few_examples(skill) {
        let sentences = prose
            .into_iter()
            .flatten()
            .flat_map(|it| it.split(['\n', '。', ';']));
        let sentences = sentences.flat_map(|it| it.split(". ")).map(str::trim);
        texts.extend(sentences.filter(|it| !is_for_others(it)).map(str::to_owned));
        texts.insert(format!("I need help with {}", spoken(&skill.name)));
        if !skill.group.is_empty() {
            texts.insert(spoken(&format!("{} {}", skill.group, skill.name)));
        }
    }
    texts.into_iter()
}

pub fn spelling(skills: &[Arc<Skill>], texts: &[(Source, String)]) -> Spelling {
    let keywords = skills
        .iter()
        .flat_map(|it| it.cues.core.iter().chain(&it.cues.auxiliary));
    let grammar = ["common", "declining", "inquiring", "supposing", "stating"];
    let mut spelling = Spelling::default();
    let own = texts
        .iter()
        .map(|(_, text)| text)
        .chain(keywords)
        .map(String::as_str);
    own.for_each(|text| spelling.learn(words(text)));
    grammar
        .into_iter()
        .flat_map(list)
        .for_each(|text| spelling.learn(words(text)));
    spelling
}

pub fn read(reader: &Reader, texts: Vec<(Source, String)>) -> Vec<Line> {
    let names = (reader.skills.iter()).flat_map(|it| telling_words(&spoken(&it.name)));
    let names: HashSet<_> = names.map(|word| stem(&word)).collect();
    let is_on_a_subject = |part: &Part| {
        part.has_core_keyword() || part.words.iter().any(|it| names.contains(&it.stem))
    };
    let line = |(source, text): (Source, String)| {
        let message = reader.read(&text);
        let is_left_out = message.parts.is_empty()
            || source == Source::Background && message.parts.iter().any(is_on_a_subject);
        (!is_left_out).then(|| Line {
            source,
            text: message.text(),
            spared: spared(reader, source, &message),
            message,
        })
    };
    texts.into_iter().filter_map(line).collect()
}

fn spared(reader: &Reader, source: Source, message: &Message) -> Vec<usize> {
    let keywords = (message.parts.iter().flat_map(|it| &it.hits)).map(|it| &it.keyword);
    let named = keywords.filter(|it| it.is_core || has_few_examples(&reader.skills[it.skill]));
    let is_spared =
        |skill: &usize| source.skill().is_none() && source != Source::CounterExample(*skill);
    named.map(|it| it.skill).filter(is_spared).collect()
}

/// One skill's `not` is often another's example, and must not teach that it is for none.
pub fn spare_lookalikes(lines: &mut [Line], words: &[Sparse]) {
    let mut examples_with = HashMap::<usize, Vec<(usize, usize)>>::new();
    for (at, line) in lines.iter().enumerate() {
        if let Source::Example(skill) = line.source {
            for (feature, _) in &words[at] {
                examples_with.entry(*feature).or_default().push((skill, at));
            }
        }
    }
    for (line, own_words) in lines.iter_mut().zip(words) {
        let Source::CounterExample(own) = line.source else {
            continue;
        };
        let sharing = own_words.iter().filter_map(|(it, _)| examples_with.get(it));
        let mut sharing = Vec::from_iter(sharing);
        // A lookalike shares some of its rarest features, so few examples need comparing.
        sharing.sort_by_key(|examples| examples.len());
        for &(skill, at) in sharing.into_iter().take(RAREST_FEATURES).flatten() {
            let is_new = skill != own && !line.spared.contains(&skill);
            if is_new && cosine(own_words, &words[at]) >= ALIKE {
                line.spared.push(skill);
            }
        }
    }
}

/// "Do not use it for..." describes other skills.
fn is_for_others(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase().replace(['\'', '’'], "");
    list("excepting").any(|opening| sentence.starts_with(opening))
}
