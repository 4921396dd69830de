//! One turn, from its input to its answer.

use std::time::Duration;

use interlock_core::{ConversationId, Digest, RunId};
use interlock_dag::RunView;
use interlock_freeform::{
    Effect, Event, Input, Moment, Pending, Unwelcome, admit, decide, pending,
};

use super::runs::{PATIENCE, news_of};
use super::{Record, TurnView};
use crate::driver::Loaded;
use crate::journal::{Transaction, digest_of};
use crate::{Engine, Error, Principal};

/// What a host brings to a conversation.
pub(crate) enum Approach {
    Turn(Input),
    Confirmation {
        run: RunId,
        digest: Digest,
        agreed: bool,
    },
    /// It only asks for news.
    Look,
}

impl Engine {
    /// It goes on to the end even if the call is dropped.
    pub(crate) async fn converse(
        &self,
        host: &Principal,
        id: ConversationId,
        approach: Approach,
    ) -> Result<TurnView, Error> {
        let seat = self.context.take_seat(id).await?;
        if self.is_draining() {
            return Err(Error::ShuttingDown);
        }
        let (engine, host) = (self.within(PATIENCE), host.clone());
        let work = tokio::spawn(async move {
            let _seat = seat;
            engine.take_turn(&host, id, approach).await
        });
        (work.await).unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    async fn take_turn(
        &self,
        host: &Principal,
        id: ConversationId,
        approach: Approach,
    ) -> Result<TurnView, Error> {
        // A reload in the middle of a turn must not change the rules that it is decided under.
        let (journal, loaded) = (self.journal(), self.context.loaded());
        let mut record = Record::load(journal, id).await?;
        if record.conversation.is_in_a_turn() {
            self.end_cut_off_turn(host, &mut record, &loaded).await?;
        }
        let mut next = match approach {
            Approach::Turn(_) if record.is_full() => Err(Unwelcome::ConversationIsFull)?,
            Approach::Turn(input) => {
                // News is told once, so none is taken for a turn that will not be.
                admit(&record.conversation, &loaded.shelf, &input)?;
                Some(input)
            }
            Approach::Confirmation {
                run,
                digest,
                agreed,
            } => {
                self.confirm_proposal(host, &record, run, digest, agreed)
                    .await?;
                None
            }
            Approach::Look => None,
        };
        let first_new = record.events.len();
        self.catch_up(&mut record, &loaded).await?;
        while let Some(input) = next.take() {
            (self.hear(&mut record, &loaded, journal.transaction(), input)).await?;
            let Some(Pending { effect, deadline }) = pending(&record.conversation, &loaded.shelf)
            else {
                break;
            };
            let outcome = self.perform(host, &record.conversation, &loaded, effect);
            let time_left = deadline.map_or(Duration::MAX, |at| at.since(journal.now()));
            let outcome = tokio::time::timeout(time_left, outcome).await;
            let cause = "the skill's `timeout` has passed".to_owned();
            next = Some(outcome.unwrap_or(Ok(Input::Failed { cause }))?);
        }
        let runs = self.catch_up(&mut record, &loaded).await?;
        journal.store.sync().await?;
        let mut turn = TurnView::of(&record, first_new, runs);
        // Notes are what a host logs.
        if !turn.notes.is_empty() {
            let mask = journal.mask_of_conversation(&record).await?.values;
            turn.notes = turn.notes.iter().map(|note| mask.text(note)).collect();
        }
        Ok(turn)
    }

    /// Its run may have been started, and must not be lost sight of. Anything else is given up.
    async fn end_cut_off_turn(
        &self,
        host: &Principal,
        record: &mut Record,
        loaded: &Loaded,
    ) -> Result<(), Error> {
        let effect = pending(&record.conversation, &loaded.shelf).map(|it| it.effect);
        let input = match effect {
            Some(effect @ Effect::Propose(_)) => {
                self.perform(host, &record.conversation, loaded, effect)
                    .await?
            }
            _ => Input::Failed {
                cause: "the turn was cut off".to_owned(),
            },
        };
        (self.hear(record, loaded, self.journal().transaction(), input)).await
    }

    /// Hears of the runs that have moved, and gives all that had not been settled.
    async fn catch_up(&self, record: &mut Record, loaded: &Loaded) -> Result<Vec<RunView>, Error> {
        let runs = self.unsettled_runs(&record.conversation).await?;
        for news in runs.iter().map(news_of) {
            if !record.conversation.runs().any(|known| *known == news) {
                let keys = self.journal().transaction();
                (self.hear(record, loaded, keys, Input::RunSeen(news))).await?;
            }
        }
        Ok(runs)
    }

    pub(super) async fn hear(
        &self,
        record: &mut Record,
        loaded: &Loaded,
        keys: Transaction<'_>,
        input: Input,
    ) -> Result<(), Error> {
        let (now, shelf) = (self.journal().now(), &loaded.shelf);
        let decision = decide(&record.conversation, Moment { now, shelf }, input)?;
        if (decision.events.iter()).any(|event| matches!(event, Event::ShelfSeen(_))) {
            self.keep_shelf(loaded).await?;
        }
        record.append(self.journal(), keys, decision).await
    }

    /// So that the journal alone tells what a conversation was decided under.
    async fn keep_shelf(&self, Loaded { shelf, project, .. }: &Loaded) -> Result<(), Error> {
        let (definitions, now) = (&self.journal().definitions, self.journal().now());
        if definitions.has(shelf.digest).await {
            return Ok(());
        }
        let mut sources = Vec::from_iter(shelf.skills().map(|skill| &skill.source));
        sources.extend(project.stable_plans().map(|plan| &plan.source));
        sources.extend([&project.catalogue.source, &shelf.manifest]);
        for source in sources {
            definitions.keep(digest_of(source), source, now).await?;
        }
        Ok(())
    }
}
