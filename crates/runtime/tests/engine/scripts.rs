//! What keeps a script from running. tests/tools has the sandbox itself, which needs bubblewrap.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::Arc;

use interlock_runtime::*;
use tempfile::TempDir;

use crate::rig::{outcome, request};

/// A home folder with a project in it, whose script leaves a file if it ever runs.
struct Home(TempDir);

impl Home {
    fn new(folders: &str) -> Self {
        let home = Self(TempDir::new().unwrap());
        let tools = format!(
            "mark: {{ effect: write, lock: a, requires: [], retry: {{ backoff: 1ms }},
              script: {{ run: [touch, '{}/ran'], {folders} }} }}",
            home.0.path().display()
        );
        home.write("project/interlock.yaml", "");
        home.write("project/tools.yaml", &tools);
        home.write("project/code/notes", "");
        home.write(
            "project/workflows/mark.yaml",
            "{ name: mark, version: 1.0.0, steps: [{ id: it, call: mark }] }",
        );
        home
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    async fn run(&self) -> Result<RunView, Error> {
        let root = self.0.path();
        let (bin, home) = (root.join("bin"), root.join("people/me"));
        let host = Host::default().with_env(move |name| {
            Some(
                if name == "PATH" { &bin } else { &home }
                    .display()
                    .to_string(),
            )
        });
        let store = Arc::new(EmbeddedStore::open(&root.join("project/var/store")).unwrap());
        let engine = Engine::open(store, Project::read(root.join("project"))?, host).await?;
        let run = engine.start(&request("mark", "{}")).await;
        assert!(!root.join("ran").exists());
        run
    }
}

#[tokio::test]
async fn without_bubblewrap_no_run_is_made() {
    let error = Home::new("folder: code").run().await.unwrap_err();
    assert_eq!(error.code(), "script");
    assert!(error.to_string().contains("apt install bubblewrap"));
}

#[tokio::test]
async fn a_sandbox_that_cannot_be_made_runs_nothing_and_leaves_no_doubt() {
    let home = Home::new("folder: code");
    home.write(
        "bin/bwrap",
        "#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1",
    );
    let run = home.run().await.unwrap();
    assert_eq!(outcome(&run), "failed tool it");
    let message = run.reason.unwrap().message;
    assert!(
        message.contains("No permissions") && message.contains("user namespaces"),
        "{message}"
    );
}

#[tokio::test]
async fn a_folder_that_would_show_too_much_is_refused_through_links_too() {
    for (target, as_folder, as_data) in [
        (".", "settings", "settings"),
        ("..", "settings", "settings"),
        ("var", "the store", "the store"),
        ("var/store/journal", "the store", "the store"),
        ("../people", "home folder", "home folder"),
        ("/etc", "/etc", "/etc"),
        ("workflows", "no sandbox", "overlaps workflows"),
        ("code", "no sandbox", "overlaps code"),
    ] {
        for (folders, expected) in [
            ("folder: link", as_folder),
            ("folder: code, data: link", as_data),
        ] {
            let home = Home::new(folders);
            home.write("people/me/notes", "");
            symlink(target, home.0.path().join("project/link")).unwrap();
            let error = home.run().await.unwrap_err().to_string();
            assert!(error.contains(expected), "{target}, {folders}: {error}");
        }
    }
}
