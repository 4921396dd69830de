//! `skills list`, which needs no store.

use std::collections::BTreeSet;

use interlock_spec::Skill;
use serde::Serialize;

use super::project;
use crate::commands::{Context, Outcome};
use crate::print::Page;

const SHOWN_OF_DESCRIPTION: usize = 72;

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    description: &'a str,
    path: &'a str,
    origin: &'a str,
    version: Option<&'a str>,
    workflow: Option<&'a str>,
    tools: Vec<&'a str>,
    /// Null for every tier.
    tiers: Option<&'a BTreeSet<String>>,
}

pub fn list(context: &Context) -> Outcome {
    let project = project(context)?;
    let skills: Vec<_> = project.skills().values().map(|it| listed(it)).collect();
    context.print(&skills, || {
        let mut page = Page::of_line(columns(["SKILL", "VERSION", "ORIGIN", "DESCRIPTION"]));
        for skill in &skills {
            let (version, brief) = (skill.version.unwrap_or("-"), brief(skill.description));
            page.line(columns([skill.name, version, skill.origin, &brief]));
        }
        page
    })
}

fn listed(skill: &Skill) -> Listed<'_> {
    Listed {
        name: &skill.name,
        description: &skill.description,
        path: &skill.path,
        origin: &skill.origin,
        version: skill.version.as_deref(),
        workflow: skill.workflow.as_deref(),
        tools: (skill.tools.iter().map(|it| it.tool.tool().name.as_str())).collect(),
        tiers: skill.tiers.as_ref(),
    }
}

fn columns([name, version, origin, description]: [&str; 4]) -> String {
    format!("{name:24}  {version:8}  {origin:10}  {description}")
}

fn brief(description: &str) -> String {
    let line = Vec::from_iter(description.split_whitespace()).join(" ");
    match line.char_indices().nth(SHOWN_OF_DESCRIPTION) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
