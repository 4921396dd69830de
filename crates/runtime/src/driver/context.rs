//! What all the drivers of one engine share.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_dag::{BackendTerms, Setup};
use interlock_skills::Shelf;
use interlock_spec::{Settings, filled};
use tokio::sync::watch;

use super::registry::Registry;
use crate::conversations::Seats;
use crate::journal::digest_of;
use crate::model::ChatModel;
use crate::notices::{Bell, Destinations};
use crate::tools::{Gates, Tools};
use crate::webhooks::Senders;
use crate::{Host, Journal, Project, Routing};

pub(crate) struct Context {
    pub journal: Journal,
    pub host: Host,
    pub registry: Registry,
    pub seats: Seats,
    pub loaded: watch::Sender<Arc<Loaded>>,
    /// Why the files in the folder are not the ones in force. Empty if they are.
    pub findings: watch::Sender<Vec<String>>,
    pub draining: watch::Sender<bool>,
    pub bell: Bell,
    /// Its store is thrown away afterwards, and its one run is a dry run.
    pub is_dry: bool,
}

/// A project, made ready to run. A reload replaces it whole.
pub(crate) struct Loaded {
    pub project: Project,
    pub tools: Tools,
    /// Handed on at a reload.
    pub gates: Arc<Gates>,
    pub shelf: Shelf,
    pub routing: Routing,
    pub model: Option<Result<ChatModel, String>>,
    pub destinations: Destinations,
    pub senders: Senders,
    /// Settings that cannot be used. A server starts with none, and a reload adds none.
    pub problems: BTreeSet<String>,
    /// Without pauses, which differ from run to run.
    pub setup: Setup,
}

impl Context {
    pub fn new(journal: Journal, loaded: Arc<Loaded>, host: Host, is_dry: bool) -> Self {
        Self {
            journal,
            host,
            registry: Registry::default(),
            seats: Seats::default(),
            loaded: watch::Sender::new(loaded),
            findings: watch::Sender::default(),
            draining: watch::Sender::default(),
            bell: Bell::default(),
            is_dry,
        }
    }

    pub fn loaded(&self) -> Arc<Loaded> {
        self.loaded.borrow().clone()
    }

    pub fn is_draining(&self) -> bool {
        *self.draining.borrow()
    }
}

impl Loaded {
    pub fn new(project: Project, host: &Host, journal: &Journal, gates: Arc<Gates>) -> Self {
        let secret = &journal.secret;
        let tools = Tools::new(&project, journal.store.folder(), host, &gates);
        let lock_timeout = project.settings.lock_timeout.as_millis();
        let setup = Setup {
            catalogue: digest_of(&project.catalogue.source),
            places: tools.places(secret),
            lock_timeout_ms: u64::try_from(lock_timeout).unwrap_or(u64::MAX),
            backends: BackendTerms::of_each(&project.settings.backends),
            allows_for_stalls: true,
            ..Setup::default()
        };
        let (settings, destinations) = (
            &project.settings,
            Destinations::new(&project.settings, host, secret),
        );
        let model = (settings.model.as_ref()).map(|model| ChatModel::new(model, host));
        let senders = Senders::new(settings, host);
        let problems = (tools.problems())
            .chain(model.iter().filter_map(|it| it.as_ref().err().cloned()))
            .chain(destinations.problems())
            .chain(senders.problems())
            .chain(console_problems(settings, host));
        Self {
            problems: problems.collect(),
            routing: Routing::new(&project, host),
            shelf: project.shelf(),
            model,
            destinations,
            senders,
            project,
            tools,
            gates,
            setup,
        }
    }
}

fn console_problems(settings: &Settings, host: &Host) -> Vec<String> {
    let site = settings.public_url.iter().filter_map(|url| {
        let judge = |url: String| filled::console_url(&url).map_err(|fault| fault.to_string());
        Some(("server.url", host.fill(url).and_then(judge).err()?))
    });
    let texts = (settings.oidc.iter()).flat_map(|oidc| {
        oidc.client_secret
            .iter()
            .chain([&oidc.issuer, &oidc.client_id])
    });
    let sign_in = texts.filter_map(|text| Some(("oidc", host.fill(text).err()?)));
    let tell = |(key, problem)| format!("`{key}` cannot be used: {problem}");
    site.chain(sign_in).map(tell).collect()
}
