//! A skill's `permissions` cannot be kept.

use super::idle_name;
use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::load::{Access, Permission, SkillDraft, covers};
use crate::report::Report;
use crate::yaml::{Node, Span};
use crate::{Catalogue, Permit, Plan, StepIndex, StepKind, Tool};
use std::sync::Arc;

pub(crate) const RULE: Rule = Rule {
    code: "E066",
    weight: Weight::Unreadable,
    title: "A skill's `permissions` cannot be kept",
    what: "Each entry is `read:`, `write:` or `require_approval:` and a tool, or the part of \
        tools' names before a dot. Every read in `tools` needs a `read:`. Every notification \
        in `tools`, and every write and undo in any version of the `workflow`, needs a \
        `write:` or a `require_approval:`. The last also demands that the write always meets \
        an approval: its tool has `approved_by`, or an approval step without `if` shows it.",
    why: "Whoever reads `permissions` takes it for all that the skill can do.",
    mend: "make the entry and the skill agree, or remove `permissions`",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
tools: [order.get]
permissions: []
---
",
    )]),
};

pub(crate) fn unknown(report: &mut Report, entry: &str, at: Span) {
    let message = match entry {
        "" => "this is not a permission".to_owned(),
        _ => format!(
            "Interlock cannot enforce the permission `{}`",
            shortened(entry)
        ),
    };
    let help = "write `read:TOOL`, `write:TOOL` or `require_approval:TOOL`";
    report.add(&RULE, at, message).help(help);
}

pub(crate) fn check_tools(
    report: &mut Report,
    tree: &Node,
    permissions: &[Permission],
    permits: &[(Permit, Span)],
    tools: &Catalogue,
) {
    let workflow = tree.text_of("workflow");
    for Permission {
        access,
        pattern,
        at,
    } in permissions
    {
        let mut named = tools
            .tools
            .values()
            .filter(|tool| covers(pattern, &tool.name));
        let mut own = permits.iter().map(|(permit, _)| permit.tool.tool());
        let is_workflow = workflow == Some(pattern);
        if *access == Access::ApprovedWrite {
            let names_write = is_workflow || named.any(|tool| tool.write_rules().is_some());
            if !names_write || own.any(|tool| tool.is_notify() && covers(pattern, &tool.name)) {
                let message = format!("no approval can be asked for `{}`", shortened(pattern));
                let help = "name a write in tools.yaml, or the skill's workflow: only writes wait";
                report.add(&RULE, at.clone(), message).help(help);
            }
        } else if workflow.is_none() && !own.any(|tool| covers(pattern, &tool.name)) {
            idle_name::permission(report, at.clone());
        }
    }
    for (permit, at) in permits {
        let tool = permit.tool.tool();
        let (wanted, word) = match tool.is_notify() {
            true => (Access::Write, "write"),
            false => (Access::Read, "read"),
        };
        let mut fitting = permissions.iter().filter(|one| one.access == wanted);
        if !fitting.any(|one| covers(&one.pattern, &tool.name)) {
            report
                .add(
                    &RULE,
                    at.clone(),
                    format!("`permissions` does not allow `{}`", tool.name),
                )
                .help(format!(
                    "add `{word}:{}` to it, or remove the tool",
                    tool.name
                ));
        }
    }
}

pub(crate) fn check_workflow(report: &mut Report, draft: &SkillDraft, plans: &[Arc<Plan>]) {
    let Some(permissions) = &draft.permissions else {
        return;
    };
    for plan in plans {
        let workflow = format!("`{}` {}", plan.name, plan.version);
        for (step, is_undo, tool) in writes(plan) {
            let name = &tool.name;
            let is_about = |one: &&Permission| {
                one.access != Access::Read
                    && (covers(&one.pattern, name) || one.pattern == plan.name)
            };
            let about: Vec<_> = permissions.iter().filter(is_about).collect();
            let demand = about.iter().find(|one| one.access == Access::ApprovedWrite);
            if about.is_empty() {
                let message = format!("{workflow} writes with `{name}`, which this does not allow");
                (report.add(&RULE, draft.key("permissions"), message))
                    .help(format!("add `write:{name}`, or name another workflow"));
            } else if let Some(demand) = demand.filter(|_| !is_approved(plan, step, is_undo, tool))
            {
                let message = format!("{workflow} can call `{name}` without an approval");
                (report.add(&RULE, demand.at.clone(), message))
                    .help("give the tool `approved_by`, or put an approval without `if` before it");
            }
        }
    }
}

/// Each with its step, and whether it is that step's undo.
fn writes(plan: &Plan) -> impl Iterator<Item = (StepIndex, bool, &Arc<Tool>)> {
    let calls = plan.steps.iter().enumerate();
    let calls = calls.filter_map(|(at, step)| Some((at, step.write()?)));
    calls.flat_map(|(at, call)| {
        let undo = call.undo.as_ref().map(|undo| (at, true, &undo.tool));
        [(at, false, &call.tool)].into_iter().chain(undo)
    })
}

fn is_approved(plan: &Plan, write: StepIndex, is_undo: bool, tool: &Tool) -> bool {
    let mut requires = tool.requires().iter();
    let mut always = plan.steps.iter().filter(|step| !step.is_conditional());
    requires.any(|entry| entry.approved_by.is_some())
        || always.any(|step| {
            matches!(&step.kind, StepKind::Approval(approval)
                if approval.covers.iter().any(|it| it.step == write && it.undo == is_undo))
        })
}
