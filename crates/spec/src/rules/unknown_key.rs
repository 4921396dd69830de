//! A key is unknown.

use super::{Example, Rule, Weight};
use crate::expr::{closest, shortened};
use crate::grammar::{Key, Section, Shape};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E003",
    weight: Weight::Unreadable,
    title: "A key is unknown",
    what: "Each part of a file has a fixed set of keys. The JSON Schemas in `schemas/` list \
        them for editors.",
    why: "If a misspelt `needs` or `holds` were ignored, a rule would vanish.",
    mend: "correct the key's spelling or indentation, or remove it",
    example: Example::Steps(
        "\
- id: positive
  gates: input.amount > 0
",
    ),
};

/// Gives the key that was likely meant, so that the check can go on as if it had been written.
pub(crate) fn report<'a>(
    report: &mut Report,
    name: &str,
    value: &Node,
    section: &Section,
    absent: &[&'a Key],
) -> Option<&'a Key> {
    let meant = closest(name, absent.iter().map(|key| key.name));
    let names: Vec<_> = section.keys.iter().map(|key| key.name).collect();
    let help = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("its keys are `{}`", names.join("`, `")),
    };
    // What follows a colon was meant as the value, and may be a secret.
    let (shown, help) = match name.split_once(':') {
        Some((key, _)) => (format!("{key}:…"), "put a space after the colon".to_owned()),
        None => (name.to_owned(), help),
    };
    let message = format!("`{}` is not a key of {}", shortened(&shown), section.name);
    report.add(&RULE, value.key.clone(), message).help(help);
    absent.iter().copied().find(|key| Some(key.name) == meant)
}

/// The keys of this mapping that have fixed keys of their own.
pub(crate) fn nested_sections<'a>(
    node: &Node,
    section: &'a Section,
) -> Vec<(&'a str, &'a Section)> {
    let present = section.keys.iter().filter(|key| node.has(key.name));
    let nested = present.filter_map(|key| match key.shape {
        Shape::Section(inner) => Some((key.name, inner)),
        _ => None,
    });
    nested.collect()
}

/// Reports a key that belongs one level down, and says whether it did.
pub(crate) fn check_indent(
    report: &mut Report,
    name: &str,
    value: &Node,
    nested: &[(&str, &Section)],
) -> bool {
    let Some((owner, _)) = nested.iter().find(|(_, inner)| inner.key(name).is_some()) else {
        return false;
    };
    report
        .add(
            &RULE,
            value.key.clone(),
            format!("`{name}` belongs inside `{owner}`"),
        )
        .help(format!("move it under `{owner}`, and indent it"));
    true
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn a_misspelt_key_is_checked_as_the_one_meant() {
        assert_eq!(help("- { id: a, gates: true }"), "did you mean `gate`?");
        assert_eq!(codes("- { id: a, gates: input.amont > 1 }"), "E003 E022");
        assert_eq!(
            codes(&format!("{}{OWNER}{CANCEL}", GET.replace("call", "cal"))),
            "E003"
        );
    }

    #[test]
    fn an_unknown_key_hides_no_other_finding() {
        assert_eq!(
            codes(&format!("- {{ id: a, gate: true, colour: red }}\n{CANCEL}")),
            "E003 E040"
        );
    }

    #[test]
    fn a_key_one_level_too_high_is_sent_down() {
        let help = help("- { id: a, approval: { role: x }, expires: 1h }");
        assert_eq!(help, "move it under `approval`, and indent it");
    }
}
