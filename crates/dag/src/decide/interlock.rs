//! A tool's `requires`, judged by value just before each write, whatever the workflow's gates said.

use interlock_core::Value;
use interlock_spec::{Approvers, RequiredRead, Requirement, Scope, Tool};

use super::evaluate::fault;
use super::{Decider, Flow, Halt};
use crate::state::{CardState, Fact, Purpose};
use crate::{Event, Holder, ReasonKind, Site};

/// The write that is being judged.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    site: &'a Site,
    tool: &'a Tool,
    args: &'a Value,
}

impl Decider<'_> {
    /// The budgets to hold if the write may go, or `None` while a required read is being renewed.
    pub(super) fn check_interlock(
        &mut self,
        site: &Site,
        tool: &Tool,
        args: &Value,
    ) -> Flow<Option<Vec<Event>>> {
        if self
            .today
            .tools
            .get(&tool.name)
            .is_none_or(|today| today.write_rules().is_none())
        {
            return Err(self.refuse_by_interlock(
                &site.step,
                format!("{} is no longer a write in the catalogue", tool.name),
            ));
        }
        let write = Candidate { site, tool, args };
        self.check_cards(write)?;
        let lists: Vec<_> = self
            .versions(tool)
            .filter_map(Tool::write_rules)
            .map(|rules| &rules.requires)
            .collect();
        let reads = lists
            .iter()
            .copied()
            .flatten()
            .filter_map(|requirement| requirement.read.as_ref());
        if self.renew_facts(write, reads) {
            return Ok(None);
        }
        let mut holds = Vec::new();
        for requires in lists {
            self.check_requires(write, requires, &mut holds)?;
        }
        Ok(Some(holds))
    }

    /// What the write's ancestors read with this tool and the same values.
    fn facts_for<'r>(
        &'r self,
        write: Candidate<'r>,
        read: &'r RequiredRead,
    ) -> impl Iterator<Item = (&'r Site, &'r Fact)> {
        let later = self.run.index_of(&write.site.step);
        self.run.facts.iter().filter(move |(site, fact)| {
            fact.tool.name == read.tool
                && read
                    .same
                    .iter()
                    .all(|name| fact.args.get(name) == write.args.get(name))
                && self
                    .run
                    .index_of(&site.step)
                    .zip(later)
                    .is_some_and(|(earlier, later)| self.run.precedes(earlier, later))
        })
    }

    /// True if the write must wait for a read. One fresh read answers for all with its arguments.
    fn renew_facts<'r>(
        &mut self,
        write: Candidate,
        reads: impl Iterator<Item = &'r RequiredRead>,
    ) -> bool {
        let mut outdated: Vec<(Site, Fact)> = Vec::new();
        let same_call =
            |one: &Fact, other: &Fact| one.tool.name == other.tool.name && one.args == other.args;
        for read in reads {
            for (site, fact) in self.facts_for(write, read) {
                let fresh = self
                    .facts_for(write, read)
                    .any(|(_, other)| other.epoch == self.run.epoch && same_call(fact, other));
                if !fresh && !outdated.iter().any(|(_, listed)| same_call(fact, listed)) {
                    outdated.push((site.clone(), fact.clone()));
                }
            }
        }
        if outdated.is_empty() {
            return false;
        }
        let under_way = self
            .run
            .calls
            .values()
            .any(|call| matches!(call.purpose, Purpose::Recheck(_)));
        if !under_way && !self.wait_for_visibility() {
            for (read, fact) in outdated {
                self.emit(Event::RecheckAsked {
                    site: write.site.clone(),
                    read,
                    tool: fact.tool.name.clone(),
                    args: fact.args,
                });
            }
        }
        true
    }

    /// Where several reads match an entry, it must hold of every one.
    fn check_requires(
        &self,
        write: Candidate,
        requires: &[Requirement],
        holds: &mut Vec<Event>,
    ) -> Flow {
        let mut scope = self.run.tool_scope(write.args);
        for requirement in requires {
            let Some(read) = &requirement.read else {
                self.check_requirement(write, requirement, &scope, holds)?;
                continue;
            };
            let fresh: Vec<_> = self
                .facts_for(write, read)
                .map(|(_, fact)| fact)
                .filter(|fact| fact.epoch == self.run.epoch)
                .collect();
            let named = |result| {
                read.name
                    .iter()
                    .fold(scope.clone(), |scope, name| scope.with(name, result))
            };
            for fact in &fresh {
                self.check_requirement(
                    write,
                    requirement,
                    &named(&fact.result).with("result", &fact.result),
                    holds,
                )?;
            }
            let missing = || {
                format!(
                    "{} requires {} with the same {:?}, and the run made no such read",
                    write.tool.name, read.tool, read.same
                )
            };
            let last = fresh
                .last()
                .ok_or_else(|| self.refuse_by_interlock(&write.site.step, missing()))?;
            scope = named(&last.result);
        }
        Ok(())
    }

    fn check_requirement(
        &self,
        write: Candidate,
        requirement: &Requirement,
        scope: &Scope,
        holds: &mut Vec<Event>,
    ) -> Flow {
        let (step, tool) = (&write.site.step, &write.tool.name);
        if let Some(approvers) = &requirement.approved_by
            && !self.is_approved(write, approvers)
        {
            return Err(
                self.refuse_by_interlock(step, format!("{tool} requires {}", describe(approvers)))
            );
        }
        let excused = requirement
            .or_approved_by
            .as_ref()
            .is_some_and(|approvers| self.is_approved(write, approvers));
        let or_else = || {
            requirement
                .or_approved_by
                .iter()
                .map(|approvers| format!(", or {}", describe(approvers)))
                .collect::<String>()
        };
        if let Some(condition) = &requirement.holds
            && !condition.holds(scope).map_err(fault(step))?
            && !excused
        {
            return Err(self.refuse_by_interlock(
                step,
                format!("{tool} requires `{}`{}", condition.source(), or_else()),
            ));
        }
        if let Some(limit) = &requirement.limit {
            let claim = self.claim(
                step,
                Holder::Write(write.site.clone()),
                super::limits::tool_rule(tool, limit),
                limit,
                scope,
            )?;
            if let Some(excess) = claim.excess.as_ref().filter(|_| !excused) {
                return Err(self
                    .refuse_by_limit(step, format!("{tool} has a limit: {excess}{}", or_else())));
            }
            // The same limit, met again in today's catalogue or with another `max`, counts once.
            if !holds.contains(&claim.held) {
                holds.push(claim.held);
            }
        }
        Ok(())
    }

    fn is_approved(&self, write: Candidate, approvers: &Approvers) -> bool {
        self.run.cards.values().any(|card| {
            card.state == CardState::Granted
                && card.asked.role == approvers.role
                && card.approvers.len() >= approvers.count as usize
                && self.run.refreshed_at < card.asked.expires_at
                && card
                    .asked
                    .writes
                    .iter()
                    .any(|shown| shown.site == *write.site && shown.args == *write.args)
        })
    }

    /// A write that people were shown goes out as they saw it, whether or not its tool asks for them.
    fn check_cards(&self, write: Candidate) -> Flow {
        let granted = self
            .run
            .cards
            .values()
            .filter(|card| card.state == CardState::Granted);
        let mut shown = granted
            .flat_map(|card| &card.asked.writes)
            .filter(|shown| shown.site == *write.site);
        if shown.any(|shown| shown.args != *write.args) {
            return Err(self.refuse_by_interlock(
                &write.site.step,
                "the arguments are not those that were approved".to_owned(),
            ));
        }
        Ok(())
    }

    pub(super) fn refuse_by_interlock(&self, step: &str, detail: String) -> Halt {
        self.refuse(
            ReasonKind::Interlock,
            step,
            "This change is not allowed by the rules for making it.",
            Some(detail),
        )
    }
}

fn describe(approvers: &Approvers) -> String {
    format!(
        "an approval of these arguments by {} of the role `{}`",
        approvers.count, approvers.role
    )
}
