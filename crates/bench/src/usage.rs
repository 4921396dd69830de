//! What a process and a folder use, as Linux counts it.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use crate::Outcome;

/// The unit of times in `/proc`, whatever the kernel's own rate.
const TICK: Duration = Duration::from_millis(10);
const BLOCK_BYTES: u64 = 512;

#[derive(Clone, Copy)]
pub struct Process(pub u32);

impl Process {
    /// Of all its threads, in user and kernel mode.
    pub fn cpu_time(self) -> Outcome<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0))?;
        Ok(TICK * ticks(&stat).ok_or("cannot read a process's CPU time")?)
    }

    pub fn peak_resident_bytes(self) -> Outcome<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0))?;
        let mut words = status.split_whitespace();
        let kibibytes = words.find(|word| *word == "VmHWM:").and(words.next());
        Ok(kibibytes.ok_or("the process has ended")?.parse::<u64>()? << 10)
    }
}

/// Fields 14 and 15. They are counted from the end of the second, a name that may hold blanks.
fn ticks(stat: &str) -> Option<u32> {
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(11);
    Some(fields.next()?.parse::<u32>().ok()? + fields.next()?.parse::<u32>().ok()?)
}

/// Blocks in use, since a file may be sparse.
pub fn bytes_on_disk(folder: &Path) -> io::Result<u64> {
    let mut bytes = 0;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        bytes += match entry.metadata() {
            Ok(found) if found.is_dir() => bytes_on_disk(&entry.path())?,
            Ok(found) => found.blocks() * BLOCK_BYTES,
            // The server is running, and may have just removed it.
            Err(cause) if cause.kind() == ErrorKind::NotFound => 0,
            Err(cause) => return Err(cause),
        };
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn cpu_time_is_user_and_kernel_time_without_children() {
        let stat = "71 (an (odd) name) S 1 71 71 0 -1 4194560 900 0 2 0 120 34 5000 6000 20 0";
        assert_eq!(super::ticks(stat), Some(154));
    }
}
