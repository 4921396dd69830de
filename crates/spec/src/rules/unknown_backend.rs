//! A backend is unknown.

use super::{Example, Rule, Weight};
use crate::expr::{closest, shortened};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E013",
    weight: Weight::Error,
    title: "A backend is unknown",
    what: "A tool's `http.backend` is one of the `backends` in `interlock.yaml`, and its \
        `mcp.server` one of the `mcp_servers`.",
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

struct Kind {
    noun: &'static str,
    in_tool: [&'static str; 2],
    in_settings: &'static str,
    needs: &'static str,
}

const KINDS: [Kind; 2] = [
    Kind {
        noun: "backend",
        in_tool: ["http", "backend"],
        in_settings: "backends",
        needs: "`url`",
    },
    Kind {
        noun: "MCP server",
        in_tool: ["mcp", "server"],
        in_settings: "mcp_servers",
        needs: "`command` or `url`",
    },
];

pub(crate) fn check(report: &mut Report, tools: &Node, settings: &Node) {
    for kind in &KINDS {
        check_kind(report, tools, settings, kind);
    }
}

fn check_kind(report: &mut Report, tools: &Node, settings: &Node, kind: &Kind) {
    let servers = settings.get(kind.in_settings);
    if settings.is_broken() || servers.is_some_and(Node::is_broken) {
        return;
    }
    let known = || servers.into_iter().flat_map(Node::keys);
    let ([way, key], named) = (kind.in_tool, tools.entries().iter());
    for node in named.filter_map(|(_, tool)| tool.get(way)?.get(key)) {
        let Some(name) = node
            .text()
            .filter(|name| !known().any(|other| other == *name))
        else {
            continue;
        };
        let help = match closest(name, known()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!(
                "add it under `{}` in interlock.yaml, with its {}",
                kind.in_settings, kind.needs
            ),
        };
        let message = format!("there is no {} `{}`", kind.noun, shortened(name));
        report.add(&RULE, node.place(), message).help(help);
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
