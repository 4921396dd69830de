//! What was done to the engine and not to a run: loads, pauses, tokens. Actions are numbered
//! without gaps, and each is a stream of one record, and one more for each erasure. Their shapes are a stored format.

use interlock_audit::{Erased, PublicKey};
use interlock_core::{Chain, Digest, Time};
use interlock_dag::{Actor, Pause};
use interlock_store::StoreError;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::page::{self, Page};
use super::{Journal, Transaction, payload_of};
use crate::{Error, Grant, LostNotice, keys};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Loaded {
        /// Keyed, since interlock.yaml may hold secrets.
        settings: Digest,
        catalogue: Digest,
        workflows: Vec<LoadedWorkflow>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        skills: Vec<LoadedSkill>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        skipped_skills: Vec<SkippedSkill>,
    },
    LoadRefused {
        findings: Vec<String>,
    },
    Paused {
        pause: Pause,
        comment: Option<String>,
    },
    Unpaused {
        pause: Pause,
        comment: Option<String>,
    },
    RolledBack {
        workflow: String,
        version: String,
    },
    Restored {
        workflow: String,
        version: String,
    },
    TokenCreated {
        grant: Grant,
    },
    /// Each of `ended` is the number of the action that let someone in.
    Revoked {
        ended: Vec<u64>,
    },
    SignedIn {
        /// `None` for single sign-on.
        token: Option<u64>,
    },
    NoticesGivenUp {
        /// As in interlock.yaml: `callbacks.NAME` or `chat.NAME`.
        destination: String,
        cause: String,
        notices: Vec<LostNotice>,
    },
    /// It does not say who. Each stream that it erased ends in a record with its number.
    CustomerErased {
        runs: usize,
        conversations: usize,
        /// The tokens that were bound to the customer.
        revoked: Vec<u64>,
        /// The archives that it would have needed, and that were said to be destroyed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        destroyed: Vec<String>,
    },
    /// The signing key was changed, or moved.
    KeySet {
        key: PublicKey,
    },
    Archived {
        archive: String,
        before: Time,
        runs: usize,
        conversations: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LoadedWorkflow {
    pub name: String,
    pub version: String,
    pub digest: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LoadedSkill {
    pub name: String,
    /// `project`, or the name of a library.
    pub origin: String,
    pub version: Option<String>,
    pub digest: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SkippedSkill {
    pub path: String,
    pub cause: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ActionRecord {
    pub number: u64,
    pub at: Time,
    /// Null for the engine itself.
    pub by: Option<Actor>,
    pub action: Action,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ActionPayload {
    pub by: Option<Actor>,
    pub action: Action,
}

/// An action that is being decided on, with the keys that it changes.
pub(crate) struct Acting<'a> {
    journal: &'a Journal,
    pub number: u64,
    pub keys: Transaction<'a>,
}

impl Journal {
    pub(crate) async fn begin_action(&self) -> Result<Acting<'_>, Error> {
        let mut keys = self.transaction();
        let number = keys
            .update(keys::LAST_ACTION, |last: &mut u64| *last += 1)
            .await?;
        Ok(Acting {
            journal: self,
            number,
            keys,
        })
    }

    /// For an action that rests on no key's value, and at most removes some.
    pub(crate) async fn note(
        &self,
        by: Option<&Actor>,
        action: Action,
        removing: &[String],
    ) -> Result<(), Error> {
        loop {
            let mut acting = self.begin_action().await?;
            removing.iter().for_each(|key| acting.keys.remove(key));
            if acting.commit(by, action.clone()).await? {
                return Ok(());
            }
        }
    }

    pub(crate) async fn last_action(&self) -> Result<u64, Error> {
        Ok(self.value(keys::LAST_ACTION).await?.unwrap_or_default())
    }

    pub(crate) async fn action(&self, number: u64) -> Result<ActionRecord, Error> {
        let mut chain = Chain::new(keys::action(number));
        let stored = self.store.read(chain.stream()).await?;
        let records = stored.iter().map(|bytes| chain.follow(bytes));
        let records = records.collect::<Result<Vec<_>, _>>()?;
        let missing = || Error::Unreadable(format!("action {number} is missing"));
        let (record, later) = records.split_first().ok_or_else(missing)?;
        let ActionPayload { by, action } = match later.last() {
            Some(erased) => {
                let kept = payload_of::<Erased>(erased)?.action.ok_or_else(missing)?;
                serde_json::from_str(&kept.to_string())?
            }
            None => payload_of(record)?,
        };
        Ok(ActionRecord {
            number,
            at: record.at,
            by,
            action,
        })
    }

    /// Newest first.
    pub async fn actions(
        &self,
        cursor: Option<&str>,
        limit: Option<usize>,
    ) -> Result<Page<ActionRecord>, Error> {
        let before: u64 = cursor
            .map_or(Ok(u64::MAX), str::parse)
            .map_err(|_| page::bad_cursor())?;
        let last = self.last_action().await?;
        let mut items = Vec::new();
        for number in (1..before.min(last + 1)).rev().take(page::size(limit)?) {
            items.push(self.action(number).await?);
        }
        self.store.sync().await?;
        let oldest = items.last().map(|record| record.number);
        let next = oldest
            .filter(|number| *number > 1)
            .map(|number| number.to_string());
        Ok(Page { items, next })
    }
}

impl Acting<'_> {
    /// True once it is on disk. False if something that it read has changed: begin again.
    pub async fn commit(self, by: Option<&Actor>, action: Action) -> Result<bool, Error> {
        let (journal, mut chain) = (self.journal, Chain::new(keys::action(self.number)));
        let kind: &str = (&action).into();
        let payload = ActionPayload {
            by: by.cloned(),
            action,
        };
        let record = (journal.now(), kind, &payload);
        let commit = self.keys.into_commit_of(&mut chain, [record])?;
        match journal.store.append(commit).await {
            Ok(()) => journal.store.sync().await?,
            Err(StoreError::KeyChanged | StoreError::StreamMoved { .. }) => return Ok(false),
            Err(error) => return Err(error.into()),
        }
        tracing::info!(action = self.number, "{kind}");
        Ok(true)
    }
}
