//! Watching conversations and skills. A trace holds what tools gave before permissions, and a count
//! of denials tells which orders exist, so a host gets none of this.

use interlock_core::{ConversationId, RunId, Time};

use super::Desk;
use crate::{ConversationFilter, Error, ListedConversation, Page, SkillUsage, Trace};

impl Desk {
    /// Newest first.
    pub async fn conversations(
        &self,
        filter: &ConversationFilter,
    ) -> Result<Page<ListedConversation>, Error> {
        self.need_to_watch()?;
        self.engine.journal().conversations(filter).await
    }

    pub async fn trace(&self, id: ConversationId) -> Result<Trace, Error> {
        self.need_to_watch()?;
        self.engine.journal().trace(id).await
    }

    /// The conversation that proposed this run, if one did.
    pub async fn conversation_of(&self, run: RunId) -> Result<Option<ConversationId>, Error> {
        self.need_to_watch()?;
        self.engine.journal().conversation_of(run).await
    }

    pub async fn skill_usage(&self, since: Time) -> Result<SkillUsage, Error> {
        self.need_to_watch()?;
        let project = &self.engine.context.loaded().project;
        self.engine.journal().skill_usage(since, project).await
    }

    /// A conversation belongs to no one workflow.
    pub(super) fn need_to_watch(&self) -> Result<(), Error> {
        self.need_oversight()?;
        self.need_all_workflows()
    }
}
