//! Choosing skills for a message: by its words first, and by its meaning where they leave doubt.
//! The same skills, message and vectors always give the same route.

mod choice;
mod classifier;
mod features;
mod keywords;
mod likeness;
mod lines;
mod message;
mod phrases;
mod spelling;
mod stance;
#[cfg(test)]
mod tests;
mod text;

use interlock_spec::Skills;

use self::choice::{Choice, Evidence};
use self::classifier::{Classifier, Hint, Input, Lesson, add, dot, unit};
use self::features::{Feature, Sparse, Vocabulary, cosine};
use self::keywords::Keywords;
use self::lines::{Line, Source};
use self::message::{Message, Reader};
use crate::{Candidate, Route, RouteDecision, Stage};

pub const MAX_MESSAGE_CHARS: usize = 4_000;

/// The clauses of one message that are also judged alone, as requests of their own.
const MAX_CLAUSES: usize = 4;
/// What a keyword counts for before any example is learnt.
const CORE_HINT: f32 = 3.0;
const AUXILIARY_HINT: f32 = 2.0;
/// The weight of a vector beside the words.
const MEANING: f32 = 2.0;
const MAX_QUOTED_CHARS: usize = 80;

pub struct Router {
    reader: Reader,
    lines: Vec<Line>,
    vocabulary: Vocabulary,
    /// Of each line.
    words: Vec<Sparse>,
    by_words: Classifier,
}

/// What a router learnt from the vectors of its lines.
pub struct Meanings {
    /// What all vectors have in common, which tells nothing apart.
    middle: Vec<f32>,
    vectors: Vec<Vec<f32>>,
    classifier: Classifier,
}

/// A message that has been through the first stage.
pub struct Reading {
    message: Message,
    tier: String,
    /// The whole message, then some of its clauses.
    passages: Vec<Passage>,
    by_words: Route,
    is_settled: bool,
}

struct Passage {
    text: String,
    words: Sparse,
    /// Its place in the message, for a clause.
    part: Option<usize>,
}

impl Reading {
    /// The texts whose vectors [`Router::route_by_meaning`] needs. None, if the words settle it.
    pub fn wanted(&self) -> Vec<&str> {
        let passages = self.passages.iter().filter(|_| !self.is_settled);
        passages.map(|it| it.text.as_str()).collect()
    }

    pub fn route_by_words(self) -> Route {
        self.by_words
    }
}

impl Router {
    /// It learns every skill, whatever its tier, so that a message for one cannot pass for another's.
    pub fn new(skills: &Skills) -> Self {
        let skills: Vec<_> = skills.values().cloned().collect();
        let texts = lines::texts(&skills);
        let reader = Reader {
            keywords: Keywords::new(&skills),
            spelling: lines::spelling(&skills, &texts),
            skills,
        };
        let mut lines = lines::read(&reader, texts);
        let parts = || lines.iter().map(|line| line.message.parts.as_slice());
        let vocabulary = Vocabulary::new(parts(), reader.skills.len());
        let words: Vec<_> = parts().map(|parts| vocabulary.weigh(parts)).collect();
        lines::spare_lookalikes(&mut lines, &words);
        Self {
            by_words: train(&reader, &vocabulary, &lines, &words, &[]),
            reader,
            lines,
            vocabulary,
            words,
        }
    }

    /// The texts whose vectors [`Router::learn`] needs.
    pub fn lines(&self) -> Vec<&str> {
        self.lines.iter().map(|it| it.text.as_str()).collect()
    }

    pub fn learn(&self, vectors: &[Vec<f32>]) -> Meanings {
        let mut middle = vec![0.0; vectors.first().map_or(0, Vec::len)];
        let lines = self.lines.iter().zip(vectors);
        let background: Vec<_> = lines
            .filter(|(it, _)| it.source == Source::Background)
            .collect();
        for (_, vector) in &background {
            add(&mut middle, vector, 1.0 / background.len() as f32);
        }
        let vectors: Vec<_> = vectors.iter().map(|it| centred(it, &middle)).collect();
        Meanings {
            classifier: train(
                &self.reader,
                &self.vocabulary,
                &self.lines,
                &self.words,
                &vectors,
            ),
            middle,
            vectors,
        }
    }

    pub fn read(&self, text: &str, tier: &str) -> Reading {
        let is_too_long = text.chars().nth(MAX_MESSAGE_CHARS).is_some();
        let message = self.reader.read(if is_too_long { "" } else { text });
        let mut reading = Reading {
            passages: self.passages(&message),
            tier: tier.to_owned(),
            by_words: Route {
                decision: RouteDecision::None,
                candidates: Vec::new(),
                stage: Stage::Words,
                note: is_too_long.then(|| {
                    format!("the message is over the limit of {MAX_MESSAGE_CHARS} characters")
                }),
            },
            is_settled: true,
            message,
        };
        let says_nothing = reading.message.parts.is_empty() || reading.message.is_only_a_number();
        if !says_nothing && !self.reader.skills.is_empty() {
            let words = &reading.passages[0].words;
            let likeness: Vec<_> = self.words.iter().map(|line| cosine(words, line)).collect();
            let by_likeness = self.by_likeness(&likeness, likeness::FLOOR_OF_WORDS);
            let choice = self.choose(&reading, &self.by_words, &[], by_likeness);
            reading.is_settled = choice.is_sure;
            reading.by_words = self.explain(&reading, choice, Stage::Words, &likeness);
        }
        reading
    }

    /// `vectors` are those of [`Reading::wanted`], from the model that `meanings` came from.
    pub fn route_by_meaning(
        &self,
        reading: Reading,
        meanings: &Meanings,
        vectors: &[Vec<f32>],
    ) -> Route {
        if reading.is_settled || vectors.len() != reading.passages.len() {
            return reading.by_words;
        }
        let vectors: Vec<_> = vectors
            .iter()
            .map(|it| centred(it, &meanings.middle))
            .collect();
        let likeness = |line: &Vec<f32>| dot(&vectors[0], line) / (MEANING * MEANING);
        let likeness: Vec<_> = meanings.vectors.iter().map(likeness).collect();
        let by_likeness = self.by_likeness(&likeness, likeness::FLOOR_OF_MEANING);
        let choice = self.choose(&reading, &meanings.classifier, &vectors, by_likeness);
        self.explain(&reading, choice, Stage::Embedding, &likeness)
    }

    fn by_likeness(&self, likeness: &[f32], floor: f32) -> Vec<f32> {
        likeness::chances(&self.lines, likeness, self.reader.skills.len(), floor)
    }

    fn passages(&self, message: &Message) -> Vec<Passage> {
        let whole = Passage {
            text: message.text(),
            words: self.vocabulary.weigh(&message.parts),
            part: None,
        };
        let parts = message.parts.iter().enumerate();
        let naming = parts.filter(|(_, part)| message.parts.len() > 1 && part.has_core_keyword());
        // People give their story first and their wish last.
        let clauses = naming.rev().take(MAX_CLAUSES).map(|(place, part)| Passage {
            text: part.text.trim().to_owned(),
            words: self.vocabulary.weigh(std::slice::from_ref(part)),
            part: Some(place),
        });
        std::iter::once(whole).chain(clauses).collect()
    }

    fn choose(
        &self,
        reading: &Reading,
        classifier: &Classifier,
        vectors: &[Vec<f32>],
        by_likeness: Vec<f32>,
    ) -> Choice {
        let chances = |at: usize| {
            let (words, meaning) = (&reading.passages[at].words, nth(vectors, at));
            classifier.chances(Input { words, meaning })
        };
        let clauses = reading.passages.iter().enumerate();
        let clauses =
            clauses.filter_map(|(at, it)| Some((&reading.message.parts[it.part?], chances(at))));
        let evidence = Evidence {
            skills: &self.reader.skills,
            lines: &self.lines,
            tier: &reading.tier,
            has_meaning: !vectors.is_empty(),
            message: &reading.message,
            whole: chances(0),
            by_likeness,
            clauses: clauses.collect(),
        };
        evidence.choose()
    }

    fn explain(&self, reading: &Reading, choice: Choice, stage: Stage, likeness: &[f32]) -> Route {
        let candidate = |(skill, score): (usize, f32)| {
            let lines = likeness.iter().zip(&self.lines);
            let own = lines.filter(|(_, line)| line.source.skill() == Some(skill));
            let nearest = own.max_by(|a, b| a.0.total_cmp(b.0));
            let nearest = nearest.map(|(_, line)| match line.source {
                Source::Example(_) => {
                    let start: String = line.text.chars().take(MAX_QUOTED_CHARS).collect();
                    format!("is like the example \"{start}\"")
                }
                _ => "is like its name or description".to_owned(),
            });
            let keyword = reading.message.core_keyword(skill);
            let keyword = keyword.map(|it| format!("has the keyword \"{}\"", it.text));
            let reasons: Vec<_> = keyword.into_iter().chain(nearest).collect();
            Candidate {
                skill: self.reader.skills[skill].name.clone(),
                score: (100.0 * score).round() as u8,
                why: reasons.join(", and "),
            }
        };
        Route {
            decision: choice.decision,
            candidates: choice.skills.into_iter().map(candidate).collect(),
            stage,
            note: None,
        }
    }
}

fn train(
    reader: &Reader,
    vocabulary: &Vocabulary,
    lines: &[Line],
    words: &[Sparse],
    vectors: &[Vec<f32>],
) -> Classifier {
    let skills = reader.skills.len();
    let lessons = lines
        .iter()
        .zip(words)
        .enumerate()
        .map(|(at, (line, words))| Lesson {
            input: Input {
                words,
                meaning: nth(vectors, at),
            },
            class: line.source.skill().unwrap_or(skills),
            spared: &line.spared,
        });
    let hints = (0..skills).flat_map(|class| {
        let hints = [
            (Feature::Core(class), CORE_HINT),
            (Feature::Auxiliary(class), AUXILIARY_HINT),
        ];
        hints.into_iter().filter_map(move |(feature, weight)| {
            let feature = vocabulary.number(&feature)?;
            Some(Hint {
                feature,
                class,
                weight,
            })
        })
    });
    let (lessons, hints): (Vec<_>, Vec<_>) = (lessons.collect(), hints.collect());
    Classifier::train(&lessons, &hints, vocabulary.len(), skills)
}

fn nth(vectors: &[Vec<f32>], at: usize) -> &[f32] {
    vectors.get(at).map_or(&[], Vec::as_slice)
}

fn centred(vector: &[f32], middle: &[f32]) -> Vec<f32> {
    let mut centred = vector.to_vec();
    add(&mut centred, middle, -1.0);
    unit(centred).into_iter().map(|it| it * MEANING).collect()
}
