//! The names that a file stands for when its `name` cannot be read.

use std::collections::BTreeSet;

use super::version_of;
use crate::load::{self, SkillDraft};

/// A file's name, and the others that it may have been meant to have.
pub(super) fn names(
    draft: Option<&SkillDraft>,
    text: &str,
    folder: &str,
) -> (String, BTreeSet<String>) {
    let versioned = split_version(folder);
    let (name, is_certain) = match draft {
        Some(draft) if draft.tree.has("name") => (&*draft.skill.name, true),
        Some(draft) => {
            let own = draft.skill.version.as_deref().and_then(version_of);
            let versioned = versioned.as_ref();
            let agreed = versioned.filter(|(_, version)| Some(version) == own.as_ref());
            (agreed.map_or(folder, |(stem, _)| stem), false)
        }
        None => (load::claimed_name(text).unwrap_or(folder), is_named(text)),
    };
    let others = versioned.map(|(stem, _)| stem).into_iter().chain([folder]);
    let others = others.filter(|other| !is_certain && *other != name);
    (name.to_owned(), others.map(str::to_owned).collect())
}

/// Whether a broken file's frontmatter has a `name` that the damage has spared.
fn is_named(text: &str) -> bool {
    let frontmatter = text.trim_start().split("\n---").next();
    let name = frontmatter.and_then(load::claimed_name);
    name.is_some_and(|name| name.chars().all(load::is_name_letter))
}

/// `refund-2.0.0` as `refund` and its version.
fn split_version(folder: &str) -> Option<(&str, semver::Version)> {
    let mut hyphens = folder.match_indices('-').filter(|(at, _)| *at > 0);
    hyphens.find_map(|(at, _)| Some((&folder[..at], version_of(&folder[at + 1..])?)))
}
