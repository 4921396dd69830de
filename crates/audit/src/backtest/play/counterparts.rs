//! Which of a recorded run's limits are the same under other files, whatever they are called now.

use interlock_dag::shared::BudgetId;
use interlock_dag::tool_rule;
use interlock_spec::{Limit, Plan, StepKind, Template};

/// The budget that counts under `new` what `budget` counted under `old`. Only `max` may differ.
pub(super) fn same_budget(budget: &BudgetId, old: &Plan, new: &Plan) -> Option<BudgetId> {
    let [kind, workflow, step] = &budget.rule[..] else {
        // A tool's limit is known by what it counts.
        return Some(budget.clone());
    };
    let (old, new) = (old.member(workflow)?, new.member(workflow)?);
    let (_, limit) = limits(old).find(|(id, _)| id == step)?;
    let counts = terms(limit, new);
    let successor = match limits(new).find(|(id, _)| id == step) {
        Some((id, limit)) => (terms(limit, old) == counts).then_some(id),
        None => {
            let place = renamed(old, new, &counts).position(|id| id == step)?;
            renamed(new, old, &counts).nth(place)
        }
    };
    Some(BudgetId {
        rule: [kind, workflow, successor?].map(str::to_owned).into(),
        per: budget.per.clone(),
    })
}

/// The `max` of each limit that counts on this budget.
pub(super) fn maxima<'a>(budget: &BudgetId, plan: &'a Plan) -> Vec<&'a str> {
    let home = (budget.rule.get(1)).and_then(|name| plan.member(name));
    let of_steps = home.into_iter().flat_map(limits);
    let of_steps =
        of_steps.filter(|(id, _)| matches!(&budget.rule[..], [_, _, step] if step == id));
    let tool = (budget.rule.get(1)).and_then(|name| plan.catalogue.tools.get(name));
    let of_tool = tool.into_iter().flat_map(|tool| {
        let requires = tool.requires().iter();
        let limits = requires.filter_map(|entry| entry.limit.as_ref());
        limits.filter(|limit| tool_rule(&tool.name, limit) == budget.rule)
    });
    let limits = of_steps.map(|(_, limit)| limit).chain(of_tool);
    limits.map(|limit| limit.max.canonical()).collect()
}

fn limits(plan: &Plan) -> impl Iterator<Item = (&str, &Limit)> {
    let own = plan
        .steps
        .iter()
        .filter(|step| plan.children_around(&step.id).next().is_none());
    own.filter_map(|step| match &step.kind {
        StepKind::Limit(limit) => Some((step.id.as_str(), limit)),
        _ => None,
    })
}

/// The limits with these terms whose ids `other` lacks.
fn renamed<'a>(plan: &'a Plan, other: &Plan, counts: &str) -> impl Iterator<Item = &'a str> {
    let found = limits(plan).filter(|(id, _)| !other.index.contains_key(*id));
    let found = found.filter(|(_, limit)| terms(limit, other) == counts);
    Vec::from_iter(found.map(|(id, _)| id)).into_iter()
}

/// What it counts, without the names of steps that `other` lacks, since those may be renamed.
fn terms(limit: &Limit, other: &Plan) -> String {
    let plain = |template: &Template| {
        let steps = template.steps().iter().rev();
        let gone = steps.filter(|step| !other.index.contains_key(*step));
        gone.fold(template.canonical().to_owned(), |text, step| {
            text.replace(&format!("steps.{step}"), "steps.?")
        })
    };
    let (per, sum) = (plain(&limit.per), limit.sum.as_ref().map(plain));
    format!("{per:?} {sum:?} {:?}", limit.window)
}
