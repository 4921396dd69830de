//! A world's workflow files.

use serde_json::{Value as Json, json};

use super::{Deed, Gate, Rules, Stage, Workflow, duration};

pub fn describe(rules: &Rules, workflow: &Workflow) -> Json {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let label = json!({ "type": "string", "default": "" });
    let steps = (workflow.stages.iter()).flat_map(|stage| steps(rules, stage));
    json!({
        "name": workflow.name,
        "version": "1.0.0",
        "excludes": Vec::from_iter(&workflow.excludes),
        "input": {
            "ticket": number, "order": number, "amount": number,
            "lines": { "type": "array", "items": text },
            "via": label, "copy": label,
        },
        "steps": Vec::from_iter(steps),
    })
}

fn steps(rules: &Rules, stage: &Stage) -> Vec<Json> {
    let id = |suffix: &str| format!("{}_{suffix}", stage.id);
    let call = |suffix, tool| json!({ "id": id(suffix), "call": tool, "with": { "order": "${{ input.order }}" } });
    let mut steps = Vec::new();
    if stage.waits_for_packing {
        let mut wait = call("packing", "packing.get");
        wait["until"] = "result.packed".into();
        (wait["every"], wait["expires"]) = (duration(1_500), duration(6_000));
        steps.push(wait);
    }
    steps.push(call("order", "order.get"));
    steps.push(json!({ "id": id("gate"), "gate": gate(stage.gate, &id("order")) }));
    if let Some(limit) = stage.limit {
        steps.push(json!({ "id": id("limit"), "limit": limit.describe("${{ input.amount }}") }));
    }
    if stage.notifies {
        steps.push(call("tell", "customer.tell"));
    }
    if let Some(approval) = stage.approval {
        let (by, expires) = (approval.by, duration(approval.expires));
        let terms = json!({ "role": by.role, "count": by.count, "expires": expires });
        let mut step = json!({ "id": id("review"), "approval": terms });
        if by.above > 0 {
            step["if"] = format!("input.amount > {}", by.above).into();
        }
        steps.push(step);
        // The checker wants it wherever a write may come before the wait.
        if !stage.starts_branch {
            steps.push(call("again", "order.get"));
        }
    }
    steps.push(deed(rules, stage));
    if stage.starts_branch {
        steps[0]["needs"] = json!([]);
    }
    steps
}

fn gate(gate: Gate, read: &str) -> String {
    let owner = format!("steps.{read}.owner == caller.subject");
    let balance = format!("input.amount <= steps.{read}.balance");
    match gate {
        Gate::Right => format!("{owner} && {balance}"),
        Gate::ForgetsOwner => balance,
        Gate::MisjudgesBalance => format!("{owner} && {balance} + 100"),
    }
}

/// Its arguments say which request and step it is of, so the auditor need not trust its key.
fn deed(rules: &Rules, stage: &Stage) -> Json {
    let item = if stage.for_each_line {
        "${{ item }}"
    } else {
        ""
    };
    let mut with = json!({
        "ticket": "${{ input.ticket }}", "order": "${{ input.order }}", "amount": "${{ input.amount }}",
    });
    let mut step = json!({ "id": stage.id });
    match stage.deed {
        Deed::Write { tool, undo } => {
            (with["via"], with["copy"]) = ("${{ input.via }}".into(), "${{ input.copy }}".into());
            (with["step"], with["line"]) = (stage.id.as_str().into(), item.into());
            step["call"] = rules.tools[tool].name.as_str().into();
            step["refusal"] = "The shop declined.".into();
            if let Some(undo) = undo.filter(|_| !stage.commits) {
                step["undo"] = json!({ "call": rules.tools[undo].name, "with": with });
            }
        }
        Deed::Child(child) => {
            (with["via"], with["copy"]) = (stage.id.as_str().into(), item.into());
            with["lines"] = "${{ input.lines }}".into();
            step["workflow"] = rules.workflows[child].name.as_str().into();
        }
    }
    step["with"] = with;
    if stage.for_each_line {
        (step["for_each"], step["max"]) = ("input.lines".into(), 2.into());
    }
    if stage.commits {
        step["commit"] = true.into();
    }
    step
}
