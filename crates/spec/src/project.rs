//! Checks a whole project.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::load::{self, Draft, Toolbox};
use crate::report::Report;
use crate::rules::{self, repeated_name, unclear_version, unknown_backend, unknown_workflow};
use crate::yaml::Node;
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
    /// `None` if its file has an error, other than in what it says of the workflow files.
    pub settings: Option<Settings>,
    /// `None` if its file has an error.
    pub catalogue: Option<Arc<Catalogue>>,
    /// The stable version of each workflow that can be started, by name. `None` if any file has an error.
    pub plans: Option<BTreeMap<String, Arc<Plan>>>,
    /// Every version of each workflow, lowest first. Empty if `plans` is `None`.
    pub versions: BTreeMap<String, Vec<Arc<Plan>>>,
}

impl Checked {
    /// As `plans`, and with those that run only as children.
    pub fn workflows(&self) -> BTreeMap<&str, &Arc<Plan>> {
        let parents = self.versions.values().flatten();
        let children = parents.flat_map(|plan| plan.children.iter().map(|child| &child.plan));
        let all = children.chain(self.plans.iter().flat_map(BTreeMap::values));
        all.map(|plan| (plan.name.as_str(), plan)).collect()
    }
}

pub fn check(sources: &Sources) -> Checked {
    let mut settings_report = open(&sources.settings);
    let (settings_tree, settings) = load::settings(&mut settings_report);
    let settings = settings.filter(|_| settings_report.faults().is_empty());

    let mut tools_report = open(sources.tools.as_ref().unwrap_or(&SourceFile::default()));
    let (toolbox, catalogue) = load::catalogue(&mut tools_report);
    unknown_backend::check(&mut tools_report, &toolbox.tree, &settings_tree);
    let catalogue = catalogue.filter(|_| tools_report.faults().is_empty());

    let (mut workflow_reports, drafts) =
        check_workflows(&sources.workflows, &toolbox, &settings_tree);
    // These leave `settings` standing: runs under way need it, whatever became of their files.
    unknown_workflow::check_settings(&mut settings_report, &settings_tree, &drafts);
    if let Some(settings) = &settings {
        rules::unfit_webhook::check_inputs(&mut settings_report, &settings_tree, settings, &drafts);
        rules::idle_wake::check(&mut workflow_reports, &drafts, &settings_tree);
    }
    unclear_version::check(
        &mut settings_report,
        &settings_tree,
        &mut workflow_reports,
        &drafts,
    );
    let reports = [settings_report, tools_report].into_iter();
    let reports = reports.chain(workflow_reports);
    let mut diagnostics: Vec<_> = reports.flat_map(Report::finish_briefly).collect();
    Diagnostic::drop_echoes(&mut diagnostics);

    let passed = !diagnostics.iter().any(Diagnostic::is_error);
    let sound = catalogue.as_ref().filter(|_| passed);
    let versions = sound.and_then(|catalogue| versions(drafts, catalogue));
    let plans = versions.as_ref().zip(settings.as_ref()).and_then(stable);
    Checked {
        diagnostics,
        settings,
        catalogue,
        versions: versions.filter(|_| plans.is_some()).unwrap_or_default(),
        plans,
    }
}

type Versions = BTreeMap<String, Vec<Arc<Plan>>>;

fn versions(mut drafts: Vec<Rc<Draft>>, catalogue: &Arc<Catalogue>) -> Option<Versions> {
    drafts.retain(|draft| !draft.is_child_only());
    drafts.sort_by_cached_key(|draft| draft.version());
    let mut versions = Versions::new();
    for draft in drafts {
        let plan = draft.to_plan(catalogue)?;
        versions.entry(plan.name.clone()).or_default().push(plan);
    }
    Some(versions)
}

fn stable((versions, settings): (&Versions, &Settings)) -> Option<BTreeMap<String, Arc<Plan>>> {
    let chosen = versions.iter().map(|(name, plans)| {
        let rollout = settings.versions.get(name);
        let is_stable = |plan: &&Arc<Plan>| rollout.is_none_or(|r| r.stable == plan.version);
        Some((name.clone(), plans.iter().find(is_stable)?.clone()))
    });
    chosen.collect()
}

fn open(file: &SourceFile) -> Report {
    Report::new(&file.path, &file.text)
}

fn check_workflows<'a>(
    files: &[SourceFile],
    toolbox: &'a Toolbox,
    settings: &Node,
) -> (Vec<Report>, Vec<Rc<Draft<'a>>>) {
    let mut reports: Vec<_> = files.iter().map(open).collect();
    let drafts = load::workflows(&mut reports, toolbox, settings.get("versions"));
    for (report, draft) in reports.iter_mut().zip(&drafts) {
        rules::check_order(report, draft);
    }
    repeated_name::check_workflows(&mut reports, &drafts);
    unknown_workflow::check(&mut reports, &drafts);
    (reports, drafts)
}
