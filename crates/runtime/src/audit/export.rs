//! Writing an export, in bounded memory. It hands out what is stored and judges none of it: that is
//! for whoever verifies.

use std::collections::VecDeque;

use interlock_audit::{
    EXPORT_FORMAT, ExportFilter, ExportWriter, HeadTree, Header, Inclusion, Seal, StreamLine,
    StreamName,
};
use interlock_store::Order;
use tokio::sync::mpsc;

use super::heads::Sealed;
use super::sealer::Cut;
use super::selection::Selection;
use crate::request::check_name;
use crate::{Error, Journal, keys};

const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;
/// Runs come in order of time, and so mostly from the same few seals.
const TREES_KEPT: usize = 32;

/// History up to one seal. Dropping it stops the work.
pub struct Export {
    /// How many streams it has if it is whole.
    pub streams: u64,
    chunks: mpsc::Receiver<Result<Vec<u8>, Error>>,
}

impl Export {
    /// Whole lines. After an error the file has no closing seal, and does not verify.
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        self.chunks.recv().await.transpose()
    }
}

impl Journal {
    /// Seals what is new first. Runs go on meanwhile, and are exported as they stood.
    pub async fn export(&self, filter: ExportFilter) -> Result<Export, Error> {
        check(&filter)?;
        let (journal, cut) = (self.clone(), self.cut().await?);
        let ((sender, chunks), streams) = (mpsc::channel(CHUNKS_AHEAD), cut.streams);
        tokio::spawn(async move {
            let outlet = |chunk| async { sender.send(Ok(chunk)).await.is_ok() };
            let outcome = write(&journal, filter, cut, outlet).await;
            // The reader may take the end for its leave to close the store.
            drop(journal);
            if let Err(error) = outcome {
                tracing::error!("an export was broken off: {error}");
                drop(sender.send(Err(error)).await);
            }
        });
        Ok(Export { streams, chunks })
    }
}

fn check(filter: &ExportFilter) -> Result<(), Error> {
    (filter.subject.iter()).try_for_each(|name| check_name("subject", name))?;
    (filter.workflow.iter()).try_for_each(|name| check_name("workflow", name))?;
    match filter.since.zip(filter.until) {
        Some((since, until)) if since >= until => Err(Error::BadText {
            what: "period",
            problem: "is empty: `since` must be before `until`".to_owned(),
        }),
        _ => Ok(()),
    }
}

/// `outlet` gives false once nobody is reading.
async fn write<F: Future<Output = bool>>(
    journal: &Journal,
    filter: ExportFilter,
    cut: Cut,
    outlet: impl Fn(Vec<u8>) -> F,
) -> Result<(), Error> {
    let header = Header {
        format: EXPORT_FORMAT,
        at: journal.now(),
        filter,
        archive: None,
    };
    let mut writer = ExportWriter::new(&header)?;
    let past_the_cut = Some(keys::seal(cut.seal.number + 1));
    let mut seals = (journal.walk(keys::SEALS)).between(None, past_the_cut, Order::Ascending);
    let mut selection = Selection::new(journal, &header.filter).await?;
    let mut prover = Prover {
        journal,
        last_seal: cut.seal.number,
        trees: VecDeque::new(),
    };
    loop {
        if let Some((_, seal)) = seals.next_value::<Seal>().await? {
            writer.seal(&seal)?;
        } else if let Some(name) = selection.next().await? {
            prover.write_stream(name, &mut writer).await?;
        } else {
            outlet(writer.end(&cut.seal, &cut.key)?).await;
            return Ok(());
        }
        if writer.waiting_bytes() >= CHUNK_BYTES && !outlet(writer.take()).await {
            return Ok(());
        }
    }
}

struct Prover<'a> {
    journal: &'a Journal,
    last_seal: u64,
    /// The last used is first.
    trees: VecDeque<(u64, HeadTree)>,
}

impl Prover<'_> {
    async fn write_stream(
        &mut self,
        name: StreamName,
        writer: &mut ExportWriter,
    ) -> Result<(), Error> {
        let line = self.stream_line(name).await?;
        if line.length() > 0 {
            writer.stream(&line)?;
            let stored = self.journal.store.read(&name.to_string()).await?;
            (stored.iter().take(line.length() as usize)).for_each(|record| writer.record(record));
        }
        Ok(())
    }

    async fn stream_line(&mut self, name: StreamName) -> Result<StreamLine, Error> {
        let key = keys::sealed(&name.to_string());
        let places = (self.journal.value::<Sealed>(&key).await?).unwrap_or_default();
        let mut sealed = Vec::new();
        for (seal, position) in places.places {
            if seal <= self.last_seal {
                sealed.push(self.inclusion(seal, position).await?);
            }
        }
        Ok(StreamLine {
            name,
            archive: None,
            sealed,
        })
    }

    async fn inclusion(&mut self, seal: u64, position: u32) -> Result<Inclusion, Error> {
        let lost = || Error::Unreadable(format!("seal {seal} has lost its heads"));
        let kept = self.trees.iter().position(|(number, _)| *number == seal);
        let tree = match kept.and_then(|index| self.trees.remove(index)) {
            Some((_, tree)) => tree,
            None => {
                let heads = self.journal.value(&keys::heads(seal)).await?;
                HeadTree::new(heads.ok_or_else(lost)?)
            }
        };
        let inclusion = tree.inclusion(seal, position);
        self.trees.push_front((seal, tree));
        self.trees.truncate(TREES_KEPT);
        inclusion.ok_or_else(lost)
    }
}
