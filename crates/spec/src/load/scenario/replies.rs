//! What the tools say in a case.

use interlock_core::{Map, Value};

use super::{Loader, is_whole, overlaid};
use crate::expr::shortened;
use crate::load::{count, duration};
use crate::rules::{pointless_key, unfit_case, wrong_value};
use crate::yaml::Node;
use crate::{CaseReply, Plan, Replies, Says, Step, StepKind, Tool};

/// A reply has at most one of these keys.
const ANSWERS: [&str; 4] = ["result", "reply", "change", "error"];

impl Loader<'_> {
    pub(super) fn replies(&mut self, owner: &Node, shared: &Replies) -> Replies {
        let mut replies = Replies::new();
        for (name, list) in owner.entries_of("replies") {
            let Some(tool) = self.tool(name, list) else {
                continue;
            };
            let shared = shared.get(&tool.name).map_or(&[][..], Vec::as_slice);
            let mut loaded = Vec::new();
            for node in list.items().iter().filter(|node| is_whole(node)) {
                let when = self.when(node, &tool);
                let earlier = loaded.iter().rev().chain(shared);
                let base = node.get("change").and_then(|_| base_of(&when, earlier));
                loaded.push(CaseReply {
                    line: self.lines.at(node),
                    after: node.text_of("after").map(str::to_owned),
                    times: node.get("times").and_then(count).unwrap_or(1),
                    number: node.get("number").and_then(count),
                    at: node.get("at").and_then(|node| self.time(node)),
                    says: self.says(node, &tool, base),
                    when,
                });
            }
            replies.insert(tool.name.clone(), loaded);
        }
        replies
    }

    pub(super) fn check_afters(&mut self, owner: &Node, plan: &Plan) {
        let can_change_facts = |step: &Step| {
            let asks = matches!(step.kind, StepKind::Approval(_) | StepKind::Confirm(_));
            asks || step.write().is_some()
        };
        let lists = owner.entries_of("replies").iter();
        let replies = lists.flat_map(|(_, list)| list.items());
        for after in replies.filter_map(|reply| reply.get("after")) {
            let kind = "approvals, confirmations and writes";
            unfit_case::check_step(self.report, after, plan, kind, can_change_facts);
        }
    }

    fn when(&mut self, reply: &Node, tool: &Tool) -> Map {
        let mut when = Map::new();
        for (name, node) in reply.entries_of("when") {
            if !tool.input.names().any(|known| known == &**name) {
                let message = format!("{} has no argument `{}`", tool.name, shortened(name));
                let help = self.report.suggest(name, "arguments", tool.input.names());
                unfit_case::report(self.report, node.key.clone(), &message, &help);
            }
            when.insert(name.to_string(), node.value());
        }
        when
    }

    fn says(&mut self, reply: &Node, tool: &Tool, base: Option<Value>) -> Says {
        self.check_keys(reply);
        match reply.text_of("error") {
            Some("lost") => return Says::Lost,
            Some("not_sent") => return Says::NotSent,
            Some("unsendable") => return Says::Unsendable,
            Some("declined") => return Says::Declined,
            Some(_) => return Says::Unreadable,
            None => {}
        }
        let status = reply.get("status").and_then(count).unwrap_or(200);
        if let Some(node) = reply.get("status").filter(|_| (1..100).contains(&status)) {
            let help = "give three digits, such as 404";
            wrong_value::report(self.report, node, "this is not an HTTP status", help);
        }
        let retry_after = reply.get("retry_after").and_then(duration);
        let status = u16::try_from(status).unwrap_or_default();
        if let Some(body) = reply.get("reply").map(Node::value) {
            return Says::Raw {
                status,
                body,
                retry_after,
            };
        }
        let result = match (reply.get("change"), base) {
            (Some(change), Some(base)) => Some(self.changed(&base, change, tool)),
            (Some(change), None) => {
                let help = "write `result` with every field, here or among the file's `replies`";
                let message = format!("{} has no earlier result to change", tool.name);
                unfit_case::report(self.report, change.key.clone(), &message, help);
                None
            }
            (None, _) => reply.get("result").map(Node::value),
        };
        if (200..300).contains(&status) && self.report.faults().spare(reply) {
            self.check_result(reply, tool, result.as_ref());
        }
        Says::Answer {
            status,
            result,
            retry_after,
        }
    }

    /// A misspelt field would leave the result as it was.
    fn changed(&mut self, base: &Value, change: &Node, tool: &Tool) -> Value {
        let declared = || tool.output.iter().flat_map(|output| output.names());
        for (name, node) in change.entries() {
            let is_known = base.get(name).is_some() || declared().any(|known| known == &**name);
            if tool.output.is_some() && !is_known {
                let message = format!("{} gives no field `{}`", tool.name, shortened(name));
                let help = self.report.suggest(name, "fields", declared());
                unfit_case::report(self.report, node.key.clone(), &message, &help);
            }
        }
        overlaid(base, &change.value())
    }

    fn check_keys(&mut self, reply: &Node) {
        let mut idle = |key: &str, message: String| {
            if let Some(node) = reply.get(key) {
                (self
                    .report
                    .add(&pointless_key::RULE, node.key.clone(), message))
                .help("remove one; to give several replies, make a list of them");
            }
        };
        let mut given = ANSWERS.into_iter().filter(|key| reply.has(key));
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            idle(
                second,
                format!("a reply cannot have both `{first}` and `{second}`"),
            );
        }
        if reply.has("error") {
            idle(
                "status",
                "a reply cannot have both `error` and `status`".into(),
            );
        }
        if !reply.has("status") {
            idle("retry_after", "`retry_after` goes with `status`".into());
        }
    }

    fn check_result(&mut self, reply: &Node, tool: &Tool, result: Option<&Value>) {
        let Some(output) = &tool.output else { return };
        let help = "correct it; to test a reply that cannot be used, write `error: unreadable`";
        let written = reply.get("result").or(reply.get("change"));
        match result.zip(written) {
            Some((result, node)) => {
                let faults = output.accept_reply(result).err().unwrap_or_default();
                let what = format!("this breaks the `output` of {}", tool.name);
                unfit_case::report_fields(self.report, &[node], &faults, &what, help);
            }
            None => {
                let message = format!("{} has `output`, so its reply needs `result`", tool.name);
                self.missing(reply, &message, "add `result`, with the tool's fields");
            }
        }
    }
}

/// The first result among `earlier` that would answer the same calls.
fn base_of<'r>(when: &Map, earlier: impl Iterator<Item = &'r CaseReply>) -> Option<Value> {
    let agrees = |reply: &&CaseReply| {
        let mut wanted = reply.when.iter();
        wanted.all(|(name, value)| when.get(name) == Some(value))
    };
    earlier.filter(agrees).find_map(|reply| match &reply.says {
        Says::Answer { result, .. } => result.clone(),
        _ => None,
    })
}
