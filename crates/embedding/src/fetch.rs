//! Fetching the standard model into a cache.

use std::error::Error as _;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::Client;
use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::AsyncWriteExt;

use crate::Error;
use crate::model::{CONFIG, TOKENIZER, WEIGHTS};

pub const HUB: &str = "https://huggingface.co";
pub const STANDARD_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const FILE_TIMEOUT: Duration = Duration::from_secs(2 * 60 * 60);
const LOCK_POLL: Duration = Duration::from_millis(100);

const STANDARD_FILES: [Pinned; 3] = [
    Pinned {
        name: CONFIG,
        bytes: 645,
        sha256: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    },
    Pinned {
        name: TOKENIZER,
        bytes: 9_081_518,
        sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    Pinned {
        name: WEIGHTS,
        bytes: 470_641_600,
        sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
];

struct Pinned {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

/// Of the download of the embedding model, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Fetching {
        done: u64,
        total: u64,
    },
    /// Well or badly.
    Ended,
}

type Listener<'a> = &'a (dyn Fn(Progress) + Send + Sync);

/// The folder of the standard model under `cache`. What it lacks is fetched from `hub` first.
pub async fn fetch(hub: &str, cache: &Path, listener: Listener<'_>) -> Result<PathBuf, Error> {
    let folder = cache.join("models").join(STANDARD_MODEL);
    let base = format!(
        "{}/{STANDARD_MODEL}/resolve/main",
        hub.trim_end_matches('/')
    );
    fill(&folder, &base, &STANDARD_FILES, listener).await?;
    Ok(folder)
}

async fn fill(
    folder: &Path,
    base: &str,
    files: &[Pinned],
    listener: Listener<'_>,
) -> Result<(), Error> {
    if files.iter().all(|file| file.is_in(folder)) {
        return Ok(());
    }
    let _lock = lock(folder).await?;
    let missing: Vec<_> = files.iter().filter(|file| !file.is_in(folder)).collect();
    let total = missing.iter().map(|file| file.bytes).sum();
    let mut done = 0;
    let mut count = |bytes| {
        done += bytes;
        listener(Progress::Fetching { done, total });
    };
    // One name, so that what a killed process left behind is written over.
    let part = folder.join("part");
    let fetched = async {
        for file in missing {
            file.download(base, &part, &mut count).await?;
            let path = folder.join(file.name);
            fs::rename(&part, &path).await.map_err(Error::file(&path))?;
        }
        Ok(())
    };
    let fetched = fetched.await;
    drop(fs::remove_file(&part).await);
    listener(Progress::Ended);
    fetched
}

/// Of two processes, one fetches and the other waits for it.
async fn lock(folder: &Path) -> Result<File, Error> {
    fs::create_dir_all(folder)
        .await
        .map_err(Error::file(folder))?;
    let path = folder.join("lock");
    let file = File::create(&path).map_err(Error::file(&path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
            Err(TryLockError::Error(cause)) => return Err(Error::file(&path)(cause)),
        }
    }
}

impl Pinned {
    /// A file gets its name only once its digest is right and it is on disk.
    fn is_in(&self, folder: &Path) -> bool {
        let metadata = folder.join(self.name).metadata();
        metadata.is_ok_and(|it| it.len() == self.bytes)
    }

    async fn download(
        &self,
        base: &str,
        to: &Path,
        count: &mut impl FnMut(u64),
    ) -> Result<(), Error> {
        let failed = |error| Error::Fetch {
            file: self.name,
            cause: cause_of(error),
        };
        let client = Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(SILENCE_TIMEOUT)
            .timeout(FILE_TIMEOUT)
            .user_agent(concat!("interlock/", env!("CARGO_PKG_VERSION")));
        let request = client
            .build()
            .map_err(failed)?
            .get(format!("{base}/{}", self.name));
        let response = request.send().await.and_then(|it| it.error_for_status());
        let mut response = response.map_err(failed)?;

        let mut file = fs::File::create(to).await.map_err(Error::file(to))?;
        let (mut digest, mut left) = (Sha256::new(), self.bytes);
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            let bytes = chunk.len() as u64;
            left = left.checked_sub(bytes).ok_or(Error::WrongFile(self.name))?;
            digest.update(&chunk);
            file.write_all(&chunk).await.map_err(Error::file(to))?;
            count(bytes);
        }
        if hex::encode(digest.finalize()) != self.sha256 {
            return Err(Error::WrongFile(self.name));
        }
        // The last write's failure shows only here.
        file.flush().await.map_err(Error::file(to))?;
        file.sync_all().await.map_err(Error::file(to))
    }
}

fn cause_of(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    causes.last().map_or(error.to_string(), ToString::to_string)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, Mutex};

    use tempfile::tempdir;
    use tokio::io::{AsyncBufReadExt, BufReader};
    use tokio::net::TcpListener;

    use super::*;

    const ABC: [Pinned; 1] = [Pinned {
        name: "abc",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }];
    const GOOD: &str = "200 OK\r\ncontent-length: 3\r\n\r\nabc";

    /// Gives one reply to every request, and counts them.
    async fn hub(reply: &'static str) -> (String, Arc<AtomicUsize>) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://me:hunter2@{}", listener.local_addr().unwrap());
        let requests = Arc::new(AtomicUsize::new(0));
        let counted = requests.clone();
        tokio::spawn(async move {
            loop {
                let mut lines = BufReader::new(listener.accept().await.unwrap().0).lines();
                while !lines.next_line().await.unwrap().unwrap().is_empty() {}
                counted.fetch_add(1, Ordering::SeqCst);
                let reply = format!("HTTP/1.1 {reply}");
                lines.get_mut().write_all(reply.as_bytes()).await.unwrap();
            }
        });
        (url, requests)
    }

    #[tokio::test]
    async fn two_at_once_fetch_once_and_mend_a_short_file() {
        let (folder, (url, requests)) = (tempdir().unwrap(), hub(GOOD).await);
        std::fs::write(folder.path().join("abc"), "a").unwrap();
        let heard = Mutex::new(Vec::new());
        let listener = |progress| heard.lock().unwrap().push(progress);
        let fetch = || fill(folder.path(), &url, &ABC, &listener);
        tokio::try_join!(fetch(), fetch()).unwrap();
        fetch().await.unwrap();
        assert_eq!(std::fs::read(folder.path().join("abc")).unwrap(), b"abc");
        assert_eq!(requests.load(Ordering::SeqCst), 1);
        let whole = Progress::Fetching { done: 3, total: 3 };
        assert_eq!(heard.lock().unwrap()[..2], [whole, Progress::Ended]);
    }

    #[tokio::test]
    async fn a_bad_reply_leaves_nothing_and_its_error_holds_no_password() {
        for (reply, cause) in [
            ("200 OK\r\ncontent-length: 3\r\n\r\nabd", "is not the file"),
            ("200 OK\r\ncontent-length: 9\r\n\r\nabcd", "is not the file"),
            ("200 OK\r\ncontent-length: 3\r\n\r\na", "cannot fetch abc"),
            ("404 Not Found\r\ncontent-length: 0\r\n\r\n", "404"),
        ] {
            let (folder, (url, _)) = (tempdir().unwrap(), hub(reply).await);
            let error = fill(folder.path(), &url, &ABC, &|_| ()).await;
            let error = error.unwrap_err().to_string();
            assert!(
                error.contains(cause) && !error.contains("hunter2"),
                "{error}"
            );
            let left = folder.path().read_dir().unwrap();
            let left: Vec<_> = left.map(|it| it.unwrap().file_name()).collect();
            assert_eq!(left, ["lock"]);
        }
    }
}
