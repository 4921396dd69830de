//! Pausing writes by tool, workflow or caller, or all of them.

use std::collections::BTreeMap;

use interlock_core::{RunId, Time};
use interlock_dag::{Actor, Pause};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Engine;
use crate::error::listed;
use crate::request::{check_command, check_name};
use crate::{Action, Error, Journal, keys};

/// Every commit reads them all.
const MAX_PAUSES: usize = 1_000;

/// By `keys::pause`. This is a stored format.
pub(crate) type PauseMarks = BTreeMap<String, PauseMark>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PauseMark {
    /// The names are in the action's record, since a key may hold none of a person.
    Action(u64),
    Limit {
        pause: Pause,
        run: RunId,
        at: Time,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = PauseInForce)]
pub struct PauseView {
    pub pause: Pause,
    pub since: Time,
    /// Null where a limit with `then: pause` did it.
    pub by: Option<String>,
    pub comment: Option<String>,
    /// The run that reached that limit.
    pub run: Option<RunId>,
}

impl Journal {
    pub(crate) async fn pause(
        &self,
        pause: Pause,
        by: Actor,
        comment: Option<String>,
    ) -> Result<(), Error> {
        let name = keys::pause(&self.secret, &pause);
        // A restore must not fail for want of room.
        let most = MAX_PAUSES + usize::from(pause == Pause::Everything);
        let action = Action::Paused { pause, comment };
        loop {
            let mut acting = self.begin_action().await?;
            let mark = PauseMark::Action(acting.number);
            let add = |marks: &mut PauseMarks| drop(marks.insert(name.clone(), mark));
            if acting.keys.update(keys::PAUSES, add).await?.len() > most {
                return Err(Error::BadText {
                    what: "list of pauses",
                    problem: format!(
                        "is at its limit of {MAX_PAUSES}; pause the tool or the workflow in their place"
                    ),
                });
            }
            if acting.commit(Some(&by), action.clone()).await? {
                return Ok(());
            }
        }
    }
}

impl Engine {
    /// Once this returns, no write that it covers begins. Writes in flight are seen through.
    pub async fn pause(
        &self,
        pause: Pause,
        by: Actor,
        comment: Option<String>,
    ) -> Result<(), Error> {
        check_command(&by, comment.as_deref())?;
        self.check_pausable(&pause).await?;
        self.journal().pause(pause, by, comment).await
    }

    /// `keep_going`, `fire_timers` or `resume` then drives the runs that it held.
    pub async fn unpause(
        &self,
        pause: Pause,
        by: Actor,
        comment: Option<String>,
    ) -> Result<(), Error> {
        check_command(&by, comment.as_deref())?;
        let name = keys::pause(&self.journal().secret, &pause);
        loop {
            let (mut acting, mut removed) = (self.journal().begin_action().await?, None);
            let remove = |marks: &mut PauseMarks| removed = marks.remove(&name);
            acting.keys.update(keys::PAUSES, remove).await?;
            removed.ok_or_else(|| Error::NotPaused(pause.clone()))?;
            let action = Action::Unpaused {
                pause: pause.clone(),
                comment: comment.clone(),
            };
            if acting.commit(Some(&by), action).await? {
                return Ok(());
            }
        }
    }

    /// Oldest first.
    pub async fn pauses(&self) -> Result<Vec<PauseView>, Error> {
        let marks: PauseMarks = self
            .journal()
            .value(keys::PAUSES)
            .await?
            .unwrap_or_default();
        let mut views = Vec::new();
        for mark in marks.into_values() {
            views.push(self.describe(mark).await?);
        }
        self.journal().store.sync().await?;
        views.sort_by_key(|view| view.since);
        Ok(views)
    }

    async fn describe(&self, mark: PauseMark) -> Result<PauseView, Error> {
        let record = match mark {
            PauseMark::Action(number) => self.journal().action(number).await?,
            PauseMark::Limit { pause, run, at } => {
                return Ok(PauseView {
                    pause,
                    since: at,
                    by: None,
                    comment: None,
                    run: Some(run),
                });
            }
        };
        let Action::Paused { pause, comment } = record.action else {
            return Err(Error::Unreadable(format!(
                "action {} is not a pause",
                record.number
            )));
        };
        Ok(PauseView {
            pause,
            since: record.at,
            by: record.by.map(|by| by.name),
            comment,
            run: None,
        })
    }

    /// A mistyped name would pause nothing, while its operator believes that the writes have stopped.
    async fn check_pausable(&self, pause: &Pause) -> Result<(), Error> {
        let (in_force, project) = (self.in_force(), &self.context.loaded().project);
        match pause {
            Pause::Caller(name) => check_name("caller", name),
            Pause::Workflow(name) => match project.plan(name) {
                Ok(_) | Err(Error::ChildOnly { .. }) => Ok(()),
                // Its file may be broken or gone, and its runs still go on.
                Err(error) => match self.unfinished_runs_of(name).await?.is_empty() {
                    true => Err(error),
                    false => Ok(()),
                },
            },
            Pause::Tool(name) if in_force.write_tools().any(|write| write == name) => Ok(()),
            Pause::Tool(name) => Err(Error::UnknownTool {
                name: name.clone(),
                known: listed(in_force.write_tools()),
            }),
            Pause::Everything => Ok(()),
            Pause::Shutdown | Pause::OldCatalogue => Err(Error::BadText {
                what: "pause",
                problem: "must name a tool, a workflow, a caller or everything".to_owned(),
            }),
        }
    }
}
