//! A server that is our child, with a message on each line of its standard input and output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_dag::Reply;
use interlock_spec::EnvText;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::sync::Mutex;
use tokio::sync::mpsc::Sender;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::wire::{Incoming, MAX_MESSAGE_BYTES, Outgoing};
use crate::Host;
use crate::tools::program;
use crate::tools::secrets::Secrets;

const LAST_WORDS_WITHIN: Duration = Duration::from_millis(250);

pub(super) struct Program {
    command: Vec<String>,
    env: BTreeMap<String, String>,
    inherited: Vec<(&'static str, String)>,
    folder: PathBuf,
    pub secrets: Secrets,
}

/// Dropping it kills the server.
pub(super) struct Process {
    child: Group,
    complaints: JoinHandle<String>,
}

/// The child and all that it started. Behind a wrapper such as `npx`, the server is not the child,
/// and could otherwise make a write after we have given it up.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0.id() {
            // It fails only if they are all gone.
            let _ = killpg(Pid::from_raw(leader.cast_signed()), Signal::SIGKILL);
        }
    }
}

pub(super) struct Pipe(Mutex<ChildStdin>);

impl Program {
    pub fn resolve(
        command: &[EnvText],
        env: &BTreeMap<String, EnvText>,
        folder: &Path,
        host: &Host,
    ) -> Result<Self, String> {
        let mut read = Vec::new();
        let mut fill = |text| host.fill_noting(text, &mut read);
        let command = command.iter().map(&mut fill).collect::<Result<_, _>>()?;
        let env = env
            .iter()
            .map(|(name, text)| Ok((name.clone(), fill(text)?)));
        let inherited = ["PATH", "HOME"].into_iter();
        Ok(Self {
            command,
            env: env.collect::<Result<_, String>>()?,
            inherited: (inherited.filter_map(|name| Some((name, (host.env)(name)?)))).collect(),
            folder: folder.canonicalize().map_err(|error| error.to_string())?,
            secrets: Secrets::of_program(&read),
        })
    }

    /// Any of these may choose the database that it writes to.
    pub fn place(&self) -> String {
        serde_json::json!([self.folder.to_string_lossy(), self.command, self.env]).to_string()
    }

    pub fn start(&self, inbox: Sender<Incoming>) -> Result<(Pipe, Process), Reply> {
        let name = self.command.first().map_or("", String::as_str);
        let mut command = match name.contains('/') {
            true => program::command(self.folder.join(name)),
            false => program::command(name),
        };
        command
            .args(self.command.iter().skip(1))
            .envs(self.inherited.iter().cloned())
            .envs(&self.env)
            .current_dir(&self.folder);
        let (child, pipes) = program::start(command).map_err(|error| Reply::NotSent {
            cause: format!("its server could not be started: {error}; check its `command`"),
        })?;
        tokio::spawn(listen(pipes.stdout, inbox));
        let complaints = tokio::spawn(program::complaints(pipes.stderr));
        let child = Group(child);
        Ok((Pipe(Mutex::new(pipes.stdin)), Process { child, complaints }))
    }
}

impl Process {
    /// Gives what it wrote on standard error, with any secrets still in it.
    pub async fn stop(self) -> String {
        drop(self.child);
        let complaints = timeout(LAST_WORDS_WITHIN, self.complaints).await;
        complaints.ok().and_then(Result::ok).unwrap_or_default()
    }
}

impl Pipe {
    pub async fn send(&self, message: Outgoing) -> Result<(), Reply> {
        let mut stdin = self.0.lock().await;
        message.leave()?;
        let line = message.text + "\n";
        (stdin.write_all(line.as_bytes()).await).map_err(|_| Reply::Lost {
            cause: "its server ended".to_owned(),
        })
    }
}

/// Until the server ends or a line is too long. A line that is no message, such as a banner, is
/// passed over.
async fn listen(stdout: ChildStdout, inbox: Sender<Incoming>) {
    let mut stdout = BufReader::new(stdout);
    loop {
        let (mut line, mut limited) = (Vec::new(), (&mut stdout).take(MAX_MESSAGE_BYTES as u64));
        if limited.read_until(b'\n', &mut line).await.is_err() || !line.ends_with(b"\n") {
            return;
        }
        if let Some(message) = Incoming::read(&line)
            && inbox.send(message).await.is_err()
        {
            return;
        }
    }
}
