//! No webhook gives the event that a step waits for.

use std::rc::Rc;

use super::{Example, Rule, Weight};
use crate::load::Draft;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "W007",
    weight: Weight::Warning,
    title: "No webhook gives the event that a step waits for",
    what: "Some rule under `webhooks` in interlock.yaml has a `wake` that can be equal to the \
        step's `wake_on`, judging by the text before the first `${{` of each.",
    why: "The run would go on only after `every`, and nothing would tell that it might have been sooner.",
    mend: "add a rule with `wake`, or begin both names alike",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
  until: result.state == 'sent'
  wake_on: order:${{ input.id }}
",
    ),
};

pub(crate) fn check(reports: &mut [Report], drafts: &[Rc<Draft>], settings: &Node) {
    let webhooks = settings.entries_of("webhooks").iter();
    let rules = webhooks.flat_map(|(_, webhook)| webhook.items_of("rules"));
    let given = Vec::from_iter(rules.filter_map(|rule| rule.text_of("wake")));
    for (report, draft) in reports.iter_mut().zip(drafts) {
        if !report.faults().is_empty() {
            continue;
        }
        let steps = draft.tree.items_of("steps").iter();
        for node in steps.filter_map(|step| step.get("wake_on")) {
            let awaited = node.text().unwrap_or_default();
            if !given.iter().any(|name| may_be_equal(name, awaited)) {
                let message = "no webhook has a `wake` that gives this name";
                report.add(&RULE, node.place(), message).help(RULE.mend);
            }
        }
    }
}

fn may_be_equal(one: &str, other: &str) -> bool {
    let may_go_on_as = |name: &str, other: &str| {
        (name.split_once("${{")).is_some_and(|(start, _)| other.starts_with(start))
    };
    one == other || may_go_on_as(one, other) || may_go_on_as(other, one)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn names_that_begin_otherwise_never_meet() {
        let keys = "id: order, until: result.state == 'sent', wake_on: 'order:${{ input.id }}'";
        for (name, expected) in [
            ("order:${{ event.id }}", ""),
            ("order:7", ""),
            ("${{ event.name }}", ""),
            ("orders:${{ event.id }}", "W007"),
            ("order", "W007"),
        ] {
            let mut sources = project("", &GET.replace("id: order", keys));
            sources.settings.text += &format!(
                "webhooks: {{ a: {{ signature: stripe, secret: b, rules: [{{ wake: '{name}' }}] }} }}"
            );
            assert_eq!(codes_in(&sources), expected, "{name}");
        }
    }
}
