//! Gathering what a run's explanation is made from.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use interlock_audit::{
    Account, ERASED, Explanation, Origin, Proposed, Provenance, RunRecord, catalogues_in_force,
};
use interlock_core::{Chain, ConversationId, RunId};
use interlock_dag::Run;

use super::{History, Journal, id_in, payload_of};
use crate::conversations::{Record, Summary};
use crate::{Error, keys};

impl Journal {
    pub(crate) async fn explain(
        &self,
        id: RunId,
        with_conversation: bool,
    ) -> Result<Explanation, Error> {
        let History {
            run, events, chain, ..
        } = match self.load(id).await {
            Ok(history) => history,
            Err(error) if error.is_gone() => return self.explain_erased(id).await?.ok_or(error),
            Err(error) => return Err(error),
        };
        let origin = match with_conversation {
            true => self.origin_of(&run).await?,
            false => Origin::Withheld,
        };
        self.store.sync().await?;
        let mut catalogues = BTreeMap::from([(
            run.start().definitions.catalogue,
            run.plan().catalogue.clone(),
        )]);
        for digest in Vec::from_iter(catalogues_in_force(&events)) {
            if let Entry::Vacant(place) = catalogues.entry(digest) {
                place.insert(self.definitions.catalogue(digest).await?);
            }
        }
        let record = RunRecord {
            id,
            plan: run.plan().clone(),
            events,
            catalogues,
            origin,
        };
        // It decides the whole run again, which for a long one would hold up other tasks.
        let story = tokio::task::spawn_blocking(|| record.story()).await;
        let story = story.unwrap_or_else(|cause| Err(cause.to_string()));
        let story = story.map_err(|cause| Error::Unreadable(format!("the run {id}: {cause}")))?;
        Ok(Explanation {
            run: id,
            account: Account::Story(Box::new(story)),
            head: chain.head(),
            records: chain.length(),
            source: Provenance::Store,
        })
    }

    /// `None` unless its last record is an erasure's.
    async fn explain_erased(&self, id: RunId) -> Result<Option<Explanation>, Error> {
        let mut chain = Chain::new(keys::run(id));
        let stored = self.store.read(chain.stream()).await?;
        self.store.sync().await?;
        let records: Result<Vec<_>, _> = stored.iter().map(|bytes| chain.follow(bytes)).collect();
        Ok(match records.as_deref() {
            Ok([first, .., last]) if last.kind == ERASED => Some(Explanation {
                run: id,
                account: Account::erased(first.at, payload_of(last)?),
                head: chain.head(),
                records: chain.length(),
                source: Provenance::Store,
            }),
            _ => None,
        })
    }

    /// The oldest conversation with the proposal, as in an export. Its session may have gone on in
    /// a later one, which knows the run but not the messages.
    async fn origin_of(&self, run: &Run) -> Result<Origin, Error> {
        if !run.start().proposed {
            return Ok(Origin::NotFound);
        }
        let started_at = run.view().started_at;
        let mut talks = self.walk(&keys::talks_with(&self.secret, &run.start().caller.subject));
        while let Some((key, _)) = talks.next().await? {
            let id: ConversationId = id_in(&key)?;
            let summary = self.value::<Summary>(&keys::conversation(id)).await?;
            if summary.is_none_or(|summary| summary.updated_at < started_at) {
                continue;
            }
            let record = match Record::load(self, id).await {
                Err(error) if error.is_gone() => continue,
                record => record?,
            };
            if let Some(proposed) = Proposed::find(run.id(), id, &record.events) {
                return Ok(Origin::Conversation(proposed));
            }
            if record.conversation.started_at > run.updated_at() {
                break;
            }
        }
        Ok(Origin::NotFound)
    }
}
