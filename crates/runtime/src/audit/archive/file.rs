//! Where archives are, and reading and replacing one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use interlock_audit::{StoredStreams, StreamName, verify_archive};

use super::draft::Draft;
use crate::audit::prover::Prover;
use crate::cluster::need_turn;
use crate::{Error, Journal, Project};

const IN_THE_STORE: &str = "archive";

/// The folder that today's settings name, if they do. It is never stored, since a project may be
/// moved or copied.
#[derive(Default)]
pub(crate) struct Shelf(Option<PathBuf>);

/// What a file and the store have of some streams between them.
pub(in crate::audit) struct Fetched {
    /// It lacks those that an erasure has taken from the file, if the store was restored since.
    pub whole: BTreeMap<StreamName, Vec<Vec<u8>>>,
    pub is_any_in_the_file: bool,
    /// Those that the file's streams are under.
    pub seals: BTreeSet<u64>,
}

pub(in crate::audit) struct Archive {
    pub name: String,
    pub folder: PathBuf,
    is_in_the_store: bool,
}

impl Shelf {
    pub fn of(project: &Project) -> Self {
        let named = project.settings.archive.folder.as_ref();
        let folder = named.map(|folder| project.folder.join(folder));
        Self(folder.map(|folder| std::path::absolute(&folder).unwrap_or(folder)))
    }

    /// Where a store keeps its archives while the settings name no folder.
    pub fn within(store: &Path) -> PathBuf {
        store.join(IN_THE_STORE)
    }

    pub fn outside(self) -> Option<PathBuf> {
        self.0
    }

    pub fn is_outside(&self) -> bool {
        self.0.is_some()
    }

    /// For work that was begun with a folder named: a command that reads no project knows none.
    pub fn need_outside(&self) -> Result<(), Error> {
        let problem = "it needs the folder that `archive.folder` named. Run `interlock resume` in the project, with that setting";
        match self.is_outside() {
            true => Ok(()),
            false => Err(Error::Unfinished(problem.to_owned())),
        }
    }

    pub fn folder(&self, journal: &Journal) -> Result<PathBuf, Error> {
        let own = || journal.store.folder().map(Self::within);
        self.0.clone().or_else(own).ok_or_else(|| Error::BadText {
            what: "store",
            problem: "has no folder for archives; set `archive.folder` in interlock.yaml"
                .to_owned(),
        })
    }

    /// Where a new one goes.
    pub(in crate::audit) fn archive(
        &self,
        journal: &Journal,
        name: &str,
    ) -> Result<Archive, Error> {
        Ok(Archive {
            name: name.to_owned(),
            folder: self.folder(journal)?,
            is_in_the_store: self.0.is_none(),
        })
    }

    /// The store's own folder has those from before the settings named another. It gives none only
    /// for one that was said to be destroyed, and one that is here is not, whatever was said.
    pub(in crate::audit) fn copies(
        &self,
        journal: &Journal,
        name: &str,
        is_destroyed: bool,
    ) -> Result<Vec<Archive>, Error> {
        let mut copies = vec![self.archive(journal, name)?];
        let missing = copies[0].missing();
        if self.is_outside() {
            copies.extend(Self::default().archive(journal, name).ok());
        }
        copies.retain(|copy| !is_absent(&copy.path()));
        match copies.is_empty() && !is_destroyed {
            true => Err(missing),
            false => Ok(copies),
        }
    }
}

fn is_absent(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

impl Archive {
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    pub fn draft_path(&self) -> PathBuf {
        self.path().with_extension("draft")
    }

    /// Not where its whole folder is missing, as when a disk is not mounted.
    pub fn is_lost(&self) -> bool {
        (self.is_in_the_store || self.folder.is_dir())
            // In this order, a draft that takes its name meanwhile is not missed.
            && is_absent(&self.draft_path())
            && is_absent(&self.path())
    }

    /// Puts the draft in its place, if there is one.
    pub fn publish(&self) -> Result<(), Error> {
        self.change_folder(fs::rename(self.draft_path(), self.path()))
    }

    pub fn discard_draft(&self) -> Result<(), Error> {
        self.change_folder(fs::remove_file(self.draft_path()))
    }

    fn change_folder(&self, outcome: io::Result<()>) -> Result<(), Error> {
        match outcome {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(())
            }
            outcome => outcome
                .and_then(|()| File::open(&self.folder)?.sync_all())
                .map_err(|cause| self.unwritable(cause)),
        }
    }

    pub fn verify(&self) -> Result<(), Error> {
        let verified = verify_archive(self.open()?).map_err(|flaw| self.damaged(flaw))?;
        match verified.archive {
            Some(name) if name == self.name => Ok(()),
            _ => Err(self.needed("another file has its name".to_owned())),
        }
    }

    /// The records of these streams, each from the store if that has it, and otherwise from here.
    pub async fn fetch(
        &self,
        journal: &Journal,
        streams: &BTreeSet<StreamName>,
    ) -> Result<Fetched, Error> {
        self.verify()?;
        let mut found = BTreeMap::new();
        for name in streams {
            found.insert(*name, journal.store.read(&name.to_string()).await?);
        }
        let (mut reader, mut prover) = (self.read()?, Prover::up_to(journal, u64::MAX));
        let (mut is_any_in_the_file, mut seals) = (false, BTreeSet::new());
        while let Some((line, records)) = reader.next_stream().map_err(|flaw| self.damaged(flaw))? {
            seals.extend(line.sealed.iter().map(|it| it.seal));
            let Some(stored) = found.get_mut(&line.name) else {
                continue;
            };
            is_any_in_the_file = true;
            // Anyone can sign a file, so only what the store's own seals have is taken from it.
            let own_line = prover.line_of(line.name).await?;
            if own_line.sealed.starts_with(&line.sealed) {
                let pairs = stored.iter_mut().zip(records);
                let dropped = pairs.filter(|(own, _)| own.is_empty());
                dropped.for_each(|(own, archived)| *own = archived);
            }
            if stored.iter().any(Vec::is_empty) {
                return Err(self.needed(format!("its {} is not this store's", line.name)));
            }
        }
        found.retain(|_, stored| !stored.iter().any(Vec::is_empty));
        Ok(Fetched {
            whole: found,
            is_any_in_the_file,
            seals,
        })
    }

    pub async fn write_without(
        &self,
        journal: &Journal,
        streams: &BTreeSet<StreamName>,
        seals: BTreeSet<u64>,
    ) -> Result<(), Error> {
        // Under a name of its own, and after any other is gone: a node that stalled with a
        // finished draft must not put back what has been erased since.
        let name = format!("{}.draft", hex::encode(rand::random::<[u8; 6]>()));
        let path = self.path().with_extension(name);
        self.discard_all_drafts()?;
        let write = async {
            let mut draft = Draft::begin(journal, self, &path, journal.cut().await?, seals).await?;
            let mut reader = self.read()?;
            while let Some((line, records)) =
                reader.next_stream().map_err(|flaw| self.damaged(flaw))?
            {
                if !streams.contains(&line.name) {
                    draft.add(&line, &records)?;
                }
            }
            draft.finish()?;
            need_turn().await?;
            let renamed = fs::rename(&path, self.path());
            renamed.map_err(|cause| self.unwritable(cause))
        };
        match write.await {
            Ok(()) => self.change_folder(Ok(())),
            Err(error) => self.change_folder(fs::remove_file(&path)).and(Err(error)),
        }
    }

    fn discard_all_drafts(&self) -> Result<(), Error> {
        let own = self.path();
        let files = fs::read_dir(&self.folder).map_err(|cause| self.unwritable(cause))?;
        for file in files {
            let path = file.map_err(|cause| self.unwritable(cause))?.path();
            if path.file_prefix() == own.file_prefix() && path.extension() == Some("draft".as_ref())
            {
                self.change_folder(fs::remove_file(path))?;
            }
        }
        Ok(())
    }

    pub fn need_there(&self) -> Result<(), Error> {
        // Opening a pipe would wait for ever.
        match self.path().is_file() {
            true => Ok(()),
            false => Err(self.missing()),
        }
    }

    fn read(&self) -> Result<StoredStreams<BufReader<File>>, Error> {
        StoredStreams::open(self.open()?).map_err(|flaw| self.damaged(flaw))
    }

    fn open(&self) -> Result<BufReader<File>, Error> {
        self.need_there()?;
        let file = File::open(self.path())
            .map_err(|cause| self.needed(format!("it cannot be read ({cause})")))?;
        Ok(BufReader::new(file))
    }

    fn missing(&self) -> Error {
        self.needed("it is not there".to_owned())
    }

    fn damaged(&self, flaw: interlock_audit::Flaw) -> Error {
        self.needed(format!("it does not verify ({flaw})"))
    }

    fn needed(&self, problem: String) -> Error {
        let path = self.path();
        Error::ArchiveNeeded { path, problem }
    }

    pub fn unwritable(&self, cause: impl ToString) -> Error {
        let (path, cause) = (self.path(), cause.to_string());
        Error::ArchiveUnwritable { path, cause }
    }
}
