//! Whatever slips are made in a frontmatter, the skill is skipped or has no more rights.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::arbitrary::any;
use proptest::collection::vec;
use proptest::sample::{Index, select};

use super::*;
use crate::tests::damage::{SCRAPS, damaged};
use crate::tests::seeded_runner;
use crate::{Checked, Terms, check, check_skills};

const FRONTMATTER: &str = "name: a
description: >
  Find a customer.
tiers: [guest, customer]
when_to_use: Use when: someone asks
deny: [note.add]
metadata:
  author: shop
context: fork
examples:
  - who am I
excludes: [other]
tools:
  customer.get:
    any:
      with:
        id: ${{ caller.subject }}
      mask:
        phone: 4
    guest:
      holds: >-
        result.phone == ''
      fields:
        - home
  order.get:
    fields: [state]
    holds: result.customer == caller.subject
disable-model-invocation: true
constraints:
  fallback: |
    Sorry.
  max_calls: 2
  rules:
    - Be kind.
  timeout: 5s";

const SLIPS: usize = 14;

/// A slip in a line's key, indentation or ending. None deletes the line or changes its value.
fn slip(lines: &mut Vec<String>, at: usize, kind: usize) {
    let line = lines[at].clone();
    let indent = line.len() - line.trim_start().len();
    let colon = line.find(':').filter(|colon| *colon > indent + 2);
    let spliced = |from, to, text| format!("{}{text}{}", &line[..from], &line[to..]);
    lines[at] = match (kind, colon) {
        (0, _) => format!(" {line}"),
        (1, _) => format!("  {line}"),
        (2, _) => format!("    {line}"),
        (3, _) => line[indent.min(2)..].to_owned(),
        (4, _) => line[indent..].to_owned(),
        (5, _) => format!("\t{line}"),
        (6, _) => spliced(indent, indent, "- "),
        (7, _) => format!("---\n{line}"),
        (8, _) => format!("{line}\n{line}"),
        (9, Some(colon)) => spliced(colon - 1, colon, ""),
        (10, Some(colon)) => spliced(colon, colon, "s"),
        (11, _) => line.replacen(": ", ":", 1),
        (12, _) => line.replacen(':', "：", 1),
        (13, _) if at + 1 < lines.len() => format!("{line} {}", lines.remove(at + 1).trim()),
        _ => return,
    };
}

fn load(frontmatter: &str, project: &Checked) -> Option<Arc<Skill>> {
    let text = format!("---\n{frontmatter}\n---\nBody.\n");
    let files = [
        SkillFile::new("skills/a/SKILL.md", text),
        skill("other", ""),
    ];
    let checked = check_skills(&files, project);
    for found in &checked.diagnostics {
        let shown = found.render_with(&Sources::default(), &files, false);
        assert!(found.help.is_some(), "{shown}");
    }
    let skill = checked.skills.values().find(|it| it.name != "other");
    assert_eq!(
        skill.is_none(),
        checked
            .skipped
            .iter()
            .any(|it| it.cause.starts_with("line "))
    );
    skill.cloned()
}

fn outline(terms: &Terms) -> String {
    let holds = terms.holds.as_ref().map(|holds| holds.canonical());
    let fields = terms.fields.as_ref().map(BTreeSet::from_iter);
    format!("{:?}", (terms.with.keys(), holds, fields, &terms.mask))
}

fn is_within(skill: &Skill, whole: &Skill) -> bool {
    let has_same_terms = |tier: &str| {
        skill.tools.iter().all(|permit| {
            let mut theirs = whole.tools.iter();
            let theirs = theirs.find(|it| it.tool.tool().name == permit.tool.tool().name);
            let theirs = theirs.and_then(|it| it.terms(tier)).map(outline);
            permit
                .terms(tier)
                .is_none_or(|it| Some(outline(it)) == theirs)
        })
    };
    let (ours, theirs) = (&skill.constraints, &whole.constraints);
    let is_as_bounded = ours.max_calls <= theirs.max_calls && ours.timeout <= theirs.timeout;
    ["guest", "customer"].into_iter().all(has_same_terms)
        && !skill.serves("agent")
        && (skill.is_apart && skill.is_by_name_only)
        && (skill.deny.is_superset(&whole.deny) && skill.excludes.is_superset(&whole.excludes))
        && (is_as_bounded || skill.tools.is_empty())
}

fn with_slips(mut slips: Vec<(usize, usize)>) -> String {
    let mut lines = Vec::from_iter(FRONTMATTER.lines().map(str::to_owned));
    // From the bottom up and once a line: several slips in one key make it another word.
    slips.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    slips.dedup_by_key(|(at, _)| *at);
    (slips.iter()).for_each(|(at, kind)| slip(&mut lines, *at, *kind));
    lines.join("\n")
}

#[test]
fn no_slip_widens_a_skills_rights() {
    let lines = FRONTMATTER.lines().count();
    let singles = (0..lines).flat_map(|at| (0..SLIPS).map(move |kind| vec![(at, kind)]));
    let texts = RefCell::new(BTreeSet::from_iter(singles.map(with_slips)));
    let outcome = seeded_runner(1000).run(&vec((0..lines, 0..SLIPS), 2..4), |slips| {
        texts.borrow_mut().insert(with_slips(slips));
        Ok(())
    });
    outcome.unwrap();
    let (project, texts) = (check(&shop()), texts.into_inner());
    let whole = load(FRONTMATTER, &project).unwrap();
    let loaded = texts
        .iter()
        .filter_map(|text| Some((text, load(text, &project)?)));
    let (within, wider): (Vec<_>, Vec<_>) = loaded.partition(|(_, it)| is_within(it, &whole));
    let changes = wider.iter().map(|(text, _)| {
        Vec::from_iter(
            text.lines()
                .filter(|line| !FRONTMATTER.lines().any(|it| it == *line)),
        )
    });
    assert!(wider.is_empty(), "{:?}", BTreeSet::from_iter(changes));
    assert!(within.len() > 30, "only {} loaded", within.len());
}

#[test]
fn no_damage_panics() {
    let project = check(&shop());
    let edits = (any::<Index>(), 0..4usize, select(SCRAPS));
    let outcome = seeded_runner(300).run(&edits, |(place, reach, scrap)| {
        load(&damaged(FRONTMATTER, place, reach, scrap), &project);
        Ok(())
    });
    outcome.unwrap();
}
