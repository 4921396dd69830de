//! Reading a project folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_spec::{
    Catalogue, Checked, Diagnostic, MAX_FILE_BYTES, Plan, Settings, Skills, SourceFile, Sources,
    check,
};
use walkdir::{DirEntry, WalkDir};

use crate::Error;
use crate::error::listed;

const MAX_FINDINGS: usize = 20;

/// A project's files, and what the checker made of them.
pub struct ProjectFiles {
    pub sources: Sources,
    pub checked: Checked,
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
    /// What the paths in its files start from.
    pub(crate) folder: PathBuf,
}

/// A folder's files before they are checked, which is cheap to compare with an earlier look.
#[derive(Clone, PartialEq)]
pub(crate) struct Snapshot {
    folder: PathBuf,
    sources: Sources,
    unreadable: Vec<Diagnostic>,
    rules_are_whole: bool,
}

impl Snapshot {
    pub fn take(folder: &Path) -> Result<Self, Error> {
        if !folder.join("interlock.yaml").exists() {
            return Err(Error::NoProject(folder.to_owned()));
        }
        let mut reader = Reader {
            folder,
            unreadable: Vec::new(),
        };
        let settings = reader.read("interlock.yaml");
        let tools = reader.has("tools.yaml").then(|| reader.read("tools.yaml"));
        Ok(Self {
            folder: folder.to_owned(),
            rules_are_whole: reader.unreadable.is_empty(),
            sources: Sources {
                settings,
                tools,
                workflows: reader.workflows(),
            },
            unreadable: reader.unreadable,
        })
    }

    pub fn holds(&self, sources: &Sources) -> bool {
        self.unreadable.is_empty() && self.sources == *sources
    }

    pub fn check(self) -> ProjectFiles {
        let mut files = ProjectFiles::check(self.sources);
        files.folder = self.folder;
        if !self.unreadable.is_empty() {
            // What the checker says of a project with a file missing would only mislead.
            files.checked.diagnostics = self.unreadable;
            files.checked.plans = None;
            files.checked.versions.clear();
            files.checked.catalogue.take_if(|_| !self.rules_are_whole);
        }
        files
    }
}

impl ProjectFiles {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        Snapshot::take(folder).map(Snapshot::check)
    }

    pub fn check(sources: Sources) -> Self {
        Self {
            checked: check(&sources),
            sources,
            folder: ".".into(),
        }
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
            skills: Arc::default(),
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
    /// Reads and checks a folder. An error in any file is an error here.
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
        plans.get(workflow).ok_or_else(|| Error::UnknownWorkflow {
            name: workflow.to_owned(),
            known: listed(plans.keys()),
        })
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

struct Reader<'a> {
    folder: &'a Path,
    unreadable: Vec<Diagnostic>,
}

impl Reader<'_> {
    /// A dangling link counts, so that it is reported and not taken for an absent file.
    fn has(&self, path: &str) -> bool {
        self.folder.join(path).symlink_metadata().is_ok()
    }

    fn read(&mut self, path: &str) -> SourceFile {
        let text = read_text(&self.folder.join(path)).unwrap_or_else(|cause| {
            self.unreadable
                .push(Diagnostic::unreadable(path, cause.to_string()));
            String::new()
        });
        SourceFile {
            path: path.to_owned(),
            text,
        }
    }

    fn workflows(&mut self) -> Vec<SourceFile> {
        if !self.has("workflows") {
            return Vec::new();
        }
        let mut files = Vec::new();
        let walk = WalkDir::new(self.folder.join("workflows"))
            .follow_links(true)
            .sort_by_file_name();
        for entry in walk
            .into_iter()
            .filter_entry(|entry| !is_hidden(entry.path()))
        {
            match entry {
                Ok(entry) if is_yaml(&entry) => files.push(self.read(&self.relative(entry.path()))),
                Ok(_) => {}
                Err(error) if error.path().is_some_and(is_hidden) => {}
                Err(error) => {
                    let path = self.relative(error.path().unwrap_or(self.folder));
                    self.unreadable
                        .push(Diagnostic::unreadable(&path, error.to_string()));
                }
            }
        }
        files
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(self.folder)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    }
}

/// Editors and macOS leave such files beside the real ones.
fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_yaml(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    entry.file_type().is_file()
        && ["yaml", "yml"]
            .iter()
            .any(|yaml| extension.eq_ignore_ascii_case(yaml))
}

fn read_text(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_BYTES as u64 {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} KiB",
            MAX_FILE_BYTES >> 10
        )));
    }
    io::read_to_string(file.take(MAX_FILE_BYTES as u64))
}
