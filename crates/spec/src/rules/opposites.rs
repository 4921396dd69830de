//! Tells when two steps never both run, from the canonical form of their conditions.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use fixedbitset::FixedBitSet;
use interlock_core::Value;

use crate::Expr;
use crate::load::{Draft, DraftStep};

/// Each step is held against many others, so its conditions are taken apart once.
pub(super) struct Opposites<'a> {
    draft: &'a Draft<'a>,
    facts: Vec<Vec<Fact<'a>>>,
}

impl<'a> Opposites<'a> {
    pub fn new(draft: &'a Draft<'a>) -> Self {
        let facts = draft.steps.iter().map(facts).collect();
        Self { draft, facts }
    }

    /// The steps that are skipped in every run in which this one is not.
    pub fn of(&self, step: &DraftStep) -> FixedBitSet {
        let (ours, draft) = (facts(step), self.draft);
        let is_denied = |theirs: &Fact| ours.iter().any(|it| theirs.contradicts(it));
        let mut found = FixedBitSet::with_capacity(draft.steps.len());
        for (at, other) in draft.steps.iter().enumerate() {
            let mut needed = (other.proves_present.iter()).filter_map(|id| draft.index.get(id));
            let is_opposite = self.facts[at].iter().any(is_denied);
            found.set(at, is_opposite || needed.any(|at| found.contains(*at)));
        }
        found
    }
}

/// Something that is true if a step runs.
struct Fact<'a> {
    canonical: &'a str,
    comparison: Option<Comparison<'a>>,
}

/// The clock moves between two steps, so conditions on `now` show nothing.
fn facts(step: &DraftStep) -> Vec<Fact<'_>> {
    if step.is_timed() {
        return Vec::new();
    }
    let parts = step.conjuncts.iter().map(String::as_str);
    let wholes = step.conditions().filter(|_| step.conjuncts.len() > 1);
    parts
        .chain(wholes.map(Expr::canonical))
        .map(Fact::new)
        .collect()
}

impl<'a> Fact<'a> {
    fn new(canonical: &'a str) -> Self {
        Self {
            canonical,
            comparison: Comparison::of(canonical),
        }
    }

    fn contradicts(&self, other: &Self) -> bool {
        let compared = self.comparison.as_ref().zip(other.comparison.as_ref());
        self.denies(other) || other.denies(self) || compared.is_some_and(|(a, b)| a.rules_out(b))
    }

    fn denies(&self, other: &Self) -> bool {
        let negated = self.canonical.strip_prefix("(!");
        negated.and_then(|it| it.strip_suffix(')')) == Some(other.canonical)
    }
}

struct Comparison<'a> {
    left: &'a str,
    /// How the left may stand to the right.
    allows: &'static [Ordering],
    right: &'a str,
    /// The right, if it is one.
    constant: Option<Value>,
}

impl<'a> Comparison<'a> {
    fn of(canonical: &'a str) -> Option<Self> {
        let inside = canonical.strip_prefix('(')?.strip_suffix(')')?;
        let [left, operator, right] = outer_words(inside).try_into().ok()?;
        let allows: &[_] = match operator {
            "<" => &[Less],
            "<=" => &[Less, Equal],
            "==" => &[Equal],
            "!=" => &[Less, Greater],
            ">=" => &[Equal, Greater],
            ">" => &[Greater],
            _ => return None,
        };
        Some(Self {
            left,
            allows,
            right,
            constant: Value::parse(right.as_bytes()).ok(),
        })
    }

    fn rules_out(&self, other: &Self) -> bool {
        let refuses = |order: Ordering| !other.allows.contains(&order);
        if (self.left, self.right) == (other.left, other.right) {
            self.allows.iter().all(|order| refuses(*order))
        } else if (self.left, self.right) == (other.right, other.left) {
            self.allows.iter().all(|order| refuses(order.reverse()))
        } else {
            self.left == other.left && self.lies_apart_from(other) == Some(true)
        }
    }

    /// For one value against two constants.
    fn lies_apart_from(&self, other: &Self) -> Option<bool> {
        let (ours, theirs) = (self.constant.as_ref()?, other.constant.as_ref()?);
        let Some((ours, theirs)) = ours.as_number().zip(theirs.as_number()) else {
            return Some(self.allows == [Equal] && other.allows == [Equal]);
        };
        let away = ours.cmp(&theirs);
        let is_apart = !self.allows.contains(&away.reverse()) && !other.allows.contains(&away);
        Some(away != Equal && is_apart)
    }
}

/// Splits at the spaces that are in no bracket or string, which stand only around operators.
fn outer_words(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    let is_gap = |letter| {
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        letter == ' ' && depth == 0 && !is_quoted
    };
    text.split(is_gap).collect()
}

#[cfg(test)]
mod tests {
    use super::Fact;
    use crate::Expr;

    fn are_opposite(a: &str, b: &str) -> bool {
        let [a, b] = [a, b].map(|text| Expr::parse(text).unwrap().canonical().to_owned());
        let (one, other) = (Fact::new(&a), Fact::new(&b));
        assert_eq!(one.contradicts(&other), other.contradicts(&one), "{a} {b}");
        one.contradicts(&other)
    }

    #[test]
    fn comparisons_with_numbers_agree_with_trying_them() {
        type Test = fn(&i32, &i32) -> bool;
        let operators: [(&str, Test); 6] = [
            ("<", i32::lt),
            ("<=", i32::le),
            ("==", i32::eq),
            ("!=", i32::ne),
            (">=", i32::ge),
            (">", i32::gt),
        ];
        for (one, first) in operators {
            for ((other, second), bound) in operators.iter().flat_map(|o| [(o, 2), (o, 4)]) {
                let can_meet = (0..7).any(|x| first(&x, &2) && second(&x, &bound));
                let (a, b) = (format!("x {one} 2"), format!("x {other} {bound}"));
                assert_eq!(are_opposite(&a, &b), !can_meet, "{a}, {b}");
            }
        }
    }

    #[test]
    fn other_opposites_are_known_by_their_form() {
        for (a, b, expected) in [
            ("a.b", "!a.b", true),
            ("a || b", "!(a || b)", true),
            ("a + 1 < b", "b <= a + 1", true),
            ("a == 'x (\\\" y'", "a == 'z'", true),
            ("a < b", "b > a", false),
            ("a == b", "a == c", false),
            ("a == 'x'", "a != 'y'", false),
            ("a < 1", "b > 1", false),
            ("a < 1 || b", "a >= 1 || b", false),
        ] {
            assert_eq!(are_opposite(a, b), expected, "{a}, {b}");
        }
    }
}
