//! Logistic regression over the skills and "nothing fits", which is the last class.
//!
//! Each skill starts from the middle of its own lines, and training only corrects that. So a skill
//! with a description alone is found by likeness, and one with examples by what sets it apart.

use std::collections::BTreeMap;

use super::features::Sparse;

/// How many skills contend for one message.
const RIVALS: usize = 3;
const ROUNDS: usize = 12;
/// How closely the lines are fitted, against keeping the weights near their start.
const FIT: f32 = 35.0;
const LIKENESS_OF_WORDS: f32 = 4.0;
const LIKENESS_OF_MEANING: f32 = 3.5;
/// The head start of "nothing fits".
const DOUBT: f32 = 2.0;
const DOUBT_OF_MEANING: f32 = 1.5;
/// A class this unlikely learns nothing from a line, which keeps the weights sparse.
const NEGLIGIBLE: f32 = 0.004;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub words: &'a Sparse,
    /// Empty without a model.
    pub meaning: &'a [f32],
}

pub struct Lesson<'a> {
    pub input: Input<'a>,
    pub class: usize,
    /// The classes of which this line says nothing.
    pub spared: &'a [usize],
}

pub struct Classifier {
    /// For each feature, the classes that it bears on.
    by_feature: Vec<Vec<(usize, f32)>>,
    /// For each class.
    by_meaning: Vec<Vec<f32>>,
    doubt: f32,
}

/// A weight that a feature has for a class before any lesson.
pub struct Hint {
    pub feature: usize,
    pub class: usize,
    pub weight: f32,
}

impl Classifier {
    pub fn train(lessons: &[Lesson], hints: &[Hint], features: usize, skills: usize) -> Self {
        let width = lessons.first().map_or(0, |it| it.input.meaning.len());
        let mut classifier = Self {
            by_feature: vec![Vec::new(); features],
            by_meaning: vec![vec![0.0; width]; skills + 1],
            doubt: if width == 0 {
                DOUBT
            } else {
                DOUBT + DOUBT_OF_MEANING
            },
        };
        for hint in hints {
            classifier.add_to_feature(hint.feature, hint.class, hint.weight);
        }
        for skill in 0..skills {
            let own = lessons.iter().filter(|it| it.class == skill);
            classifier.start_from_middle(skill, own.map(|it| it.input));
        }
        // Lines come skill by skill, and are learnt better mixed.
        let mut order: Vec<_> = (0..lessons.len()).collect();
        order.sort_by_key(|&at| (at as u32).wrapping_mul(0x9e37_79b9));
        let mut shares = vec![vec![0.0; skills + 1]; lessons.len()];
        for _ in 0..ROUNDS {
            for &at in &order {
                classifier.learn(&lessons[at], &mut shares[at]);
            }
        }
        classifier
    }

    pub fn chances(&self, input: Input) -> Vec<f32> {
        softmax(self.scores(input), None)
    }

    fn scores(&self, input: Input) -> Vec<f32> {
        let mut scores: Vec<_> = self
            .by_meaning
            .iter()
            .map(|it| dot(it, input.meaning))
            .collect();
        scores[self.by_meaning.len() - 1] += self.doubt;
        for &(feature, value) in input.words {
            for &(class, weight) in &self.by_feature[feature] {
                scores[class] += value * weight;
            }
        }
        scores
    }

    fn start_from_middle<'a>(&mut self, class: usize, inputs: impl Iterator<Item = Input<'a>>) {
        let mut words = BTreeMap::<usize, f32>::new();
        let mut meaning = vec![0.0; self.by_meaning[class].len()];
        for input in inputs {
            for &(feature, value) in input.words {
                *words.entry(feature).or_default() += value;
            }
            add(&mut meaning, input.meaning, 1.0);
        }
        let length = words.values().map(|it| it * it).sum::<f32>().sqrt();
        for (feature, value) in words {
            self.add_to_feature(feature, class, LIKENESS_OF_WORDS * value / length);
        }
        add(
            &mut self.by_meaning[class],
            &unit(meaning),
            LIKENESS_OF_MEANING,
        );
    }

    /// A step of dual coordinate ascent. `shares` is how much of this line each class's weights hold,
    /// which at the optimum is `FIT` times the error.
    fn learn(&mut self, lesson: &Lesson, shares: &mut [f32]) {
        let Input { words, meaning } = lesson.input;
        let mut scores = self.scores(lesson.input);
        for &class in lesson.spared {
            scores[class] = f32::NEG_INFINITY;
        }
        let mut errors = softmax(scores, Some(lesson.class));
        errors
            .iter_mut()
            .for_each(|it| *it = if *it < NEGLIGIBLE { 0.0 } else { -*it });
        errors[lesson.class] = 0.0;
        errors[lesson.class] = -errors.iter().sum::<f32>();

        let size = words.iter().map(|(_, it)| it * it).sum::<f32>() + dot(meaning, meaning);
        let curvature = (2.0 * errors[lesson.class].max(shares[lesson.class] / FIT)).min(0.5);
        let pace = 1.0 / (1.0 + FIT * size * curvature);
        for (class, (share, error)) in shares.iter_mut().zip(errors).enumerate() {
            let step = pace * (FIT * error - *share);
            if step != 0.0 {
                *share += step;
                for &(feature, value) in words {
                    self.add_to_feature(feature, class, step * value);
                }
                add(&mut self.by_meaning[class], meaning, step);
            }
        }
    }

    fn add_to_feature(&mut self, feature: usize, class: usize, amount: f32) {
        let weights = &mut self.by_feature[feature];
        match weights.binary_search_by_key(&class, |(class, _)| *class) {
            Ok(at) => weights[at].1 += amount,
            Err(at) => weights.insert(at, (class, amount)),
        }
    }
}

/// Chances that add up to 1, among the best few skills, "nothing fits" and the class to `keep`.
/// Were all to count, a crowd of unlikely skills would outweigh the likely one.
pub fn softmax(mut scores: Vec<f32>, keep: Option<usize>) -> Vec<f32> {
    let nothing = scores.len() - 1;
    let mut ranked: Vec<_> = (0..nothing).collect();
    if nothing > RIVALS {
        let by_score = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        ranked.select_nth_unstable_by(RIVALS, by_score);
    }
    for class in ranked
        .into_iter()
        .skip(RIVALS)
        .filter(|it| Some(*it) != keep)
    {
        scores[class] = f32::NEG_INFINITY;
    }
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|it| *it = (*it - best).exp());
    let sum: f32 = scores.iter().sum();
    scores.into_iter().map(|it| it / sum).collect()
}

/// In eight lanes, so that the compiler may use vector instructions.
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..8 {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(a, b)| a * b);
    lanes.into_iter().chain(rest).sum()
}

pub fn add(to: &mut [f32], vector: &[f32], times: f32) {
    to.iter_mut()
        .zip(vector)
        .for_each(|(to, it)| *to += times * it);
}

pub fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::EPSILON);
    vector.iter_mut().for_each(|it| *it /= length);
    vector
}
