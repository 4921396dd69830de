//! The project folder and the store that a command works on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_runtime::{Error, ProjectFiles};
use interlock_store::{EmbeddedStore, MemoryStore, Store, StoreError};

use crate::announcement::Announcement;
use crate::args::Options;
use crate::database::Database;
use crate::failure::Failure;

const DEFAULT_STORE: &str = ".interlock";
const SETTINGS: &str = "interlock.yaml";

pub struct Folders {
    project: PathBuf,
    store: Place,
}

/// Where the store is.
enum Place {
    Folder { path: PathBuf, is_named: bool },
    Database(Box<Database>),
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
        let project = options.project.clone().unwrap_or_else(|| ".".into());
        let store = match &options.store {
            Some(url) if is_address(url) => {
                Place::Database(Database::at(&url.to_string_lossy())?.into())
            }
            named => Place::Folder {
                path: named.clone().unwrap_or_else(|| project.join(DEFAULT_STORE)),
                is_named: named.is_some(),
            },
        };
        Ok(Self { project, store })
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    pub fn read_project(&self) -> Result<ProjectFiles, Failure> {
        Ok(ProjectFiles::read(self.project())?)
    }

    /// Where there is none and none is made, it reads as empty.
    pub async fn open_store(&self, if_missing: IfMissing) -> Result<Opened, Failure> {
        self.check_paths(if_missing)?;
        match &self.store {
            Place::Folder { path, .. } => self.open_folder(path, if_missing),
            Place::Database(database) => Ok(Opened::Store(database.join(if_missing).await?)),
        }
    }

    /// Waits for its turn at the store, and holds it until the result is dropped.
    fn open_folder(&self, store: &Path, if_missing: IfMissing) -> Result<Opened, Failure> {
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
        let folder = store.to_owned();
        match EmbeddedStore::open_unless(store, move || Announcement::find(&folder).is_some()) {
            Err(busy @ StoreError::Busy { .. }) => Ok(Opened::Served(self.server().ok_or(busy)?)),
            opened => Ok(Opened::Store(Arc::new(opened?))),
        }
    }

    /// A mistyped path must not pass for "no runs", or get a store of its own.
    pub fn check_paths(&self, if_missing: IfMissing) -> Result<(), Failure> {
        let missing = match &self.store {
            Place::Folder { path, is_named } if !path.exists() => Some((path, *is_named)),
            Place::Folder { .. } | Place::Database(_) => None,
        };
        if !self.project.is_dir() || matches!(missing, Some((_, false))) && !self.is_in_project() {
            return Err(Error::NoProject(self.project.clone()).into());
        }
        match missing {
            Some((store, true)) if if_missing == IfMissing::NoRuns => Err(Failure::Usage(format!(
                "there is no store at {}; correct --store or INTERLOCK_STORE, or make it with a first `interlock run`",
                store.display()
            ))),
            _ => Ok(()),
        }
    }

    /// No server holds a database: every command is one more node there.
    pub fn server(&self) -> Option<Announcement> {
        Announcement::find(self.store_folder()?)
    }

    /// Outside any project it is in none other, either.
    pub fn is_in_another_project_than(&self, other: &Path) -> bool {
        self.is_in_project() && self.project().canonicalize().ok() != other.canonicalize().ok()
    }

    fn is_in_project(&self) -> bool {
        self.project().join(SETTINGS).exists()
    }

    pub fn database(&self) -> Option<&Database> {
        match &self.store {
            Place::Database(database) => Some(database),
            Place::Folder { .. } => None,
        }
    }

    pub fn store_folder(&self) -> Option<&Path> {
        match &self.store {
            Place::Folder { path, .. } => Some(path),
            Place::Database(_) => None,
        }
    }
}

/// A URL of any kind, or libpq's `name=value` form. It may hold a password, so it must not be
/// repeated, nor become a folder's name.
pub fn is_address(word: impl AsRef<OsStr>) -> bool {
    let word = word.as_ref().to_string_lossy();
    ["://", "password="].iter().any(|sign| word.contains(sign))
        || ["postgres:", "postgresql:"]
            .iter()
            .any(|start| word.starts_with(start))
}
