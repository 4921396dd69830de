//! The project folder and the store that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_runtime::{Error, Host, Journal, ProjectFiles};
use interlock_store::{EmbeddedStore, MemoryStore, Store};

use crate::args::Options;
use crate::failure::Failure;

const DEFAULT_STORE: &str = ".interlock";
const SETTINGS: &str = "interlock.yaml";

pub struct Folders {
    project: Option<PathBuf>,
    store: Option<PathBuf>,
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

    /// Waits for its turn at the store, and holds it until the result is dropped.
    pub fn open_or_make_store(&self) -> Result<Arc<dyn Store>, Failure> {
        Ok(Arc::new(EmbeddedStore::open(&self.store())?))
    }

    /// Makes nothing on disk: a store that is not there yet reads as empty.
    pub fn open_store_if_any(&self) -> Result<Arc<dyn Store>, Failure> {
        let store = self.store();
        let is_empty = store.read_dir().is_ok_and(|mut all| all.next().is_none());
        if is_empty || store.try_exists().is_ok_and(|exists| !exists) {
            return Ok(Arc::new(MemoryStore::default()));
        }
        self.open_or_make_store()
    }

    /// For commands about earlier runs, where a mistyped path must not pass for "no runs".
    pub fn open_store(&self) -> Result<Arc<dyn Store>, Failure> {
        let project = self.project();
        let is_missing = !self.store().exists();
        if !project.is_dir()
            || is_missing && self.store.is_none() && !project.join(SETTINGS).exists()
        {
            return Err(Error::NoProject(project.to_owned()).into());
        }
        if let Some(store) = self.store.as_ref().filter(|_| is_missing) {
            return Err(Failure::Usage(format!(
                "there is no store at {}; correct --store or INTERLOCK_STORE, or make it with a first `interlock run`",
                store.display()
            )));
        }
        self.open_store_if_any()
    }

    pub async fn journal(&self) -> Result<Journal, Failure> {
        Ok(Journal::open(self.open_store()?, Host::default()).await?)
    }

    fn store(&self) -> PathBuf {
        let default = || self.project().join(DEFAULT_STORE);
        self.store.clone().unwrap_or_else(default)
    }
}

fn is_address(store: &Path) -> bool {
    store.to_string_lossy().contains("://")
}
