//! Tells whether a gate only repeats what a write's tool requires.

use std::collections::BTreeSet;

use super::reads::Search;
use crate::expr::field_of;
use crate::load::{Draft, DraftStep, Write};
use crate::{Expr, StepKind};

/// Whether the tool demands all that the gate does, whoever approves.
pub(super) fn is_required(
    draft: &Draft,
    gate: &DraftStep,
    write: &Write,
    searches: &[Search],
) -> bool {
    let Some(StepKind::Gate(condition)) = &gate.kind else {
        return false;
    };
    let is_own = |search: &&Search| search.write.at == write.at && !search.write.is_undo;
    let mut demanded = BTreeSet::new();
    for search in searches.iter().filter(is_own) {
        let entry = write.requires().get(search.entry);
        let strict = entry.filter(|entry| entry.or_approved_by.is_none());
        let holds = strict.and_then(|entry| entry.holds.as_ref());
        for part in holds.into_iter().flat_map(Expr::conjuncts) {
            let reads = search.certain.iter().map(|read| &draft.steps[*read].id);
            demanded.extend(reads.filter_map(|read| in_workflow_terms(&part, read, write)));
        }
    }
    condition.conjuncts().is_subset(&demanded)
}

/// A canonical part of a `holds`, with the read's step for `result` and the arguments for `args`.
fn in_workflow_terms(part: &str, read: &str, write: &Write) -> Option<String> {
    let (mut text, mut at) = (String::new(), 0);
    for used in Expr::parse(part).ok()?.references() {
        text += part.get(at..used.range.start)?;
        let written = part.get(used.range.clone())?;
        text += &match (used.root.as_str(), &used.field) {
            ("result", _) => written.replacen("result", &field_of("steps", read), 1),
            ("args", Some(name)) => write.with.get(name)?.canonical().to_owned(),
            _ => written.to_owned(),
        };
        at = used.range.end;
    }
    Some(text + part.get(at..)?)
}
