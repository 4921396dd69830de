//! A tool is unknown.

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::load::Toolbox;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E014",
    weight: Weight::Unreadable,
    title: "A tool is unknown",
    what: "Every `call` names a tool in `tools.yaml`.",
    why: "The catalogue lists every request that the engine may make.",
    mend: "correct the name, or add the tool to `tools.yaml`",
    example: Example::Steps(
        "\
- id: order
  call: orders.get
",
    ),
};

pub(crate) fn check(report: &mut Report, call: &Node, toolbox: &Toolbox) {
    let is_unknown = |name: &&str| toolbox.is_complete && !toolbox.tools.contains_key(*name);
    if let Some(name) = call.text().filter(is_unknown) {
        let help = match toolbox.tools.is_empty() {
            true => "describe it in tools.yaml".to_owned(),
            false => report.suggest(name, "tools", toolbox.tools.keys().map(String::as_str)),
        };
        report
            .add(
                &RULE,
                call.place(),
                format!("there is no tool `{}`", shortened(name)),
            )
            .help(help);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn a_misspelt_read_is_not_also_missing() {
        assert_eq!(
            codes(&format!("{}{OWNER}{CANCEL}", GET.replace(".get", ".gett"))),
            "E014"
        );
        assert_eq!(
            tool_codes(&requiring("{ call: nope, same: [id], holds: result.a }")),
            "E014"
        );
    }

    #[test]
    fn a_broken_tool_does_not_flood_its_workflows() {
        for (from, to, expected) in [
            ("effect: read", "effect: [", "E002"),
            ("effect: read", "effect: look", "E006"),
            ("same: [id]", "same: [idd]", "E017"),
            ("customer: {", "customer: { minLength: x, ", "E010"),
        ] {
            let mut sources = project("", &format!("{GET}{OWNER}{CANCEL}"));
            sources.tools = Some(file("tools.yaml", &TOOLS.replacen(from, to, 1)));
            assert_eq!(codes_in(&sources), expected);
        }
    }
}
