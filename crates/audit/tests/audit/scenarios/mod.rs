//! Scenario files: reading them, playing them, and saving runs as them.

mod children;
mod coverage;
mod files;
mod playing;
mod saving;
mod shipped;
mod waiting;

use interlock_audit::scenario::{CaseReport, Coverage, run_case};
use interlock_spec::{Checked, SourceFile, Sources, check, check_scenarios};

const HEAD: &str = "workflow: swap
subject: u1
input: { id: A1, amount: 5 }
replies:
  order: { result: { owner: u1, left: 400 } }
  risk: { result: { level: low } }
  page: {}
  take: {}
  give: {}
  pay: {}
cases:
  - name: it
";
const PAID: &str = "expect: { status: completed, writes: [pay: { id: A1, amount: 5 }] }";
const RISKY: &str = "replies: { risk: { result: { level: high } } }";

fn file(path: &str, text: &str) -> SourceFile {
    let (path, text) = (path.into(), text.into());
    SourceFile { path, text }
}

fn sources() -> Sources {
    Sources {
        settings: file(
            "interlock.yaml",
            "backends: { shop: { url: 'http://127.0.0.1' } }",
        ),
        tools: Some(file("tools.yaml", include_str!("tools.yaml"))),
        workflows: vec![file("workflows/swap.yaml", include_str!("workflow.yaml"))],
    }
}

fn checked(sources: &Sources) -> Checked {
    let checked = check(sources);
    assert!(checked.plans.is_some(), "{:#?}", checked.diagnostics);
    checked
}

fn project() -> &'static Checked {
    static PROJECT: std::sync::LazyLock<Checked> = std::sync::LazyLock::new(|| checked(&sources()));
    &PROJECT
}

/// A file of one case, whose first line is the 13th.
fn with_case(lines: &[&str]) -> String {
    let lines = lines.iter().map(|line| format!("    {line}\n"));
    format!("{HEAD}{}", String::from_iter(lines))
}

fn run(text: &str, project: &Checked, coverage: &mut Coverage) -> Vec<CaseReport> {
    let cases = check_scenarios(&file("cases.yaml", text), project);
    let cases = cases.unwrap_or_else(|found| panic!("{found:#?}\n{text}"));
    cases.iter().map(|case| run_case(case, coverage)).collect()
}

/// Each as `line: what: expected / happened`.
fn failures(lines: &[&str]) -> Vec<String> {
    let report = run(&with_case(lines), project(), &mut Coverage::default()).remove(0);
    assert_eq!(report.passed, report.failures.is_empty());
    let failures = report.failures.iter();
    let told = failures.map(|it| {
        format!(
            "{}: {}: {} / {}",
            it.line, it.what, it.expected, it.happened
        )
    });
    told.collect()
}

#[track_caller]
fn passes(lines: &[&str]) {
    assert_eq!(failures(lines), [""; 0]);
}

#[track_caller]
fn fails(lines: &[&str], beginning: &str) {
    let found = failures(lines);
    assert!(
        found.first().is_some_and(|it| it.starts_with(beginning)),
        "{found:#?}"
    );
}
