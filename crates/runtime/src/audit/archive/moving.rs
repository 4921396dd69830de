//! Moving one batch. The file is noted, written, synced and verified; one commit then says that its
//! streams are there; and only after that does the store drop their records.

use interlock_audit::StreamName;
use interlock_dag::Actor;
use interlock_store::Rewrite;
use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::draft::Draft;
use super::{Archive, Shelf};
use crate::audit::heads::Sealed;
use crate::audit::prover::Prover;
use crate::audit::upkeep::{Parting, hold_still};
use crate::cluster::need_turn;
use crate::journal::{Gone, Transaction};
use crate::{Action, Error, Journal, keys};

/// So that a crash leaves no copy which an erasure does not know of. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Moving {
    archive: String,
    /// In the folder that the settings name, and not the store's own.
    is_outside: bool,
    stage: Stage,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Writing,
    /// The file counts, and has these.
    Dropping(Vec<StreamName>),
}

impl Journal {
    /// Gives the archive's name, or `None` if a stream has grown since it was chosen.
    pub(super) async fn move_out(
        &self,
        batch: &Batch,
        shelf: &Shelf,
        by: Option<&Actor>,
    ) -> Result<Option<String>, Error> {
        let mut moving = Moving {
            archive: name_for(batch),
            is_outside: shelf.is_outside(),
            stage: Stage::Writing,
        };
        let (archive, mut keys) = (shelf.archive(self, &moving.archive)?, self.transaction());
        keys.set(keys::ARCHIVING, &moving)?;
        self.commit_keys(keys).await?;
        let streams = Vec::from_iter(batch.members.keys().copied());
        moving.stage = Stage::Dropping(streams.clone());
        let is_moved = async {
            Ok(self.write(batch, &archive).await? && self.hand_over(batch, &moving, by).await?)
        };
        match is_moved.await {
            Ok(true) => {
                archive.publish()?;
                archive.need_there()?;
                self.drop_records(&streams, self.transaction()).await?;
                Ok(Some(moving.archive))
            }
            // The commit may have gone through or not, and the next opening will know.
            Err(error @ Error::Store(_)) => Err(error),
            // The file was never handed over, and its note is another node's by now.
            Err(Error::Deposed) => archive.discard_draft().and(Err(Error::Deposed)),
            outcome => {
                let tidied = self.finish_moving(shelf).await;
                outcome.and(tidied).map(|()| None)
            }
        }
    }

    async fn write(&self, batch: &Batch, archive: &Archive) -> Result<bool, Error> {
        let (cut, mut lines) = (self.cut().await?, Vec::new());
        let mut prover = Prover::up_to(self, cut.seal.number);
        let definitions = batch
            .definitions
            .iter()
            .copied()
            .map(StreamName::Definition);
        for name in definitions.chain(batch.members.keys().copied()) {
            lines.push(prover.line_of(name).await?);
        }
        lines.retain(|line| line.length() > 0);
        let seals = lines.iter().flat_map(|line| &line.sealed).map(|it| it.seal);
        let path = archive.draft_path();
        let mut draft = Draft::begin(self, archive, &path, cut, seals.collect()).await?;
        for line in &lines {
            let stored = self.store.read(&line.name.to_string()).await?;
            if stored.len() as u64 > line.length() {
                return Ok(false);
            }
            draft.add(line, &stored)?;
        }
        let held = draft.finish()?;
        match (held.runs + held.conversations) as usize == batch.members.len() {
            true => Ok(true),
            false => Err(Error::Unreadable(
                "the seals lack a stream that was to be archived".to_owned(),
            )),
        }
    }

    async fn hand_over(
        &self,
        batch: &Batch,
        moving: &Moving,
        by: Option<&Actor>,
    ) -> Result<bool, Error> {
        let (runs, conversations) = batch.counts();
        loop {
            let mut acting = self.begin_action().await?;
            for (parting, length) in batch.members.values() {
                if hold_still(&mut acting.keys, parting.name).await? != *length {
                    return Ok(false);
                }
                let mut parting: Parting = parting.clone();
                parting.gone.archive = Some(moving.archive.clone());
                parting.add_to(&mut acting.keys).await?;
            }
            acting.keys.set(keys::ARCHIVING, moving)?;
            let action = Action::Archived {
                archive: moving.archive.clone(),
                before: batch.before,
                runs,
                conversations,
            };
            if acting.commit(by, action).await? {
                return Ok(true);
            }
        }
    }

    pub(in crate::audit) async fn finish_moving(&self, shelf: &Shelf) -> Result<(), Error> {
        let Some(moving) = self.value::<Moving>(keys::ARCHIVING).await? else {
            return Ok(());
        };
        // Otherwise it may be a move that another node is in the middle of.
        need_turn().await?;
        let shelf = match moving.is_outside {
            true => shelf.need_outside().map(|()| shelf)?,
            false => &Shelf::default(),
        };
        let (archive, mut keys) = (shelf.archive(self, &moving.archive)?, self.transaction());
        let streams = match moving.stage {
            Stage::Writing => archive.discard_draft().map(|()| Vec::new())?,
            Stage::Dropping(streams) if archive.is_lost() => {
                self.take_back_the_whole(streams, &mut keys).await?
            }
            Stage::Dropping(streams) => {
                archive.publish()?;
                archive.verify().map(|()| streams)?
            }
        };
        self.drop_records(&streams, keys).await
    }

    /// As in a backup from just then that lacks the file. Gives those that have lost records already.
    async fn take_back_the_whole(
        &self,
        streams: Vec<StreamName>,
        keys: &mut Transaction<'_>,
    ) -> Result<Vec<StreamName>, Error> {
        let mut rest = Vec::new();
        for name in streams {
            let (stream, gone) = (name.to_string(), self.gone(name).await?);
            if self.store.read(&stream).await?.iter().any(Vec::is_empty) {
                rest.push(name);
            } else if let Some(gone) = gone.filter(|gone| gone.erased_at.is_some()) {
                keys.set(
                    keys::gone(&stream),
                    &Gone {
                        archive: None,
                        ..gone
                    },
                )?;
            } else {
                keys.remove(keys::gone(&stream));
            }
        }
        Ok(rest)
    }

    /// Ends the move, in one commit with `keys`. What an erasure kept stays at hand.
    async fn drop_records(
        &self,
        streams: &[StreamName],
        mut keys: Transaction<'_>,
    ) -> Result<(), Error> {
        let mut rewrites = Vec::new();
        for &name in streams {
            let (stream, gone) = (name.to_string(), self.gone(name).await?);
            let staying = u64::from(gone.is_some_and(|gone| gone.erased_at.is_some()));
            let sealed = self.value::<Sealed>(&keys::sealed(&stream)).await?;
            let dropped = sealed.unwrap_or_default().length.saturating_sub(staying);
            let records = vec![Vec::new(); dropped as usize];
            rewrites.push(Rewrite { stream, records });
        }
        self.rewrite(rewrites).await?;
        keys.remove(keys::ARCHIVING);
        self.commit_keys(keys).await
    }
}

/// The day of its oldest stream. The random part keeps a restored store from using a name again.
fn name_for(batch: &Batch) -> String {
    let began = batch.members.keys().filter_map(|name| match name {
        StreamName::Run(id) => Some(id.started_at()),
        StreamName::Conversation(id) => Some(id.started_at()),
        StreamName::Action(_) | StreamName::Definition(_) => None,
    });
    let day = began.min().unwrap_or_default().to_string();
    format!("{day:.10}-{}.jsonl", hex::encode(rand::random::<[u8; 6]>()))
}
