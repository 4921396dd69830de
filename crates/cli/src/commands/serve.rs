//! `serve`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};

use interlock_runtime::{Engine, Host, Project};
use interlock_server::Server;
use interlock_spec::StepKind;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::{Context, Outcome, check};
use crate::announcement::{Announcement, Posted};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::folders::{IfMissing, Opened};
use crate::print::Page;

const WANTED_OPEN_FILES: u64 = 65_536;

pub async fn serve(context: &Context, address: &str) -> Outcome {
    let project = check::whole_project(context)?;
    let store = match context.folders.open_store(IfMissing::Make).await? {
        Opened::Store(store) => store,
        Opened::Served(Announcement { url, .. }) => {
            return Err(Failure::Usage(format!(
                "the server at {url} holds this store already; stop it first"
            )));
        }
    };
    let engine = Engine::open(store, project.clone(), Host::default()).await?;
    let problems = engine.in_force().problems();
    if !problems.is_empty() {
        return Err(Failure::Usage(problems.join("; ")));
    }
    let (mut signals, server) = (StopSignals::catch()?, listen(&engine, address).await?);
    let folder = std::path::absolute(context.folders.project());
    let folder = folder.map_err(Failure::io("find the project's folder"))?;
    let announcement = Announcement {
        url: url_of(server.address()),
        project: folder.to_string_lossy().into_owned(),
        side_door: server.side_door().clone(),
    };
    let posted = context
        .folders
        .store_folder()
        .map(|store| announcement.post(store));
    let posted = posted
        .transpose()
        .map_err(Failure::io("tell other commands where the server is"))?;
    let page = welcome(context, &engine, &project, &announcement.url).await?;
    context.print(&BTreeMap::from([("url", &announcement.url)]), || page)?;

    let mut has_moved = false;
    let stop = async {
        let outcome = tokio::select! {
            () = signals.next() => Ok(()),
            () = until_moved(posted.as_ref()) => Ok(()),
            outcome = engine.watch(&folder) => outcome,
        };
        has_moved = posted.as_ref().is_some_and(|posted| !posted.is_in_place());
        // From here on, other commands wait their turn at the store.
        drop(posted);
        outcome
    };
    let outcome = server.run(stop).await;
    match context.folders.store_folder() {
        Some(store) if has_moved => Err(Failure::StoreMoved(store.to_owned())),
        _ => Ok(outcome.map(|()| Exit::Done)?),
    }
}

async fn until_moved(posted: Option<&Posted>) {
    match posted {
        Some(posted) => posted.until_moved().await,
        None => std::future::pending().await,
    }
}

pub async fn listen(engine: &Engine, address: &str) -> Result<Server, Failure> {
    allow_many_connections();
    let server = Server::listen(engine.clone(), address).await;
    server.map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => Failure::Usage(format!(
            "{address} is in use; stop what listens there, or choose another port with --listen"
        )),
        _ => Failure::Usage(format!(
            "cannot listen at {address}: {cause}; --listen takes this machine's address and a port, as in 127.0.0.1:7410"
        )),
    })
}

/// With the usual soft limit of 1,024 files, clients could leave the journal none.
fn allow_many_connections() {
    let raise = |(soft, hard): (u64, u64)| {
        setrlimit(
            Resource::RLIMIT_NOFILE,
            hard.min(WANTED_OPEN_FILES).max(soft),
            hard,
        )
    };
    if let Err(cause) = getrlimit(Resource::RLIMIT_NOFILE).and_then(raise) {
        tracing::warn!("cannot raise the limit on open files: {cause}");
    }
}

/// One that a browser on this machine can open.
pub fn url_of(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}

async fn welcome(
    context: &Context,
    engine: &Engine,
    project: &Project,
    url: &str,
) -> Result<Page, Failure> {
    let mut page = Page::of_line(format!("The console and the API are at {url}"));
    if project.settings().oidc.is_some() || !engine.tokens().await?.is_empty() {
        return Ok(page);
    }
    let roles = approving_roles(engine, project).await?;
    let mut flags = vec![("--scope", "admin")];
    flags.extend(roles.iter().map(|role| ("--role", role.as_str())));
    page.command(
        "Nobody can get in yet. In another terminal, make yourself a token, and paste it into the console:",
        context.hints.command(&["token", "create", "owner"], &flags),
    );
    page.command(
        "And one for a job, which it sends as `Authorization: Bearer TOKEN`:",
        (context.hints).command(&["token", "create", "job"], &[("--scope", "start")]),
    );
    Ok(page)
}

pub async fn approving_roles(
    engine: &Engine,
    project: &Project,
) -> Result<BTreeSet<String>, Failure> {
    let mut roles = BTreeSet::new();
    for workflow in engine.workflows().await? {
        for step in &project.plan(&workflow.name)?.steps {
            if let StepKind::Approval(approval) = &step.kind {
                roles.insert(approval.approvers.role.clone());
            }
        }
    }
    Ok(roles)
}

/// Caught from before the address is told, so that neither finds the process unready.
pub struct StopSignals([Signal; 2]);

impl StopSignals {
    pub fn catch() -> Result<Self, Failure> {
        let catch = |kind| signal(kind).map_err(Failure::io("wait for a signal to stop"));
        Ok(Self([
            catch(SignalKind::terminate())?,
            catch(SignalKind::interrupt())?,
        ]))
    }

    pub async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}
