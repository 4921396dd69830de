//! Reading scenario files. No engine does, so a broken one stops no run.

use std::collections::BTreeSet;
use std::path::Path;

use interlock_spec::{Diagnostic, SourceFile};

use super::snapshot::Reader;

const MAX_TOTAL_BYTES: usize = 64 << 20;

pub struct ScenarioFiles {
    pub files: Vec<SourceFile>,
    pub unreadable: Vec<Diagnostic>,
}

impl ScenarioFiles {
    /// Where a project keeps them.
    pub const FOLDER: &str = "scenarios";

    /// Each of `paths` is a file, or a folder to search, from `folder`.
    pub fn read(folder: &Path, paths: &[String]) -> Self {
        let mut reader = Reader {
            folder,
            unreadable: Vec::new(),
        };
        let mut found = BTreeSet::new();
        for path in paths {
            match folder.join(path).is_file() {
                true => found.extend([path.clone()]),
                false => found.extend(reader.yaml_paths(path)),
            }
        }
        let (mut files, mut bytes) = (Vec::new(), 0);
        for path in found {
            let file = reader.read(&path);
            bytes += file.text.len();
            if bytes > MAX_TOTAL_BYTES {
                let cause =
                    "the scenario files pass the limit of 64 MiB in all; name fewer at once";
                reader.unreadable.push(Diagnostic::unreadable(path, cause));
                break;
            }
            files.push(file);
        }
        let unreadable = reader.unreadable;
        files.retain(|file| unreadable.iter().all(|finding| finding.file != file.path));
        Self { files, unreadable }
    }
}
