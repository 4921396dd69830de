//! Backtests, of histories that a small engine makes with the real executor.

mod edits;
mod people;
mod random;
mod shared;
mod versions;
mod world;

use interlock_audit::backtest::{Backtest, Candidate, Measure, Survey, backtest};
use interlock_spec::{Checked, SourceFile, Sources, check};

const ORDER: &str = r#"
- { id: fetch, call: order, with: { id: "${{ input.id }}" }, refusal: Not found. }
- { id: mine, gate: steps.fetch.owner == caller.subject, refuse_as: fetch }
- { id: wanted, let: input.amount }
- { id: covered, gate: steps.wanted <= steps.fetch.left }"#;
const RISK: &str = r#"
- { id: score, call: risk, with: { id: "${{ input.id }}" } }
- { id: safe, gate: steps.score.level == 'low' }"#;
const DAILY: &str = r#"
- { id: daily, limit: { per: "${{ caller.subject }}", sum: "${{ steps.wanted }}", max: 600, window: 24h } }"#;
const REVIEW: &str = r#"
- { id: review, if: input.amount > 100, approval: { role: finance, expires: 5h } }"#;
const AGREE: &str = r#"
- { id: agree, if: caller.proposed, confirm: { expires: 3h } }"#;
const HOLD: &str = r#"
- { id: reserve, call: keep, with: { id: "${{ input.id }}" },
    undo: { call: reverse, with: { id: "${{ input.id }}" } } }"#;
const LINES: &str = r#"
- { id: lines, call: keep, for_each: "['a', 'b', 'b']", max: 3, with: { id: "${{ item }}" } }"#;
const PAY: &str = r#"
- { id: settle, call: pay, with: { id: "${{ input.id }}", amount: "${{ input.amount }}" } }"#;
const RECEIPT: &str = "\noutput: { receipt: \"${{ steps.settle.receipt }}\" }";

/// A step that calls `tool` on the input's id, with any further keys.
fn call(id: &str, tool: &str, more: &str) -> String {
    format!("\n- {{ id: {id}, call: {tool}, with: {{ id: \"${{{{ input.id }}}}\" }}, {more} }}")
}

#[derive(Clone)]
struct Files(Sources);

impl Files {
    /// With one workflow, `refund`.
    fn of(steps: &[&str]) -> Self {
        let sources = Sources {
            settings: file("backends: { shop: { url: 'http://127.0.0.1' } }\n"),
            tools: Some(file(include_str!("tools.yaml"))),
            workflows: Vec::new(),
        };
        Self(sources).and("refund", steps)
    }

    fn and(mut self, name: &str, steps: &[&str]) -> Self {
        let input = "input: { id: { type: string }, amount: { type: number } }";
        let text = format!(
            "name: {name}\nversion: 1.0.0\n{input}\nsteps:{}",
            steps.concat()
        );
        self.0.workflows.push(file(&text));
        self
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let files = self.0.workflows.iter_mut().chain(&mut self.0.tools);
        files
            .chain([&mut self.0.settings])
            .map(|file| &mut file.text)
    }

    #[track_caller]
    fn edit(&self, old: &str, new: &str) -> Self {
        let mut files = self.clone();
        assert!(files.texts().any(|text| text.contains(old)), "{old}");
        files
            .texts()
            .for_each(|text| *text = text.replace(old, new));
        files
    }

    #[track_caller]
    fn checked(&self) -> Checked {
        let checked = check(&self.0);
        let errors = checked.diagnostics.iter().filter(|it| it.is_error());
        assert_eq!(Vec::from_iter(errors.map(|it| &it.message)), [""; 0]);
        checked
    }

    #[track_caller]
    fn candidate(&self) -> Candidate {
        Candidate::new(&self.checked()).unwrap()
    }

    #[track_caller]
    fn backtest(&self, export: &str) -> Backtest {
        play(export, &self.candidate())
    }
}

fn file(text: &str) -> SourceFile {
    SourceFile {
        path: "file.yaml".into(),
        text: text.into(),
    }
}

fn play(export: &str, candidate: &Candidate) -> Backtest {
    let survey = Survey::of(export.as_bytes()).unwrap();
    backtest(export.as_bytes(), survey, candidate, &Measure::default()).unwrap()
}

/// Such as `2: completed > refused at daily`, where 2 is the run's place in its world.
fn changes(found: &Backtest) -> Vec<String> {
    let tell = |it: &interlock_audit::backtest::Change| {
        let step = it.rule.step.as_deref().unwrap_or("-");
        format!(
            "{}: {} > {} at {step}",
            world::place_of(it.run),
            it.before,
            it.after
        )
    };
    let mut changes = Vec::from_iter(found.changes());
    changes.sort_by_key(|it| it.run);
    changes.into_iter().map(tell).collect()
}

/// Such as `pay 2 300 > 1 100`.
fn sums(found: &Backtest) -> Vec<String> {
    let tell = |it: &interlock_audit::backtest::Sum| {
        let [before, after] = [it.before, it.after].map(|total| match total.sum {
            Some(sum) => format!("{} {sum}", total.writes),
            None => total.writes.to_string(),
        });
        let currency = String::from_iter(it.currency.iter().map(|it| format!(" {it}")));
        format!("{}{currency} {before} > {after}", it.tool)
    };
    found.sums.iter().map(tell).collect()
}

/// Such as `2 partial_count`.
fn assumed(found: &Backtest) -> Vec<String> {
    let tell = |it: &interlock_audit::backtest::Caveat| {
        let kind = &serde_json::to_value(it).unwrap()["kind"];
        format!("{} {}", it.runs, kind.as_str().unwrap())
    };
    found.assumed.iter().map(tell).collect()
}
