//! Writing an archive under another name, until it is synced and has been read back and verified.

use std::collections::BTreeSet;
use std::fs::{DirBuilder, File};
use std::io::{self, BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use interlock_audit::{
    Contents, EXPORT_FORMAT, ExportFilter, ExportWriter, Header, Seal, StreamLine, verify,
};
use interlock_store::Order;

use super::Archive;
use crate::audit::sealing::Cut;
use crate::{Error, Journal, keys};

const CHUNK_BYTES: usize = 256 << 10;

pub(super) struct Draft<'a> {
    archive: &'a Archive,
    path: &'a Path,
    file: File,
    writer: ExportWriter,
    cut: Cut,
}

impl<'a> Draft<'a> {
    /// Beside `wanted` it has only the last seal and those at which the key changed. With all of
    /// them, each archive would be larger than the one before.
    pub async fn begin(
        journal: &Journal,
        archive: &'a Archive,
        path: &'a Path,
        cut: Cut,
        wanted: BTreeSet<u64>,
    ) -> Result<Self, Error> {
        let header = Header {
            format: EXPORT_FORMAT,
            at: journal.now(),
            filter: ExportFilter::default(),
            archive: Some(archive.name.clone()),
        };
        let last = Some(keys::seal(cut.seal.number));
        let mut seals = (journal.walk(keys::SEALS)).between(None, last, Order::Ascending);
        let (mut writer, mut key) = (ExportWriter::new(&header)?, None);
        while let Some((_, seal)) = seals.next_value::<Seal>().await? {
            let changes_key = key.replace(seal.key) != Some(seal.key) || seal.successor.is_some();
            if changes_key || wanted.contains(&seal.number) {
                writer.seal(&seal)?;
            }
        }
        writer.seal(&cut.seal)?;
        Ok(Self {
            file: create(archive, path).map_err(|cause| archive.unwritable(cause))?,
            archive,
            path,
            writer,
            cut,
        })
    }

    pub fn add(&mut self, line: &StreamLine, records: &[Vec<u8>]) -> Result<(), Error> {
        self.writer.stream(line)?;
        records.iter().for_each(|record| self.writer.record(record));
        if self.writer.waiting_bytes() < CHUNK_BYTES {
            return Ok(());
        }
        let written = self.file.write_all(&self.writer.take());
        written.map_err(|cause| self.archive.unwritable(cause))
    }

    pub fn finish(mut self) -> Result<Contents, Error> {
        let (archive, cut) = (self.archive, self.cut);
        let rest = self.writer.end(&cut.seal, &cut.key)?;
        let mut keep = || {
            self.file.write_all(&rest)?;
            self.file.sync_all()?;
            // The folder itself may be new.
            for folder in archive.folder.ancestors().take(2).filter(|it| it.is_dir()) {
                File::open(folder)?.sync_all()?;
            }
            File::open(self.path)
        };
        let written = keep().map_err(|cause| archive.unwritable(cause))?;
        let verified = verify(BufReader::new(written), cut.seal.key, None);
        let verified =
            verified.map_err(|flaw| archive.unwritable(format!("it would not verify ({flaw})")));
        Ok(verified?.contents)
    }
}

fn create(archive: &Archive, path: &Path) -> io::Result<File> {
    (DirBuilder::new().recursive(true).mode(0o700)).create(&archive.folder)?;
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(0o600);
    options.open(path)
}
