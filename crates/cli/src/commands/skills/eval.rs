//! `skills eval`: routing against labelled messages.

use std::collections::BTreeMap;

use interlock_runtime::{Route, RouteDecision};
use interlock_spec::Skills;
use serde::{Deserialize, Serialize};

use super::route::each_route;
use super::{messages, project};
use crate::commands::{Context, Outcome};
use crate::failure::Failure;
use crate::print::{Page, Reader};

const NONE: &str = "none";
const SHAPE: &str = r#"{"text": "where is my order", "skill": "order-query"}"#;

#[derive(Deserialize)]
struct Case {
    text: String,
    /// It may be null, but not absent.
    #[serde(deserialize_with = "Option::deserialize")]
    skill: Option<String>,
    source: Option<String>,
}

#[derive(Default, Serialize)]
struct Report {
    #[serde(flatten)]
    all: Rates,
    sources: BTreeMap<String, Rates>,
    /// The commonest first.
    confusions: Vec<Confusion>,
    note: Option<String>,
}

#[derive(Default, Serialize)]
struct Rates {
    lines: u32,
    /// The lines that are for some skill.
    in_scope: u32,
    found: u32,
    asked: u32,
    false_writes: u32,
    /// Of the lines in scope. Null without any.
    found_rate: Option<f64>,
    /// Of all lines.
    false_write_rate: f64,
}

#[derive(Serialize)]
struct Confusion {
    expected: String,
    decision: RouteDecision,
    /// For a match.
    skill: Option<String>,
    is_false_write: bool,
    count: u32,
    /// The first such line.
    example: String,
}

pub async fn eval(context: &Context, path: &str, tier: &str) -> Outcome {
    let project = project(context)?;
    let skills = project.skills();
    let cases = messages::read(path, SHAPE, |case: &Case| {
        match case
            .skill
            .as_ref()
            .filter(|it| *it != NONE && !skills.contains_key(*it))
        {
            Some(name) => Err(format!(
                "there is no skill `{name}`; name one that `interlock skills list` shows, or `{NONE}`"
            )),
            None => messages::check_length(&case.text),
        }
    })?;
    if cases.is_empty() {
        return Err(Failure::Usage(format!(
            "{path} has no lines; each is an object such as {SHAPE}"
        )));
    }
    let texts: Vec<_> = cases.iter().map(|it| it.text.as_str()).collect();
    let mut routes = Vec::new();
    each_route(context, &project, &texts, tier, |route| {
        routes.push(route);
        Ok(Reader::Listening)
    })
    .await?;
    let mut report = Report::default();
    (cases.iter().zip(routes)).for_each(|(case, route)| report.add(skills, case, route));
    report
        .confusions
        .sort_by_key(|it| std::cmp::Reverse(it.count));
    context.print(&report, || report.page())
}

impl Report {
    fn add(&mut self, skills: &Skills, case: &Case, route: Route) {
        let expected = case.skill.as_ref().filter(|it| skills.contains_key(*it));
        let best = route.candidates.first().map(|it| &it.skill);
        let matched = best.filter(|_| route.decision == RouteDecision::Match);
        let is_write = matched
            .and_then(|it| skills.get(it)?.workflow.as_ref())
            .is_some();
        let is_false_write = is_write && matched != expected;

        let source = (case.source.clone()).map(|it| self.sources.entry(it).or_default());
        for rates in source.into_iter().chain([&mut self.all]) {
            rates.lines += 1;
            rates.in_scope += u32::from(expected.is_some());
            rates.found += u32::from(expected.is_some() && matched == expected);
            rates.asked += u32::from(route.decision == RouteDecision::Ask);
            rates.false_writes += u32::from(is_false_write);
            let share = |part, whole| f64::from(part) / f64::from(whole);
            rates.found_rate = (rates.in_scope > 0).then(|| share(rates.found, rates.in_scope));
            rates.false_write_rate = share(rates.false_writes, rates.lines);
        }
        if matched != expected {
            self.confuse(Confusion {
                expected: expected.map_or(NONE, String::as_str).to_owned(),
                decision: route.decision,
                skill: matched.cloned(),
                is_false_write,
                count: 1,
                example: case.text.clone(),
            });
        }
        self.note = self.note.take().or(route.note);
    }

    fn confuse(&mut self, new: Confusion) {
        let is_same = |it: &&mut Confusion| {
            (&it.expected, it.decision, &it.skill) == (&new.expected, new.decision, &new.skill)
        };
        match self.confusions.iter_mut().find(is_same) {
            Some(same) => same.count += 1,
            None => self.confusions.push(new),
        }
    }

    fn page(&self) -> Page {
        let columns = |[source, lines, found, false_writes, asked]: [&str; 5]| {
            format!("{source:20}  {lines:>6}  {found:>20}  {false_writes:>14}  {asked:>6}")
        };
        let mut page = Page::of_line(columns([
            "SOURCE",
            "LINES",
            "FOUND",
            "FALSE WRITES",
            "ASKED",
        ]));
        let sources = self.sources.iter().map(|(name, it)| (name.as_str(), it));
        for (source, it) in sources.chain([("(all)", &self.all)]) {
            let found = it.found_rate.map_or("-".to_owned(), |rate| {
                format!("{:.1}% ({} of {})", 100.0 * rate, it.found, it.in_scope)
            });
            let false_writes = format!("{:.1}% ({})", 100.0 * it.false_write_rate, it.false_writes);
            let (lines, asked) = (it.lines.to_string(), it.asked.to_string());
            page.line(columns([source, &lines, &found, &false_writes, &asked]));
        }
        let columns = |[count, expected, got, example]: [&str; 4]| {
            format!("{count:>5}  {expected:18}  {got:24}  {example}")
        };
        if !self.confusions.is_empty() {
            page.heading(columns(["LINES", "EXPECTED", "GOT", "FOR EXAMPLE"]));
        }
        for it in &self.confusions {
            let got = match &it.skill {
                Some(skill) if it.is_false_write => format!("{skill} (a write)"),
                Some(skill) => skill.clone(),
                None => format!("({})", it.decision),
            };
            page.line(columns([
                &it.count.to_string(),
                &it.expected,
                &got,
                &it.example,
            ]));
        }
        page
    }
}
