//! What a drafted field accepts.

use interlock_import::Draft;

use crate::rig::*;

const COMPONENTS: &str = "components:
  schemas:
    Id: { type: string, minLength: 2 }
    Node: { required: [id], properties: { id: { type: integer }, children: { type: array, items: { $ref: '#/components/schemas/Node' } } } }
    Pet: { properties: { name: { type: string } }, oneOf: [{ $ref: '#/components/schemas/Cat' }, { $ref: '#/components/schemas/Dog' }] }
    Cat: { allOf: [{ $ref: '#/components/schemas/Pet' }, { required: [kind, lives], properties: { kind: { const: cat }, lives: { type: integer } } }] }
    Dog: { allOf: [{ $ref: '#/components/schemas/Pet' }, { required: [kind], properties: { kind: { const: dog } } }] }";

/// The schema is that of the field `it`, in both directions.
fn both_ways(schema: &str) -> Draft {
    let schema = schema.replace('@', "#/components/schemas/");
    let content = format!(
        "{{ content: {{ application/json: {{ schema: {{ required: [it], properties: {{ it: {schema} }} }} }} }} }}"
    );
    draft(&format!(
        "paths: {{ /a: {{ put: {{ requestBody: {content}, responses: {{ 200: {content} }} }} }} }}\n{COMPONENTS}"
    ))
}

#[test]
fn an_argument_takes_what_its_schema_takes() {
    for (schema, good, bad) in [
        ("{ $ref: '@Id' }", r#"["ab"]"#, r#"["a", null, 12]"#),
        (
            "{ nullable: true, allOf: [{ $ref: '@Id' }] }",
            r#"["ab", null]"#,
            r#"["a"]"#,
        ),
        (
            "{ anyOf: [{ $ref: '@Id' }, { type: 'null' }] }",
            r#"["ab", null]"#,
            r#"["a"]"#,
        ),
        (
            "{ type: string, nullable: true, enum: [NO, '007', 'a: b'] }",
            r#"["NO", "007", "a: b", null]"#,
            r#"["no", 7]"#,
        ),
        ("{ type: string, enum: [1.0, 1.1] }", r#"["1.0"]"#, "[1]"),
        (
            "{ type: number, minimum: 0, exclusiveMinimum: true, multipleOf: 0.01 }",
            "[19.99]",
            "[0, 0.001]",
        ),
        (
            "{ type: [integer, 'null'], exclusiveMaximum: 5, format: int64 }",
            "[4, null]",
            "[5, 1.5]",
        ),
        (
            "{ type: number, maximum: 1.7976931348623157e308, minimum: -9223372036854776000 }",
            "[1]",
            "[true]",
        ),
        (
            "{ type: string, format: date, pattern: '(?=2)' }",
            r#"["2027-01-01"]"#,
            r#"["today"]"#,
        ),
        (
            "{ allOf: [{ type: number }, { type: integer, maximum: 3 }] }",
            "[3]",
            "[4, 0.5]",
        ),
        (
            "{ oneOf: [{ type: integer, minimum: 9 }, { type: integer, maximum: 1 }, { enum: [a], type: string }] }",
            r#"[0, 9, "a"]"#,
            "[true]",
        ),
        (
            "{ oneOf: [{ type: string }, { $ref: '@Node' }] }",
            r#"["a", {"id": 1}]"#,
            "[{}, 1]",
        ),
        (
            "{ $ref: '@Node' }",
            r#"[{"id": 1, "children": [{"id": 2, "children": [{"id": 3}]}]}]"#,
            r#"[{"id": 1, "children": [1]}]"#,
        ),
        (
            "{ $ref: '@Pet' }",
            r#"[{"kind": "dog"}, {"kind": "cat", "lives": 9, "name": "a"}]"#,
            r#"[{"kind": "cow"}, {"name": "a"}]"#,
        ),
        (
            "{ $ref: '@Cat' }",
            r#"[{"kind": "cat", "lives": 9}]"#,
            r#"[{"kind": "cat"}, {"kind": "dog", "lives": 1}]"#,
        ),
    ] {
        let draft = both_ways(schema);
        let catalogue = finished(&draft);
        let tool = &catalogue.tools["put_a"];
        for (values, passes) in [(good, true), (bad, false)] {
            for value in json(values).as_list().unwrap() {
                let fields = json(&format!(r#"{{"it": {value}}}"#));
                assert_eq!(
                    tool.input.accept(&fields).is_ok(),
                    passes,
                    "{value} in\n{}",
                    draft.yaml
                );
                assert!(!passes || tool.output.as_ref().unwrap().accept_reply(&fields).is_ok());
            }
        }
    }
}

#[test]
fn a_reply_is_held_to_its_types_alone() {
    let draft = both_ways(
        "{ required: [code, pin], properties: { code: { type: string, enum: [a], format: uuid }, pin: { type: string, writeOnly: true } } }",
    );
    let catalogue = finished(&draft);
    let output = catalogue.tools["put_a"].output.as_ref().unwrap();
    assert!(
        output
            .accept_reply(&json(r#"{"it": {"code": "new"}}"#))
            .is_ok()
    );
    assert!(
        output
            .accept_reply(&json(r#"{"it": {"code": 1}}"#))
            .is_err()
    );
}

#[test]
fn a_password_is_sensitive() {
    assert!(
        both_ways("{ type: string, format: password }")
            .yaml
            .contains("it: { type: string, sensitive: true }")
    );
}

#[test]
fn a_quoted_bound_is_kept_and_one_that_cannot_be_is_named() {
    let fields = "amount: { type: number, exclusiveMinimum: '0', multipleOf: '0.01' },
        count: { type: integer, minimum: 0, exclusiveMinimum: 'true', maximum: many },
        lines: { type: array, items: { type: string, pattern: '(?=a)', format: own } }";
    let body = format!("{{ application/json: {{ schema: {{ properties: {{ {fields} }} }} }} }}");
    let draft = operation("post", &format!("{{ requestBody: {{ content: {body} }} }}"));
    for line in [
        "amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01,",
        "count: { type: integer, exclusiveMinimum: 0,",
        "# Left for the backend to check: `maximum` in `count`, `pattern` in `lines`.",
    ] {
        assert!(draft.yaml.contains(line), "{}", draft.yaml);
    }
}
