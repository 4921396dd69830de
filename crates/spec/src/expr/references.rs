//! Which names an expression uses, and under which `has` guards.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Origin;
use super::tree::{Kind, Node, STEPS, Select};

/// One use of a name from the environment. A macro's variable is not one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    /// Such as `steps`, `input`, `item` or `now`.
    pub root: String,
    /// The `x` of `root.x` or `root['x']`. `None` where the root is used whole.
    pub field: Option<String>,
    pub origin: Origin,
    /// Of `root.x`, in the scalar's text.
    pub range: Range<usize>,
    /// It is `has(root.x)`, which does not read the value.
    pub only_has: bool,
    /// It is evaluated only where `has(root.x)` was found true.
    pub guarded: bool,
}

impl Reference {
    /// As `has(steps.ID) ? steps.ID : …` would make.
    pub fn to_step(id: &str, origin: Origin) -> Self {
        Self {
            root: STEPS.to_owned(),
            field: Some(id.to_owned()),
            origin,
            range: 0..0,
            only_has: false,
            guarded: true,
        }
    }
}

/// Pairs of root and field.
type Present<'a> = BTreeSet<(&'a str, &'a str)>;

pub(super) fn references(node: &Node, origin: &Origin) -> Vec<Reference> {
    let mut walk = Walk {
        origin,
        found: Vec::new(),
    };
    walk.visit(node, &Present::new());
    walk.found
}

pub(super) fn step_ids(references: &[Reference]) -> BTreeSet<String> {
    let steps = references.iter().filter(|found| found.root == STEPS);
    steps.filter_map(|found| found.field.clone()).collect()
}

/// What `has` must have found, given that `node` came out as `outcome`.
pub(super) fn proven(node: &Node, outcome: bool) -> Present<'_> {
    match &node.kind {
        Kind::Has(select) if outcome => select
            .from
            .root()
            .map(|root| (root, select.field.as_str()))
            .into_iter()
            .collect(),
        Kind::Call(call) if call.name == "!" => call
            .args
            .iter()
            .flat_map(|operand| proven(operand, !outcome))
            .collect(),
        Kind::And(terms) | Kind::Or(terms) => {
            let each = terms.iter().map(|term| proven(term, outcome));
            let all_came_out_so = matches!(node.kind, Kind::And(_)) == outcome;
            each.reduce(|a, b| if all_came_out_so { &a | &b } else { &a & &b })
                .unwrap_or_default()
        }
        _ => Present::new(),
    }
}

struct Walk<'a> {
    origin: &'a Origin,
    found: Vec<Reference>,
}

impl Walk<'_> {
    fn visit<'n>(&mut self, node: &'n Node, present: &Present<'n>) {
        match &node.kind {
            Kind::Literal(_) | Kind::Fraction(_) | Kind::Local(_) => {}
            Kind::Root(root) => self.found.push(self.whole(root, node)),
            Kind::Select(select) => self.select(select, &node.range, false, present),
            Kind::Has(select) => {
                let range = select.from.range.start..select.field_range.end;
                self.select(select, &range, true, present);
            }
            Kind::List(items) => self.each(items, present),
            Kind::Map(entries) => self.each(
                entries.iter().flat_map(|(key, value)| [key, value]),
                present,
            ),
            Kind::And(terms) => self.in_turn(terms, true, present),
            Kind::Or(terms) => self.in_turn(terms, false, present),
            Kind::Choice(parts) => {
                let [condition, yes, no] = &**parts;
                self.in_turn([condition, yes], true, present);
                self.visit(no, &(present | &proven(condition, false)));
            }
            Kind::Call(call) => self.each(&call.args, present),
            Kind::Macro(each) => {
                self.visit(&each.over, present);
                self.in_turn(each.test.iter().chain(&each.transform), true, present);
            }
        }
    }

    fn each<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>, present: &Present<'n>) {
        nodes.into_iter().for_each(|node| self.visit(node, present));
    }

    /// Each node is reached only if those before it came out as `outcome`.
    fn in_turn<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Node>,
        outcome: bool,
        present: &Present<'n>,
    ) {
        let mut present = present.clone();
        for node in nodes {
            self.visit(node, &present);
            present.extend(proven(node, outcome));
        }
    }

    fn select<'n>(
        &mut self,
        select: &'n Select,
        range: &Range<usize>,
        only_has: bool,
        present: &Present<'n>,
    ) {
        let Some(root) = select.from.root() else {
            return self.visit(&select.from, present);
        };
        self.found.push(Reference {
            field: Some(select.field.clone()),
            range: range.clone(),
            only_has,
            guarded: present.contains(&(root, select.field.as_str())),
            ..self.whole(root, &select.from)
        });
    }

    fn whole(&self, root: &str, node: &Node) -> Reference {
        Reference {
            root: root.to_owned(),
            field: None,
            origin: self.origin.clone(),
            range: node.range.clone(),
            only_has: false,
            guarded: false,
        }
    }
}
