//! Runs the CEL parser, and puts its errors into plain words.

use std::ops::Range;

use cel::ParseError;

use super::lower::Lowering;
use super::places::Places;
use super::scan::{self, syntax, too_complex};
use super::tree::Node;
use super::{Finding, shortened};

/// How many operators, calls and fields may apply to one another's result.
pub(super) const MAX_LEVELS: u16 = 64;

/// Parses `text`, which begins `offset` bytes into its scalar. Ranges are of the scalar.
pub(super) fn parse(text: &str, offset: usize) -> Result<Node, Finding> {
    parse_text(text, offset).map_err(|mut finding| {
        finding.range = finding.range.start + offset..finding.range.end + offset;
        finding
    })
}

fn parse_text(text: &str, offset: usize) -> Result<Node, Finding> {
    if text.is_empty() {
        return Err(syntax(0..0, "this expression is empty"));
    }
    let brackets = scan::brackets(text)?;
    // The default environment has no macros, so they stay calls, as they were written.
    let parser = cel::Env::default().parser();
    let (tree, tokens) = parser
        .enable_optional_syntax(false)
        .max_recursion_depth(MAX_LEVELS)
        .error_recovery_limit(1)
        .parse_with_source_info(text)
        .map_err(|errors| explain(text, &errors.errors))?;
    Lowering::new(Places {
        text,
        offset,
        tokens,
        brackets,
    })
    .lower(&tree)
}

pub(super) fn too_deep(range: Range<usize>) -> Finding {
    too_complex(range, format!("chains more than {MAX_LEVELS} operations"))
}

/// Only the first error: the rest follow from it.
fn explain(text: &str, errors: &[ParseError]) -> Finding {
    if errors
        .iter()
        .any(|error| format!("{error:?}").contains("Recursion limit"))
    {
        return too_deep(0..text.len());
    }
    let placed = || errors.iter().filter(|error| error.pos.0 > 0);
    let first = placed().find(|error| error.msg.starts_with("Syntax error"));
    let Some(error) = first.or(placed().next()) else {
        return syntax(0..text.len(), "this is not a valid expression");
    };
    let range = token_at(text, error.pos);
    let token = shortened(&text[range.clone()]);
    let said = |words| error.msg.contains(words);
    let (message, help) = match token.as_str() {
        "" => {
            return syntax(
                text.floor_char_boundary(text.len() - 1)..text.len(),
                "the expression ends too soon",
            );
        }
        "'" | "\"" if said("token recognition") || said("invalid string") => (
            "this string has an escape that is not valid".to_owned(),
            Some("write a backslash twice, or begin the string with `r`, as in r'\\d+'"),
        ),
        _ if said("int literal") || said("double literal") => (
            format!("`{token}` is too large to write this way"),
            Some("put it in quotes inside `decimal()`, which takes 28 digits"),
        ),
        _ if said("reserved identifier") => {
            (format!("`{token}` is a reserved word"), word_help(&token))
        }
        _ => (format!("`{token}` is not expected here"), word_help(&token)),
    };
    Finding {
        help: help.map(str::to_owned),
        ..syntax(range, message)
    }
}

fn word_help(token: &str) -> Option<&'static str> {
    Some(match token {
        "and" | "AND" => "write `&&`",
        "or" | "OR" => "write `||`",
        "not" => "write `!`, as in `!(a in b)`",
        "is" | "=" => "to compare, write `==`",
        "if" | "else" => "write `condition ? a : b`",
        "?" | "." => "test for an optional field with `has(a.b) ? a.b : c`",
        _ => return None,
    })
}

/// The word or character at a line and a column, both counted from 1, in characters.
fn token_at(text: &str, (line, column): (isize, isize)) -> Range<usize> {
    let before = |place: isize| usize::try_from(place - 1).unwrap_or(0);
    let line_start: usize = text
        .split_inclusive('\n')
        .take(before(line))
        .map(str::len)
        .sum();
    let Some((at, letter)) = text[line_start..].char_indices().nth(before(column)) else {
        return text.len()..text.len();
    };
    let start = line_start + at;
    let word = text[start..]
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    start..start + word.count().max(letter.len_utf8())
}
