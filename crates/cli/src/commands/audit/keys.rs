//! `audit key`, `audit rotate` and `audit seal`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use interlock_audit::{Seal, SigningKey};
use interlock_runtime::Rotation;
use interlock_server::wire::AuditKey;

use crate::args::RotateArgs;
use crate::commands::link::Need;
use crate::commands::{Context, Outcome};
use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::{self, Page};

const KEY: &[&str] = &["audit", "key"];

pub async fn key(context: &Context) -> Outcome {
    let asked = context.call(Need::Store, async |api| api.get(KEY, &()).await);
    let key: AuditKey = asked.await?;
    context.print(&key, || Page::of_line(key.key.to_string()))
}

pub async fn seal(context: &Context) -> Outcome {
    let seal: Seal = context.post(Need::Store, &["audit", "seals"], &()).await?;
    let line = print::json_line(&seal)?;
    context.print(&seal, || Page::of_line(line))
}

pub async fn rotate(context: &Context, args: RotateArgs) -> Outcome {
    let (file, is_made_now) = match args.to {
        Some(file) if context.server.is_none() => {
            let is_new = !file.exists();
            (Some(key_file(context, &file)?), is_new)
        }
        on_the_server => (on_the_server, false),
    };
    let rotation = Rotation {
        file,
        without_handover: args.without_handover,
    };
    // A new store can so begin with its key outside.
    let outcome = context.post::<Seal>(Need::Tokens, KEY, &rotation).await;
    // Left there, it could pass for the file of a key that was lost.
    let is_refused = outcome.as_ref().is_err_and(Failure::changed_nothing);
    if let Some(file) = rotation.file.as_ref().filter(|_| is_made_now && is_refused) {
        fs::remove_file(file).map_err(Failure::io(format!("remove {}", file.display())))?;
    }
    let seal = outcome?;
    context.print(&seal, || {
        let mut page = Page::of_line(format!("The key is {}. See that your auditors have it.", seal.key));
        page.line(match &rotation.file {
            Some(file) => format!(
                "Its private half is in {}. Back it up apart from the store, and keep it out of version control.",
                file.display()
            ),
            None => "Its private half is in the store.".to_owned(),
        });
        page
    })
}

fn key_file(context: &Context, path: &Path) -> Result<PathBuf, Failure> {
    let failed = || Failure::io(format!("write {}", path.display()));
    let absolute = |path: &Path| std::path::absolute(path).map_err(failed());
    if let Some(store) = context.folders.store_folder()
        && absolute(path)?.starts_with(absolute(store)?)
    {
        let problem = "a key file in the store's folder is no safer than the store; name another";
        return Err(Failure::Usage(problem.to_owned()));
    }
    if !path.exists() {
        let text = SigningKey::from_seed(&rand::random()).to_pem();
        let text = text.map_err(|cause| failed()(std::io::Error::other(cause)))?;
        let mut file = NewFile::at(path)?;
        file.write_all(text.as_bytes()).map_err(failed())?;
        file.keep()?;
    }
    absolute(path)
}
