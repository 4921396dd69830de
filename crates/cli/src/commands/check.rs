//! `check`, `explain` and `graph`, which need no store.

use std::collections::BTreeMap;
use std::io;

use interlock_runtime::{Project, ProjectFiles};
use interlock_spec::Diagnostic;

use super::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::{self, Page};

pub fn check(context: &Context) -> Outcome {
    let files = context.folders.read_project()?;
    let result = BTreeMap::from([("diagnostics", Vec::from_iter(files.diagnostics()))]);
    let colour = print::has_colour(&io::stdout());
    context.print(&result, || print::all_findings(&files, colour))?;
    Ok(match files.diagnostics().any(Diagnostic::is_error) {
        false => Exit::Done,
        true => Exit::Failed,
    })
}

pub fn explain(context: &Context, code: &str) -> Outcome {
    let code = code.to_uppercase();
    let text = interlock_spec::explain(&code).ok_or_else(|| {
        Failure::Usage(format!(
            "the check has no code `{code}`; each finding gives its code in brackets, as in error[E040]"
        ))
    })?;
    let result = BTreeMap::from([("code", &*code), ("text", text)]);
    context.print(&result, || Page::of_lines(&format!("{code}: {text}")))
}

pub fn graph(context: &Context, workflow: &str) -> Outcome {
    let files = context.folders.read_project()?;
    let mermaid = match files.checked.workflows().get(workflow) {
        Some(plan) => plan.mermaid(),
        None => whole(&files)?.plan(workflow)?.mermaid(),
    };
    let result = BTreeMap::from([("mermaid", &mermaid)]);
    context.print(&result, || Page::of_lines(&mermaid))
}

/// For new work, which needs every file to pass.
pub fn whole_project(context: &Context) -> Result<Project, Failure> {
    whole(&context.folders.read_project()?)
}

fn whole(files: &ProjectFiles) -> Result<Project, Failure> {
    match files.checked.plans {
        Some(_) => Ok(files.project()?),
        None => Err(fails_its_check(files)),
    }
}

/// For runs under way, which keep their own workflow and so need only the settings and tools.
pub fn settings_and_tools(context: &Context) -> Result<Project, Failure> {
    let files = context.folders.read_project()?;
    files.project().map_err(|_| fails_its_check(&files))
}

pub fn fails_its_check(files: &ProjectFiles) -> Failure {
    print::to_stderr(&print::findings(files, print::has_colour(&io::stderr())));
    Failure::Usage("the project fails its check, so nothing was done; mend the errors above".into())
}
