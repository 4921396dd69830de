//! Which values one set of files calls sensitive.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::Value;
use interlock_dag::{Carried, result_in};
use interlock_spec::{Catalogue, Fields, Mark, Plan};

use crate::Project;

pub(crate) struct Marks {
    pub catalogue: Arc<Catalogue>,
    pub plans: Vec<Arc<Plan>>,
    /// The skills whose workflow takes a sensitive field.
    pub asking_skills: BTreeSet<String>,
}

impl Marks {
    pub fn new(catalogue: Arc<Catalogue>, plans: Vec<Arc<Plan>>) -> Self {
        Self {
            catalogue,
            plans,
            asking_skills: BTreeSet::new(),
        }
    }

    pub fn of_project(project: &Project) -> Self {
        let plans = project.versions.values().flatten().cloned().collect();
        let mut marks = Self::new(project.catalogue.clone(), plans);
        let asking = project.skills.values().filter(|skill| {
            let mut inputs = skill.workflow.iter().flat_map(|name| marks.inputs(name));
            inputs.any(|input| input.has_mark(Mark::Sensitive))
        });
        marks.asking_skills = asking.map(|skill| skill.name.clone()).collect();
        marks
    }

    pub fn sensitive(&self, carried: Carried) -> Vec<Value> {
        let tool = |name: &str| self.catalogue.tools.get(name);
        let (schemas, value): (Vec<&Fields>, _) = match carried {
            Carried::Input(workflow, input) => (self.inputs(workflow).collect(), input),
            Carried::Args(name, args) => (Vec::from_iter(tool(name).map(|it| &it.input)), args),
            Carried::Result(name, result) => (
                Vec::from_iter(tool(name).and_then(|it| it.output.as_ref())),
                result,
            ),
            Carried::Reply(tool, body) => {
                let result = result_in(tool, body).unwrap_or_default();
                return self.sensitive(Carried::Result(&tool.name, &result));
            }
        };
        let marked = |fields: &Fields| fields.marked(Mark::Sensitive, value);
        schemas.into_iter().flat_map(marked).collect()
    }

    /// Of every version.
    fn inputs(&self, workflow: &str) -> impl Iterator<Item = &Fields> {
        let versions = self
            .plans
            .iter()
            .filter_map(move |plan| plan.member(workflow));
        versions.map(|plan| &plan.input)
    }
}

impl Default for Marks {
    fn default() -> Self {
        Self::new(Catalogue::empty(), Vec::new())
    }
}
