//! `test`, which needs no store, and `runs save`.

use std::io;
use std::path::{Path, PathBuf};

use interlock_audit::scenario::{self, Coverage, Recording, run_case};
use interlock_runtime::{DefinitionsView, HistoryView, ProjectFiles, ScenarioFiles};
use interlock_spec::{Case, Catalogue, Diagnostic, Plan, Sources, check_scenarios};
use serde::Serialize;

use super::{Context, Outcome, check};
use crate::args::{SaveArgs, TestArgs};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::scenarios::{SavedCase, TestReport};
use crate::print::{self, Page};

pub fn test(context: &Context, args: &TestArgs) -> Outcome {
    let project = sound_project(context)?;
    if let Some(workflow) = &args.workflow {
        project.project()?.plan(workflow)?;
    }
    let mut cases = read_cases(context, &project, &args.paths)?;
    let is_chosen = |workflow: &str| args.workflow.as_ref().is_none_or(|it| it == workflow);
    let (in_all, words) = (cases.len(), args.name.as_deref().unwrap_or_default());
    cases.retain(|case| {
        is_chosen(&case.plan.name) && case.name.to_lowercase().contains(&words.to_lowercase())
    });
    if cases.is_empty() {
        return Err(Failure::Usage(match in_all {
            0 => "there are no cases, so nothing was tested; write one in scenarios/NAME.yaml, or save a run as one with `interlock runs save ID`".into(),
            _ => format!("nothing was tested: the filters leave none of {}", print::count(in_all, "case")),
        }));
    }
    let mut seen = Coverage::default();
    let cases = Vec::from_iter(cases.iter().map(|case| run_case(case, &mut seen)));
    // Of only some of a workflow's cases, it would show gaps that are none.
    let coverage = (args.paths.is_empty() && args.name.is_none()).then(|| {
        let plans = project.checked.versions.values().flatten();
        let chosen = plans.filter(|plan| is_chosen(&plan.name));
        Vec::from_iter(chosen.map(|plan| seen.of(plan, &project.sources)))
    });
    let has_gaps = coverage.iter().flatten().any(|it| !it.is_whole());
    let report = TestReport {
        passed: cases.iter().all(|case| case.passed) && !(args.fail_on_gaps && has_gaps),
        cases,
        coverage,
    };
    context.print(&report, || report.page())?;
    Ok(if report.passed {
        Exit::Done
    } else {
        Exit::Failed
    })
}

fn sound_project(context: &Context) -> Result<ProjectFiles, Failure> {
    let files = context.folders.read_project()?;
    match files.checked.plans {
        Some(_) => Ok(files),
        None => Err(check::fails_its_check(&files)),
    }
}

fn read_cases(
    context: &Context,
    project: &ProjectFiles,
    paths: &[PathBuf],
) -> Result<Vec<Case>, Failure> {
    let folder = context.folders.project();
    let paths = paths.iter().map(|path| from_project(folder, path));
    let mut paths = paths.collect::<Result<Vec<_>, _>>()?;
    paths.extend(paths.is_empty().then(|| ScenarioFiles::FOLDER.to_owned()));
    let ScenarioFiles { files, unreadable } = ScenarioFiles::read(folder, &paths);
    let (mut cases, mut found) = (Vec::new(), unreadable);
    for file in &files {
        match check_scenarios(file, &project.checked) {
            Ok(more) => cases.extend(more),
            Err(more) => found.extend(more),
        }
    }
    if found.is_empty() {
        return Ok(cases);
    }
    let sources = Sources {
        workflows: files,
        ..Sources::default()
    };
    tell(context, &found, &sources)?;
    let errors = print::count(found.len(), "error");
    Err(Failure::Usage(format!(
        "the scenario files have {errors}, so no case was run"
    )))
}

fn tell(context: &Context, diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
    #[derive(Serialize)]
    struct Findings<'a> {
        passed: bool,
        diagnostics: &'a [Diagnostic],
    }
    let (mut page, colour) = (Page::default(), print::has_colour(&io::stderr()));
    (diagnostics.iter()).for_each(|one| page.finding(one, sources, colour));
    page.gap();
    print::to_stderr(&page);
    let passed = false;
    context.print(
        &Findings {
            passed,
            diagnostics,
        },
        Page::default,
    )
}

/// A path is taken from here, as the shell completes it, or else from the project, as reports give it.
fn from_project(project: &Path, path: &Path) -> Result<String, Failure> {
    let found = path.canonicalize().or(project.join(path).canonicalize());
    let found = found.map_err(|cause| {
        Failure::Usage(match cause.kind() {
            io::ErrorKind::NotFound => format!(
                "there is no file or folder {}; to test one workflow, name it with --workflow",
                path.display()
            ),
            cause => format!("cannot read {}: {cause}", path.display()),
        })
    })?;
    let inside = project.canonicalize().ok();
    if inside.as_ref() == Some(&found) {
        return Ok(ScenarioFiles::FOLDER.to_owned());
    } else if found.join("interlock.yaml").exists() {
        let problem = format!(
            "{} is another project; name it with --project",
            path.display()
        );
        return Err(Failure::Usage(problem));
    }
    let inside = inside.and_then(|project| found.strip_prefix(project).ok());
    Ok(inside.unwrap_or(&found).to_string_lossy().into_owned())
}

pub async fn save(context: &Context, args: SaveArgs) -> Outcome {
    let (project, id) = (sound_project(context)?, args.id.to_string());
    let history: HistoryView = context.get(&["runs", &id, "history"], &()).await?;
    let files: DefinitionsView = context.get(&["runs", &id, "definitions"], &()).await?;
    let cannot = |cause: &dyn std::error::Error| {
        Failure::Usage(format!("run {id} cannot be saved as a case: {cause}"))
    };
    let plan = Catalogue::restore(&files.catalogue)
        .and_then(|catalogue| Plan::restore(&files.workflow, catalogue));
    let recording = Recording {
        id: args.id,
        plan: plan.map_err(|cause| cannot(&cause))?,
        events: history
            .events
            .into_iter()
            .map(|it| (it.at, it.event))
            .collect(),
    };
    let saved = scenario::save(
        &recording,
        &project.checked,
        args.name.as_deref(),
        args.real_data,
    )
    .map_err(|cause| cannot(&cause))?;
    let path = match args.out {
        Some(path) => path,
        None => usual_place(context, &recording)?,
    };
    NewFile::at(&path)?.keep_with(saved.text.as_bytes())?;
    let result = SavedCase {
        file: path.display().to_string(),
        replaced: saved.replaced,
        kept: saved.kept,
        fails_today: saved.fails_today,
    };
    context.print(&result, || result.page(&context.hints))
}

fn usual_place(context: &Context, recording: &Recording) -> Result<PathBuf, Failure> {
    let folder = context.folders.project().join(ScenarioFiles::FOLDER);
    let folder = folder.strip_prefix(".").unwrap_or(&folder);
    std::fs::create_dir_all(folder).map_err(Failure::io(format!("make {}", folder.display())))?;
    let name = (recording.plan.name).replace(|it: char| !it.is_alphanumeric() && it != '_', "-");
    Ok(folder.join(format!("{name}-{}.yaml", recording.id)))
}
