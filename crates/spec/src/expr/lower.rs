//! From the CEL parser's tree to ours, with exact numbers and a range for every node.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use cel::common::ast::{
    CallExpr, EntryExpr, Expr, IdedEntryExpr, IdedExpr, LiteralValue, SelectExpr, operators,
};
use interlock_core::{Decimal, Value};

use super::functions::{self, compile_pattern};
use super::parse::{MAX_LEVELS, too_deep};
use super::places::Places;
use super::scan::syntax;
use super::tree::{Call, Kind, Macro, MacroKind, Node, Select, is_word};
use super::{Finding, shortened};

type Lowered<T> = Result<T, Finding>;

/// Findings have ranges in the expression's text; nodes have them in the scalar.
pub(super) struct Lowering<'a> {
    places: Places<'a>,
    variables: Vec<&'a str>,
    depth: u16,
}

impl<'a> Lowering<'a> {
    pub fn new(places: Places<'a>) -> Self {
        Self {
            places,
            variables: Vec::new(),
            depth: 0,
        }
    }

    pub fn lower(&mut self, tree: &'a IdedExpr) -> Lowered<Node> {
        if self.depth > MAX_LEVELS {
            return Err(too_deep(0..self.places.text.len()));
        }
        self.depth += 1;
        let kind = self.kind(tree)?;
        self.depth -= 1;
        let range = self.places.in_scalar(self.places.extent(tree));
        Ok(Node {
            kind,
            range,
            stored_as: OnceLock::new(),
        })
    }

    fn all(&mut self, trees: impl IntoIterator<Item = &'a IdedExpr>) -> Lowered<Vec<Node>> {
        let mut nodes = Vec::new();
        for tree in trees {
            nodes.push(self.lower(tree)?);
        }
        Ok(nodes)
    }

    fn kind(&mut self, tree: &'a IdedExpr) -> Lowered<Kind> {
        Ok(match &tree.expr {
            Expr::Literal(literal) => self.literal(literal, self.places.token(tree))?,
            Expr::Ident(name) if self.variables.contains(&name.as_str()) => {
                Kind::Local(name.clone())
            }
            Expr::Ident(name) if is_word(name) => Kind::Root(name.clone()),
            Expr::Select(SelectExpr { operand, field, .. }) => Kind::Select(Box::new(Select {
                from: self.lower(operand)?,
                field: field.clone(),
                field_range: self.places.in_scalar(self.places.name(tree)),
            })),
            Expr::List(list) => Kind::List(self.all(&list.elements)?),
            Expr::Map(map) => self.map(&map.entries)?,
            Expr::Call(call) => self.call(call, tree)?,
            Expr::Ident(_) | Expr::Struct(_) | Expr::Comprehension(_) | Expr::Unspecified => {
                return Err(syntax(
                    self.places.extent(tree),
                    "this is not a value that an expression can hold",
                ));
            }
        })
    }

    fn literal(&self, literal: &LiteralValue, token: Range<usize>) -> Lowered<Kind> {
        Ok(Kind::Literal(match literal {
            LiteralValue::Null => Value::Null,
            LiteralValue::Boolean(flag) => Value::Bool(*flag.inner()),
            LiteralValue::Int(number) => Decimal::from(*number.inner()).into(),
            LiteralValue::UInt(number) => Decimal::from(*number.inner()).into(),
            LiteralValue::String(text) => text.inner().into(),
            // The parser's float has lost digits, so they are read again from the text.
            LiteralValue::Double(float) => {
                let sign = if *float.inner() < 0.0 { "-" } else { "" };
                return Value::exact_decimal(&format!(
                    "{sign}0{}",
                    &self.places.text[token.clone()]
                ))
                .map(Kind::Fraction)
                .ok_or_else(|| syntax(token, "this number does not fit in 28 digits"));
            }
            LiteralValue::Bytes(_) => {
                return Err(syntax(token, "expressions have no bytes").help("remove the `b`"));
            }
        }))
    }

    fn map(&mut self, entries: &'a [IdedEntryExpr]) -> Lowered<Kind> {
        let (mut pairs, mut seen) = (Vec::new(), BTreeSet::new());
        for entry in entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else {
                continue;
            };
            let key = self.lower(&entry.key)?;
            if let Some(name) = key
                .literal_text()
                .filter(|name| !seen.insert(name.to_string()))
            {
                let message = format!("`{}` is given twice", shortened(name));
                return Err(syntax(self.places.extent(&entry.key), message).help("keep one"));
            }
            pairs.push((key, self.lower(&entry.value)?));
        }
        Ok(Kind::Map(pairs))
    }

    fn call(&mut self, call: &'a CallExpr, tree: &'a IdedExpr) -> Lowered<Kind> {
        if let Some(kind) = MacroKind::named(&call.func_name) {
            return self.comprehension(kind, call, tree);
        }
        Ok(match (call.func_name.as_str(), call.args.as_slice()) {
            (operators::LOGICAL_AND, _) => {
                Kind::And(self.all(terms(tree, operators::LOGICAL_AND))?)
            }
            (operators::LOGICAL_OR, _) => Kind::Or(self.all(terms(tree, operators::LOGICAL_OR))?),
            (operators::CONDITIONAL, [condition, yes, no]) => Kind::Choice(Box::new([
                self.lower(condition)?,
                self.lower(yes)?,
                self.lower(no)?,
            ])),
            (operators::INDEX, [from, key]) if let Some(field) = literal_text(key) => {
                Kind::Select(Box::new(Select {
                    from: self.lower(from)?,
                    field: field.to_owned(),
                    field_range: self.places.in_scalar(self.places.token(key)),
                }))
            }
            (operators::HAS, _) => self.has(call, tree)?,
            _ => self.function(call, tree)?,
        })
    }

    fn has(&mut self, call: &'a CallExpr, tree: &IdedExpr) -> Lowered<Kind> {
        if let (None, [argument]) = (&call.target, call.args.as_slice())
            && let Kind::Select(select) = self.lower(argument)?.kind
        {
            return Ok(Kind::Has(select));
        }
        Err(syntax(self.places.extent(tree), "`has` takes one field")
            .help("write `has(a.b)`; for a computed key, write `key in a`"))
    }

    fn function(&mut self, call: &'a CallExpr, tree: &IdedExpr) -> Lowered<Kind> {
        let trees: Vec<_> = call
            .target
            .as_deref()
            .into_iter()
            .chain(&call.args)
            .collect();
        let name = match call.func_name.as_str() {
            operators::INDEX => "[]",
            word if is_word(word) => word,
            operator => operator.trim_matches(['_', '@']),
        };
        let pattern = match trees.as_slice() {
            [_, written] if name == "matches" => literal_text(written)
                .map(compile_pattern)
                .transpose()
                .map_err(|message| syntax(self.places.extent(written), message))?,
            _ => None,
        };
        Ok(Kind::Call(Box::new(Call {
            name: name.to_owned(),
            name_range: self.places.in_scalar(self.places.name(tree)),
            overloads: functions::named(name).collect(),
            args: self.all(trees)?,
            pattern,
        })))
    }

    fn comprehension(
        &mut self,
        kind: MacroKind,
        call: &'a CallExpr,
        tree: &IdedExpr,
    ) -> Lowered<Kind> {
        let name = kind.name();
        let misused = syntax(
            self.places.name(tree),
            format!("`{name}` takes a variable and an expression"),
        )
        .help(format!("write `list.{name}(x, …)`"));
        let (
            Some(over),
            [
                IdedExpr {
                    expr: Expr::Ident(variable),
                    ..
                },
                rest @ ..,
            ],
        ) = (&call.target, call.args.as_slice())
        else {
            return Err(misused);
        };
        let (test, transform) = match (kind, rest) {
            (MacroKind::Map, [transform]) => (None, Some(transform)),
            (MacroKind::Map, [test, transform]) => (Some(test), Some(transform)),
            (_, [test]) => (Some(test), None),
            _ => return Err(misused),
        };
        let over = self.lower(over)?;
        self.variables.push(variable);
        let test = self.all(test)?.pop();
        let transform = self.all(transform)?.pop();
        self.variables.pop();
        let variable = variable.clone();
        Ok(Kind::Macro(Box::new(Macro {
            kind,
            over,
            variable,
            test,
            transform,
        })))
    }
}

fn literal_text(tree: &IdedExpr) -> Option<&str> {
    match &tree.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

/// The operands of a chain of one operator, however it was grouped.
fn terms<'a>(tree: &'a IdedExpr, operator: &str) -> Vec<&'a IdedExpr> {
    match &tree.expr {
        Expr::Call(call) if call.func_name == operator => call
            .args
            .iter()
            .flat_map(|side| terms(side, operator))
            .collect(),
        _ => vec![tree],
    }
}
