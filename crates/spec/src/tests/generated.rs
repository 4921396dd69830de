//! docs/checks.md and schemas/ are made from the code. To rewrite them:
//!
//!     UPDATE_GENERATED=1 cargo test -p interlock-spec generated

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::full_project;
use crate::report::Report;
use crate::rules::{Example, RULES, Rule};
use crate::testing::{HEADING, PAGE, TOOLS, file, project_of, skills_in, skills_of};
use crate::{
    SourceFile, check, check_scenarios, explain, scenario_schema, settings_schema, tools_schema,
    workflow_schema, yaml,
};

const INTRODUCTION: &str = "\
<!-- Made from crates/spec/src/rules/ by `UPDATE_GENERATED=1 cargo test -p interlock-spec generated`. -->

# Checks

`interlock check` applies these rules to a project, and so does every command that loads one. An error (`E`) keeps the
whole project from loading. A warning (`W`) does not. An error in a SKILL.md keeps only that skill from loading, with
those that need it, and `check` still exits with 1.

All findings come at once, with two exceptions. A file that is not valid YAML is read only up to the fault. And calls to
a tool that has an error are not judged until it is mended.

Where a finding shows a line of `interlock.yaml`, whatever may be a secret or an address is written as `*`.

A step's **ancestors** are the steps that it follows, directly or not. The rules from E040 on prove the order of a
workflow's writes. They do not prove that a gate tests the right thing: the tool's `requires` sees to that, at the write.
";

/// The codes that a rule's example draws, and the findings as they are shown.
fn findings(rule: &Rule) -> (Vec<&'static str>, Vec<String>) {
    let (mut sources, skills) = (project_of(&rule.example), skills_of(&rule.example));
    let mut found = check(&sources).diagnostics;
    found.extend(skills_in(&sources, &skills).diagnostics);
    if let Example::Scenario(text) = rule.example {
        let scenarios = file("scenarios/example.yaml", text);
        found.extend(check_scenarios(&scenarios, &check(&sources)).unwrap_err());
        sources.workflows.push(scenarios);
    }
    let shown = found.iter();
    (shown.map(|one| (one.code, one.render_with(&sources, &skills, false)))).unzip()
}

fn reference() -> String {
    let mut page = format!("{INTRODUCTION}\n| code | finding |\n|---|---|\n");
    for rule in RULES {
        let anchor = rule.code.to_lowercase();
        page += &format!("| [{}](#{anchor}) | {} |\n", rule.code, rule.title);
    }
    page += "\nThe examples are set in [the project at the end](#the-examples-project).\n";
    for rule in RULES {
        let (entry, message) = (explain(rule.code).unwrap(), findings(rule).1.join("\n\n"));
        page += &format!("\n## {}\n\n{entry}\n```text\n{message}\n```\n", rule.code);
    }
    page + &format!(
        "\n## The examples' project\n\nIts workflow begins:\n\n```yaml\n{HEADING}steps:\n```\n\n\
         Its `tools.yaml` has:\n\n```yaml\n{TOOLS}\n{PAGE}```\n"
    )
}

#[test]
fn the_files_are_fresh() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for (name, text) in [
        ("docs/checks.md", reference()),
        ("schemas/interlock.schema.json", settings_schema()),
        ("schemas/scenario.schema.json", scenario_schema()),
        ("schemas/tools.schema.json", tools_schema()),
        ("schemas/workflow.schema.json", workflow_schema()),
    ] {
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(root.join(name), &text).unwrap();
        }
        let kept = yaml::normalised(&fs::read_to_string(root.join(name)).unwrap());
        assert!(
            kept == text,
            "{name} is stale: run this test with UPDATE_GENERATED=1"
        );
    }
}

#[test]
fn each_example_draws_its_code_and_no_other() {
    for rule in RULES {
        assert_eq!(findings(rule).0, [rule.code]);
    }
}

#[test]
fn each_code_has_one_entry() {
    assert!(RULES.is_sorted_by(|a, b| a.code < b.code));
    assert!(explain("e044").unwrap().contains("races"));
    assert_eq!(explain("E999"), None);
}

fn as_json(file: &SourceFile) -> Value {
    let tree = yaml::parse(&mut Report::new(&file.path, &file.text));
    serde_json::from_str(&tree.value().to_string()).unwrap()
}

#[test]
fn the_schemas_accept_valid_files_and_refuse_unknown_keys() {
    let project = full_project();
    let in_tools = [
        "",
        "/http",
        "/retry",
        "/probe",
        "/requires/0",
        "/requires/1/or_approved_by",
    ];
    let in_tools = in_tools.map(|place| format!("/voucher.issue{place}"));
    let in_workflow = [
        "",
        "/steps/0",
        "/steps/3/limit",
        "/steps/4/approval",
        "/steps/4/approval/escalate",
        "/steps/5/undo",
    ];
    for (schema, file, places) in [
        (
            settings_schema(),
            &project.settings,
            &[
                "",
                "/backends/depot",
                "/versions/return",
                "/server",
                "/oidc",
                "/callbacks/ledger",
                "/chat/leads",
            ][..],
        ),
        (
            tools_schema(),
            project.tools.as_ref().unwrap(),
            &in_tools.each_ref().map(String::as_str),
        ),
        (workflow_schema(), &project.workflows[0], &in_workflow),
    ] {
        let validator = jsonschema::validator_for(&schema.parse().unwrap()).unwrap();
        validator.validate(&as_json(file)).unwrap();
        for place in places {
            let mut changed = as_json(file);
            changed.pointer_mut(place).unwrap()["colour"] = json!("red");
            assert!(!validator.is_valid(&changed), "{}: {place}", file.path);
        }
    }
}

#[test]
fn the_workflow_schema_wants_one_kind_in_a_step() {
    let validator = jsonschema::validator_for(&workflow_schema().parse().unwrap()).unwrap();
    let accepts =
        |step| validator.is_valid(&json!({"name": "a", "version": "1.0.0", "steps": [step]}));
    assert!(accepts(json!({"id": "a", "gate": true})));
    assert!(!accepts(json!({"id": "a"})));
    assert!(!accepts(json!({"id": "a", "gate": true, "let": 5})));
}

#[test]
fn the_tools_schema_wants_a_request_or_a_function() {
    let validator = jsonschema::validator_for(&tools_schema().parse().unwrap()).unwrap();
    let accepts = |tool| validator.is_valid(&json!({"t": tool}));
    let http = json!({"backend": "a", "method": "GET", "path": "/"});
    assert!(accepts(json!({"effect": "read", "function": "f"})));
    assert!(!accepts(json!({"effect": "read"})));
    assert!(!accepts(
        json!({"effect": "read", "function": "f", "http": http})
    ));
}
