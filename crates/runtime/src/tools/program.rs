//! What scripts and MCP servers have in common as child processes.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use tokio::io::{self, AsyncRead, AsyncReadExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

const MAX_STDERR_BYTES: u64 = 64 << 10;

pub(super) struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

/// With nothing of our environment.
pub(super) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear();
    // A Ctrl-C at the terminal must not cut off a write that the engine is hearing out.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// Dropping the child kills it.
pub(super) fn start(command: Command) -> io::Result<(Child, Pipes)> {
    // A file that our own parent left open would be a way out of the sandbox.
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    let mut child = tokio::process::Command::from(command)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    match (child.stdin.take(), child.stdout.take(), child.stderr.take()) {
        (Some(stdin), Some(stdout), Some(stderr)) => {
            let pipes = Pipes {
                stdin,
                stdout,
                stderr,
            };
            Ok((child, pipes))
        }
        _ => Err(io::ErrorKind::BrokenPipe.into()),
    }
}

/// Reads to the end, so that the program never blocks on it, and keeps the first lines. They are
/// whole, since half a secret would not be recognised.
pub(super) async fn complaints(mut stderr: impl AsyncRead + Unpin) -> String {
    let mut kept = Vec::new();
    drop(
        (&mut stderr)
            .take(MAX_STDERR_BYTES)
            .read_to_end(&mut kept)
            .await,
    );
    if !matches!(io::copy(&mut stderr, &mut io::sink()).await, Ok(0)) {
        kept.truncate(kept.iter().rposition(|byte| *byte == b'\n').unwrap_or(0));
    }
    String::from_utf8_lossy(&kept).into_owned()
}
