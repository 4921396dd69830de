//! A file that only its owner can read, that appears whole or not at all, and that replaces none
//! unless it is made to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;

pub struct NewFile {
    draft: NamedTempFile,
    path: PathBuf,
    folder: PathBuf,
    replaces: bool,
}

impl NewFile {
    pub fn at(path: &Path) -> Result<Self, Failure> {
        Self::new(path, false)
    }

    pub fn replacing(path: &Path) -> Result<Self, Failure> {
        Self::new(path, true)
    }

    fn new(path: &Path, replaces: bool) -> Result<Self, Failure> {
        let refuse =
            |problem| Failure::Usage(format!("cannot write {}: {problem}", path.display()));
        if path.exists() && !replaces {
            return Err(refuse(
                "it is there already; remove it, or name another".to_owned(),
            ));
        }
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new(".")).to_owned();
        if !folder.is_dir() {
            return Err(refuse("its folder is not there".to_owned()));
        }
        let draft = NamedTempFile::new_in(&folder);
        Ok(Self {
            draft: draft.map_err(|cause| refuse(cause.kind().to_string()))?,
            path: path.to_owned(),
            folder,
            replaces,
        })
    }

    pub fn keep_with(mut self, bytes: &[u8]) -> Result<(), Failure> {
        let written = self.write_all(bytes);
        written.map_err(Failure::io(format!("write {}", self.path.display())))?;
        self.keep()
    }

    pub fn keep(self) -> Result<(), Failure> {
        let keep = || {
            self.draft.as_file().sync_all()?;
            match self.replaces {
                true => self.draft.persist(&self.path)?,
                false => self.draft.persist_noclobber(&self.path)?,
            };
            File::open(&self.folder)?.sync_all()
        };
        keep().map_err(Failure::io(format!("write {}", self.path.display())))
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}
