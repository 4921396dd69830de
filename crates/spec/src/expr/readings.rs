//! The values that an expression reads, to show people why it came out as it did.

use std::collections::BTreeSet;

use interlock_core::Value;

use super::eval::Evaluation;
use super::frame::Binding;
use super::tree::{Kind, NOW, Node};
use super::{Expr, Scope, print};

impl Expr {
    /// Each longest plain path that it reads, such as `steps.risk.level`, with its value: once, and
    /// in the order written. Left out are paths that have no value, those under `has`, a macro's
    /// variables, and `now`, which would differ at every look.
    pub fn readings(&self, scope: &Scope) -> Vec<(String, Value)> {
        let read = |scope: &Scope| Ok(self.read(scope));
        Binding::enter(self.binding.as_deref(), scope, read).unwrap_or_default()
    }

    fn read(&self, scope: &Scope) -> Vec<(String, Value)> {
        let mut found = Vec::new();
        paths(&self.tree, &mut found);
        let mut seen = BTreeSet::new();
        let named = found.into_iter().map(|path| (print::canonical(path), path));
        named
            .filter(|(name, _)| seen.insert(name.clone()))
            .filter_map(|(name, path)| {
                let mut run = Evaluation::new(scope);
                let value = run.value(path).ok()?;
                Some((name, run.export(&value).ok()?))
            })
            .collect()
    }
}

fn paths<'a>(node: &'a Node, found: &mut Vec<&'a Node>) {
    let parts: Vec<&Node> = match &node.kind {
        Kind::Root(name) if name == NOW => return,
        Kind::Literal(_) | Kind::Fraction(_) | Kind::Local(_) | Kind::Has(_) => return,
        Kind::Select(select) if !node.is_path() => vec![&select.from],
        Kind::Root(_) | Kind::Select(_) => return found.push(node),
        Kind::List(nodes) | Kind::And(nodes) | Kind::Or(nodes) => nodes.iter().collect(),
        Kind::Map(entries) => entries.iter().flat_map(|(k, v)| [k, v]).collect(),
        Kind::Choice(parts) => parts.iter().collect(),
        Kind::Call(call) => call.args.iter().collect(),
        Kind::Macro(each) => {
            let body = each.test.iter().chain(&each.transform);
            [&each.over].into_iter().chain(body).collect()
        }
    };
    parts.into_iter().for_each(|part| paths(part, found));
}
