//! Reading the files beside a skill, on demand.

use std::io::{self, ErrorKind};

use interlock_spec::Skill;

use super::Project;
use super::snapshot::read_text;

const MAX_REFERENCE_BYTES: usize = 64 << 10;

impl Project {
    /// One of `skill.references`, as it is now. A link is followed only within the skill's folder.
    /// No error names a place on the disk, so a model may be told of it.
    pub fn read_reference(&self, skill: &Skill, path: &str) -> io::Result<String> {
        if !skill.references.contains(path) {
            let message = "the skill has no such reference";
            return Err(io::Error::new(ErrorKind::NotFound, message));
        }
        let mut folder = self.folder.join(&skill.path);
        folder.pop();
        let folder = folder.canonicalize()?;
        let file = folder.join(path).canonicalize()?;
        if !file.starts_with(&folder) || !file.is_file() {
            let message = "it is not a file in the skill's folder";
            return Err(io::Error::new(ErrorKind::PermissionDenied, message));
        }
        let text = read_text(&file, MAX_REFERENCE_BYTES)?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }
}
