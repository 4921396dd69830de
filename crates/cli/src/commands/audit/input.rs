//! An export that a command reads.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use crate::failure::Failure;
use crate::print::progress;

const BUFFER_BYTES: usize = 256 << 10;

/// `-` is standard input. At a terminal, a bar shows how much is read until this is dropped.
pub fn open(path: &Path) -> Result<impl BufRead + use<>, Failure> {
    let (source, size): (Box<dyn Read>, _) = match path == Path::new("-") {
        true => (Box::new(io::stdin()), None),
        false => {
            let file = open_file(path)?;
            let size = file.metadata().ok().filter(|it| it.is_file());
            (Box::new(file), size.map(|it| it.len()))
        }
    };
    let source = progress::of_bytes(size).wrap_read(source);
    Ok(BufReader::with_capacity(BUFFER_BYTES, source))
}

/// An export that is read more than once. What comes through a pipe is kept in a file without a name.
pub struct Rereadable(File);

impl Rereadable {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        if path != Path::new("-") && path.is_file() {
            return open_file(path).map(Self);
        }
        let mut source = open(path)?;
        let copy = tempfile::tempfile()
            .and_then(|mut copy| io::copy(&mut source, &mut copy).map(|_| Self(copy)));
        copy.map_err(Failure::io("keep the export in a temporary file"))
    }

    /// From its start, with a bar of its own.
    pub fn read(&self) -> Result<impl BufRead, Failure> {
        let mut file = &self.0;
        let about = file.rewind().and_then(|()| file.metadata());
        let size = about.map_err(Failure::io("read the export"))?.len();
        let source = progress::of_bytes(Some(size)).wrap_read(file);
        Ok(BufReader::with_capacity(BUFFER_BYTES, source))
    }
}

pub fn open_file(path: &Path) -> Result<File, Failure> {
    let file = match path.is_dir() {
        true => Err(io::ErrorKind::IsADirectory.into()),
        false => File::open(path),
    };
    file.map_err(|cause| Failure::Usage(format!("cannot read {}: {cause}", path.display())))
}
