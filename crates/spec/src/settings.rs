//! `interlock.yaml`, checked.

use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    pub backends: BTreeMap<String, Backend>,
    /// How long a run waits for its turn at a lock before it fails.
    pub lock_timeout: Duration,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backend {
    pub url: EnvText,
    pub headers: BTreeMap<String, EnvText>,
}

/// Text with `${{ env.NAME }}` left unread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EnvText {
    pub parts: Vec<EnvPart>,
}

#[derive(Clone, Debug)]
pub enum EnvPart {
    Text(String),
    Variable(String),
}
