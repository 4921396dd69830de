//! Text looks like an expression whose `${{ }}` was forgotten.

use std::ops::Range;
use std::sync::LazyLock;

use interlock_core::Value;
use regex::{Captures, Regex};

use super::{Example, Rule, Weight};
use crate::expr::{Env, Expr, Reference, is_word, template_end};
use crate::report::Report;
use crate::yaml::{Node, Span};

pub(crate) const RULE: Rule = Rule {
    code: "E026",
    weight: Weight::Error,
    title: "Text looks like an expression whose `${{ }}` was forgotten",
    what: "Outside `${{ }}` a value is text. Unquoted text may not be an expression over the \
        names in scope, or have a path such as `input.id` in it. No text may have one in other \
        braces, as in `{{ input.id }}` or `${input.id}`, and in a tool the same goes for \
        `{order_id}`. A `refusal` may say anything.",
    why: "The words themselves would be used. `per: caller.subject` would be one budget for \
        all customers, and `lock: args.id` a lock that no other tool takes.",
    mend: "write `${{ }}` around the expression, or quote it if it is meant as text",
    example: Example::Steps(
        "\
- id: once
  limit: { per: caller.subject, max: 1 }
- id: note
  call: note.add
",
    ),
};

/// Something in braces, or else a dotted path that is no part of an address.
static SUSPECT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let braced = r"(?:\$ ?)?\{+(?<braced>[^{}]+)\}+";
    let path = r"(?<address>[@.])?\$?(?<path>\b[A-Za-z_]\w*(?:\.[A-Za-z_]\w*|\[\d+\])+)";
    Regex::new(&format!("{braced}|{path}")).ok()
});

/// A part of a text, and the expression that was meant there.
struct Slip {
    range: Range<usize>,
    meant: String,
    is_braced: bool,
}

/// Looks at every depth of a value that compiled, and says whether it found anything.
pub(crate) fn check(report: &mut Report, node: &Node, env: &Env) -> bool {
    if let [(key, value)] = node.entries()
        && value.is_blank()
        && is_meant(key, env)
    {
        // YAML reads `{caller.subject}` as a key without a value.
        let mended = format!("${{{{ {key} }}}}");
        complain(report, value.key.clone(), key, &mended, "quote it");
        return true;
    }
    let values = node.entries().iter().map(|(_, value)| value);
    let children = values.chain(node.items());
    let faulty = children.filter(|child| check(report, child, env)).count();
    faulty > 0 || check_text(report, node, env)
}

fn check_text(report: &mut Report, node: &Node, env: &Env) -> bool {
    let text = node.text().filter(|_| node.value().as_str().is_some());
    let text = text.unwrap_or_default();
    let slips = slips(text, node.is_plain(), env);
    let Some(first) = slips.first() else {
        return false;
    };
    let (mut mended, mut at) = (String::new(), 0);
    for Slip { range, meant, .. } in &slips {
        mended += &format!("{}${{{{ {meant} }}}}", &text[at..range.start]);
        at = range.end;
    }
    mended += &text[at..];
    let written = &text[first.range.clone()];
    let keep = match first.is_braced {
        true => format!(
            "quote it inside an expression: `${{{{ {} }}}}`",
            Value::from(written)
        ),
        false => "quote it".to_owned(),
    };
    let span = report.within(&node.span, &first.range);
    complain(report, span, written, &mended, &keep);
    true
}

fn complain(report: &mut Report, span: Span, written: &str, mended: &str, keep: &str) {
    // In quotes, the mend is valid inside `{ }` too.
    let mended = Value::from(mended);
    let message = format!("`{written}` would be used as it stands, and not worked out");
    report
        .add(&RULE, span, message)
        .help(format!("write `{mended}`; to keep it as text, {keep}"));
}

fn slips(text: &str, is_plain: bool, env: &Env) -> Vec<Slip> {
    if is_plain && is_meant(text, env) {
        return vec![Slip {
            range: 0..text.len(),
            meant: text.to_owned(),
            is_braced: false,
        }];
    }
    let mut slips = Vec::new();
    for part in fixed_parts(text) {
        let suspects = (SUSPECT.iter()).flat_map(|all| all.captures_iter(&text[part.clone()]));
        let found = suspects.filter_map(|suspect| slip(&suspect, part.start, env));
        slips.extend(found.filter(|slip| is_plain || slip.is_braced));
    }
    slips
}

fn slip(suspect: &Captures, offset: usize, env: &Env) -> Option<Slip> {
    let braced = suspect.name("braced").map(|inside| inside.as_str().trim());
    let meant = match braced {
        Some(inside) if is_meant(inside, env) => inside.to_owned(),
        // As in a tool's `path`.
        Some(name) if is_word(name) && env.has("args") => {
            format!("args.{name}")
        }
        Some(_) => return None,
        None => {
            // Among other words, only a path that leads somewhere is taken for one.
            let path = suspect.name("path")?.as_str();
            let is_real = Expr::parse(path).ok()?.check(env).findings.is_empty();
            (is_real && suspect.name("address").is_none()).then(|| path.to_owned())?
        }
    };
    let range = suspect.get(0)?.range();
    Some(Slip {
        range: offset + range.start..offset + range.end,
        meant,
        is_braced: braced.is_some(),
    })
}

/// Whether it is an expression over names in scope. `caller-id` parses too, but is not.
fn is_meant(text: &str, env: &Env) -> bool {
    Expr::parse(text).is_ok_and(|expr| {
        let used = expr.references();
        let is_known = |used: &Reference| env.has(&used.root);
        let has_path = (used.iter()).any(|used| used.field.is_some() && is_known(used));
        has_path || (!used.is_empty() && used.iter().all(is_known))
    })
}

/// The parts outside `${{ }}`.
fn fixed_parts(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut at) = (Vec::new(), 0);
    while let Some(open) = text[at..].find("${{").map(|found| at + found) {
        parts.push(at..open);
        let end = template_end(text, open..open + "${{".len());
        at = end.map_or(text.len(), |end| end + "}}".len());
    }
    parts.push(at..text.len());
    parts
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::{Catalogue, Plan};

    fn noting(text: &str) -> String {
        format!("- id: a\n  call: note.add\n  with:\n    text: {text}\n")
    }

    #[test]
    fn the_mend_is_the_right_form_and_loads() {
        for (written, mended) in [
            ("input.id", "${{ input.id }}"),
            ("input.ids[0]", "${{ input.ids[0] }}"),
            ("string(now)", "${{ string(now) }}"),
            ("input.id + 'x'", "${{ input.id + 'x' }}"),
            ("${ input.id }", "${{ input.id }}"),
            ("$input.id", "${{ input.id }}"),
            ("$ {{ input.id }}", "${{ input.id }}"),
            ("'{{ input.id }}'", "${{ input.id }}"),
            ("é:{input.id}", "é:${{ input.id }}"),
            ("For caller.name.", "For ${{ caller.name }}."),
            (
                "${{ input.id }}:{{ caller.name }}:${input.id}",
                "${{ input.id }}:${{ caller.name }}:${{ input.id }}",
            ),
        ] {
            let found = only(&noting(written));
            let (help, mended) = (found.help.unwrap(), format!("\"{mended}\""));
            assert_eq!(found.code, "E026");
            let start = format!("write `{mended}`; to keep it as text, quote it");
            assert!(help.starts_with(&start), "{help}");
            assert_eq!(codes(&noting(&mended)), "");
        }
    }

    #[test]
    fn text_stays_text() {
        for text in [
            "'input.id'",
            "\"For caller.name\"",
            ">-\n      input.id",
            "item",
            "args.id",
            "caller-id",
            "shop.example",
            "help@input.id",
            "See input.csv now",
            "Hello {name} and {{ user.name }}",
            "${{ \"{{ input.id }}\" }} ${{ '}} {input.id}' }}",
            "\"${{ {'a': {'b': 'c'}}.a.b + input.id }}\"",
        ] {
            assert_eq!(codes(&noting(text)), "", "{text}");
        }
        assert_eq!(codes("- id: a\n  gate: true\n  refusal: input.id"), "");
    }

    #[test]
    fn it_is_found_once_in_each_place_of_a_workflow() {
        for step in [
            "limit: { per: caller.subject, max: 1 }",
            "limit: { per: [a, { b: caller.subject }], max: 1 }",
            "limit: { per: {caller.subject}, max: 1 }",
            "limit: { per: all, sum: input.amount, max: 1 }",
            "approval: { role: a, show: { a: [input.amount] } }",
            "call: note.add, for_each: input.ids, max: 1, with: { text: item }",
            "call: note.add, undo: { call: note.add, with: { text: result.note_id } }",
            "call: order.get, with: { id: input.di }",
        ] {
            let steps = format!("- {{ id: a, {step} }}\n- {{ id: b, call: note.add }}");
            assert_eq!(codes(&steps), "E026", "{step}");
        }
        assert_eq!(codes(&format!("{GET}output: steps.order")), "E026");
        let cancel = CANCEL.replace("'${{ input.id }}'", "input.id");
        assert_eq!(codes(&[GET, OWNER, &cancel].concat()), "E026");
    }

    #[test]
    fn a_lock_is_made_of_the_arguments() {
        for lock in [
            "order:args.id",
            "order:{{ args.id }}",
            "order:${args.id}",
            "order:{id}",
            "'order:{id}'",
        ] {
            let found = only_in(&project(&requiring("").replace("all", lock), ""));
            let help = found.help.unwrap();
            assert!(
                help.starts_with("write `\"order:${{ args.id }}\"`"),
                "{help}"
            );
        }
        assert_eq!(tool_codes(&requiring("").replace("all", "args.id")), "E026");
        let limit = "{ limit: { per: caller.subject, max: 1 } }";
        assert_eq!(tool_codes(&requiring(limit)), "E026");
    }

    #[test]
    fn a_run_that_began_with_such_text_goes_on() {
        let source = format!("{HEADING}steps:\n{}", noting("input.id"));
        assert!(Plan::restore(&source, Catalogue::restore(TOOLS).unwrap()).is_ok());
    }
}
