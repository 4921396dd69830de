//! Asking a server for its tools, page by page.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use interlock_core::Value;
use interlock_dag::Reply;
use interlock_spec::Settings;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::connection::{Connection, Endpoint};
use crate::error::listed;
use crate::tools::body::last_words;
use crate::{Error, Host};

/// A server that `npx` or `uvx` starts may be installed first.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 1000;
const MAX_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
struct Response {
    result: Option<Page>,
    error: Option<Fault>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Box<RawValue>>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Fault {
    message: String,
}

/// The JSON of each tool that one of the `mcp_servers` offers. No tool is called.
pub async fn list_mcp_tools(
    settings: &Settings,
    folder: &Path,
    server: &str,
    host: &Host,
) -> Result<Vec<String>, Error> {
    let list = async {
        let servers = &settings.mcp_servers;
        let unknown = || {
            format!(
                "interlock.yaml lacks it. Its `mcp_servers` are: {}",
                listed(servers.keys())
            )
        };
        let endpoint = Endpoint::resolve(servers.get(server).ok_or_else(unknown)?, folder, host)?;
        let tools = timeout(PATIENCE, pages(&endpoint)).await;
        let tools =
            tools.unwrap_or_else(|_| Err("it did not list its tools within a minute".to_owned()));
        let tools = tools
            .map_err(|cause| last_words(&endpoint.secrets().hide_in_text(&cause)).to_owned())?;
        tools
            .iter()
            .map(|tool| without_secrets(tool.get(), &endpoint))
            .collect::<Result<_, _>>()
    };
    list.await.map_err(|problem| Error::McpServer {
        server: server.to_owned(),
        problem,
    })
}

async fn pages(endpoint: &Endpoint) -> Result<Vec<Box<RawValue>>, String> {
    let connection = Connection::open(endpoint, PATIENCE).await.map_err(cause)?;
    let (mut tools, mut cursor, mut seen, mut bytes) = (Vec::new(), None, BTreeSet::new(), 0);
    while seen.len() < MAX_PAGES && bytes <= MAX_BYTES {
        let text = connection.list(cursor.as_deref()).await.map_err(cause)?;
        bytes += text.len();
        let page = match serde_json::from_str(&text) {
            Ok(Response {
                error: Some(fault), ..
            }) => return Err(format!("it will not list its tools: {}", fault.message)),
            Ok(Response {
                result: Some(page), ..
            }) => page,
            _ => return Err("its answer is no list of tools".to_owned()),
        };
        tools.extend(page.tools);
        cursor = page.next_cursor.filter(|next| !next.is_empty());
        match &cursor {
            None => return Ok(tools),
            Some(next) if !seen.insert(next.clone()) => {
                return Err("its pages of tools go round in a circle".to_owned());
            }
            Some(_) => {}
        }
    }
    Err("its list of tools passes the limit of 1,000 pages or 64 MiB".to_owned())
}

fn cause(reply: Reply) -> String {
    match reply {
        Reply::Lost { cause } | Reply::NotSent { cause } | Reply::Unsendable { cause } => cause,
        _ => "it turned the request away".to_owned(),
    }
}

/// A description may name the database that the server was given, and a draft is committed.
fn without_secrets(tool: &str, endpoint: &Endpoint) -> Result<String, String> {
    let written = Value::parse(tool.as_bytes())
        .map_err(|error| format!("one of its tools cannot be read: {error}"))?;
    let hidden = (endpoint.secrets().credentials())
        .fold(written.clone(), |value, secret| secret.hide_in(&value));
    // A value sorts its keys, and the server's order reads better.
    Ok(if hidden == written {
        tool.to_owned()
    } else {
        hidden.to_string()
    })
}
