//! A PostgreSQL server of one test's own, to stop and to reconfigure.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::helpers::Place;

const CLUSTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/postgres/cluster");

pub struct Server {
    folder: TempDir,
    pub place: Place,
}

impl Server {
    pub fn start() -> Self {
        let mut server = Self {
            folder: TempDir::new().unwrap(),
            place: Place::within(String::new()),
        };
        server.place.database = server.cluster("start", &[]);
        server
    }

    pub fn cluster(&self, verb: &str, words: &[&str]) -> String {
        let mut command = Command::new(CLUSTER);
        let output = command
            .arg(verb)
            .arg(self.folder.path())
            .args(words)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// In the server's folder.
    pub fn shell(&self, script: &str) {
        let mut shell = Command::new("sh");
        let output = shell
            .args(["-ec", script])
            .current_dir(&self.folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn restart_with(&self, settings: &str) {
        let file = OpenOptions::new()
            .append(true)
            .open(self.path("data/postgresql.conf"));
        writeln!(file.unwrap(), "{settings}").unwrap();
        self.cluster("restart", &[]);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(
            Command::new(CLUSTER)
                .arg("stop")
                .arg(self.folder.path())
                .status(),
        );
    }
}
