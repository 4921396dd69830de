//! A backend is unknown.

use super::{Example, Rule, Weight};
use crate::expr::{closest, shortened};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E013",
    weight: Weight::Error,
    title: "A backend is unknown",
    what: "A tool's `http.backend` is one of the `backends` in `interlock.yaml`.",
    why: "The call would have nowhere to go, and a run would find that out halfway.",
    mend: "correct the name, or add the backend to `interlock.yaml`",
    example: Example::Tool(
        "\
stock.get:
  effect: read
  http: { backend: shops, method: GET, path: /stock }
",
    ),
};

pub(crate) fn check(report: &mut Report, tools: &Node, settings: &Node) {
    let backends = settings.get("backends");
    if settings.is_broken() || backends.is_some_and(Node::is_broken) {
        return;
    }
    let known = || backends.into_iter().flat_map(Node::keys);
    let named = tools.entries().iter();
    for node in named.filter_map(|(_, tool)| tool.get("http")?.get("backend")) {
        let Some(name) = node
            .text()
            .filter(|name| !known().any(|other| other == *name))
        else {
            continue;
        };
        let help = match closest(name, known()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "add it under `backends` in interlock.yaml, with its `url`".to_owned(),
        };
        report
            .add(
                &RULE,
                node.place(),
                format!("there is no backend `{}`", shortened(name)),
            )
            .help(help);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn unreadable_settings_are_not_blamed_on_the_tools() {
        let mut sources = project("", "");
        sources.settings.text = "backends: [".to_owned();
        assert_eq!(codes_in(&sources), "E002");
        sources.settings.text = String::new();
        assert_eq!(codes_in(&sources), "E013 E013 E013 E013");
    }
}
