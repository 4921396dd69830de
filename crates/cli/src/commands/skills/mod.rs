//! `skills`.

mod list;

use interlock_runtime::ProjectFiles;

use super::{Context, Outcome};
use crate::args::SkillsVerb;
use crate::print::{self, Page};

pub async fn execute(context: &Context, verb: SkillsVerb) -> Outcome {
    match verb {
        SkillsVerb::List => list::list(context),
    }
}

/// Names each skill that is skipped on standard error.
pub fn warn_of_skipped(files: &ProjectFiles) {
    for skipped in &files.skills.skipped {
        let warning = format!("warning: skipped {}: {}", skipped.path, skipped.cause);
        print::to_stderr(&Page::of_line(warning));
    }
}
