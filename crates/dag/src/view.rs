//! A run as its caller and operators see it. Step results are not in it.

use interlock_core::{ApprovalId, Digest, RunId, Time, Value};
use serde::Serialize;

use crate::state::{Card, Phase, StepState};
use crate::{Reason, Run, SimulatedWrite, Site, Status, Wait};

#[derive(Clone, Debug, Serialize)]
pub struct RunView {
    pub id: RunId,
    pub workflow: String,
    pub version: String,
    pub status: Status,
    pub reason: Option<Reason>,
    pub output: Value,
    pub approvals: Vec<ApprovalView>,
    pub standing_writes: Vec<StandingWrite>,
    pub needs_attention: bool,
    pub waiting_for: Option<Wait>,
    pub in_doubt: Option<DoubtView>,
    pub caller: String,
    pub subject: String,
    pub session: String,
    pub started_at: Time,
    pub updated_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<DryRunView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ApprovalView {
    pub id: ApprovalId,
    pub run: RunId,
    pub workflow: String,
    pub step: String,
    pub digest: Digest,
    pub role: String,
    pub count: u32,
    pub approved_by: Vec<String>,
    pub caller: String,
    pub subject: String,
    pub expires_at: Time,
    pub show: Value,
    pub writes: Vec<ShownWrite>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ShownWrite {
    pub tool: String,
    pub args: Value,
    /// It is made only if the run stops after the write that it undoes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undo: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct StandingWrite {
    pub step: String,
    pub tool: String,
    pub args: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct DoubtView {
    #[serde(flatten)]
    pub site: Site,
    pub tool: String,
    pub args: Value,
    pub key: String,
    pub sent_at: Time,
    pub cause: String,
    /// Resolving it as applied takes a result.
    pub needs_result: bool,
    /// It has an idempotency key or a probe, so the engine may be able to settle it.
    pub can_retry: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct DryRunView {
    pub writes: Vec<SimulatedWrite>,
    /// Steps that were not carried out, or whose result could not be known.
    pub assumed: Vec<String>,
}

impl Run {
    pub fn view(&self) -> RunView {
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
            reason: self.stop.as_ref().map(|(_, reason)| reason.clone()),
            output: self
                .end
                .as_ref()
                .map(|(_, output)| output.clone())
                .unwrap_or_default(),
            approvals: self.open_cards().map(|card| self.card_view(card)).collect(),
            standing_writes: standing.collect(),
            needs_attention: self.needs_attention(),
            waiting_for: self.wait,
            in_doubt: self.doubt_view(),
            caller: caller.actor.name.clone(),
            subject: caller.subject.clone(),
            session: caller.session.clone(),
            started_at: self.started_at,
            updated_at: self.now,
            dry_run: self.start.dry_run.then(|| self.dry_run_view()),
        }
    }

    fn card_view(&self, card: &Card) -> ApprovalView {
        let asked = &card.asked;
        let writes = asked.writes.iter().map(|write| ShownWrite {
            tool: write.tool.clone(),
            args: write.args.clone(),
            undo: write.site.undo,
        });
        ApprovalView {
            id: asked.id,
            run: self.id,
            workflow: self.start.workflow.clone(),
            step: asked.step.clone(),
            digest: asked.digest,
            role: asked.role.clone(),
            count: asked.count,
            approved_by: card
                .approvers
                .iter()
                .map(|approver| approver.name.clone())
                .collect(),
            caller: self.start.caller.actor.name.clone(),
            subject: self.start.caller.subject.clone(),
            expires_at: asked.expires_at,
            show: asked.show.clone(),
            writes: writes.collect(),
        }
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
            sent_at: write.began_at,
            cause: cause.clone(),
            needs_result: write.tool.output.is_some(),
            can_retry: write.tool.idempotency().is_some() || write.tool.probe().is_some(),
        })
    }

    fn dry_run_view(&self) -> DryRunView {
        let steps = self.plan.steps.iter().zip(&self.steps);
        let assumed = steps
            .filter(|(step, state)| matches!(state, StepState::Assumed) && step.write().is_none());
        DryRunView {
            writes: self.simulated.clone(),
            assumed: assumed.map(|(step, _)| step.id.clone()).collect(),
        }
    }
}
