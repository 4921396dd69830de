//! What was kept of an erased run.

use interlock_audit::{Erased, KeptReason};
use interlock_core::Value;
use interlock_dag::Verdict;

use super::{Page, name};

pub fn kept(page: &mut Page, erased: &Erased) {
    let (by, number) = (name(&erased.by.name), erased.erasure);
    page.heading(format!(
        "{by} erased its customer, as action {number}. This was kept:"
    ));
    let Some(run) = &erased.run else { return };
    fields(page, "  input", &run.input);
    for (step, input) in &run.children {
        fields(page, &format!("  input of {step}"), input);
    }
    if let Some(KeptReason {
        kind,
        step: Some(step),
    }) = &run.reason
    {
        page.line(format!("  stopped at {step} ({kind})"));
    }
    for vote in &run.votes {
        let verdict = match vote.verdict {
            Verdict::Approve => "approved",
            Verdict::Reject => "rejected",
        };
        let (at, by) = (vote.at.to_the_second(), name(&vote.by.name));
        page.line(format!("  {at}  {}: {by} {verdict}", vote.step));
    }
    for write in &run.writes {
        let at = write.at.to_the_second();
        page.line(format!("  {at}  {}: {} landed", write.site, write.tool));
        fields(page, "    sent", &write.args);
        fields(page, "    got", &write.result);
    }
}

fn fields(page: &mut Page, label: &str, fields: &Value) {
    if fields.as_map().is_some_and(|fields| !fields.is_empty()) {
        page.line(label);
        page.value(label.len() - label.trim_start().len() + 2, fields);
    }
}
