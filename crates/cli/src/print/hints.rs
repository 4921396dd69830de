//! Commands to copy into a shell.

use std::path::Path;

use interlock_dag::Pause;
use interlock_store::PostgresAddress;
use shlex::Quoter;

use crate::args::{Options, STORE_VARIABLE};
use crate::folders::is_address;

/// The program as it was called, and the folders or the server that it was given.
#[derive(Clone)]
pub struct Hints {
    program: String,
    project: Option<String>,
    store: Option<String>,
    server: Option<String>,
    is_store_shared: bool,
}

impl Hints {
    pub fn new(options: &Options) -> Self {
        let program = std::env::args_os().next().unwrap_or("interlock".into());
        Self {
            program: program.to_string_lossy().into_owned(),
            project: options.project.as_deref().map(word_for),
            store: options.store.as_deref().and_then(word_for_store),
            server: options.server.as_ref().map(ToString::to_string),
            is_store_shared: options.store.as_deref().is_some_and(is_address),
        }
    }

    pub fn in_project(&self, folder: &Path) -> Self {
        Self {
            project: (folder != Path::new(".")).then(|| word_for(folder)),
            ..self.clone()
        }
    }

    pub fn without_folders(&self) -> Self {
        Self {
            program: self.program.clone(),
            project: None,
            store: None,
            server: None,
            is_store_shared: false,
        }
    }

    /// On a shared store only a token can approve, and so only through a server.
    pub fn for_approving(&self) -> Self {
        match self.is_store_shared && !self.is_from_afar() {
            true => Self {
                server: Some("SERVER_URL".to_owned()),
                ..self.without_folders()
            },
            false => self.clone(),
        }
    }

    /// For a command that needs the project alone.
    pub fn on_this_machine(&self) -> Self {
        Self {
            project: self.project.clone(),
            ..self.without_folders()
        }
    }

    /// Whether a token says who is acting, whatever the reader is called here.
    pub fn is_from_afar(&self) -> bool {
        self.server.is_some()
    }

    pub fn unpause(&self, pause: &Pause) -> Option<String> {
        let flag = match pause {
            Pause::Tool(name) => ("--tool", name.as_str()),
            Pause::Workflow(name) => ("--workflow", name.as_str()),
            Pause::Caller(name) => ("--caller", name.as_str()),
            Pause::Everything => return Some(self.command(&["unpause", "--everything"], &[])),
            Pause::Shutdown | Pause::OldCatalogue => return None,
        };
        Some(self.command(&["unpause"], &[flag]))
    }

    pub fn command(&self, words: &[&str], flags: &[(&str, &str)]) -> String {
        let folders = [
            ("--project", &self.project),
            ("--store", &self.store),
            ("--server", &self.server),
        ];
        let folders = folders.into_iter();
        let folders = folders.filter_map(|(flag, folder)| Some((flag, folder.as_deref()?)));
        let mut line = vec![quote(&self.program)];
        line.extend(words.iter().map(|word| quote(word)));
        // From afar, the token says who is acting.
        let applies =
            |(flag, _): &(&str, &str)| self.server.is_none() || !["--as", "--role"].contains(flag);
        line.extend(
            flags
                .iter()
                .copied()
                .filter(applies)
                .chain(folders)
                .map(|(flag, value)| {
                    let joint = if value.starts_with('-') { '=' } else { ' ' };
                    format!("{flag}{joint}{}", quote(value))
                }),
        );
        line.join(" ")
    }
}

/// A URL is shown without its password, so one from the environment is better left to apply again.
fn word_for_store(store: &Path) -> Option<String> {
    if !is_address(store) {
        return Some(word_for(store));
    }
    let is_inherited = std::env::var_os(STORE_VARIABLE).is_some_and(|it| it == store);
    let address = PostgresAddress::parse(&word_for(store)).ok()?;
    (!is_inherited).then(|| address.to_string())
}

fn word_for(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Only a NUL cannot be quoted, and the page escapes that.
fn quote(word: &str) -> String {
    let quoted = Quoter::new().allow_nul(true).quote(word);
    quoted.unwrap_or_default().into_owned()
}
