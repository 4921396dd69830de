//! What the check found.

use interlock_runtime::ProjectFiles;

use super::{Page, count};

/// Each finding with its source lines, and then a line that sums them up.
pub fn findings(files: &ProjectFiles, colour: bool) -> Page {
    let mut page = Page::default();
    let found = &files.checked.diagnostics;
    for diagnostic in found {
        page.diagnostic(diagnostic, &files.sources, colour);
    }
    let errors = found.iter().filter(|one| one.is_error()).count();
    let warnings = count(found.len() - errors, "warning");
    page.heading(match &files.checked.plans {
        Some(plans) => format!("Passed: {}, {warnings}.", count(plans.len(), "workflow")),
        None => format!("Failed: {}, {warnings}.", count(errors, "error")),
    });
    if let Some(first) = found.first() {
        page.line(format!("`interlock explain {}` says more.", first.code));
    }
    page
}
