//! A tool has the wrong effect for its use.

use super::{Example, Rule, Weight, spliced_query};
use crate::load::Toolbox;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E016",
    weight: Weight::Error,
    title: "A tool has the wrong effect for its use",
    what: "A probe and a required `call` name a read. An `undo` names a write. A write is \
        not sent with GET, and a read sends no GraphQL mutation.",
    why: "Reads are repeated freely, and so are GET requests, by proxies as well. An undo \
        needs the lock and the key that only a write has.",
    mend: "name another tool, or correct this one's `effect` or `method`",
    example: Example::Steps(
        "\
- id: note
  call: note.add
  undo:
    call: order.get
    with: { id: \"${{ input.id }}\" }
",
    ),
};

/// Says whether the tool that this node's `call` names has the effect, as far as is known.
pub(crate) fn check(
    report: &mut Report,
    node: &Node,
    what: &str,
    wanted: &str,
    toolbox: &Toolbox,
) -> bool {
    let Some(name) = node.text_of("call") else {
        return true;
    };
    let written = toolbox.tree.get(name).and_then(|tool| tool.get("effect"));
    let loaded = toolbox.get(name).map(|tool| tool.effect.name());
    let Some(effect) = written
        .and_then(Node::text)
        .or(loaded)
        .filter(|e| *e != wanted)
    else {
        return true;
    };
    let message = format!("{what} must be a {wanted}, but `{name}` is a {effect}");
    let diagnostic = report.add(&RULE, node.nearest(&["call"]).place(), message);
    diagnostic.help(format!("name a tool with `effect: {wanted}`"));
    if let Some(written) = written {
        diagnostic.also_in(&toolbox.path, written.place(), "its effect");
    }
    false
}

pub(crate) fn check_method(report: &mut Report, tool: &Node) {
    let method = tool.nearest(&["http", "method"]);
    if tool.text_of("effect") == Some("write") && method.text() == Some("GET") {
        report
            .add(
                &RULE,
                method.place(),
                "a write cannot be sent with GET, which proxies may repeat",
            )
            .help("use POST, PUT, PATCH or DELETE");
    }
}

/// A read is retried freely, made in dry runs and offered to models, and meets no `requires`.
pub(crate) fn check_graphql(report: &mut Report, tool: &Node, query: &Node) {
    let mutates = query.text().is_some_and(spliced_query::has_mutation);
    if mutates && tool.text_of("effect") == Some("read") {
        let message = "a read cannot send a GraphQL mutation";
        (report.add(&RULE, query.key.clone(), message))
            .help("write `effect: write`, with `lock` and `requires`");
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn requirements_and_probes_only_read() {
        assert_eq!(tool_codes(&requiring("{ call: note.add }")), "E016");
        assert_eq!(tool_codes(&requiring("{ call: t }")), "E016");
        let probed = requiring("") + "  probe: { call: note.add, applied: true, settle: 1s }";
        assert_eq!(tool_codes(&probed), "E016");
        assert_eq!(tool_codes(&requiring("").replace("POST", "GET")), "E016");
    }
}
