//! The tools that must be usable before a run is driven. Checking first means that a forgotten
//! environment variable turns a command away, and does not fail a run that people have approved.

use interlock_spec::{Plan, Tool};

/// A new run has nothing to lose, so it does not need those behind an `if`.
pub(super) fn tools(plan: &Plan, is_new: bool) -> impl Iterator<Item = &Tool> {
    let calls = plan
        .steps
        .iter()
        .filter(move |step| !is_new || !step.is_conditional())
        .filter_map(|step| step.call());
    let tools = calls.flat_map(|call| {
        std::iter::once(&call.tool).chain(call.undo.as_ref().map(|undo| &undo.tool))
    });
    let with_probes =
        tools.flat_map(|tool| std::iter::once(tool).chain(tool.probe().map(|probe| &probe.tool)));
    with_probes.map(AsRef::as_ref)
}
