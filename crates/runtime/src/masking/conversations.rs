//! What is sensitive in a conversation.

use std::sync::Arc;

use interlock_core::Digest;
use interlock_dag::{Carried, Definitions};
use interlock_freeform::{Event, Input, ToolOutcome, Work};
use interlock_skills::Manifest;
use interlock_spec::Catalogue;

use super::{MASKED, Marks, Mask, sensitive};
use crate::conversations::Record;
use crate::{Error, Journal};

#[derive(Default)]
pub(crate) struct ConversationMask {
    pub values: Mask,
    /// The customer has given a sensitive value, or is being asked for one. They may have spelt it
    /// in any way.
    is_told: bool,
}

impl ConversationMask {
    pub fn message(&self, text: &str) -> String {
        match self.is_told {
            true => MASKED.to_owned(),
            false => self.values.text(text),
        }
    }

    fn learn(&mut self, carried: Carried, marks: [&Marks; 2]) {
        for value in sensitive(carried, marks) {
            self.values.learn(&value);
            self.is_told |= !matches!(carried, Carried::Result(..));
        }
    }
}

impl Journal {
    pub(crate) async fn mask_of_conversation(
        &self,
        record: &Record,
    ) -> Result<ConversationMask, Error> {
        let today = self.masking.today.borrow().clone();
        let (mut mask, mut own, mut calling) = (ConversationMask::default(), today.clone(), "");
        for (_, event) in &record.events {
            let carried = match event {
                Event::ShelfSeen(shelf) => {
                    own = self.marks_of_shelf(*shelf).await?;
                    continue;
                }
                Event::SkillLoaded { skill, .. } => {
                    mask.is_told |= today.asking_skills.contains(&skill.name);
                    continue;
                }
                Event::Began(Work::Proposing {
                    workflow, input, ..
                }) => Carried::Input(workflow, input),
                Event::Began(Work::Calling { tool, args, .. }) => {
                    calling = tool;
                    Carried::Args(tool, args)
                }
                Event::Heard(Input::ToolAnswered(ToolOutcome::Done(result))) => {
                    Carried::Result(calling, result)
                }
                _ => continue,
            };
            mask.learn(carried, [&own, &today]);
        }
        // Some may come from the conversation that this one continues.
        for proposal in &record.conversation.proposals {
            mask.learn(
                Carried::Input(&proposal.workflow, &proposal.input),
                [&own, &today],
            );
        }
        Ok(mask)
    }

    async fn marks_of_shelf(&self, shelf: Digest) -> Result<Arc<Marks>, Error> {
        let mut known = self.masking.shelves.lock().await;
        if let Some(marks) = known.get(&shelf) {
            return Ok(marks.clone());
        }
        let Manifest {
            catalogue,
            workflows,
            ..
        } = serde_json::from_str(&self.definitions.source(shelf).await?)?;
        let mut plans = Vec::new();
        for workflow in workflows {
            plans.push(
                self.definitions
                    .plan(Definitions {
                        workflow,
                        catalogue,
                    })
                    .await?,
            );
        }
        let tools = Catalogue::restore(&self.definitions.source(catalogue).await?)
            .map_err(|cause| Error::Unreadable(format!("the tools {catalogue}: {cause}")))?;
        let marks = Arc::new(Marks::new(tools, plans));
        known.insert(shelf, marks.clone());
        Ok(marks)
    }
}
