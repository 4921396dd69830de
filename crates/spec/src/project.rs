//! Checks a whole project.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::load::{self, Draft, Toolbox};
use crate::report::Report;
use crate::rules::{self, repeated_name, unknown_backend, unknown_workflow};
use crate::{Catalogue, Diagnostic, Plan, Settings};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    /// How findings name the file.
    pub path: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    pub settings: SourceFile,
    pub tools: Option<SourceFile>,
    pub workflows: Vec<SourceFile>,
}

impl Sources {
    pub(crate) fn files(&self) -> impl Iterator<Item = &SourceFile> {
        let shared = [&self.settings].into_iter().chain(&self.tools);
        shared.chain(&self.workflows)
    }
}

#[derive(Debug)]
pub struct Checked {
    /// File by file, and in each by line.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if its file has an error.
    pub settings: Option<Settings>,
    /// `None` if its file has an error.
    pub catalogue: Option<Arc<Catalogue>>,
    /// By name. `None` if any file has an error.
    pub plans: Option<BTreeMap<String, Arc<Plan>>>,
}

pub fn check(sources: &Sources) -> Checked {
    let mut settings_report = open(&sources.settings);
    let (settings_tree, settings) = load::settings(&mut settings_report);
    let settings = settings.filter(|_| settings_report.faults().is_empty());

    let mut tools_report = open(sources.tools.as_ref().unwrap_or(&SourceFile::default()));
    let (toolbox, catalogue) = load::catalogue(&mut tools_report);
    unknown_backend::check(&mut tools_report, &toolbox.tree, &settings_tree);
    let catalogue = catalogue.filter(|_| tools_report.faults().is_empty());

    let (workflow_reports, drafts) = check_workflows(&sources.workflows, &toolbox);
    let reports = [settings_report, tools_report].into_iter();
    let reports = reports.chain(workflow_reports);
    let diagnostics: Vec<_> = reports.flat_map(Report::finish_briefly).collect();

    let passed = !diagnostics.iter().any(Diagnostic::is_error);
    let plans = catalogue.as_ref().filter(|_| passed).and_then(|catalogue| {
        let plans = drafts.into_iter().map(|draft| draft.into_plan(catalogue));
        let named = plans.map(|plan| plan.map(|plan| (plan.name.clone(), plan)));
        named.collect()
    });
    Checked {
        diagnostics,
        settings,
        catalogue,
        plans,
    }
}

fn open(file: &SourceFile) -> Report {
    Report::new(&file.path, &file.text)
}

fn check_workflows<'a>(
    files: &[SourceFile],
    toolbox: &'a Toolbox,
) -> (Vec<Report>, Vec<Draft<'a>>) {
    let mut reports: Vec<_> = files.iter().map(open).collect();
    let mut drafts = Vec::new();
    for report in &mut reports {
        let draft = load::workflow(report, toolbox);
        rules::check_order(report, &draft);
        drafts.push(draft);
    }
    repeated_name::check_workflows(&mut reports, &drafts);
    unknown_workflow::check(&mut reports, &drafts);
    (reports, drafts)
}
