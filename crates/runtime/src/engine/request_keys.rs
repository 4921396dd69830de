//! One run for each request key. A key belongs to its caller, and in a batch to the workflow too.

use std::collections::BTreeSet;

use interlock_batch::key_spelling;
use interlock_core::{Digest, RunId};
use interlock_dag::Actor;

use super::Engine;
use crate::keys::{self, RequestKey};
use crate::{Error, StartRequest};

const HELD_BY_ANOTHER: &str = "another caller has used this key in a batch of this workflow, so the row is not started again; to go on with that batch, act as that caller, or have the scope `operate` or `audit` too";

/// Whose runs the caller may be told of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sight {
    AllRuns,
    OwnRuns,
}

#[derive(Default)]
pub(super) struct Claim {
    pub earlier: Option<RunId>,
    /// What a new run sets, in its first commit.
    pub free: Vec<String>,
}

impl Engine {
    pub(super) async fn claim_of(
        &self,
        request: &StartRequest,
        sight: Sight,
    ) -> Result<Claim, Error> {
        let Some(key) = &request.key else {
            return Ok(Claim::default());
        };
        let (journal, name) = (self.journal(), &request.by.name);
        let (secret, plain_name) = (&journal.secret, Actor::plain_name(name));
        let mut held: Option<RequestKey> = None;
        // Keys that version 0.1.0 stored are under the caller's name as it was spelt.
        for name in BTreeSet::from([name, &plain_name]) {
            if held.is_none() {
                held = journal.value(&keys::request(secret, name, key)).await?;
            }
        }
        let mut free =
            Vec::from_iter((held.is_none()).then(|| keys::request(secret, &plain_name, key)));
        if let Some(row_key) = self.row_key(request) {
            held = match journal.value(&row_key).await? {
                Some(row) => Some(row),
                None => self.if_of(&request.workflow, held).await?,
            };
            free.push(row_key);
            // Ahead of the fingerprint, by which the other's input could be guessed.
            if let Some(held) = held.filter(|_| sight == Sight::OwnRuns) {
                let run = journal.summary(held.run).await?;
                if run.is_none_or(|run| run.caller != keys::person(secret, name)) {
                    return Err(Error::Forbidden(HELD_BY_ANOTHER.to_owned()));
                }
            }
            // It may be that row, saved again, or another. Neither is assumed.
            let is_respelt = |held: &RequestKey| {
                held.spelling.is_some() && held.spelling != self.spelling(request)
            };
            if let Some(held) = held.filter(is_respelt) {
                return Err(Error::KeyRespelt(held.run));
            }
        }
        match held {
            Some(held) if held.fingerprint != request.fingerprint(secret) => {
                Err(Error::KeyReused(held.run))
            }
            held => Ok(Claim {
                earlier: held.map(|held| held.run),
                free,
            }),
        }
    }

    /// As `claim_of`, and a row's earlier run is then the row's for every caller.
    pub(super) async fn settled_claim(
        &self,
        request: &StartRequest,
        sight: Sight,
    ) -> Result<Claim, Error> {
        loop {
            let claim = self.claim_of(request, sight).await?;
            match claim.earlier {
                Some(id) if !self.adopt(request, id).await? => {}
                _ => return Ok(claim),
            }
        }
    }

    /// A row that its caller had run by itself must be known to other callers' batches from now
    /// on. False if one of those got there first.
    async fn adopt(&self, request: &StartRequest, run: RunId) -> Result<bool, Error> {
        let Some(row_key) = self.row_key(request) else {
            return Ok(true);
        };
        let (journal, mut keys) = (self.journal(), self.journal().transaction());
        if let Some(held) = keys.get::<RequestKey>(&row_key).await? {
            return Ok(held.run == run);
        }
        keys.set(row_key, &self.request_key(request, run))?;
        match journal.commit_keys(keys).await {
            Err(error) if error.is_conflict() => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    pub(super) fn request_key(&self, request: &StartRequest, run: RunId) -> RequestKey {
        RequestKey {
            run,
            fingerprint: request.fingerprint(&self.journal().secret),
            spelling: self.spelling(request),
        }
    }

    fn spelling(&self, request: &StartRequest) -> Option<Digest> {
        let key = key_spelling(request.batch.as_ref().and(request.key.as_ref())?);
        Some(self.journal().secret.digest(["spelling", &key]))
    }

    fn row_key(&self, request: &StartRequest) -> Option<String> {
        let key = request.batch.as_ref().and(request.key.as_ref())?;
        Some(keys::row(&self.journal().secret, &request.workflow, key))
    }

    async fn if_of(
        &self,
        workflow: &str,
        held: Option<RequestKey>,
    ) -> Result<Option<RequestKey>, Error> {
        let Some(held) = held else {
            return Ok(None);
        };
        let run = self.journal().summary(held.run).await?;
        Ok(run
            .is_none_or(|run| run.workflow == workflow)
            .then_some(held))
    }
}
