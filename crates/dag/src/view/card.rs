//! An approval: in brief for its caller and for lists, and in full for whoever decides it.

use std::collections::BTreeMap;

use interlock_core::{ApprovalId, Digest, Map, RunId, Time, Value};
use interlock_spec::{StepKind, Tool};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::state::{Card, Fact};
use crate::{Actor, CardWrite, Ground, Run};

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
    /// The name of the batch that started its run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
    pub asked_at: Time,
    pub expires_at: Time,
    pub show: Value,
    pub writes: Vec<ShownWrite>,
    /// The tools of writes that may follow, and whose arguments are not known yet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_writes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<EditView>,
}

/// What operators have made of the run's input. It may bear on writes that the card does not list.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Edit)]
pub struct EditView {
    pub asked_for: Value,
    pub now: Value,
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
    /// Of the workflow.
    pub version: String,
    /// The reasons that editors gave, oldest first.
    pub edit_comments: Vec<String>,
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
        let mut view = CardView {
            approval: self.brief(card, now),
            input: self.input.clone(),
            input_fields: self.plan.input.schemas().collect(),
            changes: Vec::new(),
            grounds: Vec::from_iter(self.ground_of_step(self.index_of(&card.asked.step)?)),
            edit_comments: self.edit_comments.clone(),
            version: self.start.version.clone(),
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
            batch: self.start.batch.clone(),
            asked_at: card.clocks.first_asked,
            expires_at: asked.expires_at,
            show: asked.show.clone(),
            writes: asked.writes.iter().map(ShownWrite::from).collect(),
            later_writes: self.later_writes(card),
            edit: (!self.editors.is_empty()).then(|| EditView {
                asked_for: self.start.input.clone(),
                now: self.input.clone(),
            }),
        }
    }

    /// The tools of the writes that follow this card, and that it cannot list.
    fn later_writes(&self, card: &Card) -> Vec<String> {
        let mut tools = Vec::new();
        let Some(index) = self.index_of(&card.asked.step) else {
            return tools;
        };
        let StepKind::Approval(approval) = &self.plan.steps[index].kind else {
            return tools;
        };
        for later in self
            .unfinished_writes()
            .filter(|later| self.precedes(index, *later))
        {
            let is_listed = (approval.covers.iter()).any(|it| it.step == later && !it.undo);
            if let Some(call) = self.plan.steps[later].write().filter(|_| !is_listed) {
                add_once(&mut tools, call.tool.name.clone());
            }
        }
        tools
    }

    fn explain(&self, view: &mut CardView, write: &CardWrite, tool: &Tool) {
        let mut present = Map::new();
        for entry in self.entries_for(write) {
            if let Some(fact) = entry.fact {
                note_present(&mut present, fact, &write.args);
                add_once(&mut view.facts, fact_view(fact));
            }
            for found in entry.grounds(&view.approval.role) {
                add_once(&mut view.grounds, found);
            }
        }
        view.changes.push(Change {
            write: write.into(),
            description: tool.description.clone(),
            present: present.into(),
        });
    }
}

impl From<&CardWrite> for ShownWrite {
    fn from(write: &CardWrite) -> Self {
        Self {
            tool: write.tool.clone(),
            args: write.args.clone(),
            undo: write.site.undo,
        }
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

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
