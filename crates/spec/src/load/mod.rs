//! Trees to the structures that the engine runs.
//!
//! A loader gives `None` only after an error, and looks at every key before it gives up.

mod catalogue;
mod child_step;
mod compiler;
mod covers;
mod draft;
mod family;
mod graph;
mod http;
mod inliner;
mod scenario;
mod script;
mod settings;
mod skill;
mod step;
mod workflow;
mod write_rules;

use std::time::Duration;

pub(crate) use catalogue::{Toolbox, catalogue};
pub(crate) use draft::{Draft, DraftChild, DraftStep, Site, Write};
pub(crate) use family::{BETWEEN_FILES, workflows};
pub(crate) use scenario::{Lines, scenarios};
pub use settings::filled;
pub(crate) use settings::{event_env, settings};
pub(crate) use skill::{
    Access, Permission, Range, SkillDraft, claimed_name, covers, is_name_letter, is_separator,
    lines, skill,
};

use crate::Approvers;
use crate::expr::Type;
use crate::yaml::Node;

pub(crate) fn duration(node: &Node) -> Option<Duration> {
    humantime::parse_duration(node.text()?).ok()
}

/// One that is too large to hold is out of range all the same.
pub(crate) fn count(node: &Node) -> Option<u32> {
    let digits = node.text().filter(|_| node.value().as_number().is_some())?;
    let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
    is_whole.then(|| digits.parse().unwrap_or(u32::MAX))
}

/// `Some(None)` if the key is absent, and `None` if it is there and does not load.
fn if_given<T>(node: &Node, key: &str, load: impl FnOnce(&Node) -> Option<T>) -> Option<Option<T>> {
    node.get(key)
        .map_or(Some(None), |node| load(node).map(Some))
}

/// All of them, or `None`. Unlike `collect`, it goes on past a failure to find the other faults.
fn every<T, C: FromIterator<T>>(loaded: impl Iterator<Item = Option<T>>) -> Option<C> {
    loaded.collect::<Vec<_>>().into_iter().collect()
}

fn owned(text: Option<&str>) -> Option<String> {
    text.map(str::to_owned)
}

/// A role alone, or `role` with the keys that go with it.
fn approvers(node: &Node) -> Option<Approvers> {
    Some(Approvers {
        role: owned(node.text().or(node.text_of("role")))?,
        count: if_given(node, "count", count)?.unwrap_or(1),
        escalate_to: if_given(node, "escalate_to", |role| owned(role.text()))?,
    })
}

fn caller_type() -> Type {
    Type::object([
        ("name", Type::String),
        ("roles", Type::list(Type::String)),
        ("subject", Type::String),
        ("tier", Type::union([Type::String, Type::Null])),
        ("session", Type::String),
        ("proposed", Type::Bool),
    ])
}
