//! Watching what a sandbox uses as a whole. The kernel's limit on memory is for each process, and
//! it holds root to no limit on processes.

use std::fs;
use std::time::Duration;

/// Processes and threads together.
pub(super) const MAX_TASKS: usize = 64;
const LOOK_EVERY: Duration = Duration::from_millis(25);

/// Returns only if this process and its descendants pass a limit, and says which.
pub(super) async fn excess(root: u32, memory_bytes: u64) -> String {
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        if let Some(limit) = passed_limit(root, memory_bytes) {
            return format!("it passed the limit of {limit}, and was stopped");
        }
    }
}

fn passed_limit(root: u32, memory_bytes: u64) -> Option<String> {
    let (mut unseen, mut tasks, mut bytes) = (children(root).1, 0, 0);
    while let Some(process) = unseen.pop() {
        let (threads, more) = children(process);
        unseen.extend(more);
        tasks += threads;
        bytes += resident_bytes(process);
        if tasks > MAX_TASKS {
            return Some(format!("{MAX_TASKS} processes and threads"));
        }
        if bytes > memory_bytes {
            return Some(format!("{} MiB of `memory`", memory_bytes >> 20));
        }
    }
    None
}

/// With the number of its threads. A process that has just ended has neither.
fn children(process: u32) -> (usize, Vec<u32>) {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter();
    let lists = (threads.flatten().flatten())
        .map(|thread| fs::read_to_string(thread.path().join("children")).unwrap_or_default());
    let lists = Vec::from_iter(lists);
    let ids = lists.iter().flat_map(|list| list.split_whitespace());
    (lists.len(), ids.filter_map(|id| id.parse().ok()).collect())
}

fn resident_bytes(process: u32) -> u64 {
    // A process chooses its own name, which need not be UTF-8.
    let status = fs::read(format!("/proc/{process}/status")).unwrap_or_default();
    let kibibytes = |line: &str| -> Option<u64> {
        let (name, amount) = line.strip_suffix(" kB")?.split_once(':')?;
        let counts = ["RssAnon", "RssShmem", "VmSwap"].contains(&name);
        amount.trim().parse().ok().filter(|_| counts)
    };
    let status = String::from_utf8_lossy(&status);
    status.lines().filter_map(kibibytes).sum::<u64>() << 10
}
