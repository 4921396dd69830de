//! An argument is worked into the text of a GraphQL query.

use std::sync::LazyLock;

use regex::Regex;

use super::{Example, Rule, Weight};
use crate::Template;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E027",
    weight: Weight::Error,
    title: "An argument is worked into the text of a GraphQL query",
    what: "The `query` in a tool's `send` does not use `args` if it is GraphQL: if it has a `{` \
        of its own, if `variables` or `operationName` stands beside it, or if the path has \
        `graphql` in it.",
    why: "A quote in a customer's text would end the string, and the rest would run as GraphQL \
        with the shop's own token.",
    mend: "name a variable in the query, as in `order(id: $id)`, and give its value under `variables`",
    example: Example::Tool(
        "\
order.find:
  effect: read
  http:
    backend: shop
    method: POST
    path: /graphql
    send:
      query: '{ order(id: \"${{ args.id }}\") { state } }'
  input:
    id: { type: string }
",
    ),
};

/// GraphQL's strings and comments, which hide what is in them, and its braces and names.
static TOKEN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?s:""".*?""")|"(?:\\.|[^"\\])*"|#.*|[{}]|[$@]?\w+"#).ok());

/// The tool's `send.query`, unless that is some other API's search text.
pub(crate) fn graphql_in(tool: &Node) -> Option<&Node> {
    let http = tool.get("http")?;
    let send = http.get("send")?;
    let query = send.get("query")?;
    let path = http.text_of("path").unwrap_or_default().to_lowercase();
    let is_graphql = query.text()?.replace("${{", "").contains('{')
        || send.has("variables")
        || send.has("operationName")
        || path.contains("graphql");
    is_graphql.then_some(query)
}

pub(super) fn has_mutation(document: &str) -> bool {
    let (mut depth, mut opens_definition) = (0usize, true);
    for token in TOKEN.iter().flat_map(|token| token.find_iter(document)) {
        match token.as_str() {
            "mutation" if opens_definition => return true,
            hidden if hidden.starts_with(['#', '"']) => continue,
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        opens_definition = depth == 0 && token.as_str() == "}";
    }
    false
}

pub(crate) fn check(report: &mut Report, query: &Node, send: &Template) {
    let references = send.references().iter();
    for used in references.filter(|used| used.root == "args" && used.origin == query.span) {
        let span = report.within(&used.origin, &used.range);
        let message = "an argument here would be read as GraphQL";
        report.add(&RULE, span, message).help(RULE.mend);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn arguments_go_in_variables() {
        for (send, found) in [
            (
                "query: 'query($id: ID!) { a(id: $id) { id } }', variables: '${{ args }}'",
                "",
            ),
            ("query: '{ a(id: \"${{ args.id }}\") { id } }'", "E027"),
            ("query: \"${{ '{ a(id: ' + args.id + ') }' }}\"", "E027"),
            ("query: '${{ args.id }}', variables: {}", "E027"),
            ("query: '${{ args.id }}'", ""),
            ("query: '{ a { id } }', variables: { id: args.id }", "E026"),
        ] {
            let tool = sending("read", &format!("send: {{ {send} }}"), &[]);
            assert_eq!(tool_codes(&tool), found, "{send}");
        }
        let whole = sending("read", "send: { query: '${{ args.id }}' }", &[]);
        assert_eq!(tool_codes(&whole.replace("/t", "/GraphQL")), "E027");
    }

    #[test]
    fn a_read_sends_no_mutation() {
        for (query, found) in [
            ("mutation { cancel }", "E016"),
            ("# Cancels.\\n mutation Cancel($id: ID!) { cancel }", "E016"),
            (
                "fragment F on A { b { c } } mutation { cancel { ...F } }",
                "E016",
            ),
            ("query mutation { mutation { a } mutation }", ""),
            ("{ a(text: \\\"} mutation\\\") } # mutation", ""),
        ] {
            let send = format!("send: {{ query: \"{query}\", variables: '${{{{ args }}}}' }}");
            assert_eq!(tool_codes(&sending("read", &send, &[])), found, "{query}");
        }
    }
}
