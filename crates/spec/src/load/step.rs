//! Loads one step.

use std::time::Duration;

use super::catalogue::result_type;
use super::child_step::ChildCall;
use super::compiler::Compiler;
use super::family::Children;
use super::graph::Position;
use super::{DraftStep, Site, Toolbox, approvers, count, duration, if_given, owned};
use crate::expr::{Env, Reference, Type};
use crate::grammar::KINDS;
use crate::rules::{
    bad_name, missing_key, out_of_range, pointless_key, step_kind, unfit_wait, wrong_effect,
};
use crate::yaml::{Body, Node};
use crate::{Approval, Call, Confirm, Escalation, Expr, ForEach, StepKind, Template, Undo, Until};

const DEFAULT_EXPIRY: Duration = Duration::from_hours(24);

fn kind_key(node: &Node) -> Option<&str> {
    node.keys().find(|key| KINDS.contains(key))
}

/// The type of `steps.ID`, as far as it is known without compiling anything.
pub(super) fn declared_type(node: &Node, toolbox: &Toolbox, children: &Children) -> Type {
    let tool = node.text_of("call").and_then(|name| toolbox.get(name));
    let child = node.text_of("workflow").and_then(|name| children.get(name));
    let result = child.map(|child| child.output_type.clone());
    let result = result.unwrap_or_else(|| result_type(tool.map(|tool| &**tool)));
    match kind_key(node) {
        Some("call" | "workflow") if node.has("for_each") => Type::list(result),
        Some("call" | "workflow") => result,
        Some("gate" | "limit" | "approval" | "confirm") => Type::Bool,
        _ => Type::Any,
    }
}

pub(super) struct Loaded<'a> {
    pub step: DraftStep,
    /// Of a `let`.
    pub value: Option<Type>,
    pub child: Option<ChildCall<'a>>,
}

pub(super) fn step<'a>(
    compiler: &mut Compiler,
    node: &Node,
    position: Position,
    env: Env,
    toolbox: &Toolbox,
    children: &Children<'a>,
) -> Loaded<'a> {
    step_kind::check(compiler.report, node);
    missing_key::check_step(compiler.report, node);
    pointless_key::check_step(compiler.report, node, toolbox);
    bad_name::check_step(compiler.report, node);
    let mut loader = Loader {
        compiler,
        toolbox,
        env,
        uses: Vec::new(),
        value: None,
    };
    let condition = node.get("if").and_then(|node| loader.condition(node));
    let refusal = node.get("refusal").and_then(|node| loader.refusal(node));
    let kind = loader.kind(node);
    let child = (kind_key(node) == Some("workflow")).then(|| loader.child(node, children));
    let step = DraftStep {
        id: node.text_of("id").unwrap_or_default().to_owned(),
        node: node.clone(),
        position,
        conjuncts: condition.as_ref().map(Expr::conjuncts).unwrap_or_default(),
        proves_present: (condition.as_ref().map(Expr::proves_present)).unwrap_or_default(),
        condition,
        inherited: Vec::new(),
        refusal,
        refuse_as: owned(node.text_of("refuse_as")),
        kind,
        uses: loader.uses,
    };
    Loaded {
        step,
        value: loader.value,
        child: child.flatten(),
    }
}

fn escalation(node: &Node) -> Option<Escalation> {
    Some(Escalation {
        role: owned(node.text_of("role"))?,
        after: duration(node.get("after")?)?,
    })
}

struct Loader<'a, 'r> {
    compiler: &'a mut Compiler<'r>,
    toolbox: &'a Toolbox,
    env: Env,
    uses: Vec<(Site, Reference)>,
    value: Option<Type>,
}

impl Loader<'_, '_> {
    /// Compiles something, and notes that its references stand at `site`.
    fn at<T>(&mut self, site: Site, compile: impl FnOnce(&mut Compiler, &Env) -> T) -> T {
        let compiled = compile(self.compiler, &self.env);
        let references = self.compiler.references.drain(..);
        self.uses.extend(references.map(|found| (site, found)));
        compiled
    }

    fn condition(&mut self, node: &Node) -> Option<Expr> {
        self.at(Site::If, |compiler, env| compiler.condition(node, env))
    }

    fn refusal(&mut self, node: &Node) -> Option<Template> {
        let text = node.text()?;
        // `refusal: 404` is text too.
        let plain = node.value().as_str().is_some() && node.is_plain();
        let text = text.into();
        let node = node.with(Body::Scalar { text, plain });
        Some(self.at(Site::Refusal, |c, env| c.prose(&node, env))?.0)
    }

    fn kind(&mut self, step: &Node) -> Option<StepKind> {
        let key = kind_key(step)?;
        let node = step.get(key)?;
        Some(match key {
            "call" => StepKind::Call(self.call(step)?),
            "gate" => StepKind::Gate(self.at(Site::Body, |c, env| c.condition(node, env))?),
            "limit" => StepKind::Limit(self.at(Site::Body, |c, env| c.limit(node, env))?),
            "approval" => StepKind::Approval(self.approval(node)?),
            "confirm" => StepKind::Confirm(self.confirm(node)?),
            "workflow" => return None,
            _ => {
                let (value, ty) = self.at(Site::Body, |c, e| c.expression(node, e, &Type::Any))?;
                self.value = Some(ty);
                StepKind::Let(value)
            }
        })
    }

    fn show(&mut self, node: &Node) -> Option<Option<Template>> {
        if_given(node, "show", |show| {
            self.at(Site::Show, |compiler, env| compiler.value(show, env))
        })
    }

    fn confirm(&mut self, node: &Node) -> Option<Confirm> {
        Some(Confirm {
            show: self.show(node)?,
            expires: if_given(node, "expires", duration)?.unwrap_or(Confirm::DEFAULT_EXPIRY),
            covers: Vec::new(),
        })
    }

    fn approval(&mut self, node: &Node) -> Option<Approval> {
        let show = self.show(node);
        pointless_key::check_escalation(self.compiler.report, node, &["escalate", "role"]);
        let expires = if_given(node, "expires", duration)?.unwrap_or(DEFAULT_EXPIRY);
        out_of_range::check_timers(self.compiler.report, node, expires);
        Some(Approval {
            approvers: approvers(node)?,
            expires,
            remind: if_given(node, "remind", duration)?,
            escalation: if_given(node, "escalate", escalation)?,
            show: show?,
            covers: Vec::new(),
        })
    }

    fn call(&mut self, step: &Node) -> Option<Call> {
        let tool = self.toolbox.called(self.compiler.report, step);
        let for_each = if_given(step, "for_each", |items| self.for_each(step, items));
        let with = self.at(Site::Arguments, |compiler, env| {
            compiler.arguments(step, tool.as_deref(), env)
        });
        let wake_on = if_given(step, "wake_on", |name| {
            self.at(Site::WakeOn, |compiler, env| compiler.event_name(name, env))
        });
        self.see("result", result_type(tool.as_deref()));
        let until = if_given(step, "until", |rule| self.until(step, rule, wake_on));
        let undo = if_given(step, "undo", |undo| self.undo(undo));
        Some(Call {
            tool: tool?,
            with,
            for_each: for_each?,
            undo: undo?,
            commit: step.text_of("commit") == Some("true"),
            until: until?,
        })
    }

    fn until(
        &mut self,
        step: &Node,
        rule: &Node,
        wake_on: Option<Option<Template>>,
    ) -> Option<Until> {
        let condition = self.at(Site::Until, |compiler, env| compiler.condition(rule, env));
        let every = if_given(step, "every", duration)?.unwrap_or(Until::DEFAULT_EVERY);
        let expires = if_given(step, "expires", duration)?.unwrap_or(DEFAULT_EXPIRY);
        unfit_wait::check(
            self.compiler.report,
            step,
            condition.as_ref(),
            every,
            expires,
        );
        Some(Until {
            condition: condition?,
            every,
            expires,
            wake_on: wake_on?,
        })
    }

    fn child<'a>(&mut self, step: &Node, children: &Children<'a>) -> Option<ChildCall<'a>> {
        let child = step.text_of("workflow").and_then(|name| children.get(name));
        let for_each = if_given(step, "for_each", |items| self.for_each(step, items));
        let callee = child.and_then(|child| Some((child.name(), child.input.as_ref()?)));
        let with = self.at(Site::Arguments, |compiler, env| {
            compiler.arguments_for(step, callee, env)
        });
        Some(ChildCall {
            child: child?.clone(),
            with,
            for_each: for_each?,
        })
    }

    fn for_each(&mut self, step: &Node, items: &Node) -> Option<ForEach> {
        let items = self.at(Site::ForEach, |compiler, env| {
            compiler.expression(items, env, &Type::list(Type::Any))
        });
        let item = items.as_ref().and_then(|(_, ty)| ty.item());
        self.see("item", item.unwrap_or(Type::Any));
        Some(ForEach {
            items: items?.0,
            max: count(step.get("max")?)?.try_into().ok()?,
        })
    }

    fn undo(&mut self, node: &Node) -> Option<Undo> {
        let report = &mut *self.compiler.report;
        let tool = self.toolbox.called(report, node);
        let is_write = wrong_effect::check(report, node, "an undo", "write", self.toolbox);
        let tool = tool.filter(|_| is_write);
        let with = self.at(Site::Undo, |compiler, env| {
            compiler.arguments(node, tool.as_deref(), env)
        });
        Some(Undo { tool: tool?, with })
    }

    fn see(&mut self, name: &str, ty: Type) {
        self.env = std::mem::take(&mut self.env).with(name, ty);
    }
}
