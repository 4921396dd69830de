//! Commands to copy into a shell.

use std::path::Path;

use shlex::Quoter;

use crate::args::Options;

/// The program as it was called, and the folders that it was given.
#[derive(Clone)]
pub struct Hints {
    program: String,
    project: Option<String>,
    store: Option<String>,
}

impl Hints {
    pub fn new(options: &Options) -> Self {
        let program = std::env::args_os().next().unwrap_or("interlock".into());
        Self {
            program: program.to_string_lossy().into_owned(),
            project: options.project.as_deref().map(word_for),
            store: options.store.as_deref().map(word_for),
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
        }
    }

    pub fn command(&self, words: &[&str], flags: &[(&str, &str)]) -> String {
        let folders = [("--project", &self.project), ("--store", &self.store)];
        let folders = folders.into_iter();
        let folders = folders.filter_map(|(flag, folder)| Some((flag, folder.as_deref()?)));
        let mut line = vec![quote(&self.program)];
        line.extend(words.iter().map(|word| quote(word)));
        line.extend(flags.iter().copied().chain(folders).map(|(flag, value)| {
            let joint = if value.starts_with('-') { '=' } else { ' ' };
            format!("{flag}{joint}{}", quote(value))
        }));
        line.join(" ")
    }
}

fn word_for(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Only a NUL cannot be quoted, and the page escapes that.
fn quote(word: &str) -> String {
    let quoted = Quoter::new().allow_nul(true).quote(word);
    quoted.unwrap_or_default().into_owned()
}
