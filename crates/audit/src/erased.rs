//! The record that ends an erased stream, and what it keeps for the books. This is a stored format.

use std::collections::{BTreeMap, HashMap};

use interlock_core::{Map, Time, Value};
use interlock_dag::{Actor, Event, Input, ReasonKind, Run, Site, Status, Verdict};
use interlock_spec::{Catalogue, Fields, Mark, Plan};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The payload of a record of the kind [`crate::ERASED`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Erased {
    pub by: Actor,
    pub at: Time,
    /// The number of the erasure's action.
    pub erasure: u64,
    /// For a run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<KeptRun>,
    /// For an action: its payload, less what named the customer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KeptRun {
    pub workflow: String,
    pub version: String,
    pub status: Status,
    pub reason: Option<KeptReason>,
    /// The fields marked `keep`, as they stood after any edit.
    pub input: Value,
    /// The same of each child's input, by its step. A child with none is left out.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub children: BTreeMap<String, Value>,
    pub votes: Vec<KeptVote>,
    /// Those that landed, and the undoing of any.
    pub writes: Vec<KeptWrite>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KeptReason {
    pub kind: ReasonKind,
    pub step: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KeptVote {
    pub step: String,
    pub verdict: Verdict,
    pub by: Actor,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KeptWrite {
    pub site: Site,
    pub tool: String,
    /// When it was known to have landed.
    pub at: Time,
    /// The fields marked `keep`.
    pub args: Value,
    /// The fields marked `keep`.
    pub result: Value,
}

impl KeptReason {
    /// What really stopped the run, which under `refuse_as` is not what its caller was told.
    pub fn of(run: &Run) -> Option<Self> {
        let told = run.reason()?;
        Some(match run.refusing_gate() {
            Some((step, _)) => Self {
                kind: ReasonKind::Gate,
                step: Some(step.to_owned()),
            },
            None => Self {
                kind: told.kind,
                step: told.step.clone(),
            },
        })
    }
}

impl KeptRun {
    /// `tools` and `workflow` are today's, whose marks count for every field that they still have.
    pub fn of(
        run: &Run,
        events: &[(Time, Event)],
        tools: &Catalogue,
        workflow: Option<&Plan>,
    ) -> Self {
        let inputs = (Some(&run.plan().input), workflow.map(|it| &it.input));
        let children = run.children_begun().map(|(child, input)| {
            let today = workflow.and_then(|it| it.member(&child.plan.name));
            let schemas = (Some(&child.plan.input), today.map(|it| &it.input));
            (child.id.clone(), kept(input, schemas))
        });
        Self {
            children: (children.filter(|(_, it)| *it != Map::new().into())).collect(),
            workflow: run.start().workflow.clone(),
            version: run.start().version.clone(),
            status: run.status(),
            reason: KeptReason::of(run),
            input: kept(run.input(), inputs),
            votes: votes(events),
            writes: writes(events, &run.plan().catalogue, tools),
        }
    }
}

fn votes(events: &[(Time, Event)]) -> Vec<KeptVote> {
    let (mut steps, mut votes) = (HashMap::new(), Vec::new());
    for (at, event) in events {
        if let Event::ApprovalAsked(asked) = event {
            steps.insert(asked.id, &asked.step);
        } else if let Event::Heard(Input::Vote(vote)) = event {
            votes.extend(steps.get(&vote.approval).map(|step| KeptVote {
                step: step.to_string(),
                verdict: vote.verdict,
                by: vote.by.clone(),
                at: *at,
            }));
        }
    }
    votes
}

fn writes(events: &[(Time, Event)], own: &Catalogue, today: &Catalogue) -> Vec<KeptWrite> {
    let (mut begun, mut writes) = (None, Vec::new());
    for (at, event) in events {
        if let Event::WriteBegan { tool, args, .. } = event {
            begun = Some((tool, args));
        } else if let (Event::WriteLanded { site, result, .. }, Some((tool, args))) = (event, begun)
        {
            let tools = [own, today].map(|catalogue| catalogue.tools.get(tool));
            writes.push(KeptWrite {
                site: site.clone(),
                tool: tool.clone(),
                at: *at,
                args: kept(args, tools.map(|it| Some(&it?.input)).into()),
                result: kept(result, tools.map(|it| it?.output.as_ref()).into()),
            });
        }
    }
    writes
}

/// A mark that was added or taken away since the run holds, and a field that was renamed loses none.
fn kept(fields: &Value, (own, today): (Option<&Fields>, Option<&Fields>)) -> Value {
    let marked = |schemas: Option<&Fields>| {
        let marked = schemas.and_then(|schemas| schemas.only_marked(Mark::Keep, fields));
        marked
            .and_then(|it| it.as_map().cloned())
            .unwrap_or_default()
    };
    let mut kept: Map = marked(own);
    kept.retain(|name, _| today.is_none_or(|today| today.names().all(|it| it != name)));
    kept.extend(marked(today));
    kept.into()
}
