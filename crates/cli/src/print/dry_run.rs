//! What a dry run would have done, and what it could not know.

use interlock_dag::{DryRunView, RunView, SimulatedWrite, Status};
use interlock_freeform::Language;

use super::{Page, card, confirmation, run};

pub fn dry_run(run: &RunView, dry: &DryRunView) -> Page {
    let mut page = Page::of_line(format!(
        "Dry run of {} {}: it would {}. Nothing was written or stored.",
        run.workflow,
        run.version,
        prospect(run.status)
    ));
    run::outcome(&mut page, run);
    for write in &dry.writes {
        simulated(&mut page, write);
    }
    if let Some(asked) = &run.confirmation {
        page.heading("It would ask the customer to confirm:");
        page.nest(
            "  ",
            &confirmation::request(&run.workflow, asked, Language::English),
        );
    }
    for approval in &run.approvals {
        let needs = card::needs(approval);
        page.heading(format!("At {} it would ask for {needs}:", approval.step));
        page.nest("  ", &card::request(approval));
    }
    if !dry.assumed.is_empty() {
        let steps = dry.assumed.join(", ");
        page.heading(format!("Assumed to go well, and not carried out: {steps}"));
    }
    page
}

fn prospect(status: Status) -> &'static str {
    match status {
        Status::Completed => "complete",
        Status::Refused => "be refused",
        Status::Failed | Status::Cancelled => "fail",
        Status::Running | Status::Waiting | Status::InDoubt => "wait",
    }
}

fn simulated(page: &mut Page, write: &SimulatedWrite) {
    page.heading(format!("At {} it would write {}", write.site, write.tool));
    page.value(2, &write.args);
    if !write.unknown_args.is_empty() {
        let unknown = write.unknown_args.join(", ");
        page.line(format!("  (known only in a real run: {unknown})"));
    }
    if !write.checked {
        page.line("  (not checked against the reads that it requires: that takes a real run)");
    }
}
