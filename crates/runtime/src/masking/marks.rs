//! Which values one set of files calls sensitive.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::Value;
use interlock_dag::{Carried, result_in};
use interlock_spec::{Catalogue, Fields, Mark, Plan, Tool};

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

    fn tool(&self, name: &str) -> Option<&Tool> {
        self.catalogue.tools.get(name).map(AsRef::as_ref)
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

/// The values in it that any of these sets of files calls sensitive.
pub(super) fn sensitive(carried: Carried, marks: [&Marks; 2]) -> Vec<Value> {
    let tools = |name| marks.into_iter().filter_map(move |it| it.tool(name));
    let (schemas, value): (Vec<&Fields>, _) = match carried {
        Carried::Input(workflow, input) => {
            let schemas = marks.iter().flat_map(|it| it.inputs(workflow));
            (schemas.collect(), input)
        }
        Carried::Args(name, args) => (tools(name).map(|it| &it.input).collect(), args),
        Carried::Result(name, result) => (tools(name).flat_map(|it| &it.output).collect(), result),
        Carried::Reply(tool, body) => {
            let result = result_in(tool, body).unwrap_or_default();
            return sensitive(Carried::Result(&tool.name, &result), marks);
        }
    };
    let marked = |fields: &Fields| fields.marked(Mark::Sensitive, value);
    schemas.into_iter().flat_map(marked).collect()
}
