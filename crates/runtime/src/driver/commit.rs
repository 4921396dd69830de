//! Deciding on an input and appending the outcome, as one commit.

use std::collections::{BTreeMap, VecDeque};

use interlock_core::Time;
use interlock_dag::{Event, Input, Moment, Run, Status, apply, decide};

use super::shared::Keys;
use super::{Driver, has_work, needs, requests};
use crate::host::RunClock;
use crate::journal::seal;
use crate::{Error, keys};

/// A run as it will be if its events can be committed.
struct Draft<'a> {
    run: Run,
    events: Vec<(Time, Event)>,
    keys: Keys<'a>,
}

impl Driver {
    /// Afterwards, whatever must be on disk before the run's calls go out or its waiters hear of it is.
    pub(super) async fn commit(&mut self, input: Input) -> Result<(), Error> {
        loop {
            match self.try_commit(input.clone()).await {
                // Another run's commit went through, so the whole always gets on.
                Err(error) if error.is_conflict() => tokio::task::yield_now().await,
                outcome => break outcome?,
            }
        }
        if let Some(ahead) = self.run.queued_behind() {
            self.context.wake_if_undriven(ahead);
        }
        Ok(())
    }

    async fn try_commit(&mut self, input: Input) -> Result<(), Error> {
        // With its backend missing, an unsettled write would look as if it had moved.
        if self.run.has_unsettled_write()
            && (self.run.status() != Status::InDoubt || matches!(input, Input::Retry { .. }))
        {
            self.check_backends()?;
        }
        let context = self.context.clone();
        let mut draft = Draft {
            run: self.run.clone(),
            events: Vec::new(),
            keys: Keys::new(&context),
        };
        let moment = Moment {
            now: self.clock.now(),
            setup: &context.setup,
            catalogue: &context.project.catalogue,
        };
        draft
            .decide(
                moment,
                self.cut_off
                    .then_some(Input::Restart)
                    .into_iter()
                    .chain([input])
                    .collect(),
            )
            .await?;
        if self.changes_nothing(&draft) {
            return Ok(());
        }
        let is_new = self.chain.length() == 0;
        if has_work(&draft.run) {
            self.check_backends()?;
        }
        if let Some((key, request)) = self.request_key.as_ref().filter(|_| is_new) {
            draft.keys.claim_request(key, request).await?;
        }
        let indexed = if is_new {
            BTreeMap::new()
        } else {
            keys::indexes(&self.run)
        };
        draft.keys.reindex(indexed, keys::indexes(&draft.run))?;
        self.append(draft, moment.now).await
    }

    fn check_backends(&mut self) -> Result<(), Error> {
        if !self.backends_checked {
            needs::backends(self.run.plan(), self.chain.length() == 0)
                .try_for_each(|backend| self.context.backends.check(backend))?;
            self.backends_checked = true;
        }
        Ok(())
    }

    async fn append(&mut self, draft: Draft<'_>, now: Time) -> Result<(), Error> {
        let Draft { run, events, keys } = draft;
        let (context, mut chain) = (self.context.clone(), self.chain.clone());
        let definitions = &context.journal.definitions;
        definitions
            .keep(
                context.setup.catalogue,
                &context.project.catalogue.source,
                now,
            )
            .await?;
        definitions
            .keep(run.start().definitions.workflow, &run.plan().source, now)
            .await?;

        let (mut commit, next_in_line) = keys.into_commit(&chain);
        for (at, event) in &events {
            commit
                .records
                .push(seal(&mut chain, *at, event.kind(), event)?);
        }
        context.journal.store.append(commit).await?;
        if self.must_sync(&run, &events) {
            context.journal.store.sync().await?;
        }
        events.iter().for_each(|(_, event)| log(event));
        self.clock = RunClock::new(&context.host, run.updated_at().max(self.clock.now()));
        (self.run, self.chain, self.cut_off) = (run, chain, false);
        next_in_line.into_iter().for_each(|id| context.wake(id));
        Ok(())
    }

    /// A wake that finds nothing due, as most polls do, is not worth a record.
    fn changes_nothing(&self, draft: &Draft) -> bool {
        let idle = |(_, event): &(Time, Event)| {
            matches!(
                event,
                Event::Heard(Input::Wake | Input::Answer(_)) | Event::SetupSeen(_)
            )
        };
        let standing = |run: &Run| (run.deadline(), run.queued_behind());
        draft.events.iter().all(idle) && standing(&draft.run) == standing(&self.run)
    }

    /// Reads alone need no sync: if they are lost, they are made again.
    fn must_sync(&self, run: &Run, events: &[(Time, Event)]) -> bool {
        let tells_someone = requests(run).any(|request| {
            (request.write.is_some() || request.tool.is_notify())
                && !self.sent.contains_key(&request.call)
        });
        let irreplaceable = |(_, event): &(Time, Event)| {
            matches!(
                event,
                Event::WriteLanded { .. }
                    | Event::WriteMissed { .. }
                    | Event::Heard(Input::Vote(_) | Input::Cancel { .. })
            )
        };
        tells_someone || run.status() != Status::Running || events.iter().any(irreplaceable)
    }
}

impl Draft<'_> {
    async fn decide(
        &mut self,
        moment: Moment<'_>,
        mut inputs: VecDeque<Input>,
    ) -> Result<(), Error> {
        while let Some(input) = inputs.pop_front() {
            let decision = decide(&self.run, moment, input)?;
            for event in decision.events {
                apply(&mut self.run, decision.at, &event);
                self.keys.apply(&self.run, &event).await?;
                self.events.push((decision.at, event));
            }
            if let Some(question) = decision.question {
                inputs.push_front(Input::Answer(self.keys.answer(&self.run, question).await?));
            }
        }
        Ok(())
    }
}

/// Names and causes only. Arguments and replies are customers' data, and stay in the journal.
fn log(event: &Event) {
    match event {
        Event::WriteBegan { site, tool, .. } => tracing::info!(step = %site, tool, "write began"),
        Event::WriteLanded { site, .. } => tracing::info!(step = %site, "write landed"),
        Event::WriteMissed { site, cause }
        | Event::WriteUnsettled { site, cause, .. }
        | Event::CallRetried { site, cause, .. } => {
            tracing::info!(step = %site, cause, "{}", event.kind());
        }
        Event::WriteDoubted { site, cause, .. } => {
            tracing::warn!(step = %site, cause, "a write is in doubt")
        }
        Event::UndoAbandoned { cause } => tracing::warn!(cause, "a write could not be undone"),
        Event::Ended { status, .. } => tracing::info!(%status, "ended"),
        other => tracing::debug!("{}", other.kind()),
    }
}
