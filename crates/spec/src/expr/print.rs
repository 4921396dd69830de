//! The canonical form. Budgets are stored under it, so its output must never change.

use interlock_core::Value;

use super::tree::{Call, Kind, Macro, Node, Select, is_word};

pub(super) fn canonical(node: &Node) -> String {
    match &node.kind {
        Kind::Literal(value) => value.to_string(),
        Kind::Fraction(number) => number.to_string(),
        Kind::Root(name) | Kind::Local(name) => name.clone(),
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
        Kind::Choice(parts) => format!(
            "({} ? {})",
            canonical(&parts[0]),
            joined(&parts[1..], " : ")
        ),
        Kind::Call(call) => application(call),
        Kind::Macro(each) => comprehension(each),
    }
}

fn joined<'a>(nodes: impl IntoIterator<Item = &'a Node>, between: &str) -> String {
    nodes
        .into_iter()
        .map(canonical)
        .collect::<Vec<_>>()
        .join(between)
}

fn selection(Select { from, field, .. }: &Select) -> String {
    if is_word(field) {
        format!("{}.{field}", canonical(from))
    } else {
        format!("{}[{}]", canonical(from), Value::from(field.as_str()))
    }
}

fn application(Call { name, args, .. }: &Call) -> String {
    match (name.as_str(), args.as_slice()) {
        ("[]", [from, key]) => format!("{}[{}]", canonical(from), canonical(key)),
        (word, _) if is_word(word) && word != "in" => format!("{word}({})", joined(args, ",")),
        (operator, [operand]) => format!("({operator}{})", canonical(operand)),
        (operator, _) => format!("({})", joined(args, &format!(" {operator} "))),
    }
}

fn comprehension(each: &Macro) -> String {
    let body = joined(each.test.iter().chain(&each.transform), ",");
    format!(
        "{}.{}({},{body})",
        canonical(&each.over),
        each.kind.name(),
        each.variable
    )
}
