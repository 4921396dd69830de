//! One session with a server.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use interlock_dag::Reply;
use interlock_spec::McpServer;
use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientRequest, CustomRequest, Implementation,
    ProtocolVersion, ServerResult,
};
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use tokio::time::timeout;

use super::errand::Errand;
use super::pipe::{Process, Program};
use super::post::Poster;
use super::wire::{Failure, Outlet, Wire};
use crate::Host;
use crate::tools::body::last_words;
use crate::tools::http::Backend;
use crate::tools::secrets::Secrets;

pub(super) enum Endpoint {
    Program(Program),
    Http(Arc<Backend>),
}

impl Endpoint {
    pub fn resolve(settings: &McpServer, folder: &Path, host: &Host) -> Result<Self, String> {
        Ok(match settings {
            McpServer::Program { command, env } => {
                Self::Program(Program::resolve(command, env, folder, host)?)
            }
            McpServer::Http(backend) => Self::Http(Backend::resolve(backend, host)?.into()),
        })
    }

    pub fn place(&self) -> String {
        match self {
            Self::Program(program) => program.place(),
            Self::Http(backend) => backend.place(),
        }
    }

    pub fn secrets(&self) -> &Secrets {
        match self {
            Self::Program(program) => &program.secrets,
            Self::Http(backend) => &backend.secrets,
        }
    }
}

pub(super) struct Connection {
    service: RunningService<RoleClient, ClientConfig>,
    is_given_up: AtomicBool,
    _process: Option<Process>,
}

impl Connection {
    /// No failure here is `Lost`, since no call has left.
    pub async fn open(endpoint: &Endpoint, patience: Duration) -> Result<Self, Reply> {
        let (inbox, incoming) = Wire::channel();
        let (outlet, process) = match endpoint {
            Endpoint::Program(program) => {
                let (pipe, process) = program.start(inbox)?;
                (Outlet::Pipe(pipe), Some(process))
            }
            Endpoint::Http(backend) => {
                let poster = Poster::new(backend.clone(), inbox, patience);
                (Outlet::Post(poster), None)
            }
        };
        // With no capabilities: a server can ask us for no sampling, roots or elicitation.
        let us = Implementation::new("interlock", env!("CARGO_PKG_VERSION"));
        let client = ClientConfig::new(ClientCapabilities::default(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let error = match client.serve(Wire::new(outlet, incoming)).await {
            Ok(service) => {
                return Ok(Self {
                    service,
                    is_given_up: AtomicBool::new(false),
                    _process: process,
                });
            }
            Err(error) => error,
        };
        let mut cause = match error {
            ClientInitializeError::TransportError { error, .. } => match Failure::within(error) {
                Reply::Lost { cause } | Reply::NotSent { cause } => cause,
                other => return Err(other),
            },
            ClientInitializeError::ConnectionClosed(_) => "it ended".to_owned(),
            ClientInitializeError::JsonRpcError(error) => error.message.into_owned(),
            _ => "it did not answer as an MCP server".to_owned(),
        };
        if let Some(process) = process {
            cause = format!("{cause}. {}", process.stop().await);
        }
        let cause = endpoint.secrets().hide_in_text(&cause);
        Err(Reply::NotSent {
            cause: format!(
                "its server could not be initialised: {}",
                last_words(&cause)
            ),
        })
    }

    pub fn is_sound(&self) -> bool {
        !self.is_given_up.load(Ordering::Relaxed) && !self.service.is_transport_closed()
    }

    fn give_up(&self) {
        self.is_given_up.store(true, Ordering::Relaxed);
    }

    /// Any answer will do, even an error.
    pub async fn ping(&self, patience: Duration) {
        let ping = ClientRequest::CustomRequest(CustomRequest::new("ping", None));
        let answer = timeout(patience, self.service.send_request(ping)).await;
        if !matches!(answer, Ok(Ok(_))) {
            self.give_up();
        }
    }

    /// One page of `tools/list`, as the server wrote it.
    pub async fn list(&self, cursor: Option<&str>) -> Result<String, Reply> {
        let params = cursor.map(|cursor| serde_json::json!({ "cursor": cursor }));
        let request = ClientRequest::CustomRequest(CustomRequest::new("tools/list", params));
        match self.service.send_request(request).await {
            Ok(ServerResult::CustomResult(message)) => {
                Ok(message.0.as_str().unwrap_or_default().to_owned())
            }
            Err(ServiceError::TransportSend(error)) => Err(Failure::within(error)),
            _ => Err(Reply::Lost {
                cause: "it ended, or sent a message past the limit of 4 MiB".to_owned(),
            }),
        }
    }

    /// The server's response, as it wrote it. rmcp's `call_tool` could issue the call again.
    pub async fn call(&self, errand: Errand) -> Result<String, Reply> {
        let (errand, mut call) = (Arc::new(errand), CustomRequest::new("tools/call", None));
        // Weak, so that a call whose future was dropped does not leave afterwards.
        call.extensions.insert(Arc::downgrade(&errand));
        let answer = self
            .service
            .send_request(ClientRequest::CustomRequest(call));
        let answer = timeout(errand.timeout(), answer).await;
        let hangs = answer.is_err();
        let failure = match answer {
            Ok(Ok(ServerResult::CustomResult(message))) => {
                return Ok(message.0.as_str().unwrap_or_default().to_owned());
            }
            Ok(Err(ServiceError::TransportSend(error))) => Failure::within(error),
            Ok(_) => errand.give_up("its server ended, or sent a message past the limit of 4 MiB"),
            Err(_) => errand.give_up("it timed out"),
        };
        if hangs || matches!(failure, Reply::Lost { .. }) {
            self.give_up();
        }
        Err(failure)
    }
}
