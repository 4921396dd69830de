//! Evaluation, left to right. Any error ends it.

use std::collections::BTreeMap;
use std::ops::Range;

use chrono::DateTime;
use interlock_core::Value;

use super::functions::{self, Args};
use super::meter::Meter;
use super::number::Number;
use super::tree::{Call, Kind, Macro, MacroKind, NOW, Node, Select};
use super::val::{Fault, Outcome, Val};
use super::{Scope, shortened};

/// A fault, and the part of the expression that it is in.
pub(super) struct Failure {
    pub range: Range<usize>,
    pub fault: Fault,
    /// The fault is that a field is not there.
    pub absent: bool,
}

type Evaluated<T = Val> = Result<T, Failure>;

fn at<T>(node: &Node, outcome: Outcome<T>) -> Evaluated<T> {
    outcome.map_err(|fault| Failure {
        range: node.range.clone(),
        fault,
        absent: false,
    })
}

pub(super) struct Evaluation<'a> {
    scope: &'a Scope<'a>,
    variables: Vec<(&'a str, Val)>,
    pub meter: Meter,
    /// Numbers lose their trailing zeros on becoming text.
    pub trim_zeros: bool,
}

impl<'a> Evaluation<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self {
            scope,
            variables: Vec::new(),
            meter: Meter::default(),
            trim_zeros: false,
        }
    }

    pub fn export(&mut self, value: &Val) -> Outcome<Value> {
        let value = self.meter.export(value)?;
        Ok(if self.trim_zeros {
            value.canonical()
        } else {
            value
        })
    }

    pub fn value(&mut self, node: &'a Node) -> Evaluated {
        at(node, self.meter.spend(1))?;
        let value = match &node.kind {
            Kind::Literal(value) => Ok(value.clone().into()),
            Kind::Fraction(number) => Ok(Number::written(*number).into_val()),
            Kind::Root(name) => at(node, self.root(name)),
            Kind::Local(name) => at(node, self.variable(name)),
            Kind::Select(select) => self.select(select, node),
            Kind::Has(select) => self.field(select).map(|found| found.is_some().into()),
            Kind::List(items) => self.values(items).map(Val::list),
            Kind::Map(entries) => self.map(entries),
            Kind::And(terms) => self.until(terms, false),
            Kind::Or(terms) => self.until(terms, true),
            Kind::Choice(parts) => self.choose(parts),
            Kind::Call(call) => self.call(call, node),
            Kind::Macro(each) => self.comprehension(each),
        }?;
        match node.stored_as.get() {
            Some(ty) => at(node, self.meter.export(&value).map(|_| value.revived(ty))),
            None => Ok(value),
        }
    }

    pub fn flag(&mut self, node: &'a Node) -> Evaluated<bool> {
        at(node, self.value(node)?.flag())
    }

    fn values(&mut self, nodes: &'a [Node]) -> Evaluated<Vec<Val>> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            values.push(self.value(node)?);
        }
        Ok(values)
    }

    fn root(&self, name: &str) -> Outcome {
        let bound = self.scope.get(name);
        let now =
            || DateTime::from_timestamp_millis(self.scope.now.millis()).filter(|_| name == NOW);
        bound
            .map(|value| value.clone().into())
            .or_else(|| now().map(Val::Timestamp))
            .ok_or_else(|| unavailable(name))
    }

    fn variable(&self, name: &str) -> Outcome {
        let bound = self.variables.iter().rfind(|(bound, _)| *bound == name);
        bound
            .map(|(_, value)| value.clone())
            .ok_or_else(|| unavailable(name))
    }

    fn field(&mut self, select: &'a Select) -> Evaluated<Option<Val>> {
        let from = self.value(&select.from)?;
        at(
            &select.from,
            from.map_len().ok_or_else(|| from.unwanted("an object")),
        )?;
        Ok(from.field(&select.field))
    }

    fn select(&mut self, select: &'a Select, node: &Node) -> Evaluated {
        self.field(select)?.ok_or_else(|| Failure {
            range: node.range.clone(),
            fault: format!(
                "`{}` is absent; test for it with `has`",
                shortened(&select.field)
            ),
            absent: true,
        })
    }

    fn map(&mut self, entries: &'a [(Node, Node)]) -> Evaluated {
        let mut map = BTreeMap::new();
        for (key, value) in entries {
            let name = at(key, self.value(key)?.text().map(str::to_owned))?;
            at(key, self.meter.make_text(name.len()))?;
            if map.insert(name, self.value(value)?).is_some() {
                return at(key, Err("this key is given twice".into()));
            }
        }
        Ok(Val::map(map))
    }

    /// `&&` and `||`: the first term that is `decisive` gives the answer.
    fn until(&mut self, terms: &'a [Node], decisive: bool) -> Evaluated {
        for term in terms {
            if self.flag(term)? == decisive {
                return Ok(decisive.into());
            }
        }
        Ok((!decisive).into())
    }

    fn choose(&mut self, [condition, yes, no]: &'a [Node; 3]) -> Evaluated {
        let branch = if self.flag(condition)? { yes } else { no };
        self.value(branch)
    }

    fn call(&mut self, call: &'a Call, node: &Node) -> Evaluated {
        let values = self.values(&call.args)?;
        let args = Args {
            values: &values,
            meter: &mut self.meter,
            pattern: call.pattern.as_ref(),
            trim_zeros: self.trim_zeros,
        };
        at(node, functions::apply(call, args))
    }

    fn comprehension(&mut self, each: &'a Macro) -> Evaluated {
        let over = self.value(&each.over)?;
        let len = over.list_len().or(over.map_len());
        at(
            &each.over,
            len.ok_or_else(|| over.unwanted("a list or an object")),
        )?;
        let keys = over.entries().map(|(key, _)| Val::from(key.as_str()));
        let mut kept = Vec::new();
        for item in over.items().chain(keys) {
            if len == over.map_len() {
                at(
                    &each.over,
                    self.meter.read_text(item.text().map_or(0, str::len)),
                )?;
            }
            self.variables.push((&each.variable, item.clone()));
            let chosen = self.turn(each, item);
            self.variables.pop();
            match (each.kind, chosen?) {
                (MacroKind::All, None) => return Ok(false.into()),
                (MacroKind::Exists, Some(_)) => return Ok(true.into()),
                (_, chosen) => kept.extend(chosen),
            }
        }
        Ok(match each.kind {
            MacroKind::All => true.into(),
            MacroKind::Exists => false.into(),
            MacroKind::ExistsOne => (kept.len() == 1).into(),
            MacroKind::Filter | MacroKind::Map => Val::list(kept),
        })
    }

    /// What one item becomes, if it passes the test.
    fn turn(&mut self, each: &'a Macro, item: Val) -> Evaluated<Option<Val>> {
        if let Some(test) = &each.test
            && !self.flag(test)?
        {
            return Ok(None);
        }
        each.transform
            .as_ref()
            .map_or(Ok(item), |transform| self.value(transform))
            .map(Some)
    }
}

fn unavailable(name: &str) -> Fault {
    format!("`{name}` is not available here")
}
