//! What the check found.

use interlock_runtime::ProjectFiles;
use interlock_spec::Diagnostic;

use super::{Page, count};

/// Without those of the skills, which stop no workflow.
pub fn findings(files: &ProjectFiles, colour: bool) -> Page {
    page_of(files.checked.diagnostics.iter().collect(), files, colour)
}

pub fn all_findings(files: &ProjectFiles, colour: bool) -> Page {
    page_of(files.diagnostics().collect(), files, colour)
}

/// Each finding with its source lines, and then a line that sums them up.
fn page_of(found: Vec<&Diagnostic>, files: &ProjectFiles, colour: bool) -> Page {
    let mut page = Page::default();
    for diagnostic in &found {
        page.diagnostic(diagnostic, files, colour);
    }
    let errors = found.iter().filter(|one| one.is_error()).count();
    let warnings = count(found.len() - errors, "warning");
    let workflows = count(files.checked.workflows().len(), "workflow");
    page.heading(match (errors, files.skills.skills.len()) {
        (0, 0) => format!("Passed: {workflows}, {warnings}."),
        (0, skills) => format!(
            "Passed: {workflows}, {}, {warnings}.",
            count(skills, "skill")
        ),
        _ => format!("Failed: {}, {warnings}.", count(errors, "error")),
    });
    if errors > 0 && files.checked.plans.is_some() {
        page.line(format!(
            "The project loads without {}.",
            count(files.skills.skipped.len(), "skill")
        ));
    }
    if let Some(first) = found.iter().find(|one| one.is_error()).or(found.first()) {
        page.line(format!("`interlock explain {}` says more.", first.code));
    }
    page
}
