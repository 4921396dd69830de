//! A webhook could not act on its events.

use std::rc::Rc;

use super::{Example, Rule, Weight};
use crate::expr::{Type, listed, shortened};
use crate::load::{Draft, event_env};
use crate::report::Report;
use crate::yaml::Node;
use crate::{Arguments, Fields, Settings, WebhookAction};

pub(crate) const RULE: Rule = Rule {
    code: "E050",
    weight: Weight::Error,
    title: "A webhook could not act on its events",
    what: "A webhook has 1 to 5 secrets and 1 to 100 rules. A rule has either `wake`, or `start` \
        with a `subject` and an `input` that each version of that workflow in service takes. \
        That workflow has no `confirm` that every run meets, since nobody could answer it.",
    why: "The fault would otherwise show only when an event is delivered, and only to its sender.",
    mend: "give the rule one thing to do, and all that it needs for that",
    example: Example::Settings(
        "\
webhooks:
  payments:
    signature: stripe
    secret: ${{ env.STRIPE_WEBHOOK_SECRET }}
    rules:
      - if: event.type == 'refund.updated'
",
    ),
};

const MOST: [(&str, usize); 2] = [("secret", 5), ("rules", 100)];

pub(crate) fn check_lists(report: &mut Report, webhook: &Node) {
    for (key, most) in MOST {
        let list = webhook.get(key).filter(|list| !list.is_broken());
        if let Some(list) = list.filter(|list| !(1..=most).contains(&list.items().len())) {
            let message = format!("`{key}` has {} entries", list.items().len());
            (report.add(&RULE, list.key.clone(), message)).help(format!("give it 1 to {most}"));
        }
    }
}

pub(crate) fn check_rule(report: &mut Report, rule: &Node) {
    let mut of_start = ["start", "subject", "input"].into_iter();
    let (place, message, help) = match (rule.has("wake"), rule.get("start")) {
        (true, _) => match of_start.find_map(|key| Some((key, rule.get(key)?))) {
            Some((key, node)) => (
                node.key.clone(),
                format!("`{key}` means nothing beside `wake`"),
                "a woken run is told nothing; to start one as well, write a second rule",
            ),
            None => return,
        },
        (false, Some(start)) if !rule.has("subject") => (
            start.key.clone(),
            "`start` needs `subject`".to_owned(),
            "add the customer that the run is for, as in `subject: ${{ event.data.object.customer }}`",
        ),
        (false, None) if report.faults().spare(rule) => (
            rule.place(),
            "this rule does nothing".to_owned(),
            "give it `wake` or `start`",
        ),
        (false, _) => return,
    };
    report.add(&RULE, place, message).help(help);
}

pub(crate) fn check_subject(report: &mut Report, node: &Node, ty: &Type) {
    if !ty.fits(&Type::union([Type::String, Type::Number])) {
        let message = format!("`subject` must be text, but this is {ty}");
        (report.add(&RULE, node.place(), message)).help("give one customer's id");
    }
}

pub(crate) fn check_inputs(
    report: &mut Report,
    tree: &Node,
    settings: &Settings,
    drafts: &[Rc<Draft>],
) {
    for (name, webhook) in &settings.webhooks {
        let nodes = tree.nearest(&["webhooks", name]).items_of("rules");
        for (rule, node) in webhook.rules.iter().zip(nodes) {
            let WebhookAction::Start {
                workflow, input, ..
            } = &rule.action
            else {
                continue;
            };
            let is_in_service = |draft: &&Rc<Draft>| {
                let version = draft.tree.text_of("version").unwrap_or_default();
                draft.tree.text_of("name") == Some(workflow)
                    && settings.versions.get(workflow).is_none_or(|it| {
                        it.stable == version || it.canary.iter().any(|it| it.version == version)
                    })
            };
            for draft in drafts.iter().filter(is_in_service) {
                if draft.is_child_only() {
                    let message = format!("`{workflow}` is `child_only`, so nothing can start it");
                    (report.add(&RULE, node.nearest(&["start"]).place(), message))
                        .help("name a workflow that runs it");
                } else if let Some(fields) = &draft.input {
                    check_input(report, node, workflow, input, fields);
                    check_confirm(report, node, workflow, draft);
                }
            }
        }
    }
}

fn check_confirm(report: &mut Report, rule: &Node, workflow: &str, draft: &Draft) {
    let mut confirms = draft
        .steps
        .iter()
        .filter(|it| it.guard() == Some("confirm"));
    if let Some(step) = confirms.find(|it| it.conditions().next().is_none()) {
        let message = format!(
            "`{workflow}` always waits for the customer at `{}`, and nobody can answer for a webhook",
            step.id
        );
        (report.add(&RULE, rule.nearest(&["start"]).place(), message))
            .help("give that `confirm` a condition, such as `if: caller.proposed`, or start another workflow");
    }
}

fn check_input(
    report: &mut Report,
    rule: &Node,
    workflow: &str,
    input: &Arguments,
    fields: &Fields,
) {
    let mut has_unknown = false;
    for (name, template) in input {
        let node = rule.nearest(&["input", name]);
        if fields.field_ty(name).is_none() {
            let message = format!("`{workflow}` has no input `{}`", shortened(name));
            let help = report.suggest(name, "fields", fields.names());
            report.add(&RULE, node.key.clone(), message).help(help);
            has_unknown = true;
            continue;
        }
        for error in fields.check_argument(name, template, &template.check(&event_env()).ty) {
            report
                .add(
                    &RULE,
                    node.place(),
                    format!("in the input of `{workflow}`, {error}"),
                )
                .help("give it what that workflow's `input` asks for");
        }
    }
    let missing = Vec::from_iter(fields.required().filter(|name| !input.contains_key(*name)));
    // An unknown field is likely the missing one.
    if !missing.is_empty() && !has_unknown {
        let missing = listed(&missing);
        report
            .add(
                &RULE,
                rule.nearest(&["start"]).place(),
                format!("`{workflow}` needs {missing}"),
            )
            .help(format!("add {missing} under `input`"));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const START: &str = "start: example, subject: '${{ event.customer }}', \
        input: { id: '${{ event.id }}', ids: [], amount: 5 }";

    fn webhook(keys: &str, rule: &str) -> String {
        codes_in(&configured(&format!(
            "webhooks:\n  pay: {{ {keys}, rules: [{{ {rule} }}] }}\n"
        )))
    }

    fn rule(rule: &str) -> String {
        webhook("signature: stripe, secret: '${{ env.KEY }}'", rule)
    }

    #[test]
    fn a_rule_does_one_thing_and_sees_only_the_event() {
        for (text, expected) in [
            ("if: event.type == 'a', wake: 'a:${{ event.data.id }}'", ""),
            ("if: event.type == 'a'", "E050"),
            ("wake: a, subject: b", "E050"),
            ("wake: a, start: example", "E050"),
            ("start: example", "E050"),
            ("waek: a", "E003"),
            ("wake: event.data.id", "E026"),
            ("wake: '${{ env.KEY }}'", "E021"),
            ("wake: '${{ input.id }}'", "E021"),
            ("if: 1 + 1, wake: a", "E024"),
        ] {
            assert_eq!(rule(text), expected, "{text}");
        }
    }

    #[test]
    fn a_start_is_held_to_its_workflows_input() {
        assert_eq!(rule(START), "");
        for (old, new, expected) in [
            ("example", "exmaple", "E015"),
            (", amount: 5", "", "E050"),
            ("amount", "amuont", "E050"),
            ("amount: 5", "amount: five", "E050"),
            ("amount: 5", "amount: '${{ string(event.amount) }}'", "E050"),
            ("'${{ event.customer }}'", "[a]", "E050"),
        ] {
            assert_eq!(rule(&START.replace(old, new)), expected, "{new}");
        }
    }

    #[test]
    fn a_start_must_not_lead_to_a_confirmation_that_nobody_can_give() {
        let hook =
            format!("webhooks:\n  a: {{ signature: stripe, secret: a, rules: [{{ {START} }}] }}");
        for (keys, expected) in [("", "E050"), ("if: caller.proposed,", "")] {
            let steps =
                format!("- {{ id: a, {keys} confirm: {{}} }}\n- {{ id: b, call: note.add }}");
            let mut sources = project("", &steps);
            sources.settings = configured(&hook).settings;
            assert_eq!(codes_in(&sources), expected);
        }
    }

    #[test]
    fn secrets_are_one_or_a_few_and_of_their_schemes_form() {
        for (keys, expected) in [
            ("signature: stripe, secret: [a, '${{ env.B }}']", ""),
            ("signature: stripe, secret: []", "E050"),
            ("signature: stripe, secret: [a, b, c, d, e, f]", "E050"),
            ("signature: stripe, secret: ''", "E006"),
            ("signature: stripe, secret: { a: b }", "E006"),
            ("signature: stripe, secret: '${{ event.id }}'", "E006"),
            ("signature: standard, secret: short", "E006"),
            ("signature: none, secret: a", "E006"),
            ("signature: stripe, secret: a, tolerance: 2h", "E009"),
        ] {
            assert_eq!(webhook(keys, "wake: a"), expected, "{keys}");
        }
    }

    #[test]
    fn a_finding_may_show_a_rule_and_never_a_secret() {
        let text =
            "webhooks:\n  pay: { signature: stripe, secret: [whsec_1], rules: [{ if: event.a }] }";
        let shown = crate::grammar::veiled(text);
        assert_eq!(shown, text.replace("whsec_1", "*******"));
    }
}
