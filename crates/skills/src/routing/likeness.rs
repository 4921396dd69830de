//! A second opinion for skills with few examples. The classifier has seen nothing of how they are
//! asked for, and above all not in another language, so it takes those ways for "nothing fits".

use super::classifier::softmax;
use super::lines::Line;

/// The likeness at which a line is as likely to fit as not, by words and by meaning.
pub const FLOOR_OF_WORDS: f32 = 0.25;
pub const FLOOR_OF_MEANING: f32 = 0.35;
const SHARPNESS: f32 = 15.0;

/// The chance of each skill, and last that nothing fits, by the line of each that is nearest.
pub fn chances(lines: &[Line], likeness: &[f32], skills: usize, floor: f32) -> Vec<f32> {
    let mut nearest = vec![-1.0; skills];
    nearest.push(floor);
    for (line, likeness) in lines.iter().zip(likeness) {
        let class = line.source.skill().unwrap_or(skills);
        nearest[class] = likeness.max(nearest[class]);
    }
    softmax(nearest.into_iter().map(|it| it * SHARPNESS).collect(), None)
}
