//! A project: its files, and what an engine runs under.

mod references;
mod scenario_files;
mod skill_folders;
mod snapshot;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_skills::Shelf;
use interlock_spec::{
    Catalogue, Checked, CheckedSkills, Diagnostic, Plan, Settings, SkillFile, Skills, Skipped,
    Sources, check, check_skills,
};

pub use self::scenario_files::ScenarioFiles;
use self::skill_folders::SkillFolders;
pub(crate) use self::snapshot::Snapshot;
use crate::Error;
use crate::error::listed;

const MAX_FINDINGS: usize = 20;

/// A project's files, and what the checker made of them.
pub struct ProjectFiles {
    pub sources: Sources,
    pub checked: Checked,
    pub skill_files: Vec<SkillFile>,
    /// An error here skips a skill, and stops nothing else.
    pub skills: CheckedSkills,
    skill_folders: Arc<SkillFolders>,
    folder: PathBuf,
}

/// What an engine runs under.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) sources: Arc<Sources>,
    pub(crate) settings: Settings,
    pub(crate) catalogue: Arc<Catalogue>,
    /// The stable version of each workflow.
    plans: Option<BTreeMap<String, Arc<Plan>>>,
    /// Lowest first.
    pub(crate) versions: BTreeMap<String, Vec<Arc<Plan>>>,
    pub(crate) skills: Arc<Skills>,
    pub(crate) skipped_skills: Arc<[Skipped]>,
    /// As they were when the skills were read.
    skill_folders: Arc<SkillFolders>,
    /// What the paths in its files start from.
    pub(crate) folder: PathBuf,
}

impl ProjectFiles {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        Snapshot::take(folder).map(Snapshot::check)
    }

    pub fn check(sources: Sources) -> Self {
        Self {
            checked: check(&sources),
            sources,
            skill_files: Vec::new(),
            skills: CheckedSkills::default(),
            skill_folders: Arc::default(),
            folder: ".".into(),
        }
    }

    /// Checks these skills, in place of any that it had.
    pub fn with_skills(mut self, files: Vec<SkillFile>) -> Self {
        self.skills = check_skills(&files, &self.checked);
        self.skill_files = files;
        self
    }

    /// Those of the settings, tools and workflows, and then those of the skills.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.checked
            .diagnostics
            .iter()
            .chain(&self.skills.diagnostics)
    }

    /// Needs sound settings and tools. A broken workflow stops new runs, but not those under way.
    pub fn project(&self) -> Result<Project, Error> {
        let Checked {
            settings: Some(settings),
            catalogue: Some(catalogue),
            plans,
            versions,
            ..
        } = &self.checked
        else {
            return Err(Error::ProjectFailsCheck);
        };
        Ok(Project {
            sources: Arc::new(self.sources.clone()),
            settings: settings.clone(),
            catalogue: catalogue.clone(),
            plans: plans.clone(),
            versions: versions.clone(),
            skills: self.skills.skills.clone(),
            skipped_skills: self.skills.skipped.as_slice().into(),
            skill_folders: self.skill_folders.clone(),
            folder: self.folder.clone(),
        })
    }

    /// The project if every file passes, and otherwise the first errors.
    pub(crate) fn sound_project(&self) -> Result<Project, Vec<String>> {
        let project = self.project().ok().filter(|it| it.plans.is_some());
        project.ok_or_else(|| {
            let errors = self.checked.diagnostics.iter().filter(|it| it.is_error());
            let tell = |error| tell(error, &self.sources.settings.path);
            errors.take(MAX_FINDINGS).map(tell).collect()
        })
    }
}

/// A message about the settings may quote them, and they may hold a secret.
fn tell(error: &Diagnostic, settings_path: &str) -> String {
    let message = match error.file == settings_path {
        true => "`interlock check` shows what is wrong here",
        false => &error.message,
    };
    format!("{}:{}: {}: {message}", error.file, error.line, error.code)
}

impl Project {
    /// Its store must then have a folder, in which the tokens that replace them are kept.
    pub fn has_refresh_tokens(&self) -> bool {
        let backends = self.settings.backends.values();
        (backends.flat_map(|it| &it.oauth2)).any(|it| it.refresh_token.is_some())
    }

    /// Reads and checks a folder. An error in any file but a skill's is an error here.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let files = ProjectFiles::read(folder.as_ref())?;
        files.sound_project().map_err(Error::BadProject)
    }

    /// For an engine that only reads the store and keeps its tokens. It can drive no run.
    pub fn absent() -> Self {
        Self {
            sources: Arc::default(),
            settings: Settings::default(),
            catalogue: Catalogue::empty(),
            plans: None,
            versions: BTreeMap::new(),
            skills: Arc::default(),
            skipped_skills: Arc::default(),
            skill_folders: Arc::default(),
            folder: ".".into(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn skills(&self) -> &Arc<Skills> {
        &self.skills
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The version that interlock.yaml names as stable.
    pub fn plan(&self, workflow: &str) -> Result<&Arc<Plan>, Error> {
        let plans = self.plans.as_ref().ok_or(Error::ProjectFailsCheck)?;
        plans.get(workflow).ok_or_else(|| {
            let name = workflow.to_owned();
            match plans.values().find(|plan| plan.member(workflow).is_some()) {
                Some(parent) => Error::ChildOnly {
                    name,
                    parent: parent.name.clone(),
                },
                None => Error::UnknownWorkflow {
                    name,
                    known: listed(plans.keys()),
                },
            }
        })
    }

    pub(crate) fn shelf(&self) -> Shelf {
        Shelf::new(
            self.skills.clone(),
            !self.skipped_skills.is_empty(),
            &self.settings,
            &self.catalogue,
            self.stable_plans(),
        )
    }

    pub(crate) fn stable_plans(&self) -> impl Iterator<Item = &Arc<Plan>> {
        self.plans.iter().flat_map(BTreeMap::values)
    }

    pub(crate) fn version(&self, workflow: &str, version: &str) -> Result<&Arc<Plan>, Error> {
        let plans = &self.versions[&self.plan(workflow)?.name];
        let plan = plans.iter().find(|plan| plan.version == version);
        plan.ok_or_else(|| Error::UnknownVersion {
            workflow: workflow.to_owned(),
            version: version.to_owned(),
            known: listed(plans.iter().map(|plan| &plan.version)),
        })
    }
}
