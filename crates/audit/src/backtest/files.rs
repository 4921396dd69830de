//! Which version of its workflow a recorded run is played under.

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::{Digest, RunId};
use interlock_dag::Start;
use interlock_spec::{Checked, Plan};

use crate::Definitions;

/// The files to try.
pub struct Candidate {
    stable: BTreeMap<String, Arc<Plan>>,
    canaries: BTreeMap<String, Arc<Plan>>,
    all_to_canary: bool,
}

impl Candidate {
    /// `None` unless the project passed its check.
    pub fn new(project: &Checked) -> Option<Self> {
        let rollouts = project.settings.as_ref()?.versions.iter();
        let canaries = rollouts.filter_map(|(name, rollout)| {
            let version = &rollout.canary.as_ref()?.version;
            let mut plans = project.versions.get(name)?.iter();
            Some((
                name.clone(),
                plans.find(|it| it.version == *version)?.clone(),
            ))
        });
        Some(Self {
            stable: project.plans.clone()?,
            canaries: canaries.collect(),
            all_to_canary: false,
        })
    }

    /// As if each canary had all customers. `None` where there is no canary.
    pub fn with_canaries_for_all(self) -> Option<Self> {
        (!self.canaries.is_empty()).then_some(Self {
            all_to_canary: true,
            ..self
        })
    }

    pub(super) fn stable(&self, workflow: &str) -> Option<&Arc<Plan>> {
        self.stable.get(workflow)
    }

    pub(super) fn canary(&self, workflow: &str) -> Option<&Arc<Plan>> {
        self.canaries.get(workflow)
    }

    /// The draw for a canary needs the store's secret, so only the runs that had it keep it.
    pub(super) fn plan_for(&self, start: &Start) -> Option<&Arc<Plan>> {
        let canary = self.canary(&start.workflow);
        (canary.filter(|plan| self.all_to_canary || plan.version == start.version))
            .or(self.stable(&start.workflow))
    }
}

/// The last files that history ran under. What these already decide otherwise than an older run's
/// own is not the edit's doing.
pub(super) struct Baseline {
    /// By workflow: each version as its last run had it, and that run.
    plans: BTreeMap<String, Vec<(RunId, Arc<Plan>)>>,
}

impl Baseline {
    pub fn new(
        last_runs: BTreeMap<(String, String), (RunId, interlock_dag::Definitions)>,
        catalogue: Digest,
        definitions: &mut Definitions,
    ) -> Self {
        let mut plans = BTreeMap::<_, Vec<_>>::new();
        for ((workflow, _), (id, own)) in last_runs {
            let last = interlock_dag::Definitions { catalogue, ..own };
            // Files that are missing are told when their run is read.
            if let Ok(plan) = definitions.plan(last).or_else(|_| definitions.plan(own)) {
                plans.entry(workflow).or_default().push((id, plan));
            }
        }
        Self { plans }
    }

    /// For a run that the candidate plays under `played`.
    pub fn plan_for(
        &self,
        start: &Start,
        played: &Plan,
        candidate: &Candidate,
    ) -> Option<&Arc<Plan>> {
        let canary = candidate.canary(&start.workflow);
        let is_current = |plan: &Plan| match played.version == start.version {
            true => plan.version == start.version,
            false => canary.is_none_or(|canary| canary.version != plan.version),
        };
        let plans = self.plans.get(&start.workflow)?.iter();
        let last = (plans.filter(|(_, plan)| is_current(plan))).max_by_key(|(id, _)| *id);
        last.map(|(_, plan)| plan)
    }
}
