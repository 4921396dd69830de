//! What callers and operators can ask. Each call returns when its run has ended or waits.

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::{RunId, Secret, Time};
use interlock_dag::{
    Actor, Definitions, Denied, Input, PATIENCE, Resolution, Run, RunView, Setup, Status, Vote,
};
use interlock_store::{Commit, MemoryStore, Store, StoreError};
use tokio::task::JoinSet;

use crate::driver::{Context, NewRun, Registry};
use crate::http::Backends;
use crate::journal::digest_of;
use crate::keys::{self, KEYS_FORMAT, Meta, RequestKey};
use crate::request::{check_actor, check_comment, check_value};
use crate::{Error, Host, Journal, Project, StartRequest};

const MAX_RESUMED_AT_ONCE: usize = 64;

/// Cheap to clone. One store has one engine at a time.
#[derive(Clone)]
pub struct Engine {
    context: Arc<Context>,
}

/// A run that `resume` or `fire_timers` took up, and why it could not be driven, if it could not.
#[derive(Debug)]
pub struct Resumed {
    pub run: RunId,
    pub error: Option<Error>,
}

impl Engine {
    pub async fn open(store: Arc<dyn Store>, project: Project, host: Host) -> Result<Self, Error> {
        Self::open_as(store, project, host, false).await
    }

    async fn open_as(
        store: Arc<dyn Store>,
        project: Project,
        host: Host,
        is_dry: bool,
    ) -> Result<Self, Error> {
        let journal = Journal::new(store);
        let secret = secret_of(&journal).await?;
        let backends = Arc::new(Backends::new(&project.settings, &host));
        let setup = Setup {
            catalogue: digest_of(&project.catalogue.source),
            places: backends.places(&secret),
            lock_timeout_ms: u64::try_from(project.settings.lock_timeout.as_millis())
                .unwrap_or(u64::MAX),
        };
        Ok(Self {
            context: Arc::new(Context {
                journal,
                project,
                backends,
                setup,
                secret,
                host,
                registry: Registry::default(),
                is_dry,
            }),
        })
    }

    pub fn journal(&self) -> &Journal {
        &self.context.journal
    }

    pub async fn start(&self, request: &StartRequest) -> Result<RunView, Error> {
        request.check_limits()?;
        let earlier = match self.earlier_run(request).await? {
            Some(id) => id,
            None => match self.begin(request).await {
                // Two requests with one key raced, and this one lost.
                Err(Error::KeyReused(id)) => self.earlier_run(request).await?.unwrap_or(id),
                outcome => return outcome,
            },
        };
        self.context.ask(earlier, None, Input::Wake).await
    }

    /// Makes the reads, sends no write or notification, and stores nothing.
    pub async fn dry_run(&self, request: &StartRequest) -> Result<RunView, Error> {
        request.check_limits()?;
        if let Some(id) = self.earlier_run(request).await? {
            return self.journal().run(id).await;
        }
        let scratch = Arc::new(MemoryStore::over(self.journal().store.clone()));
        let (project, host) = (self.context.project.clone(), self.context.host.clone());
        Self::open_as(scratch, project, host, true)
            .await?
            .begin(request)
            .await
    }

    pub async fn vote(&self, vote: Vote) -> Result<RunView, Error> {
        let id = self.journal().run_of_approval(vote.approval).await?;
        check_command(&vote.by, vote.comment.as_deref())?;
        self.context.ask(id, None, Input::Vote(vote)).await
    }

    pub async fn resolve(
        &self,
        id: RunId,
        by: Actor,
        resolution: Resolution,
        comment: String,
    ) -> Result<RunView, Error> {
        check_command(&by, Some(&comment))?;
        if let Resolution::Applied { result } = &resolution {
            check_value(result)?;
        }
        self.context
            .ask(
                id,
                None,
                Input::Resolve {
                    by,
                    resolution,
                    comment,
                },
            )
            .await
    }

    pub async fn cancel(
        &self,
        id: RunId,
        by: Actor,
        comment: Option<String>,
    ) -> Result<RunView, Error> {
        check_command(&by, comment.as_deref())?;
        self.context
            .ask(id, None, Input::Cancel { by, comment })
            .await
    }

    /// Tries again a write in doubt that has a key or a probe, an undo that was abandoned, or a
    /// failed run that has undone nothing.
    pub async fn retry(&self, id: RunId, by: Actor) -> Result<RunView, Error> {
        check_actor(&by)?;
        self.context
            .ask(id, None, Input::Retry { by: Some(by) })
            .await
    }

    pub async fn acknowledge(
        &self,
        id: RunId,
        by: Actor,
        comment: Option<String>,
    ) -> Result<RunView, Error> {
        check_command(&by, comment.as_deref())?;
        self.context
            .ask(id, None, Input::Acknowledge { by, comment })
            .await
    }

    /// Drives every unfinished run as far as it goes.
    pub async fn resume(&self) -> Result<Vec<Resumed>, Error> {
        let mut inputs = self.due_by(self.now() + PATIENCE).await?;
        let indexes = [
            (keys::QUEUED.to_owned(), Input::Wake),
            (keys::with_status(Status::Running), Input::Wake),
            (
                keys::with_status(Status::InDoubt),
                Input::Retry { by: None },
            ),
        ];
        for (index, input) in indexes {
            inputs.extend(
                self.journal()
                    .ids(&index, None)
                    .await?
                    .into_iter()
                    .map(|id| (id, input.clone())),
            );
        }
        Ok(self.drive_all(inputs).await)
    }

    /// Drives the waiting runs whose time has come, so that an expired one gives back its budget.
    pub async fn fire_timers(&self) -> Result<Vec<Resumed>, Error> {
        Ok(self.drive_all(self.due_by(self.now()).await?).await)
    }

    /// Returns once no run is being driven. Finishing one run can set others going.
    pub async fn idle(&self) {
        self.context.registry.idle().await;
    }

    fn now(&self) -> Time {
        (self.context.host.clock)()
    }

    async fn earlier_run(&self, request: &StartRequest) -> Result<Option<RunId>, Error> {
        let Some(key) = self.request_key(request) else {
            return Ok(None);
        };
        match self.journal().value::<RequestKey>(&key).await? {
            Some(earlier) if earlier.fingerprint != request.fingerprint(&self.context.secret) => {
                Err(Error::KeyReused(earlier.run))
            }
            earlier => Ok(earlier.map(|earlier| earlier.run)),
        }
    }

    fn request_key(&self, request: &StartRequest) -> Option<String> {
        request
            .key
            .as_ref()
            .map(|key| keys::request(&self.context.secret, &request.by.name, key))
    }

    async fn begin(&self, request: &StartRequest) -> Result<RunView, Error> {
        let context = &self.context;
        let plan = context.project.plan(&request.workflow)?;
        let definitions = Definitions {
            workflow: digest_of(&plan.source),
            catalogue: context.setup.catalogue,
        };
        let id = RunId::new(self.now(), rand::random());
        let start = request.to_start(id, plan, definitions, context.is_dry)?;
        context
            .journal
            .definitions
            .remember(definitions, plan)
            .await;
        let request_key = self.request_key(request).map(|key| {
            (
                key,
                RequestKey {
                    run: id,
                    fingerprint: request.fingerprint(&context.secret),
                },
            )
        });
        let new = NewRun {
            run: Run::new(id, plan.clone(), start.clone()),
            request_key,
        };
        context
            .ask(id, Some(new), Input::Start(Box::new(start)))
            .await
    }

    async fn due_by(&self, time: Time) -> Result<BTreeMap<RunId, Input>, Error> {
        let end = keys::due(Time::from_millis(time.millis() + 1));
        Ok(self
            .journal()
            .ids(keys::DUE, Some(&end))
            .await?
            .into_iter()
            .map(|id| (id, Input::Wake))
            .collect())
    }

    async fn drive_all(&self, inputs: BTreeMap<RunId, Input>) -> Vec<Resumed> {
        let (mut driving, mut resumed) = (JoinSet::new(), Vec::new());
        for (run, input) in inputs {
            if driving.len() >= MAX_RESUMED_AT_ONCE {
                resumed.extend(driving.join_next().await.and_then(Result::ok));
            }
            let context = self.context.clone();
            driving.spawn(async move {
                let error = context.ask(run, None, input).await.err();
                Resumed {
                    run,
                    error: error
                        .filter(|error| !matches!(error, Error::Denied(Denied::CannotRetry(_)))),
                }
            });
        }
        resumed.extend(driving.join_all().await);
        resumed.sort_by_key(|resumed| resumed.run);
        resumed
    }
}

fn check_command(by: &Actor, comment: Option<&str>) -> Result<(), Error> {
    check_actor(by)?;
    check_comment(comment)
}

/// The store's secret, made on first use.
async fn secret_of(journal: &Journal) -> Result<Secret, Error> {
    loop {
        match journal.value::<Meta>(keys::META).await? {
            Some(Meta {
                format: KEYS_FORMAT,
                secret,
            }) => return Ok(secret),
            Some(Meta { format, .. }) => {
                return Err(Error::Unreadable(format!(
                    "its keys have format {format}, and this version reads {KEYS_FORMAT}; upgrade Interlock"
                )));
            }
            None => {}
        }
        let meta = serde_json::to_vec(&Meta {
            format: KEYS_FORMAT,
            secret: Secret(rand::random()),
        })?;
        let key = keys::META.to_owned();
        let commit = Commit {
            stream: key.clone(),
            expect: vec![(key.clone(), None)],
            set: vec![(key, Some(meta))],
            ..Commit::default()
        };
        match journal.store.append(commit).await {
            Ok(()) | Err(StoreError::KeyChanged) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
