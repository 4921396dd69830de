//! The canonical form. Budgets are stored under it, so its output must never change.

use interlock_core::Value;

use super::tree::{Call, Kind, Macro, Node, Select, is_word};

/// Around each name from the scope, and between it and its field. JSON text holds neither.
const AROUND: char = '\0';
const BETWEEN: char = '\u{1}';

/// The canonical form, with each name from the scope marked so that a frame can replace it.
#[derive(Clone, Debug)]
pub(super) struct Form(String);

impl Form {
    pub fn of(node: &Node) -> Self {
        Self(marked(node))
    }

    pub fn literal(value: &Value) -> Self {
        Self(value.to_string())
    }

    pub fn name(root: &str, field: Option<&str>) -> Self {
        Self(match field {
            Some(field) => format!("{AROUND}{root}{BETWEEN}{}{AROUND}", Value::from(field)),
            None => format!("{AROUND}{root}{AROUND}"),
        })
    }

    pub fn call(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::between(&format!("{name}("), args, ")")
    }

    pub fn between(open: &str, parts: impl IntoIterator<Item = Self>, close: &str) -> Self {
        let parts = Vec::from_iter(parts.into_iter().map(|part| part.0));
        Self(format!("{open}{}{close}", parts.join(",")))
    }

    pub fn entry(key: &str, value: Self) -> Self {
        Self(format!("{}:{}", Value::from(key), value.0))
    }

    pub fn select(self, field: &str) -> Self {
        Self(field_of(&self.0, field))
    }

    /// `None` if it would pass `max_bytes`.
    pub fn replace(
        &self,
        max_bytes: usize,
        meaning: impl Fn(&str, Option<&str>) -> Option<Self>,
    ) -> Option<Self> {
        let mut text = String::new();
        for (at, piece) in self.0.split(AROUND).enumerate() {
            if at % 2 == 0 {
                text += piece;
            } else {
                let (root, field) = piece.split_once(BETWEEN).unwrap_or((piece, ""));
                let field = serde_json::from_str::<String>(field).ok();
                let field = field.as_deref();
                text += &meaning(root, field)
                    .unwrap_or_else(|| Self::name(root, field))
                    .0;
            }
            if text.len() > max_bytes {
                return None;
            }
        }
        Some(Self(text))
    }

    pub fn canonical(&self) -> String {
        let plain = |root: &str, field: Option<&str>| {
            Some(Self(field.map_or(root.to_owned(), |it| field_of(root, it))))
        };
        self.replace(usize::MAX, plain)
            .map_or_else(String::new, |form| form.0)
    }
}

pub(super) fn canonical(node: &Node) -> String {
    Form::of(node).canonical()
}

/// The canonical form of one field of what `from` is the form of.
pub(crate) fn field_of(from: &str, field: &str) -> String {
    if is_word(field) {
        format!("{from}.{field}")
    } else {
        format!("{from}[{}]", Value::from(field))
    }
}

fn marked(node: &Node) -> String {
    match &node.kind {
        Kind::Literal(value) => value.to_string(),
        Kind::Fraction(number) => number.to_string(),
        Kind::Root(name) => Form::name(name, None).0,
        Kind::Local(name) => name.clone(),
        Kind::Select(select) => selection(select),
        Kind::Has(select) => format!("has({})", selection(select)),
        Kind::List(items) => format!("[{}]", joined(items, ",")),
        Kind::Map(entries) => {
            let entry = |(key, value): &(Node, Node)| joined([key, value], ":");
            format!(
                "{{{}}}",
                entries.iter().map(entry).collect::<Vec<_>>().join(",")
            )
        }
        Kind::And(terms) => format!("({})", joined(terms, " && ")),
        Kind::Or(terms) => format!("({})", joined(terms, " || ")),
        Kind::Choice(parts) => format!("({} ? {})", marked(&parts[0]), joined(&parts[1..], " : ")),
        Kind::Call(call) => application(call),
        Kind::Macro(each) => comprehension(each),
    }
}

fn joined<'a>(nodes: impl IntoIterator<Item = &'a Node>, between: &str) -> String {
    nodes
        .into_iter()
        .map(marked)
        .collect::<Vec<_>>()
        .join(between)
}

fn selection(Select { from, field, .. }: &Select) -> String {
    match from.root() {
        Some(root) => Form::name(root, Some(field)).0,
        None => field_of(&marked(from), field),
    }
}

fn application(Call { name, args, .. }: &Call) -> String {
    match (name.as_str(), args.as_slice()) {
        ("[]", [from, key]) => format!("{}[{}]", marked(from), marked(key)),
        (word, _) if is_word(word) && word != "in" => format!("{word}({})", joined(args, ",")),
        (operator, [operand]) => format!("({operator}{})", marked(operand)),
        (operator, _) => format!("({})", joined(args, &format!(" {operator} "))),
    }
}

fn comprehension(each: &Macro) -> String {
    let body = joined(each.test.iter().chain(&each.transform), ",");
    format!(
        "{}.{}({},{body})",
        marked(&each.over),
        each.kind.name(),
        each.variable
    )
}
