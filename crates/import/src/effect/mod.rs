//! Whether an operation is plainly a read. No list has every verb, so a GET must also give a sign
//! that it only looks.

mod name;
mod sentence;
mod words;

use serde::Serialize;

use crate::yaml::cited;
pub(crate) use name::Name;
pub(crate) use sentence::Sentence;
use words::{THINGS, VERBS, VERBS_OR_NOUNS, is_plural, split, verb_among, word_at};

/// Parameters by which one route may do many things.
const SELECTORS: [&str; 8] = [
    "act",
    "action",
    "cmd",
    "command",
    "do",
    "op",
    "operation",
    "_method",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    Write,
}

/// What a document tells of one GET.
pub(crate) struct Get<'a> {
    pub name: Name,
    pub summary: Sentence<'a>,
    /// Empty if it has served as the summary.
    pub description: Sentence<'a>,
    pub path: &'a str,
    /// Each parameter's name, and whether it is a boolean.
    pub parameters: Vec<(&'a str, bool)>,
    /// The path takes PUT, PATCH or DELETE and no POST, as a stored thing's does.
    pub is_stored: bool,
}

impl Get<'_> {
    /// Why it may not be a read.
    pub fn doubt(&self) -> Option<String> {
        let segments = self.segments();
        let in_summary = || self.summary.any_verb().or(self.summary.change(&self.name));
        let found = [
            (
                "its name says",
                self.name.change(self.is_said_to_look()).cloned(),
            ),
            ("its path says", self.change_in_path(&segments)),
            ("its summary says", in_summary()),
            ("its description says", self.description.change(&self.name)),
            ("what it does depends on", self.selector(&segments)),
        ];
        let mut found = found.into_iter();
        let change = found.find_map(|(place, word)| Some(format!("{place} {}", cited(&word?))));
        let is_plain = self.name.looks()
            || self.is_said_to_look()
            || segments.last().is_some_and(Name::looks)
            || (self.names_a_thing(&segments) && !self.summary.gives_an_order());
        let silence = "nothing in its name, summary or path says that it only looks";
        change.or((!is_plain).then(|| silence.to_owned()))
    }

    fn is_said_to_look(&self) -> bool {
        self.summary.looks() || self.description.looks()
    }

    /// Without its parameters, and without a suffix that tells the format.
    fn segments(&self) -> Vec<Name> {
        let fixed = self.path.split(['{', '}']).step_by(2);
        let segments = fixed.flat_map(|part| part.split('/'));
        let names = segments.map(|it| Name::new(it.trim_end_matches(".json")));
        names.filter(|it| !it.words.is_empty()).collect()
    }

    fn path_parameters(&self) -> impl Iterator<Item = &str> {
        self.path.split(['{', '}']).skip(1).step_by(2)
    }

    fn ends_in_a_parameter(&self) -> bool {
        self.path
            .trim_end_matches(".json")
            .trim_end_matches('/')
            .ends_with('}')
    }

    /// As `/orders`, `/line-items/{id}` and `/pet/{petId}` do. `/bump-orders` may be a command.
    fn names_a_thing(&self, segments: &[Name]) -> bool {
        let words = segments.last().map_or(&[][..], |it| &it.words);
        let noun = words.last().map_or("", String::as_str);
        let is_one_of_many = self.ends_in_a_parameter();
        let id = self.path_parameters().last().map(split).unwrap_or_default();
        self.is_stored
            || (is_one_of_many && id.len() > 1 && word_at(&id, 0) == noun)
            || ((is_plural(noun) || THINGS.has(noun)) && (words.len() == 1 || is_one_of_many))
    }

    /// `/orders/{id}/refund` may refund or show the refund. Only a summary can say which, or a name
    /// that was not simply made of the method and the path.
    fn change_in_path(&self, segments: &[Name]) -> Option<String> {
        let mut words = segments.iter().flat_map(|it| &it.words);
        let is_generated =
            word_at(&self.name.words, 0) == "get" && words.all(|it| self.name.words.contains(it));
        let own_name = Some(&self.name).filter(|_| !is_generated);
        let is_excused = |word: &str, is_last: bool| match is_last {
            true => {
                self.summary.looks_at(word)
                    || self.description.looks_at(word)
                    || own_name.is_some_and(|name| name.looks_at(word))
            }
            false => self.is_said_to_look() || own_name.is_some_and(Name::looks),
        };
        let found = segments.iter().zip(1..).find_map(|(segment, place)| {
            let doubtful = segment.change(false);
            verb_among(&segment.words)
                .or(doubtful.filter(|word| !is_excused(word, place == segments.len())))
        });
        found.cloned()
    }

    /// On a list of things, `method=card` and `open=true` are filters.
    fn selector(&self, segments: &[Name]) -> Option<String> {
        let is_a_list = self.names_a_thing(segments) && !self.ends_in_a_parameter();
        let selects = |(name, is_flag): &(&str, bool)| {
            let (lower, words) = (name.to_lowercase(), split(name));
            let first = word_at(&words, 0);
            SELECTORS.contains(&&*lower)
                || (VERBS.has(first) && (*is_flag || words.len() == 1))
                || (!is_a_list && (lower == "method" || (*is_flag && VERBS_OR_NOUNS.has(first))))
        };
        let in_path = self.path_parameters().map(|name| (name, false));
        let mut all = self.parameters.iter().copied().chain(in_path);
        all.find(selects).map(|(name, _)| name.to_owned())
    }
}
