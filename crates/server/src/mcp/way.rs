//! The way from a request to its customer's conversation.

use std::fmt::Display;

use interlock_core::{Digest, RunId};
use interlock_runtime::{AgentDesk, Error, ToolCall, Toolkit, TurnView};
use tokio::sync::{mpsc, oneshot};

use crate::Problem;

/// Why nothing came of a request, in words that are fit for the agent.
pub struct Setback(pub(super) String);

#[derive(Clone)]
pub enum Way {
    Desk(Box<AgentDesk>),
    /// To whoever runs the errands, one at a time.
    Errands(mpsc::Sender<Errand>),
}

pub enum Errand {
    Toolkit(Reply<Toolkit>),
    Turn(Approach, Reply<TurnView>),
}

type Reply<T> = oneshot::Sender<Result<T, Setback>>;

pub enum Approach {
    Call(ToolCall),
    Confirmation {
        run: RunId,
        digest: Digest,
        agreed: bool,
    },
}

impl Way {
    pub async fn toolkit(&self) -> Result<Toolkit, Setback> {
        match self {
            Self::Desk(desk) => Ok(desk.toolkit()?),
            Self::Errands(errands) => send(errands, Errand::Toolkit).await,
        }
    }

    pub async fn turn(&self, approach: Approach) -> Result<TurnView, Setback> {
        let turn = match (self, approach) {
            (Self::Desk(desk), Approach::Call(call)) => desk.call(call).await?,
            (
                Self::Desk(desk),
                Approach::Confirmation {
                    run,
                    digest,
                    agreed,
                },
            ) => desk.confirm_proposal(run, digest, agreed).await?,
            (Self::Errands(errands), approach) => {
                send(errands, |reply| Errand::Turn(approach, reply)).await?
            }
        };
        for note in &turn.notes {
            tracing::warn!(conversation = %turn.conversation, "{note}");
        }
        Ok(turn)
    }
}

async fn send<T>(
    errands: &mpsc::Sender<Errand>,
    errand: impl FnOnce(Reply<T>) -> Errand,
) -> Result<T, Setback> {
    let (reply, replied) = oneshot::channel();
    (errands.send(errand(reply)).await).map_err(Setback::of_ours)?;
    replied.await.map_err(Setback::of_ours)?
}

impl Setback {
    /// The cause may name paths and settings, so it goes to the log alone.
    pub fn of_ours(cause: impl Display) -> Self {
        tracing::error!("an agent's request failed: {cause}");
        Self(
            "Interlock could not finish this, and its log says why. It may have taken effect. \
             The same proposal is safe to repeat."
                .to_owned(),
        )
    }
}

impl From<Problem> for Setback {
    fn from(problem: Problem) -> Self {
        match problem.status {
            ..500 => Self(problem.detail),
            _ => Self::of_ours(problem),
        }
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Problem::from(error).into()
    }
}
