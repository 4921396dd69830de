//! A person's name and roles, from what the provider says of them.

use interlock_dag::Actor;
use interlock_spec::Oidc;
use serde_json::Value;

use super::SsoFault;

pub struct Claims<'a> {
    /// The ID token's come first, and win.
    sources: Vec<Value>,
    settings: &'a Oidc,
}

impl<'a> Claims<'a> {
    pub fn new(id_token: Value, settings: &'a Oidc) -> Self {
        let sources = vec![id_token];
        Self { sources, settings }
    }

    /// Many providers keep all but `sub` for their userinfo endpoint.
    pub fn are_incomplete(&self) -> bool {
        self.name().is_none()
            || self.get(&self.settings.roles_claim).is_none()
            || (self.is_named_by_email() && self.get("email_verified").is_none())
    }

    pub fn add(&mut self, userinfo: Value) -> Result<(), SsoFault> {
        if self.get("sub") != userinfo.get("sub") {
            let detail = "the userinfo endpoint speaks of another person";
            return Err(SsoFault::Untrusted(detail.to_owned()));
        }
        self.sources.push(userinfo);
        Ok(())
    }

    pub fn actor(&self) -> Result<Actor, SsoFault> {
        let name = self.name().ok_or_else(|| {
            let claim = &self.settings.name_claim;
            SsoFault::Untrusted(format!(
                "it has no text in the claim `{claim}`; see `oidc.name_claim` and `oidc.scopes`"
            ))
        })?;
        // Amazon Cognito gives it as text.
        let denies = |claims: &Value| {
            claims["email_verified"] == false || claims["email_verified"] == "false"
        };
        if self.is_named_by_email() && self.sources.iter().any(denies) {
            return Err(SsoFault::UnverifiedEmail);
        }
        let roles = match self.get(&self.settings.roles_claim) {
            Some(Value::Array(roles)) => roles.iter().collect(),
            one => Vec::from_iter(one),
        };
        let roles = roles.into_iter().filter_map(Value::as_str);
        Ok(Actor {
            name: name.to_owned(),
            roles: roles.map(str::to_owned).collect(),
            asserted_by: None,
        })
    }

    fn name(&self) -> Option<&str> {
        self.get(&self.settings.name_claim)?.as_str()
    }

    fn is_named_by_email(&self) -> bool {
        let email = self.get("email").and_then(Value::as_str);
        (email.zip(self.name()))
            .is_some_and(|(email, name)| Actor::plain_name(email) == Actor::plain_name(name))
    }

    /// A claim's own name may have dots, as a URL has, so it is tried whole before it is a path.
    fn get(&self, claim: &str) -> Option<&Value> {
        self.sources.iter().find_map(|claims| {
            let by_path = || {
                claim
                    .split('.')
                    .try_fold(claims, |inner, key| inner.get(key))
            };
            claims
                .get(claim)
                .or_else(by_path)
                .filter(|value| !value.is_null())
        })
    }
}
