//! Writing a recorded run as a case.
//!
//! The first draft has all that the run heard. Then each detail is left out, and each personal value
//! replaced, if the case still passes without it. So no guess about what matters can be wrong.

mod details;
mod draft;
mod personal;
mod scribe;
mod stand_ins;
mod transcript;
mod yaml;

use std::sync::Arc;

use interlock_core::{RunId, Time};
use interlock_dag::{Event, Status};
use interlock_spec::{Checked, MAX_FILE_BYTES, Plan, SourceFile, check_scenarios};

use self::details::Details;
use self::draft::Draft;
use self::personal::Personal;
use self::stand_ins::StandIns;
use super::{Coverage, run_case};

pub struct Recording {
    pub id: RunId,
    /// The one that the run began with.
    pub plan: Arc<Plan>,
    pub events: Vec<(Time, Event)>,
}

#[derive(Debug)]
pub struct Saved {
    pub text: String,
    /// The fields whose values all have stand-ins.
    pub replaced: Vec<String>,
    /// The personal fields of which a real value is left.
    pub kept: Vec<String>,
    /// Why it fails under the project's files, which are no longer those of the run.
    pub fails_today: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unsaveable {
    #[error("its history does not begin with its start")]
    NoStart,
    #[error(
        "it is still running; save it once it waits or has ended, or after `interlock resume` if it was cut off"
    )]
    Running,
    #[error("its replies pass the limit of 1 MiB for a scenario file")]
    TooLarge,
    #[error(
        "no case gives its outcome, as when `tools.yaml` or a backend's address changed while it ran: {0}"
    )]
    Unrepeatable(String),
}

/// `project` is today's, and has passed its check. With `real_data`, no value gets a stand-in.
pub fn save(
    recording: &Recording,
    project: &Checked,
    name: Option<&str>,
    real_data: bool,
) -> Result<Saved, Unsaveable> {
    let transcript = scribe::transcribe(recording).ok_or(Unsaveable::NoStart)?;
    if transcript.view.status == Status::Running {
        return Err(Unsaveable::Running);
    }
    let workflow = &recording.plan.name;
    let stable = project.plans.as_ref().and_then(|it| it.get(workflow));
    let mut versions = project.versions.get(workflow).into_iter().flatten();
    let has_version = |plan: &Arc<Plan>| plan.version == recording.plan.version;
    let mut draft = Draft {
        recording,
        transcript: &transcript,
        name,
        names_version: versions.any(has_version) && !stable.is_some_and(has_version),
        details: Details::ALL,
        stand_ins: StandIns::default(),
    };
    let then = as_it_was(project, &recording.plan);
    // The run's own files settle what the case says, unless a tightened tool is what stopped it.
    let settled = [&then, project].into_iter().find_map(|files| {
        draft.details = simplest(&mut draft, files)?;
        Some(files)
    });
    let Some(files) = settled else {
        draft.details = Details::ALL;
        let text = draft.text();
        return Err(match text.len() > MAX_FILE_BYTES {
            true => Unsaveable::TooLarge,
            false => Unsaveable::Unrepeatable(fault(text, &then).unwrap_or_default()),
        });
    };
    // A field may have been marked only since.
    let plans = Vec::from_iter([&recording.plan].into_iter().chain(stable).map(Arc::as_ref));
    let catalogues = [&recording.plan.catalogue]
        .into_iter()
        .chain(&project.catalogue);
    let catalogues = Vec::from_iter(catalogues.map(Arc::as_ref));
    let personal = Personal::of(&transcript, &plans, &catalogues).within(&draft.values());
    if !real_data {
        draft.stand_ins = personal.stand_ins(|stand_ins| {
            draft.stand_ins = stand_ins.clone();
            fault(draft.text(), files).is_none()
        });
    }
    let (replaced, kept) = personal.fields(&draft.stand_ins);
    let text = format!("{}{}", heading(&kept), draft.text());
    if text.len() > MAX_FILE_BYTES {
        return Err(Unsaveable::TooLarge);
    }
    Ok(Saved {
        fails_today: fault(text.clone(), project),
        text,
        replaced,
        kept,
    })
}

/// The fewest details with which the case passes.
fn simplest(draft: &mut Draft, files: &Checked) -> Option<Details> {
    let mut passes = |details| {
        draft.details = details;
        fault(draft.text(), files).is_none()
    };
    if passes(Details::NONE) {
        return Some(Details::NONE);
    }
    let mut needed = Some(Details::ALL).filter(|all| passes(*all))?;
    for leave_out in Details::OMISSIONS {
        needed = Some(leave_out(needed))
            .filter(|it| passes(*it))
            .unwrap_or(needed);
    }
    Some(needed)
}

fn as_it_was(project: &Checked, plan: &Arc<Plan>) -> Checked {
    let (mut plans, mut versions) = (project.plans.clone(), project.versions.clone());
    (plans.get_or_insert_default()).insert(plan.name.clone(), plan.clone());
    versions.insert(plan.name.clone(), vec![plan.clone()]);
    Checked {
        diagnostics: Vec::new(),
        settings: project.settings.clone(),
        catalogue: Some(plan.catalogue.clone()),
        plans,
        versions,
    }
}

/// The first thing wrong with a case, if it does not pass.
fn fault(text: String, project: &Checked) -> Option<String> {
    let path = String::new();
    let cases = match check_scenarios(&SourceFile { path, text }, project) {
        Ok(cases) => cases,
        Err(found) => {
            return Some(
                found
                    .first()
                    .map(|it| it.message.clone())
                    .unwrap_or_default(),
            );
        }
    };
    let mut reports = cases
        .iter()
        .map(|case| run_case(case, &mut Coverage::default()));
    let first = reports.find_map(|report| report.failures.into_iter().next())?;
    Some(format!(
        "{}: expected {}, but got {}",
        first.what, first.expected, first.happened
    ))
}

fn heading(kept: &[String]) -> String {
    let mut heading =
        "# Saved from a real run. Look for customers' data in it before you commit it.\n"
            .to_owned();
    if !kept.is_empty() {
        let fields = yaml::list_of(kept);
        heading += &format!("# These personal fields hold real values: {fields}\n");
    }
    heading
}
