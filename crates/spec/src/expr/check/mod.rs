//! The type check. It reports only what must go wrong, and goes on after each finding.

mod calls;
mod text_order;

use std::collections::BTreeMap;
use std::ops::Range;

use super::tree::{Kind, Macro, MacroKind, NOW, Node, STEPS, Select};
use super::{Expr, Finding, FindingKind, Type, shortened, suggestion};

/// The names that an expression may use, and their types. `now` is always there.
///
/// Give `steps` as an object of every step, ancestor or not, and judge order from `references()`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Env(BTreeMap<String, Type>);

impl Env {
    pub(crate) fn with(mut self, name: &str, ty: Type) -> Self {
        self.0.insert(name.to_owned(), ty);
        self
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        name == NOW || self.0.contains_key(name)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Checked {
    pub ty: Type,
    /// It is only a path, and one that goes through an optional field.
    pub may_be_absent: bool,
    pub findings: Vec<Finding>,
}

pub(super) fn check(expr: &Expr, env: &Env, wanted: &Type) -> Checked {
    let mut checker = Checker {
        expr,
        env,
        variables: Vec::new(),
        met_optional: false,
        findings: Vec::new(),
    };
    let ty = checker.expect(&expr.tree, wanted);
    let mut findings = checker.findings;
    for finding in &mut findings {
        finding.origin = expr.origin.clone();
    }
    findings.sort_by_key(|finding| finding.range.start);
    Checked {
        ty,
        may_be_absent: checker.met_optional && expr.tree.is_path(),
        findings,
    }
}

struct Checker<'a> {
    expr: &'a Expr,
    env: &'a Env,
    variables: Vec<(&'a str, Type)>,
    met_optional: bool,
    findings: Vec<Finding>,
}

impl<'a> Checker<'a> {
    /// Gives the type that stands in for what was wrong.
    fn report(
        &mut self,
        kind: FindingKind,
        range: &Range<usize>,
        message: String,
        help: Option<String>,
    ) -> Type {
        self.findings.push(Finding {
            help,
            ..Finding::new(kind, range.clone(), message)
        });
        Type::Any
    }

    fn quote(&self, node: &Node) -> String {
        self.expr.quote(&node.range)
    }

    fn wrong(&mut self, node: &Node, ty: &Type, wanted: impl std::fmt::Display) -> Type {
        let message = format!(
            "`{}` is {ty}, but {wanted} is needed here",
            self.quote(node)
        );
        self.report(FindingKind::WrongType, &node.range, message, None)
    }

    fn expect(&mut self, node: &'a Node, wanted: &Type) -> Type {
        let ty = self.type_of(node);
        if ty.fits(wanted) {
            return ty;
        }
        self.wrong(node, &ty, wanted);
        if let (Type::Bool, Some(finding)) = (wanted, self.findings.last_mut()) {
            finding.help = Some("compare it with something, or test for a field with `has`".into());
        }
        Type::Any
    }

    fn type_of(&mut self, node: &'a Node) -> Type {
        match &node.kind {
            Kind::Literal(value) => Type::of(value),
            Kind::Fraction(_) => Type::Number,
            Kind::Root(name) if name == STEPS && self.env.0.contains_key(STEPS) => {
                let message = "`steps` needs a step's id, written out".into();
                self.report(
                    FindingKind::UnknownStep,
                    &node.range,
                    message,
                    Some("write `steps.ID`".into()),
                )
            }
            Kind::Root(name) if name == NOW => self.root(name, node),
            Kind::Root(name) => note_stored(node, self.root(name, node)),
            Kind::Local(name) => {
                let bound = self.variables.iter().rfind(|(bound, _)| bound == name);
                bound.map_or(Type::Any, |(_, ty)| ty.clone())
            }
            Kind::Select(select) if select.from.root() == Some(STEPS) => {
                note_stored(node, self.select(select))
            }
            Kind::Select(select) => self.select(select),
            Kind::Has(select) => {
                self.select(select);
                Type::Bool
            }
            Kind::List(items) => Type::list(Type::union(self.types_of(items))).bounded(),
            Kind::Map(entries) => self.map(entries).bounded(),
            Kind::And(terms) | Kind::Or(terms) => {
                for term in terms {
                    self.expect(term, &Type::Bool);
                }
                Type::Bool
            }
            Kind::Choice(parts) => self.choice(parts).bounded(),
            Kind::Call(call) => self.call(call, node, false).bounded(),
            Kind::Macro(each) => self.comprehension(each),
        }
    }

    fn types_of(&mut self, nodes: &'a [Node]) -> Vec<Type> {
        nodes.iter().map(|node| self.type_of(node)).collect()
    }

    fn root(&mut self, name: &str, node: &Node) -> Type {
        if let Some(ty) = self
            .env
            .0
            .get(name)
            .or((name == NOW).then_some(&Type::Timestamp))
        {
            return ty.clone();
        }
        let owner = self
            .env
            .0
            .iter()
            .find(|(_, ty)| ty.members().any(|(field, _)| field == name));
        let help = match owner {
            Some((root, _)) => format!("did you mean `{root}.{name}`?"),
            None => {
                let variables = self.variables.iter().map(|(name, _)| *name);
                let names = self
                    .env
                    .0
                    .keys()
                    .map(String::as_str)
                    .chain([NOW])
                    .chain(variables);
                suggestion(name, "names", names)
            }
        };
        let message = format!("`{}` is not a name that can be used here", shortened(name));
        self.report(FindingKind::UnknownName, &node.range, message, Some(help))
    }

    fn select(&mut self, select: &'a Select) -> Type {
        let from = match select.from.root() {
            Some(STEPS) => self.root(STEPS, &select.from),
            _ => self.type_of(&select.from),
        };
        self.met_optional |= from
            .members()
            .any(|(name, member)| *name == select.field && member.optional);
        self.field(&select.from, &from, &select.field, &select.field_range)
    }

    fn field(&mut self, owner: &Node, ty: &Type, field: &str, range: &Range<usize>) -> Type {
        if let Some(found) = ty.field(field) {
            return found;
        }
        let (name, quoted) = (shortened(field), self.quote(owner));
        let known = ty.members().map(|(name, _)| name.as_str());
        if owner.root() == Some(STEPS) {
            let help = self
                .hyphen_help(range, ty)
                .unwrap_or_else(|| suggestion(field, "steps", known));
            return self.report(
                FindingKind::UnknownStep,
                range,
                format!("there is no step `{name}`"),
                Some(help),
            );
        }
        let (message, help) = if ty.any_field().is_some() {
            let help = self
                .hyphen_help(range, ty)
                .unwrap_or_else(|| suggestion(field, "fields", known));
            (format!("`{quoted}` has no field `{name}`"), Some(help))
        } else {
            let help = match field {
                "length" | "size" | "len" | "count" => Some(format!("write `size({quoted})`")),
                _ => ty
                    .item()
                    .map(|_| format!("pick an item with `[0]`, or write `.map(x, x.{name})`")),
            };
            (
                format!("`{quoted}` is {ty}, so it has no field `{name}`"),
                help,
            )
        };
        self.report(FindingKind::UnknownField, range, message, help)
    }

    /// `steps.risk-check` is read as a subtraction.
    fn hyphen_help(&self, range: &Range<usize>, ty: &Type) -> Option<String> {
        let rest = self.expr.source.get(range.start - self.expr.offset..)?;
        let (name, _) = ty
            .members()
            .find(|(name, _)| name.contains('-') && rest.starts_with(*name))?;
        Some(format!(
            "a name with a hyphen goes in brackets: `['{name}']`"
        ))
    }

    fn map(&mut self, entries: &'a [(Node, Node)]) -> Type {
        let mut values = Vec::new();
        for (key, value) in entries {
            let key_type = self.type_of(key);
            if !key_type.can_equal(&Type::String) {
                self.wrong(key, &key_type, "a string");
            }
            values.push(self.type_of(value));
        }
        match entries
            .iter()
            .map(|(key, _)| key.literal_text())
            .collect::<Option<Vec<_>>>()
        {
            Some(keys) if !keys.is_empty() => Type::object(keys.into_iter().zip(values)),
            _ => Type::map(Type::union(values)),
        }
    }

    fn choice(&mut self, [condition, branches @ ..]: &'a [Node; 3]) -> Type {
        self.expect(condition, &Type::Bool);
        let types = self.types_of(branches);
        // A choice between words is an enum, so that a later slip in one of them is found.
        let options = branches
            .iter()
            .zip(&types)
            .filter_map(|(branch, ty)| match &branch.kind {
                Kind::Literal(word) if *ty == Type::String => {
                    Some(Type::Enum([word.clone()].into()))
                }
                Kind::List(items)
                    if items.is_empty()
                        && types
                            .iter()
                            .any(|other| other != ty && other.item().is_some()) =>
                {
                    None
                }
                _ => Some(ty.clone()),
            });
        Type::union(options)
    }

    fn comprehension(&mut self, each: &'a Macro) -> Type {
        let over = self.type_of(&each.over);
        let options: Vec<_> = over
            .item()
            .into_iter()
            .chain(over.any_field().map(|_| Type::String))
            .collect();
        if options.is_empty() {
            self.wrong(&each.over, &over, "a list or an object");
        }
        let item = Type::union(options);
        self.variables.push((&each.variable, item.clone()));
        if let Some(test) = &each.test {
            self.expect(test, &Type::Bool);
        }
        let item = each
            .transform
            .as_ref()
            .map_or(item, |transform| self.type_of(transform));
        self.variables.pop();
        match each.kind {
            MacroKind::All | MacroKind::Exists | MacroKind::ExistsOne => Type::Bool,
            MacroKind::Filter | MacroKind::Map => Type::list(item).bounded(),
        }
    }
}

/// A name's value arrives as JSON, so the evaluator must be told which of its strings are times.
fn note_stored(node: &Node, ty: Type) -> Type {
    if ty.holds_time() {
        node.stored_as.get_or_init(|| ty.clone());
    }
    ty
}
