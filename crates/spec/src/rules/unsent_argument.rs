//! An argument does not reach the backend.

use super::{Example, Rule, Weight, wrong_arguments};
use crate::Tool;
use crate::expr::shortened;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E028",
    weight: Weight::Error,
    title: "An argument does not reach the backend",
    what: "With `send`, each argument is in the `path` or in `send`. One that only says which \
        entity is meant, in `lock` or in a `same`, need not be. Any other that is meant to stay \
        behind is listed under `unsent`, which lists none that is sent.",
    why: "Rules and approvers judge the arguments, and the backend acts on what is sent. A refund \
        that was approved for 20 and sent without its amount may pay back everything.",
    mend: "put it in `send`, or list it under `http.unsent` if the backend is not to get it",
    example: Example::Tool(
        "\
payment.refund:
  effect: write
  http:
    backend: shop
    method: POST
    path: /refunds
    send:
      charge: ${{ args.id }}
  input:
    id: { type: string }
    amount: { type: number }
  lock: charge:${{ args.id }}
  requires:
    - holds: args.amount <= 100
",
    ),
};

pub(crate) fn check(report: &mut Report, node: &Node, tool: &Tool) {
    let Some((http, send)) = tool.http().and_then(|it| Some((it, it.send.as_ref()?))) else {
        return;
    };
    let is_sent = |name: &str| {
        let mut uses = send.references().iter().filter(|used| used.root == "args");
        http.has_in_path(name)
            || uses.any(|used| !used.only_has && used.field.as_ref().is_none_or(|it| it == name))
    };
    let listed = node.nearest(&["http"]).items_of("unsent");
    for (name, entry) in listed.iter().filter_map(|it| Some((it.text()?, it))) {
        if wrong_arguments::check_listed(report, tool, name, entry) && is_sent(name) {
            let message = format!("`{}` is sent", shortened(name));
            (report.add(&RULE, entry.place(), message))
                .help("remove it from `unsent`, or else from `send` and the `path`");
        }
    }
    // What was meant to send it may be what has the fault.
    if !report.faults().spare(node) {
        return;
    }
    for (name, field) in node.entries_of("input") {
        let is_listed = listed.iter().any(|entry| entry.text() == Some(name));
        if !is_sent(name) && !is_listed && !names_an_entity(tool, name) {
            let message = format!("`{}` is not sent", shortened(name));
            (report.add(&RULE, field.key.clone(), message)).help(RULE.mend);
        }
    }
}

fn names_an_entity(tool: &Tool, name: &str) -> bool {
    tool.write_rules().is_some_and(|rules| {
        let mut reads = rules.requires.iter().flat_map(|entry| &entry.read);
        rules.lock_arguments.contains(name)
            || reads.any(|read| read.same.iter().any(|same| same == name))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn an_argument_is_sent_or_said_not_to_be() {
        for (keys, found) in [
            ("send: { a: 1 }", "E028"),
            ("send: { a: '${{ has(args.id) }}' }", "E028"),
            ("send: { a: 1 }, unsent: [id]", ""),
            ("send: { a: '${{ args }}' }", ""),
            ("send: { a: '${{ args.id }}' }, unsent: [id]", "E028"),
            ("send: { a: 1 }, unsent: [di]", "E017"),
            ("unsent: [id]", "E008"),
        ] {
            assert_eq!(tool_codes(&sending("read", keys, &[])), found, "{keys}");
        }
        let in_path = sending("read", "send: {}", &[]).replace("/t", "'/t/{id}'");
        assert_eq!(tool_codes(&in_path), "");
    }

    #[test]
    fn a_rule_on_an_argument_does_not_excuse_it_but_naming_the_entity_does() {
        for (lock, requires, found) in [
            ("lock: all", "requires: [holds: args.id != 'x']", "E028"),
            ("lock: 'a:${{ args.id }}'", "requires: []", ""),
            (
                "lock: all",
                "requires: [{ call: order.get, same: [id] }]",
                "",
            ),
        ] {
            let tool = sending("write", "send: {}", &[lock, requires]);
            assert_eq!(tool_codes(&tool), found, "{lock} {requires}");
        }
    }
}
