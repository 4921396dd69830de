//! Tokens: making, listing, revoking and recognising them.

use std::collections::BTreeSet;

use interlock_core::Time;
use interlock_dag::Actor;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::passes::{Pass, holder_of, random_secret};
use super::{BoundCustomer, Principal, Scope};
use crate::request::{check_actor, check_name};
use crate::{Action, ActionRecord, Engine, Error, keys};

/// Lets secret scanners, and people, tell a token when they see one.
const TOKEN_PREFIX: &str = "ilk_";
const MAX_HELD_WORKFLOWS: usize = 256;

/// What a token lets its holder do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// Whom it acts as. Tokens with one name are one caller, so a token can be rotated.
    pub name: String,
    pub scopes: BTreeSet<Scope>,
    #[serde(default)]
    pub roles: Vec<String>,
    /// Null for all.
    pub workflows: Option<BTreeSet<String>>,
    /// Needed with the scope `mcp`, and refused with any other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<BoundCustomer>,
    pub expires_at: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Token)]
pub struct TokenView {
    pub id: u64,
    pub grant: Grant,
    pub created_at: Time,
    pub created_by: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    pub id: u64,
    /// Shown this once.
    pub token: String,
}

/// Whose way in is to end.
#[derive(Clone, Debug)]
pub enum Holder {
    /// One token, and the sign-ins made with it.
    Id(u64),
    /// Every token and sign-in with this name.
    Name(String),
}

impl Grant {
    pub(super) fn into_principal(self) -> Principal {
        let actor = Actor {
            name: self.name,
            roles: self.roles,
            asserted_by: None,
        };
        Principal {
            actor,
            scopes: self.scopes,
            workflows: self.workflows,
            customer: self.customer,
        }
    }

    fn check(&self, now: Time) -> Result<(), Error> {
        check_actor(&self.clone().into_principal().actor)?;
        self.workflows
            .iter()
            .flatten()
            .try_for_each(|name| check_name("workflow", name))?;
        if let Some(BoundCustomer { subject, tier }) = &self.customer {
            check_name("subject", subject)?;
            tier.iter().try_for_each(|tier| check_name("tier", tier))?;
        }
        let is_an_agents = self.scopes.contains(&Scope::Mcp);
        let problem = match self.workflows.as_ref().map(BTreeSet::len) {
            _ if self.scopes.is_empty() => "needs at least one scope".to_owned(),
            _ if is_an_agents && self.scopes.len() > 1 => {
                "cannot have another scope beside `mcp`, since an agent holds it".to_owned()
            }
            _ if is_an_agents && self.customer.is_none() => {
                "needs a customer's subject with the scope `mcp`".to_owned()
            }
            _ if !is_an_agents && self.customer.is_some() => {
                "can be bound to a customer only with the scope `mcp`".to_owned()
            }
            _ if self.expires_at.is_some_and(|at| at <= now) => "would have expired already".to_owned(),
            Some(_) if self.scopes.contains(&Scope::Admin) => {
                "cannot have the scope `admin` and be held to workflows, since it could make itself another".to_owned()
            }
            None | Some(1..=MAX_HELD_WORKFLOWS) => return Ok(()),
            Some(_) => format!("must be held to from 1 to {MAX_HELD_WORKFLOWS} workflows, or to none"),
        };
        Err(Error::BadText {
            what: "token",
            problem,
        })
    }
}

impl Engine {
    pub async fn create_token(&self, grant: Grant, by: Actor) -> Result<IssuedToken, Error> {
        check_actor(&by)?;
        grant.check(self.journal().now())?;
        let token = format!("{TOKEN_PREFIX}{}", random_secret());
        let (key, expires_at) = (self.key_of(keys::TOKENS, &token), grant.expires_at);
        let action = Action::TokenCreated { grant };
        loop {
            let mut acting = self.journal().begin_action().await?;
            let id = acting.number;
            acting.keys.set(
                &key,
                &Pass {
                    action: id,
                    expires_at,
                    parent: None,
                },
            )?;
            if acting.commit(Some(&by), action.clone()).await? {
                return Ok(IssuedToken { id, token });
            }
        }
    }

    /// Those that are not revoked, oldest first.
    pub async fn tokens(&self) -> Result<Vec<TokenView>, Error> {
        let mut tokens = Vec::new();
        for (_, pass) in self.passes(keys::TOKENS).await? {
            let ActionRecord {
                number,
                at,
                by,
                action,
            } = self.journal().action(pass.action).await?;
            if let Action::TokenCreated { grant } = action {
                tokens.push(TokenView {
                    id: number,
                    grant,
                    created_at: at,
                    created_by: by.map(|by| by.name),
                });
            }
        }
        tokens.sort_by_key(|token| token.id);
        Ok(tokens)
    }

    /// Gives how many tokens and sign-ins it ended.
    pub async fn revoke(&self, holder: &Holder, by: Actor) -> Result<usize, Error> {
        check_actor(&by)?;
        let mut passes = self.passes(keys::TOKENS).await?;
        let mut ended = Vec::new();
        if let Holder::Name(_) = holder {
            passes.extend(self.passes(keys::SIGN_INS).await?);
        }
        for (key, pass) in passes {
            let is_theirs = match holder {
                Holder::Id(id) => pass.action == *id,
                Holder::Name(name) => {
                    holder_of(&*self.admission(&pass).await?).is_some_and(|actor| actor.is(name))
                }
            };
            ended.extend(is_theirs.then_some((key, pass.action)));
        }
        if ended.is_empty() {
            return Err(Error::UnknownToken(match holder {
                Holder::Id(id) => format!("with the id {id}"),
                Holder::Name(name) => format!("named `{name}`"),
            }));
        }
        self.end_passes(&ended, &by).await?;
        Ok(ended.len())
    }

    pub async fn authenticate(&self, token: &str) -> Result<Principal, Error> {
        self.token_at(&self.key_of(keys::TOKENS, token)).await
    }

    pub(super) async fn token_at(&self, key: &str) -> Result<Principal, Error> {
        match &self.admission(&self.pass(key).await?).await?.action {
            Action::TokenCreated { grant } => Ok(grant.clone().into_principal()),
            _ => Err(Error::NotSignedIn),
        }
    }
}
