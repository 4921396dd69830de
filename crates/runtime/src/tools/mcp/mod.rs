//! Calling the tools of MCP servers. rmcp keeps the protocol, but the messages travel by our own
//! wire: its transports read numbers as floats, and cannot say whether a call has left.

mod connection;
mod errand;
mod listing;
mod pipe;
mod post;
mod reply;
mod wire;

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_dag::{Reply, Request};
use interlock_spec::{Mcp, McpServer};
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;

use connection::{Connection, Endpoint};
use errand::Errand;
pub use listing::list_mcp_tools;

use super::http::MAX_OPEN_READS;
use crate::host::RunClock;
use crate::{Error, Host, Project};

pub(super) struct Servers {
    /// One that cannot be used is an error only for a run that needs it.
    by_name: BTreeMap<String, Result<Server, String>>,
}

struct Server {
    endpoint: Endpoint,
    /// Made by the first call that needs it.
    current: Mutex<Option<Arc<Connection>>>,
    reads: Semaphore,
}

impl Servers {
    pub fn new(project: &Project, host: &Host) -> Self {
        let server = |settings: &McpServer| {
            Ok(Server {
                endpoint: Endpoint::resolve(settings, &project.folder, host)?,
                current: Mutex::default(),
                reads: Semaphore::new(MAX_OPEN_READS),
            })
        };
        let servers = project.settings.mcp_servers.iter();
        Self {
            by_name: servers
                .map(|(name, it)| (name.clone(), server(it)))
                .collect(),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = (String, String)> {
        self.by_name.iter().filter_map(|(name, server)| {
            Some((Mcp::place_of(name), server.as_ref().ok()?.endpoint.place()))
        })
    }

    pub fn problems(&self) -> impl Iterator<Item = Error> {
        self.by_name.keys().filter_map(|name| self.get(name).err())
    }

    pub fn check(&self, name: &str) -> Result<(), Error> {
        self.get(name).map(drop)
    }

    fn get(&self, name: &str) -> Result<&Server, Error> {
        let problem = match self.by_name.get(name) {
            Some(Ok(server)) => return Ok(server),
            Some(Err(problem)) => problem.clone(),
            None => "interlock.yaml no longer has it".to_owned(),
        };
        Err(Error::McpServer {
            server: name.to_owned(),
            problem,
        })
    }

    pub async fn send(&self, mcp: &Mcp, request: &Request, clock: &RunClock) -> Reply {
        match self.get(&mcp.server) {
            Ok(server) => server.send(mcp, request, clock).await,
            Err(error) => Reply::Unsendable {
                cause: error.to_string(),
            },
        }
    }
}

impl Server {
    async fn send(&self, mcp: &Mcp, request: &Request, clock: &RunClock) -> Reply {
        let _turn = match request.write {
            Some(_) => None,
            None => self.reads.acquire().await.ok(),
        };
        let connection = match timeout(request.tool.timeout, self.connection(request)).await {
            Ok(Ok(connection)) => connection,
            Ok(Err(unsent)) => return unsent,
            Err(_) => {
                let cause = "its server was not ready within the tool's `timeout`".to_owned();
                return Reply::NotSent { cause };
            }
        };
        match connection.call(Errand::new(mcp, request, clock)).await {
            Ok(message) => reply::read(&message, request, self.endpoint.secrets()),
            Err(failure) => failure,
        }
    }

    /// One that was given up lasts until its other calls are heard out.
    async fn connection(&self, request: &Request) -> Result<Arc<Connection>, Reply> {
        let known = self.current.lock().await.clone();
        // A write into a dead server or a forgotten session would fall in doubt for nothing.
        if let Some(known) = known.filter(|it| request.write.is_some() && it.is_sound()) {
            known.ping(request.tool.timeout / 2).await;
        }
        let mut current = self.current.lock().await;
        current.take_if(|connection| !connection.is_sound());
        match &*current {
            Some(connection) => Ok(connection.clone()),
            None => {
                let opened = Connection::open(&self.endpoint, request.tool.timeout).await?;
                Ok(current.insert(Arc::new(opened)).clone())
            }
        }
    }
}
