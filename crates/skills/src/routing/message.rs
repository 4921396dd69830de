//! Reading a message or an example: its clauses, the skills that each names, and in what spirit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use interlock_spec::Skill;

use super::keywords::{Hit, Keyword, Keywords, is_common};
use super::spelling::Spelling;
use super::stance::{Marked, Stance};
use super::text::{Clause, Word, clauses};

pub struct Reader {
    pub skills: Vec<Arc<Skill>>,
    pub keywords: Keywords,
    pub spelling: Spelling,
}

pub struct Message {
    /// Without those that decline a write, so that what else is asked can be heard.
    pub parts: Vec<Part>,
    declined: BTreeSet<usize>,
}

pub struct Part {
    pub text: String,
    pub words: Vec<Word>,
    pub hits: Vec<Hit>,
    pub inquires: bool,
    declines_something: bool,
    retracts: bool,
    /// Towards each skill that it names.
    stances: BTreeMap<usize, Stance>,
}

impl Reader {
    pub fn read(&self, text: &str) -> Message {
        let mut message = Message {
            parts: Vec::new(),
            declined: BTreeSet::new(),
        };
        let mut is_supposed = false;
        for clause in clauses(text) {
            let part = self.read_clause(clause, &mut is_supposed);
            let declined = part
                .stances
                .iter()
                .filter(|(_, it)| **it == Stance::Declines);
            let declined: Vec<_> = declined.map(|(skill, _)| *skill).collect();
            if !declined.iter().any(|&skill| self.is_write(skill)) {
                message.parts.push(part);
            }
            message.declined.extend(declined);
        }
        message
    }

    pub fn is_write(&self, skill: usize) -> bool {
        self.skills[skill].workflow.is_some()
    }

    fn read_clause(&self, clause: Clause, is_supposed: &mut bool) -> Part {
        let words = clause.words.into_iter();
        let words: Vec<_> = words.flat_map(|word| self.spelling.mend(word)).collect();
        let hits = self.keywords.find(&words);
        let marked = Marked::new(&words, *is_supposed);
        *is_supposed = marked.supposes() && !clause.ends_sentence;
        let mut by_skill = BTreeMap::<_, Vec<_>>::new();
        for hit in &hits {
            by_skill.entry(hit.keyword.skill).or_default().push(hit);
        }
        let stance =
            |(skill, hits): (usize, Vec<_>)| (skill, marked.stance(&hits, self.is_write(skill)));
        Part {
            text: clause.text,
            retracts: marked.retracts(),
            inquires: marked.inquires(),
            declines_something: marked.declines_something(),
            stances: by_skill.into_iter().map(stance).collect(),
            words,
            hits,
        }
    }
}

impl Message {
    pub fn text(&self) -> String {
        let text: String = self.parts.iter().map(|part| part.text.as_str()).collect();
        text.trim().to_owned()
    }

    pub fn core_keyword(&self, skill: usize) -> Option<&Keyword> {
        self.parts.iter().find_map(|part| part.core_keyword(skill))
    }

    /// "It's 1005", which answers a question and asks for nothing.
    pub fn is_only_a_number(&self) -> bool {
        let words = || self.parts.iter().flat_map(|part| &part.words);
        let has_keyword = self.parts.iter().any(|part| !part.hits.is_empty());
        words().any(Word::is_number) && words().all(is_common) && !has_keyword
    }

    /// How many different words of the message are this skill's keywords.
    pub fn keywords(&self, skill: usize) -> usize {
        let stems = self.parts.iter().flat_map(|part| {
            let own = part.hits.iter().filter(move |it| it.keyword.skill == skill);
            own.map(|hit| &part.words[hit.at.start].stem)
        });
        stems.collect::<BTreeSet<_>>().len()
    }

    pub fn has_a_refusal(&self) -> bool {
        !self.declined.is_empty()
    }

    pub fn declines_something(&self) -> bool {
        self.parts.iter().any(|part| part.declines_something)
    }

    /// Of "do it; no, don't", the "don't" stands.
    pub fn stance(&self, skill: usize) -> Stance {
        if self.declined.contains(&skill) {
            return Stance::Declines;
        }
        if self.parts.last().is_some_and(|part| part.retracts) {
            return Stance::Discusses;
        }
        if (self.parts.iter()).any(|it| it.stances.get(&skill) == Some(&Stance::Demands)) {
            return Stance::Demands;
        }
        let naming = || {
            self.parts
                .iter()
                .filter(|it| it.core_keyword(skill).is_some())
        };
        let is_requested = match naming().next() {
            Some(_) => naming().any(|part| part.requests(skill)),
            None => self.parts.iter().all(|part| part.requests(skill)),
        };
        match is_requested {
            true => Stance::Requests,
            false => Stance::Discusses,
        }
    }
}

impl Part {
    pub fn core_keyword(&self, skill: usize) -> Option<&Keyword> {
        let mut keywords = self.hits.iter().map(|hit| &hit.keyword);
        keywords.find(|it| it.is_core && it.skill == skill)
    }

    pub fn has_core_keyword(&self) -> bool {
        self.hits.iter().any(|hit| hit.keyword.is_core)
    }

    pub fn demands(&self) -> bool {
        self.stances.values().any(|it| *it == Stance::Demands)
    }

    pub fn requests(&self, skill: usize) -> bool {
        let stance = self.stances.get(&skill);
        stance.map_or(!self.inquires, |it| {
            matches!(it, Stance::Demands | Stance::Requests)
        })
    }
}
