//! Being signed in to the console, by a token or by single sign-on.

use std::time::Duration;

use interlock_dag::Actor;

use super::Principal;
use super::passes::{Pass, holder_of, random_secret};
use crate::request::check_actor;
use crate::{Action, Engine, Error, keys};

pub const SIGN_IN_LASTS: Duration = Duration::from_hours(12);
/// For one name. A further sign-in ends their oldest.
const MAX_SIGN_INS: usize = 50;

impl Engine {
    /// Gives a secret for a cookie, so that the token itself is never kept in a browser.
    pub async fn sign_in_with_token(&self, token: &str) -> Result<String, Error> {
        let key = self.key_of(keys::TOKENS, token);
        let (principal, id) = (self.token_at(&key).await?, self.pass(&key).await?.action);
        self.sign_in(principal, Some((key, id))).await
    }

    /// For a person whose name and roles the OpenID provider has vouched for.
    pub async fn sign_in_vouched_for(&self, actor: Actor) -> Result<String, Error> {
        check_actor(&actor)?;
        self.sign_in(self.vouched_for(actor)?, None).await
    }

    /// Scopes are worked out afresh, so a revoked token or a changed setting counts at once.
    pub async fn signed_in(&self, secret: &str) -> Result<Principal, Error> {
        let pass = self.pass(&self.key_of(keys::SIGN_INS, secret)).await?;
        match &pass.parent {
            Some(token) => self.token_at(token).await,
            None => {
                let actor = holder_of(&*self.admission(&pass).await?).ok_or(Error::NotSignedIn)?;
                let principal = Some(self.vouched_for(actor)?).filter(Principal::oversees);
                principal.ok_or(Error::NotSignedIn)
            }
        }
    }

    pub async fn sign_out(&self, secret: &str) -> Result<(), Error> {
        let key = self.key_of(keys::SIGN_INS, secret);
        let pass = self.pass(&key).await?;
        let by = holder_of(&*self.admission(&pass).await?).ok_or(Error::NotSignedIn)?;
        self.end_passes(&[(key, pass.action)], &by).await
    }

    async fn sign_in(
        &self,
        principal: Principal,
        token: Option<(String, u64)>,
    ) -> Result<String, Error> {
        if !principal.oversees() {
            return Err(Error::Forbidden(format!(
                "the console needs the scope `operate`, `audit` or `admin`, and `{}` has none of them",
                principal.actor.name
            )));
        }
        let (secret, now) = (random_secret(), self.journal().now());
        let (parent, token) = token.unzip();
        loop {
            let mut acting = self.journal().begin_action().await?;
            for key in self.sign_ins_to_clear(&principal.actor).await? {
                acting.keys.remove(key);
            }
            let pass = Pass {
                action: acting.number,
                expires_at: Some(now + SIGN_IN_LASTS),
                parent: parent.clone(),
            };
            acting
                .keys
                .set(self.key_of(keys::SIGN_INS, &secret), &pass)?;
            if acting
                .commit(Some(&principal.actor), Action::SignedIn { token })
                .await?
            {
                return Ok(secret);
            }
        }
    }

    /// Anybody's that have expired, and those of this person's that leave no room for one more.
    async fn sign_ins_to_clear(&self, person: &Actor) -> Result<Vec<String>, Error> {
        let mut passes = self.passes(keys::SIGN_INS).await?;
        passes.sort_by_key(|(_, pass)| std::cmp::Reverse(pass.action));
        let (now, mut theirs, mut cleared) = (self.journal().now(), 0, Vec::new());
        for (key, pass) in passes {
            if pass.has_expired(now) {
                cleared.push(key);
            } else if holder_of(&*self.admission(&pass).await?)
                .is_some_and(|it| it.is(&person.name))
            {
                theirs += 1;
                cleared.extend((theirs >= MAX_SIGN_INS).then_some(key));
            }
        }
        Ok(cleared)
    }

    fn vouched_for(&self, actor: Actor) -> Result<Principal, Error> {
        let in_force = self.in_force();
        let oidc = in_force
            .settings()
            .oidc
            .as_ref()
            .ok_or(Error::NotSignedIn)?;
        Ok(Principal::vouched_for(actor, oidc))
    }
}
