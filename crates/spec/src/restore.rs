//! Compiles again the text that the journal kept for a run.
//!
//! That text passed the check of its day, so today's rules are not applied: a stricter checker must
//! not strand a waiting run. Text that cannot be understood in full is still refused.

use std::sync::Arc;

use crate::load::{self, Toolbox};
use crate::report::Report;
use crate::rules::{self, Weight};
use crate::{Catalogue, Plan};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this version cannot read the {what} kept in the journal: {cause}")]
pub struct RestoreError {
    what: &'static str,
    cause: String,
}

impl Catalogue {
    pub fn restore(source: &str) -> Result<Arc<Catalogue>, RestoreError> {
        let mut report = Report::new("", source);
        let (_, catalogue) = load::catalogue(&mut report);
        if_understood("tools", catalogue, report)
    }
}

impl Plan {
    pub fn restore(source: &str, catalogue: Arc<Catalogue>) -> Result<Arc<Plan>, RestoreError> {
        let files = source.split(load::BETWEEN_FILES);
        let mut reports = Vec::from_iter(files.map(|text| Report::new("", text)));
        let toolbox = Toolbox::of(&catalogue);
        let drafts = load::workflows(&mut reports, &toolbox, None);
        let own = reports.remove(0);
        for child in reports {
            if_understood("child workflow", Some(()), child)?;
        }
        if_understood("workflow", drafts[0].to_plan(&catalogue), own)
    }
}

pub(crate) fn if_understood<T>(
    what: &'static str,
    built: Option<T>,
    report: Report,
) -> Result<T, RestoreError> {
    let found = report.finish();
    let unreadable = found
        .iter()
        .find(|one| rules::by_code(one.code).is_some_and(|rule| rule.weight == Weight::Unreadable));
    built.filter(|_| unreadable.is_none()).ok_or_else(|| {
        let cause = unreadable.or(found.first());
        let cause = cause.map(|one| format!("line {}: {}", one.line, one.message));
        let cause = cause.unwrap_or_default();
        RestoreError { what, cause }
    })
}
