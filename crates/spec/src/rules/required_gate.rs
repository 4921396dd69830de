//! The gates that a write's tool requires already, and that a workflow could only repeat.

use std::collections::BTreeSet;

use super::reads::Search;
use crate::Expr;
use crate::expr::{Reference, field_of};
use crate::load::{Draft, Write};

/// The parts of the conditions that hold at this write whoever approves, as a gate would put them.
pub(super) fn demanded(draft: &Draft, write: &Write, searches: &[Search]) -> BTreeSet<String> {
    let is_own = |search: &&Search| search.write.at == write.at && !search.write.is_undo;
    let mut demanded = BTreeSet::new();
    for search in searches.iter().filter(is_own) {
        let entry = write.requires().get(search.entry);
        let strict = entry.filter(|entry| entry.or_approved_by.is_none());
        let holds = strict.and_then(|entry| entry.holds.as_ref());
        for part in holds.into_iter().flat_map(Expr::conjuncts) {
            let Ok(parsed) = Expr::parse(&part) else {
                continue;
            };
            let reads = search.certain.iter().map(|read| &draft.steps[*read].id);
            let reworded =
                |read: &String| in_workflow_terms(&part, parsed.references(), read, write);
            demanded.extend(reads.filter_map(reworded));
        }
    }
    demanded
}

/// A canonical part of a `holds`, with the read's step for `result` and the arguments for `args`.
fn in_workflow_terms(part: &str, uses: &[Reference], read: &str, write: &Write) -> Option<String> {
    let (mut text, mut at) = (String::new(), 0);
    for used in uses {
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
