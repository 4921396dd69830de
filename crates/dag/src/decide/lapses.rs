//! What a write went out under, and may no longer hold when it is to be sent again.
//!
//! Its facts cannot be read anew, since an attempt that landed has changed them. So a rule that it
//! has not met is not judged: it keeps the resend back.

use std::collections::BTreeSet;

use interlock_spec::{Approvers, Tool};

use super::Decider;
use super::limits::tool_rule;
use crate::state::{Card, CardState, Write};

impl Decider<'_> {
    /// Only a backend with `outage`, `rate` or `oauth2` can put a resend off, be that then or now.
    pub(super) fn lapse(&self, write: &Write) -> Option<&'static str> {
        let mut setups = [&write.began_under, &self.run.setup].into_iter();
        let backend = write.tool.backend()?;
        if !setups.any(|setup| setup.backends.contains_key(backend)) {
            None
        } else if self.has_outlived_approval(write) {
            Some("its approval has expired")
        } else if self.has_new_rules(write) {
            Some("its tool is gone, or has a new rule in `requires`")
        } else {
            None
        }
    }

    /// Once a write under a card has landed, only a tool that asks for the card is held to its time.
    fn has_outlived_approval(&self, write: &Write) -> bool {
        let run = &self.run;
        let is_behind = |card, step| run.index_of(step).is_some_and(|at| run.precedes(card, at));
        let demands = (self.versions(&write.tool).flat_map(Tool::requires))
            .flat_map(|it| it.approved_by.iter().chain(&it.or_approved_by));
        let roles = BTreeSet::from_iter(demands.map(|approvers| &approvers.role));
        let granted = (run.cards.iter()).filter(|(_, card)| card.state == CardState::Granted);
        let (expired, good): (Vec<_>, Vec<_>) =
            granted.partition(|(_, card)| card.asked.expires_at <= run.now);
        let shows = |card: &Card| card.asked.writes.iter().any(|it| it.site == write.site);
        expired.into_iter().any(|(index, card)| {
            let is_used = (run.landed.iter()).any(|landed| is_behind(*index, &landed.site.step));
            let is_like =
                |it: &Card| it.asked.role == card.asked.role && it.asked.count >= card.asked.count;
            let is_renewed = good.iter().any(|(_, it)| shows(it) && is_like(it));
            (is_behind(*index, &write.site.step) && !is_used)
                || (shows(card) && roles.contains(&card.asked.role) && !is_renewed)
        })
    }

    fn has_new_rules(&self, write: &Write) -> bool {
        if write.began_under.catalogue == self.run.setup.catalogue {
            return false;
        }
        let today = self.today.tools.get(&write.tool.name);
        (today.filter(|today| today.write_rules().is_some()))
            .is_none_or(|today| !rules_of(today).is_subset(&rules_of(&write.tool)))
    }
}

/// The same for two entries that differ only in how they are written.
fn rules_of(tool: &Tool) -> BTreeSet<impl Ord> {
    let people = |it: &Approvers| (it.role.clone(), it.count, it.escalate_to.clone());
    BTreeSet::from_iter(tool.requires().iter().map(|entry| {
        let (read, limit) = (entry.read.as_ref(), entry.limit.as_ref());
        (
            read.map(|it| (&it.tool, &it.same, &it.name)),
            entry.holds.as_ref().map(|it| it.canonical()),
            limit.map(|it| (tool_rule(&tool.name, it), it.max.canonical())),
            entry.approved_by.as_ref().map(people),
            entry.or_approved_by.as_ref().map(people),
        )
    }))
}
