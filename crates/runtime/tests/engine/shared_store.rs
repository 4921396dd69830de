//! A store that nodes share. Each has a link of its own to it, which a test can stall.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use async_trait::async_trait;
use interlock_store::{Commit, Entry, KeyRange, MemoryStore, Rewrite, Sharing, Store, StoreError};
use tokio::sync::{broadcast, watch};
use tokio::time::Instant;

/// Far from any machine's own time.
pub const FIRST_MILLISECOND: u64 = 4_000_000_000_000;

pub struct SharedStore {
    inner: Arc<dyn Store>,
    began: Instant,
    listeners: std::sync::Mutex<Vec<(usize, broadcast::Sender<String>)>>,
    links: AtomicUsize,
    loses_news: bool,
}

pub struct Link {
    shared: Arc<SharedStore>,
    number: usize,
    is_stalled: watch::Sender<bool>,
    pub delay_ms: AtomicU64,
}

impl SharedStore {
    pub fn new() -> Arc<Self> {
        Self::over(Arc::new(MemoryStore::new()), false)
    }

    pub fn over(inner: Arc<dyn Store>, loses_news: bool) -> Arc<Self> {
        Arc::new(Self {
            inner,
            began: Instant::now(),
            listeners: Default::default(),
            links: AtomicUsize::new(0),
            loses_news,
        })
    }

    /// As the other nodes would, once the leases had run out.
    pub async fn end_all_leases(&self) {
        let leases = crate::upkeep::keys(&*self.inner, "node/").await;
        let set = leases.into_iter().map(|(key, _)| (key, None)).collect();
        (self
            .inner
            .append(Commit {
                set,
                ..Commit::default()
            })
            .await)
            .unwrap();
    }

    pub fn link(self: &Arc<Self>) -> Arc<Link> {
        Arc::new(Link {
            shared: self.clone(),
            number: self.links.fetch_add(1, Ordering::Relaxed),
            is_stalled: watch::Sender::default(),
            delay_ms: AtomicU64::new(0),
        })
    }
}

impl Link {
    pub fn stall(&self) {
        self.is_stalled.send_replace(true);
    }

    pub fn go_on(&self) {
        self.is_stalled.send_replace(false);
    }

    async fn reach(&self) -> &dyn Store {
        let mut is_stalled = self.is_stalled.subscribe();
        drop(is_stalled.wait_for(|it| !it).await);
        if let delay @ 1.. = self.delay_ms.load(Ordering::Relaxed) {
            tokio::time::sleep(std::time::Duration::from_millis(delay)).await;
        }
        // So that nodes' calls interleave, as they do over a network.
        tokio::task::yield_now().await;
        &*self.shared.inner
    }
}

#[async_trait]
impl Store for Link {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        self.reach().await.append(commit).await
    }

    async fn sync(&self) -> Result<(), StoreError> {
        Ok(())
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.reach().await.read(stream).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        self.reach().await.rewrite(rewrites).await
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.reach().await.get(key).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        self.reach().await.scan(range).await
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(self)
    }
}

#[async_trait]
impl Sharing for Link {
    async fn now(&self) -> Result<u64, StoreError> {
        self.reach().await;
        Ok(FIRST_MILLISECOND + self.shared.began.elapsed().as_millis() as u64)
    }

    fn announce(&self, news: String) {
        for (number, listener) in &*self.shared.listeners.lock().unwrap() {
            if *number != self.number && !self.shared.loses_news {
                drop(listener.send(news.clone()));
            }
        }
    }

    fn listen(&self) -> broadcast::Receiver<String> {
        let (listener, news) = broadcast::channel(1_024);
        let mut listeners = self.shared.listeners.lock().unwrap();
        listeners.push((self.number, listener));
        news
    }
}
