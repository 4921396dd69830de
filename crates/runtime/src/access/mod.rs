//! Who gets in, and with what.

mod passes;
mod sign_ins;
mod tokens;

use std::collections::BTreeSet;

use interlock_dag::Actor;
use interlock_spec::Oidc;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Error;
use crate::error::listed;
use crate::journal::shows;

pub(crate) use passes::Admissions;
pub use passes::random_secret;
pub use sign_ins::SIGN_IN_LASTS;
pub use tokens::{Grant, Holder, IssuedToken, TokenView};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    /// Starts runs, and sees, cancels and retries its own.
    Start,
    /// Holds conversations: reads under the skills' permissions, and runs that the customer confirms.
    Chat,
    /// MCP for the one customer that it is bound to, and nothing else.
    Mcp,
    /// Sees every run, works the queue, and pauses.
    Operate,
    /// Sees every run and action, and changes nothing.
    Audit,
    /// All of those, and tokens. It gives no role.
    Admin,
}

/// Someone who has been let in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Principal {
    pub actor: Actor,
    pub scopes: BTreeSet<Scope>,
    /// Null for all.
    pub workflows: Option<BTreeSet<String>>,
    /// With the scope `mcp`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<BoundCustomer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BoundCustomer {
    #[schema(min_length = 1, max_length = 256)]
    pub subject: String,
    /// The default is `customer`.
    #[schema(min_length = 1, max_length = 256)]
    pub tier: Option<String>,
}

impl Principal {
    /// Whoever can open the store.
    pub fn administrator(actor: Actor) -> Self {
        Self {
            actor,
            scopes: [Scope::Admin].into(),
            workflows: None,
            customer: None,
        }
    }

    /// A person for whom the provider has vouched, with the scopes that the settings give their roles.
    fn vouched_for(actor: Actor, oidc: &Oidc) -> Self {
        let lists = [
            (Scope::Operate, &oidc.operate),
            (Scope::Audit, &oidc.audit),
            (Scope::Admin, &oidc.admin),
        ];
        let given = lists
            .into_iter()
            .filter(|(_, roles)| actor.roles.iter().any(|role| roles.contains(role)));
        Self {
            scopes: given.map(|(scope, _)| scope).collect(),
            actor,
            workflows: None,
            customer: None,
        }
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.scopes.contains(&scope) || self.scopes.contains(&Scope::Admin)
    }

    pub(crate) fn need_workflow(&self, workflow: &str) -> Result<(), Error> {
        match shows(self.workflows.as_ref(), workflow) {
            true => Ok(()),
            false => Err(self.held_to_workflows()),
        }
    }

    pub(crate) fn held_to_workflows(&self) -> Error {
        let names = listed(self.workflows.iter().flatten());
        Error::Forbidden(format!("this token is held to these workflows: {names}"))
    }

    /// Whether they see runs that others started, with what those have read.
    pub fn oversees(&self) -> bool {
        self.has(Scope::Operate) || self.has(Scope::Audit)
    }

    /// Whether they see every conversation, with what its tools gave before permissions.
    pub fn watches_conversations(&self) -> bool {
        self.oversees() && self.workflows.is_none()
    }
}
