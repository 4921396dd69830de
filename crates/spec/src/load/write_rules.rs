//! Loads what only a write has: its lock, its requirements, and how to learn whether it landed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::catalogue::result_type;
use super::compiler::Compiler;
use super::{Toolbox, approvers, caller_type, duration, every, if_given, owned};
use crate::expr::{Env, Type};
use crate::rules::{
    bad_name, missing_key, pointless_key, repeated_name, unknown_name, wrong_arguments,
    wrong_effect, wrong_type,
};
use crate::yaml::Node;
use crate::{Fields, Idempotency, Probe, RequiredRead, Requirement, Template, Tool, WriteRules};

pub(super) fn write_rules(
    compiler: &mut Compiler,
    node: &Node,
    input: Option<&Fields>,
    output: Option<&Fields>,
    toolbox: &Toolbox,
) -> Option<WriteRules> {
    let env = Env::default()
        .with("args", input.map_or(Type::Any, Fields::ty))
        .with("caller", caller_type());
    let mut loader = Loader {
        compiler,
        toolbox,
        input,
        env,
    };
    let idempotency = if_given(node, "idempotency", |node| loader.idempotency(node));
    let probe = if_given(node, "probe", |node| loader.probe(node, output));
    let lock = node.get("lock").and_then(|node| loader.lock(node));
    let requires = node.get("requires").and_then(|n| loader.requires(n));
    Some(WriteRules {
        idempotency: idempotency?,
        probe: probe?,
        lock_arguments: arguments_read(lock.as_ref()?, input?),
        lock: lock?,
        visible_after: if_given(node, "visible_after", duration)?.unwrap_or_default(),
        requires: requires?,
    })
}

fn arguments_read(template: &Template, input: &Fields) -> BTreeSet<String> {
    let is_read = |name: &&str| {
        let mut uses = template.references().iter().filter(|r| r.root == "args");
        uses.any(|used| used.field.as_ref().is_none_or(|field| field == name))
    };
    input.names().filter(is_read).map(str::to_owned).collect()
}

struct Loader<'a, 'r> {
    compiler: &'a mut Compiler<'r>,
    toolbox: &'a Toolbox,
    input: Option<&'a Fields>,
    env: Env,
}

impl Loader<'_, '_> {
    fn idempotency(&mut self, node: &Node) -> Option<Idempotency> {
        let header = if_given(node, "header", |header| {
            bad_name::check_header(self.compiler.report, header.text()?, header.place());
            owned(header.text())
        });
        Some(Idempotency {
            header: header?,
            argument: if_given(node, "argument", |name| owned(name.text()))?,
            lifetime: duration(node.get("lifetime")?)?,
        })
    }

    fn lock(&mut self, node: &Node) -> Option<Template> {
        let (lock, checked) = self.compiler.template(node, &self.env)?;
        let why = "a lock cannot use `now`: two runs would not take the same one";
        let help = "make it from `args` and `caller`";
        unknown_name::check_timeless(self.compiler.report, lock.references(), why, help);
        wrong_type::check_lock(self.compiler.report, node, &checked.ty);
        Some(lock)
    }

    /// The tool that this node's `call` names, if it is a read.
    fn read(&mut self, node: &Node, what: &str) -> Option<Arc<Tool>> {
        let tool = self.toolbox.called(self.compiler.report, node);
        let is_read = wrong_effect::check(self.compiler.report, node, what, "read", self.toolbox);
        tool.filter(|_| is_read)
    }

    fn probe(&mut self, node: &Node, output: Option<&Fields>) -> Option<Probe> {
        let tool = self.read(node, "a probe");
        let call = Type::object([("key", Type::String)]);
        let env = self.env.clone().with("call", call);
        let with = self.compiler.arguments(node, tool.as_deref(), &env);
        let env = env.with("result", result_type(tool.as_deref()));
        let applied = self.compiler.condition(node.get("applied")?, &env);
        let result = if_given(node, "result", |node| {
            let (result, checked) = self.compiler.template(node, &env)?;
            wrong_type::check_reply(self.compiler.report, node, &checked.ty, output);
            Some(result)
        });
        Some(Probe {
            tool: tool?,
            with,
            applied: applied?,
            result: result?,
            settle: duration(node.get("settle")?)?,
        })
    }

    fn requires(&mut self, node: &Node) -> Option<Vec<Requirement>> {
        repeated_name::check(self.compiler.report, node.items(), "as", "results");
        every(node.items().iter().map(|entry| self.requirement(entry)))
    }

    fn requirement(&mut self, node: &Node) -> Option<Requirement> {
        missing_key::check_requirement(self.compiler.report, node);
        pointless_key::check_requirement(self.compiler.report, node);
        let tool = self.read(node, "a required call");
        wrong_arguments::check_same(self.compiler.report, node, tool.as_deref(), self.input);
        let result = result_type(tool.as_deref());
        if let Some(name) = node.get("as").and_then(|name| {
            bad_name::check_result(self.compiler.report, name).then(|| name.text())?
        }) {
            self.env = self.env.clone().with(name, result.clone());
        }
        let env = match node.has("call") {
            true => self.env.clone().with("result", result),
            false => self.env.clone(),
        };
        let holds = if_given(node, "holds", |node| self.compiler.condition(node, &env));
        let limit = if_given(node, "limit", |node| self.compiler.limit(node, &env));
        Some(Requirement {
            read: if_given(node, "call", |call| required_read(node, call))?,
            holds: holds?,
            limit: limit?,
            or_approved_by: if_given(node, "or_approved_by", approvers)?,
            approved_by: if_given(node, "approved_by", approvers)?,
        })
    }
}

fn required_read(node: &Node, call: &Node) -> Option<RequiredRead> {
    Some(RequiredRead {
        tool: owned(call.text())?,
        same: every(node.items_of("same").iter().map(|name| owned(name.text())))?,
        name: owned(node.text_of("as")),
    })
}
