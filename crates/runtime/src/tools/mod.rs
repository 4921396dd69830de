//! Making one attempt at a call, by whichever way its tool is reached.

mod body;
mod function;
mod http;
mod mcp;
mod program;
mod script;
pub(crate) mod secrets;

use std::collections::BTreeMap;
use std::path::Path;

use interlock_core::{Digest, Secret};
use interlock_dag::{Reply, Request};
use interlock_spec::{Tool, Transport};
use tokio::time::Instant;

pub(crate) use function::Function;
pub use function::{Call, ToolError};
use http::Backends;
pub(crate) use http::{Access, Gates, KeptGates, Pass, REFRESH_TOKENS, Vault, Visits};
use mcp::Servers;
pub use mcp::list_mcp_tools;
use script::Scripts;

use crate::host::RunClock;
use crate::{Error, Host, Project};

pub(crate) struct Tools {
    backends: Backends,
    servers: Servers,
    scripts: Scripts,
    host: Host,
}

impl Tools {
    pub fn new(project: &Project, store: Option<&Path>, host: &Host, gates: &Gates) -> Self {
        Self {
            backends: Backends::new(&project.settings, host, gates),
            servers: Servers::new(project, host),
            scripts: Scripts::new(project, store, host),
            host: host.clone(),
        }
    }

    pub fn places(&self, secret: &Secret) -> BTreeMap<String, Digest> {
        let places = self.backends.places().chain(self.servers.places());
        let places = places.chain(self.scripts.places());
        places
            .map(|(name, place)| (name, secret.digest(["place", &place])))
            .collect()
    }

    /// Why the backends and MCP servers that cannot be used cannot.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let errors = self.backends.problems().chain(self.servers.problems());
        errors.map(|error| error.to_string())
    }

    pub fn check(&self, tool: &Tool) -> Result<(), Error> {
        match &tool.transport {
            Transport::Http(http) => self.backends.check(&http.backend),
            Transport::Script(script) => self.scripts.check(tool, script),
            Transport::Mcp(mcp) => self.servers.check(&mcp.server),
            Transport::Function(name) => self.function(tool, name).map(drop),
        }
    }

    pub async fn pass(&self, backend: &str, visits: &Visits) -> Pass {
        self.backends.pass(backend, visits).await
    }

    /// Whether a pass from before a reload is still good.
    pub fn takes(&self, backend: &str, pass: &Pass) -> bool {
        self.backends.takes(backend, pass)
    }

    /// Its backends' rates hold from now on.
    pub fn put_in_force(&self) {
        self.backends.put_in_force();
    }

    pub async fn send(&self, request: &Request, clock: &RunClock, access: Access) -> Reply {
        let (tool, began) = (&request.tool, Instant::now());
        let reply = match &tool.transport {
            Transport::Http(http) => match &self.host.network {
                None => self.backends.send(http, request, clock, access).await,
                Some(network) => match too_late(request, clock) {
                    Some(late) => late,
                    None => network(request.clone()).await,
                },
            },
            Transport::Script(script) => self.scripts.send(script, request, clock).await,
            Transport::Mcp(mcp) => self.servers.send(mcp, request, clock).await,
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
    (clock.now() > request.write.as_ref()?.send_by).then(missed_its_time)
}

fn missed_its_time() -> Reply {
    Reply::NotSent {
        cause: "its time to be sent had passed".to_owned(),
    }
}
