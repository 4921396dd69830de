//! A message as clauses of words. In Chinese each character is a word, and pairs of neighbours
//! stand in for the words of a dictionary.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::phrases::list;

/// What a number is to the classifier, to which one is as good as another.
const NUMBER: &str = "0";
/// Of a number such as `ab-1005`.
const LONGEST_PREFIX: usize = 3;

#[derive(Clone, Debug)]
pub struct Word {
    /// Lower case, without apostrophes, and in simplified characters.
    pub typed: String,
    /// Of the word that was meant, if this one is misspelt.
    pub stem: String,
}

#[derive(Clone, Debug, Default)]
pub struct Clause {
    /// As it was written, with the punctuation that follows it.
    pub text: String,
    pub words: Vec<Word>,
    pub ends_sentence: bool,
}

impl Word {
    pub fn new(typed: &str) -> Self {
        Self {
            typed: typed.to_owned(),
            stem: stem(typed),
        }
    }

    pub fn is_character(&self) -> bool {
        self.typed.starts_with(is_unspaced)
    }

    pub fn is_number(&self) -> bool {
        let digits = self.typed.chars().filter(char::is_ascii_digit).count();
        digits > 0 && 2 * digits >= self.typed.len()
    }

    pub fn feature(&self) -> &str {
        if self.is_number() { NUMBER } else { &self.stem }
    }
}

pub fn words(text: &str) -> Vec<Word> {
    clauses(text).into_iter().flat_map(|it| it.words).collect()
}

pub fn clauses(text: &str) -> Vec<Clause> {
    static JOINERS: LazyLock<Vec<&str>> = LazyLock::new(|| list("joiners").collect());
    let characters: Vec<char> = text.nfkc().filter(|it| !is_invisible(*it)).collect();
    let mut clauses = Vec::new();
    let mut clause = Clause::default();
    let mut is_over = false;
    let mut at = 0;
    while at < characters.len() {
        let rest = &characters[at..];
        let length = word_length(rest);
        if length == 0 {
            let is_between = |kind: fn(char) -> bool| {
                at > 0 && kind(characters[at - 1]) && rest.get(1).copied().is_some_and(kind)
            };
            let is_stop = "!?;。\n".contains(rest[0])
                || rest[0] == '.' && !is_between(|it| it.is_ascii_alphanumeric());
            clause.ends_sentence |= is_stop && !clause.words.is_empty();
            is_over |=
                is_stop || ",、:—".contains(rest[0]) || rest[0] == ' ' && is_between(is_unspaced);
            clause.text.push(rest[0]);
            at += 1;
            continue;
        }
        let word = Word::new(&folded(&rest[..length]));
        let pair = match word.is_character() {
            true => folded(&rest[..rest.len().min(2)]),
            false => String::new(),
        };
        let joins = JOINERS.iter().any(|it| *it == word.typed || *it == pair);
        if (is_over || joins) && !clause.words.is_empty() {
            clauses.push(std::mem::take(&mut clause));
        }
        is_over = false;
        clause.text.extend(&rest[..length]);
        clause.words.push(word);
        at += length;
    }
    clauses.extend((!clause.words.is_empty()).then_some(clause));
    clauses
}

/// `don't`, `o-1005` and `12.50` are one word each.
fn word_length(text: &[char]) -> usize {
    if is_unspaced(text[0]) {
        return 1;
    }
    let is_letter = |it: &char| it.is_alphanumeric() && !is_unspaced(*it);
    let belongs = |at: usize| match text[at] {
        '\'' | '’' | '`' => at > 0 && text.get(at + 1).is_some_and(is_letter),
        '-' | '.' | ',' if at > 0 && text.get(at + 1).is_some_and(char::is_ascii_digit) => {
            text[at - 1].is_ascii_digit() || text[at] == '-' && at <= LONGEST_PREFIX
        }
        other => is_letter(&other),
    };
    (0..text.len()).take_while(|&at| belongs(at)).count()
}

fn folded(word: &[char]) -> String {
    static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
        let pair = |pair: &str| pair.chars().next().zip(pair.chars().nth(1));
        list("traditional").filter_map(pair).collect()
    });
    let letters = word.iter().filter(|it| it.is_alphanumeric());
    let letters = letters.map(|it| *SIMPLIFIED.get(it).unwrap_or(it));
    letters.flat_map(char::to_lowercase).collect()
}

/// Chinese and Japanese, which put no space between words.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
    )
}

/// Enough of English endings to make one word of `move`, `moves`, `moved` and `moving`.
pub fn stem(word: &str) -> String {
    if word.len() <= 3 || !word.bytes().all(|it| it.is_ascii_lowercase()) {
        return word.to_owned();
    }
    let mut stem = word.to_owned();
    let mut replace = |ending: &str, with: &str, least: usize| {
        if let Some(rest) = stem.strip_suffix(ending).filter(|it| it.len() >= least) {
            stem = format!("{rest}{with}");
        }
    };
    replace("ies", "y", 2);
    replace("ied", "y", 2);
    if !word.ends_with("ss") {
        replace("s", "", 3);
    }
    replace("ing", "", 3);
    replace("ed", "", 3);
    // `note` must not become `not`.
    if !word.starts_with("note") {
        replace("e", "", 3);
    }
    if matches!(stem.as_bytes(), [_, _, .., last, again] if last == again) {
        stem.pop();
    }
    stem
}
