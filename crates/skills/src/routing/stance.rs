//! Whether a clause asks for what it names. Neither words nor vectors can be trusted with this:
//! "do it" and "don't do it" are near each other in both.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use super::keywords::Hit;
use super::phrases::{Phrases, list, overlap};
use super::text::{Word, stem};

/// How far "is fine" may stand behind the thing that is.
const REACH_BACK: usize = 2;
/// How far a verb may stand behind 别把.
const REACH_OF_OBJECT_FIRST: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Says outright that it is wanted.
    Demands,
    Requests,
    /// Asks about it, imagines it, or tells of it.
    Discusses,
    Declines,
}

/// `language.txt` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
enum Mark {
    Forbidding,
    Declining,
    Denying,
    DecliningAfter,
    Affirming,
    Inquiring,
    Supposing,
    Requesting,
    Wanting,
    Reporting,
    Retracting,
}

struct Grammar {
    marks: Phrases<Mark>,
    bridging: HashSet<String>,
    pointing: HashSet<String>,
    stating: HashSet<String>,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let marks = <Mark as strum::IntoEnumIterator>::iter();
    let stems = |name| list(name).map(stem).collect();
    Grammar {
        marks: Phrases::new(
            marks.flat_map(|mark| list(&mark.to_string()).map(move |it| (it, mark))),
        ),
        bridging: stems("bridging"),
        pointing: stems("pointing"),
        stating: stems("stating"),
    }
});

/// A clause with its marks found.
pub struct Marked<'a> {
    words: &'a [Word],
    marks: Vec<(Range<usize>, Mark)>,
    is_supposed: bool,
}

impl<'a> Marked<'a> {
    /// `is_supposed` if an earlier clause of the sentence said "what if".
    pub fn new(words: &'a [Word], is_supposed: bool) -> Self {
        let found = GRAMMAR.marks.find(words);
        let is_undone = |at: &Range<usize>, by: Mark| {
            (found.iter()).any(|(other, mark)| **mark == by && overlap(at, other))
        };
        let stands = |(at, mark): &(Range<usize>, Mark)| match mark {
            Mark::Forbidding => !is_undone(at, Mark::Affirming) && is_an_order(words, at),
            Mark::Declining | Mark::Denying => !is_undone(at, Mark::Affirming),
            Mark::Inquiring | Mark::Supposing => !is_undone(at, Mark::Requesting),
            Mark::DecliningAfter | Mark::Wanting | Mark::Reporting => true,
            Mark::Retracting => at.end == words.len(),
            Mark::Affirming | Mark::Requesting => false,
        };
        let marks = found.iter().map(|(at, mark)| (at.clone(), **mark));
        Self {
            words,
            marks: marks.filter(stands).collect(),
            is_supposed,
        }
    }

    pub fn supposes(&self) -> bool {
        self.is_supposed || self.has(Mark::Supposing)
    }

    pub fn retracts(&self) -> bool {
        self.has(Mark::Retracting)
    }

    pub fn inquires(&self) -> bool {
        self.supposes() || self.has(Mark::Inquiring)
    }

    pub fn declines_something(&self) -> bool {
        self.has(Mark::Forbidding) || self.has(Mark::Declining)
    }

    /// Towards one skill, whose keywords in this clause are `hits`.
    pub fn stance(&self, hits: &[&Hit], is_write: bool) -> Stance {
        // A skill that waives a fee is asked for with the word "fee".
        let is_keyword = |at: &Range<usize>| {
            (hits.iter()).any(|hit| hit.at.start <= at.start && at.end <= hit.at.end)
        };
        let own: Vec<_> = self
            .marks
            .iter()
            .filter(|(at, _)| !is_keyword(at))
            .collect();
        let marks = |kinds: &'static [Mark]| {
            let marks = own.iter().filter(|(_, mark)| kinds.contains(mark));
            marks.map(|(at, _)| at)
        };
        let core = || hits.iter().filter(|hit| hit.keyword.is_core);
        let refusals = || marks(&[Mark::Forbidding, Mark::Declining]);
        let is_refused = |hit: &&Hit| refusals().any(|at| self.reaches(at.end, hit, hits));
        let is_denied = |hit: &&Hit| {
            let behind = hit.at.end..=hit.at.end + REACH_BACK;
            marks(&[Mark::Denying]).any(|at| self.denies(at.end, hit))
                || marks(&[Mark::Denying, Mark::Declining])
                    .any(|at| self.denies_its_verb(at, hit, hits))
                || marks(&[Mark::DecliningAfter]).any(|at| behind.contains(&at.start))
        };
        let is_demanded = |hit: &&Hit| {
            // Neither "I want a visa status" nor "how long until I need a visa" demands one.
            let is_the_thing = marks(&[Mark::Inquiring]).all(|at| at.start > hit.at.end);
            is_the_thing
                && (self.is_imperative(hit)
                    || marks(&[Mark::Wanting]).any(|at| at.end == hit.at.start))
        };
        let is_done = |hit: &&Hit| marks(&[Mark::Reporting]).any(|at| self.is_done(hit, at.end));

        if core().any(|hit| is_refused(hit) || is_write && is_denied(hit)) {
            Stance::Declines
        } else if !is_write {
            Stance::Requests
        } else if self.is_supposed || marks(&[Mark::Supposing]).next().is_some() {
            Stance::Discusses
        } else if core().any(is_demanded) {
            Stance::Demands
        } else if marks(&[Mark::Inquiring]).next().is_some()
            || core().any(is_done)
            || (hits.iter()).any(|hit| refusals().any(|at| self.is_its_verb(at, hit)))
        {
            Stance::Discusses
        } else {
            Stance::Requests
        }
    }

    fn has(&self, mark: Mark) -> bool {
        self.marks.iter().any(|(_, it)| *it == mark)
    }

    /// Whether the "do not" that ends at `from` is about a keyword: as its verb, or that verb's object.
    fn reaches(&self, from: usize, hit: &Hit, hits: &[&Hit]) -> bool {
        let typed = |at: usize| self.words.get(at).map_or("", |it| it.typed.as_str());
        let verb = self.skip(from, &GRAMMAR.bridging);
        let reach = match typed(verb) {
            "把" | "将" => verb + REACH_OF_OBJECT_FIRST,
            "了" | "anymore" => verb - 1,
            word if GRAMMAR.pointing.contains(&stem(word)) => self.skip(verb, &GRAMMAR.pointing),
            _ => {
                let object = self.skip(verb + 1, &GRAMMAR.pointing);
                let modifiers = hits.iter().filter(|it| it.at.contains(&object));
                modifiers.map(|it| it.at.end).max().unwrap_or(object)
            }
        };
        let at = hit.at.start;
        // "Don't want it, undo it" often comes without its comma.
        let is_new_clause = || {
            let follows_an_end = matches!(typed(at - 1), "it" | "了") && !typed(at).ends_with("ed");
            at > verb && (follows_an_end || typed(hit.at.end) == "it")
        };
        (from..=reach).contains(&at) && !is_new_clause()
    }

    /// "Don't want to order", but not "don't want order 5".
    fn is_its_verb(&self, refusal: &Range<usize>, hit: &Hit) -> bool {
        let verb = self.skip(refusal.end, &GRAMMAR.bridging);
        let takes_a_noun = matches!(self.words[refusal.end - 1].typed.as_str(), "want" | "need");
        hit.at.start == verb && !(takes_a_noun && verb == refusal.end)
    }

    /// "Not a move", or "不搬".
    fn denies(&self, from: usize, hit: &Hit) -> bool {
        let next = self.words.get(from);
        let has_article = next.is_some_and(|it| matches!(it.typed.as_str(), "a" | "an" | "to"));
        hit.at.start == from + usize::from(has_article)
    }

    /// "不改日期" and "日期不用改", where the verb is another keyword.
    fn denies_its_verb(&self, mark: &Range<usize>, hit: &Hit, hits: &[&Hit]) -> bool {
        let mut verbs = hits.iter().filter(|verb| verb.at.start == mark.end);
        self.words[mark.start].is_character()
            && verbs.any(|verb| verb.at.end == hit.at.start || hit.at.end == mark.start)
    }

    /// "Move my desk".
    fn is_imperative(&self, hit: &Hit) -> bool {
        let next = self.words.get(hit.at.end).filter(|it| !it.is_character());
        let has_object =
            next.is_some_and(|it| matches!(it.typed.as_str(), "the" | "my" | "me" | "it" | "this"));
        hit.at.start == 0 && has_object
    }

    fn is_done(&self, hit: &Hit, after: usize) -> bool {
        let verb = &self.words[hit.at.start];
        let is_past = verb.is_character() || verb.typed.ends_with("ed");
        hit.at.start == after && is_past
    }

    fn skip(&self, from: usize, these: &HashSet<String>) -> usize {
        let rest = self.words.iter().skip(from);
        from + rest.take_while(|word| these.contains(&word.stem)).count()
    }
}

/// "Don't go", but neither "they don't go" nor "don't know".
fn is_an_order(words: &[Word], at: &Range<usize>) -> bool {
    let is_subject =
        |word: &Word| matches!(word.typed.as_str(), "i" | "we" | "they" | "it" | "these");
    let is_stating = |word: &Word| GRAMMAR.stating.contains(&word.stem);
    !words[..at.start].last().is_some_and(is_subject) && !words.get(at.end).is_some_and(is_stating)
}
