//! Writing an export, in bounded memory. It hands out what is stored and judges none of it: that is
//! for whoever verifies.

use interlock_audit::{
    EXPORT_FORMAT, ExportFilter, ExportWriter, Header, Seal, StreamLine, StreamName,
};
use interlock_store::{Entry, Order};
use tokio::sync::mpsc;

use super::archive::Shelf;
use super::erasure::blanked;
use super::prover::Prover;
use super::sealing::Cut;
use super::selection::Selection;
use crate::request::check_name;
use crate::{Error, Journal, keys};

const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

/// History up to one seal. Dropping it stops the work.
pub struct Export {
    /// How many streams it has if it is whole.
    pub streams: u64,
    chunks: mpsc::Receiver<Result<Vec<u8>, Error>>,
}

/// As they stood when an export began.
struct Erasures {
    last: Option<Entry>,
    is_any_unfinished: bool,
}

impl Export {
    /// Whole lines. After an error the file has no closing seal, and does not verify.
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        self.chunks.recv().await.transpose()
    }
}

impl Journal {
    /// Seals what is new first. Runs go on meanwhile, and are exported as they stood. An
    /// erasure breaks it off, so that it never has a part of what was erased.
    pub async fn export(&self, filter: ExportFilter) -> Result<Export, Error> {
        check(&filter)?;
        let (journal, sealer) = (self.clone(), self.clone());
        let begin = async move || {
            sealer.finish_what_can_be(&Shelf::default()).await?;
            Ok((
                sealer.cut().await?,
                Erasures {
                    last: sealer.store.get(keys::LAST_ERASURE).await?,
                    is_any_unfinished: sealer.is_erasing().await?,
                },
            ))
        };
        let (cut, erasures) = self.in_turn(begin).await?;
        let ((sender, chunks), streams) = (mpsc::channel(CHUNKS_AHEAD), cut.streams);
        tokio::spawn(async move {
            let outlet = |chunk| async { sender.send(Ok(chunk)).await.is_ok() };
            let outcome = write(&journal, filter, cut, erasures, outlet).await;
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
    erasures: Erasures,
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
    let mut prover = Prover::up_to(journal, cut.seal.number);
    let send = async |chunk| match journal.store.get(keys::LAST_ERASURE).await? == erasures.last {
        true => Ok(outlet(chunk).await),
        false => Err(Error::ExportAgain),
    };
    loop {
        if let Some((_, seal)) = seals.next_value::<Seal>().await? {
            writer.seal(&seal)?;
        } else if let Some(name) = selection.next().await? {
            write_stream(journal, prover.line_of(name).await?, &erasures, &mut writer).await?;
        } else {
            return send(writer.end(&cut.seal, &cut.key)?).await.map(drop);
        }
        if writer.waiting_bytes() >= CHUNK_BYTES && !send(writer.take()).await? {
            return Ok(());
        }
    }
}

async fn write_stream(
    journal: &Journal,
    mut line: StreamLine,
    erasures: &Erasures,
    writer: &mut ExportWriter,
) -> Result<(), Error> {
    if line.length() == 0 {
        return Ok(());
    }
    let mut stored = journal.store.read(&line.name.to_string()).await?;
    if stored.iter().any(Vec::is_empty)
        && let Some(gone) = journal.gone(line.name).await?
    {
        line.archive = Some(gone.archive.ok_or(Error::ExportAgain)?);
        stored.clear();
    } else if erasures.is_any_unfinished && is_erased(journal, line.name, &stored).await? {
        stored = blanked(&stored)?;
    }
    writer.stream(&line)?;
    (stored.iter().take(line.length() as usize)).for_each(|record| writer.record(record));
    Ok(())
}

/// Though the store may still have its payloads.
async fn is_erased(journal: &Journal, name: StreamName, stored: &[Vec<u8>]) -> Result<bool, Error> {
    Ok(match name {
        StreamName::Action(_) => stored.len() > 1,
        _ => (journal.gone(name).await?).is_some_and(|gone| gone.erased_at.is_some()),
    })
}
