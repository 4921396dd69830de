//! What a name says: an `operationId`, an MCP tool's, or one segment of a path.

use super::words::{
    JOINTS, LOOKS, LOOKS_IF_FIRST, VERBS_OR_NOUNS, leads_with_a_look, split, verb_among, word_at,
};

pub(crate) struct Name {
    pub(super) words: Vec<String>,
    /// The place of the word that says that it looks.
    look: Option<usize>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let words = split(name);
        let own = split(name.rsplit(['.', '/']).next().unwrap_or_default());
        let own_start = words.len().saturating_sub(own.len());
        // Generators end a long name in its method, whatever the operation does.
        let is_method = |at: usize| words[at] == "get" && at + 1 == words.len() && own.len() > 2;
        let looks = |at: &usize| match *at == 0 || *at == own_start {
            true => leads_with_a_look(&words, *at),
            false => LOOKS.has(&words[*at]) && !is_method(*at),
        };
        let look = (0..words.len()).find(looks);
        Self { words, look }
    }

    pub(super) fn looks(&self) -> bool {
        self.look.is_some()
    }

    /// Whether it looks, and at a thing of this name.
    pub(super) fn looks_at(&self, word: &str) -> bool {
        (self.look).is_some_and(|look| self.words[look..].iter().any(|it| it == word))
    }

    /// A looking word makes nouns only of the words after it: `set_status` sets. Those before it,
    /// as in `refund_list`, need a summary that looks as well.
    pub fn change(&self, is_said_to_look: bool) -> Option<&String> {
        let words = &self.words;
        let hints_at_a_look = words
            .iter()
            .any(|it| LOOKS.has(it) || LOOKS_IF_FIRST.has(it));
        let acts = |(at, word): &(usize, &String)| {
            let is_joined = [at.wrapping_sub(1), at + 1].map(|at| JOINTS.has(word_at(words, at)));
            let is_a_noun =
                self.look.is_some_and(|look| look < *at) || (is_said_to_look && hints_at_a_look);
            VERBS_OR_NOUNS.has(word) && (!is_a_noun || is_joined.contains(&true))
        };
        verb_among(words).or_else(|| words.iter().enumerate().find(acts).map(|(_, word)| word))
    }
}
