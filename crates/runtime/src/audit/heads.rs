//! Which streams have grown since they were last sealed, and which seals have each.

use std::collections::HashSet;

use interlock_audit::Head;
use interlock_core::{Chain, Digest, Record};
use interlock_store::Commit;
use serde::{Deserialize, Serialize};

use crate::{Error, Journal, keys};

/// This is a stored format.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Sealed {
    pub length: u64,
    /// The number of each seal that has the stream, and its position there.
    pub places: Vec<(u64, u32)>,
}

/// For every commit that has records, with the chain that ends in them.
pub(crate) fn mark_unsealed(commit: &mut Commit, chain: &Chain) -> Result<(), Error> {
    commit.set.push(mark(&Head {
        stream: chain.stream().to_owned(),
        length: chain.length(),
        hash: chain.head(),
    })?);
    Ok(())
}

fn mark(head: &Head) -> Result<(String, Option<Vec<u8>>), Error> {
    let value = serde_json::to_vec(head)?;
    Ok((keys::unsealed(&head.stream), Some(value)))
}

/// For a store from before there were seals.
pub(crate) async fn mark_all_unsealed(journal: &Journal) -> Result<(), Error> {
    let mut marker = Marker {
        journal,
        definitions: HashSet::new(),
    };
    for kind in [keys::RUNS, keys::CONVERSATIONS] {
        let mut streams = journal.walk(kind);
        while let Some((stream, _)) = streams.next().await? {
            marker.mark_with_definitions(stream).await?;
        }
    }
    for number in 1..=journal.last_action().await? {
        marker.mark_with_definitions(keys::action(number)).await?;
    }
    Ok(())
}

struct Marker<'a> {
    journal: &'a Journal,
    definitions: HashSet<Digest>,
}

impl Marker<'_> {
    /// No key lists the definitions, so each digest in a payload is tried as the name of one.
    async fn mark_with_definitions(&mut self, stream: String) -> Result<(), Error> {
        let mut named = self.mark(stream).await?.unwrap_or_default();
        while let Some(digest) = named.pop() {
            if !self.definitions.contains(&digest)
                && let Some(more) = self.mark(keys::definition(digest)).await?
            {
                self.definitions.insert(digest);
                named.extend(more);
            }
        }
        Ok(())
    }

    /// Gives the digests in its payloads. A damaged stream is marked too, so that exports show it.
    async fn mark(&self, stream: String) -> Result<Option<Vec<Digest>>, Error> {
        let stored = self.journal.store.read(&stream).await?;
        let readable = (stored.iter()).filter_map(|bytes| serde_json::from_slice(bytes).ok());
        let records: Vec<Record> = readable.collect();
        if stored.is_empty() {
            return Ok(None);
        }
        let head = Head {
            length: stored.len() as u64,
            hash: records.last().map(|last| last.hash).unwrap_or_default(),
            stream,
        };
        let commit = Commit {
            set: vec![mark(&head)?],
            stream_length: head.length,
            stream: head.stream,
            ..Commit::default()
        };
        self.journal.store.append(commit).await?;
        Ok(Some(digests_in(&stored)))
    }
}

/// Those in the payloads of the records that can be read.
pub(super) fn digests_in(stored: &[Vec<u8>]) -> Vec<Digest> {
    let records = (stored.iter()).filter_map(|bytes| serde_json::from_slice::<Record>(bytes).ok());
    let mut digests = Vec::new();
    for payload in records.filter_map(|record| record.payload) {
        let words = payload.get().split(['"', '\\']);
        digests.extend(words.filter_map(|word| word.parse::<Digest>().ok()));
    }
    digests
}
