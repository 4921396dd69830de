//! The project folder and the store that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_runtime::{Error, ProjectFiles};
use interlock_store::{EmbeddedStore, MemoryStore, Store, StoreError};

use crate::announcement::Announcement;
use crate::args::Options;
use crate::failure::Failure;

const DEFAULT_STORE: &str = ".interlock";
const SETTINGS: &str = "interlock.yaml";

pub struct Folders {
    project: Option<PathBuf>,
    store: Option<PathBuf>,
}

/// What a command does where there is no store yet.
#[derive(Clone, Copy, PartialEq)]
pub enum IfMissing {
    Make,
    /// As an empty one, wherever it was named.
    Pretend,
    /// As an empty one in a project, and as an error at a path that was named.
    NoRuns,
    Refuse,
}

pub enum Opened {
    Store(Arc<dyn Store>),
    Served(Announcement),
}

impl Folders {
    pub fn new(options: &Options) -> Result<Self, Failure> {
        // An address may hold a password, so it is never repeated.
        if options.store.as_deref().is_some_and(is_address) {
            return Err(Failure::Usage(
                "a PostgreSQL store, or any other at a URL, is not in this version; \
                 name a folder with --store or INTERLOCK_STORE"
                    .to_owned(),
            ));
        }
        Ok(Self {
            project: options.project.clone(),
            store: options.store.clone(),
        })
    }

    pub fn project(&self) -> &Path {
        self.project.as_deref().unwrap_or(Path::new("."))
    }

    pub fn read_project(&self) -> Result<ProjectFiles, Failure> {
        Ok(ProjectFiles::read(self.project())?)
    }

    /// Waits for its turn at the store, and holds it until the result is dropped. Where there is none
    /// and none is made, it reads as empty.
    pub fn open_store(&self, if_missing: IfMissing) -> Result<Opened, Failure> {
        let store = self.store();
        self.check_paths(if_missing)?;
        let is_empty = store.read_dir().is_ok_and(|mut all| all.next().is_none());
        let is_missing = is_empty || store.try_exists().is_ok_and(|exists| !exists);
        match if_missing {
            IfMissing::Pretend | IfMissing::NoRuns if is_missing => {
                return Ok(Opened::Store(Arc::new(MemoryStore::default())));
            }
            IfMissing::Refuse if is_missing => {
                return Err(Failure::Usage(format!(
                    "there is no store at {}, so nothing was done; name the one in use with --store or INTERLOCK_STORE, or its server with --server",
                    store.display()
                )));
            }
            _ => {}
        }
        let folder = store.clone();
        match EmbeddedStore::open_unless(&store, move || Announcement::find(&folder).is_some()) {
            Err(busy @ StoreError::Busy { .. }) => Ok(Opened::Served(self.server().ok_or(busy)?)),
            opened => Ok(Opened::Store(Arc::new(opened?))),
        }
    }

    /// A mistyped path must not pass for "no runs", or get a store of its own.
    pub fn check_paths(&self, if_missing: IfMissing) -> Result<(), Failure> {
        let is_missing = !self.store().exists();
        if !self.project().is_dir() || is_missing && self.store.is_none() && !self.is_in_project() {
            return Err(Error::NoProject(self.project().to_owned()).into());
        }
        match &self.store {
            Some(store) if is_missing && if_missing == IfMissing::NoRuns => {
                Err(Failure::Usage(format!(
                    "there is no store at {}; correct --store or INTERLOCK_STORE, or make it with a first `interlock run`",
                    store.display()
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn server(&self) -> Option<Announcement> {
        Announcement::find(&self.store())
    }

    /// Outside any project it is in none other, either.
    pub fn is_in_another_project_than(&self, other: &Path) -> bool {
        self.is_in_project() && self.project().canonicalize().ok() != other.canonicalize().ok()
    }

    fn is_in_project(&self) -> bool {
        self.project().join(SETTINGS).exists()
    }

    pub fn store(&self) -> PathBuf {
        let default = || self.project().join(DEFAULT_STORE);
        self.store.clone().unwrap_or_else(default)
    }
}

fn is_address(store: &Path) -> bool {
    store.to_string_lossy().contains("://")
}
