//! A database has no folder, so the store's own archives go to the one that the settings name.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::{failure, files_in, refusal};
use crate::audit::Shelf;
use crate::{Error, Project};

pub(super) struct Archives {
    files: Vec<PathBuf>,
    shelf: PathBuf,
}

impl Archives {
    pub fn of(store: &Path, project: &Project) -> Result<Self, Error> {
        let files = files_in(&Shelf::within(store))?;
        let shelf = Shelf::of(project).outside();
        if shelf
            .as_ref()
            .map_or(!files.is_empty(), |shelf| is_inside(shelf, store))
        {
            return Err(refusal(
                "its archives need a new home. In interlock.yaml, set `archive.folder` to a folder outside the store that every node will see",
            ));
        }
        let shelf = shelf.unwrap_or_default();
        Ok(Self { files, shelf })
    }

    /// The originals stay, so that the source is whole until it is retired. Until then, an erasure
    /// reaches both.
    pub fn carry(&self) -> Result<usize, Error> {
        for file in &self.files {
            let copy = self.shelf.join(file.file_name().unwrap_or_default());
            if !copy.exists() {
                self.put(file, &copy).map_err(failure(&copy))?;
            }
            if !are_equal(file, &copy).map_err(failure(&copy))? {
                return Err(refusal(format!(
                    "{} differs from {}; move the wrong one away",
                    copy.display(),
                    file.display()
                )));
            }
        }
        Ok(self.files.len())
    }

    fn put(&self, file: &Path, copy: &Path) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.shelf)?;
        let draft = copy.with_extension("draft");
        fs::copy(file, &draft)?;
        File::open(&draft)?.sync_all()?;
        fs::rename(&draft, copy)?;
        let shelf = self.shelf.canonicalize()?;
        shelf
            .ancestors()
            .take(2)
            .try_for_each(|folder| File::open(folder)?.sync_all())
    }
}

/// With links followed, as far as the path exists.
fn is_inside(path: &Path, folder: &Path) -> bool {
    let real = path.ancestors().find_map(|it| it.canonicalize().ok());
    real.zip(folder.canonicalize().ok())
        .is_some_and(|(path, folder)| path.starts_with(folder))
}

fn are_equal(one: &Path, other: &Path) -> io::Result<bool> {
    if one.metadata()?.len() != other.metadata()?.len() {
        return Ok(false);
    }
    let (mut one, mut other) = (BufReader::new(File::open(one)?), File::open(other)?);
    while let piece @ [_, ..] = one.fill_buf()? {
        let mut counterpart = vec![0; piece.len()];
        other.read_exact(&mut counterpart)?;
        if piece != counterpart {
            return Ok(false);
        }
        one.consume(counterpart.len());
    }
    Ok(true)
}
