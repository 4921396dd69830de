//! Text is ordered letter by letter, which is seldom meant: `'9.00' > '20.00'`.

use super::Checker;
use crate::expr::tree::{Kind, Node};
use crate::expr::{FindingKind, Type};

const AS_DATES: &str =
    "For a time write `timestamp(x)`, and for a date alone `timestamp(x + 'T00:00:00Z')`";

impl Checker<'_> {
    /// One operand that is text is enough, since the other can then be nothing else.
    pub(super) fn ordering(&mut self, whole: &Node, operands: &[Node], types: &[Type]) {
        let holds_text = |ty: &Type| is_text(ty) || ty.item().is_some_and(|item| is_text(&item));
        let mut texts = operands.iter().zip(types).filter(|(_, ty)| is_text(ty));
        if let Some((joined, [a, b])) = texts.find_map(|(operand, _)| join_in(operand)) {
            let message = format!("`{}` joins text, and adds nothing", self.quote(joined));
            let [a, b] = [a, b].map(|part| self.quote(part));
            let help = format!(
                "for amounts, read each string with `decimal(x)`, as in `decimal({a}) + decimal({b})`. {AS_DATES}"
            );
            self.report(FindingKind::JoinedText, &joined.range, message, Some(help));
        } else if types.iter().any(holds_text) && !operands.iter().any(is_a_word) {
            let message = format!(
                "`{}` orders text letter by letter, so that `'9'` is more than `'20'`",
                self.quote(whole)
            );
            let help = format!("for amounts, read each string with `decimal(x)`. {AS_DATES}");
            self.report(FindingKind::TextOrder, &whole.range, message, Some(help));
        }
    }
}

fn is_text(ty: &Type) -> bool {
    let mut kinds = ty.kinds();
    kinds.retain(|kind| *kind != Type::Null);
    kinds == [Type::String]
}

/// Beside one without digits, the alphabet is what is meant.
fn is_a_word(node: &Node) -> bool {
    (node.literal_text()).is_some_and(|text| !text.contains(|it: char| it.is_ascii_digit()))
}

fn join_in(node: &Node) -> Option<(&Node, [&Node; 2])> {
    match &node.kind {
        Kind::Call(call) => match (call.name.as_str(), call.args.as_slice()) {
            ("+", [a, b]) => Some((node, [a, b])),
            _ => None,
        },
        Kind::Choice(parts) => parts[1..].iter().find_map(join_in),
        _ => None,
    }
}
