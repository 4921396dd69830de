//! Which of this machine's folders a script may be shown, judged with links followed.

use std::path::{Component, Path, PathBuf};

use interlock_spec::{Script, Transport};

use crate::{Host, Project};

/// What an interpreter needs. Not all of /usr, since projects are kept in /usr/src too.
pub(super) const SYSTEM: [&str; 12] = [
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/etc/alternatives",
    "/etc/ld.so.cache",
];
/// Secrets, devices and sockets.
const MACHINES_OWN: [&str; 5] = ["/dev", "/etc", "/proc", "/run", "/sys"];

pub(super) struct Folders {
    project: PathBuf,
    store: Option<PathBuf>,
    home: Option<String>,
    /// What no script may change, since it says what scripts and workflows do.
    code: Vec<String>,
}

pub(super) struct Mounts {
    pub folder: PathBuf,
    /// It need not exist yet.
    pub data: Option<PathBuf>,
}

impl Folders {
    pub fn new(project: &Project, store: Option<&Path>, host: &Host) -> Self {
        let scripts = (project.catalogue.tools.values()).filter_map(|tool| match &tool.transport {
            Transport::Script(script) => Some(script.folder.clone()),
            _ => None,
        });
        let own = ["tools.yaml", "workflows", "skills", ".git"].into_iter();
        let libraries = project.settings.skills.libraries.values().cloned();
        let code = own.chain(SYSTEM).map(str::to_owned);
        Self {
            project: std::path::absolute(&project.folder)
                .unwrap_or_else(|_| project.folder.clone()),
            store: store.map(Path::to_owned),
            home: (host.env)("HOME").filter(|home| !home.is_empty()),
            code: code.chain(libraries).chain(scripts).collect(),
        }
    }

    /// From the project's folder, with links followed as far as the path exists.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let mut resolved = PathBuf::new();
        for part in self.project.join(path).components() {
            match part {
                Component::ParentDir => drop(resolved.pop()),
                other => resolved.push(other),
            }
            if resolved.is_symlink() {
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
        }
        resolved
    }

    pub fn mounts(&self, script: &Script) -> Result<Mounts, String> {
        let folder = self.shown("folder", &script.folder)?;
        if !folder.is_dir() {
            return Err(format!(
                "there is no folder {}; `folder` is a path from the project's folder",
                script.folder
            ));
        }
        let data = script.data.as_ref().map(|data| self.shown("data", data));
        let data = data.transpose()?;
        let mut code = self.code.iter().chain([&script.folder]);
        if let Some(data) = &data
            && let Some(code) = code.find(|code| overlap(&self.resolve(code), data))
        {
            return Err(format!(
                "its `data` overlaps {code}; give it a folder of its own"
            ));
        }
        for system in SYSTEM {
            if let Some(what) = self.own_files_in(&self.resolve(system)) {
                return Err(format!(
                    "every script sees {system}, which holds {what}; keep that elsewhere"
                ));
            }
        }
        Ok(Mounts { folder, data })
    }

    fn shown(&self, key: &str, path: &str) -> Result<PathBuf, String> {
        let path = self.resolve(path);
        let holds_home = (self.home.iter()).any(|home| self.resolve(home).starts_with(&path));
        let private = (self.own_files_in(&path))
            .or(holds_home.then_some("the home folder"))
            .or((MACHINES_OWN.into_iter()).find(|own| overlap(Path::new(own), &path)));
        match private {
            None => Ok(path),
            Some(what) => Err(format!(
                "its `{key}` would show it {what}; give it a folder of its own"
            )),
        }
    }

    fn own_files_in(&self, path: &Path) -> Option<&'static str> {
        let holds_settings = ["", "interlock.yaml"].map(|own| self.resolve(own).starts_with(path));
        let holds_store = (self.store.iter()).any(|store| overlap(&self.resolve(store), path));
        (holds_settings
            .contains(&true)
            .then_some("the project's settings"))
        .or(holds_store.then_some("the store"))
    }
}

fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}
