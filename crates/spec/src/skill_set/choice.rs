//! Chooses among the files that have one name.
//!
//! A broken file keeps its place. The one that would step in may well allow more.

use std::collections::{BTreeMap, BTreeSet};

use super::{Candidate, Chosen, OWN_ORIGIN, version_of};
use crate::report::Report;
use crate::rules::{idle_name, incompatible, lost_restriction, rival_skills, shadowed};
use crate::{Diagnostic, Skill};

/// Gives the findings that are about no skill's file.
pub(super) fn check_pins(
    all: &mut [Candidate],
    pinned: &BTreeMap<String, String>,
) -> Vec<Diagnostic> {
    let names = BTreeSet::from_iter(all.iter().map(|one| one.name.clone()));
    let unpinned = names.iter().filter(|name| !pinned.contains_key(*name));
    let unpinned: Vec<_> = unpinned.map(String::as_str).collect();
    let mut settings = Report::new("interlock.yaml", "");
    for name in pinned.keys().filter(|name| !names.contains(*name)) {
        if !lost_restriction::check_pinned(all, name, &unpinned) {
            idle_name::skill(&mut settings, name, 0..0);
        }
    }
    settings.finish()
}

pub(super) fn choose(all: &mut [Candidate], pinned: &BTreeMap<String, String>) -> Chosen {
    let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, candidate) in all.iter().enumerate() {
        by_name.entry(candidate.name.clone()).or_default().push(at);
    }
    add_unnamed(all, &mut by_name);
    let chosen = by_name.into_iter().filter_map(|(name, rivals)| {
        let rivals = nearest(all, rivals);
        let rivals = in_service(all, rivals, pinned.get(&name))?;
        Some((name, only(all, &rivals)?))
    });
    chosen.collect()
}

/// A file without a readable `name` may be a version of another skill, and so counts as a broken
/// one, unless nothing is lost if both serve.
fn add_unnamed(all: &mut [Candidate], by_name: &mut BTreeMap<String, Vec<usize>>) {
    let mut claims = Vec::new();
    for (at, candidate) in all.iter().enumerate() {
        for name in &candidate.other_names {
            let is_harmless = |at: &usize| skill(&all[*at]).is_some_and(only_instructs);
            let rivals = by_name.get(name);
            if rivals.is_some_and(|rivals| !rivals.iter().chain([&at]).all(is_harmless)) {
                claims.push((name.clone(), at));
            }
        }
    }
    for (name, at) in claims {
        if let Some(draft) = all[at].draft.take() {
            rival_skills::unnamed(&mut all[at].report, draft.key("name"), &name);
        }
        by_name.entry(name).or_default().push(at);
    }
}

/// The project's own, if it has any.
fn nearest(all: &mut [Candidate], rivals: Vec<usize>) -> Vec<usize> {
    let is_own = |at: &usize| all[*at].file.origin == OWN_ORIGIN;
    let (own, others): (Vec<_>, Vec<_>) = rivals.into_iter().partition(is_own);
    let Some(&first) = own.first() else {
        return others;
    };
    let winner = all[first].file;
    (others.iter()).for_each(|at| shadowed::report(&mut all[*at], winner));
    own
}

fn skill<'a>(candidate: &'a Candidate) -> Option<&'a Skill> {
    candidate.draft.as_ref().map(|draft| &draft.skill)
}

/// Those of the version that is to serve, or all where their versions cannot be compared.
fn in_service(
    all: &mut [Candidate],
    mut rivals: Vec<usize>,
    pinned: Option<&String>,
) -> Option<Vec<usize>> {
    let written = |at: usize| skill(&all[at])?.version.as_deref();
    let version = |at: usize| version_of(written(at)?);
    if let Some(pinned) = pinned {
        let wanted = version_of(pinned);
        let is_pinned = |at: &usize| {
            written(*at) == Some(pinned) || (wanted.is_some() && version(*at) == wanted)
        };
        let found: Vec<_> = rivals.iter().copied().filter(is_pinned).collect();
        if found.is_empty() {
            (rivals.iter()).for_each(|at| incompatible::not_pinned(&mut all[*at], pinned));
        }
        return (!found.is_empty()).then_some(found);
    }
    let versions: Option<Vec<_>> = rivals.iter().map(|at| version(*at)).collect();
    if let Some(highest) = versions.and_then(|versions| versions.into_iter().max()) {
        rivals.retain(|at| version(*at).as_ref() == Some(&highest));
    }
    Some(rivals)
}

fn only(all: &mut [Candidate], rivals: &[usize]) -> Option<usize> {
    if let Some(&broken) = rivals.iter().find(|at| all[**at].draft.is_none()) {
        let cause = format!("{} has its name, and an error", all[broken].file.file.path);
        (rivals.iter()).for_each(|at| all[*at].hindrance = Some(cause.clone()));
        return Some(broken);
    }
    let (&first, others) = rivals.split_first()?;
    let skills = || rivals.iter().filter_map(|at| skill(&all[*at]));
    let source = &skill(&all[first])?.source;
    let is_all_one = skills().all(|it| it.source == *source) || skills().all(only_instructs);
    let winner = all[first].file;
    for at in others {
        if is_all_one {
            shadowed::report(&mut all[*at], winner);
        } else {
            rival_skills::report(&mut all[*at], winner);
            all[first].hindrance = Some(format!("{} has its name", all[*at].file.file.path));
        }
    }
    Some(first)
}

/// Whether it neither has a right nor restricts one, so that nothing is lost with it.
fn only_instructs(skill: &Skill) -> bool {
    let has_rights = skill.workflow.is_some() || !skill.tools.is_empty();
    let lists = [&skill.deny, &skill.excludes, &skill.dependencies];
    let restricts = skill.tiers.is_some() || skill.is_apart || skill.is_by_name_only;
    !has_rights && !restricts && lists.iter().all(|names| names.is_empty())
}
