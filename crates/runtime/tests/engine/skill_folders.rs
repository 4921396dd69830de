//! Skills on the disk: finding them, reading their references, and loading them again.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::Arc;

use interlock_runtime::{Action, Digest, Engine, Host, MemoryStore, Project, ProjectFiles, Store};
use tempfile::TempDir;

use crate::lab::eventually;

struct Folder(TempDir);

impl Folder {
    fn new(settings: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("interlock.yaml", settings);
        folder
    }

    fn place(&self, path: &str) -> PathBuf {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.place(path), bytes).unwrap();
    }

    fn link(&self, path: &str, target: &str) {
        symlink(self.0.path().join(target), self.place(path)).unwrap();
    }

    fn skill(&self, folder: &str, keys: &str) -> String {
        let name = folder.rsplit('/').next().unwrap();
        let text = format!("---\nname: {name}\ndescription: {name}\nexamples: [hi]\n{keys}\n---\n");
        self.write(&format!("{folder}/SKILL.md"), &text);
        text
    }

    fn project(&self) -> Project {
        Project::read(self.0.path()).unwrap()
    }

    /// The names of those that load, and the paths of what is skipped.
    fn outcome(&self) -> [String; 2] {
        let checked = ProjectFiles::read(self.0.path()).unwrap().skills;
        let skipped = checked.skipped.iter().map(|it| it.path.clone());
        [
            Vec::from_iter(checked.skills.keys().cloned()),
            skipped.collect(),
        ]
        .map(|it| it.join(" "))
    }
}

#[test]
fn skills_are_found_in_nested_folders_links_and_libraries() {
    let folder = Folder::new("skills: { libraries: { shared: .shared } }");
    for path in [
        "skills/orders/returns/a",
        "skills/orders/returns/a/b",
        "skills/orders/returns/a/assets/sample",
        "skills/.git/hidden",
        "skills/node_modules/package",
        "elsewhere/c",
        ".shared/c",
        ".shared/more/d",
    ] {
        folder.skill(path, "");
    }
    folder.link("skills/c", "elsewhere/c");
    folder.link("skills/orders/loop", "skills");
    assert_eq!(folder.outcome(), ["a b c d", ""]);
    let project = folder.project();
    let places = project.skills().values();
    assert_eq!(
        Vec::from_iter(places.map(|it| format!("{} {} {}", it.origin, it.group, it.path))),
        [
            "project orders/returns skills/orders/returns/a/SKILL.md",
            "project orders/returns/a skills/orders/returns/a/b/SKILL.md",
            "project  skills/c/SKILL.md",
            "shared more .shared/more/d/SKILL.md",
        ]
    );
}

#[test]
fn what_cannot_be_read_is_named_and_no_library_steps_in() {
    let folder = Folder::new("skills: { libraries: { gone: gone, shared: shared } }");
    for path in [
        "shared/a",
        "shared/b",
        "shared/c",
        "skills/1/2/3/4/5/6/7/8/z",
    ] {
        folder.skill(path, "");
    }
    folder.skill("skills/1/2/3/4/5/6/7/8/9/y", "");
    folder.write("skills/a/SKILL.md", b"\xff\xfe-\0");
    folder.link("skills/b/SKILL.md", "nowhere");
    folder.write("skills/c/skill.md", "");
    assert_eq!(
        folder.outcome(),
        [
            "z",
            "gone skills/1/2/3/4/5/6/7/8/9/y skills/a/SKILL.md skills/b/SKILL.md skills/c/skill.md"
        ]
    );
    folder.project();

    let junk = Folder::new("");
    junk.write("skills", "a file");
    assert_eq!(junk.outcome(), ["", "skills"]);
    junk.project();
}

#[test]
fn past_two_thousand_skills_none_loads() {
    let folder = Folder::new("");
    (0..=2000).for_each(|number| drop(folder.skill(&format!("skills/s{number}"), "")));
    assert_eq!(folder.outcome(), ["", "skills"]);
}

#[test]
fn only_a_skills_own_text_files_can_be_read() {
    let folder = Folder::new("");
    folder.skill("skills/a", "");
    folder.skill("skills/a/staff", "tiers: [agent]");
    for path in [
        "FORMS.md",
        "references/deep/fees.csv",
        "references/logo.png",
        "key.txt",
        "staff/notes.md",
    ] {
        folder.write(&format!("skills/a/{path}"), path);
    }
    folder.write("skills/a/references/full.md", "x".repeat(64 << 10));
    folder.write("skills/a/references/over.md", "x".repeat((64 << 10) + 1));
    folder.write("outside/secret.md", "secret");
    folder.link("skills/a/references/in.md", "skills/a/FORMS.md");
    folder.link("skills/a/references/out.md", "outside/secret.md");
    folder.link("skills/a/references/out", "outside");
    let project = folder.project();
    let read = |path| project.read_reference(&project.skills()["a"], path);
    assert_eq!(read("references/in.md").unwrap(), "FORMS.md");
    assert_eq!(
        read("references/deep/fees.csv").unwrap(),
        "references/deep/fees.csv"
    );
    assert_eq!(read("references/full.md").unwrap().len(), 64 << 10);
    for path in [
        "references/over.md",
        "references/out.md",
        "references/out/secret.md",
        "references/logo.png",
        "references/../key.txt",
        "key.txt",
        "staff/notes.md",
        "SKILL.md",
        "../../outside/secret.md",
    ] {
        assert!(read(path).is_err(), "{path}");
    }
}

#[tokio::test]
async fn an_edited_skill_is_loaded_again_and_the_journal_has_each_text() {
    let folder = Folder::new("");
    let first = folder.skill("skills/a", "version: 1");
    folder.skill("skills/b", "");
    let store = Arc::new(MemoryStore::default());
    let engine = Engine::open(store.clone(), folder.project(), Host::default())
        .await
        .unwrap();
    let loads = async || {
        let page = engine.journal().actions(None, None).await.unwrap();
        let loads = page
            .items
            .into_iter()
            .rev()
            .map(|record| match record.action {
                Action::Loaded {
                    skills,
                    skipped_skills,
                    ..
                } => (skills, skipped_skills),
                other => panic!("{other:?}"),
            });
        Vec::from_iter(loads)
    };
    let edits = async {
        eventually(async || loads().await.len() == 1).await;
        folder.skill("skills/b", "tier: agent");
        eventually(async || loads().await.len() == 2).await;
        // Of the same length, so that only the file's times tell.
        let second = folder.skill("skills/a", "version: 2");
        eventually(async || loads().await.len() == 3).await;
        second
    };
    let second = tokio::select! {
        stopped = engine.watch(folder.0.path()) => panic!("{stopped:?}"),
        second = edits => second,
    };
    let [(before, none), _, (after, skipped)] = loads().await.try_into().unwrap();
    assert_eq!((before.len(), none.len(), after.len()), (2, 0, 1));
    assert_eq!(skipped[0].path, "skills/b/SKILL.md");
    for (skill, text, version) in [(&before[0], first, "1"), (&after[0], second, "2")] {
        assert_eq!(
            (&*skill.name, &*skill.origin, skill.version.as_deref()),
            ("a", "project", Some(version))
        );
        assert_eq!(skill.digest, Digest::of([text]));
        let kept = store.read(&format!("definition/{}", skill.digest)).await;
        assert_eq!(kept.unwrap().len(), 1);
    }
}
