//! What a call needs before it can leave for its backend: a turn under `rate`, and a token.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use interlock_core::{Digest, Secret};
use interlock_dag::{PATIENCE, Reply};

use super::oauth2::{Grant, Home, RefreshToken, Token, Tokens, Vault};
use super::pace::{Pace, Turn};
use crate::cluster::Node;
use crate::mutex::locked;
use crate::{Host, Journal};

pub(crate) const REFRESH_TOKENS: &str = "oauth2";

type Kept<K, V> = Mutex<HashMap<K, Arc<V>>>;

/// By store. A command such as `mcp` opens a new engine for each call, and must not start afresh.
#[derive(Default)]
pub(crate) struct KeptGates(Kept<(Option<PathBuf>, Digest), Lines>);

pub(crate) struct Gates {
    folder: Option<PathBuf>,
    node: Option<Arc<Node>>,
    secret: Secret,
    lines: Arc<Lines>,
}

/// One store's lines, which outlast a reload, and its tokens, which outlast one that does not change them.
#[derive(Default)]
struct Lines {
    paces: Kept<String, Pace>,
    tokens: Kept<Digest, Tokens>,
    refresh_tokens: Kept<Digest, tokio::sync::Mutex<RefreshToken>>,
}

pub(super) struct Gate {
    backend: String,
    host: Host,
    node: Option<Arc<Node>>,
    pace: Arc<Pace>,
    spacing: Duration,
    tokens: Option<Arc<Tokens>>,
}

/// The backends at which one run has had a turn since it was last at rest.
#[derive(Clone, Default)]
pub(crate) struct Visits(Arc<Mutex<BTreeSet<String>>>);

/// With it, one call can leave at once. Others wait while it is held.
#[derive(Default)]
pub(crate) struct Pass {
    pub waited_long: bool,
    turn: Option<Turn>,
    token: Option<Fetched>,
}

struct Fetched {
    from: Arc<Tokens>,
    token: Result<Arc<Token>, Reply>,
}

impl Gates {
    pub fn of_store(journal: &Journal, host: &Host) -> Arc<Self> {
        let folder = journal.store.folder();
        // A store that is made anew in the same folder names its files otherwise.
        let store = (folder.map(Path::to_owned), journal.secret.digest(["gates"]));
        let lines = match folder.is_some() || journal.node.is_some() {
            true => kept(&host.gates.0, store, Lines::default),
            false => Arc::default(),
        };
        Arc::new(Self {
            folder: folder.map(|it| it.join(REFRESH_TOKENS)),
            node: journal.node.clone(),
            secret: journal.secret.clone(),
            lines,
        })
    }

    pub(super) fn of(
        &self,
        name: &str,
        settings: &interlock_spec::Backend,
        host: &Host,
    ) -> Result<Gate, String> {
        let oauth2 = settings.oauth2.as_ref();
        let grant = oauth2
            .map(|it| Grant::resolve(name, it, host))
            .transpose()?;
        Ok(Gate {
            backend: name.to_owned(),
            host: host.clone(),
            node: self.node.clone(),
            pace: kept(&self.lines.paces, name.to_owned(), Pace::default),
            spacing: settings.spacing.unwrap_or_default(),
            tokens: grant.map(|grant| self.tokens_of(grant, host)),
        })
    }

    /// Its home is named after the token that the settings give, so a new one there starts afresh.
    fn tokens_of(&self, grant: Grant, host: &Host) -> Arc<Tokens> {
        let refresh_token = grant.refresh_token.as_deref().map(|configured| {
            let name = Vault::name(&self.secret, configured);
            let file = self
                .folder
                .as_ref()
                .map(|it| Home::File(it.join(name.to_string())));
            let home = (self.node.as_ref()).map(|_| Home::Store(Vault::new(name, configured)));
            kept(&self.lines.refresh_tokens, name, || {
                RefreshToken::new(configured, home.or(file)).into()
            })
        });
        kept(&self.lines.tokens, grant.digest(), || {
            Tokens::new(grant, refresh_token, host)
        })
    }

    /// Each server on a store takes an equal part of each `rate`.
    pub fn share_among(&self, servers: u32) {
        (locked(&self.lines.paces).values()).for_each(|pace| pace.share_among(servers));
    }

    /// A process that ended in the middle of a fetch could lose its refresh token.
    pub async fn idle(&self) {
        let all = Vec::from_iter(locked(&self.lines.tokens).values().cloned());
        for tokens in all {
            tokens.idle().await;
        }
    }
}

impl Gate {
    /// Not before: a load may yet be refused.
    pub fn put_in_force(&self) {
        self.pace.set(self.spacing);
    }

    /// The token comes last, so that it does not age in the line.
    pub async fn pass(&self, visits: &Visits) -> Pass {
        let mut pass = Pass::default();
        if !self.pace.is_free() {
            let (is_under_way, began) = (
                locked(&visits.0).contains(&self.backend),
                (self.host.clock)(),
            );
            pass.turn = Some(self.pace.turn(is_under_way).await);
            // Said once at most, or a run could read its facts again for ever.
            pass.waited_long = !is_under_way && (self.host.clock)().since(began) > PATIENCE;
            visits.note(&self.backend);
        }
        if let Some(from) = self.tokens.clone() {
            let token = from.get(self.node.as_ref()).await;
            pass.token = Some(Fetched { from, token });
        }
        pass
    }

    /// A reload may come between a pass and its use.
    pub fn takes(&self, pass: &Pass) -> bool {
        let has_turn = pass.turn.is_some() || self.pace.is_free();
        let issuer = pass.token.as_ref().map(|it| Arc::as_ptr(&it.from));
        has_turn && self.tokens.as_ref().map(Arc::as_ptr) == issuer
    }

    pub fn drop_token(&self, refused: &Arc<Token>) {
        self.tokens.iter().for_each(|it| it.drop_token(refused));
    }
}

impl Visits {
    pub fn note(&self, backend: &str) {
        locked(&self.0).insert(backend.to_owned());
    }
}

impl Pass {
    /// Send as soon as this returns, with the token if there is one.
    pub(super) async fn leave(self) -> Result<Option<Arc<Token>>, Reply> {
        let token = self.token.map(|it| it.token).transpose()?;
        if let Some(turn) = self.turn {
            turn.leave().await;
        }
        Ok(token)
    }
}

fn kept<K: Eq + Hash, V>(all: &Kept<K, V>, key: K, make: impl FnOnce() -> V) -> Arc<V> {
    (locked(all).entry(key).or_insert_with(|| Arc::new(make()))).clone()
}
