//! A plan as a Mermaid flowchart.

use crate::{Call, Passage, Plan, Step, StepKind, ToolEffect, in_any_copy};

impl Plan {
    /// Nodes are numbered, because a step's id may be a word of Mermaid's own, such as `end`.
    pub fn mermaid(&self) -> String {
        let mut lines = vec!["flowchart TD".to_owned()];
        let outline = self.outline(|_| false);
        for (at, _) in &outline {
            let step = &self.steps[*at];
            let (open, close) = shape(&step.kind);
            let label: Vec<_> = label(step).iter().map(|line| escaped(line)).collect();
            lines.push(format!("    s{at}{open}\"{}\"{close}", label.join("<br>")));
        }
        for (at, parents) in &outline {
            let edges = parents.iter();
            lines.extend(edges.map(|parent| format!("    s{parent} --> s{at}")));
        }
        lines.join("\n") + "\n"
    }
}

fn shape(kind: &StepKind) -> (&'static str, &'static str) {
    match kind {
        StepKind::Call(call) => match call.tool.effect {
            ToolEffect::Read => ("[", "]"),
            ToolEffect::Notify => (">", "]"),
            ToolEffect::Write(_) => ("[[", "]]"),
        },
        StepKind::Gate(_) => ("{{", "}}"),
        StepKind::Let(_) | StepKind::Passage(_) => ("(", ")"),
        StepKind::Limit(_) => ("[/", "\\]"),
        StepKind::Approval(_) | StepKind::Confirm(_) => ("([", "])"),
    }
}

fn label(step: &Step) -> Vec<String> {
    let mut lines = vec![in_any_copy(&step.id)];
    lines.extend(step.condition.iter().map(|c| format!("if {}", c.source())));
    match &step.kind {
        StepKind::Call(call) => lines.extend(call_lines(call)),
        StepKind::Gate(condition) => lines.push(format!("gate {}", condition.source())),
        StepKind::Let(value) => lines.push(format!("let {}", value.source())),
        StepKind::Limit(limit) => lines.push(match limit.max.literal() {
            Some(max) => format!("limit of {max}"),
            None => "limit".to_owned(),
        }),
        StepKind::Passage(passage) => lines.push(match passage {
            Passage::Items(each) => format!("for each of {}", each.items.source()),
            Passage::Input { workflow, .. } => format!("workflow {workflow}"),
            Passage::Output(_) | Passage::Outputs(_) => "output".to_owned(),
        }),
        StepKind::Confirm(_) => lines.push("confirmation by the customer".to_owned()),
        StepKind::Approval(approval) => {
            let (count, role) = (approval.approvers.count, &approval.approvers.role);
            lines.push(format!("approval by {count} of {role}"));
        }
    }
    lines
}

fn call_lines(call: &Call) -> impl Iterator<Item = String> {
    let effect = call.tool.effect.name();
    let (each, until) = (call.for_each.as_ref(), call.until.as_ref());
    let lines = [
        Some(format!("{effect} {}", call.tool.name)),
        each.map(|each| format!("for each of {}", each.items.source())),
        until.map(|until| format!("until {}", until.condition.source())),
        until.map(|until| {
            let [every, expires] = [until.every, until.expires].map(humantime::format_duration);
            let events = until.wake_on.as_ref().map_or("", |_| " or on an event");
            format!("every {every}{events}, for {expires}")
        }),
        call.undo.as_ref().map(|u| format!("undo {}", u.tool.name)),
        call.commit.then(|| "commit".to_owned()),
    ];
    lines.into_iter().flatten()
}

/// One line, in which whatever could be markup, a directive or a comment is a character code.
fn escaped(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    let escape = |letter: char| match letter.is_alphanumeric() || " ._,'=!+-/()?".contains(letter) {
        true => letter.to_string(),
        false => format!("#{};", u32::from(letter)),
    };
    words.join(" ").chars().map(escape).collect()
}
