//! Which version of a workflow a new run gets. interlock.yaml names a stable one and a canary, and
//! a rollback takes a version out of service without touching a file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use interlock_core::Value;
use interlock_dag::Actor;
use interlock_spec::Plan;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Engine;
use crate::request::check_actor;
use crate::{Action, Error, Project, StartRequest, keys};

/// Workflows and their versions. This is a stored format.
type Withdrawn = BTreeSet<(String, String)>;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Workflow)]
pub struct WorkflowView {
    pub name: String,
    pub description: Option<String>,
    /// Lowest first.
    pub versions: Vec<VersionView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Version)]
pub struct VersionView {
    pub version: String,
    pub service: Service,
    /// The percentage of customers whose new runs get it.
    pub share: u32,
    /// The JSON Schema of each field of its input.
    pub input: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Service {
    Stable,
    Canary,
    /// Loaded, and given to nobody.
    Standby,
    RolledBack,
}

struct InService<'a> {
    stable: Option<&'a Arc<Plan>>,
    canary: Option<(&'a Arc<Plan>, u32)>,
}

impl<'a> InService<'a> {
    fn of(project: &'a Project, workflow: &str, withdrawn: &Withdrawn) -> Result<Self, Error> {
        let named = project.plan(workflow)?;
        let downwards = project.versions[workflow].iter().rev();
        let serves = |plan: &&Arc<Plan>| !withdrawn.contains(&name_of(plan));
        let rollout = project.settings.versions.get(workflow);
        let canary = rollout
            .and_then(|rollout| rollout.canary.as_ref())
            .and_then(|canary| {
                let plan = downwards
                    .clone()
                    .find(|plan| plan.version == canary.version);
                Some((plan.filter(serves)?, canary.share))
            });
        let stable = downwards
            .skip_while(|plan| plan.version != named.version)
            .find(serves);
        let is_stable = |plan: &Arc<Plan>| stable.is_some_and(|stable| Arc::ptr_eq(stable, plan));
        Ok(Self {
            stable,
            canary: canary.filter(|(plan, _)| !is_stable(plan)),
        })
    }

    fn view(&self, plan: &Arc<Plan>, withdrawn: &Withdrawn) -> VersionView {
        let canary_share = self.canary.map_or(0, |(_, share)| share);
        let (service, share) = match (self.stable, self.canary) {
            (Some(stable), _) if Arc::ptr_eq(stable, plan) => (Service::Stable, 100 - canary_share),
            (_, Some((canary, share))) if Arc::ptr_eq(canary, plan) => (Service::Canary, share),
            _ if withdrawn.contains(&name_of(plan)) => (Service::RolledBack, 0),
            _ => (Service::Standby, 0),
        };
        VersionView {
            version: plan.version.clone(),
            service,
            share,
            input: plan.input.schemas().collect(),
        }
    }
}

fn name_of(plan: &Plan) -> (String, String) {
    (plan.name.clone(), plan.version.clone())
}

impl Engine {
    /// By customer, so that asking again cannot draw the version with the laxer gate.
    pub(super) async fn plan_for(
        &self,
        project: &Project,
        request: &StartRequest,
    ) -> Result<Arc<Plan>, Error> {
        let withdrawn = self.withdrawn().await?;
        let service = InService::of(project, &request.workflow, &withdrawn)?;
        let canary = service.canary.filter(|(plan, share)| {
            let draw = self.journal().secret.digest([
                "canary",
                &plan.name,
                &plan.version,
                &request.subject,
            ]);
            u32::from_be_bytes(std::array::from_fn(|at| draw.as_bytes()[at])) % 100 < *share
        });
        let plan = canary.map(|(plan, _)| plan).or(service.stable);
        let plan = plan.ok_or_else(|| Error::NoVersionInService(request.workflow.clone()))?;
        // It was checked with this version of the child, so no other can step in.
        match plan.family().find(|it| withdrawn.contains(&name_of(it))) {
            None => Ok(plan.clone()),
            Some(child) => Err(Error::ChildRolledBack {
                workflow: plan.name.clone(),
                child: child.name.clone(),
                version: child.version.clone(),
            }),
        }
    }

    pub async fn workflows(&self) -> Result<Vec<WorkflowView>, Error> {
        let (project, withdrawn) = (&self.context.loaded().project, self.withdrawn().await?);
        let view = |(name, plans): (&String, &Vec<Arc<Plan>>)| {
            let service = InService::of(project, name, &withdrawn)?;
            Ok(WorkflowView {
                name: name.clone(),
                description: project.plan(name)?.description.clone(),
                versions: plans
                    .iter()
                    .map(|plan| service.view(plan, &withdrawn))
                    .collect(),
            })
        };
        project.versions.iter().map(view).collect()
    }

    /// Takes this version out of service for new runs; without one, the canary or else the stable
    /// version. Gives the version that it took. Doing it twice for one version changes nothing.
    pub async fn roll_back(
        &self,
        workflow: &str,
        version: Option<&str>,
        by: Actor,
    ) -> Result<String, Error> {
        check_actor(&by)?;
        let project = &self.context.loaded().project;
        let nothing = || Error::NothingToRollBackTo(workflow.to_owned());
        loop {
            let mut acting = self.journal().begin_action().await?;
            let mut withdrawn: Withdrawn =
                acting.keys.get(keys::WITHDRAWN).await?.unwrap_or_default();
            let service = InService::of(project, workflow, &withdrawn)?;
            let plan = match version {
                Some(version) => project.version(workflow, version)?,
                None => {
                    (service.canary.map(|(plan, _)| plan).or(service.stable)).ok_or_else(nothing)?
                }
            };
            withdrawn.insert(name_of(plan));
            InService::of(project, workflow, &withdrawn)?
                .stable
                .ok_or_else(nothing)?;
            acting.keys.set(keys::WITHDRAWN, &withdrawn)?;
            let (workflow, version) = name_of(plan);
            if acting
                .commit(Some(&by), Action::RolledBack { workflow, version })
                .await?
            {
                return Ok(plan.version.clone());
            }
        }
    }

    /// Undoes a rollback. The version then serves as interlock.yaml says.
    pub async fn restore(&self, workflow: &str, version: &str, by: Actor) -> Result<(), Error> {
        check_actor(&by)?;
        let name = name_of(self.context.loaded().project.version(workflow, version)?);
        loop {
            let mut acting = self.journal().begin_action().await?;
            let remove = |withdrawn: &mut Withdrawn| withdrawn.retain(|other| *other != name);
            acting.keys.update(keys::WITHDRAWN, remove).await?;
            let (workflow, version) = name.clone();
            if acting
                .commit(Some(&by), Action::Restored { workflow, version })
                .await?
            {
                return Ok(());
            }
        }
    }

    async fn withdrawn(&self) -> Result<Withdrawn, Error> {
        Ok(self
            .journal()
            .value(keys::WITHDRAWN)
            .await?
            .unwrap_or_default())
    }
}
