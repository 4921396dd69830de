//! Checks a project's skills together. One with an error is skipped, and the others load.

mod choice;
mod links;
mod naming;
mod restore;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

pub use self::restore::restore_skills;
use crate::load::{self, SkillDraft};
use crate::report::Report;
use crate::rules::Rule;
use crate::rules::{
    incompatible, long_body, long_cue, lost_restriction, no_examples, off_format, overlap,
    unenforceable, unknown_workflow,
};
use crate::{Catalogue, Checked, Diagnostic, Settings, Skill, Skills, SourceFile};

/// The origin of the skills in the project's own folder.
pub const OWN_ORIGIN: &str = "project";
pub const MAX_REFERENCES: usize = 200;
/// For one file. Others show once these are mended.
const MAX_WARNINGS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SkillFile {
    pub file: SourceFile,
    /// `project`, or the name of a library.
    pub origin: String,
    /// The folders between the origin's and the skill's own.
    pub group: String,
    /// The files that may be read on demand, from the skill's folder.
    pub references: BTreeSet<String>,
}

impl SkillFile {
    /// One of the project's own, with no references.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        let (path, text) = (path.into(), text.into());
        Self {
            file: SourceFile { path, text },
            origin: OWN_ORIGIN.to_owned(),
            ..Self::default()
        }
    }

    /// Gives a skill what its own text does not say.
    fn place(&self, skill: &mut Skill, name: &str) {
        skill.name = name.to_owned();
        skill.origin = self.origin.clone();
        skill.group = self.group.clone();
        skill.references = (self.references.iter().take(MAX_REFERENCES).cloned()).collect();
    }
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CheckedSkills {
    /// File by file, and in each by line.
    pub diagnostics: Vec<Diagnostic>,
    pub skills: Arc<Skills>,
    /// Not among them: a skill that is shadowed, or a version that is not in service.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    pub path: String,
    pub cause: String,
}

impl CheckedSkills {
    /// For a file or folder that the caller could not read. A file should also have been checked,
    /// with no text, so that no other skill takes its place.
    pub fn note_unreadable(&mut self, path: &str, cause: &str) {
        self.diagnostics.retain(|found| found.file != path);
        self.skipped.retain(|skipped| skipped.path != path);
        let found = Diagnostic::unreadable_skill(path, cause);
        self.skipped.push(Skipped {
            path: path.to_owned(),
            cause: format!("{} [{}]", found.message, found.code),
        });
        self.diagnostics.push(found);
    }
}

/// One file on its way through the check.
pub(crate) struct Candidate<'a> {
    pub file: &'a SkillFile,
    pub report: Report,
    pub name: String,
    /// What its folder suggests, where its `name` cannot be read.
    pub other_names: BTreeSet<String>,
    /// `None` if its own text has an error.
    pub draft: Option<SkillDraft>,
    /// Why it is skipped, where the fault is another file's.
    pub hindrance: Option<String>,
}

impl Candidate<'_> {
    /// At its `name`, unless its own text has an error already.
    pub fn report_name(&mut self, rule: &Rule, message: String) {
        if let Some(draft) = &self.draft {
            self.report
                .add(rule, draft.key("name"), message)
                .help(rule.mend);
        }
    }

    pub fn is_sound(&self) -> bool {
        self.draft.is_some() && self.hindrance.is_none() && self.report.faults().is_empty()
    }
}

/// By name, the file that is to serve, whether or not it can.
pub(crate) type Chosen = BTreeMap<String, usize>;

pub fn check_skills(files: &[SkillFile], project: &Checked) -> CheckedSkills {
    let (Some(settings), Some(catalogue)) = (&project.settings, &project.catalogue) else {
        let skipped = files.iter().map(|skill| Skipped {
            path: skill.file.path.clone(),
            cause: "interlock.yaml or tools.yaml has an error".to_owned(),
        });
        return CheckedSkills {
            skipped: skipped.collect(),
            ..CheckedSkills::default()
        };
    };
    let mut all: Vec<_> = files.iter().map(|file| open(file, catalogue)).collect();
    let mut checked = CheckedSkills {
        diagnostics: choice::check_pins(&mut all, &settings.skills.versions),
        ..CheckedSkills::default()
    };
    let chosen = check_together(&mut all, settings, project);
    let mut skills = Skills::new();
    for (at, candidate) in all.into_iter().enumerate() {
        let serves = candidate.is_sound() && chosen.get(&candidate.name) == Some(&at);
        let mut found = candidate.report.finish_briefly();
        let mut warnings = 0..MAX_WARNINGS;
        found.retain(|one| one.is_error() || warnings.next().is_some());
        let error = found.iter().find(|one| one.is_error());
        let error = error.map(|one| format!("line {}: {} [{}]", one.line, one.message, one.code));
        let path = candidate.file.file.path.clone();
        let cause = error.or(candidate.hindrance);
        (checked.skipped).extend(cause.map(|cause| Skipped { path, cause }));
        checked.diagnostics.extend(found);
        if let Some(draft) = candidate.draft.filter(|_| serves) {
            skills.insert(candidate.name, Arc::new(draft.skill));
        }
    }
    checked.skills = Arc::new(skills);
    checked
}

fn open<'a>(file: &'a SkillFile, catalogue: &Catalogue) -> Candidate<'a> {
    let mut report = Report::new(&file.file.path, &file.file.text);
    let folder = Path::new(&file.file.path).parent();
    let folder = folder.and_then(Path::file_name).unwrap_or_default();
    let (folder, text) = (folder.to_string_lossy(), report.text());
    let mut draft = load::skill(&mut report, &folder, catalogue);
    let (name, other_names) = naming::names(draft.as_ref(), &text, &folder);
    if let Some(draft) = &mut draft {
        off_format::check_references(&mut report, draft, file.references.len());
        file.place(&mut draft.skill, &name);
    }
    Candidate {
        file,
        name,
        other_names,
        draft: draft.filter(|_| report.faults().is_empty()),
        report,
        hindrance: None,
    }
}

fn check_together(all: &mut [Candidate], settings: &Settings, project: &Checked) -> Chosen {
    let chosen = choice::choose(all, &settings.skills.versions);
    let names = all
        .iter()
        .flat_map(|one| one.other_names.iter().chain([&one.name]));
    let names = BTreeSet::from_iter(names.cloned());
    let versions = chosen.iter().filter_map(|(name, at)| {
        let draft = all[*at].draft.as_ref()?;
        Some((name.clone(), draft.skill.version.clone()))
    });
    let versions = BTreeMap::from_iter(versions);
    for at in chosen.values() {
        let candidate = &mut all[*at];
        let (report, Some(draft)) = (&mut candidate.report, &candidate.draft) else {
            continue;
        };
        let mut plans = &[][..];
        if let Some(workflow) = &draft.skill.workflow {
            match project.versions.get(workflow) {
                Some(versions) => plans = versions,
                None if project.plans.is_some() => {
                    unknown_workflow::check_skill(report, draft, project.versions.keys());
                }
                None => candidate.hindrance = Some("the workflows have an error".to_owned()),
            }
        }
        unenforceable::check_workflow(report, draft, plans);
        incompatible::check(report, draft, plans, &names, &versions);
        lost_restriction::check_excludes(report, draft, &names);
    }
    links::link(all, &chosen, &names);
    let serving = chosen.values().copied().filter(|at| all[*at].is_sound());
    let serving: Vec<_> = serving.collect();
    for at in &serving {
        let Candidate { report, draft, .. } = &mut all[*at];
        if let Some(draft) = draft {
            long_cue::check(report, draft);
            long_body::check(report, draft);
            no_examples::check(report, draft);
        }
    }
    overlap::check(all, &serving);
    chosen
}

/// As semantic versioning orders it, with `2` and `v2.1` read as `2.0.0` and `2.1.0`.
pub(crate) fn version_of(text: &str) -> Option<semver::Version> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let mut readings = ["", ".0", ".0.0"].into_iter();
    readings.find_map(|zeros| format!("{text}{zeros}").parse().ok())
}
