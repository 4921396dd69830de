//! The refresh token that is good now. A provider may replace it at each use, so the latest is kept
//! in a file of its own in the store's folder, which no journal, export or backup takes in.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tokio::fs::{self, DirBuilder, File};
use tokio::io::AsyncWriteExt;

pub(in crate::tools::http) struct RefreshToken {
    configured: String,
    /// `None` where the store has no folder.
    file: Option<PathBuf>,
    latest: Option<String>,
    is_saved: bool,
}

impl RefreshToken {
    pub fn new(configured: &str, file: Option<PathBuf>) -> Self {
        Self {
            configured: configured.to_owned(),
            file,
            latest: None,
            is_saved: true,
        }
    }

    /// An unreadable file is an error: a provider that sees a spent token may revoke the good one.
    pub(super) async fn current(&mut self) -> io::Result<String> {
        // Between two engines of this process, another process may have spent it.
        if let Some(file) = self.file.as_ref().filter(|_| self.is_saved) {
            match fs::read_to_string(file).await {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                read => self.latest = Some(read?),
            }
        }
        Ok(self.latest.as_ref().unwrap_or(&self.configured).clone())
    }

    /// What cannot be saved still serves this process, and is tried again with the next token.
    pub(super) async fn keep(&mut self, token: &str) {
        if self.latest.as_ref().unwrap_or(&self.configured) != token {
            (self.latest, self.is_saved) = (Some(token.to_owned()), false);
        }
        if let Some(file) = self.file.as_ref().filter(|_| !self.is_saved) {
            match save(file, token).await {
                Ok(()) => self.is_saved = true,
                Err(cause) => tracing::error!(
                    "a new refresh token cannot be saved, and will be lost when this process ends: {}: {cause}",
                    file.display()
                ),
            }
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
