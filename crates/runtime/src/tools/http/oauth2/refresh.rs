//! The refresh token that is good now. A provider may replace it at each use, so the latest is kept:
//! in a file in the store's folder, which no journal, export or backup takes in, or in a shared store.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::fs::{self, DirBuilder, File};
use tokio::io::AsyncWriteExt;

use super::Vault;
use crate::cluster::{Node, Turn};

pub(in crate::tools::http) struct RefreshToken {
    configured: String,
    /// `None` for a store in memory.
    home: Option<Home>,
    latest: Option<String>,
    is_saved: bool,
}

pub(in crate::tools::http) enum Home {
    File(PathBuf),
    Store(Vault),
}

impl RefreshToken {
    pub fn new(configured: &str, home: Option<Home>) -> Self {
        Self {
            configured: configured.to_owned(),
            home,
            latest: None,
            is_saved: true,
        }
    }

    /// No other node spends it while the turn is held. One that cannot be read is an error: a
    /// provider that sees a spent token may revoke the good one.
    pub(super) async fn current(
        &mut self,
        node: Option<&Arc<Node>>,
    ) -> Result<(String, Option<Turn>), String> {
        let mut turn = None;
        // Since this engine last looked, another process may have spent it.
        let saved = match (&mut self.home, node) {
            (Some(Home::Store(vault)), Some(node)) => {
                let (own, saved) = vault.open(node).await.map_err(|cause| {
                    format!("the refresh token in the store cannot be read: {cause}")
                })?;
                turn = Some(own);
                saved
            }
            (Some(Home::File(file)), _) if self.is_saved => match fs::read_to_string(file).await {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                read => Some(read.map_err(|cause| {
                    format!(
                        "the refresh token in the store's folder `oauth2` cannot be read: {cause}"
                    )
                })?),
            },
            _ => None,
        };
        if self.is_saved && saved.is_some() {
            self.latest = saved;
        }
        Ok((
            self.latest.as_ref().unwrap_or(&self.configured).clone(),
            turn,
        ))
    }

    /// What cannot be saved still serves this process, and is tried again with the next token.
    pub(super) async fn keep(&mut self, node: Option<&Arc<Node>>, token: &str) {
        if self.latest.as_ref().unwrap_or(&self.configured) != token {
            (self.latest, self.is_saved) = (Some(token.to_owned()), false);
        }
        let saved = match (self.home.as_ref().filter(|_| !self.is_saved), node) {
            (Some(Home::File(file)), _) => {
                (save(file, token).await).map_err(|cause| format!("{}: {cause}", file.display()))
            }
            (Some(Home::Store(vault)), Some(node)) => vault
                .put(node, token)
                .await
                .map_err(|cause| cause.to_string()),
            _ => return,
        };
        match saved {
            Ok(()) => self.is_saved = true,
            Err(cause) => tracing::error!(
                "a new refresh token cannot be saved, and will be lost when this process ends: {cause}"
            ),
        }
    }
}

async fn save(file: &Path, token: &str) -> io::Result<()> {
    let (folder, draft) = (file.parent().unwrap_or(file), file.with_extension("new"));
    (DirBuilder::new().recursive(true).mode(0o700).create(folder)).await?;
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(0o600);
    let mut written = options.open(&draft).await?;
    written.write_all(token.as_bytes()).await?;
    // Only a flush reports a write that failed.
    written.flush().await?;
    written.sync_all().await?;
    fs::rename(&draft, file).await?;
    for folder in folder.ancestors().take(2) {
        File::open(folder).await?.sync_all().await?;
    }
    Ok(())
}
