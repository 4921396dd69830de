//! An approval: in brief for its caller and for lists, and in full for whoever decides it.

use std::collections::BTreeMap;

use interlock_core::{ApprovalId, Digest, Map, RunId, Time, Value};
use interlock_spec::{Approvers, Expr, Requirement, Scope, Tool};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::state::{Card, Fact};
use crate::{Actor, CardWrite, Run};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Approval)]
pub struct ApprovalView {
    pub id: ApprovalId,
    pub run: RunId,
    pub workflow: String,
    pub step: String,
    /// A vote names it, and so counts only for the card as it stands.
    pub digest: Digest,
    pub role: String,
    /// A further role that may decide it by now.
    pub escalated_to: Option<String>,
    pub count: u32,
    pub approved_by: Vec<String>,
    pub claim: Option<Claim>,
    pub caller: String,
    /// They count as requesters, and so cannot approve.
    pub edited_by: Vec<String>,
    pub subject: String,
    pub asked_at: Time,
    pub expires_at: Time,
    pub show: Value,
    pub writes: Vec<ShownWrite>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownWrite {
    pub tool: String,
    pub args: Value,
    /// It is made only if the run stops after the write that it undoes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undo: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Claim {
    pub by: String,
    pub until: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CastVote {
    pub by: Actor,
    pub at: Time,
    pub comment: Option<String>,
}

/// It holds what the run has read, so it is for operators and never for the caller.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Card)]
pub struct CardView {
    pub approval: ApprovalView,
    /// The run's input, which an edit replaces.
    pub input: Value,
    /// The JSON Schema of each of its fields, in the version that the run began with.
    pub input_fields: BTreeMap<String, Value>,
    pub changes: Vec<Change>,
    /// Why it needs a person. Empty where the workflow always asks and no tool demands it.
    pub grounds: Vec<Ground>,
    pub votes: Vec<CastVote>,
    /// What the writes' required reads gave.
    pub facts: Vec<FactView>,
    /// When the reads began. They are made again before anything is written.
    pub read_at: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub write: ShownWrite,
    pub description: Option<String>,
    /// For each argument, the field of that name in a read that the write requires, if one has it.
    pub present: Value,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Fact)]
pub struct FactView {
    pub step: String,
    pub tool: String,
    pub result: Value,
}

impl Run {
    /// The open approvals, those past their time included.
    pub fn approvals(&self, now: Time) -> impl Iterator<Item = ApprovalView> {
        self.open_cards().map(move |card| self.brief(card, now))
    }

    pub fn card(&self, id: ApprovalId, now: Time) -> Option<CardView> {
        let card = self.open_card(id)?;
        let (index, scope) = (self.index_of(&card.asked.step)?, self.scope());
        let condition = self.plan.steps[index].condition.iter().map(|rule| {
            match self.must_ask.contains(&index) && rule.holds(&scope) == Ok(false) {
                true => Ground::bare(GroundKind::Edited, None),
                false => ground(GroundKind::Condition, None, rule, &scope),
            }
        });
        let mut view = CardView {
            approval: self.brief(card, now),
            input: self.input.clone(),
            input_fields: self.plan.input.schemas().collect(),
            changes: Vec::new(),
            grounds: condition.collect(),
            votes: card.votes.clone(),
            facts: Vec::new(),
            read_at: self.refreshed_at.max(self.started_at),
        };
        for write in &card.asked.writes {
            self.explain(&mut view, write, self.tool_at(&write.site)?);
        }
        Some(view)
    }

    fn brief(&self, card: &Card, now: Time) -> ApprovalView {
        let asked = &card.asked;
        ApprovalView {
            id: asked.id,
            run: self.id,
            workflow: self.start.workflow.clone(),
            step: asked.step.clone(),
            digest: asked.digest,
            role: asked.role.clone(),
            escalated_to: card.escalated_to().cloned(),
            count: asked.count,
            approved_by: card.votes.iter().map(|vote| vote.by.name.clone()).collect(),
            claim: card.claim_at(now).cloned(),
            caller: self.start.caller.actor.name.clone(),
            edited_by: self.editor_names(),
            subject: self.start.caller.subject.clone(),
            asked_at: card.clocks.first_asked,
            expires_at: asked.expires_at,
            show: asked.show.clone(),
            writes: asked.writes.iter().map(shown).collect(),
        }
    }

    /// For reading only: the interlock judges the write anew, on fresh facts.
    fn explain(&self, view: &mut CardView, write: &CardWrite, tool: &Tool) {
        let (mut scope, mut present) = (self.tool_scope(&write.args), Map::new());
        for requirement in tool.write_rules().iter().flat_map(|rules| &rules.requires) {
            let mut own_scope = scope.clone();
            if let Some(read) = &requirement.read
                && let Some(fact) = (self.facts.values()).rfind(|it| it.answers(read, &write.args))
            {
                if let Some(name) = &read.name {
                    scope = scope.with(name, &fact.result);
                }
                own_scope = scope.clone().with("result", &fact.result);
                note_present(&mut present, fact, &write.args);
                add_once(&mut view.facts, fact_view(fact));
            }
            for found in grounds(requirement, &view.approval.role, tool, &own_scope) {
                add_once(&mut view.grounds, found);
            }
        }
        view.changes.push(Change {
            write: shown(write),
            description: tool.description.clone(),
            present: present.into(),
        });
    }
}

fn shown(write: &CardWrite) -> ShownWrite {
    ShownWrite {
        tool: write.tool.clone(),
        args: write.args.clone(),
        undo: write.site.undo,
    }
}

fn fact_view(fact: &Fact) -> FactView {
    FactView {
        step: fact.site.step.clone(),
        tool: fact.tool.name.clone(),
        result: fact.result.clone(),
    }
}

/// A read that was given the new value may echo it, and that is not the present one.
fn note_present(present: &mut Map, fact: &Fact, args: &Value) {
    let names = args.as_map().into_iter().flat_map(Map::keys);
    for name in names.filter(|name| fact.args.get(name).is_none()) {
        if let Some(value) = fact.result.get(name) {
            present.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }
}

fn grounds(requirement: &Requirement, role: &str, tool: &Tool, scope: &Scope) -> Vec<Ground> {
    let names_role = |demand: &Option<Approvers>| demand.iter().any(|it| it.role == role);
    let bare = |kind| Ground::bare(kind, Some(tool));
    let mut found = Vec::new();
    found.extend(names_role(&requirement.approved_by).then(|| bare(GroundKind::Demand)));
    if names_role(&requirement.or_approved_by) {
        let unmet = (requirement.holds.iter()).filter(|rule| rule.holds(scope) == Ok(false));
        found.extend(unmet.map(|rule| ground(GroundKind::UnmetRule, Some(tool), rule, scope)));
        found.extend(requirement.limit.iter().map(|_| bare(GroundKind::Limit)));
    }
    found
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

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
