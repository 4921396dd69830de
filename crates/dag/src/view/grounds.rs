//! Why a card needs a person, and which rules a yes would stand in for.

use std::collections::BTreeSet;

use interlock_core::Value;
use interlock_spec::{Approvers, Expr, Requirement, Scope, StepIndex, Tool};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::state::Fact;
use crate::{CardWrite, Run};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ground {
    pub kind: GroundKind,
    pub tool: Option<String>,
    /// The expression, as written.
    pub rule: Option<String>,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroundKind {
    /// The approval step's `if` is true.
    Condition,
    /// That `if` is false since an edit, and someone other than the editor must still approve.
    Edited,
    /// The tool's `holds` is false, and the approval stands in for it.
    UnmetRule,
    /// The tool's `holds` cannot be judged yet, and the approval stands in for it if it is false.
    LaterRule,
    /// The approval also lets the write pass the tool's limit.
    Limit,
    /// The tool never writes without it.
    Demand,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reading {
    pub name: String,
    pub value: Value,
}

/// One entry of a tool's `requires`, with what the run has read for it so far.
pub(super) struct Entry<'a> {
    requirement: &'a Requirement,
    tool: &'a Tool,
    scope: Scope<'a>,
    pub fact: Option<&'a Fact>,
}

impl Run {
    /// An approval given while a rule was met must not pass for a waiver of it.
    pub(crate) fn rules_waived_by(&self, role: &str, writes: &[CardWrite]) -> BTreeSet<String> {
        let entries = writes.iter().flat_map(|write| self.entries_for(write));
        let waived = entries.filter_map(|entry| {
            let (_, rule) = entry.waived_by(role)?;
            Some(format!("{}: {}", entry.tool.name, rule.source()))
        });
        waived.collect()
    }

    pub(super) fn ground_of_step(&self, index: StepIndex) -> Option<Ground> {
        let (rule, scope) = (self.plan.steps[index].condition.as_ref()?, self.scope());
        Some(
            match self.must_ask.contains(&index) && rule.holds(&scope) == Ok(false) {
                true => Ground::bare(GroundKind::Edited, None),
                false => ground(GroundKind::Condition, None, rule, &scope),
            },
        )
    }

    /// The interlock does not use these: it judges the write anew, on fresh facts.
    pub(super) fn entries_for<'a>(&'a self, write: &'a CardWrite) -> Vec<Entry<'a>> {
        let Some(tool) = self.tool_at(&write.site) else {
            return Vec::new();
        };
        let (mut named, mut entries) = (self.tool_scope(&write.args), Vec::new());
        for requirement in tool.requires() {
            let (mut scope, mut fact) = (named.clone(), None);
            if let Some(read) = &requirement.read
                && let Some(found) = (self.facts.values()).rfind(|it| it.answers(read, &write.args))
            {
                if let Some(name) = &read.name {
                    named = named.with(name, &found.result);
                }
                (scope, fact) = (named.clone().with("result", &found.result), Some(&**found));
            }
            entries.push(Entry {
                requirement,
                tool,
                scope,
                fact,
            });
        }
        entries
    }
}

impl Entry<'_> {
    pub fn grounds(&self, role: &str) -> Vec<Ground> {
        let (requirement, tool) = (self.requirement, Some(self.tool));
        let is_demanded = names(&requirement.approved_by, role);
        let passes_limit = requirement.limit.is_some() && names(&requirement.or_approved_by, role);
        let grounds = [
            is_demanded.then(|| Ground::bare(GroundKind::Demand, tool)),
            (self.waived_by(role)).map(|(kind, rule)| ground(kind, tool, rule, &self.scope)),
            passes_limit.then(|| Ground::bare(GroundKind::Limit, tool)),
        ];
        grounds.into_iter().flatten().collect()
    }

    fn waived_by(&self, role: &str) -> Option<(GroundKind, &Expr)> {
        let rule = self.requirement.holds.as_ref();
        let rule = rule.filter(|_| names(&self.requirement.or_approved_by, role))?;
        match rule.holds(&self.scope) {
            Ok(true) => None,
            Ok(false) => Some((GroundKind::UnmetRule, rule)),
            Err(_) => Some((GroundKind::LaterRule, rule)),
        }
    }
}

fn names(demand: &Option<Approvers>, role: &str) -> bool {
    demand.iter().any(|approvers| approvers.role == role)
}

fn ground(kind: GroundKind, tool: Option<&Tool>, rule: &Expr, scope: &Scope) -> Ground {
    let readings = rule.readings(scope).into_iter();
    Ground {
        rule: Some(rule.source().to_owned()),
        readings: (readings.map(|(name, value)| Reading { name, value })).collect(),
        ..Ground::bare(kind, tool)
    }
}

impl Ground {
    fn bare(kind: GroundKind, tool: Option<&Tool>) -> Self {
        Self {
            kind,
            tool: tool.map(|tool| tool.name.clone()),
            rule: None,
            readings: Vec::new(),
        }
    }
}
