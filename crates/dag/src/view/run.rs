//! A run as its caller and operators see it. Step results are not in it.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{Digest, RunId, Time, Value};
use interlock_spec::{Fields, StepKind, in_any_copy};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::state::{Phase, StepState};
use crate::{
    Actor, ApprovalView, ConfirmationView, Reason, Run, SimulatedWrite, Site, Status, Wait,
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Run)]
pub struct RunView {
    pub id: RunId,
    pub workflow: String,
    pub version: String,
    pub status: Status,
    pub reason: Option<Reason>,
    pub output: Value,
    pub approvals: Vec<ApprovalView>,
    /// What its customer is asked to agree to now.
    pub confirmation: Option<ConfirmationView>,
    pub standing_writes: Vec<StandingWrite>,
    pub needs_attention: bool,
    pub waiting_for: Option<Wait>,
    /// When it next moves by itself, if it has a timer.
    pub deadline: Option<Time>,
    pub in_doubt: Option<DoubtView>,
    pub can_retry: bool,
    pub caller: String,
    /// Operators who changed its input. It may then have written something else than was asked.
    pub edited_by: Vec<String>,
    pub subject: String,
    pub session: String,
    /// The name of the batch that started it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
    pub started_at: Time,
    pub updated_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<DryRunView>,
    /// When its customer was erased. Its names, output and arguments are then empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub erased_at: Option<Time>,
    /// The file that its records have moved to. Its names, output and arguments are then empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StandingWrite {
    pub step: String,
    pub tool: String,
    pub args: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Doubt)]
pub struct DoubtView {
    #[serde(flatten)]
    pub site: Site,
    pub tool: String,
    pub args: Value,
    pub key: String,
    /// Whether the backend was given that key, and so can be searched for it.
    pub key_was_sent: bool,
    pub sent_at: Time,
    pub cause: String,
    /// Resolving it as applied takes a result.
    pub needs_result: bool,
    /// The JSON Schema of each field of that result.
    pub result_fields: BTreeMap<String, Value>,
    /// A resolution that names it cannot settle a later write in this one's place.
    pub digest: Digest,
    /// It has an idempotency key or a probe, so the engine may be able to settle it.
    pub can_retry: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = DryRun)]
pub struct DryRunView {
    pub writes: Vec<SimulatedWrite>,
    /// Steps that were not carried out, or whose result could not be known.
    pub assumed: Vec<String>,
}

impl Run {
    /// As of its last event.
    pub fn view(&self) -> RunView {
        self.view_at(self.now)
    }

    /// Reading fires no timer, but a card past its time is not open.
    pub fn view_at(&self, now: Time) -> RunView {
        let caller = &self.start.caller;
        let standing = self.standing_writes().map(|write| StandingWrite {
            step: write.site.step.clone(),
            tool: write.tool.clone(),
            args: write.prepared.args.clone(),
        });
        RunView {
            id: self.id,
            workflow: self.start.workflow.clone(),
            version: self.start.version.clone(),
            status: self.status(),
            reason: self.reason().cloned(),
            output: self
                .end
                .as_ref()
                .map(|(_, output)| output.clone())
                .unwrap_or_default(),
            approvals: (self.approvals(now).filter(|card| card.expires_at > now)).collect(),
            confirmation: self.confirmation(now),
            standing_writes: standing.collect(),
            needs_attention: self.needs_attention(),
            waiting_for: self.wait.clone(),
            deadline: self.deadline(),
            can_retry: self.would_take_a_retry(now),
            edited_by: self.editor_names(),
            in_doubt: self.doubt_view(),
            caller: caller.actor.name.clone(),
            subject: caller.subject.clone(),
            session: caller.session.clone(),
            batch: self.start.batch.clone(),
            started_at: self.started_at,
            updated_at: self.now,
            dry_run: self.start.dry_run.then(|| self.dry_run_view()),
            erased_at: None,
            archive: None,
        }
    }

    pub(super) fn editor_names(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let names = self.editors.iter().map(|by| by.name.clone());
        names
            .filter(|name| seen.insert(Actor::plain_name(name)))
            .collect()
    }

    fn doubt_view(&self) -> Option<DoubtView> {
        let write = self.write.as_ref()?;
        let Phase::InDoubt { cause, .. } = &write.phase else {
            return None;
        };

        Some(DoubtView {
            site: write.site.clone(),
            tool: write.tool.name.clone(),
            args: write.args.clone(),
            key: write.key.clone(),
            key_was_sent: write.tool.is_given_key(),
            sent_at: write.began_at,
            cause: cause.clone(),
            needs_result: write.tool.output.is_some(),
            result_fields: write.tool.output.iter().flat_map(Fields::schemas).collect(),
            digest: write.digest(),
            can_retry: write.tool.idempotency().is_some() || write.tool.probe().is_some(),
        })
    }

    fn dry_run_view(&self) -> DryRunView {
        let steps = self.plan.steps.iter().zip(&self.steps);
        let assumed = steps.filter(|(step, state)| {
            let only_passes = matches!(step.kind, StepKind::Passage(_));
            matches!(state, StepState::Assumed) && step.write().is_none() && !only_passes
        });
        let mut seen = BTreeSet::new();
        let assumed = assumed.map(|(step, _)| in_any_copy(&step.id));
        DryRunView {
            writes: self.simulated.clone(),
            assumed: assumed.filter(|id| seen.insert(id.clone())).collect(),
        }
    }
}
