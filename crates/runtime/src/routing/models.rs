//! The embedding models that a host has loaded. They outlive a reload of the project.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use interlock_core::Time;
use interlock_embedding::{HUB, Model, fetch};
use interlock_spec::Embedding;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use crate::{Host, Project};

const OVERRIDE: &str = "INTERLOCK_EMBEDDING";
/// How long a failure stands before the model is tried again.
const RETRY_AFTER: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Hub,
    Folder(PathBuf),
    /// With the name of what turned it off.
    Off(&'static str),
}

#[derive(Default)]
pub struct Models(Mutex<BTreeMap<Origin, Attempt>>);

struct Attempt {
    model: Result<Arc<Model>, String>,
    ended: Time,
}

impl Origin {
    pub fn of(project: &Project, host: &Host) -> Self {
        match (host.variable(OVERRIDE), &project.settings.skills.embedding) {
            (Some(value), _) if value.eq_ignore_ascii_case("none") => Self::Off(OVERRIDE),
            (Some(folder), _) => Self::Folder(folder.into()),
            (None, Embedding::Standard) => Self::Hub,
            (None, Embedding::Folder(folder)) => Self::Folder(project.folder.join(folder)),
            (None, Embedding::None) => Self::Off("`skills.embedding`"),
        }
    }
}

impl Models {
    /// The model, or why there is none.
    pub(super) async fn get(host: &Host, origin: &Origin) -> Result<Arc<Model>, String> {
        let (host, origin) = (host.clone(), origin.clone());
        // A task of its own, so that a download goes on when the caller stops waiting.
        let task = tokio::spawn(async move {
            let mut attempts = host.models.0.lock().await;
            let stands =
                |it: &&Attempt| it.model.is_ok() || (host.clock)() < it.ended + RETRY_AFTER;
            if let Some(attempt) = attempts.get(&origin).filter(stands) {
                return attempt.model.clone();
            }
            let model = load(&host, &origin).await.map(Arc::new);
            let attempt = Attempt {
                model: model.clone(),
                ended: (host.clock)(),
            };
            attempts.insert(origin, attempt);
            model
        });
        task.await.map_err(|error| error.to_string())?
    }
}

async fn load(host: &Host, origin: &Origin) -> Result<Model, String> {
    let folder = match origin {
        Origin::Off(by) => return Err(format!("{by} is `none`")),
        Origin::Folder(folder) => folder.clone(),
        Origin::Hub => {
            let cache =
                cache(host).ok_or("there is no folder to keep it in; set XDG_CACHE_HOME")?;
            let hub = host.variable("HF_ENDPOINT").unwrap_or(HUB.to_owned());
            fetch(&hub, &cache, &*host.on_download).await.map_err(|error| {
                format!("{error}; name a mirror with HF_ENDPOINT, or a folder with `skills.embedding`")
            })?
        }
    };
    let read = spawn_blocking(move || Model::read(&folder).map_err(|error| error.to_string()));
    read.await.map_err(|error| error.to_string())?
}

pub fn cache(host: &Host) -> Option<PathBuf> {
    let folder = |name| host.variable(name).map(PathBuf::from);
    let cache = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?;
    Some(cache.join("interlock"))
}
