//! Making one attempt at a call, by whichever way its tool is reached.

mod function;
mod http;

use std::collections::BTreeMap;

use interlock_core::{Digest, Secret};
use interlock_dag::{Reply, Request};
use interlock_spec::{Settings, Tool, Transport};
use tokio::time::Instant;

pub(crate) use function::Function;
pub use function::{Call, ToolError};
use http::Backends;

use crate::host::RunClock;
use crate::{Error, Host};

pub(crate) struct Tools {
    backends: Backends,
    host: Host,
}

impl Tools {
    pub fn new(settings: &Settings, host: &Host) -> Self {
        Self {
            backends: Backends::new(settings, host),
            host: host.clone(),
        }
    }

    pub fn places(&self, secret: &Secret) -> BTreeMap<String, Digest> {
        self.backends.places(secret)
    }

    pub fn check_backend(&self, name: &str) -> Result<(), Error> {
        self.backends.check(name)
    }

    pub fn check(&self, tool: &Tool) -> Result<(), Error> {
        match &tool.transport {
            Transport::Http(http) => self.check_backend(&http.backend),
            Transport::Function(name) => self.function(tool, name).map(drop),
        }
    }

    pub async fn send(&self, request: &Request, clock: &RunClock) -> Reply {
        let (tool, began) = (&request.tool, Instant::now());
        let reply = match &tool.transport {
            Transport::Http(http) => self.backends.send(http, request, clock).await,
            Transport::Function(name) => {
                match (self.function(tool, name), too_late(request, clock)) {
                    (Err(error), _) => Reply::Unsendable {
                        cause: error.to_string(),
                    },
                    (Ok(_), Some(late)) => late,
                    (Ok(function), None) => function.call(request).await,
                }
            }
        };
        metrics::histogram!("interlock_tool_call_seconds", "tool" => tool.name.clone())
            .record(began.elapsed());
        reply
    }

    fn function(&self, tool: &Tool, name: &str) -> Result<&Function, Error> {
        self.host
            .functions
            .get(name)
            .ok_or_else(|| Error::MissingFunction {
                tool: tool.name.clone(),
                function: name.to_owned(),
            })
    }
}

/// Checked at the last moment: a probe's "no" counts on no write leaving after its time.
fn too_late(request: &Request, clock: &RunClock) -> Option<Reply> {
    (clock.now() > request.write.as_ref()?.send_by).then(|| Reply::NotSent {
        cause: "its time to be sent had passed".to_owned(),
    })
}
