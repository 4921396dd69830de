//! Looks for the step that satisfies each read a write requires. Several rules share the answer.

use fixedbitset::FixedBitSet;

use crate::load::{Draft, DraftStep, Write};
use crate::{Call, Diagnostic, RequiredRead, StepIndex};

/// Each list is the part of the one above it that passes one more test.
pub(super) struct Search<'a> {
    pub write: Write<'a>,
    pub read: &'a RequiredRead,
    /// Its place in the tool's `requires`.
    pub entry: usize,
    /// The write's ancestors that call the read.
    pub before: Vec<StepIndex>,
    /// With the same arguments.
    pub same: Vec<StepIndex>,
    /// Made whenever the write is.
    pub certain: Vec<StepIndex>,
    /// Made after each of `waits`.
    pub fresh: Vec<StepIndex>,
    /// The waits before the write that follow another write.
    pub waits: FixedBitSet,
}

impl Search<'_> {
    /// Points at the requirement, in tools.yaml.
    pub fn cite(&self, diagnostic: &mut Diagnostic, draft: &Draft, key: &str) {
        let place = draft.requirement_place(&self.write, self.entry, key);
        let label = format!("`{}` requires this", self.write.tool.name);
        diagnostic.also_in(&draft.toolbox.path, place, label);
    }
}

pub(super) fn search<'a>(draft: &'a Draft) -> Vec<Search<'a>> {
    let writes = draft.steps_where(DraftStep::is_write);
    let waits =
        draft.steps_where(|step| step.is_wait() && !step.position.ancestors.is_disjoint(&writes));
    let mut searches = Vec::new();
    for write in draft.writes() {
        for (entry, requirement) in write.requires().iter().enumerate() {
            let read = requirement.read.as_ref();
            searches.extend(read.and_then(|read| search_one(draft, write, read, entry, &waits)));
        }
    }
    searches
}

/// `None` if a step that did not load could be the read.
fn search_one<'a>(
    draft: &Draft,
    write: Write<'a>,
    read: &'a RequiredRead,
    entry: usize,
    waits: &FixedBitSet,
) -> Option<Search<'a>> {
    let (mut before, mut same, mut certain) = (Vec::new(), Vec::new(), Vec::new());
    for at in write.step.position.ancestors.ones() {
        let step = &draft.steps[at];
        if step.kind.is_none() && could_call(draft, step, &read.tool) {
            return None;
        }
        let Some(call) = step.call().filter(|call| call.tool.name == read.tool) else {
            continue;
        };
        before.push(at);
        if difference(draft, &write, step, read).is_some() {
            continue;
        }
        same.push(at);
        // A list may be empty, so a repeated read vouches only for a write over the same list.
        let may_be_empty = call.for_each.is_some() && !repeat_alike(draft, write.step, step);
        if !may_be_empty && !draft.may_lack(write.step, step) {
            certain.push(at);
        }
    }
    let waits = waits & &write.step.position.ancestors;
    let mut fresh = certain.clone();
    fresh.retain(|at| last_wait_after(draft, *at, &waits).is_none());
    Some(Search {
        write,
        read,
        entry,
        before,
        same,
        certain,
        fresh,
        waits,
    })
}

/// The last of `waits` that may go on after this read was made.
pub(super) fn last_wait_after(
    draft: &Draft,
    read: StepIndex,
    waits: &FixedBitSet,
) -> Option<StepIndex> {
    let mut later = waits.difference(&draft.steps[read].position.ancestors);
    later.rfind(|wait| *wait != read)
}

fn could_call(draft: &Draft, step: &DraftStep, tool: &str) -> bool {
    match step.node.text_of("call") {
        Some(name) => name == tool || !draft.toolbox.tools.contains_key(name),
        None => draft.may_be_any_call(step),
    }
}

pub(super) enum Difference {
    Expression,
    /// The same expression, but over another `item`.
    List,
    /// The same expression, but at another time.
    Clock,
}

/// The first of the `same` arguments that the two calls may give different values.
pub(super) fn difference<'a>(
    draft: &Draft,
    write: &Write,
    step: &DraftStep,
    read: &'a RequiredRead,
) -> Option<(&'a str, Difference)> {
    let call = step.call()?;
    let is_sound = |name: &str| {
        let nodes = [write.node, &step.node].map(|node| node.nearest(&["with", name]));
        draft.faults.is_empty() || nodes.iter().all(|node| draft.faults.spare(node))
    };
    let found = read.same.iter().filter(|name| is_sound(name)).map(|name| {
        let difference = match compare(name, write, call) {
            Some(Difference::List) if repeat_alike(draft, write.step, step) => None,
            other => other,
        };
        difference.map(|difference| (name.as_str(), difference))
    });
    found.flatten().next()
}

fn compare(name: &str, write: &Write, read: &Call) -> Option<Difference> {
    match (write.with.get(name), read.with.get(name)) {
        (None, None) if write.tool.input.default_of(name) == read.tool.input.default_of(name) => {
            None
        }
        (Some(ours), Some(theirs)) if ours.canonical() == theirs.canonical() => {
            let clock = ours.uses("now").then_some(Difference::Clock);
            clock.or(ours.uses("item").then_some(Difference::List))
        }
        _ => Some(Difference::Expression),
    }
}

fn repeat_alike(draft: &Draft, one: &DraftStep, other: &DraftStep) -> bool {
    let lists = [one, other].map(|step| Some(&step.call()?.for_each.as_ref()?.items));
    let is_same =
        matches!(lists, [Some(a), Some(b)] if a.canonical() == b.canonical() && !a.uses("now"));
    is_same || draft.is_faulty(one, "for_each") || draft.is_faulty(other, "for_each")
}
