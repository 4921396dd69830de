//! The files that an export carries, compiled when they are first needed.

use std::collections::HashMap;
use std::sync::Arc;

use interlock_core::Digest;
use interlock_skills::{Manifest, Shelf};
use interlock_spec::{Catalogue, Plan, SkillFile, restore_skills};

/// Runs come in order of time, so older versions are seldom wanted again.
const MAX_COMPILED: usize = 64;

/// Each error says which file is missing or cannot be understood.
#[derive(Default)]
pub struct Definitions {
    sources: HashMap<Digest, String>,
    catalogues: HashMap<Digest, Arc<Catalogue>>,
    plans: HashMap<interlock_dag::Definitions, Arc<Plan>>,
    shelves: HashMap<Digest, Arc<Shelf>>,
}

impl Definitions {
    /// It is found by its own digest, so a changed file is a missing one.
    pub fn add(&mut self, source: String) {
        self.sources.insert(Digest::of([&source]), source);
    }

    pub fn source(&self, digest: Digest) -> Result<&str, String> {
        let source = self.sources.get(&digest).map(String::as_str);
        source.ok_or_else(|| format!("the definition {digest} is missing or was changed"))
    }

    pub fn catalogue(&mut self, digest: Digest) -> Result<Arc<Catalogue>, String> {
        if let Some(catalogue) = self.catalogues.get(&digest) {
            return Ok(catalogue.clone());
        }
        let catalogue = Catalogue::restore(self.source(digest)?).map_err(|it| it.to_string())?;
        Ok(remember(&mut self.catalogues, digest, catalogue))
    }

    pub fn plan(&mut self, files: interlock_dag::Definitions) -> Result<Arc<Plan>, String> {
        if let Some(plan) = self.plans.get(&files) {
            return Ok(plan.clone());
        }
        let catalogue = self.catalogue(files.catalogue)?;
        let plan = Plan::restore(self.source(files.workflow)?, catalogue);
        let plan = plan.map_err(|cause| cause.to_string())?;
        Ok(remember(&mut self.plans, files, plan))
    }

    pub fn shelf(&mut self, digest: Digest) -> Result<Arc<Shelf>, String> {
        if let Some(shelf) = self.shelves.get(&digest) {
            return Ok(shelf.clone());
        }
        let text = self.source(digest)?.to_owned();
        let manifest: Manifest = serde_json::from_str(&text)
            .map_err(|cause| format!("the manifest {digest} cannot be read: {cause}"))?;
        let (mut plans, mut files) = (Vec::new(), Vec::new());
        for workflow in &manifest.workflows {
            plans.push(self.plan(interlock_dag::Definitions {
                workflow: *workflow,
                catalogue: manifest.catalogue,
            })?);
        }
        for (mark, references) in &manifest.skills {
            let file = SkillFile {
                origin: mark.origin.clone(),
                references: references.clone(),
                ..SkillFile::new("", self.source(mark.digest)?)
            };
            files.push((mark.name.clone(), file));
        }
        let catalogue = self.catalogue(manifest.catalogue)?;
        let skills = restore_skills(&files, &catalogue).map_err(|cause| cause.to_string())?;
        let shelf = Shelf::of(manifest, text, Arc::new(skills), &catalogue, &plans);
        Ok(remember(&mut self.shelves, digest, Arc::new(shelf)))
    }
}

fn remember<K: Eq + std::hash::Hash, T>(
    compiled: &mut HashMap<K, Arc<T>>,
    key: K,
    value: Arc<T>,
) -> Arc<T> {
    if compiled.len() == MAX_COMPILED {
        compiled.clear();
    }
    compiled.insert(key, value.clone());
    value
}
