//! Compiles the expressions and schemas in a tree, and checks their types.

use std::collections::BTreeSet;

use super::{duration, if_given};
use crate::expr::{Checked, Env, Finding, Reference, Source, Type};
use crate::report::Report;
use crate::rules::wrong_arguments::Callee;
use crate::rules::{
    self, bad_schema, expression_syntax, forgotten_braces, out_of_range, wrong_arguments,
    wrong_type, yaml_syntax,
};
use crate::yaml::{Body, Node};
use crate::{Arguments, Expr, Fields, Limit, Template, Tool};

pub(super) struct Compiler<'a> {
    pub report: &'a mut Report,
    /// What the expressions compiled so far refer to, until the caller takes it.
    pub references: Vec<Reference>,
    /// Each `root.field` that a bare expression has looked at, perhaps to see that it is there.
    examined: BTreeSet<(String, Option<String>)>,
}

impl<'a> Compiler<'a> {
    pub fn new(report: &'a mut Report) -> Self {
        Self {
            report,
            references: Vec::new(),
            examined: BTreeSet::new(),
        }
    }

    pub fn expression(&mut self, node: &Node, env: &Env, wanted: &Type) -> Option<(Expr, Type)> {
        let text = node.text()?;
        self.report.remember(&node.span, text);
        let parsed = Expr::parse_at(text, node.span.clone());
        let parsed = parsed.map_err(|found| expression_syntax::bare(self.report, node, found));
        let expr = parsed.ok()?;
        let checked = self.note(expr.check_as(env, wanted), expr.references());
        let examined = expr.references().iter();
        self.examined
            .extend(examined.map(|used| (used.root.clone(), used.field.clone())));
        Some((expr, checked.ty))
    }

    pub fn condition(&mut self, node: &Node, env: &Env) -> Option<Expr> {
        Some(self.expression(node, env, &Type::Bool)?.0)
    }

    pub fn template(&mut self, node: &Node, env: &Env) -> Option<(Template, Checked)> {
        let (template, mut checked) = self.prose(node, env)?;
        if forgotten_braces::check(self.report, node, env) {
            checked.ty = Type::Any;
        }
        Some((template, checked))
    }

    /// A template for people to read, whose words may be anything.
    pub fn prose(&mut self, node: &Node, env: &Env) -> Option<(Template, Checked)> {
        let source = self.source(node)?;
        let template = Template::compile(&source).map_err(|found| self.add(found));
        let template = template.ok()?;
        let checked = self.note(template.check(env), template.references());
        Some((template, checked))
    }

    pub fn value(&mut self, node: &Node, env: &Env) -> Option<Template> {
        Some(self.template(node, env)?.0)
    }

    pub fn event_name(&mut self, node: &Node, env: &Env) -> Option<Template> {
        let (template, checked) = self.template(node, env)?;
        wrong_type::check_event_name(self.report, node, &checked.ty);
        Some(template)
    }

    /// The `with` of a node that has `call`. An argument that does not compile is left out.
    pub fn arguments(&mut self, call: &Node, tool: Option<&Tool>, env: &Env) -> Arguments {
        self.arguments_for(call, tool.map(|tool| (&*tool.name, &tool.input)), env)
    }

    pub fn arguments_for(&mut self, call: &Node, tool: Option<Callee>, env: &Env) -> Arguments {
        let mut arguments = Arguments::new();
        for (name, node) in call.entries_of("with") {
            let Some((template, checked)) = self.template(node, env) else {
                continue;
            };
            if let Some(tool) = tool {
                // Text that was meant as an expression is not judged as text.
                if template.literal().is_none() || !self.report.faults().is_within(&node.span) {
                    let ty = &checked.ty;
                    wrong_type::check_argument(self.report, tool, name, node, &template, ty);
                }
                if checked.may_be_absent && !self.was_examined(&template) {
                    wrong_arguments::check_optional(self.report, tool, name, node);
                }
            }
            arguments.insert(name.to_string(), template);
        }
        if let Some(tool) = tool {
            wrong_arguments::check_with(self.report, call, tool);
        }
        arguments
    }

    /// An `item` counts, because `for_each` may have filtered its list.
    fn was_examined(&self, template: &Template) -> bool {
        template.references().iter().any(|used| {
            let is_known = |field| self.examined.contains(&(used.root.clone(), field));
            used.root == "item" || is_known(used.field.clone()) || is_known(None)
        })
    }

    pub fn limit(&mut self, node: &Node, env: &Env) -> Option<Limit> {
        let per = node.get("per").and_then(|node| self.value(node, env));
        let max = node.get("max").and_then(|max| self.amount("max", max, env));
        let sum = if_given(node, "sum", |sum| self.amount("sum", sum, env));
        Some(Limit {
            per: per?,
            max: max?,
            sum: sum?,
            window: if_given(node, "window", duration)?,
            pauses: node.has("then"),
        })
    }

    fn amount(&mut self, key: &str, node: &Node, env: &Env) -> Option<Template> {
        let (template, checked) = self.template(node, env)?;
        wrong_type::check_amount(self.report, key, node, &checked.ty);
        out_of_range::check_amount(self.report, key, node);
        Some(template)
    }

    pub fn fields(&mut self, node: &Node) -> Option<Fields> {
        let (fields, found) = Fields::compile(node.value().as_map()?);
        bad_schema::report(self.report, node, found);
        Some(fields)
    }

    fn source(&mut self, node: &Node) -> Option<Source> {
        Some(match &node.body {
            Body::Broken => return None,
            Body::Scalar { text, .. } => {
                if yaml_syntax::check_cut_text(self.report, node) {
                    return None;
                }
                let value = node.value();
                if value.as_str().is_none() {
                    return Some(Source::Literal(value));
                }
                self.report.remember(&node.span, text);
                Source::Text(text.to_string(), node.span.clone())
            }
            Body::List(items) => Source::List(super::every(items.iter().map(|i| self.source(i)))?),
            Body::Map(entries) => Source::Map(super::every(entries.iter().map(|(key, value)| {
                Some((key.to_string(), value.key.clone(), self.source(value)?))
            }))?),
        })
    }

    /// Reports the findings. After one, the type is one that draws no more.
    fn note(&mut self, mut checked: Checked, references: &[Reference]) -> Checked {
        self.references.extend_from_slice(references);
        if !checked.findings.iter().all(|it| it.kind.leaves_the_type()) {
            checked.ty = Type::Any;
        }
        self.add(std::mem::take(&mut checked.findings));
        checked
    }

    fn add(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            rules::add_finding(self.report, finding);
        }
    }
}
