//! Deciding on an input and appending the outcome, as one commit.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::sync::Arc;

use interlock_core::Time;
use interlock_dag::{Event, Input, Moment, Pause, Run, Setup, Status, decide_and_apply};

use super::shared::Shared;
use super::{Driver, Loaded, has_work, needs, observe, requests};
use crate::Error;
use crate::host::RunClock;
use crate::notices::Change;

/// A run as it will be if its events can be committed.
struct Draft<'a> {
    run: Run,
    events: Vec<(Time, Event)>,
    shared: Shared<'a>,
    loaded: Arc<Loaded>,
    now: Time,
    /// Another node sends its calls, to that node's backends.
    is_guests: bool,
}

impl Driver {
    /// Afterwards, whatever must be on disk before the run's calls go out or its waiters hear of it is.
    pub(super) async fn commit(&mut self, input: Input) -> Result<(), Error> {
        let is_about_own_call = matches!(input, Input::Reply { .. } | Input::Cleared { .. });
        if !is_about_own_call {
            self.catch_up().await?;
        }
        loop {
            if (is_about_own_call && !self.standing.is_own())
                || (input == Input::Wake && self.standing.is_guest())
            {
                return Ok(());
            }
            match self.try_commit(input.clone()).await {
                Err(error) if error.is_overtaken() && self.context.journal.node.is_some() => {
                    self.catch_up().await?;
                }
                // Another run's commit went through, so the whole always gets on.
                Err(error) if error.is_conflict() => tokio::task::yield_now().await,
                outcome => break outcome?,
            }
        }
        self.queued = None;
        if let Some(ahead) = self.run.queued_behind() {
            self.queued = Some(self.context.registry.queued_slot(&self.run.plan().name));
            self.context.wake_if_undriven(ahead).await;
        }
        Ok(())
    }

    async fn try_commit(&mut self, input: Input) -> Result<(), Error> {
        let context = self.context.clone();
        let mut draft = Draft {
            run: self.run.clone(),
            events: Vec::new(),
            shared: Shared::new(&context),
            loaded: context.loaded(),
            now: self.clock.now(),
            is_guests: self.standing.is_guest(),
        };
        // With its backend missing, an unsettled write would look as if it had moved.
        if self.run.has_unsettled_write()
            && (self.run.status() != Status::InDoubt || matches!(input, Input::Retry { .. }))
        {
            self.check_tools(&draft.loaded)?;
        }
        let inputs = self.standing.restart().into_iter().chain([input]);
        draft = draft.decide(inputs.collect()).await?;
        draft = draft.hear_early_events(&self.run).await?;
        if self.changes_nothing(&draft) {
            return Ok(());
        }
        let is_new = self.chain.length() == 0;
        if has_work(&draft.run) {
            self.check_tools(&draft.loaded)?;
        }
        for (key, request) in self.request_keys.iter().filter(|_| is_new) {
            draft.shared.claim_request(key, request).await?;
        }
        self.append(draft).await
    }

    /// Once only: from then on, a reply must be heard whatever has become of its backend.
    fn check_tools(&mut self, loaded: &Loaded) -> Result<(), Error> {
        if !self.tools_checked && !self.standing.is_guest() {
            needs::tools(self.run.plan(), self.chain.length() == 0)
                .try_for_each(|tool| loaded.tools.check(tool))?;
            self.tools_checked = true;
        }
        Ok(())
    }

    async fn append(&mut self, draft: Draft<'_>) -> Result<(), Error> {
        let Draft {
            run,
            events,
            mut shared,
            loaded,
            now,
            is_guests,
        } = draft;
        let (context, mut chain) = (self.context.clone(), self.chain.clone());
        let journal = &context.journal;
        let files = [
            (loaded.setup.catalogue, &loaded.project.catalogue.source),
            // A load can come between a request and its first commit.
            (
                run.start().definitions.catalogue,
                &run.plan().catalogue.source,
            ),
            (run.start().definitions.workflow, &run.plan().source),
        ];
        for (digest, source) in files {
            journal.definitions.keep(digest, source, now).await?;
        }
        let indexed = self.indexed.next(&journal.secret, &run);
        shared
            .keys
            .reindex(&self.indexed.entries, &indexed.entries)?;
        let length = chain.length() + events.len() as u64;
        let standing = self.mark(&mut shared.keys, &run, length).await?;
        let change = Change {
            before: self.run.status(),
            run: &run,
            events: &events,
            length: length as usize,
        };
        let owed = match context.is_dry {
            true => Vec::new(),
            false => loaded.destinations.owed_for(&change, journal.now()),
        };
        for notice in &owed {
            shared.keys.set(notice.key(), &notice.terms)?;
        }

        let records = events.iter().map(|(at, event)| (*at, event.kind(), event));
        let commit = shared.keys.into_commit_of(&mut chain, records)?;
        match self.run.status().has_ended() {
            true => journal.append_unless_gone(commit).await?,
            false => journal.store.append(commit).await?,
        }
        if self.must_sync(&run, &events) {
            journal.store.sync().await?;
        }
        context.bell.ring(owed);
        if !context.is_dry {
            let mask = LazyCell::new(|| journal.masking.of_run(&self.run, &events));
            for (_, event) in &events {
                observe::event(&run, event, |cause| mask.text(cause));
            }
        }
        self.clock = RunClock::new(&context.host, run.updated_at().max(self.clock.now()));
        (self.run, self.chain, self.standing) = (run, chain, standing);
        (self.indexed, self.loaded) = (indexed, loaded);
        if is_guests || !has_work(&self.run) {
            context.announce(self.run.id());
        }
        for id in shared.next_in_line {
            context.wake_anywhere(id).await;
        }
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
                    | Event::Heard(
                        Input::Vote(_)
                            | Input::Confirm { .. }
                            | Input::Edit(_)
                            | Input::Cancel { .. }
                    )
            )
        };
        tells_someone || run.status() != Status::Running || events.iter().any(irreplaceable)
    }
}

impl Draft<'_> {
    /// For each wait that has just begun. Its read may be too early to show what the event told of.
    async fn hear_early_events(mut self, before: &Run) -> Result<Self, Error> {
        let is_new = |awaited: &(&str, &str)| !before.awaited_events().any(|it| it == *awaited);
        let begun = self.run.awaited_events().filter(is_new);
        for name in Vec::from_iter(begun.map(|(_, name)| name.to_owned())) {
            let input = self
                .shared
                .recent_event(&name, self.now)
                .await?
                .map(Input::Woken);
            let input = input.filter(|input| self.run.would_admit(input, self.now).is_ok());
            self = self.decide(input.into_iter().collect()).await?;
        }
        Ok(self)
    }

    async fn decide(mut self, mut inputs: VecDeque<Input>) -> Result<Self, Error> {
        while let Some(input) = inputs.pop_front() {
            let mut paused = self.shared.pauses_on(&self.run).await?;
            let own = (
                self.loaded.setup.catalogue,
                self.loaded.project.catalogue.clone(),
            );
            // It still settles writes that have begun, and must do so by today's rules.
            let newer = self.shared.newer_catalogue(own.0).await?;
            paused.extend(newer.as_ref().map(|_| Pause::OldCatalogue));
            let (catalogue, today) = newer.unwrap_or(own);
            let senders = match self.is_guests {
                true => self.run.setup(),
                false => &self.loaded.setup,
            };
            let setup = Setup {
                paused,
                catalogue,
                ..senders.clone()
            };
            let moment = Moment {
                now: self.now,
                setup: &setup,
                catalogue: &today,
            };
            let decision;
            (self.run, decision) = decide_and_apply(self.run, moment, input)?;
            for event in decision.events {
                self.shared.apply(&self.run, &event).await?;
                self.events.push((decision.at, event));
            }
            if let Some(question) = decision.question {
                inputs.push_front(Input::Answer(
                    self.shared.answer(&self.run, question).await?,
                ));
            }
        }
        Ok(self)
    }
}
