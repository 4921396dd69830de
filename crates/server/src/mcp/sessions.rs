//! Sessions, which only a client of a 2025 revision needs, and only to answer an elicitation.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use interlock_core::Digest;
use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use tokio::sync::Mutex;

const MAX_SESSIONS: usize = 1_000;
const MAX_SESSIONS_OF_AN_OWNER: usize = 8;
const ENDS_IF_IDLE_FOR: Duration = Duration::from_hours(12);

pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    /// Each with a digest of its token and customer. The last is the one last used.
    owned: Mutex<VecDeque<(Arc<str>, Digest)>>,
}

impl Sessions {
    pub fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(ENDS_IF_IDLE_FOR);
        manager.session_config.sse_retry = None;
        Self {
            manager: Arc::new(manager),
            owned: Mutex::default(),
        }
    }

    /// False unless the session is this owner's.
    pub async fn enter(&self, id: &str, owner: Digest) -> bool {
        let mut owned = self.owned.lock().await;
        let place = owned.iter().position(|it| *it.0 == *id && it.1 == owner);
        let session = place.and_then(|place| owned.remove(place));
        session.map(|session| owned.push_back(session)).is_some()
    }

    /// Past a limit, the one that has been idle longest ends.
    pub async fn add(&self, id: &str, owner: Digest) {
        let ended = {
            let (mut owned, live) = (self.owned.lock().await, self.manager.sessions.read().await);
            owned.retain(|(id, _)| live.contains_key(id));
            owned.push_back((id.into(), owner));
            let theirs = owned.iter().filter(|it| it.1 == owner).count();
            let place = match theirs > MAX_SESSIONS_OF_AN_OWNER {
                true => owned.iter().position(|it| it.1 == owner),
                false => (owned.len() > MAX_SESSIONS).then_some(0),
            };
            place.and_then(|place| owned.remove(place))
        };
        if let Some((id, _)) = ended {
            drop(self.manager.close_session(&id).await);
        }
    }
}
