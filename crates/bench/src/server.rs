//! A process of `interlock serve`, with its default settings.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::Deserialize;
use tokio::io::AsyncReadExt;
use tokio::process::Child;

use crate::Outcome;
use crate::api::Client;
use crate::site::Site;
use crate::usage::Process;

pub struct Server {
    pub process: Process,
    address: SocketAddr,
    child: Child,
}

#[derive(Deserialize)]
struct Welcome {
    url: String,
}

impl Server {
    pub async fn start(site: &Site) -> Outcome<Self> {
        let log = site.folder.join("server.log");
        let mut command = site.command(&["serve", "--listen", "127.0.0.1:0", "--json"]);
        command.stdout(Stdio::piped()).stderr(File::create(&log)?);
        let mut child = command.spawn()?;
        let process = Process(child.id().ok_or("the server has no process")?);
        let stdout = child.stdout.as_mut().ok_or("the server has no output")?;
        let mut printed = Vec::new();
        while stdout.read_buf(&mut printed).await? > 0 {
            if let Ok(Welcome { url }) = serde_json::from_slice(&printed) {
                return Ok(Self {
                    process,
                    address: url.trim_start_matches("http://").parse()?,
                    child,
                });
            }
        }
        Err(format!("the server did not start\n{}", fs::read_to_string(log)?).into())
    }

    pub async fn client(&self, token: &str) -> Outcome<Client> {
        Client::connect(self.address, token).await
    }

    pub async fn stop(mut self) -> Outcome {
        kill(Pid::from_raw(self.process.0.try_into()?), Signal::SIGTERM)?;
        match self.child.wait().await? {
            status if status.success() => Ok(()),
            status => Err(format!("the server stopped with {status}").into()),
        }
    }

    pub async fn kill(mut self) -> Outcome {
        match self.child.try_wait()? {
            None => Ok(self.child.kill().await?),
            Some(status) => Err(format!("the server ended by itself, with {status}").into()),
        }
    }
}
