//! A project, its store and its backend, and the binary's commands on them.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::process::Stdio;
use std::sync::Arc;

use tokio::process::Command;

use crate::stub::Stub;
use crate::workload::Workload;
use crate::{Outcome, Places};

const TOOLS: &str = include_str!("../project/tools.yaml");
const CHANGE_ADDRESS: &str = include_str!("../project/workflows/change-address.yaml");

pub struct Site {
    pub folder: PathBuf,
    pub workload: Arc<Workload>,
    binary: PathBuf,
    store: OsString,
    stub: Stub,
}

pub struct Tokens {
    pub job: String,
    pub operator: String,
}

impl Site {
    /// Without a `database`, the store is `store` in the folder.
    pub async fn make(places: &Places, folder: &Path, database: Option<&str>) -> Outcome<Self> {
        let (folder, workload) = (absolute(folder)?, Workload::new()?);
        let site = Self {
            binary: absolute(&places.binary)?,
            store: database.map_or_else(|| folder.join("store").into(), OsString::from),
            stub: Stub::start(&workload.tag).await?,
            workload: Arc::new(workload),
            folder,
        };
        let settings = format!(
            "backends:\n  stub:\n    url: http://{}\n",
            site.stub.address
        );
        fs::create_dir_all(site.project().join("workflows"))?;
        site.put("interlock.yaml", &settings)?;
        site.put("tools.yaml", TOOLS)?;
        site.put("workflows/change-address.yaml", CHANGE_ADDRESS)?;
        Ok(site)
    }

    fn project(&self) -> PathBuf {
        self.folder.join("project")
    }

    pub fn put(&self, file: &str, text: &str) -> Outcome {
        Ok(fs::write(self.project().join(file), text)?)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(arguments)
            .current_dir(self.project())
            .env("INTERLOCK_STORE", &self.store)
            .env_remove("INTERLOCK_LOG")
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command
    }

    /// What the command printed, if it succeeded.
    pub async fn output(&self, arguments: &[&str]) -> Outcome<String> {
        let output = self.command(arguments).output().await?;
        let printed = String::from_utf8(output.stdout)?;
        if !output.status.success() {
            let (command, status) = (arguments.join(" "), output.status);
            let errors = String::from_utf8_lossy(&output.stderr);
            return Err(format!("`{command}` ended with {status}\n{printed}{errors}").into());
        }
        Ok(printed)
    }

    pub async fn make_tokens(&self) -> Outcome<Tokens> {
        let make = async |flags: &[&str]| -> Outcome<String> {
            let printed = self.output(&[&["token", "create"], flags].concat()).await?;
            Ok(printed.trim().to_owned())
        };
        Ok(Tokens {
            job: make(&["job", "--scope", "start"]).await?,
            operator: make(&["operator", "--scope", "operate", "--role", "support"]).await?,
        })
    }

    pub fn check_writes(&self) -> Outcome {
        let (writes, runs) = (self.stub.writes(), self.workload.ended());
        if writes != runs {
            return Err(
                format!("the backend took {writes} writes for {runs} completed runs").into(),
            );
        }
        Ok(())
    }
}
