//! Two skills' descriptions overlap.

use super::{Example, Rule, Weight};
use crate::Skill;
use crate::skill_set::Candidate;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) const RULE: Rule = Rule {
    code: "W015",
    weight: Weight::Warning,
    title: "Two skills' descriptions overlap",
    what: "Of the words that either has, at least 60% are in both. Chinese and Japanese are \
        compared by pairs of characters. Skills that serve no tier in common, or that only the \
        host can choose, are not compared.",
    why: "A model knows a skill by its description alone until it loads it.",
    mend: "say what tells the two apart, or join them",
    example: Example::Skills(&[
        (
            "orders",
            "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
---
",
        ),
        (
            "parcels",
            "\
---
name: parcels
description: Tell where an order is now.
examples: [where is my order]
---
",
        ),
    ]),
};

const LEAST_PERCENT: usize = 60;
const FILLERS: [&str; 20] = [
    "a", "an", "and", "for", "in", "is", "it", "of", "on", "or", "skill", "that", "the", "this",
    "to", "use", "user", "wants", "when", "with",
];

/// Only skills that share a word are compared, each with those before it.
pub(crate) fn check(all: &mut [Candidate], serving: &[usize]) {
    let mut holders: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let mut sizes = vec![0; all.len()];
    for &at in serving {
        let skill = |at: usize| all[at].draft.as_ref().map(|draft| &draft.skill);
        let Some(own) = skill(at).filter(|skill| !skill.is_by_name_only) else {
            continue;
        };
        let mut shared = vec![0; all.len()];
        for word in words(&own.description) {
            let holders = holders.entry(word).or_default();
            holders.iter().for_each(|other| shared[*other] += 1);
            holders.push(at);
            sizes[at] += 1;
        }
        let is_near = |other: &usize| {
            let both = shared[*other];
            both > 0 && both * 100 >= LEAST_PERCENT * (sizes[at] + sizes[*other] - both)
        };
        let mut near = (0..all.len()).filter(is_near).filter_map(skill);
        let Some(other) = near.find(|other| share_a_tier(own, other)) else {
            continue;
        };
        let message = format!("this is much like the description of `{}`", other.name);
        let Candidate { report, draft, .. } = &mut all[at];
        if let Some(draft) = draft {
            report
                .add(&RULE, draft.key("description"), message)
                .help(RULE.mend);
        }
    }
}

fn share_a_tier(one: &Skill, other: &Skill) -> bool {
    (one.tiers.as_ref()).is_none_or(|tiers| tiers.iter().any(|tier| other.serves(tier)))
}

fn words(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let is_unspaced = |letter: char| ('\u{3040}'..='\u{9fff}').contains(&letter);
    let spaced = text.split(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter));
    let spaced = spaced.filter(|word| !word.is_empty() && !FILLERS.contains(word));
    let pairs = text.chars().zip(text.chars().skip(1));
    let pairs = pairs.filter(|(one, next)| is_unspaced(*one) && is_unspaced(*next));
    let pairs = pairs.map(|(one, next)| format!("{one}{next}"));
    spaced.map(str::to_owned).chain(pairs).collect()
}
