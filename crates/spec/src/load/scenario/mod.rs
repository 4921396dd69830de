//! Loads a scenario file. After a finding it goes on with whatever it has, since no case is run then.

mod decisions;
mod expect;
mod replies;

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::{Map, RunId, Time, Value};

use crate::expr::shortened;
use crate::grammar::{self, SCENARIOS};
use crate::report::Report;
use crate::rules::{
    missing_key, repeated_name, too_large, unfit_case, unknown_tool, unknown_workflow, wrong_value,
};
use crate::yaml::Node;
use crate::{Case, Checked, Placed, Plan, Replies, Settings, Tool};

const MAX_CASES: usize = 1000;
/// 2027-01-01, so that no case depends on the day on which it is run.
const DEFAULT_NOW: i64 = 1_798_761_600_000;

/// Where each line of a text begins.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at + 1).collect())
    }

    pub fn at(&self, node: &Node) -> usize {
        1 + self.0.partition_point(|start| *start <= node.key.start)
    }
}

struct Loader<'a> {
    report: &'a mut Report,
    project: &'a Checked,
    lines: Lines,
}

pub(crate) fn scenarios(report: &mut Report, project: &Checked) -> Vec<Case> {
    let file = grammar::read(report, &SCENARIOS);
    let mut loader = Loader {
        lines: Lines::of(&report.text()),
        report,
        project,
    };
    loader.check_blanks(&file);
    let shared = Arc::new(loader.replies(&file, &Replies::new()));
    let cases = loader.case_nodes(&file).iter();
    (cases.filter_map(|case| loader.case(case, &file, &shared))).collect()
}

impl Loader<'_> {
    /// Between braces, `paid: 1,000` is `paid: 1` and a field named `000`.
    fn check_blanks(&mut self, node: &Node) {
        let fields = node.entries().iter().map(|(_, field)| field);
        for inner in fields.chain(node.items()) {
            if inner.is_blank() {
                let help = "write `null` for none; write numbers without commas, and put text that has one in quotes";
                wrong_value::report(self.report, inner, "this has no value", help);
            }
            self.check_blanks(inner);
        }
    }

    fn case_nodes<'n>(&mut self, file: &'n Node) -> &'n [Node] {
        let cases = file.items_of("cases");
        let list = file.get("cases").filter(|list| !list.is_broken());
        if let Some(list) = list.filter(|_| cases.is_empty()) {
            self.missing(
                list,
                "this file has no cases",
                "add one, or remove the file",
            );
        }
        if let Some(extra) = cases.get(MAX_CASES) {
            let message = format!("this file has more than the limit of {MAX_CASES} cases");
            (self.report.add(&too_large::RULE, extra.place(), message)).help("split it");
            return &[];
        }
        let mut seen = BTreeMap::new();
        for node in cases.iter().filter_map(|case| case.get("name")) {
            let first = node.text().and_then(|name| seen.insert(name, node.place()));
            if let Some(first) = first {
                (self.report)
                    .add(
                        &repeated_name::RULE,
                        node.place(),
                        "two cases have this name",
                    )
                    .also(first, "the other")
                    .help("rename one of them");
            }
        }
        cases
    }

    fn case(&mut self, case: &Node, file: &Node, shared: &Arc<Replies>) -> Option<Case> {
        if case.is_broken() {
            return None;
        }
        let get = |key| case.get(key).or(file.get(key));
        let text = |key| get(key)?.text().map(str::to_owned);
        for key in ["workflow", "subject"] {
            if get(key).is_none() {
                let help = "add it to the case, or at the top of the file for all its cases";
                self.missing(case, &format!("a case needs `{key}`"), help);
            }
        }
        let replies = self.replies(case, shared);
        let now = get("now").and_then(|node| self.time(node));
        let run_id = case.get("run_id").and_then(|node| self.run_id(node));
        let plan = self.version(get("workflow")?, get("version"))?;
        self.check_afters(case, &plan);
        if !case.has("workflow") {
            self.check_afters(file, &plan);
        }
        let inputs = Vec::from_iter([case, file].iter().filter_map(|node| node.get("input")));
        let settings = self.project.settings.as_ref();
        Some(Case {
            file: self.report.path().to_owned(),
            line: self.lines.at(case),
            name: case.text_of("name").unwrap_or_default().to_owned(),
            input: self.input(&inputs, case, &plan),
            subject: text("subject").unwrap_or_default(),
            tier: text("tier"),
            session: text("session"),
            caller: text("caller").unwrap_or("job".into()),
            roles: get("roles").map(names).unwrap_or_default(),
            proposed: get("proposed").and_then(flag).unwrap_or(false),
            now: now.unwrap_or(Time::from_millis(DEFAULT_NOW)),
            run_id,
            lock_timeout: settings.unwrap_or(&Settings::default()).lock_timeout,
            backends: settings.map(|it| it.backends.clone()).unwrap_or_default(),
            given: (case.get("given").map(|node| self.given(node, &plan))).unwrap_or_default(),
            replies,
            shared_replies: shared.clone(),
            decisions: self.decisions(case, &plan),
            expect: self.expected(case.get("expect")?, &plan),
            plan,
        })
    }

    /// Each of `layers` is laid over the next.
    fn input(&mut self, layers: &[&Node], owner: &Node, plan: &Plan) -> Value {
        let values = layers.iter().rev().map(|layer| layer.value());
        let input = values.fold(Map::new().into(), |base, layer| overlaid(&base, &layer));
        plan.input.accept(&input).unwrap_or_else(|faults| {
            if layers.iter().all(|layer| is_whole(layer)) {
                let what = format!("{} cannot take this input", plan.name);
                let places = [layers, &[owner]].concat();
                let help = "a run with such input is never started; correct it";
                unfit_case::report_fields(self.report, &places, &faults, &what, help);
            }
            input
        })
    }

    fn workflow(&mut self, node: &Node) -> Option<Arc<Plan>> {
        let (name, plans) = (node.text()?, self.project.workflows());
        let found = plans.get(name);
        if found.is_none() {
            let help = (self.report).suggest(name, "workflows", plans.keys().copied());
            let message = format!("there is no workflow `{}`", shortened(name));
            (self
                .report
                .add(&unknown_workflow::RULE, node.place(), message))
            .help(help);
        }
        found.copied().cloned()
    }

    fn version(&mut self, workflow: &Node, version: Option<&Node>) -> Option<Arc<Plan>> {
        let stable = self.workflow(workflow)?;
        if stable.child_only {
            let message = format!("`{}` is `child_only`, so no case can start it", stable.name);
            let help = "name a workflow that runs it";
            unfit_case::report(self.report, workflow.place(), &message, help);
            return None;
        }
        let Some(node) = version else {
            return Some(stable);
        };
        let (version, plans) = (node.text()?, self.project.versions.get(&stable.name)?);
        let found = plans.iter().find(|plan| plan.version == version);
        if found.is_none() {
            let known = crate::expr::listed(plans.iter().map(|plan| &plan.version));
            let message = format!("{} has no version `{}`", stable.name, shortened(version));
            let help = format!("name one of {known}, or leave `version` out");
            unfit_case::report(self.report, node.place(), &message, &help);
        }
        found.cloned()
    }

    /// `node` is the value under the tool's name.
    fn tool(&mut self, name: &str, node: &Node) -> Option<Arc<Tool>> {
        let tools = &self.project.catalogue.as_ref()?.tools;
        if !tools.contains_key(name) {
            let help = (self.report).suggest(name, "tools", tools.keys().map(String::as_str));
            let message = format!("there is no tool `{}`", shortened(name));
            (self
                .report
                .add(&unknown_tool::RULE, node.key.clone(), message))
            .help(help);
        }
        tools.get(name).cloned()
    }

    /// A day begins at midnight in UTC.
    fn time(&mut self, node: &Node) -> Option<Time> {
        let text = node.text()?;
        let time = (text.parse()).or_else(|_| format!("{text}T00:00:00Z").parse());
        if time.is_err() {
            let help = "give a day such as 2027-01-03, or a time with its zone, such as 2027-01-03T10:00:00Z";
            wrong_value::report(self.report, node, "this is not a time", help);
        }
        time.ok()
    }

    fn run_id(&mut self, node: &Node) -> Option<RunId> {
        let id = node.text()?.parse::<RunId>();
        if let Err(problem) = &id {
            let message = format!("this is {problem}");
            wrong_value::report(
                self.report,
                node,
                &message,
                "correct it, or remove `run_id`",
            );
        }
        id.ok()
    }

    fn missing(&mut self, node: &Node, message: &str, help: &str) {
        (self.report.add(&missing_key::RULE, node.place(), message)).help(help);
    }

    fn placed<T>(&self, node: &Node, value: T) -> Placed<T> {
        let line = self.lines.at(node);
        Placed { line, value }
    }
}

/// Objects are merged field by field, and anything else is replaced.
fn overlaid(base: &Value, layer: &Value) -> Value {
    let (Some(base), Some(layer)) = (base.as_map(), layer.as_map()) else {
        return layer.clone();
    };
    let mut merged = base.clone();
    for (key, value) in layer {
        let under = merged.entry(key.clone()).or_default();
        *under = overlaid(under, value);
    }
    merged.into()
}

/// Whether neither it nor a field of it has drawn an error already.
fn is_whole(node: &Node) -> bool {
    !node.is_broken() && node.entries().iter().all(|(_, field)| !field.is_broken())
}

fn names(list: &Node) -> Vec<String> {
    let names = list.items().iter().filter_map(Node::text);
    names.map(str::to_owned).collect()
}

fn flag(node: &Node) -> Option<bool> {
    node.value().as_bool()
}
