//! How tokens and sign-ins are stored. Each is a random secret, of which only a keyed digest is kept.
//! That names a key, which points to the action that says whom it lets in.

use std::collections::HashMap;
use std::sync::Arc;

use interlock_core::Time;
use interlock_dag::Actor;
use serde::{Deserialize, Serialize};
use tokio::sync::RwLock;

use crate::{Action, ActionRecord, Engine, Error, keys};

const MAX_REMEMBERED: usize = 10_000;

/// The value of a token's or a sign-in's key. This is a stored format.
#[derive(Serialize, Deserialize)]
pub(super) struct Pass {
    pub action: u64,
    pub expires_at: Option<Time>,
    /// For a sign-in with a token: that token's key, which must still be there.
    pub parent: Option<String>,
}

/// Only an erasure changes an action, so a request need not read one from the disk again.
#[derive(Default)]
pub(crate) struct Admissions(RwLock<HashMap<u64, Arc<ActionRecord>>>);

impl Admissions {
    pub async fn forget(&self) {
        self.0.write().await.clear();
    }
}

impl Engine {
    /// The key and id of each that is not revoked.
    pub(crate) async fn tokens_made_by(
        &self,
        is_among: impl Fn(u64) -> bool,
    ) -> Result<Vec<(String, u64)>, Error> {
        let passes = self.passes(keys::TOKENS).await?.into_iter();
        let tokens = passes.map(|(key, pass)| (key, pass.action));
        Ok(tokens.filter(|(_, id)| is_among(*id)).collect())
    }

    pub(super) async fn end_passes(
        &self,
        passes: &[(String, u64)],
        by: &Actor,
    ) -> Result<(), Error> {
        let (keys, ended): (Vec<_>, _) = passes.iter().cloned().unzip();
        let action = Action::Revoked { ended };
        self.journal().note(Some(by), action, &keys).await
    }

    pub(super) fn key_of(&self, kind: &str, secret: &str) -> String {
        format!("{kind}{}", self.journal().secret.digest([kind, secret]))
    }

    pub(super) async fn pass(&self, key: &str) -> Result<Pass, Error> {
        let pass: Option<Pass> = self.journal().value(key).await?;
        pass.filter(|pass| !pass.has_expired(self.journal().now()))
            .ok_or(Error::NotSignedIn)
    }

    pub(super) async fn passes(&self, kind: &str) -> Result<Vec<(String, Pass)>, Error> {
        let (mut walk, mut passes) = (self.journal().walk(kind), Vec::new());
        while let Some(pass) = walk.next_value().await? {
            passes.push(pass);
        }
        Ok(passes)
    }

    pub(super) async fn admission(&self, pass: &Pass) -> Result<Arc<ActionRecord>, Error> {
        if let Some(record) = self.admissions.0.read().await.get(&pass.action) {
            return Ok(record.clone());
        }
        let record = Arc::new(self.journal().action(pass.action).await?);
        let mut remembered = self.admissions.0.write().await;
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(pass.action, record.clone());
        Ok(record)
    }
}

impl Pass {
    pub(super) fn has_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|at| at <= now)
    }
}

pub(super) fn holder_of(admission: &ActionRecord) -> Option<Actor> {
    match &admission.action {
        Action::TokenCreated { grant } => Some(grant.clone().into_principal().actor),
        Action::SignedIn { .. } => admission.by.clone(),
        _ => None,
    }
}

pub fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}
