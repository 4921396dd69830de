//! `skills`.

mod eval;
mod list;
mod messages;
mod route;
mod usage;

use interlock_runtime::{Project, ProjectFiles};

use super::check::fails_its_check;
use super::{Context, Outcome};
use crate::args::SkillsVerb;
use crate::failure::Failure;
use crate::print::{self, Page};

pub async fn execute(context: &Context, verb: SkillsVerb) -> Outcome {
    match verb {
        SkillsVerb::List => list::list(context),
        SkillsVerb::Route(args) => route::route(context, args).await,
        SkillsVerb::Usage { since } => usage::usage(context, since).await,
        SkillsVerb::Eval { file, tier } => eval::eval(context, &file, &tier.tier).await,
    }
}

fn project(context: &Context) -> Result<Project, Failure> {
    let files = context.folders.read_project()?;
    let project = files.project().map_err(|_| fails_its_check(&files))?;
    warn_of_skipped(&files);
    Ok(project)
}

/// Names each skill that is skipped on standard error.
pub fn warn_of_skipped(files: &ProjectFiles) {
    for skipped in &files.skills.skipped {
        let warning = format!("warning: skipped {}: {}", skipped.path, skipped.cause);
        print::to_stderr(&Page::of_line(warning));
    }
}
