//! `interlock.yaml` as a finding may show it. Findings end up in build logs, and a line of that file
//! may hold a secret, or an address with a token in it.

use std::iter::repeat_n;

use super::{SETTINGS, Shape};
use crate::expr::is_word;
use crate::report::Report;
use crate::yaml::{self, Node, Span};

/// The same length of text, with `*` for all but keys, punctuation and values known to be harmless.
/// What is misspelt, misplaced or unreadable is therefore hidden too.
pub(crate) fn veiled(text: &str) -> String {
    let mut shown = vec![false; text.len()];
    let mut show = |span: Span| shown.get_mut(span).unwrap_or_default().fill(true);
    show_leading_keys(text, &mut show);
    let tree = yaml::parse(&mut Report::new("", text));
    show_harmless(&tree, Some(&SETTINGS), &mut show);
    let letters = text.char_indices().flat_map(|(at, letter)| {
        match shown[at] || letter.is_whitespace() || "{}[],:'\"#".contains(letter) {
            true => repeat_n(letter, 1),
            false => repeat_n('*', letter.len_utf8()),
        }
    });
    letters.collect()
}

/// A repeated key is not in the tree, and nothing is after a fault of syntax.
fn show_leading_keys(text: &str, show: &mut impl FnMut(Span)) {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if let Some((key, rest)) = line.split_once(':')
            && is_word(&key.trim().replace('-', "_"))
            && rest.starts_with(char::is_whitespace)
        {
            show(start..start + key.len());
        }
        start += line.len();
    }
}

fn show_harmless(node: &Node, shape: Option<&Shape>, show: &mut impl FnMut(Span)) {
    let is_harmless = matches!(
        shape,
        Some(
            Shape::Name
                | Shape::Count(_)
                | Shape::Duration(_)
                | Shape::Choice(_)
                | Shape::Expression
                | Shape::Template
                | Shape::List(Shape::Name | Shape::Choice(_))
        )
    );
    if is_harmless && node.entries().is_empty() && !node.is_broken() {
        return show(node.span.clone());
    }
    if let Some(Shape::List(inner @ Shape::Section(_))) = shape {
        (node.items().iter()).for_each(|item| show_harmless(item, Some(inner), show));
    }
    for (key, value) in node.entries() {
        // Without a space after its colon, a value is read as part of its key.
        if !key.contains(':') {
            show(value.key.clone());
        }
        let inner = match shape {
            Some(Shape::Section(section) | Shape::NameOr(section)) => {
                section.key(key).map(|key| &key.shape)
            }
            Some(Shape::Map(inner)) => Some(*inner),
            _ => None,
        };
        show_harmless(value, inner, show);
    }
}
