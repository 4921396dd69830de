//! Putting edited files in force without a restart.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use interlock_spec::Settings;

use super::Engine;
use crate::driver::Loaded;
use crate::journal::digest_of;
use crate::project::Snapshot;
use crate::{Action, Error, LoadedSkill, LoadedWorkflow, ProjectFiles, SkippedSkill};

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// The project that an engine was running under when it was asked.
#[derive(Clone)]
pub struct InForce(Arc<Loaded>);

impl InForce {
    pub fn settings(&self) -> &Settings {
        &self.0.project.settings
    }

    /// The settings that cannot be used, as when a variable is unset. Runs that need such a backend
    /// do not start, and notices wait.
    pub fn problems(&self) -> Vec<String> {
        self.0.problems.iter().cloned().collect()
    }

    /// The names of the tools that can be paused.
    pub fn write_tools(&self) -> impl Iterator<Item = &String> + Clone {
        let tools = self.0.project.catalogue.tools.values();
        tools
            .filter(|tool| tool.write_rules().is_some())
            .map(|tool| &tool.name)
    }
}

impl Engine {
    pub fn in_force(&self) -> InForce {
        InForce(self.context.loaded())
    }

    /// Why the last files that were offered are not in force. Empty if they are.
    pub fn load_findings(&self) -> Vec<String> {
        self.context.findings.borrow().clone()
    }

    /// All of the files come into force, or none. Either way it is journaled.
    pub async fn load(&self, files: &ProjectFiles) -> Result<(), Error> {
        let loaded = match self.prepare(files) {
            Ok(loaded) => loaded,
            Err(findings) => return self.refuse(findings).await,
        };
        self.journal_load(&loaded).await?;
        if let Some(node) = &self.journal().node {
            let replacing = self.context.loaded().setup.catalogue;
            node.offer(loaded.setup.catalogue, Some(replacing)).await?;
        }
        self.journal().masking.put_in_force(&loaded.project);
        loaded.tools.put_in_force();
        self.context.loaded.send_replace(Arc::new(loaded));
        self.context.findings.send_replace(Vec::new());
        metrics::counter!("interlock_loads_total", "outcome" => "loaded").increment(1);
        Ok(())
    }

    /// Journals the files in force, then loads the folder whenever it differs. Returns only with
    /// the error that stopped the store.
    pub async fn watch(&self, folder: &Path) -> Result<(), Error> {
        self.journal_load(&self.context.loaded()).await?;
        let mut looks = Looks::default();
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let (look, is_first) = (look_at(folder.to_owned()).await, looks.offered.is_none());
            if !looks.is_news(&look) {
                continue;
            }
            let outcome = match look {
                Ok(files) if is_first && files.holds(&self.context.loaded().project) => Ok(()),
                Ok(files) => self.load(&off_thread(|| files.check()).await).await,
                Err(finding) => self.refuse(vec![finding]).await,
            };
            match outcome {
                Err(refusal @ Error::LoadRefused(_)) => tracing::warn!("{refusal}"),
                other => other?,
            }
        }
    }

    fn prepare(&self, files: &ProjectFiles) -> Result<Loaded, Vec<String>> {
        let project = files.sound_project()?;
        let old = self.context.loaded();
        let new = Loaded::new(project, self.host(), self.journal(), old.gates.clone());
        // A running process cannot be given a new variable or function, and runs would fail for it.
        let was_broken = |name| {
            let tool = old.project.catalogue.tools.get(name);
            tool.is_some_and(|tool| old.tools.check(tool).is_err())
        };
        let tools = (new.project.catalogue.tools.values())
            .filter(|tool| !was_broken(&tool.name))
            .filter_map(|tool| new.tools.check(tool).err());
        let mut broken = BTreeSet::from_iter(tools.map(|error| error.to_string()));
        broken.extend(new.problems.difference(&old.problems).cloned());
        // As in the middle of a deployment. Jobs would be told that their workflows do not exist.
        if new.project.versions.is_empty() && !old.project.versions.is_empty() {
            broken.insert("workflows/ has no workflow left; put one back, or restart".to_owned());
        }
        if broken.is_empty() {
            Ok(new)
        } else {
            Err(broken.into_iter().collect())
        }
    }

    async fn refuse(&self, findings: Vec<String>) -> Result<(), Error> {
        let action = Action::LoadRefused {
            findings: findings.clone(),
        };
        self.journal().note(None, action, &[]).await?;
        self.context.findings.send_replace(findings.clone());
        metrics::counter!("interlock_loads_total", "outcome" => "refused").increment(1);
        Err(Error::LoadRefused(findings))
    }

    async fn journal_load(&self, Loaded { project, setup, .. }: &Loaded) -> Result<(), Error> {
        let (journal, mut workflows) = (self.journal(), Vec::new());
        let definitions = &journal.definitions;
        definitions
            .keep(setup.catalogue, &project.catalogue.source, journal.now())
            .await?;
        for plan in project.versions.values().flatten() {
            let digest = digest_of(&plan.source);
            definitions
                .keep(digest, &plan.source, journal.now())
                .await?;
            workflows.push(LoadedWorkflow {
                name: plan.name.clone(),
                version: plan.version.clone(),
                digest,
            });
        }
        let mut skills = Vec::new();
        for skill in project.skills.values() {
            let digest = digest_of(&skill.source);
            definitions
                .keep(digest, &skill.source, journal.now())
                .await?;
            skills.push(LoadedSkill {
                name: skill.name.clone(),
                origin: skill.origin.clone(),
                version: skill.version.clone(),
                digest,
            });
        }
        let mut skipped_skills = Vec::new();
        for skipped in project.skipped_skills.iter() {
            let (path, cause) = (skipped.path.clone(), skipped.cause.clone());
            tracing::warn!(?path, ?cause, "a skill is skipped");
            skipped_skills.push(SkippedSkill { path, cause });
        }
        let settings = journal
            .secret
            .digest(["settings", &project.sources.settings.text]);
        let action = Action::Loaded {
            settings,
            catalogue: setup.catalogue,
            workflows,
            skills,
            skipped_skills,
        };
        journal.note(None, action, &[]).await
    }
}

type Look = Result<Snapshot, String>;

#[derive(Default)]
struct Looks {
    last: Option<Look>,
    offered: Option<Look>,
}

impl Looks {
    /// True once for each change, when two looks in a row agree on it. Half of a file may pass the
    /// check with rules missing, and this way it is seldom taken for all.
    fn is_news(&mut self, look: &Look) -> bool {
        let has_settled = self.last.replace(look.clone()).as_ref() == Some(look);
        has_settled && self.offered.replace(look.clone()).as_ref() != Some(look)
    }
}

async fn look_at(folder: PathBuf) -> Look {
    off_thread(move || Snapshot::take(&folder).map_err(|error| error.to_string())).await
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_seen_only_once_is_never_offered() {
        let mut looks = Looks::default();
        let seen = [
            "old", "old", "half", "old", "old", "half", "new", "new", "new",
        ];
        let offered = (seen.into_iter()).filter(|text| looks.is_news(&Err(text.to_string())));
        assert_eq!(Vec::from_iter(offered), ["old", "new"]);
    }
}
