//! `with: ${{ input }}`, written out as one argument for each field, so that every rule judges it
//! as it would the long form.

use interlock_core::Value;

use crate::expr::{Expr, is_word};
use crate::yaml::{Body, Node};

pub(super) const PATTERN: &str = r"^\$\{\{ *input *\}\}$";

pub(super) fn write_out(workflow: &Node) -> Node {
    let fields: Vec<&str> = workflow
        .get("input")
        .into_iter()
        .flat_map(Node::keys)
        .collect();
    let step = |step: &Node| replace(step, "with", |with| arguments(with, &fields));
    replace(workflow, "steps", |steps| match &steps.body {
        Body::List(items) => steps.with(Body::List(items.iter().map(step).collect())),
        _ => steps.clone(),
    })
}

fn replace(node: &Node, key: &str, change: impl Fn(&Node) -> Node) -> Node {
    let Body::Map(entries) = &node.body else {
        return node.clone();
    };
    let entries = entries.iter().map(|(name, value)| {
        (
            name.clone(),
            if &**name == key {
                change(value)
            } else {
                value.clone()
            },
        )
    });
    node.with(Body::Map(entries.collect()))
}

fn arguments(with: &Node, fields: &[&str]) -> Node {
    if with
        .text()
        .is_none_or(|text| text.replace(' ', "") != "${{input}}")
    {
        return with.clone();
    }
    let argument = |field: &&str| {
        let text = format!("${{{{ {} }}}}", path_to(field)).into();
        let body = Body::Scalar { text, plain: false };
        (
            (*field).into(),
            Node {
                key: with.span.clone(),
                span: with.span.clone(),
                body,
            },
        )
    };
    with.with(Body::Map(fields.iter().map(argument).collect()))
}

fn path_to(field: &str) -> String {
    let dotted = format!("input.{field}");
    if is_word(field) && Expr::parse(&dotted).is_ok() {
        dotted
    } else {
        format!("input[{}]", Value::from(field))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn codes_for(input: &str, steps: &str) -> String {
        codes_in(&with_workflow(&format!(
            "name: test\nversion: 1.0.0\ninput: {{ {input} }}\nsteps:\n{steps}"
        )))
    }

    const WHOLE: &str = "- { id: order, call: order.get, with: '${{ input }}' }\n";

    #[test]
    fn it_counts_as_the_same_arguments_as_the_long_form() {
        assert_eq!(
            codes_for("id: { type: string }", &format!("{WHOLE}{OWNER}{CANCEL}")),
            ""
        );
    }

    #[test]
    fn each_field_must_be_an_argument_of_the_right_type() {
        assert_eq!(
            codes_for("id: { type: string }, gift-note: { type: string }", WHOLE),
            "E017"
        );
        assert_eq!(codes_for("", WHOLE), "E017");
        assert_ne!(codes_for("id: { type: number }", WHOLE), "");
    }
}
