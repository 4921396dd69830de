//! What all the drivers of one engine share.

use std::sync::Arc;

use interlock_core::Secret;
use interlock_dag::Setup;
use tokio::sync::watch;

use super::registry::Registry;
use crate::journal::digest_of;
use crate::notices::{Bell, Destinations};
use crate::tools::Tools;
use crate::{Host, Journal, Project};

pub(crate) struct Context {
    pub journal: Journal,
    pub host: Host,
    pub registry: Registry,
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
    pub destinations: Destinations,
    /// Without pauses, which differ from run to run.
    pub setup: Setup,
}

impl Context {
    pub fn new(journal: Journal, loaded: Arc<Loaded>, host: Host, is_dry: bool) -> Self {
        Self {
            journal,
            host,
            registry: Registry::default(),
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
    pub fn new(project: Project, host: &Host, secret: &Secret) -> Self {
        let tools = Tools::new(&project.settings, host);
        let lock_timeout = project.settings.lock_timeout.as_millis();
        let setup = Setup {
            catalogue: digest_of(&project.catalogue.source),
            places: tools.places(secret),
            lock_timeout_ms: u64::try_from(lock_timeout).unwrap_or(u64::MAX),
            ..Setup::default()
        };
        Self {
            destinations: Destinations::new(&project.settings, host, secret),
            project,
            tools,
            setup,
        }
    }
}
