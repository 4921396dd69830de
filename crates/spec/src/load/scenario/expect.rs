//! What a case expects.

use interlock_core::{Map, Value};

use super::{Loader, is_whole, names};
use crate::rules::{unfit_case, wrong_effect, wrong_value};
use crate::yaml::Node;
use crate::{Expected, ExpectedCall, Placed, Plan, Step};

impl Loader<'_> {
    pub(super) fn expected(&mut self, expect: &Node, plan: &Plan) -> Expected {
        let reason = |key| expect.get("reason")?.get(key);
        if let Some(step) = reason("step") {
            unfit_case::check_step(self.report, step, plan, "steps", |_| true);
        }
        for step in expect.items_of("standing") {
            let writes = |step: &Step| step.write().is_some();
            unfit_case::check_step(self.report, step, plan, "writes", writes);
        }
        for approval in expect.items_of("approvals") {
            (approval.get("step").iter()).for_each(|step| self.check_approval(step, plan));
        }
        let writes = self.calls(expect, "writes", "write");
        let notifications = self.calls(expect, "notifications", "notify");
        let text = |node: &Node| self.placed(node, text_of(node));
        let steps = |node: &Node| Value::list(names(node).into_iter().map(Value::from));
        let cards = |node: &Node| node.items().iter().map(card).collect();
        Expected {
            status: text(expect.nearest(&["status"])),
            reason_kind: reason("kind").map(text),
            reason_step: reason("step").map(text),
            reason_message: reason("message").map(text),
            output: (expect.get("output")).map(|node| self.placed(node, node.value())),
            waiting_for: expect.get("waiting_for").map(text),
            approvals: (expect.get("approvals")).map(|node| self.placed(node, cards(node))),
            standing: (expect.get("standing")).map(|node| self.placed(node, steps(node))),
            writes,
            notifications,
        }
    }

    fn calls(
        &mut self,
        expect: &Node,
        key: &str,
        effect: &str,
    ) -> Placed<Vec<Placed<ExpectedCall>>> {
        let entries = expect.items_of(key).iter().filter(|entry| is_whole(entry));
        let calls = entries
            .filter_map(|entry| self.call(entry, effect))
            .collect();
        self.placed(expect.nearest(&[key]), calls)
    }

    fn call(&mut self, entry: &Node, effect: &str) -> Option<Placed<ExpectedCall>> {
        let [(name, args)] = entry.entries() else {
            let help = "write `- TOOL: { ARGUMENT: VALUE }`, and begin each call with `- `";
            wrong_value::report(self.report, entry, "this must name exactly one tool", help);
            return None;
        };
        let tool = self.tool(name, args)?;
        if tool.effect.name() != effect {
            let message = format!("{name} has the effect `{}`", tool.effect.name());
            (self.report.add(&wrong_effect::RULE, args.key.clone(), message))
                .help("list writes under `writes` and notifications under `notifications`; reads are not listed");
            return None;
        }
        let accepted = tool.input.accept(&args.value());
        if let Some(faults) = accepted.as_ref().err().filter(|_| is_whole(args)) {
            let what = format!("{name} is never sent such arguments");
            let help = "give every argument, as the tool's `input` has them";
            unfit_case::report_fields(self.report, &[args], faults, &what, help);
        }
        let call = ExpectedCall {
            tool: tool.name.clone(),
            args: accepted.ok()?,
        };
        Some(self.placed(entry, call))
    }
}

fn text_of(node: &Node) -> Value {
    node.text().unwrap_or_default().into()
}

fn card(node: &Node) -> Map {
    let field = |(key, node): &(std::rc::Rc<str>, Node)| match &**key {
        "show" => (key.to_string(), node.value()),
        _ => (key.to_string(), text_of(node)),
    };
    node.entries().iter().map(field).collect()
}
