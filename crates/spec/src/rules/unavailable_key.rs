//! A key is not in this version.

use super::{Example, Rule, Weight};
use crate::grammar::Section;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E007",
    weight: Weight::Unreadable,
    title: "A key is not in this version",
    what: "The key is reserved for a feature that this version of Interlock does not have.",
    why: "To ignore it would run something other than what the file says.",
    mend: "remove the key",
    example: Example::Steps(
        "\
- id: child
  workflow: refund
",
    ),
};

/// Says whether it is such a key.
pub(crate) fn check(report: &mut Report, name: &str, value: &Node, section: &Section) -> bool {
    let is_unavailable = section.unavailable.contains(&name);
    if is_unavailable {
        let message = format!(
            "this version of Interlock does not have `{name}` in {}",
            section.name
        );
        report
            .add(&RULE, value.key.clone(), message)
            .help("remove it: the feature is not built yet");
    }
    is_unavailable
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn each_draws_one_error_and_no_other() {
        assert_eq!(
            tool_codes(&tool("read", &[]).replace("/t", "/t, error_if: x")),
            "E007"
        );
        assert_eq!(
            codes("- { id: a, workflow: other, with: { id: 1 } }"),
            "E007"
        );
        assert_eq!(codes(&GET.replace("call:", "expires: 1h, call:")), "E007");
        assert_eq!(
            codes_in(&with_settings(
                "backends: { a: { url: 'http://a', rate: 5 } }"
            )),
            "E007"
        );
    }
}
