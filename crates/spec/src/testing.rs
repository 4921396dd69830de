//! A small project for tests to add to. The examples in docs/checks.md are set in it too.

use std::sync::Arc;

use crate::rules::Example;
use crate::{CheckedSkills, Diagnostic, Plan, SkillFile, SourceFile, Sources, check, check_skills};

pub const SETTINGS: &str = "backends: { shop: { url: 'https://shop.example' } }
mcp_servers: { desk: { command: [desk] } }
";

pub const TOOLS: &str = r#"order.get:
  effect: read
  http: { backend: shop, method: GET, path: "/orders/{id}" }
  input:
    id: { type: string }
  output:
    customer: { type: string }
    total: { type: number }
    state: { enum: [open, sent] }

profile.get:
  effect: read
  function: profile

order.cancel:
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{id}/cancel" }
  input:
    id: { type: string }
  lock: order:${{ args.id }}
  requires:
    - call: order.get
      same: [id]
      holds: result.customer == caller.subject

credit.grant:
  effect: write
  http: { backend: shop, method: POST, path: /credits }
  input:
    amount: { type: number }
  lock: customer:${{ caller.subject }}
  requires:
    - approved_by: finance

note.add:
  effect: write
  http: { backend: shop, method: POST, path: /notes }
  input:
    text: { type: string, optional: true }
  output:
    note_id: { type: string }
  lock: customer:${{ caller.subject }}
  requires: []
"#;

pub const HEADING: &str = "name: example
version: 1.0.0
input:
  id: { type: string }
  ids: { type: array, items: { type: string } }
  amount: { type: number }
";

/// Steps for tests to build on: a read, a gate on it, and the write that requires the read.
pub const GET: &str = "- { id: order, call: order.get, with: { id: '${{ input.id }}' } }\n";
pub const CONFIRM: &str = "- { id: agreed, confirm: {} }\n";
pub const OWNER: &str = "- { id: owner, gate: steps.order.customer == caller.subject }\n";
pub const CANCEL: &str = "- { id: cancel, call: order.cancel, with: { id: '${{ input.id }}' } }\n";

pub fn file(path: &str, text: &str) -> SourceFile {
    let (path, text) = (path.to_owned(), text.to_owned());
    SourceFile { path, text }
}

/// The project with more tools, and with a workflow of these steps if there are any.
pub fn project(tools: &str, steps: &str) -> Sources {
    let workflow = format!("{HEADING}steps:\n{steps}");
    let workflow = file("workflows/example.yaml", &workflow);
    Sources {
        settings: file("interlock.yaml", SETTINGS),
        tools: Some(file("tools.yaml", &format!("{TOOLS}\n{tools}"))),
        workflows: (!steps.is_empty())
            .then_some(workflow)
            .into_iter()
            .collect(),
    }
}

pub fn project_of(example: &Example) -> Sources {
    match example {
        Example::Settings(text) => configured(text),
        Example::Steps(steps) => project("", steps),
        Example::Tool(tool) => project(tool, ""),
        Example::Workflow(text) => with_workflow(text),
        Example::Family(steps, child) => {
            let mut sources = project("", steps);
            sources.workflows.push(file("workflows/child.yaml", child));
            sources
        }
        Example::Skills(_) | Example::Scenario(_) => project(PAGE, GET),
    }
}

/// A notification, for the examples of skills.
pub const PAGE: &str = "support.page:
  effect: notify
  http: { backend: shop, method: POST, path: /pages }
";

pub fn skills_of(example: &Example) -> Vec<SkillFile> {
    let Example::Skills(files) = example else {
        return Vec::new();
    };
    let file = |(folder, text): &(&str, &str)| {
        let text = text.replace("(501 lines)\n", &"Text.\n".repeat(501));
        SkillFile::new(format!("skills/{folder}/SKILL.md"), text)
    };
    files.iter().map(file).collect()
}

pub fn skills_in(sources: &Sources, files: &[SkillFile]) -> CheckedSkills {
    check_skills(files, &check(sources))
}

/// The project with more settings, and a workflow of one step.
pub fn configured(settings: &str) -> Sources {
    Sources {
        settings: file("interlock.yaml", &format!("{SETTINGS}{settings}")),
        ..project("", GET)
    }
}

pub fn with_workflow(text: &str) -> Sources {
    Sources {
        workflows: vec![file("workflows/example.yaml", text)],
        ..project("", "")
    }
}

pub fn with_settings(text: &str) -> Sources {
    Sources {
        settings: file("interlock.yaml", text),
        ..Sources::default()
    }
}

/// The codes of the findings, with spaces between.
pub fn codes_in(sources: &Sources) -> String {
    let checked = check(sources);
    let failed = checked.diagnostics.iter().any(Diagnostic::is_error);
    assert_eq!(checked.plans.is_none(), failed, "{:?}", checked.diagnostics);
    let codes: Vec<_> = checked.diagnostics.iter().map(|one| one.code).collect();
    codes.join(" ")
}

pub fn codes(steps: &str) -> String {
    codes_in(&project("", steps))
}

/// A tool named `t` with this effect, a required argument `id`, and further lines.
pub fn tool(effect: &str, lines: &[&str]) -> String {
    let http = "http: { backend: shop, method: POST, path: /t }";
    let input = "input: { id: { type: string }, note: { type: string, optional: true } }";
    let lines = lines.join("\n  ");
    format!("t:\n  effect: {effect}\n  {http}\n  {input}\n  {lines}\n")
}

/// A tool named `t` with the one argument `id`, further keys in its `http`, and further lines.
pub fn sending(effect: &str, keys: &str, lines: &[&str]) -> String {
    let http = format!("http: {{ backend: shop, method: POST, path: /t, {keys} }}");
    let lines = lines.join("\n  ");
    format!("t:\n  effect: {effect}\n  {http}\n  input: {{ id: {{ type: string }} }}\n  {lines}\n")
}

/// A write named `t` with these entries in `requires`.
pub fn requiring(entries: &str) -> String {
    tool("write", &["lock: all", &format!("requires: [{entries}]")])
}

pub fn tool_codes(tools: &str) -> String {
    codes_in(&project(tools, ""))
}

pub fn only_in(sources: &Sources) -> Diagnostic {
    let mut found = check(sources).diagnostics;
    assert_eq!(found.len(), 1, "{found:#?}");
    found.remove(0)
}

pub fn only(steps: &str) -> Diagnostic {
    only_in(&project("", steps))
}

/// The mend that the one finding offers.
pub fn help(steps: &str) -> String {
    only(steps).help.unwrap()
}

pub fn plan(tools: &str, steps: &str) -> Arc<Plan> {
    let checked = check(&project(tools, steps));
    assert_eq!(checked.diagnostics, []);
    checked.plans.unwrap()["example"].clone()
}

pub fn rendered(sources: &Sources) -> String {
    let found = check(sources).diagnostics;
    let shown: Vec<_> = found.iter().map(|one| one.render(sources, false)).collect();
    shown.join("\n\n")
}
