//! One pass over an expression's text, before the parser sees it: strings, brackets and limits.

use std::ops::Range;

use super::{Finding, FindingKind};

const MAX_BYTES: usize = 8 << 10;
pub(super) const MAX_BRACKETS: usize = 24;

pub(super) fn syntax(range: Range<usize>, message: impl Into<String>) -> Finding {
    Finding::new(FindingKind::Syntax, range, message)
}

pub(super) fn too_complex(range: Range<usize>, how: String) -> Finding {
    syntax(range, format!("this expression {how}")).help("name parts of it with `let` steps")
}

/// The characters that are outside string literals, with their offsets.
struct Code<'a> {
    text: &'a str,
    at: usize,
}

impl Iterator for Code<'_> {
    type Item = Result<(usize, char), Finding>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.at;
            let letter = self.text.get(start..)?.chars().next()?;
            if !matches!(letter, '\'' | '"') {
                self.at += letter.len_utf8();
                return Some(Ok((start, letter)));
            }
            let Some(end) = string_end(self.text.as_bytes(), start) else {
                self.at = self.text.len();
                let finding = syntax(start..start + 1, "this string is never closed");
                return Some(Err(
                    finding.help(format!("end it with `{letter}` on the same line"))
                ));
            };
            self.at = end;
        }
    }
}

fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let raw = matches!(bytes[..start].last(), Some(b'r' | b'R'));
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) {
        &triple
    } else {
        &triple[..1]
    };
    let mut at = start + quote.len();
    while !bytes.get(at..)?.starts_with(quote) {
        at += match bytes.get(at)? {
            b'\\' if !raw => 2,
            b'\n' | b'\r' if quote.len() == 1 => return None,
            _ => 1,
        };
    }
    Some(at + quote.len())
}

/// Where the `}}` is that closes the `${{` at `open`.
pub(crate) fn template_end(text: &str, open: Range<usize>) -> Result<usize, Finding> {
    let mut braces = 0_usize;
    for next in (Code { text, at: open.end }) {
        match next? {
            (at, '}') if braces == 0 && text[at..].starts_with("}}") => return Ok(at),
            (_, '}') => braces = braces.saturating_sub(1),
            (_, '{') => braces += 1,
            _ => {}
        }
    }
    Err(syntax(open, "this `${{` is never closed").help("end the expression with `}}`"))
}

/// Each pair of brackets with what it encloses, or why the parser must not be given this text.
pub(super) fn brackets(text: &str) -> Result<Vec<Range<usize>>, Finding> {
    if text.len() > MAX_BYTES {
        let how = format!("is longer than the limit of {} KiB", MAX_BYTES >> 10);
        return Err(too_complex(0..text.len(), how));
    }
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for next in (Code { text, at: 0 }) {
        let (at, letter) = next?;
        match letter {
            '(' | '[' | '{' if open.len() == MAX_BRACKETS => {
                let how = format!("nests more than {MAX_BRACKETS} brackets");
                return Err(too_complex(at..at + 1, how));
            }
            '(' | '[' | '{' => open.push((at, letter)),
            ')' | ']' | '}' => match (open.pop(), letter) {
                (Some((start, '(')), ')')
                | (Some((start, '[')), ']')
                | (Some((start, '{')), '}') => {
                    pairs.push(start..at + 1);
                }
                (Some(unclosed), _) => return Err(never_closed(unclosed)),
                (None, _) => {
                    return Err(syntax(
                        at..at + 1,
                        format!("this `{letter}` closes nothing"),
                    ));
                }
            },
            _ => refuse_stray(text, at, letter)?,
        }
    }
    open.pop()
        .map_or(Ok(pairs), |unclosed| Err(never_closed(unclosed)))
}

fn never_closed((at, bracket): (usize, char)) -> Finding {
    syntax(at..at + 1, format!("this `{bracket}` is never closed"))
}

fn refuse_stray(text: &str, at: usize, letter: char) -> Result<(), Finding> {
    let (before, rest) = text.split_at(at);
    let doubled = before.ends_with(letter) || rest[letter.len_utf8()..].starts_with(letter);
    let help = match letter {
        // YAML folds lines into one, so a comment would swallow the conditions after it.
        '/' if doubled => {
            return Err(
                syntax(at..at + 2, "an expression cannot hold a `//` comment")
                    .help("put a `#` comment above it; to divide, use one `/`"),
            );
        }
        '$' if rest.starts_with("${{") => {
            return Err(syntax(at..at + 3, "this is already an expression")
                .help("remove the `${{` and its `}}`"));
        }
        '=' if !doubled && !before.ends_with(['!', '<', '>']) => "to compare, write `==`",
        '&' if !doubled => "write `&&`",
        '|' if !doubled => "write `||`",
        '‘' | '’' | '“' | '”' => "use straight quotes",
        '#' => "put the comment on a line of its own, above the key",
        '$' | '@' | '^' | '~' | ';' | '\\' | '`' => "remove it, or put it inside quotes",
        _ if letter.is_ascii_graphic() || letter.is_ascii_whitespace() => return Ok(()),
        _ => "remove it, or put it inside quotes",
    };
    let shown = super::shortened(&letter.to_string());
    Err(syntax(
        at..at + letter.len_utf8(),
        format!("`{shown}` has no meaning here"),
    )
    .help(help))
}
