//! Setting up bubblewrap. The script begins only on our word, so any failure before it is "not sent".

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};
use std::process::Command;

use interlock_dag::{Reply, Request};
use interlock_spec::Script;
use tokio::io::AsyncReadExt;
use tokio::process::Child;

use super::folders::{Mounts, SYSTEM};
use super::usage::MAX_TASKS;
use crate::Host;
use crate::tools::body::last_words;
use crate::tools::program::{self, Pipes};

const MEND: &str = "scripts need Linux, user namespaces, `prlimit`, and bubblewrap 0.8 or later on the PATH, as from `apt install bubblewrap util-linux`";
const TMP_BYTES: u64 = 64 << 20;
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_OPEN_FILES: u32 = 256;

/// Says `+` from inside the sandbox, or `?` if there is no such program, and waits for `GO`.
/// If the engine dies before that, the read fails and nothing runs.
const LAUNCHER: &str =
    r#"command -v -- "$1" >/dev/null || { printf '?'; exit; }; printf +; read -r go && exec "$@""#;
pub(super) const GO: &str = "\n";

pub(super) struct Sandbox {
    /// Everything in the sandbox dies with it, and it dies with the engine.
    pub process: Child,
    pub pipes: Pipes,
}

pub(super) fn find(host: &Host) -> Result<PathBuf, String> {
    let path = (host.env)("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .map(|folder| folder.join("bwrap"))
        .find(|program| program.is_absolute() && program.is_file())
        .ok_or_else(|| format!("there is no sandbox; {MEND}"))
}

impl Sandbox {
    pub async fn open(
        bubblewrap: &Path,
        mounts: &Mounts,
        script: &Script,
        request: &Request,
    ) -> Result<Self, Reply> {
        let unsent = |problem: &str| Reply::NotSent {
            cause: format!("its sandbox could not be made ({problem}); {MEND}"),
        };
        if let (Some(data), Some(_)) = (&mounts.data, &request.write) {
            make_folder(data).map_err(|error| Reply::Unsendable {
                cause: format!("its `data` folder cannot be made: {error}"),
            })?;
        }
        let command = command(bubblewrap, mounts, script, request);
        let (process, mut pipes) =
            program::start(command).map_err(|error| unsent(&error.to_string()))?;
        match pipes.stdout.read_u8().await {
            Ok(b'+') => Ok(Self { process, pipes }),
            Ok(b'?') => Err(Reply::Unsendable {
                cause: format!(
                    "its sandbox has no program `{}`; install it in /usr/bin or /usr/local/bin, or name a file in `folder` as `./NAME`",
                    script.run.first().map_or("", String::as_str)
                ),
            }),
            _ => Err(unsent(last_words(&program::complaints(pipes.stderr).await))),
        }
    }
}

/// For our user alone, and on disk before a script syncs a file in it.
fn make_folder(path: &Path) -> std::io::Result<()> {
    let missing = path.ancestors().take_while(|it| !it.exists()).count();
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    let mut parents = path.ancestors().skip(1).take(missing);
    parents.try_for_each(|parent| std::fs::File::open(parent)?.sync_all())
}

fn command(bubblewrap: &Path, mounts: &Mounts, script: &Script, request: &Request) -> Command {
    let mut command = program::command(bubblewrap);
    command
        .env("PATH", "/usr/local/bin:/usr/bin:/bin")
        .env("HOME", "/tmp")
        .env("LANG", "C.UTF-8")
        .envs(request.write.iter().map(|it| ("INTERLOCK_KEY", &it.key)))
        .args(["--unshare-all", "--unshare-user", "--disable-userns"])
        .args(["--die-with-parent", "--new-session", "--cap-drop", "ALL"])
        .args(["--hostname", "sandbox"]);
    for path in SYSTEM {
        command.args(["--ro-bind-try", path, path]);
    }
    command.arg("--ro-bind").arg(&mounts.folder).arg("/skill");
    match (&mounts.data, &request.write) {
        (Some(data), Some(_)) => command.arg("--bind").arg(data).arg("/data"),
        (Some(data), None) if data.exists() => command.arg("--ro-bind").arg(data).arg("/data"),
        (Some(_), None) => command.args(["--dir", "/data"]),
        (None, _) => &mut command,
    };
    command
        .args(["--size", &TMP_BYTES.to_string(), "--tmpfs", "/tmp"])
        // These two are in memory, and would otherwise take any amount.
        .args(["--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/"])
        .args(["--chdir", "/skill", "--", "prlimit", "--core=0"])
        .arg(format!("--data={}", script.memory_bytes))
        .arg(format!("--nproc={MAX_TASKS}"))
        .arg(format!("--nofile={MAX_OPEN_FILES}"))
        .arg(format!("--fsize={MAX_FILE_BYTES}"))
        .args(["--", "sh", "-c", LAUNCHER, "sh"])
        .args(&script.run);
    command
}
