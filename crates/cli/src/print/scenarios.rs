//! What `test` found, and what `runs save` wrote.

use interlock_audit::scenario::{CaseReport, WorkflowCoverage};
use serde::Serialize;

use super::hints::Hints;
use super::{Page, count};

#[derive(Serialize)]
pub struct TestReport {
    pub passed: bool,
    pub cases: Vec<CaseReport>,
    /// `None` where only some of a workflow's cases were run.
    pub coverage: Option<Vec<WorkflowCoverage>>,
}

impl TestReport {
    pub fn page(&self) -> Page {
        let mut page = Page::default();
        for cases in self.cases.chunk_by(|one, next| one.file == next.file) {
            let failed = cases.iter().filter(|case| !case.passed).count();
            let mark = if failed == 0 { "ok  " } else { "FAIL" };
            page.line(format!(
                "{mark}  {}: {}",
                cases[0].file,
                tally(cases.len(), failed)
            ));
        }
        let failed = Vec::from_iter(self.cases.iter().filter(|case| !case.passed));
        failed.iter().for_each(|case| failure(&mut page, case));
        if let Some(workflows) = &self.coverage {
            page.heading("Gates and branches that passing cases reach:");
            workflows.iter().for_each(|one| coverage(&mut page, one));
        }
        let gaps = self.coverage.iter().flatten().filter(|it| !it.is_whole());
        let (gaps, cases) = (gaps.count(), count(self.cases.len(), "case"));
        let with_gaps = format!("gaps in {}", count(gaps, "workflow"));
        page.heading(match (self.passed, failed.len()) {
            (true, _) if gaps == 0 => format!("Passed: {cases}."),
            (true, _) => format!("Passed: {cases}, with {with_gaps}."),
            (false, 0) => format!("Failed: {with_gaps}. No case fails."),
            (false, failed) => format!("Failed: {failed} of {cases}."),
        });
        page
    }
}

fn tally(cases: usize, failed: usize) -> String {
    match failed {
        0 => count(cases, "case"),
        _ => format!("{failed} of {} failed", count(cases, "case")),
    }
}

fn failure(page: &mut Page, case: &CaseReport) {
    page.heading(format!("FAIL  {}:{}: {}", case.file, case.line, case.name));
    for mismatch in &case.failures {
        page.line(format!(
            "  {}:{}: {}",
            case.file, mismatch.line, mismatch.what
        ));
        page.line(format!("    expected  {}", mismatch.expected));
        page.line(format!("    happened  {}", mismatch.happened));
    }
    let is_told = case
        .failures
        .iter()
        .any(|it| it.happened.contains(&case.outcome));
    if !is_told && case.status != interlock_dag::Status::Running {
        page.line(format!("  The run is {}", case.outcome));
    }
}

fn coverage(page: &mut Page, workflow: &WorkflowCoverage) {
    let name = format!("{} {}", workflow.workflow, workflow.version);
    if workflow.cases == 0 {
        return page.line(format!("  {name}: no case that passes ({})", workflow.file));
    }
    page.line(format!(
        "  {name}: {} of {}",
        workflow.reached, workflow.total
    ));
    for gap in &workflow.gaps {
        let place = format!("{}:{}", workflow.file, gap.line);
        page.line(format!(
            "    {place}: `{}` has no case in which {}",
            gap.step, gap.missing
        ));
    }
}

#[derive(Serialize)]
pub struct SavedCase {
    pub file: String,
    pub replaced: Vec<String>,
    pub kept: Vec<String>,
    pub fails_today: Option<String>,
}

impl SavedCase {
    pub fn page(&self, hints: &Hints) -> Page {
        let mut page = Page::of_line(format!("Saved {}.", self.file));
        if !self.replaced.is_empty() {
            page.line(format!(
                "These have stand-ins: {}.",
                self.replaced.join(", ")
            ));
        }
        if !self.kept.is_empty() {
            page.line(format!(
                "These hold a person's real data: {}.",
                self.kept.join(", ")
            ));
        }
        page.line("Fields that are not marked `sensitive` are as they were, and may be a customer's data. Read the file before you commit it.");
        if let Some(fault) = &self.fails_today {
            page.heading(
                "The case says what the run did. The project has changed since, and it fails now:",
            );
            page.line(format!("  {fault}"));
        }
        page.command(
            "Run it:",
            hints.on_this_machine().command(&["test", &self.file], &[]),
        );
        page
    }
}
