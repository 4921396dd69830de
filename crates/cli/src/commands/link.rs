//! The way to the engine: a server named by `--server`, the server that holds the store, or an
//! engine of this process's own, which on PostgreSQL is one node among others.

use interlock_runtime::{Engine, Principal, Project};
use interlock_server::{Client, ClientError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::{Context, check};
use crate::announcement::Announcement;
use crate::failure::Failure;
use crate::folders::{IfMissing, Opened};

const TOKEN_VARIABLE: &str = "INTERLOCK_TOKEN";

/// What a command needs where no server runs. A server has its own files in force.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Reading,
    /// Reading, under what the project marks as sensitive now, if it can be read.
    Listing,
    /// Reading, beside the skills that the project has now.
    Skills,
    Tokens,
    /// The store alone, which must be there: a made-up one would sign for no history.
    Store,
    /// For runs that exist already.
    Steering,
    /// Pauses and rollbacks, which would seem to work in a new store, and stop nothing.
    Controls,
    /// Every file, for its marks, and a store that is there.
    Erasing,
    Starting,
    DryRun,
}

/// It may hold the store, so drop it before printing or asking.
pub struct Link {
    pub api: Client,
    pub own_engine: Option<Engine>,
}

impl Link {
    pub async fn open(context: &Context, need: Need) -> Result<Self, Failure> {
        if let Some(url) = &context.server {
            return Self::from_afar(url);
        }
        if let Some(server) = context.folders.server() {
            return Self::through(context, &server, need);
        }
        let (project, if_missing) = match need {
            Need::Reading => (Project::absent(), IfMissing::NoRuns),
            Need::Listing => {
                let project = context
                    .folders
                    .read_project()
                    .and_then(|it| Ok(it.project()?));
                (
                    project.unwrap_or_else(|_| Project::absent()),
                    IfMissing::NoRuns,
                )
            }
            Need::Store => (Project::absent(), IfMissing::Refuse),
            Need::Tokens => (Project::absent(), IfMissing::Make),
            Need::Steering | Need::Skills => {
                (check::settings_and_tools(context)?, IfMissing::NoRuns)
            }
            Need::Controls => (check::settings_and_tools(context)?, IfMissing::Refuse),
            Need::Erasing => (check::whole_project(context)?, IfMissing::Refuse),
            Need::Starting => (check::whole_project(context)?, IfMissing::Make),
            Need::DryRun => {
                let project = check::whole_project(context)?;
                // Its reads may spend a refresh token, and the next one must be kept.
                match project.has_refresh_tokens() {
                    true => (project, IfMissing::Make),
                    false => (project, IfMissing::Pretend),
                }
            }
        };
        context.pause_if_gone_back().await?;
        let engine = match context.folders.open_store(if_missing).await? {
            Opened::Store(store) => Engine::open(store, project, context.host.clone()).await?,
            Opened::Served(server) => return Self::through(context, &server, need),
        };
        let desk = engine.desk(Principal::administrator(context.actor.clone()));
        Ok(Self {
            api: Client::in_process(desk)?,
            own_engine: Some(engine),
        })
    }

    fn from_afar(url: &Url) -> Result<Self, Failure> {
        let token = std::env::var(TOKEN_VARIABLE).unwrap_or_default();
        if token.trim().is_empty() {
            return Err(Failure::Usage(format!(
                "--server needs a token in {TOKEN_VARIABLE}; `interlock token create` makes one, on the server's machine"
            )));
        }
        Ok(Self::to(Client::with_token(url.clone(), token.trim())?))
    }

    fn through(context: &Context, server: &Announcement, need: Need) -> Result<Self, Failure> {
        let uses_files = !matches!(
            need,
            Need::Reading | Need::Listing | Need::Tokens | Need::Store
        );
        if uses_files && (context.folders).is_in_another_project_than(server.project.as_ref()) {
            return Err(Failure::Usage(format!(
                "a server holds this store, under the project in {}; name that with --project, or stop the server",
                server.project
            )));
        }
        Ok(Self::to(Client::at_side_door(
            &server.side_door,
            &context.actor,
        )?))
    }

    fn to(api: Client) -> Self {
        Self {
            api,
            own_engine: None,
        }
    }

    /// Finishing one run can set others going, and they must not be cut off.
    pub async fn idle(&self) {
        if let Some(engine) = &self.own_engine {
            engine.idle().await;
        }
    }
}

impl Context {
    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<T, Failure> {
        self.call(Need::Reading, async |api| api.get(path, query).await)
            .await
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        need: Need,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, Failure> {
        self.call(need, async |api| api.post(path, body).await)
            .await
    }

    pub(super) async fn call<T>(
        &self,
        need: Need,
        call: impl AsyncFnOnce(&Client) -> Result<T, ClientError>,
    ) -> Result<T, Failure> {
        let link = Link::open(self, need).await?;
        let answer = call(&link.api).await;
        link.idle().await;
        Ok(answer?)
    }
}
