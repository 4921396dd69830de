//! Reading a project folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_spec::{Diagnostic, MAX_FILE_BYTES, SourceFile, Sources, check};
use walkdir::{DirEntry, WalkDir};

use super::{Project, ProjectFiles, SkillFolders};
use crate::Error;

/// A folder's files before they are checked, which is cheap to compare with an earlier look.
#[derive(Clone, PartialEq)]
pub(crate) struct Snapshot {
    folder: PathBuf,
    sources: Sources,
    unreadable: Vec<Diagnostic>,
    rules_are_whole: bool,
    skills: Arc<SkillFolders>,
}

impl Snapshot {
    pub fn take(folder: &Path) -> Result<Self, Error> {
        if !folder.join("interlock.yaml").exists() {
            return Err(Error::NoProject(folder.to_owned()));
        }
        let mut reader = Reader {
            folder,
            unreadable: Vec::new(),
        };
        let settings = reader.read("interlock.yaml");
        let tools = reader.has("tools.yaml").then(|| reader.read("tools.yaml"));
        let alone = Sources {
            settings,
            ..Sources::default()
        };
        let libraries = check(&alone).settings.map(|it| it.skills.libraries);
        Ok(Self {
            skills: Arc::new(SkillFolders::look(folder, &libraries.unwrap_or_default())),
            folder: folder.to_owned(),
            rules_are_whole: reader.unreadable.is_empty(),
            sources: Sources {
                settings: alone.settings,
                tools,
                workflows: reader.yaml_files("workflows"),
            },
            unreadable: reader.unreadable,
        })
    }

    pub fn holds(&self, project: &Project) -> bool {
        self.unreadable.is_empty()
            && self.sources == *project.sources
            && self.skills == project.skill_folders
    }

    pub fn check(self) -> ProjectFiles {
        let mut files = ProjectFiles::check(self.sources);
        files.folder = self.folder;
        if !self.unreadable.is_empty() {
            // What the checker says of a project with a file missing would only mislead.
            files.checked.diagnostics = self.unreadable;
            files.checked.plans = None;
            files.checked.versions.clear();
            files.checked.catalogue.take_if(|_| !self.rules_are_whole);
        }
        let (skills, unreadable) = self.skills.read(&files.folder);
        files = files.with_skills(skills);
        for (path, cause) in &unreadable {
            files.skills.note_unreadable(path, cause);
        }
        files.skill_folders = self.skills;
        files
    }
}

pub(super) struct Reader<'a> {
    pub folder: &'a Path,
    pub unreadable: Vec<Diagnostic>,
}

impl Reader<'_> {
    /// A dangling link counts, so that it is reported and not taken for an absent file.
    fn has(&self, path: &str) -> bool {
        self.folder.join(path).symlink_metadata().is_ok()
    }

    pub fn read(&mut self, path: &str) -> SourceFile {
        let text = read_text(&self.folder.join(path), MAX_FILE_BYTES).unwrap_or_else(|cause| {
            self.unreadable
                .push(Diagnostic::unreadable(path, cause.to_string()));
            String::new()
        });
        SourceFile {
            path: path.to_owned(),
            text,
        }
    }

    fn yaml_files(&mut self, under: &str) -> Vec<SourceFile> {
        let paths = self.yaml_paths(under);
        paths.iter().map(|path| self.read(path)).collect()
    }

    pub fn yaml_paths(&mut self, under: &str) -> Vec<String> {
        if !self.has(under) {
            return Vec::new();
        }
        let mut files = Vec::new();
        let walk = WalkDir::new(self.folder.join(under))
            .follow_links(true)
            .sort_by_file_name();
        for entry in walk
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()))
        {
            match entry {
                Ok(entry) if is_yaml(&entry) => files.push(self.relative(entry.path())),
                Ok(_) => {}
                Err(error) if error.path().is_some_and(is_hidden) => {}
                Err(error) => {
                    let path = self.relative(error.path().unwrap_or(self.folder));
                    self.unreadable
                        .push(Diagnostic::unreadable(&path, error.to_string()));
                }
            }
        }
        files
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(self.folder)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    }
}

/// Editors and macOS leave such files beside the real ones.
pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_yaml(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    entry.file_type().is_file()
        && ["yaml", "yml"]
            .iter()
            .any(|yaml| extension.eq_ignore_ascii_case(yaml))
}

pub(super) fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit as u64 {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} KiB",
            limit >> 10
        )));
    }
    io::read_to_string(file.take(limit as u64))
}
