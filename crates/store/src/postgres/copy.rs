//! Moving an embedded store here. At no moment can both be used: the database is closed to nodes
//! while it is filled and compared, the folder is then retired, and only then is the database opened.

use std::mem::take;
use std::path::Path;

use serde::Serialize;
use tokio_postgres::error::SqlState;

use super::rewrite::pieces;
use super::schema::{IfAbsent, at_opening};
use super::session::Ticket;
use super::writer::GROUP_BYTES;
use super::{DatabaseProblem, PostgresAddress, PostgresStore, Timing};
use crate::embedded::Forwarding;
use crate::{Commit, EmbeddedStore, KeyRange, Store, StoreError};

const KEYS_A_PAGE: usize = 256;

/// Takes over from an unfinished copy, whose later groups then fail. `TICKET` is replaced.
const BEGIN: &str = "DO $$ BEGIN
    PERFORM FROM interlock_store FOR UPDATE;
    IF (SELECT arriving IS NULL FROM interlock_store)
        AND (EXISTS (SELECT FROM keys) OR EXISTS (SELECT FROM records))
    THEN
        RAISE duplicate_object;
    END IF;
    TRUNCATE keys, records;
    UPDATE interlock_store SET arriving = decode('TICKET', 'hex'), arrived = NULL;
END $$";
const OPEN_TO_NODES: &str = "UPDATE interlock_store SET arriving = NULL, arrived = $1
    WHERE arrived = $1 OR arriving = $1 AND $2 = (SELECT max(number) FROM groups)
    RETURNING true";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub streams: u64,
    pub records: u64,
    pub keys: u64,
}

/// A copy under way. Nothing else may commit to its source. If it is dropped, the source goes on,
/// and the database is closed until another copy is made into it.
pub struct Relocation<'a> {
    source: &'a EmbeddedStore,
    target: PostgresStore,
    ticket: Ticket,
    pub tally: Tally,
}

impl<'a> Relocation<'a> {
    /// Fills an empty database, and reads it all back.
    pub async fn fill(
        source: &'a EmbeddedStore,
        address: &PostgresAddress,
    ) -> Result<Self, StoreError> {
        let ticket = rand::random();
        let target =
            PostgresStore::connect(address, IfAbsent::Make, Some(ticket), Timing::default());
        let mut this = Self {
            source,
            target: target.await?,
            ticket,
            tally: Tally::default(),
        };
        this.claim(address).await?;
        this.copy_streams().await?;
        this.copy_keys().await?;
        this.compare().await?;
        Ok(this)
    }

    /// Adds keys that only a shared store has, retires the source, and opens the database to nodes.
    pub async fn finish(self, keys: Vec<(String, Vec<u8>)>) -> Result<Tally, StoreError> {
        self.set(keys).await?;
        self.target.session.look().await?;
        let forwarding = Forwarding {
            to: self.target.session.address.to_string(),
            ticket: self.ticket,
            last_group: self.target.session.seen().number,
        };
        self.source.retire(&forwarding).await?;
        match self.target.open_to_nodes(&forwarding).await? {
            true => Ok(self.tally),
            false => Err(self.target.session.stop(DatabaseProblem::Overtaken)),
        }
    }

    /// For a copy that may have been cut off after it retired its source. False if `folder` is not
    /// retired, and an error if its copy is not the one at `address`.
    pub async fn resume(folder: &Path, address: &PostgresAddress) -> Result<bool, StoreError> {
        let Some(forwarding) = Forwarding::of(folder)? else {
            return Ok(false);
        };
        let target = PostgresStore::connect(address, IfAbsent::Refuse, None, Timing::default());
        match target.await {
            Ok(target) if target.open_to_nodes(&forwarding).await? => Ok(true),
            Ok(_)
            | Err(StoreError::Database {
                problem: DatabaseProblem::NoStore,
                ..
            }) => Err(address.error(DatabaseProblem::NotTheCopy { to: forwarding.to })),
            Err(other) => Err(other),
        }
    }

    async fn claim(&self, address: &PostgresAddress) -> Result<(), StoreError> {
        let begin = BEGIN.replace(
            "TICKET",
            &format!("{:032x}", u128::from_be_bytes(self.ticket)),
        );
        let client = self
            .target
            .connections
            .first(&self.target.session.readers)
            .await?;
        let is_ours = at_opening(address, async {
            match client.batch_execute(&begin).await {
                Err(error) if error.code() == Some(&SqlState::DUPLICATE_OBJECT) => Ok(false),
                outcome => outcome.map(|()| true),
            }
        });
        match is_ours.await? {
            true => self.target.session.look().await,
            false => Err(address.error(DatabaseProblem::Occupied)),
        }
    }

    async fn copy_streams(&mut self) -> Result<(), StoreError> {
        let (mut last, mut waiting, mut bytes) = (None, Vec::new(), 0);
        while let streams @ [.., newest] = &self.source.streams_after(last).await?[..] {
            for stream in streams {
                let records = self.source.read(stream).await?;
                self.tally.streams += 1;
                self.tally.records += records.len() as u64;
                bytes += records.iter().map(Vec::len).sum::<usize>();
                waiting.extend(pieces(stream.clone(), records));
                if bytes >= GROUP_BYTES || stream == newest {
                    self.target
                        .write_all(take(&mut waiting).into_iter(), false)
                        .await?;
                    bytes = 0;
                }
            }
            last = Some(newest.clone());
        }
        Ok(())
    }

    async fn copy_keys(&mut self) -> Result<(), StoreError> {
        let mut page = keys_after(self.source, None).await?;
        while let Some((last, _)) = page.last() {
            let last = last.clone();
            self.tally.keys += page.len() as u64;
            self.set(page).await?;
            page = keys_after(self.source, Some(last)).await?;
        }
        Ok(())
    }

    async fn set(&self, keys: Vec<(String, Vec<u8>)>) -> Result<(), StoreError> {
        let stream_length = self.target.session.length("").await?;
        let commits = keys.into_iter().map(|(key, value)| Commit {
            stream_length,
            set: vec![(key, Some(value))],
            ..Commit::default()
        });
        self.target.write_all(commits, false).await.map(drop)
    }

    async fn compare(&self) -> Result<(), StoreError> {
        let differs = |what| (self.target.session.address).error(DatabaseProblem::Differs(what));
        let mut last = None;
        while let streams @ [.., newest] = &self.source.streams_after(last).await?[..] {
            for stream in streams {
                let (here, there) =
                    tokio::try_join!(self.source.read(stream), self.target.read(stream))?;
                if here != there {
                    return Err(differs(stream.clone()));
                }
            }
            last = Some(newest.clone());
        }
        let mut last = None;
        loop {
            let mut page = keys_after(self.source, last.clone()).await?;
            if page != keys_after(&self.target, last).await? {
                return Err(differs("a key".to_owned()));
            }
            match page.pop() {
                Some((key, _)) => last = Some(key),
                None => return Ok(()),
            }
        }
    }
}

impl PostgresStore {
    /// False if the database does not hold that copy, whole.
    async fn open_to_nodes(&self, forwarding: &Forwarding) -> Result<bool, StoreError> {
        let (session, ticket) = (&self.session, forwarding.ticket.as_slice());
        let answer = (session.persist(
            &session.readers,
            OPEN_TO_NODES,
            &[&ticket, &forwarding.last_group],
        ))
        .await?;
        Ok(!answer.rows.is_empty())
    }
}

/// Without their versions, which each store numbers for itself.
async fn keys_after(
    store: &dyn Store,
    after: Option<String>,
) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
    let range = KeyRange {
        after,
        limit: KEYS_A_PAGE,
        ..KeyRange::default()
    };
    let page = store.scan(&range).await?.into_iter();
    Ok(page.map(|(key, entry)| (key, entry.value)).collect())
}
