//! Tools written as Rust functions. They fall under the same rules as a backend's replies.

use std::pin::Pin;
use std::sync::Arc;

use interlock_core::Value;
use interlock_dag::{Body, Reply, Request};
use tokio::task::JoinSet;

use crate::request::check_value;

const MAX_CAUSE_CHARS: usize = 500;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// Already validated against the tool's `input`.
    pub args: Value,
    /// For a write: the same at every attempt, and for no other write.
    pub key: Option<String>,
    pub traceparent: Option<String>,
}

/// The text reaches the journal, the logs and the run's caller, so keep secrets and customers'
/// data out of it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ToolError {
    /// Nothing changed, and the answer is no.
    #[error("{0}")]
    Rejected(String),
    /// Nothing changed, and a later attempt may do better.
    #[error("{0}")]
    TryAgain(String),
    /// Something may have changed. When unsure, say this.
    #[error("{0}")]
    Unknown(String),
}

type Answer = Pin<Box<dyn Future<Output = Result<Value, ToolError>> + Send>>;

#[derive(Clone)]
pub(crate) struct Function(Arc<dyn Fn(Call) -> Answer + Send + Sync>);

impl Function {
    pub fn new<F>(function: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Value, ToolError>> + Send + 'static,
    {
        Self(Arc::new(move |call| Box::pin(function(call))))
    }

    pub async fn call(&self, request: &Request) -> Reply {
        let call = Call {
            args: request.args.clone(),
            key: request.write.as_ref().map(|terms| terms.key.clone()),
            traceparent: request.traceparent.clone(),
        };
        // In a task of its own, which a panic ends alone and a timeout drops.
        let (function, mut task) = (self.0.clone(), JoinSet::new());
        task.spawn(async move { function(call).await });
        let lost = |cause: &str| Reply::Lost {
            cause: cause.to_owned(),
        };
        match tokio::time::timeout(request.tool.timeout, task.join_next()).await {
            Ok(Some(Ok(Ok(result)))) => answered(result),
            Ok(Some(Ok(Err(error)))) => failed(&error),
            Ok(Some(Err(_)) | None) => lost("it panicked"),
            Err(_) => lost("it timed out"),
        }
    }
}

fn answered(result: Value) -> Reply {
    let body = match check_value(&result) {
        Ok(()) if result == Value::Null => Body::Empty,
        Ok(()) => Body::Json(result),
        Err(_) => Body::Unreadable {
            cause: "it is past the limits on the size and depth of JSON".to_owned(),
        },
    };
    super::body::done(body)
}

fn failed(error: &ToolError) -> Reply {
    let cause = error.to_string().chars().take(MAX_CAUSE_CHARS).collect();
    match error {
        ToolError::Rejected(_) => Reply::Declined { cause },
        ToolError::TryAgain(_) => Reply::NotSent { cause },
        ToolError::Unknown(_) => Reply::Lost { cause },
    }
}
