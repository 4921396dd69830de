//! Runs and conversations that were erased or archived, and what can still be told of them.

use interlock_audit::{Erased, KeptReason, StreamName};
use interlock_core::{Chain, ConversationId, Record, RunId, Time, Value};
use interlock_dag::{Reason, Run, RunView, StandingWrite};
use interlock_store::{Commit, StoreError};
use serde::{Deserialize, Serialize};

use super::{Journal, payload_of};
use crate::{Error, keys};

/// It is set before any record changes, and nothing but an erasure is appended from then on. This
/// is a stored format, and holds no personal data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gone {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub erased_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
    /// As `keys::customer` names them, until they are erased.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer: Option<String>,
    /// Of its last event.
    pub updated_at: Time,
    /// As a run's caller was told it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<KeptReason>,
    /// The step and tool of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub standing_writes: Vec<(String, String)>,
    /// Of an agent's conversation whose session the next one is to go on with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<ConversationId>,
}

impl Gone {
    pub fn of_run(journal: &Journal, run: &Run) -> Self {
        let view = run.view();
        let reason = (view.reason).map(|Reason { kind, step, .. }| KeptReason { kind, step });
        let standing = view.standing_writes.into_iter();
        Self {
            customer: Some(keys::customer(&journal.secret, &view.subject)),
            updated_at: view.updated_at,
            reason,
            standing_writes: standing.map(|write| (write.step, write.tool)).collect(),
            ..Self::default()
        }
    }

    pub fn is_of(&self, journal: &Journal, subject: &str) -> bool {
        self.customer == Some(keys::customer(&journal.secret, subject))
    }

    fn into_error(self, stream: &str) -> Error {
        let what = stream.replace('/', " ");
        match self.erased_at {
            Some(at) => Error::Erased { what, at },
            None => Error::Archived {
                what,
                archive: self.archive.unwrap_or_default(),
            },
        }
    }
}

impl Journal {
    /// What was kept of an erased run.
    pub async fn erasure_of(&self, id: RunId) -> Result<Erased, Error> {
        let (mut chain, name) = (Chain::new(keys::run(id)), StreamName::Run(id));
        let stored = self.store.read(chain.stream()).await?;
        let gone = self.gone(name).await?;
        let gone = (gone.filter(|it| it.erased_at.is_some())).ok_or(Error::NotErased(id))?;
        let mut last: Option<Record> = None;
        if let Some(archive) = gone.archive.clone() {
            // The store keeps this record alone, unless the erasure never reached the archive.
            let what = format!("run {id}");
            let kept = stored.last().filter(|bytes| !bytes.is_empty());
            last = serde_json::from_slice(kept.ok_or(Error::Archived { what, archive })?)?;
        } else {
            for bytes in &stored {
                last = Some(chain.follow(bytes)?);
            }
        }
        self.store.sync().await?;
        match last.filter(|last| last.kind == interlock_audit::ERASED) {
            Some(last) => payload_of(&last),
            None => Err(gone.into_error(chain.stream())),
        }
    }

    pub(crate) async fn gone(&self, name: StreamName) -> Result<Option<Gone>, Error> {
        self.value(&keys::gone(&name.to_string())).await
    }

    /// The records of a run or conversation, none of which has been erased or archived.
    pub(crate) async fn read_unless_gone(&self, stream: &str) -> Result<Vec<Vec<u8>>, Error> {
        let stored = self.store.read(stream).await?;
        self.need_not_gone(stream).await.map(|()| stored)
    }

    pub(crate) async fn append_unless_gone(&self, mut commit: Commit) -> Result<(), Error> {
        let stream = commit.stream.clone();
        commit.expect.push((keys::gone(&stream), None));
        let outcome = self.store.append(commit).await;
        if let Err(StoreError::KeyChanged | StoreError::StreamMoved { .. }) = outcome {
            self.need_not_gone(&stream).await?;
        }
        Ok(outcome?)
    }

    async fn need_not_gone(&self, stream: &str) -> Result<(), Error> {
        let gone = self.value::<Gone>(&keys::gone(stream)).await?;
        gone.map_or(Ok(()), |gone| Err(gone.into_error(stream)))
    }

    /// It names its customer only if that is `subject`, and they were not erased.
    pub(super) async fn view_of_gone(
        &self,
        id: RunId,
        subject: Option<&str>,
    ) -> Result<RunView, Error> {
        let (summary, gone) = (
            self.summary(id).await?,
            self.gone(StreamName::Run(id)).await?,
        );
        let (summary, gone) = summary.zip(gone).ok_or(Error::UnknownRun(id))?;
        let subject = subject.filter(|subject| gone.is_of(self, subject));
        let message = match gone.erased_at {
            Some(_) => "The details were erased.",
            None => "The details were archived.",
        };
        let reason = gone.reason.map(|KeptReason { kind, step }| Reason {
            kind,
            step,
            message: message.to_owned(),
        });
        let standing = (gone.standing_writes.into_iter()).map(|(step, tool)| StandingWrite {
            step,
            tool,
            args: Value::Null,
        });
        Ok(RunView {
            id,
            workflow: summary.workflow,
            version: summary.version,
            status: summary.status,
            reason,
            output: Value::Null,
            approvals: Vec::new(),
            confirmation: None,
            standing_writes: standing.collect(),
            needs_attention: false,
            waiting_for: None,
            deadline: None,
            in_doubt: None,
            can_retry: false,
            caller: String::new(),
            edited_by: Vec::new(),
            subject: subject.unwrap_or_default().to_owned(),
            session: String::new(),
            batch: None,
            started_at: id.started_at(),
            updated_at: gone.updated_at,
            dry_run: None,
            erased_at: gone.erased_at,
            archive: gone.archive,
        })
    }
}
