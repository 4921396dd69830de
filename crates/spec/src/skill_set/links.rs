//! Follows `dependencies` and `excludes` from skill to skill.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::{Candidate, Chosen};
use crate::rules::{circular_dependency, host_only_dependency, missing_dependency, never_together};

type Names = BTreeSet<String>;

pub(super) fn link(all: &mut [Candidate], chosen: &Chosen, names: &Names) {
    let mut needs = DiGraphMap::<usize, ()>::new();
    let mut foes: BTreeMap<String, Names> = BTreeMap::new();
    for (name, at) in chosen {
        needs.add_node(*at);
        let Some(draft) = &all[*at].draft else {
            continue;
        };
        for needed in (draft.skill.dependencies.iter()).filter_map(|name| chosen.get(name)) {
            needs.add_edge(*at, *needed, ());
        }
        for foe in &draft.skill.excludes {
            foes.entry(name.clone()).or_default().insert(foe.clone());
            foes.entry(foe.clone()).or_default().insert(name.clone());
        }
    }
    // Each ring comes after all that it needs.
    for ring in kosaraju_scc(&needs) {
        match ring[..] {
            [at] if !needs.contains_edge(at, at) => inherit(all, at, chosen, names, &foes),
            _ => circular_dependency::report(all, &ring),
        }
    }
    spread_exclusions(all, chosen, &foes);
}

/// Gives a skill the dependencies of those that it needs, and their bounds on who may choose it.
fn inherit(
    all: &mut [Candidate],
    at: usize,
    chosen: &Chosen,
    names: &Names,
    foes: &BTreeMap<String, Names>,
) {
    let Some(mut draft) = all[at].draft.take() else {
        return;
    };
    let may_be_software = missing_dependency::may_be_software(&draft, names);
    for (name, place) in &draft.dependencies {
        let needed = chosen.get(name).map(|at| &all[*at]);
        let needed = needed.filter(|needed| needed.is_sound());
        let Some(needed) = needed.and_then(|needed| needed.draft.as_ref()) else {
            match names.contains(name) {
                true => all[at].hindrance = Some(format!("it needs `{name}`, which is skipped")),
                false if may_be_software => {
                    missing_dependency::doubt(
                        &mut all[at].report,
                        name,
                        place,
                        &draft.skill.name,
                        names,
                    );
                    draft.skill.dependencies.remove(name);
                }
                false => missing_dependency::report(&mut all[at].report, name, place, names),
            }
            continue;
        };
        let (skill, needed) = (&mut draft.skill, &needed.skill);
        (skill.dependencies).extend(needed.dependencies.iter().cloned());
        if let Some(theirs) = &needed.tiers {
            let ours = skill.tiers.get_or_insert_with(|| theirs.clone());
            ours.retain(|tier| theirs.contains(tier));
        }
        if needed.is_by_name_only && !skill.is_by_name_only {
            skill.is_by_name_only = true;
            host_only_dependency::report(&mut all[at].report, name, place);
        }
    }
    never_together::check(&mut all[at].report, &draft, foes);
    all[at].draft = Some(draft);
}

fn spread_exclusions(all: &mut [Candidate], chosen: &Chosen, foes: &BTreeMap<String, Names>) {
    let serving = Vec::from_iter(chosen.values().copied().filter(|at| all[*at].is_sound()));
    let loads = |candidate: &Candidate| {
        let needed = candidate.draft.iter().flat_map(|it| &it.skill.dependencies);
        Vec::from_iter(needed.chain([&candidate.name]).cloned())
    };
    let mut loaded_by: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for at in &serving {
        for name in loads(&all[*at]) {
            (loaded_by.entry(name).or_default()).push(all[*at].name.clone());
        }
    }
    for at in serving {
        let loaded = loads(&all[at]);
        let direct = loaded.iter().filter_map(|name| foes.get(name)).flatten();
        let excluded = direct.filter_map(|foe| loaded_by.get(foe)).flatten();
        if let Some(draft) = &mut all[at].draft {
            draft.skill.excludes = excluded.cloned().collect();
        }
    }
}
