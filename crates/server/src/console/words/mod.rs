//! What is said to people, in English and Chinese. The command line shares the timeline, the trace,
//! the explanation, and the ways of keeping users' text from posing as ours.

mod explanation;
mod notes;
mod plain;
mod problems;
pub(super) mod terms;
pub(super) mod time;
mod timeline;
mod trace;

use interlock_spec::Language;

pub use explanation::{Chapter, Datum, Outline, Part, Point, outline};
pub(super) use notes::Note;
pub(super) use plain::is_hidden;
pub use plain::{name, quoted, visible};
pub(super) use problems::{Told, denial};
pub use time::in_utc;
pub use timeline::{Entry, Tone, timeline};
pub use trace::{Detail, Line, Passage, denial_kind, trace};

/// A sentence in each language, as format strings. With one missing it does not compile.
macro_rules! say {
    ($language:expr, $english:literal, $chinese:literal) => {
        match $language {
            interlock_spec::Language::English => format!($english),
            interlock_spec::Language::Chinese => format!($chinese),
        }
    };
}
pub(super) use say;

pub(super) fn tag(language: Language) -> String {
    say!(language, "en", "zh-CN")
}

/// The one that was chosen, or else the one that the browser likes best.
pub(super) fn language(chosen: Option<&str>, accepted: Option<&str>) -> Language {
    let offers = accepted.unwrap_or_default().split(',').filter_map(|offer| {
        let (tag, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
        let weight: f32 = weight.trim().strip_prefix("q=")?.parse().ok()?;
        Some((known(tag)?, weight)).filter(|_| weight > 0.0)
    });
    let best = offers.min_by(|(_, one), (_, other)| other.total_cmp(one));
    let best = best.map_or(Language::English, |(language, _)| language);
    chosen.and_then(known).unwrap_or(best)
}

fn known(tag: &str) -> Option<Language> {
    match &*tag.trim().split('-').next()?.to_ascii_lowercase() {
        "en" => Some(Language::English),
        "zh" => Some(Language::Chinese),
        _ => None,
    }
}

/// Such as `1 card` or `2 cards`, for the English half of a sentence.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A dash where there was nothing to divide by.
pub fn percent(rate: Option<f64>) -> String {
    rate.map_or("–".to_owned(), |rate| format!("{:.1}%", rate * 100.0))
}

pub fn rounded(mean: Option<f64>) -> String {
    mean.map_or("–".to_owned(), |mean| format!("{mean:.0}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use Language::{Chinese, English};

    #[test]
    fn a_choice_comes_first_and_then_the_browsers_weights() {
        for (chosen, accepted, wanted) in [
            (None, "", English),
            (None, "zh-TW,en", Chinese),
            (None, "en-GB,zh", English),
            (None, "fr, en;q=0.5, ZH-cn; q=0.8", Chinese),
            (None, "zh;q=0,fr", English),
            (None, "zh;q=NaN", English),
            (Some("en"), "zh", English),
            (Some("fr"), "zh", Chinese),
        ] {
            assert_eq!(language(chosen, Some(accepted)), wanted, "{accepted}");
        }
    }
}
