//! The YAML is invalid, or does not mean what it seems to.

use std::collections::BTreeMap;

use serde_saphyr::granit_parser::{ErrorKind, ScanError};

use super::{Example, Rule, Weight, too_large};
use crate::Diagnostic;
use crate::report::Report;
use crate::yaml::{Node, OddSpace, Span};

pub(crate) const RULE: Rule = Rule {
    code: "E002",
    weight: Weight::Unreadable,
    title: "The YAML is invalid, or does not mean what it seems to",
    what: "A file holds one YAML document, without tags. YAML gives its own meaning to a \
        leading `!`, `[`, `{` or quote, to a colon or `#` beside a space, and to braces inside \
        `{ }` or `[ ]`. An expression or text that has one of these must be quoted.",
    why: "Unquoted, `gate: !shipped` is a tag with no value, and `Order #12 is late` is \
        the one word `Order`. Reading on would change a rule without a sign.",
    mend: "put the value in quotes, or on the next line after `>-`",
    example: Example::Steps(
        "\
- id: some
  gate: !(input.amount == 0)
",
    ),
};

const QUOTE: &str = "put the whole value in quotes, or on the next line after `>-`";

pub(crate) fn unparsed(report: &mut Report, error: &ScanError) {
    let text = report.text();
    let start = error.marker().byte_offset().unwrap_or(0);
    let mut start = text.floor_char_boundary(start.min(text.trim_end().len().saturating_sub(1)));
    if matches!(error.kind(), ErrorKind::TabInPlainScalar) {
        // The parser points at the value above the tab.
        start += text[start..].find('\t').unwrap_or(0);
    }
    let span = start..text.ceil_char_boundary(start + 1);
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return too_large::depth(report, span);
    }
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    if report.faults().is_within(&(line_start..start)) {
        return;
    }
    let help = match likely_trap(line) {
        Some(trap) => format!("{trap}: {QUOTE}"),
        None if line.contains('\t') => "YAML takes no tabs here: use spaces".to_owned(),
        None => "check the indentation, quotes and brackets here and just above".to_owned(),
    };
    let message = format!("this is not valid YAML: {}", error.info());
    let diagnostic = report.add(&RULE, span, message).help(&help);
    let number = 1 + text[..start].matches('\n').count();
    if let Some(space) = OddSpace::behind_fault(&text, number) {
        blame(diagnostic, space);
    }
}

/// Where the YAML is valid all the same, such a space shows as another fault on its line.
pub(crate) fn blame_odd_spaces(text: &str, found: &mut [Diagnostic]) {
    let mut errors = (found
        .iter_mut()
        .filter(|it| it.is_error() && it.code != RULE.code))
    .peekable();
    if errors.peek().is_none() {
        return;
    }
    let spaces = BTreeMap::from_iter(OddSpace::all_misplaced(text).map(|it| (it.line, it)));
    for error in errors {
        if let Some(space) = spaces.get(&error.line) {
            blame(error, *space);
        }
    }
}

fn blame(diagnostic: &mut Diagnostic, space: OddSpace) {
    let otherwise = (diagnostic.help.iter()).map(|help| format!(". Failing that, {help}"));
    let help = format!(
        "YAML takes the {space} on line {} for a letter: delete it, or type a plain space{}",
        space.line,
        String::from_iter(otherwise)
    );
    diagnostic.also(space.span(), space.to_string()).help(help);
}

fn likely_trap(line: &str) -> Option<&'static str> {
    let value = line.split_once(": ")?.1.trim();
    let before_template = line.split_once("${{").map_or("", |(before, _)| before);
    let quote = value.chars().next().filter(|first| "'\"".contains(*first));
    Some(if value.starts_with('!') {
        "YAML reads a leading `!` as a tag"
    } else if before_template.contains(['{', '[']) {
        "inside `{ }` or `[ ]`, YAML takes the braces of `${{ }}` for its own"
    } else if quote.is_some_and(|quote| value[1..].trim_end_matches(quote).contains(quote)) {
        "YAML ends a value that begins with a quote at the next quote"
    } else if value.starts_with('[') && value.contains(']') && !value.ends_with(']') {
        "YAML reads a leading `[` as the start of a list"
    } else if value.contains(" ? ") && value.contains(": ") {
        "YAML reads the `: ` of `a ? b : c` as the end of a key"
    } else if value.contains(": ") && !value.starts_with(['{', '[']) {
        "YAML reads the second `: ` on this line as the end of a key"
    } else {
        return None;
    })
}

pub(crate) fn tag(report: &mut Report, at: Span) {
    report
        .add(
            &RULE,
            at,
            "YAML reads this `!` as a tag, not as \"not\", and tags are not allowed",
        )
        .help(QUOTE);
}

pub(crate) fn second_document(report: &mut Report, at: Span) {
    report
        .add(&RULE, at, "a second YAML document begins here")
        .help("a file holds one document: remove the `---`, or move the rest to its own file");
}

pub(crate) fn alias_in_its_anchor(report: &mut Report, at: Span) {
    report
        .add(
            &RULE,
            at,
            "this alias is inside the value that it stands for",
        )
        .help("write the value out");
}

pub(crate) fn key_is_not_text(report: &mut Report, at: Span) {
    report
        .add(
            &RULE,
            at,
            "YAML reads this as a key, but a key must be text",
        )
        .help("an expression inside a value is written `${{ }}`, with the `$`");
}

pub(crate) fn merge_of_no_mapping(report: &mut Report, at: Span) {
    report
        .add(&RULE, at, "`<<` can only merge in keys and values")
        .help("give it the alias of a mapping, as in `<<: *defaults`");
}

/// The comment that ends an unquoted value on its own line.
pub(crate) fn comment_after(report: &Report, node: &Node) -> Option<(Span, String)> {
    let text = report.text();
    let rest = text.get(node.span.end..).filter(|_| node.is_plain())?;
    let comment = rest.trim_start_matches([' ', '\t']);
    let line = comment.starts_with('#').then(|| comment.lines().next())??;
    let start = text.len() - comment.len();
    Some((start..start + line.len(), line[1..].to_owned()))
}

pub(crate) fn cut_by_comment(report: &mut Report, comment: Span) {
    report
        .add(
            &RULE,
            comment,
            "YAML reads ` #` as the start of a comment, which cuts this value short",
        )
        .label("this part is dropped")
        .help(format!("{QUOTE}; a real comment has a space after its `#`"));
}

/// Reports text such as `Order #12`, and says whether it did.
pub(crate) fn check_cut_text(report: &mut Report, node: &Node) -> bool {
    let text = node.text().unwrap_or_default();
    let is_left_open = text.rfind("${{") > text.rfind("}}");
    let cut = comment_after(report, node).filter(|(_, comment)| {
        let first_word = comment.split(' ').next().unwrap_or_default();
        is_left_open || first_word.contains(|c: char| c.is_ascii_digit() || c == '$')
    });
    cut.map(|(span, _)| cut_by_comment(report, span)).is_some()
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn step(line: &str) -> String {
        format!("- id: a\n  {line}\n")
    }

    #[test]
    fn a_leading_bang_is_never_dropped() {
        for gate in [
            "!true",
            "! true",
            "!(true && true)",
            "!true && !true",
            "!true || true",
            "!!true",
            "!has(input.id)",
            "![1].exists(x, x > 0)",
            "!!bool true",
        ] {
            let found = only(&step(&format!("gate: {gate}")));
            assert_eq!((found.code, found.line), ("E002", 9), "{gate}");
            assert!(found.help.unwrap().contains("in quotes"), "{gate}");
        }
        assert_eq!(codes(&step("gate: '!(input.amount == 0)'")), "");
    }

    #[test]
    fn each_trap_is_named() {
        for (line, words) in [
            ("let: input.amount > 1 ? 'a' : 'b'", "`a ? b : c`"),
            ("gate: 'a' == input.id", "begins with a quote"),
            ("gate: [1, 2].exists(x, x > 1)", "start of a list"),
            (
                "limit: { per: ${{ input.id }}, max: 1 }",
                "braces of `${{ }}`",
            ),
            ("refusal: Sorry: no", "second `: `"),
            ("gate: true\n\trefusal: No", "no tabs"),
            ("gate: input.id == 'a #1'", "real comment"),
            (
                "gate: true\n  refusal: Order #${{ input.id }} is late",
                "real comment",
            ),
            ("gate: true\n  refusal: See ticket #12", "real comment"),
            (
                "gate: true\n  refusal: ${{ input.id + ' # ' }}",
                "real comment",
            ),
            (
                "call: note.add\n  with:\n    text: {{ input.id }}",
                "with the `$`",
            ),
        ] {
            let help = help(&step(line));
            assert!(help.contains(words), "{line}: {help}");
        }
    }

    #[test]
    fn a_space_that_cannot_be_seen_is_named() {
        for (steps, words) in [
            ("- id:\u{a0}a\n  gate: true", "no-break space (U+00A0)"),
            ("- id:\u{a0}a\n\n  gate: true", "no-break space (U+00A0)"),
            ("- id: a\n  gate:\u{202f}true\n  if: true", "(U+202F)"),
            ("- id: a\n\u{a0} gate: true\n- id: b", "(U+00A0)"),
            ("- id:\u{200b} a\n  gate: true", "invisible space (U+200B)"),
        ] {
            let found = rendered(&project("", steps));
            assert!(found.contains(words), "{found}");
        }
        for backend in [
            "url:\u{a0}http://a\n    # Note.\n    outage: 1h",
            "url:\u{a0}http://a",
        ] {
            let found = rendered(&with_settings(&format!("backends:\n  a:\n    {backend}\n")));
            assert!(found.contains("(U+00A0) on line 3"), "{found}");
        }
        assert_eq!(codes(&step("gate: true\n  refusal: Non\u{a0}!")), "");
    }

    #[test]
    fn real_comments_are_fine() {
        assert_eq!(
            codes(&step("gate: true # 1 or 2\n  refusal: No. #short")),
            ""
        );
    }

    #[test]
    fn a_file_is_one_document() {
        assert_eq!(codes_in(&with_settings("---\nlock_timeout: 1h\n...\n")), "");
        let found = only_in(&with_settings("lock_timeout: 1h\n---\nlock_timeout: 2h\n"));
        assert_eq!((found.code, found.line), ("E002", 2));
    }

    #[test]
    fn an_alias_must_stand_for_something_whole() {
        for text in [
            "backends: *none",
            "backends: &a { b: *a }",
            "backends: { <<: 1 }",
        ] {
            assert_eq!(codes_in(&with_settings(text)), "E002", "{text}");
        }
    }
}
