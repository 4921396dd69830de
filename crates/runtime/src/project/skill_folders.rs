//! Finding the skills under `skills/` and in the libraries. A server looks twice a second, so a
//! look opens no file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use interlock_spec::{MAX_FILE_BYTES, OWN_ORIGIN, SkillFile, SourceFile};
use walkdir::{DirEntry, WalkDir};

use super::snapshot::{is_hidden, read_text};

const SKILL_FILE: &str = "SKILL.md";
const MAX_DEPTH: usize = 10;
const MAX_ENTRIES: usize = 50_000;
const MAX_SKILLS: usize = 2000;
const MAX_TOTAL_BYTES: u64 = 64 << 20;
/// A SKILL.md under one of these is a sample that belongs to the skill around it.
const OWN_FOLDERS: [&str; 3] = ["references", "scripts", "assets"];
const TEXT_ENDINGS: [&str; 12] = [
    "md", "mdx", "markdown", "txt", "rst", "csv", "tsv", "json", "yaml", "yml", "xml", "html",
];

/// Paths and what is wrong there.
type Unreadable = BTreeMap<String, String>;

#[derive(Debug, Default, PartialEq)]
pub(super) struct SkillFolders {
    /// Without their text.
    skills: Vec<(SkillFile, Option<Stamp>)>,
    unreadable: Unreadable,
}

/// It differs after every edit, even one that puts the time of modification back.
#[derive(Debug, PartialEq)]
struct Stamp {
    bytes: u64,
    inode: u64,
    changed: (i64, i64),
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        Self {
            bytes: file.len(),
            inode: file.ino(),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}

impl SkillFolders {
    pub fn look(project: &Path, libraries: &BTreeMap<String, String>) -> Self {
        let has_own = project.join("skills").symlink_metadata().is_ok();
        let own = has_own.then_some((OWN_ORIGIN, "skills"));
        let shared = libraries.iter().map(|(name, root)| (&**name, &**root));
        let mut found = Self::default();
        for (origin, root) in own.into_iter().chain(shared) {
            let mut walk = Walk {
                found: &mut found,
                origin,
                root: Path::new(root),
                around: Vec::new(),
            };
            // With a part unseen, a skill might serve that an unseen one was meant to replace.
            if let Err(limit) = walk.through(&project.join(root)) {
                let cause = format!("it is past the limit of {limit}, so no skill is loaded");
                return Self {
                    skills: Vec::new(),
                    unreadable: Unreadable::from([(root.to_owned(), cause)]),
                };
            }
        }
        found
    }

    /// A file that cannot be read is given with no text, and is among the unreadable too.
    pub fn read(&self, project: &Path) -> (Vec<SkillFile>, Unreadable) {
        let mut unreadable = self.unreadable.clone();
        let files = self.skills.iter().map(|(skill, stamp)| {
            let (mut skill, path) = (skill.clone(), &skill.file.path);
            match stamp
                .as_ref()
                .map(|_| read_text(&project.join(path), MAX_FILE_BYTES))
            {
                Some(Ok(text)) => skill.file.text = text,
                Some(Err(cause)) => drop(unreadable.insert(path.clone(), cause.to_string())),
                None => {}
            }
            skill
        });
        (files.collect(), unreadable)
    }
}

struct Walk<'a> {
    found: &'a mut SkillFolders,
    origin: &'a str,
    /// As findings name it. The other paths here start from it.
    root: &'a Path,
    /// The folders of the skills that the walk is in, outermost first, and their places in `found`.
    around: Vec<(PathBuf, usize)>,
}

impl Walk<'_> {
    /// The error is the limit that was passed.
    fn through(&mut self, root: &Path) -> Result<(), String> {
        let is_junk = |path: &Path| is_hidden(path) || path.ends_with("node_modules");
        // A folder's SKILL.md comes before the files that belong to it.
        let order = |entry: &DirEntry| (entry.file_name() != SKILL_FILE, entry.path().to_owned());
        let walk = WalkDir::new(root).follow_links(true).max_depth(MAX_DEPTH);
        let walk = walk.sort_by_key(order).into_iter();
        let walk = walk.filter_entry(|entry| entry.depth() == 0 || !is_junk(entry.path()));
        for (count, entry) in walk.enumerate() {
            let path = entry
                .as_ref()
                .map_or_else(|it| it.path(), |it| Some(it.path()));
            let path = path.and_then(|path| path.strip_prefix(root).ok());
            let path = path.unwrap_or(Path::new(""));
            self.around.retain(|(folder, _)| path.starts_with(folder));
            match &entry {
                Ok(entry) => self.visit(entry, path),
                // A loop leads only to what has been seen.
                Err(error) if error.loop_ancestor().is_some() || is_junk(path) => {}
                Err(error) => {
                    let cause = error.io_error().map(ToString::to_string);
                    self.fail(path, &cause.unwrap_or_default());
                }
            }
            if count >= MAX_ENTRIES {
                return Err(format!("{MAX_ENTRIES} files and folders"));
            } else if self.found.skills.len() > MAX_SKILLS {
                return Err(format!("{MAX_SKILLS} skills in all"));
            }
        }
        let stamps = self.found.skills.iter().flat_map(|(_, stamp)| stamp);
        let sizes = stamps.map(|stamp| stamp.bytes);
        match sizes.filter(|it| *it <= MAX_FILE_BYTES as u64).sum::<u64>() > MAX_TOTAL_BYTES {
            true => Err(format!("{} MiB of skills in all", MAX_TOTAL_BYTES >> 20)),
            false => Ok(()),
        }
    }

    fn visit(&mut self, entry: &DirEntry, path: &Path) {
        let (name, is_file) = (entry.file_name(), entry.file_type().is_file());
        if entry.file_type().is_dir() {
            if entry.depth() == MAX_DEPTH {
                self.fail(
                    path,
                    &format!("it is {MAX_DEPTH} folders deep, which is past the limit"),
                );
            }
        } else if entry.depth() == 0 {
            self.fail(path, "it is not a folder");
        } else if self.is_skill(path) {
            match entry.metadata() {
                Ok(file) if is_file => self.add(path, Some(file.into())),
                _ => self.fail(path, "it is not a file"),
            }
        } else if let Some((folder, at)) = self.around.last() {
            let path = path.strip_prefix(folder).unwrap_or(path);
            let reference = path.to_str().filter(|_| is_file && is_reference(path));
            let references = &mut self.found.skills[*at].0.references;
            references.extend(reference.map(str::to_owned));
        } else if name.eq_ignore_ascii_case(SKILL_FILE) {
            self.add(path, None);
            let cause = "it must be named SKILL.md, in just those capitals".to_owned();
            self.found.unreadable.insert(self.named(path), cause);
        }
    }

    fn is_skill(&self, path: &Path) -> bool {
        let inner = self.around.last();
        let inner = inner.and_then(|(folder, _)| path.strip_prefix(folder).ok());
        let is_sample = inner.is_some_and(|path| OWN_FOLDERS.iter().any(|it| path.starts_with(it)));
        path.ends_with(SKILL_FILE) && !is_sample
    }

    fn add(&mut self, path: &Path, stamp: Option<Stamp>) {
        let folder = path.parent().unwrap_or(path);
        let group = folder.parent().unwrap_or(folder);
        let skill = SkillFile {
            file: SourceFile {
                path: self.named(path),
                text: String::new(),
            },
            origin: self.origin.to_owned(),
            group: group.to_string_lossy().into_owned(),
            references: BTreeSet::new(),
        };
        self.around
            .push((folder.to_owned(), self.found.skills.len()));
        self.found.skills.push((skill, stamp));
    }

    /// Inside a skill's folder, only another skill's file matters enough to be reported.
    fn fail(&mut self, path: &Path, cause: &str) {
        if self.is_skill(path) {
            self.add(path, None);
        } else if !self.around.is_empty() {
            return;
        }
        (self.found.unreadable).insert(self.named(path), cause.to_owned());
    }

    fn named(&self, path: &Path) -> String {
        let whole: PathBuf = self.root.join(path).components().collect();
        whole.to_string_lossy().into_owned()
    }
}

fn is_reference(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    let is_text = TEXT_ENDINGS
        .iter()
        .any(|it| ending.eq_ignore_ascii_case(it));
    ending.eq_ignore_ascii_case("md") || (is_text && path.starts_with("references"))
}
