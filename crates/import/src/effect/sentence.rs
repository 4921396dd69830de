//! What a summary says, or the first sentence of a description.

use super::Name;
use super::words::{
    ARTICLES, CHINESE_LOOKS, CHINESE_VERBS, CHINESE_VERBS_OR_NOUNS, JOINTS, LEAD_INS, VERBS,
    VERBS_OR_NOUNS, is_plural, leads_with_a_look, split, verb_among, word_at,
};

pub(crate) struct Sentence<'a> {
    text: &'a str,
    words: Vec<String>,
    /// The place of its verb, if it has one: the first word after any "This endpoint will".
    lead: usize,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = split(text);
        let lead = words.iter().take_while(|it| LEAD_INS.has(it)).count();
        Self { text, words, lead }
    }

    /// "Returns an order" is how documents say that they read one. "Return an order" may be either.
    pub fn looks(&self) -> bool {
        leads_with_a_look(&self.words, self.lead)
            || word_at(&self.words, self.lead) == "returns"
            || CHINESE_LOOKS.within(self.text).is_some()
    }

    pub(super) fn looks_at(&self, word: &str) -> bool {
        self.looks() && (!self.text.is_ascii() || self.words.concat().contains(word))
    }

    /// Whether it begins as "Bump the counter" does, with a verb that need not be on any list.
    pub(super) fn gives_an_order(&self) -> bool {
        self.takes_an_object(self.lead)
    }

    /// After a look it needs an object: "Lists those that expire first" changes nothing.
    pub(super) fn any_verb(&self) -> Option<String> {
        let places = (0..self.words.len()).filter(|at| !self.looks() || self.takes_an_object(*at));
        let mut verbs = places.filter_map(|at| verb_among(&self.words[at..=at]));
        verbs.next().cloned()
    }

    /// A word of change that stands where a verb does.
    pub(super) fn change(&self, name: &Name) -> Option<String> {
        let acts = |at: &usize| {
            let word = &self.words[*at];
            let is_a_change = VERBS.has_form(word) || VERBS_OR_NOUNS.has_form(word);
            let only_returns = word == "returns"
                || (word == "return" && name.looks() && !name.looks_at(word))
                || (word.starts_with("return") && self.looks());
            is_a_change && !only_returns && self.is_a_verb(*at, name)
        };
        let english = (0..self.words.len())
            .find(acts)
            .map(|at| self.words[at].clone());
        let chinese = || {
            CHINESE_VERBS_OR_NOUNS
                .within(self.text)
                .filter(|_| !self.looks())
        };
        english
            .or_else(|| CHINESE_VERBS.within(self.text))
            .or_else(chinese)
    }

    fn is_a_verb(&self, at: usize, name: &Name) -> bool {
        let before = |by| word_at(&self.words, at.wrapping_sub(by));
        let word = &self.words[at];
        // As in "Lists charges and refunds".
        let ends_a_list = at > self.lead + 2 && is_plural(word) && is_plural(before(2));
        if at == self.lead {
            self.takes_an_object(at) || !name.looks_at(word)
        } else if JOINTS.has(before(1)) {
            self.takes_an_object(at) || !ends_a_list
        } else {
            self.takes_an_object(at)
                && !self.looks()
                && (word.ends_with('s') || before(1) == "will")
        }
    }

    fn takes_an_object(&self, at: usize) -> bool {
        ARTICLES.has(word_at(&self.words, at + 1))
    }
}
