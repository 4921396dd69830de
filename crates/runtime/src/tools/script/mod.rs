//! Running a `script` tool: one sandboxed process for each attempt.

mod folders;
mod sandbox;
mod usage;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use interlock_core::{MAX_INPUT_BYTES, Value};
use interlock_dag::{Body, Reply, Request};
use interlock_spec::{Script, Tool, Transport};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use folders::{Folders, Mounts};
use sandbox::Sandbox;

use super::program::{self, Pipes};
use super::secrets::Secrets;
use super::{body, too_late};
use crate::host::RunClock;
use crate::{Error, Host, Project};

/// With `{"declined": …}` on standard output. The code alone could be a crash's.
const DECLINED: i32 = 3;

/// Writes have turns of their own: they have a time to be sent by, and reads must not use it up.
static WRITES: Semaphore = Semaphore::const_new(8);
static OTHERS: Semaphore = Semaphore::const_new(8);

pub(super) struct Scripts {
    folders: Folders,
    places: BTreeSet<(String, String)>,
    host: Host,
}

impl Scripts {
    pub fn new(project: &Project, store: Option<&Path>, host: &Host) -> Self {
        let folders = Folders::new(project, store, host);
        let places = project.catalogue.tools.values().filter_map(|tool| {
            let Transport::Script(script) = &tool.transport else {
                return None;
            };
            let data = folders.resolve(script.data.as_ref()?);
            Some((tool.place()?, data.to_string_lossy().into_owned()))
        });
        Self {
            places: places.collect(),
            folders,
            host: host.clone(),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = (String, String)> {
        self.places.iter().cloned()
    }

    pub fn check(&self, tool: &Tool, script: &Script) -> Result<(), Error> {
        self.prepare(script)
            .map(drop)
            .map_err(|problem| Error::Script {
                tool: tool.name.clone(),
                problem,
            })
    }

    fn prepare(&self, script: &Script) -> Result<(Mounts, PathBuf), String> {
        Ok((self.folders.mounts(script)?, sandbox::find(&self.host)?))
    }

    pub async fn send(&self, script: &Script, request: &Request, clock: &RunClock) -> Reply {
        let (mounts, bubblewrap) = match self.prepare(script) {
            Ok(prepared) => prepared,
            Err(cause) => return Reply::Unsendable { cause },
        };
        let turns = request.write.as_ref().map_or(&OTHERS, |_| &WRITES);
        let opening = async {
            let turn = turns.acquire().await;
            let sandbox = Sandbox::open(&bubblewrap, &mounts, script, request).await;
            sandbox.map(|sandbox| (sandbox, turn))
        };
        let (sandbox, _turn) = match timeout(request.tool.timeout, opening).await {
            Ok(Ok(opened)) => opened,
            Ok(Err(unsent)) => return unsent,
            Err(_) => {
                let cause = "no sandbox was free and ready in time".to_owned();
                return Reply::NotSent { cause };
            }
        };
        if let Some(late) = too_late(request, clock) {
            return late;
        }
        let running = run(sandbox, script, request);
        let ran = timeout(request.tool.timeout, running).await;
        let ran = ran.unwrap_or_else(|_| Err("it timed out".to_owned()));
        ran.unwrap_or_else(|cause| Reply::Lost { cause })
    }
}

/// Fails with why it was stopped.
async fn run(sandbox: Sandbox, script: &Script, request: &Request) -> Result<Reply, String> {
    let Sandbox { mut process, pipes } = sandbox;
    let Pipes {
        mut stdin,
        stdout,
        stderr,
    } = pipes;
    let excess = usage::excess(process.id().unwrap_or_default(), script.memory_bytes);
    let give = async move {
        // A script need not read its arguments.
        let input = format!("{}{}\n", sandbox::GO, request.args);
        drop(stdin.write_all(input.as_bytes()).await);
        Ok(())
    };
    let take = async {
        let (mut output, mut stdout) = (Vec::new(), stdout.take(MAX_INPUT_BYTES as u64 + 1));
        match stdout.read_to_end(&mut output).await {
            Ok(length) if length <= MAX_INPUT_BYTES => Ok(output),
            Ok(_) => Err("it wrote more than the limit of 1 MiB, and was stopped".to_owned()),
            Err(error) => Err(error.to_string()),
        }
    };
    let complaints = async { Ok(program::complaints(stderr).await) };
    let exit = async { process.wait().await.map_err(|error| error.to_string()) };
    tokio::select! {
        biased;
        ended = async { tokio::try_join!(give, take, complaints, exit) } => {
            let ((), output, complaints, exit) = ended?;
            Ok(reply(exit, &output, &complaints, request))
        }
        excess = excess => Err(excess),
    }
}

fn reply(exit: ExitStatus, output: &[u8], complaints: &str, request: &Request) -> Reply {
    // It is given none.
    let secrets = Secrets::default();
    let says_no = || Value::parse(output).is_ok_and(|said| said.get("declined").is_some());
    match exit.code() {
        Some(0) if output.trim_ascii().is_empty() => body::done(Body::Empty),
        Some(0) => body::done(body::result(output, request, &secrets)),
        Some(DECLINED) if says_no() => body::declined(body::excerpt(output, &secrets)),
        code => body::faulted(Body::Json(Value::map([
            ("exit", code.map_or(Value::Null, |it| i64::from(it).into())),
            ("stderr", body::last_words(complaints).into()),
        ]))),
    }
}
