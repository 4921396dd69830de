//! A tool's `requires`, judged by value just before each write, whatever the workflow's gates said.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::Value;
use interlock_spec::{Approvers, Limit, RequiredRead, Requirement, Scope, Tool};

use super::evaluate::fault;
use super::limits::tool_rule;
use super::{Decider, Flow, Halt};
use crate::state::{CardState, Fact, Purpose};
use crate::{ApprovalCheck, CastVote, Check, Event, Holder, Pause, ReasonKind, Site};

const MAX_COMBINATIONS: usize = 10_000;

/// The write that is being judged.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub site: &'a Site,
    pub tool: &'a Tool,
    pub args: &'a Value,
}

type Slot = fn(&mut Check) -> &mut Option<ApprovalCheck>;

impl Decider<'_> {
    /// The budgets to hold if the write may go, or `None` while it waits for a required read or for its turn.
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
        self.check_consent(site, args)?;
        self.check_edit_was_approved(write)?;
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
        if self.renew_facts(write, reads) || self.queue_at_backend(site, tool) {
            return Ok(None);
        }
        let mut holds = Vec::new();
        for requires in lists {
            self.check_requires(write, requires, &mut holds)?;
        }
        Ok(Some(holds))
    }

    /// What the write's ancestors read with this tool and the same values.
    pub(super) fn facts_for<'r>(
        &'r self,
        write: Candidate<'r>,
        read: &'r RequiredRead,
    ) -> impl Iterator<Item = &'r Arc<Fact>> {
        let later = self.run.index_of(&write.site.step);
        let earlier = self.run.facts.iter().filter(move |((index, _), _)| {
            later.is_some_and(|later| self.run.precedes(*index, later))
        });
        let facts = earlier.map(|(_, fact)| fact);
        facts.filter(move |fact| fact.answers(read, write.args))
    }

    /// True if the write must wait for a read. One fresh read answers for all with its arguments.
    fn renew_facts<'r>(
        &mut self,
        write: Candidate,
        reads: impl Iterator<Item = &'r RequiredRead>,
    ) -> bool {
        let matching = reads.flat_map(|read| self.facts_for(write, read));
        let (fresh, old): (Vec<_>, Vec<_>) =
            matching.partition(|fact| fact.epoch == self.run.epoch);
        let call_of = |fact: &Arc<Fact>| (fact.tool.name.clone(), fact.args.to_string());
        let mut answered: BTreeSet<_> = fresh.into_iter().map(call_of).collect();
        let outdated: Vec<_> = old
            .into_iter()
            .filter(|fact| answered.insert(call_of(fact)))
            .cloned()
            .collect();
        if outdated.is_empty() {
            return false;
        }
        let under_way = self
            .run
            .calls
            .values()
            .any(|call| matches!(call.purpose, Purpose::Recheck(_)));
        if !under_way && !self.wait_for_visibility() {
            for fact in outdated {
                self.emit(Event::RecheckAsked {
                    site: write.site.clone(),
                    read: fact.site.clone(),
                    tool: fact.tool.name.clone(),
                    args: fact.args.clone(),
                });
            }
        }
        true
    }

    /// Where several reads match an entry, it and those that use its name must hold of every one.
    fn check_requires(
        &self,
        write: Candidate,
        requires: &[Requirement],
        holds: &mut Vec<Event>,
    ) -> Flow {
        let mut scopes = vec![self.run.tool_scope(write.args)];
        for requirement in requires {
            let Some(read) = &requirement.read else {
                scopes.iter().try_for_each(|scope| {
                    self.check_requirement(write, requirement, scope, holds)
                })?;
                continue;
            };
            let results = self.fresh_results(write, read, scopes.len());
            let results =
                results.or_else(|halt| self.check_entry(write, requirement, || Err(halt)))?;
            let mut named = Vec::new();
            for (scope, result) in scopes
                .iter()
                .flat_map(|scope| results.iter().map(move |result| (scope, *result)))
            {
                let scope = read
                    .name
                    .iter()
                    .fold(scope.clone(), |scope, name| scope.with(name, result));
                self.check_requirement(
                    write,
                    requirement,
                    &scope.clone().with("result", result),
                    holds,
                )?;
                named.push(scope);
            }
            if read.name.is_some() {
                scopes = named;
            }
        }
        Ok(())
    }

    fn fresh_results<'r>(
        &'r self,
        write: Candidate<'r>,
        read: &'r RequiredRead,
        scopes: usize,
    ) -> Flow<Vec<&'r Value>> {
        let fresh = self
            .facts_for(write, read)
            .filter(|fact| fact.epoch == self.run.epoch);
        let mut results: Vec<&Value> = fresh.map(|fact| &fact.result).collect();
        results.dedup();
        let problem = match results.len() * scopes {
            0 => "the run made no such read",
            1..=MAX_COMBINATIONS => return Ok(results),
            _ => "too many of the run's reads match it",
        };
        let detail = format!(
            "{} requires {} with the same {:?}, and {problem}",
            write.tool.name, read.tool, read.same
        );
        Err(self.refuse_by_interlock(&write.site.step, detail))
    }

    /// For a dry run past its first write: the entries that need no read. One that names an earlier
    /// entry's read cannot be evaluated, and is passed over.
    pub(super) fn check_without_reads(
        &self,
        site: &Site,
        tool: &Tool,
        args: &Value,
    ) -> Flow<Vec<Event>> {
        let (write, scope, mut holds) = (
            Candidate { site, tool, args },
            self.run.tool_scope(args),
            Vec::new(),
        );
        let requires = tool.requires().iter();
        for requirement in requires.filter(|requirement| requirement.read.is_none()) {
            match self.check_requirement(write, requirement, &scope, &mut holds) {
                Err(Halt::Stop(stop)) if stop.reason.kind == ReasonKind::Expression => {}
                outcome => outcome?,
            }
        }
        Ok(holds)
    }

    fn check_requirement(
        &self,
        write: Candidate,
        requirement: &Requirement,
        scope: &Scope,
        holds: &mut Vec<Event>,
    ) -> Flow {
        self.check_entry(write, requirement, || {
            self.judge_requirement(write, requirement, scope, holds)
        })
    }

    fn judge_requirement(
        &self,
        write: Candidate,
        requirement: &Requirement,
        scope: &Scope,
        holds: &mut Vec<Event>,
    ) -> Flow {
        let (step, tool) = (&write.site.step, &write.tool.name);
        if let Some(approvers) = &requirement.approved_by
            && !self.is_approved(write, approvers, |it| &mut it.approved_by)
        {
            return Err(
                self.refuse_by_interlock(step, format!("{tool} requires {}", describe(approvers)))
            );
        }
        let excused = requirement
            .or_approved_by
            .as_ref()
            .is_some_and(|approvers| {
                self.is_approved(write, approvers, |it| &mut it.or_approved_by)
            });
        let or_else = || {
            requirement
                .or_approved_by
                .iter()
                .map(|approvers| format!(", or {}", describe(approvers)))
                .collect::<String>()
        };
        if let Some(condition) = &requirement.holds
            && !self.holds(condition, scope).map_err(fault(step))?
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
                tool_rule(tool, limit),
                limit,
                scope,
            )?;
            if let Some(excess) = claim.excess.as_ref().filter(|_| !excused) {
                let detail = format!("{tool} has a limit: {excess}{}", or_else());
                let pause = self
                    .pauses_today(tool, limit)
                    .then(|| Pause::Tool(tool.clone()));
                return Err(self.refuse_by_limit(step, detail, pause));
            }
            // The same limit, met again in today's catalogue or with another `max`, counts once.
            if !holds.contains(&claim.held) {
                holds.push(claim.held);
            }
        }
        Ok(())
    }

    /// A limit that has since been raised still refuses the runs that began under it, but must not
    /// stop everyone else's.
    fn pauses_today(&self, tool: &str, limit: &Limit) -> bool {
        let terms = |limit: &Limit| (tool_rule(tool, limit), limit.max.canonical().to_owned());
        let rules = self
            .today
            .tools
            .get(tool)
            .and_then(|tool| tool.write_rules());
        let requires = rules.into_iter().flat_map(|rules| &rules.requires);
        (requires.filter_map(|requirement| requirement.limit.as_ref()))
            .any(|today| today.pauses && terms(today) == terms(limit))
    }

    fn is_approved(&self, write: Candidate, approvers: &Approvers, noted_as: Slot) -> bool {
        // An undo is made without a refresh, and a line may be long, so neither counts from earlier.
        let taken_up_at = if self.run.may_be_held_up() {
            self.run.now
        } else {
            self.run.refreshed_at
        };
        // A workflow may escalate to any role, but only the tool can say that its vote will do.
        let counts = |vote: &&CastVote| {
            let mut roles = approvers.escalate_to.iter().chain([&approvers.role]);
            roles.any(|role| vote.by.roles.contains(role))
        };
        let card = self.run.cards.values().find(|card| {
            card.state == CardState::Granted
                && card.asked.role == approvers.role
                && card.votes.iter().filter(counts).count() >= approvers.count as usize
                && taken_up_at < card.asked.expires_at
                && card
                    .asked
                    .writes
                    .iter()
                    .any(|shown| shown.site == *write.site && shown.args == *write.args)
        });
        self.note(|check| {
            let votes = card.iter().flat_map(|card| &card.votes).filter(counts);
            *noted_as(check) = Some(ApprovalCheck {
                role: approvers.role.clone(),
                count: approvers.count,
                step: card.map(|card| card.asked.step.clone()),
                given_by: votes.map(|vote| vote.by.clone()).collect(),
            })
        });
        card.is_some()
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

    /// An edit can switch on a write that no approval stands before.
    fn check_edit_was_approved(&self, write: Candidate) -> Flow {
        let (run, step) = (&self.run, &write.site.step);
        let is_behind = |card| run.index_of(step).is_some_and(|at| run.precedes(card, at));
        let mut cards = run.cards.iter();
        if run.editors.is_empty()
            || cards.any(|(index, card)| card.state == CardState::Granted && is_behind(*index))
        {
            return Ok(());
        }
        let detail = "the input was edited, and no approval of the edit comes before this write";
        Err(self.refuse_by_interlock(step, detail.to_owned()))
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
