//! All that the engine logs on a test's own thread.

use std::sync::Arc;

use tempfile::NamedTempFile;
use tracing::subscriber::{DefaultGuard, NoSubscriber, set_default};
use tracing::{Dispatch, Level};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub struct Log {
    file: NamedTempFile,
    _ours: DefaultGuard,
    /// With one subscriber in all, another test's thread could switch its log lines off.
    _second: Dispatch,
}

impl Log {
    pub fn capture() -> Self {
        let (file, _second) = (
            NamedTempFile::new().unwrap(),
            Dispatch::new(NoSubscriber::new()),
        );
        let lines = tracing_subscriber::fmt::layer().with_writer(Arc::new(file.reopen().unwrap()));
        let ours = Targets::new().with_target("interlock", Level::TRACE);
        let _ours = set_default(tracing_subscriber::registry().with(ours).with(lines));
        Self {
            file,
            _ours,
            _second,
        }
    }

    pub fn text(&self) -> String {
        std::fs::read_to_string(self.file.path()).unwrap()
    }
}
