//! From the classifier's chances to a decision. A wrong start of a write is worse than a miss.

use std::sync::Arc;

use interlock_spec::Skill;

use super::lines::{Line, Source, has_few_examples};
use super::message::{Message, Part};
use super::stance::Stance;
use crate::RouteDecision;

const MAX_CANDIDATES: usize = 3;
const TO_ASK: f32 = 0.2;
const TO_MATCH: f32 = 0.4;
const TO_WRITE: f32 = 0.55;
/// Without a core keyword.
const TO_WRITE_UNNAMED: f32 = 0.62;
const MORE_BY_WORDS_ALONE: f32 = 0.1;
/// For a second request in the same message.
const TO_JOIN: f32 = 0.7;
/// Past this, a later stage is not needed, unless for a write.
const SURE: f32 = 0.97;
/// A skill with this share of the best chance ties with it.
const TIE: f32 = 0.7;

pub struct Evidence<'a> {
    pub skills: &'a [Arc<Skill>],
    pub lines: &'a [Line],
    pub tier: &'a str,
    pub has_meaning: bool,
    pub message: &'a Message,
    /// The chance of each skill, and last that nothing fits.
    pub whole: Vec<f32>,
    /// The same by the nearest lines.
    pub by_likeness: Vec<f32>,
    /// The same for clauses alone.
    pub clauses: Vec<(&'a Part, Vec<f32>)>,
}

pub struct Choice {
    pub decision: RouteDecision,
    /// With their scores, best first.
    pub skills: Vec<(usize, f32)>,
    pub is_sure: bool,
}

impl Evidence<'_> {
    pub fn choose(&self) -> Choice {
        let chances = self.with_tie_broken();
        let score = |skill: usize| chances[skill].max(self.in_a_clause(skill));
        // What is demanded comes before the story of why.
        let rank = |skill: usize| match self.message.stance(skill) {
            Stance::Demands => 2.0 * score(skill),
            _ => chances[skill] + score(skill),
        };
        let mut open: Vec<_> = (0..self.skills.len())
            .filter(|&it| self.is_open(it))
            .collect();
        open.sort_by(|&a, &b| rank(b).total_cmp(&rank(a)));

        let mut matched = Vec::new();
        let mut is_torn = false;
        for &skill in &open {
            let is_enough = match matched.is_empty() {
                true => score(skill) >= self.bar(skill),
                false => self.in_a_clause(skill) >= self.bar(skill).max(TO_JOIN),
            };
            if is_enough && self.may_match(skill) {
                let rival = matched
                    .iter()
                    .find(|&&it| self.exclude_each_other(it, skill));
                match rival {
                    Some(&rival) => is_torn |= self.priority(rival) <= self.priority(skill),
                    None => matched.push(skill),
                }
            }
        }
        open.retain(|&skill| score(skill) >= TO_ASK);
        let (decision, mut chosen) = match (matched.is_empty() || is_torn, open.is_empty()) {
            (false, _) => (RouteDecision::Match, matched),
            (true, false) => (RouteDecision::Ask, open),
            (true, true) => (RouteDecision::None, open),
        };
        chosen.truncate(MAX_CANDIDATES);
        Choice {
            is_sure: decision == RouteDecision::Match
                && chosen
                    .iter()
                    .all(|&it| self.whole[it] >= SURE && !self.is_write(it)),
            skills: chosen.into_iter().map(|it| (it, score(it))).collect(),
            decision,
        }
    }

    /// The classifier's, with the second opinion on skills that have few examples.
    fn chances(&self) -> Vec<f32> {
        let doubt = self.whole[self.skills.len()];
        let chance = |skill: usize| match has_few_examples(&self.skills[skill]) {
            // It takes from "nothing fits", and never from a skill.
            true => self.whole[skill] + doubt * self.by_likeness[skill],
            false => self.whole[skill],
        };
        (0..self.skills.len()).map(chance).collect()
    }

    /// Skills that are alike split their chance. If priority or the tier leaves one, it has it all.
    fn with_tie_broken(&self) -> Vec<f32> {
        let mut chances = self.chances();
        let best = chances.iter().copied().fold(0.0, f32::max);
        let tied: Vec<_> = (0..chances.len())
            .filter(|&it| chances[it] >= TIE * best)
            .collect();
        let open = || tied.iter().copied().filter(|&it| self.is_open(it));
        let highest = open().map(|it| self.priority(it)).max();
        let winners: Vec<_> = open()
            .filter(|&it| Some(self.priority(it)) == highest)
            .collect();
        if let [winner] = winners[..]
            && (!self.is_write(winner) || self.shares_a_keyword(winner, &tied))
        {
            chances[winner] = tied
                .iter()
                .map(|&it| std::mem::take(&mut chances[it]))
                .sum();
        }
        chances
    }

    fn shares_a_keyword(&self, skill: usize, others: &[usize]) -> bool {
        let keyword = |skill| self.message.core_keyword(skill).map(|it| &it.text);
        keyword(skill).is_some() && others.iter().all(|&it| keyword(it) == keyword(skill))
    }

    /// A clause can take a share from other skills, but none from "nothing fits": the rest of the
    /// message may be what makes it harmless.
    fn in_a_clause(&self, skill: usize) -> f32 {
        let asking = self.clauses.iter().filter(|(part, _)| {
            part.core_keyword(skill).is_some() && (!self.is_write(skill) || part.requests(skill))
        });
        let best = asking
            .map(|(_, chances)| chances[skill])
            .fold(0.0, f32::max);
        best * (1.0 - self.whole[self.skills.len()])
    }

    fn is_open(&self, skill: usize) -> bool {
        let is_offered =
            self.skills[skill].serves(self.tier) && !self.skills[skill].is_by_name_only;
        is_offered && self.message.stance(skill) != Stance::Declines
    }

    fn bar(&self, skill: usize) -> f32 {
        let caution = if self.has_meaning {
            0.0
        } else {
            MORE_BY_WORDS_ALONE
        };
        match (self.is_write(skill), self.message.core_keyword(skill)) {
            (false, _) => TO_MATCH,
            (true, Some(_)) => TO_WRITE + caution,
            (true, None) => TO_WRITE_UNNAMED + caution,
        }
    }

    fn may_match(&self, skill: usize) -> bool {
        // What comes with a refusal is most often its reason.
        if self.message.has_a_refusal() && self.message.keywords(skill) == 0 {
            return false;
        }
        if !self.is_write(skill) {
            return true;
        }
        if self.message.stance(skill) == Stance::Discusses {
            return false;
        }
        if self.message.core_keyword(skill).is_some() {
            return true;
        }
        // With no keyword, there is no telling what a "don't" is about. It counts against a write,
        // unless the examples show that this one is asked for in that way.
        let is_negative =
            |it: &Message| it.declines_something() && it.core_keyword(skill).is_none();
        let mut examples = self
            .lines
            .iter()
            .filter(|it| it.source == Source::Example(skill));
        let is_known =
            !self.skills[skill].cues.examples.is_empty() || self.message.keywords(skill) > 1;
        is_known && (!is_negative(self.message) || examples.any(|it| is_negative(&it.message)))
    }

    fn exclude_each_other(&self, one: usize, other: usize) -> bool {
        self.skills[one].excludes.contains(&self.skills[other].name)
    }

    fn is_write(&self, skill: usize) -> bool {
        self.skills[skill].workflow.is_some()
    }

    fn priority(&self, skill: usize) -> i64 {
        self.skills[skill].cues.priority
    }
}
