//! A write's key would replace an argument.

use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E056",
    weight: Weight::Error,
    title: "A write's key would replace an argument",
    what: "The `idempotency.argument` of an MCP tool is not a field of its `input`.",
    why: "The engine fills that argument in. The value that a workflow gave, and that a person \
        approved, would not be the one sent.",
    mend: "remove the field from `input`, or name the argument that the server takes a key in",
    example: Example::Tool(
        "\
ticket.close:
  effect: write
  mcp: { server: desk, tool: close_ticket }
  idempotency: { argument: id, lifetime: 24h }
  input:
    id: { type: string }
  lock: ticket:${{ args.id }}
  requires: []
",
    ),
};

pub(crate) fn check(report: &mut Report, tool: &Node) {
    let argument = tool.nearest(&["idempotency", "argument"]);
    let field = argument
        .text()
        .and_then(|name| tool.get("input")?.get(name));
    if let Some(field) = field.filter(|_| tool.has("mcp")) {
        report
            .add(
                &RULE,
                argument.place(),
                "this argument is a field of `input`",
            )
            .also(field.key.clone(), "the key would replace it")
            .help(RULE.mend);
    }
}
